"""Searches for a gap: draws cases and runs, and weighs the runs by a linear program."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from fractions import Fraction
from random import Random
from typing import Any

import numpy as np
from scipy.optimize import linprog

from bandit_theory.evaluate.point.enclose import bounds, enclose
from bandit_theory.formula.numbers import as_fraction
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.substitute import on_sides
from bandit_theory.kernel.theorems import Theorem
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.logic.variables import nodes
from bandit_theory.model.instances import Instance
from bandit_theory.model.notation import K, best_mean, gaps, min_gap
from bandit_theory.model.policies import OutsideDomain, Policy
from bandit_theory.refute.instances.candidates import SIZES
from bandit_theory.refute.instances.drawing import NoCase, case_drawer
from bandit_theory.runtime.errors import InputError
from bandit_theory.witness.cases import Case, certainly
from bandit_theory.witness.gaps import UNCERTIFIED, Gap, Grounded
from bandit_theory.witness.points import Point
from bandit_theory.witness.runs import Run, Space, player

_CASES = 120
_OUTCOMES = 16
_NEAR_HINT = 12
_MOST_ARMS = 8
_WORK = 40_000
"""How many nodes of formulas to write out in all."""

Prover = Callable[[AnySequent], Theorem | None]


def find_gap(sequent: AnySequent, hint: Point, prove: Prover, seed: int = 0) -> Gap | None:
    """Return a probability space that meets a sequent's premises and breaks its goal, if found.

    The search starts near a hint, which gives values to some variables.
    """
    assert isinstance(sequent.goal, Relation)
    random, work = Random(seed), _WORK
    draw = case_drawer(sequent, [sequent.goal], SIZES[:4])
    cases = []
    for _ in range(_CASES):
        with suppress(NoCase):
            cases.append(draw(random.choice))
    cases = sorted(dict.fromkeys(cases), key=_size)
    # The hint's own horizon may be too short for real runs, so its instance is tried at others.
    arms = {name: value for name, value in hint.items() if sequent.is_set_by_instance(name)}
    spread = cases[:: 1 + len(cases) // _NEAR_HINT]
    moved = (_moved(each, known, sequent) for known in (arms, hint) for each in spread)
    near = dict.fromkeys(filter(None, moved))
    for case in (*near, *cases):
        with suppress(*UNCERTIFIED, OutsideDomain):
            inference = Grounded.at(sequent, case)
            search = _Weighing(inference, case, random)
            try:
                for space in search.spaces():
                    with suppress(*UNCERTIFIED):
                        theorems = [prove(each) for each in inference.left_to_prove(space)]
                        return Gap(sequent, case, space, tuple(filter(None, theorems)))
            finally:
                work -= search.work
        if work < 0:
            break
    return None


def _moved(case: Case, hint: Point, sequent: AnySequent) -> Case | None:
    """Return a case with the hint's values in place of its own, if that meets the hypotheses."""
    known = {name: as_fraction(value) for name, value in hint.items() if value.is_Rational}
    arms, best = int(known.get(K, 2)), known.get(best_mean, Fraction(1))
    if not (known and case.instance and arms <= _MOST_ARMS):
        return None
    usual = known.get(gaps, known.get(min_gap, best))
    values = tuple((name, known.get(name, value)) for name, value in case.values)
    with suppress(InputError):
        others = (best - known.get(gaps[arm], usual) for arm in range(2, arms + 1))
        moved = Case(values, Instance([best, *others], case.instance.rewards))
        return moved if moved.meets(sequent) else None
    return None


def _length(relation: Any) -> int:
    return sum(1 for side in (relation.lhs, relation.rhs) for _ in nodes(side))


def _size(case: Case) -> tuple[int, Fraction]:
    assert case.instance
    return case.instance.arms, max((abs(value) for _, value in case.values), default=Fraction(0))


class _Weighing:
    def __init__(self, inference: Grounded, case: Case, random: Random) -> None:
        assert case.instance
        self.inference, self.case, self.instance = inference, case, case.instance
        self.work = sum(_length(each.goal) for each in inference.instances)
        self.players: list[Policy] = []
        for each in inference.quantities:
            self.players += [player(each.policy)] * (player(each.policy) not in self.players)
        self.horizon = int(
            max(bounds(enclose(x.horizon, case.point))[1] for x in inference.quantities)
        )
        # An arm has no mean before its first pull, and some gaps need an arm that has none.
        tries_each = random.random() < 2 / 3
        self.outcomes = [
            tuple(self._run(random, tries_each) for _ in self.players) for _ in range(_OUTCOMES)
        ]

    def _run(self, random: Random, tries_each: bool) -> Run:
        arms, horizon = range(1, self.instance.arms + 1), max(self.horizon, 1)
        first = random.sample(arms, len(arms)) if tries_each else []
        stretches = [(arm, 1, random.randrange(2)) for arm in first]
        for _ in range(random.randint(1, 3)):
            length = random.choice([random.randint(0, horizon), round(horizon ** random.random())])
            stretches.append((random.choice(arms), length, random.randrange(2)))
        stop = random.choice([horizon, len(first), random.randint(1, horizon)])
        return Run(tuple(stretches), stop, random.choice(arms))

    def _space(self, weights: list[Fraction]) -> Space:
        pairs = zip(weights, self.outcomes, strict=True)
        outcomes = tuple((weight / sum(weights), runs) for weight, runs in pairs if weight > 0)
        return Space(self.instance, tuple(self.players), outcomes)

    def _margins(self, relation: Relation) -> Any:
        """Return by how much a relation holds in each outcome, with parameters as in the case."""
        margins = []
        for runs in self.outcomes:
            alone = Space(self.instance, tuple(self.players), ((Fraction(1), runs),))
            written = on_sides(relation, alone.written)
            self.work += _length(written)
            lhs, rhs = (
                sum(bounds(enclose(x, self.case.point))) / 2 for x in (written.lhs, written.rhs)
            )
            margins.append(lhs - rhs if relation.op[0] == ">" else rhs - lhs)
        return np.array(margins)

    def spaces(self) -> Iterator[Space]:
        """Yield spaces in which the premises seem to hold and the goal to fail."""
        goal = self._margins(self.inference.goal)
        is_equation = self.inference.goal.op == "=="
        if goal.min() > 0 and not is_equation:
            return
        rows = []
        for each in self.inference.instances:
            assert isinstance(each.goal, Relation)
            applies = (certainly(x, self.case.point) for x in each.conditions if x.free_symbols)
            if each.bandit and each.goal.op != "!=" and self.work < _WORK and all(applies):
                margins = self._margins(each.goal)
                rows += [margins, *[-margins] * (each.goal.op == "==")]
        needs = np.array([row / np.abs(row).max() for row in rows if row.min() < -1e-12])
        needs = needs.reshape(-1, _OUTCOMES)
        for sign in (1, -1) if is_equation else (1,):
            for slack in (0, 1e-3):
                best = linprog(
                    sign * goal, -needs, np.full(len(needs), -slack), [np.ones(_OUTCOMES)], [1]
                )
                if best.success and best.fun <= 0:
                    yield self._space([Fraction(x).limit_denominator(10**5) for x in best.x])
