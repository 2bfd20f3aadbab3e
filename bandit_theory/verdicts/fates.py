"""What becomes of a line's mutants: the measure of whether the checks can fail."""

import random
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from itertools import groupby

from bandit_theory.claims.claim import Claim, Step
from bandit_theory.claims.findings import Verdict
from bandit_theory.claims.statements import relations_of
from bandit_theory.formula.conditions import Condition
from bandit_theory.verdicts.budget import Settings
from bandit_theory.verdicts.derivations import derive
from bandit_theory.verdicts.mutants import Mutant, mutants
from bandit_theory.verdicts.relations import Task
from bandit_theory.verdicts.scope import Scope
from bandit_theory.verdicts.steps import check_one_step


class Fate(StrEnum):
    """What the checks made of a mutant."""

    REFUTED = "refuted"
    """Its own check found a fault."""
    NOTICED = "noticed"
    """It lost its support, or a later step no longer follows. Either fails the snapshot."""
    TRUE = "true"
    """It was proved, or follows from the line as printed."""
    MISSED = "missed"


def fates(
    claim: Claim, step_id: str | None, per_kind: int, settings: Settings
) -> Iterator[tuple[Mutant, Fate]]:
    """Yield a seeded sample of a step's or the statement's mutants, each with its fate.

    A line that is not proved or consistent to begin with has none.
    """
    line = _standing_alone(claim, step_id)
    if check_one_step(line, [], [], settings).verdict not in (Verdict.PROVED, Verdict.CONSISTENT):
        return
    relevant = Scope.of(line.given).concerning(relations_of(line.states)).conditions
    unused = [each for each in line.given if isinstance(each, Condition) and each not in relevant]
    chooser = random.Random(f"{settings.seed} {claim.id} {step_id}")
    given = [each for each in line.given if each not in unused]
    for _, group in groupby(mutants(line.states, given), key=lambda each: each.kind):
        candidates = list(group)
        for mutant in chooser.sample(candidates, min(per_kind, len(candidates))):
            yield mutant, _fate(mutant, line, claim, settings)


def _standing_alone(claim: Claim, step_id: str | None) -> Step:
    """Return a line with all its hypotheses, and with its premises borrowed whole."""
    if step_id is None:
        return replace(claim.step(), hints=claim.hints, cases=claim.cases)
    step = claim.find(step_id)
    own = [claim.step(name) for name in step.uses if any(name == each.id for each in claim.proof)]
    uses = [*own, *step.borrowed] if step.follows else []
    return replace(step, given=[claim.given, step.given], uses=uses, borrowed=())


def _fate(mutant: Mutant, line: Step, claim: Claim, settings: Settings) -> Fate:
    changed = replace(line, states=mutant.states, given=mutant.given)
    verdict = check_one_step(changed, [], [], settings).verdict
    if verdict.is_fault:
        return Fate.REFUTED
    if verdict is Verdict.PROVED:
        return Fate.TRUE
    task = Task(Scope.of(mutant.given), settings)
    if derive(mutant.states, [line], task).verdict is Verdict.PROVED:
        return Fate.TRUE
    if verdict is Verdict.UNDECIDED or _breaks_a_later_step(changed, claim, settings):
        return Fate.NOTICED
    return Fate.MISSED


def _breaks_a_later_step(changed: Step, claim: Claim, settings: Settings) -> bool:
    proof = [changed if each.id == changed.id else each for each in claim.proof]
    return any(
        check_one_step(later, proof, claim.given, settings).verdict
        is not check_one_step(later, claim.proof, claim.given, settings).verdict
        for later in claim.proof
        if later.follows and changed.id in later.uses
    )
