"""Looks at one point: how near the goal comes to failing there, or a certified failure."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import sympy
from flint import arb, ctx, fmpq

from bandit_theory.evaluate.point.arithmetic import Number, TooHard, Undefined, Unresolved, compare
from bandit_theory.evaluate.point.evaluator import Evaluator
from bandit_theory.formula.relations import Relation
from bandit_theory.refute.points.space import Coordinate, Outside, Space
from bandit_theory.witness.limits import WithLimits

UNKNOWN = 1e30
"""The score of a point that tells nothing. Points outside the hypotheses score a little less."""
_OUTSIDE = 1e20
_SEARCH_PRECISIONS = (80, 320, 1280)
_CERTAIN_PRECISIONS = (128, 512, 2048)


@dataclass(frozen=True)
class Failure:
    """A certified point that meets the hypotheses, and where the goal is false or undefined."""

    point: Mapping[sympy.Symbol, Number]
    sides: tuple[Number, Number] | None = None
    """None where a side is undefined."""


class Found(Exception):
    """Ends a search that has a counterexample."""

    def __init__(self, failure: Failure) -> None:
        self.failure = failure


class Spent(Exception):
    """Ends a search that has used its work."""


class Probe:
    """Scores points, and keeps the account of work."""

    def __init__(self, goal: Relation, space: Space, work: int) -> None:
        self.goal, self.space, self.work = goal, space, work
        self.most_per_point = 30_000 + work // 20
        self.undefined: Failure | None = None
        self.inside = 0
        """How many points met the hypotheses."""
        self.ties = 0

    def scores(self, coordinates: Sequence[Coordinate]) -> tuple[float, float]:
        """Return the logs of the goal's relative and absolute margins. Raise Found if it fails."""
        for precision in _SEARCH_PRECISIONS:
            if self.work <= 0:
                raise Spent
            evaluator = WithLimits({}, None, self.most_per_point)
            try:
                with ctx.workprec(precision):
                    scores = self._margins(coordinates, evaluator)
                if scores is not None:
                    return scores
            except Outside as outside:
                return (_OUTSIDE * (1 + outside.shortfall),) * 2
            except TooHard:
                self.work -= 200
                break
            except Unresolved:
                continue
            finally:
                self._charge(evaluator, self.most_per_point, precision)
        return UNKNOWN, UNKNOWN

    def _charge(self, evaluator: Evaluator, allowed: int, precision: int) -> None:
        self.work -= (20 + allowed - evaluator.work) * (1 + precision // 600)

    def _margins(
        self, coordinates: Sequence[Coordinate], evaluator: Evaluator
    ) -> tuple[float, float] | None:
        self._enter(coordinates, evaluator, ())
        self.inside += 1
        exact = evaluator.point
        # Long fractions are slow, and only a certificate needs them.
        evaluator.point = {
            key: arb(each) if type(each) is fmpq and each.q > 2**20 else each
            for key, each in exact.items()
        }
        goal = self.goal
        try:
            left, right = evaluator.value(goal.lhs), evaluator.value(goal.rhs)
        except Undefined:
            self.undefined = self.undefined or self.suspect(coordinates)
            return UNKNOWN, UNKNOWN
        truth = compare(left, goal.op, right)
        tied = truth is None and goal.op in ("<", ">", "!=") and evaluator.precision > 1000
        self.ties += tied
        if truth is False or (tied and self.ties < 20):
            self.suspect(coordinates)
        if truth is None and (goal.op != "==" or evaluator.precision < 100):
            return None
        return _log_margins(arb(left), arb(right)) if truth else (UNKNOWN, UNKNOWN)

    def _enter(
        self, coordinates: Sequence[Coordinate], evaluator: Evaluator, more: Sequence[Relation]
    ) -> None:
        try:
            self.space.place(coordinates, evaluator)
            shortfall = None
            for test in (*self.space.tests, *more):
                truth = evaluator.relation(test.lhs, test.op, test.rhs)
                if truth is None:
                    raise Unresolved("cannot tell whether a hypothesis holds")
                if not truth:
                    left, right = (arb(evaluator.value(each)) for each in (test.lhs, test.rhs))
                    gap = float((abs(left - right) / (1 + abs(left).min(abs(right)))).log1p())
                    shortfall = (shortfall or 0) + (gap if math.isfinite(gap) else 1e6)
        except Undefined:
            # A point at which a hypothesis has no meaning does not meet it.
            raise Outside(1e6) from None
        if shortfall is not None:
            raise Outside(shortfall)

    def suspect(self, coordinates: Sequence[Coordinate]) -> Failure | None:
        """Raise Found if the goal is certainly false. Return a point where it is undefined."""
        failure = self.certify(coordinates)
        if failure and failure.sides:
            raise Found(failure)
        return failure

    def certify(self, coordinates: Sequence[Coordinate], work: int = 0) -> Failure | None:
        """Test every hypothesis and the goal at the exact point."""
        bounds = [each for axis in self.space.axes for each in axis.bounds]
        allowed = work or 4 * self.most_per_point
        for precision in _CERTAIN_PRECISIONS:
            evaluator = WithLimits({}, None, allowed)
            try:
                with ctx.workprec(precision):
                    self._enter(coordinates, evaluator, bounds)
                    try:
                        sides = evaluator.value(self.goal.lhs), evaluator.value(self.goal.rhs)
                    except Undefined:
                        return Failure(evaluator.point)
                    truth = compare(sides[0], self.goal.op, sides[1])
                    if truth is None:
                        truth = evaluator.relation(self.goal.lhs, self.goal.op, self.goal.rhs)
                if truth is not None:
                    return None if truth else Failure(evaluator.point, sides)
            except (Outside, TooHard):
                return None
            except Unresolved:
                continue
            finally:
                self._charge(evaluator, allowed, precision)
        return None


def _log_margins(left: arb, right: arb) -> tuple[float, float]:
    gap = abs(left - right)
    if not gap > 0 or not gap.is_finite():
        return UNKNOWN, UNKNOWN
    absolute = _squeezed(gap.log())
    if not left * right > 0:
        return 1e3 + absolute, absolute
    return _squeezed((gap / abs(left).min(abs(right))).log()), absolute


def _squeezed(value: arb) -> float:
    number = float(value.asinh())
    return min(number, 900.0) if math.isfinite(number) else UNKNOWN
