"""Encloses a limit by all of the formula's values from some point on.

That does not show that the limit exists. It is enough to refute a claim about the limit, which
fails if the limit lies in the enclosure, and fails too if there is none.
"""

from typing import Any

import sympy
from flint import arb, fmpq

from bandit_theory.evaluate.point.arithmetic import (
    ONE,
    Number,
    TooHard,
    Undefined,
    Unresolved,
    between,
)
from bandit_theory.evaluate.point.evaluator import Evaluator
from bandit_theory.evaluate.point.growth import Growth, combined


class _Eventually(Growth):
    """Holds for all t so large that each iterated log of t in use is above 2**400."""

    def least_log(self, level: int) -> Any:
        return arb(2) ** 400


class WithLimits(Evaluator):
    """An evaluator that knows limits too."""

    def foreign(self, expr: sympy.Expr) -> Number:
        if not isinstance(expr, sympy.Limit):
            return super().foreign(expr)
        formula, variable, place, side = expr.args
        if place.is_infinite:
            return self._along(formula, variable, [(fmpq(1 if place > 0 else -1), {1: ONE})])
        centre = self.value(place)
        start: Any = [] if centre == 0 else [(centre, {})]
        first, *other = (
            self._along(formula, variable, [*start, (fmpq(int(f"{each}1")), {1: -ONE})])
            for each in str(side)
        )
        if not other or first == other[0]:
            return first
        if first != other[0]:
            raise Undefined("a limit whose two sides differ")
        return between(first, other[0])

    def _along(self, formula: sympy.Expr, variable: sympy.Symbol, path: Any) -> Number:
        for order in (2, 4, 7):
            growth = _Eventually(variable, 1, 1, self, discrete=False)
            growth.order, growth.in_terms_of_t = order, path
            try:
                terms = growth.terms(formula)
                if (value := growth.bounded(terms)) is not None:
                    if order == 7 or arb(value).rad() < 1e-12:
                        return value
                    continue
                (coefficient, exponent), _, _ = growth.split(terms)
            except TooHard:
                raise
            except (Undefined, Unresolved):
                continue
            # A bound below 1 rests on a leading scale that grows without bound.
            inverse = growth.ceiling(combined({}, exponent, -ONE))
            if inverse is not None and inverse < 1:
                return arb.pos_inf() if coefficient > 0 else arb.neg_inf()
        raise TooHard("cannot enclose the limit")
