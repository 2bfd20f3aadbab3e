"""The section of a report on one claim."""

from bandit_theory.claims.claim import Argument, Claim, Erratum, Paper, Step
from bandit_theory.claims.findings import Verdict
from bandit_theory.report.document import (
    Block,
    Bullets,
    Fold,
    Graph,
    Inline,
    Line,
    Link,
    Node,
    Paragraph,
    Section,
    Strong,
    Table,
    joined,
)
from bandit_theory.report.evidence import counted, describe_finding, replay, tightness
from bandit_theory.report.latex import Notation
from bandit_theory.report.results import Checked, Verification
from bandit_theory.report.statements import describe


def unchecked_section(claim: Claim, paper: Paper) -> Section:
    """Return a claim as it is printed, with its steps and errata and no verdict."""
    blocks = _statement(claim, paper.notation)
    for name, variant in claim.variants.items():
        blocks += [Paragraph([f"With {name}:"]), *describe(variant, (), paper.notation)]
    if claim.argument:
        blocks += describe_argument(claim.argument, paper.notation)
    for step in claim.proof:
        blocks.append(Fold([f"Step {step.id}"], _step(claim, step, paper.notation)))
    for erratum in claim.errata:
        blocks.append(Fold([f"Erratum in {erratum_place(erratum)}"], describe_erratum(erratum)))
    if claim.definitions:
        items = [[f"{each.name} ({each.certainty}): {each.text}"] for each in claim.definitions]
        blocks.append(Fold(["Reconstructed definitions"], [Bullets(items)]))
    return Section(f"{claim.id}: {claim.title}", blocks, claim.id)


def claim_section(run: Verification, checked: Checked, figures: list[Block]) -> Section:
    """Return a claim's statement, its evidence, its steps and the command that replays it."""
    claim, result, notation = checked.claim, checked.result, checked.paper.notation
    blocks = [*_statement(claim, notation), *describe_finding(result.statement)]
    if claim.argument:
        blocks.append(Fold(["The argument"], describe_argument(claim.argument, notation)))
    for name, finding in result.variants.items():
        inside = [*describe(claim.variants[name], (), notation), *describe_finding(finding)]
        blocks.append(Fold([f"Under another convention, {name}: ", finding.verdict], inside))
    blocks += figures
    blocks += replay(run, checked)
    if result.steps:
        blocks += _proof(run, checked)
    verdicts = sorted({finding.verdict for _, finding in checked.findings()})
    return Section(f"{claim.id}: {claim.title}", blocks, claim.id, verdicts)


def describe_erratum(erratum: Erratum) -> list[Block]:
    """Return what is printed, its repair, and whether the result survives."""
    outcome = (
        "The result stands as printed." if erratum.survives else "The result needs the repair."
    )
    return [
        Paragraph([Strong(f"{erratum.kind.capitalize()}."), f" {erratum.printed}"]),
        Paragraph([Strong("Repair."), f" {erratum.repair} {outcome}"]),
    ]


def describe_argument(argument: Argument, notation: Notation) -> list[Block]:
    """Return a written argument, with the steps of it that are checked."""
    blocks: list[Block] = [Paragraph([argument.text])]
    for number, step in enumerate(argument.steps):
        given = [*(() if number else argument.given), *step.given]
        blocks += describe(step.states, given, notation)
    return blocks


def erratum_place(erratum: Erratum) -> str:
    return "the statement" if erratum.step is None else f"step {erratum.step}"


def _statement(claim: Claim, notation: Notation) -> list[Block]:
    note = [Paragraph([claim.note])] if claim.note else []
    return [*describe(claim.states, claim.given, notation), *note]


def _step(claim: Claim, step: Step, notation: Notation) -> list[Block]:
    blocks = describe(step.states, step.given, notation)
    words: list[Inline] = [f"{step.note} "] if step.note else []
    if step.uses:
        own = {each.id for each in claim.proof}
        used = ([Link(name, f"{claim.id}:{name}" if name in own else name)] for name in step.uses)
        words += ["It is to follow from " if step.follows else "It uses ", *joined(used), "."]
    return [*blocks, Paragraph(words)] if words else blocks


def _proof(run: Verification, checked: Checked) -> list[Block]:
    claim, findings = checked.claim, checked.result.steps
    assert checked.result.proof
    verdicts = [finding.verdict for finding in findings.values()]
    tally = ", ".join(f"{verdicts.count(each)} {each}" for each in Verdict if each in verdicts)
    nodes, steps = [], []
    for step in claim.proof:
        finding, name = findings[step.id], checked.name(step.id)
        nodes.append(Node(step.id, name, finding.verdict, [u for u in step.uses if u in findings]))
        inside = [
            *_step(claim, step, checked.paper.notation),
            *describe_finding(finding),
            *replay(run, checked, step.id),
        ]
        steps.append(Fold([f"{step.id} ", finding.verdict], inside, name))
    size = f". It has {counted(len(verdicts), 'step')}: {tally}."
    return [
        Paragraph([Strong("Proof:"), " ", checked.result.proof, size]),
        Graph(nodes),
        *_losses(checked),
        *steps,
    ]


def _losses(checked: Checked) -> list[Block]:
    """Return a table of what each inequality of a proof gives away, the loosest first."""
    measured = [
        (finding.tightness.ratio, name, finding)
        for name, finding in checked.result.steps.items()
        if finding.tightness and not finding.verdict.is_fault and 0 < finding.tightness.ratio <= 1
    ]
    if not measured:
        return []
    rows: list[list[Line]] = [
        [[Link(name, checked.name(name))], [tightness(finding)], [f"{1 / ratio:.3g}×"]]
        for ratio, name, finding in sorted(measured, key=lambda each: each[0])
    ]
    words = "Each step's larger side over its smaller, in the tightest case that the search found."
    table = Table(["Step", "Tightness", "Gives away"], rows)
    return [Fold(["What each step gives away"], [Paragraph([words]), table])]
