"""Checks corrupted copies of a step, and records which are caught."""

import random
from collections.abc import Iterator
from dataclasses import replace
from enum import StrEnum
from functools import partial
from itertools import groupby

from mutants import Mutant, mutants

from bandit_theory.claims.claim import Claim, Step
from bandit_theory.claims.findings import Verdict
from bandit_theory.claims.translation import sequent_of
from bandit_theory.refute.instances.budget import Settings
from bandit_theory.verdicts.claims import check_statement
from bandit_theory.verdicts.proofs import Proof, derived
from bandit_theory.verdicts.steps import check_line


class Fate(StrEnum):
    """What the checks made of a mutant."""

    REFUTED = "refuted"
    """Its own check found a fault."""
    NOTICED = "noticed"
    """It lost its proof or its support, or a later step no longer follows, so a snapshot fails."""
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
    check = partial(_alone, settings=settings) if step_id else partial(_whole, claim, settings)
    if (printed := check(line)) not in (Verdict.PROVED, Verdict.CONSISTENT):
        return
    unused = sequent_of(line.states, line.given).split()[1].conditions
    chooser = random.Random(f"{settings.seed} {claim.id} {step_id}")
    given = [each for each in line.given if each not in unused]
    for _, group in groupby(mutants(line.states, given), key=lambda each: each.kind):
        candidates = list(group)
        for mutant in chooser.sample(candidates, min(per_kind, len(candidates))):
            changed = replace(line, states=mutant.states, given=mutant.given)
            yield mutant, _fate(changed, check(changed), line, printed, claim, settings)


def _alone(line: Step, settings: Settings) -> Verdict:
    return _verdict(line, [line], [], settings)


def _whole(claim: Claim, settings: Settings, line: Step) -> Verdict:
    changed = replace(claim, states=line.states, given=line.given)
    return check_statement(changed, effort=settings.effort, seed=settings.seed).verdict


def _verdict(step: Step, proof, given, settings: Settings) -> Verdict:
    return check_line(Proof(proof, given, settings.effort).lines[step.id], settings).verdict


def _standing_alone(claim: Claim, step_id: str | None) -> Step:
    """Return a line with all its hypotheses, and with its premises borrowed whole."""
    if step_id is None:
        return replace(claim.step(), source=None, hints=claim.hints, cases=claim.cases)
    step = claim.find(step_id)
    own = [claim.step(name) for name in step.uses if any(name == each.id for each in claim.proof)]
    return replace(step, given=[claim.given, step.given], uses=[*own, *step.borrowed], borrowed=())


def _fate(
    changed: Step, verdict: Verdict, line: Step, before: Verdict, claim: Claim, settings: Settings
) -> Fate:
    if verdict.is_fault:
        return Fate.REFUTED
    if verdict is Verdict.PROVED:
        return Fate.TRUE
    printed = Proof([replace(line, follows=False)], [], settings.effort).lines[line.id]
    if derived(sequent_of(changed.states, changed.given), [printed], settings.effort):
        return Fate.TRUE
    if verdict is not before or _breaks_a_later_step(changed, claim, settings):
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
