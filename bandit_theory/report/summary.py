"""What a run found, in brief: one table, the faults, and what ``verify`` prints."""

from collections.abc import Iterator, Sequence

from bandit_theory.claims.claim import Argument, Erratum
from bandit_theory.claims.findings import Finding, Verdict
from bandit_theory.report.claims import (
    brief_section,
    claim_section,
    counted,
    describe_argument,
    describe_erratum,
    describe_finding,
    evidence_kinds,
    proof_verdict,
    replay,
    tally,
    tightness,
    verdict_of,
)
from bandit_theory.report.document import (
    Block,
    Bullets,
    Fold,
    Inline,
    Line,
    Link,
    Paragraph,
    Section,
    Strong,
    Table,
    joined,
)
from bandit_theory.report.results import CheckedClaim, Verification
from bandit_theory.report.statements import describe
from bandit_theory.report.text import to_text

_FEW = 3
"""Up to this many claims, each is shown with its evidence."""


def describe_run(run: Verification, *, verbose: bool = False) -> str:
    """Return the table of verdicts, and the evidence for whatever needs a look."""
    few = len(run.claims) <= _FEW
    details: list[Block] = []
    if verbose:
        details += [claim_section(run, each) for each in run.claims]
    elif few:
        details += [brief_section(each) for each in run.claims]
    amiss: list[Block] = []
    for words, finding in surprises(run):
        shown = verbose or (few and any(finding is each.statement for each in run))
        amiss.append(Fold(words, [] if shown else describe_finding(finding, derivation=False)))
    table: list[Block] = [results_table(run, titles=False), headline(run)]
    parts = (details, table if len(run.claims) > 1 else [], amiss)
    return "\n\n".join(to_text(part) for part in parts if part)


def headline(run: Verification) -> Paragraph:
    """Return the count of each verdict, and of the faults that matter."""
    printed = _as_printed(run)
    verdicts = [each.result.statement.verdict for each in printed]
    words = f"{counted(len(printed), 'result')}: {tally(verdicts)}."
    if steps := [step for each in printed for step in each.result.steps.values()]:
        faulty = sum(step.is_fault for step in steps)
        words += f" {counted(len(steps), 'proof step')}: {faulty} faulty."
    if errata := [erratum for each in printed for erratum in each.claim.errata]:
        words += f" {counted(len(errata), 'erratum', 'errata')}."
    stored = [each.finding.verdict for e in run.experiments() for each in e.observations]
    if not stored:
        return Paragraph([words])
    link = Link(counted(len(stored), "empirical claim"), "experiments")
    return Paragraph([f"{words} ", link, f", on stored runs: {tally(stored)}."])


def upshot(run: Verification) -> list[Block]:
    """Return the results that fail as printed, and those that outlive a fault in their proof."""
    groups = {
        "yes": "Need a repair:",
        "no": "Stand, despite a faulty step:",
        "not known": "Have a faulty step that no erratum records:",
    }
    items: list[Line] = []
    for answer, words in groups.items():
        ids = [each.claim.id for each in _as_printed(run) if _matters(each) == answer]
        if ids:
            items.append([Strong(words), " ", *joined([Link(i, i)] for i in ids), "."])
    return [Bullets(items)] if items else []


def results_table(run: Verification, *, titles: bool = True) -> Table:
    """Return a row for each result as printed. A repair shares the row of what it repairs."""
    header = ["Result", "Verdict", "Evidence", "Tightness", "Proof", "Does a fault matter?"]
    rows: list[list[Line]] = []
    for each in _as_printed(run):
        claim, finding = each.claim, each.result.statement
        rows.append(
            [
                [Link(claim.id, claim.id), *([f" {claim.title}"] if titles else [])],
                verdict_of(finding),
                [evidence_kinds(finding)],
                ["" if finding.is_fault else tightness(finding)],
                proof_verdict(each.result) or [""],
                _consequence(run, each),
            ]
        )
    return Table(header, rows, filtered=True).without_empty_columns()


def fault_sections(run: Verification) -> Iterator[Block]:
    """Yield a section for each erratum, and for each fault that none records."""
    for checked in run.claims:
        for step, finding in checked.findings():
            errata = [each for each in checked.claim.errata if each.step == step]
            if errata or finding.is_fault:
                yield _fault(run, checked, step, finding, errata)


def surprises(run: Verification) -> Iterator[tuple[Line, Finding]]:
    """Yield each finding that makes the exit status other than 0, with what is amiss."""
    for checked in run.claims:
        unrecorded, lost = dict(checked.unrecorded_faults()), checked.lost_errata()
        for step, finding in checked.findings():
            name = Link(checked.name(step), checked.name(step))
            if step in unrecorded:
                yield [name, " fails, and no erratum records it."], finding
            elif finding.verdict is Verdict.ERROR:
                yield [name, " could not be checked."], finding
            elif any(erratum.step == step for erratum in lost):
                yield [name, " has an erratum that did not reproduce."], finding
            elif step is None and run.require and checked.lacks_proof:
                yield [name, f" must be proved, and {_what_is_open(finding)}."], finding
            elif finding.verdict is Verdict.UNDECIDED:
                yield [name, " is undecided."], finding


def _what_is_open(finding: Finding) -> str:
    premises = ", ".join(finding.open_premises)
    if finding.verdict is Verdict.PROVED:
        return f"only follows from open premises: {premises}"
    if premises:
        return f"is {finding.verdict}. Open premises: {premises}"
    if finding.reached is False:
        return f"is {finding.verdict}. Its steps are not shown to imply it"
    return f"is {finding.verdict}. No proof of it was found"


def _repair_of(run: Verification, checked: CheckedClaim) -> CheckedClaim | None:
    repaired = checked.claim.repaired
    return next((each for each in run.claims if repaired and each.claim.id == repaired.id), None)


def _as_printed(run: Verification) -> list[CheckedClaim]:
    repairs = {each.claim.repaired.id for each in run.claims if each.claim.repaired}
    return [each for each in run.claims if each.claim.id not in repairs]


def _matters(checked: CheckedClaim) -> str:
    """Return whether a claim's faults reach its result, or nothing if it has none."""
    reproduced = [each for each in checked.claim.errata if each not in checked.lost_errata()]
    if checked.result.statement.is_fault or not all(e.survives for e in reproduced):
        return "yes"
    if checked.unrecorded_faults():
        return "not known"
    return "no" if reproduced else ""


def _consequence(run: Verification, checked: CheckedClaim) -> list[Inline]:
    errata = checked.claim.errata
    faulty = [step for step, finding in checked.findings() if finding.is_fault]
    lines: list[Line] = []
    if faulty:
        kinds = ", ".join(dict.fromkeys(erratum.kind for erratum in errata)) or "no erratum"
        link = Link(kinds, f"errata/{checked.name(faulty[0])}")
        lines.append([f"{_matters(checked)} (", link, ")"])
    if any(checked.finding_for(e).verdict is not Verdict.ERROR for e in checked.lost_errata()):
        lines.append(["an erratum did not reproduce"])
    if repair := _repair_of(run, checked):
        lines.append(_repair_verdicts(repair, "repair"))
    return joined(lines, "; ")


def _repair_verdicts(repair: CheckedClaim, text: str) -> list[Inline]:
    result = repair.result
    words: list[Inline] = [Link(text, repair.claim.id), " ", *verdict_of(result.statement)]
    if result.proof and result.proof not in (Verdict.PROVED, Verdict.CONSISTENT, Verdict.CITED):
        words += [", its proof ", *proof_verdict(result)]
    return words


def _fault(
    run: Verification,
    checked: CheckedClaim,
    step: str | None,
    finding: Finding,
    errata: Sequence[Erratum],
) -> Section:
    claim, notation, name = checked.claim, checked.paper.notation, checked.name(step)
    blocks: list[Block] = []
    if step is not None:
        blocks += describe(claim.find(step).states, claim.find(step).given, notation, claim.given)
    if not errata:
        blocks.append(Paragraph([Strong("No erratum records this fault.")]))
    elif not finding.is_fault:
        blocks.append(Paragraph([Strong("This erratum did not reproduce.")]))
    for erratum in errata:
        blocks += describe_erratum(erratum)
        if isinstance(erratum.witness, Argument):
            blocks.append(Fold(["The argument"], describe_argument(erratum.witness, notation)))
    blocks += describe_finding(finding, derivation=False)
    see: list[Inline] = ["See ", Link(name, name), "."]
    if repair := _repair_of(run, checked):
        see += [" Repaired: ", *_repair_verdicts(repair, repair.claim.id), "."]
    blocks += [Paragraph(see), *replay(run, checked, step)]
    title = claim.id if step is None else f"{claim.id}, step {step}"
    return Section(title, blocks, f"errata/{name}", [finding.verdict])
