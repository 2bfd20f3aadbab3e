"""Picks the facts from which a goal seems to follow by arithmetic, and has the kernel prove it."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache

from bandit_theory.claims.findings import Effort, ProofLine
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import (
    Goal,
    Sign,
    as_problem,
    definedness,
)
from bandit_theory.document.reasoning.laws import Instance
from bandit_theory.document.reasoning.sampling import Sample
from bandit_theory.document.reasoning.terms import ONE, Atom
from bandit_theory.logic.sequents import Problem
from bandit_theory.prove.certificates import WORK, Unproved, by_arithmetic
from bandit_theory.refute.points import seems_false
from bandit_theory.verdicts.verdict import finding_on

_LOOK = 6_000
WORK_SHARE = 3
"""A line of a paper gets a third of the kernel's usual search, since most such searches fail."""


@dataclass(frozen=True)
class Leaf:
    """A goal that seems to follow by arithmetic from some instances."""

    goal: Goal
    used: tuple[Instance, ...]
    integers: frozenset[Atom]
    spare: tuple[Instance, ...] = field(default=(), compare=False)
    """The other instances that hold with no condition."""

    @property
    def problem(self) -> Problem:
        stated = [each.holds for each in self.used]
        defined = (x for each in (self.goal.claim, *stated) for x in definedness(each.value))
        given = [*dict.fromkeys([*stated, *defined])]
        return as_problem(self.goal.claim, given, self.integers)


def integers_in(goal: Goal, offers: Iterable[Instance]) -> set[Atom]:
    offers = [*offers]
    atoms = (x for each in (goal.claim, *(y.holds for y in offers)) for x in each.value.visible)
    counts = {x.holds.value.atoms[0] for x in offers if "integer" in x.condition}
    return counts | {x for x in atoms if "integer" in x.kinds}


def sample_for(goal: Goal, offers: Iterable[Instance], *signs: Sign) -> Sample:
    """Return points that meet the equations among some instances and signs."""
    equal = (x for x in (*(each.holds for each in offers), *signs) if x.op == "==")
    return Sample(integers_in(goal, offers), equal)


def obstacle(goal: Goal, offers: Sequence[Instance]) -> int | None:
    """Return how many of some instances leave no point at which a goal fails, if they do."""
    sample = sample_for(goal, offers, goal.claim.opposite)
    if not sample.restrict(goal.claim.opposite):
        return 0
    bounds = ((k, x.holds) for k, x in enumerate(offers, start=1) if x.holds.op != "==")
    return next((k for k, sign in bounds if not sample.restrict(sign)), None)


def needed(goal: Goal, offers: list[Instance]) -> list[Instance] | None:
    """Return a few instances from which a goal seems to follow. The first are preferred."""
    equal, bounds = ([x for x in offers if (x.holds.op == "==") == y] for y in (True, False))
    if obstacle(goal, bounds) is not None:
        equal = []
    core: list[Instance] = []
    while (count := obstacle(goal, [*equal, *core, *bounds])) is not None:
        if (place := count - len(equal) - len(core)) <= 0:
            rest = [*equal, *(x for x in bounds if x.condition.endswith("integer >= 1"))]
            for spare in rest[::-1]:
                fewer = [x for x in rest if x != spare]
                rest = rest if obstacle(goal, [*fewer, *core]) is None else fewer
            return [*rest, *core]
        core, bounds = [*core, bounds[place - 1]], bounds[: place - 1]
    return [*equal, *core, *bounds] if core else None


def shown(leaf: Leaf, effort: Effort) -> tuple[Leaf, tuple[ProofLine, ...]] | None:
    """Return a leaf with what the kernel needed. The sample may have missed a use for a fact."""
    if terms.test(*leaf.goal.claim) == ONE or any(x.holds == leaf.goal.claim for x in leaf.used):
        return leaf, ()
    if seems_false(leaf.problem, _LOOK):
        spare, leaf = leaf.spare, replace(leaf, used=(*leaf.used, *leaf.spare))
        if not spare or seems_false(leaf.problem, _LOOK):
            return None
        for each in spare[::-1]:
            fewer = replace(leaf, used=tuple(x for x in leaf.used if x != each))
            leaf = leaf if seems_false(fewer.problem, _LOOK // 3) else fewer
    lines = _by_kernel(leaf.problem, effort)
    return None if lines is None else (leaf, lines)


@lru_cache(maxsize=1 << 9)
def _by_kernel(problem: Problem, effort: Effort) -> tuple[ProofLine, ...] | None:
    with suppress(Unproved):
        return finding_on(problem, by_arithmetic(problem, WORK[effort] // WORK_SHARE)).proof
    return None
