"""Checks corrupted copies of a step, and records which are caught."""

import random
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from itertools import groupby

from mutants import Mutant, mutants

from bandit_theory.claims.claim import Claim, Step
from bandit_theory.claims.findings import Verdict
from bandit_theory.claims.translation import sequent_of
from bandit_theory.refute.instances.budget import Settings
from bandit_theory.verdicts.proofs import Proof, derived
from bandit_theory.verdicts.steps import check_line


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
    if _verdict(line, [line], [], settings) not in (Verdict.PROVED, Verdict.CONSISTENT):
        return
    unused = sequent_of(line.states, line.given).split()[1].conditions
    chooser = random.Random(f"{settings.seed} {claim.id} {step_id}")
    given = [each for each in line.given if each not in unused]
    for _, group in groupby(mutants(line.states, given), key=lambda each: each.kind):
        candidates = list(group)
        for mutant in chooser.sample(candidates, min(per_kind, len(candidates))):
            yield mutant, _fate(mutant, line, claim, settings)


def _verdict(step: Step, proof, given, settings: Settings) -> Verdict:
    return check_line(Proof(proof, given, settings.effort).lines[step.id], settings).verdict


def _standing_alone(claim: Claim, step_id: str | None) -> Step:
    """Return a line with all its hypotheses, and with its premises borrowed whole."""
    if step_id is None:
        return replace(claim.step(), source=None, hints=claim.hints, cases=claim.cases)
    step = claim.find(step_id)
    own = [claim.step(name) for name in step.uses if any(name == each.id for each in claim.proof)]
    uses = [*own, *step.borrowed] if step.follows else []
    return replace(step, given=[claim.given, step.given], uses=uses, borrowed=())


def _fate(mutant: Mutant, line: Step, claim: Claim, settings: Settings) -> Fate:
    changed = replace(line, states=mutant.states, given=mutant.given)
    verdict = _verdict(changed, [changed], [], settings)
    if verdict.is_fault:
        return Fate.REFUTED
    if verdict is Verdict.PROVED:
        return Fate.TRUE
    printed = Proof([replace(line, follows=False)], [], settings.effort).lines[line.id]
    if derived(sequent_of(mutant.states, mutant.given), [printed], settings.effort):
        return Fate.TRUE
    if verdict is Verdict.UNDECIDED or _breaks_a_later_step(changed, claim, settings):
        return Fate.NOTICED
    return Fate.MISSED


def _breaks_a_later_step(changed: Step, claim: Claim, settings: Settings) -> bool:
    proof = [changed if each.id == changed.id else each for each in claim.proof]
    return any(
        _verdict(later, proof, claim.given, settings)
        is not _verdict(later, claim.proof, claim.given, settings)
        for later in claim.proof
        if later.follows and changed.id in later.uses
    )
