"""Expectations, added up over arrays of outcomes."""

from fractions import Fraction

import numpy as np
import sympy

from bandit_theory.evaluate.exact import arrays, sums
from bandit_theory.evaluate.exact.arrays import Ball, Numbers, Ratio
from bandit_theory.evaluate.exact.formulas import Frame
from bandit_theory.evaluate.point.enclose import Value


class Tally:
    """The expectation of a value, over outcomes whose masses add up to one.

    A value that is the same in every outcome comes out exactly: a sure event as 1.
    """

    def __init__(self) -> None:
        self._sums: list[Ball] = []
        self._seen: set[Fraction | None] = set()

    def add(self, mass: Ball, values: Numbers) -> None:
        if mass.lo.size:
            same = _common_value(values)
            self._seen.add(same)
            if same != 0:
                self._sums.append(sums.total(arrays.times(mass, values)))

    def add_formula(
        self, mass: Ball, frame: Frame, value: sympy.Expr, given: sympy.Basic | None = None
    ) -> None:
        """Add a formula's values, counted as zero where the condition fails."""
        if given is not None:
            kept = np.broadcast_to(frame.decide(given), mass.lo.shape)
            if not kept.all():
                self._seen.add(Fraction(0))
                frame, mass = frame.take(kept), arrays.take(mass, kept)
        if mass.lo.size:
            self.add(mass, frame.value(value))

    def add_rough(
        self, mass: Ball, frame: Frame, value: sympy.Expr, given: sympy.Basic | None
    ) -> None:
        """Add a formula's values on outcomes that are known only as intervals."""
        values = frame.rough(value)
        if given is not None:
            values = arrays.select(*frame.truth(given), values, arrays.whole(0))
        self.add(mass, values)

    def result(self) -> Value:
        if len(self._seen) == 1 and (same := next(iter(self._seen))) is not None:
            return same
        ends = np.array([(each.lo, each.hi) for each in self._sums]).reshape(-1, 2)
        return arrays.to_value(sums.total(Ball(ends[:, 0], ends[:, 1])))


def _common_value(values: Numbers) -> Fraction | None:
    if isinstance(values, Ball):
        return None if values.lo.any() or values.hi.any() else Fraction(0)
    assert isinstance(values, Ratio)
    num, den = values.num.flat[0], values.den.flat[0]
    if np.isfinite(num) and (values.num == num).all() and (num == 0 or (values.den == den).all()):
        return Fraction(int(num), int(den))
    return None
