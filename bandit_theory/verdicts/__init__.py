"""From a claim to its verdict, by the prover and the engine.

The statement, each step, each variant and the curve can be checked apart, in any process.
"""

from collections.abc import Sequence
from dataclasses import replace

from bandit_theory.claims.claim import Argument, Claim, Values
from bandit_theory.claims.findings import CurvePoint, Effort, Evidence, Finding, Verdict
from bandit_theory.verdicts.budget import Settings
from bandit_theory.verdicts.curves import curve
from bandit_theory.verdicts.quantifiers import check
from bandit_theory.verdicts.relations import Task
from bandit_theory.verdicts.scope import Scope
from bandit_theory.verdicts.steps import check_argument, check_one_step


def check_statement(
    claim: Claim,
    *,
    effort: Effort = Effort.STANDARD,
    seed: int = 0,
    variant: str | None = None,
    stored_witnesses: bool = True,
) -> Finding:
    """Return the finding on a claim's statement, or on one of its variants."""
    settings = Settings(Effort(effort), seed)
    statement = claim.states if variant is None else claim.variants[variant]
    witnesses, arguments = _stored(claim, None, stored_witnesses)
    if variant is not None:
        arguments = []
    elif claim.argument:
        arguments.append(claim.argument)
    task = Task(Scope.of(claim.given), settings, claim.hints, [*witnesses, *claim.cases])
    return _with_definitions(_with_arguments(check(statement, task), arguments, settings), claim)


def check_step(
    claim: Claim,
    step_id: str,
    *,
    effort: Effort = Effort.STANDARD,
    seed: int = 0,
    stored_witnesses: bool = True,
) -> Finding:
    """Return the finding on one step of a claim's proof."""
    settings, step = Settings(Effort(effort), seed), claim.find(step_id)
    witnesses, arguments = _stored(claim, step_id, stored_witnesses)
    direct = check_one_step(step, claim.proof, claim.given, settings, witnesses)
    finding = _with_arguments(direct, arguments, settings)
    # Algebra does not depend on how a policy is defined.
    is_algebra = set(finding.evidence) <= {Evidence.SYMBOLIC}
    return finding if is_algebra else _with_definitions(finding, claim)


def trace_curve(
    claim: Claim, *, effort: Effort = Effort.STANDARD, seed: int = 0
) -> tuple[CurvePoint, ...]:
    """Return the bound and the true value along the claim's sweep."""
    return tuple(curve(claim, Settings(Effort(effort), seed)))


def _stored(claim: Claim, step: str | None, points: bool) -> tuple[list[Values], list[Argument]]:
    stored = [each.witness for each in claim.errata if each.step == step]
    witnesses = [each for each in stored if each is not None and not isinstance(each, Argument)]
    return witnesses if points else [], [each for each in stored if isinstance(each, Argument)]


def _with_definitions(finding: Finding, claim: Claim) -> Finding:
    reconstructed = (f"{each.name} (definition: {each.certainty})" for each in claim.definitions)
    return replace(finding, rests_on=(*finding.rests_on, *reconstructed))


def _with_arguments(finding: Finding, arguments: Sequence[Argument], settings: Settings) -> Finding:
    """Add written arguments to a direct finding. One that is certified overrules them."""
    for argument in arguments:
        if finding.verdict is Verdict.PROVED or finding.verdict.is_fault:
            break
        argued = check_argument(argument, settings)
        if argued.verdict is Verdict.UNDECIDED:
            # A refutation that is on record and does not check out must not read as support.
            verdict = Verdict.UNDECIDED if argument.shows == "refuted" else finding.verdict
            finding = replace(
                finding, verdict=verdict, summary=f"{finding.summary} {argued.summary}"
            )
        else:
            finding = replace(argued, tightness=finding.tightness)
    return finding
