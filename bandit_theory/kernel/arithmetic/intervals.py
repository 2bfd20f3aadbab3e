"""Intervals with exact ends, which may be open or infinite.

Balls cannot say that x*y > 0 for positive x and y, nor hold a half-line.
"""

import math
from collections.abc import Callable
from fractions import Fraction
from functools import lru_cache
from typing import NamedTuple, TypeAlias

from flint import arb, ctx

from bandit_theory.kernel.arithmetic.balls import as_ball, as_fraction

End: TypeAlias = Fraction | float
"""The only floats are the two infinities."""

INF = math.inf
NIL, UNIT = Fraction(0), Fraction(1)
HUGE = 2**2048
_HUGE = arb(HUGE)
_TINY = 1 / _HUGE


class Interval(NamedTuple):
    low: End = -INF
    high: End = INF
    low_open: bool = True
    high_open: bool = True

    @property
    def is_empty(self) -> bool:
        return self.low > self.high or (self.low == self.high and (self.low_open or self.high_open))

    def shows(self, op: str) -> bool:
        """Return whether every member stands so to zero."""
        if op == "!=":
            return self.shows(">") or scale(self, -UNIT).shows(">")
        if op == "==":
            return self.low == self.high == 0
        if op == ">":
            return self.low > 0 or (self.low == 0 and self.low_open)
        return op == ">=" and self.low >= 0


REALS = Interval()
NONNEGATIVE = Interval(NIL, INF, False)
POSITIVE = Interval(NIL)


def point(value: Fraction) -> Interval:
    return Interval(value, value, False, False)


def around(value: arb) -> Interval:
    """Return an interval that holds a ball."""
    if not value.is_finite():
        return REALS
    ends: list[End] = []
    for sign, end in ((1, value.lower()), (-1, -value.upper())):
        # Each is rounded down, to a number of moderate size.
        if abs(end) > _HUGE:
            ends.append(sign * (Fraction(HUGE) if end > 0 else -INF))
        elif abs(end) < _TINY:
            ends.append(NIL if end >= 0 else Fraction(-sign, HUGE))
        else:
            ends.append(sign * as_fraction(end))
    return Interval(ends[0], ends[1], isinstance(ends[0], float), isinstance(ends[1], float))


def meet(a: Interval, b: Interval) -> Interval:
    low, low_open = max((a.low, a.low_open), (b.low, b.low_open))
    high, high_closed = min((a.high, not a.high_open), (b.high, not b.high_open))
    return Interval(low, high, low_open, not high_closed)


def _spanning(ends: list[tuple[End, bool]]) -> Interval:
    low, low_open = min(ends)
    high, high_closed = max((value, not is_open) for value, is_open in ends)
    return Interval(low, high, low_open, not high_closed)


def _ends(a: Interval) -> list[tuple[End, bool]]:
    return [(a.low, a.low_open), (a.high, a.high_open)]


def hull(a: Interval, b: Interval) -> Interval:
    return _spanning(_ends(a) + _ends(b))


def larger(a: Interval, b: Interval) -> Interval:
    """Return the range of the maximum of two numbers."""
    floor, ceiling = meet(a, b), hull(a, b)
    return Interval(floor.low, ceiling.high, floor.low_open, ceiling.high_open)


def plus(a: Interval, b: Interval) -> Interval:
    low = -INF if isinstance(a.low, float) or isinstance(b.low, float) else a.low + b.low
    high = INF if isinstance(a.high, float) or isinstance(b.high, float) else a.high + b.high
    return Interval(low, high, a.low_open or b.low_open, a.high_open or b.high_open)


def _product(x: End, y: End) -> End:
    if isinstance(x, float) or isinstance(y, float):
        return NIL if not (x and y) else INF if (x > 0) == (y > 0) else -INF
    return x * y


def scale(a: Interval, number: Fraction) -> Interval:
    """Return the interval times a number other than zero."""
    if number == 1:
        return a
    if number == -1:
        return Interval(-a.high, -a.low, a.high_open, a.low_open)
    low, high = _product(a.low, number), _product(a.high, number)
    if number > 0:
        return Interval(low, high, a.low_open, a.high_open)
    return Interval(high, low, a.high_open, a.low_open)


def times(a: Interval, b: Interval) -> Interval:
    if a.low >= 0 and b.low >= 0 and a.high and b.high:
        low_open = (
            (a.low_open or b.low_open) and (a.low_open or a.low != 0) and (b.low_open or b.low != 0)
        )
        return Interval(
            a.low * b.low, _product(a.high, b.high), low_open, a.high_open or b.high_open
        )
    # A corner is attained if both of its ends are, or if one of them is an attained zero.
    corners = [
        (_product(x, y), (x_open or y_open) and (x_open or x != 0) and (y_open or y != 0))
        for x, x_open in _ends(a)
        for y, y_open in _ends(b)
    ]
    return _spanning(corners)


def magnitude(a: Interval) -> Interval:
    return meet(larger(a, scale(a, -UNIT)), NONNEGATIVE)


def reciprocal(a: Interval) -> Interval:
    """Return the range of 1/x over the members other than zero."""
    if a.low < 0 < a.high or a.low == a.high == 0:
        return REALS
    if a.low < 0:
        return scale(reciprocal(scale(a, -UNIT)), -UNIT)
    low = NIL if a.high == INF else 1 / a.high
    return Interval(low, 1 / a.low if a.low else INF, a.high_open, a.low_open or not a.low)


@lru_cache(maxsize=1 << 12)
def increasing(
    a: Interval, function: Callable[[arb], arb], domain: Interval, image: Interval
) -> Interval:
    """Return the range of a strictly increasing function that maps the domain onto the image."""
    a = meet(a, domain)
    if a.is_empty:
        return image
    with ctx.workprec(64):
        low = image.low if a.low == domain.low else around(function(_ball(a.low))).low
        high = image.high if a.high == domain.high else around(function(_ball(a.high))).high
    return meet(Interval(low, high, a.low_open or low == -INF, a.high_open or high == INF), image)


def _ball(end: End) -> arb:
    return as_ball(Fraction(end))


@lru_cache(maxsize=1 << 12)
def raised(a: Interval, exponent: Fraction) -> Interval:
    """Return the range of a power, over the members at which it is defined."""
    if exponent < 0:
        return reciprocal(raised(a, -exponent))
    if exponent.denominator > 1:
        return increasing(a, lambda x: x ** as_ball(exponent), NONNEGATIVE, NONNEGATIVE)
    a = a if exponent % 2 else magnitude(a)
    if exponent > 64:
        return increasing(a, lambda x: x ** int(exponent), REALS, REALS)
    count = int(exponent)
    return Interval(a.low**count, a.high**count, a.low_open, a.high_open)


def whole(a: Interval) -> Interval:
    """Return the range of the integers among the members."""
    if not isinstance(a.low, float):
        low = math.floor(a.low) + 1 if a.low_open else math.ceil(a.low)
        a = a._replace(low=Fraction(low), low_open=False)
    if not isinstance(a.high, float):
        high = math.ceil(a.high) - 1 if a.high_open else math.floor(a.high)
        a = a._replace(high=Fraction(high), high_open=False)
    return a
