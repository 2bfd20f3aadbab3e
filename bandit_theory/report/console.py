"""What ``verify`` prints."""

from bandit_theory.report.claims import claim_section, describe_erratum, erratum_place, steps_table
from bandit_theory.report.document import Block, Fold, Section
from bandit_theory.report.evidence import describe_finding
from bandit_theory.report.results import Checked, Verification
from bandit_theory.report.statements import describe
from bandit_theory.report.summary import headline, results_table, surprises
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
        details += [_in_brief(each) for each in run.claims]
    amiss: list[Block] = []
    for words, finding in surprises(run):
        shown = verbose or (few and any(finding is each.statement for each in run))
        amiss.append(Fold(words, [] if shown else describe_finding(finding, derivation=False)))
    table: list[Block] = [results_table(run, titles=False), headline(run)]
    parts = (details, table if len(run.claims) > 1 else [], amiss)
    return "\n\n".join(to_text(part) for part in parts if part)


def _in_brief(checked: Checked) -> Section:
    claim, result = checked.claim, checked.result
    blocks = describe(claim.states, claim.given, checked.paper.notation)
    blocks += describe_finding(result.statement, derivation=not result.steps)
    for name, finding in result.variants.items():
        blocks.append(Fold([f"With {name}:"], describe_finding(finding, derivation=False)))
    if result.proof:
        blocks.append(Fold(["Proof: ", result.proof], [steps_table(checked)]))
    for erratum in claim.errata:
        found = describe_finding(checked.finding_for(erratum)) if erratum.step else []
        blocks.append(
            Fold([f"Erratum in {erratum_place(erratum)}"], describe_erratum(erratum) + found)
        )
    return Section(f"{claim.id}: {claim.title}", blocks)
