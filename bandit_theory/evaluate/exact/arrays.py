"""Arrays of certified numbers: exact ratios while they fit in a float, intervals after that.

Intervals are rounded outward by a relative margin, so a tiny probability keeps its digits and an
exact zero stays zero. NaN means "unknown, perhaps undefined". The callers silence NumPy's
warnings. The margins trust IEEE arithmetic, and NumPy's ``exp`` and ``log`` to 8 ulp.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import reduce
from typing import Any, TypeAlias

import numpy as np
from flint import arb

from bandit_theory.evaluate.point.enclose import Unresolved, Value, bounds

EPSILON = 2.0**-52
"""Twice the relative error of one rounding."""
TINY = 2.0**-1020
"""More than the absolute error of an operation that underflows."""
_LIBRARY_ROUNDINGS = 9
_WHOLE = 2.0**53
_BLOCK = 128
Array: TypeAlias = Any
"""A NumPy array or scalar. Operands broadcast."""

_HUGE = float(np.finfo(float).max)
_THIN = ((), (1,))
"""The last axis of a scalar or a column."""


@dataclass(frozen=True, slots=True)
class Ratio:
    """Exact fractions: whole floats ``num`` and ``den``, with |num| ≤ top and 0 < den ≤ bottom."""

    num: Array
    den: Array
    top: float
    bottom: float


@dataclass(frozen=True, slots=True)
class Ball:
    """Intervals."""

    lo: Array
    hi: Array


Numbers: TypeAlias = Ratio | Ball
UNKNOWN = Ball(np.float64("nan"), np.float64("nan"))
_UNIT = np.float64(1)


def whole(values: Array, top: float | None = None) -> Ratio:
    """Return integers, none above ``top`` in size, as exact numbers. Infinity may be among them."""
    values = np.asarray(values, dtype=float)[()]
    if top is None:
        top = float(np.max(np.abs(values), initial=1, where=np.isfinite(values)))
    return Ratio(values, _UNIT, top, 1.0)


def exactly(values: Array) -> Ball:
    """Return intervals of no width."""
    values = np.asarray(values, dtype=float)[()]
    return Ball(values, values)


def constant(value: Value | int) -> Numbers:
    """Return one certified number.

    >>> to_value(multiply(constant(Fraction(1, 4)), whole(2))).overlaps(arb(0.5))
    True
    """
    if not isinstance(value, arb) and max(abs(value.numerator), value.denominator) < _WHOLE:
        num, den = float(value.numerator), float(value.denominator)
        return Ratio(np.float64(num), np.float64(den), abs(num), den)
    return Ball(*map(np.float64, bounds(value)))


def to_value(x: Numbers) -> Value:
    """Return a scalar as a fraction if it is exact, and else as an Arb ball."""
    x = ball(x)
    lo, hi = float(x.lo), float(x.hi)
    if not (math.isfinite(lo) and math.isfinite(hi)):
        raise Unresolved("the value is beyond the range of floats")
    if lo == hi:
        return Fraction(lo)
    both = arb(lo).union(arb(hi))
    return both.nonnegative_part() if lo >= 0 else both


def outward(lo: Array, hi: Array, roundings: Array = 1) -> Ball:
    """Return an interval that allows for so many roundings in each end."""
    less, more = 1 - roundings * EPSILON, 1 + roundings * EPSILON
    lo, hi = np.minimum(lo, _HUGE), np.maximum(hi, -_HUGE)
    return Ball(np.minimum(lo * less, lo * more), np.maximum(hi * less, hi * more))


def near(values: Array, roundings: Array, underflow: Array = 0.0) -> Ball:
    """Return intervals around floats made from non-negative numbers by so many roundings."""
    margin = (roundings + 1) * EPSILON
    return Ball(np.maximum(values * (1 - margin) - underflow, 0), values * (1 + margin) + underflow)


def ball(x: Numbers) -> Ball:
    if isinstance(x, Ball):
        return x
    if x.bottom == 1:
        return Ball(x.num, x.num)
    quotient = x.num / x.den
    return outward(quotient, quotient)


def take(x: Numbers, rows: Array) -> Any:
    """Return the numbers at some rows, or where a grid's mask is true. A scalar stays as it is."""

    def pick(part: Array) -> Array:
        if part.ndim > 1:
            part = np.broadcast_to(part, rows.shape)
        return part[rows] if part.ndim else part

    if isinstance(x, Ball):
        return Ball(pick(x.lo), pick(x.hi))
    return Ratio(pick(x.num), pick(x.den), x.top, x.bottom)


def join(parts: Sequence[Ball]) -> Ball:
    return Ball(np.concatenate([x.lo for x in parts]), np.concatenate([x.hi for x in parts]))


def _common(x: Numbers, y: Numbers) -> tuple[Ratio, Ratio] | None:
    """Return two ratios over one denominator, if their sum stays exact."""
    if not (isinstance(x, Ratio) and isinstance(y, Ratio)):
        return None
    if x.den is y.den or x.bottom == y.bottom == 1:
        return (x, y) if x.top + y.top < _WHOLE else None
    if x.den.shape[-1:] in _THIN and y.den.shape[-1:] in _THIN:
        # The denominators are few, so it pays to keep them low.
        shared = np.gcd(x.den.astype(np.int64), y.den.astype(np.int64))
        for_x, for_y = y.den / shared, x.den / shared
        x_bound, y_bound = float(for_x.max(initial=1)), float(for_y.max(initial=1))
    else:
        for_x, for_y, x_bound, y_bound = y.den, x.den, y.bottom, x.bottom
    den = x.den * for_x
    bottom = float(den.max(initial=1))
    if max(x.top * x_bound + y.top * y_bound, bottom) >= _WHOLE:
        return None
    return (
        Ratio(x.num if x_bound == 1 else x.num * for_x, den, x.top * x_bound, bottom),
        Ratio(y.num if y_bound == 1 else y.num * for_y, den, y.top * y_bound, bottom),
    )


def add(x: Numbers, y: Numbers) -> Numbers:
    if pair := _common(x, y):
        x, y = pair
        return Ratio(x.num + y.num, x.den, x.top + y.top, x.bottom)
    x, y = ball(x), ball(y)
    return outward(x.lo + y.lo, x.hi + y.hi)


def add_all(terms: Sequence[Numbers]) -> Numbers:
    return reduce(add, terms) if terms else whole(0)


def negate(x: Numbers) -> Numbers:
    return Ball(-x.hi, -x.lo) if isinstance(x, Ball) else Ratio(-x.num, x.den, x.top, x.bottom)


def subtract(x: Numbers, y: Numbers) -> Numbers:
    return add(x, negate(y))


def multiply(x: Numbers, y: Numbers) -> Numbers:
    if isinstance(x, Ratio) and isinstance(y, Ratio):
        top, bottom = x.top * y.top, x.bottom * y.bottom
        if max(top, bottom) < _WHOLE:
            den = y.den if x.bottom == 1 else x.den if y.bottom == 1 else x.den * y.den
            return Ratio(x.num * y.num, den, top, bottom)
    return times(x, y)


def times(x: Numbers, y: Numbers) -> Ball:
    """Return the product as intervals."""
    x, y = ball(x), ball(y)
    if x.lo.min(initial=0) >= 0 and y.lo.min(initial=0) >= 0:
        lo = np.minimum(x.lo * y.lo, _HUGE) * (1 - EPSILON)
        hi = x.hi * y.hi * (1 + EPSILON)
        if lo.min(initial=1) > TINY:
            return Ball(lo, hi)
        return Ball(np.maximum(lo - TINY, 0), hi + TINY * ((x.hi > 0) & (y.hi > 0)))
    ends = (x.lo * y.lo, x.lo * y.hi, x.hi * y.lo, x.hi * y.hi)
    product = outward(reduce(np.minimum, ends), reduce(np.maximum, ends))
    underflow = TINY * (((x.lo != 0) | (x.hi != 0)) & ((y.lo != 0) | (y.hi != 0)))
    return Ball(product.lo - underflow, product.hi + underflow)


def reciprocal(x: Numbers) -> Numbers:
    if isinstance(x, Ratio):
        if x.num.min(initial=1) > 0 and x.num.max(initial=1) < math.inf:
            return Ratio(x.den, x.num, x.bottom, x.top)
        usable = np.isfinite(x.num) & (x.num != 0)
        num = np.where(usable, np.sign(x.num) * x.den, np.nan)[()]
        return Ratio(num, np.where(usable, np.abs(x.num), 1.0)[()], x.bottom, max(x.top, 1))
    known = np.where((x.lo > 0) | (x.hi < 0), 1.0, np.nan)
    result = outward(known / x.hi, known / x.lo, 8)
    return Ball(result.lo - TINY * np.isinf(x.hi), result.hi + TINY * np.isinf(x.lo))


def divide(x: Numbers, y: Numbers) -> Numbers:
    return multiply(x, reciprocal(y))


def absolute(x: Numbers) -> Numbers:
    if isinstance(x, Ratio):
        return Ratio(np.abs(x.num), x.den, x.top, x.bottom)
    return Ball(np.maximum(np.maximum(x.lo, -x.hi), 0), np.maximum(-x.lo, x.hi))


def integer_power(x: Numbers, exponent: int) -> Numbers:
    if exponent < 0:
        return integer_power(reciprocal(x), -exponent)
    if exponent < 2:
        return x if exponent else whole(1)
    root = integer_power(x, exponent // 2)
    root = absolute(root) if isinstance(root, Ball) else root
    square = multiply(root, root)
    return multiply(square, x) if exponent % 2 else square


def maximum(x: Numbers, y: Numbers) -> Numbers:
    if pair := _common(x, y):
        x, y = pair
        return Ratio(np.maximum(x.num, y.num), x.den, max(x.top, y.top), x.bottom)
    x, y = ball(x), ball(y)
    return Ball(np.maximum(x.lo, y.lo), np.maximum(x.hi, y.hi))


def minimum(x: Numbers, y: Numbers) -> Numbers:
    return negate(maximum(negate(x), negate(y)))


def square_root(x: Numbers) -> Ball:
    x = ball(x)
    lo = np.sqrt(x.lo)
    return Ball(lo * (1 - EPSILON), np.sqrt(x.hi) * (1 + EPSILON) + 0 * lo)


def exponential(x: Numbers) -> Ball:
    x = ball(x)
    margin = _LIBRARY_ROUNDINGS * EPSILON
    lo = np.minimum(np.exp(x.lo), _HUGE) * (1 - margin)
    return Ball(np.maximum(lo - TINY, 0), np.exp(x.hi) * (1 + margin) + TINY)


def logarithm(x: Numbers) -> Ball:
    x = ball(x)
    known = np.where(x.lo > 0, 0.0, np.nan)
    return outward(np.log(x.lo) + known, np.log(x.hi) + known, _LIBRARY_ROUNDINGS)


def round_down(x: Numbers) -> Numbers:
    if isinstance(x, Ratio):
        return whole(np.floor_divide(x.num, x.den), x.top)
    lo, hi = np.floor(x.lo), np.floor(x.hi)
    return whole(lo) if np.all((lo == hi) & (np.abs(lo) < _WHOLE)) else Ball(lo, hi)


def compare(x: Numbers, y: Numbers, *, strict: bool) -> tuple[Array, Array]:
    """Return where x < y, or x ≤ y, certainly holds, and where it certainly fails."""
    pair = _common(x, y)
    x, y = (Ball(each.num, each.num) for each in pair) if pair else (ball(x), ball(y))
    return (x.hi < y.lo, x.lo >= y.hi) if strict else (x.hi <= y.lo, x.lo > y.hi)


def select(yes: Array, no: Array, x: Numbers, y: Numbers) -> Numbers:
    """Return x where ``yes``, y where ``no``, and an interval that holds both elsewhere."""
    if yes.all() or no.all():
        return x if yes.all() else y
    if isinstance(x, Ratio) and isinstance(y, Ratio) and np.all(yes | no):
        num, den = np.where(yes, x.num, y.num), np.where(yes, x.den, y.den)
        return Ratio(num, den, max(x.top, y.top), max(x.bottom, y.bottom))
    x, y = ball(x), ball(y)
    return Ball(
        np.where(yes, x.lo, np.where(no, y.lo, np.minimum(x.lo, y.lo)))[()],
        np.where(yes, x.hi, np.where(no, y.hi, np.maximum(x.hi, y.hi)))[()],
    )


def total(x: Numbers) -> Ball:
    """Return the sum of all the entries."""
    x = ball(x)
    lo, hi = np.ravel(x.lo), np.ravel(x.hi)
    if lo.size > _BLOCK:
        # Whatever order NumPy adds a block in, no term meets more roundings than the block has.
        wide, starts = outward(lo, hi, _BLOCK // 2 + 1), np.arange(0, lo.size, _BLOCK)
        lo, hi = np.add.reduceat(wide.lo, starts), np.add.reduceat(wide.hi, starts)
    if not np.isfinite(np.abs(lo).sum() + np.abs(hi).sum()):
        return UNKNOWN
    return outward(math.fsum(lo.tolist()), math.fsum(hi.tolist()))


def sum_of_products(*factors: Numbers) -> Value:
    """Return the sum, over the entries, of the factors' product."""
    return to_value(total(reduce(times, factors)))


def running_total(x: Ball) -> Ball:
    """Return the sums of the first 0, 1, 2, … and all of some non-negative entries."""
    blocks = len(x.lo) // _BLOCK + 1
    ends = np.zeros((2, blocks * _BLOCK))
    ends[:, 1 : len(x.lo) + 1] = x.lo, x.hi
    # Sums within blocks, then across them, round far less often than one long sum.
    ends = ends.reshape(2, blocks, _BLOCK).cumsum(axis=2)
    ends[:, 1:] += ends[:, :-1, -1:].cumsum(axis=1)
    lo, hi = ends.reshape(2, -1)[:, : len(x.lo) + 1]
    return outward(lo, hi, min(len(x.lo), _BLOCK) // 2 + blocks)


def gather(x: Ball, groups: Array, size: int, most: int | None = None) -> Ball:
    """Return the sum in each group. A bound ``most`` on a group's entries saves counting them."""
    entries = np.bincount(groups)[groups] if most is None else most
    wide = outward(x.lo, x.hi, entries // 2 + 1)
    return Ball(
        *(np.bincount(groups, end, size).astype(float, copy=False) for end in (wide.lo, wide.hi))
    )


def distinct_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """Return one row of each distinct kind, and each row's kind.

    >>> distinct_rows([np.array([5, 3, 5]), np.array([1, 1, 1])])
    (array([1, 0]), array([1, 0, 1]))
    """
    code, span = np.zeros(len(columns[0]), dtype=np.int64), 1
    for column in columns:
        if column.dtype.kind == "f":
            column = np.unique(column, return_inverse=True)[1]
        low = int(column.min(initial=0))
        width = int(column.max(initial=0)) - low + 1
        if span * width >= 2**62:
            code, span = np.unique(code, return_inverse=True)[1], len(code)
        code, span = code * width + (column - low), span * width
    _, first, kind = np.unique(code, return_index=True, return_inverse=True)
    return first, kind
