"""From a claim to its findings: the one pipeline under ``check`` and ``verify``.

The statement, each step and each variant can be checked apart, in any process.
"""

from dataclasses import replace

from bandit_theory.claims.claim import Argument, Claim, Values
from bandit_theory.claims.findings import CurvePoint, Effort, Evidence, Finding, Verdict
from bandit_theory.claims.translation import sequent_of
from bandit_theory.kernel.theorems import Theorem
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.refute.instances.budget import Settings
from bandit_theory.verdicts.arguments import with_argument
from bandit_theory.verdicts.examine import examine
from bandit_theory.verdicts.proofs import Proof
from bandit_theory.verdicts.relations import Task
from bandit_theory.verdicts.steps import check_line
from bandit_theory.verdicts.verdict import finding_on


def check_statement(
    claim: Claim,
    *,
    effort: Effort = Effort.STANDARD,
    seed: int = 0,
    variant: str | None = None,
    stored_witnesses: bool = True,
    sampling: bool = True,
) -> Finding:
    """Return the finding on a claim's statement, or on one of its variants.

    Without ``sampling``, a relation between formulas is never just ``consistent``.
    """
    settings = Settings(Effort(effort), seed)
    statement = claim.states if variant is None else claim.variants[variant]
    witnesses, arguments = _stored(claim, None, stored_witnesses)
    cases = [*witnesses, *claim.cases]
    sequent = sequent_of(statement, claim.given, claim.hints, cases)
    grounds = examine(sequent, Task(settings, cases, sampling))
    finding = finding_on(sequent, grounds)
    if variant is None:
        for argument in [*arguments, *filter(None, [claim.argument])]:
            finding = with_argument(finding, statement, sequent, argument, settings)
        if claim.proof and not isinstance(grounds, Theorem):
            finding = _with_proof(finding, claim, sequent, settings.effort)
    return _with_definitions(finding, claim)


def _with_proof(own: Finding, claim: Claim, sequent: AnySequent, effort: Effort) -> Finding:
    """Return ``proved`` if the steps make a theorem of the statement, and else say what is open."""
    if own.verdict is Verdict.PROVED:
        return own
    status = Proof.of(claim, effort).reach(claim.states, sequent, claim.borrowed)
    if status is None:
        summary = f"{own.summary.rstrip('.')}. The proof is not shown to reach the statement."
        return replace(own, summary=summary, reached=False)
    if status.theorem is None or own.verdict is Verdict.ILL_POSED:
        return replace(own, open_premises=status.open_premises, reached=True)
    if own.verdict is Verdict.REFUTED:
        raise RuntimeError(f"the kernel proved what the evaluator refuted. {own.summary}")
    return replace(finding_on(sequent, status.theorem), tightness=own.tightness, reached=True)


def check_step(
    claim: Claim,
    step_id: str,
    *,
    effort: Effort = Effort.STANDARD,
    seed: int = 0,
    stored_witnesses: bool = True,
) -> Finding:
    """Return the finding on one step of a claim's proof."""
    settings = Settings(Effort(effort), seed)
    line = Proof.of(claim, settings.effort).lines[claim.find(step_id).id]
    witnesses, arguments = _stored(claim, step_id, stored_witnesses)
    finding = check_line(line, settings, witnesses)
    for argument in arguments:
        finding = with_argument(finding, line.step.states, line.sequent, argument, settings)
    # Algebra does not depend on how a policy is defined.
    is_algebra = set(finding.evidence) <= {Evidence.SYMBOLIC}
    return finding if is_algebra else _with_definitions(finding, claim)


def trace_curve(
    claim: Claim, *, effort: Effort = Effort.STANDARD, seed: int = 0
) -> tuple[CurvePoint, ...]:
    """Return the bound and the true value along the claim's sweep."""
    # Imported here, so that a line of algebra does not wait for NumPy to load.
    from bandit_theory.verdicts.curves import curve

    return tuple(curve(claim, Settings(Effort(effort), seed)))


def _stored(claim: Claim, step: str | None, points: bool) -> tuple[list[Values], list[Argument]]:
    stored = [each.witness for each in claim.errata if each.step == step]
    witnesses = [each for each in stored if each is not None and not isinstance(each, Argument)]
    return witnesses if points else [], [each for each in stored if isinstance(each, Argument)]


def _with_definitions(finding: Finding, claim: Claim) -> Finding:
    reconstructed = (f"{each.name} (definition: {each.certainty})" for each in claim.definitions)
    return replace(finding, rests_on=(*finding.rests_on, *reconstructed))
