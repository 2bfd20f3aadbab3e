"""The whole report: the table, the errata, each paper's results, and its stored experiments."""

from collections.abc import Sequence

from bandit_theory.claims.claim import Definition, Paper
from bandit_theory.claims.findings import Verdict
from bandit_theory.report.claims import claim_section
from bandit_theory.report.document import (
    Block,
    Bullets,
    Command,
    Fold,
    Line,
    Paragraph,
    Section,
    Strong,
    Table,
)
from bandit_theory.report.exhibits import Exhibit, Experiment, Grid
from bandit_theory.report.results import CheckedClaim, Verification
from bandit_theory.report.snapshot import fingerprint, snapshot_of
from bandit_theory.report.statements import describe_policies
from bandit_theory.report.summary import fault_sections, headline, results_table, surprises, upshot

_MEANINGS = {
    Verdict.PROVED: "It holds for all values that meet the hypotheses, by a checked derivation.",
    Verdict.CONSISTENT: "A search found no counterexample. This is evidence, not proof.",
    Verdict.ARGUED: "A written argument says that it is true, or false. Its steps were checked, "
    "and that they add up to the conclusion was not.",
    Verdict.CITED: "It is taken from elsewhere, and nothing finite can test it.",
    Verdict.UNDECIDED: "It was not settled within the budget.",
    Verdict.ERROR: "The check did not run to its end, which says nothing about the claim.",
    Verdict.ILL_POSED: "A side is undefined under the hypotheses, or they contradict each other.",
    Verdict.REFUTED: "A certified witness, or a proof of its negation, shows that it is false.",
}
_READING = (
    "A statement and its proof get separate verdicts. A proof is as weak as its weakest step, and "
    "undecided if it is not shown to reach the statement. A false step does not refute the result. "
    "Tightness is the smaller side over the larger in "
    "the closest case found, so 1 is tight."
)
_CERTAINTIES = (
    "The text that was checked uses these without defining them. Confirmed: agrees with the text's "
    "formulas and with public implementations. Inferred: derived from its proofs or numbers. "
    "Recalled: from memory, with no source seen. Ours: a convention that we chose."
)


def outline(run: Verification) -> Section:
    """Return the report on a run, for any writer."""
    papers: dict[str, list[CheckedClaim]] = {}
    for each in run.claims:
        papers.setdefault(each.paper.id, []).append(each)
    blocks: list[Block] = [headline(run), *upshot(run), results_table(run)]
    faults = list(fault_sections(run)) or [Paragraph(["No fault was found."])]
    blocks.append(Section("Errata", faults, "errata"))
    amiss = [line for line, _ in surprises(run)]
    amiss += [[f"{crash.where}: {crash.message}"] for crash in run.crashes]
    if amiss:
        blocks.append(Section("Left open or unexpected", [Bullets(amiss)]))
    blocks += [_paper_section(run, claims) for claims in papers.values()]
    if experiments := run.experiments():
        blocks.append(
            Section("Experiments", list(map(_experiment_section, experiments)), "experiments")
        )
    blocks.append(_key(run))
    titles = " and ".join(f"“{claims[0].paper.title}”" for claims in papers.values())
    return Section(f"Referee's report on {titles}", blocks)


def definitions_table(paper: Paper) -> Table:
    """Return the definitions that a paper's claims rest on, with how sure each is."""
    used: dict[Definition, None] = {}
    for claim in paper.all_claims():
        used |= dict.fromkeys(claim.definitions)
    rows: list[list[Line]] = [[[each.name], [each.text], [each.certainty]] for each in used]
    return Table(["Name", "Definition", "How sure"], rows)


def _paper_section(run: Verification, claims: Sequence[CheckedClaim]) -> Section:
    paper = claims[0].paper
    blocks: list[Block] = [Paragraph([paper.citation])] if paper.citation else []
    if paper.assumptions:
        blocks.append(Paragraph(["Standing assumptions, whose absence is not counted as a fault:"]))
        blocks.append(Bullets([[each] for each in paper.assumptions]))
    if (definitions := definitions_table(paper)).rows:
        inside: list[Block] = [Paragraph([_CERTAINTIES]), definitions]
        blocks.append(Fold(["Reconstructed definitions"], inside, f"{paper.id}/definitions"))
    if rules := describe_policies((each.claim.states for each in claims), paper.notation):
        blocks.append(Fold(["The policies, as they ran"], [Bullets(rules)]))
    blocks += [claim_section(run, each) for each in claims]
    return Section(paper.title, blocks, f"paper/{paper.id}")


def _key(run: Verification) -> Section:
    withheld = "" if run.stored_witnesses else ", and the stored witnesses withheld"
    made = (
        f"Made by bandit-theory at {run.effort} effort, with seed {run.seed}{withheld}. "
        f"The verdicts have the digest {fingerprint(snapshot_of(run))}."
    )
    rows: list[list[Line]] = [[[each], [_MEANINGS[each]]] for each in Verdict]
    table = Table(["Verdict", "Meaning"], rows)
    return Section("How to read this", [table, Paragraph([_READING]), Paragraph([made])], "key")


def _experiment_section(experiment: Experiment) -> Section:
    """Return an experiment's figures and tables, and the verdict on each empirical claim."""
    blocks = [block for exhibit in experiment.exhibits for block in _exhibit(exhibit)]
    rows: list[list[Line]] = [
        [[each.sentence], [each.finding.verdict], [each.test], [each.finding.summary]]
        for each in experiment.observations
    ]
    if rows:
        blocks.append(Table(["Claim", "Verdict", "Test", "Found"], rows, filtered=True))
    if experiment.reconstructed:
        settings = Bullets([[each] for each in experiment.reconstructed])
        blocks.append(Fold(["Settings that we reconstructed"], [settings]))
    stored: Line = [Strong("Stored result."), " It was not run for this report. To remake it:"]
    blocks += [Paragraph(stored), Command(experiment.command)]
    verdicts = sorted({each.finding.verdict for each in experiment.observations})
    return Section(f"{experiment.id}: {experiment.title}", blocks, experiment.id, verdicts)


def _exhibit(exhibit: Exhibit) -> list[Block]:
    if isinstance(exhibit, Grid):
        rows: list[list[Line]] = [[[cell] for cell in row] for row in exhibit.rows]
        return [Paragraph([exhibit.caption]), Table(exhibit.header, rows)]
    return [exhibit]
