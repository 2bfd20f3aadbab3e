"""Long sums and integrals, a stretch at a time, by Taylor's theorem with its remainder."""

from collections.abc import Iterator
from itertools import count
from typing import Any

import sympy
from flint import arb, ctx, fmpq

from bandit_theory.evaluate.point import arithmetic as real
from bandit_theory.evaluate.point.arithmetic import ZERO, Number, TooHard, Unresolved
from bandit_theory.evaluate.point.base import BaseEvaluator
from bandit_theory.evaluate.point.growth import Growth
from bandit_theory.evaluate.point.tails import tail
from bandit_theory.evaluate.point.taylor import Taylor

_SHORT = 32
"""A stretch of this many terms is cheaper to add one by one."""
_FARTHEST = 2**400


class Quadrature:
    """Adds up a term over the integers of a range, or integrates it."""

    def __init__(
        self, term: sympy.Expr, variable: sympy.Symbol, evaluator: BaseEvaluator, *, discrete: bool
    ) -> None:
        self.term, self.variable, self.evaluator = term, variable, evaluator
        self.discrete = discrete
        self.taylor: Taylor | None = Taylor(variable, evaluator, discrete=discrete)
        self.bits = min(int(ctx.prec) // 2, 120)
        self.order = 2 * (self.bits // 6 + 1)
        self.scale = arb(0)
        """The size of the largest piece so far, against which errors are measured."""

    def value(self, at: Number) -> Number:
        return self.evaluator.at(self.term, self.variable, at)

    def one_by_one(self, first: int, last: int) -> Number:
        total = ZERO
        for position in range(first, last + 1):
            total = real.trimmed(total + self.value(fmpq(position)))
        return total

    def over(self, low: Number, high: Number) -> Number:
        """Return the total between two rationals: for a sum, from low to high - 1."""
        total, stack = ZERO, [(low, high)]
        narrowest = (high - low) / 2**self.bits
        while stack:
            self.evaluator.spend(10)
            low, high = stack.pop()
            piece = self._piece(low, high, narrowest)
            if piece is None:
                middle = fmpq(((low + high) / 2).floor()) if self.discrete else (low + high) / 2
                # The half nearer zero goes first: it is usually the larger, and sets the scale.
                stack += [(middle, high), (low, middle)][:: 1 if middle > 0 else -1]
            else:
                if not arb(piece).is_finite():
                    raise Unresolved("a term is too large to enclose")
                total = real.trimmed(total + piece)
                # An error already made is one that later pieces may make too.
                ball = arb(piece)
                self.scale = self.scale.max(ball.abs_lower()).max(ball.rad() * 2 ** (self.bits - 2))
        return total

    def _piece(self, low: Number, high: Number, narrowest: Number) -> Any:
        width = high - low
        if self.discrete and width <= _SHORT:
            return self.one_by_one(int(low.p), int(high.p) - 1)
        top = high - int(self.discrete)
        stretch = real.between(low, top)
        try:
            rough = self.value(stretch) * width if self.evaluator.atom is None else arb.nan()
        except Unresolved:
            rough = arb.nan()
        if self._accurate(rough) or (not self.discrete and width <= narrowest):
            if not arb(rough).is_finite():
                raise TooHard("the integrand may be unbounded")
            return rough
        if self.taylor is None:
            return None
        try:
            return self._expanded(self.taylor, (low + top) / 2, (top - low) / 2, stretch, width)
        except TooHard:
            self.taylor = None
        except Unresolved:
            pass
        return None

    def _accurate(self, piece: Number) -> bool:
        ball = arb(piece)
        allowed = self.scale.max(ball.abs_lower()) / 2**self.bits
        return bool(ball.is_finite() and ball.rad() <= allowed)

    def _expanded(
        self, taylor: Taylor, centre: Number, radius: Number, stretch: Number, width: Number
    ) -> Any:
        last = taylor.coefficients(self.term, stretch, self.order + 1)[-1]
        error = arb(0, (last.abs_upper() * arb(radius) ** self.order * width).upper())
        # The centre may be no integer, so its value comes from the series and not from the term.
        series = taylor.coefficients(self.term, centre, self.order)
        if not self._accurate((series[0] * width).mid() + error):
            return None
        total = error
        # Odd powers cancel about the centre. Even ones add up to Bernoulli polynomials.
        for power, each in enumerate(series[::2]):
            degree = 2 * power + 1
            if self.discrete:
                moment = 2 * arb(radius + 1).bernoulli_poly(degree) / degree
            else:
                moment = 2 * arb(radius) ** degree / degree
            total += each * (width if power == 0 else moment)
        return total

    def onward(self, start: Number, direction: int) -> Number:
        """Return the total from a rational to infinity, upward or (without start) downward."""
        total, best = ZERO, None
        reserve = self.evaluator.work // 2
        for end in _ends(abs(start)):
            try:
                edge = fmpq(end if direction > 0 else int(self.discrete) - end)
                total += self.over(*sorted([start, edge]))
                start = edge
                growth = Growth(
                    self.variable, end, direction, self.evaluator, discrete=self.discrete
                )
                rest = tail(self.term, growth)
            except TooHard:
                if best is None:
                    raise
                break
            except Unresolved:
                if start != edge:
                    raise
                continue
            if arb(rest).is_exact() and not arb(rest).is_finite():
                return rest
            if arb(rest).is_finite():
                best = total + rest
                if self._accurate(arb(rest)) or self.evaluator.work < reserve:
                    break
        if best is None:
            raise TooHard("cannot bound the tail of an infinite sum or integral")
        return best


def _ends(beyond: Number) -> Iterator[int]:
    end = max(16, 2 * int(beyond.ceil()))
    for step in count():
        yield end
        if end > _FARTHEST:
            return
        end <<= 1 + step // 2
