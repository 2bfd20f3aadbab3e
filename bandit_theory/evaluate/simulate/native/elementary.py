"""exp, log and the circular functions on vectors, to within a few units of the last place.

The C library's versions take one lane at a time. These are truncated series after the usual
range reductions, with no branch.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from llvmlite import ir

from bandit_theory.evaluate.simulate.native.lanes import (
    F32,
    F64,
    U32,
    U64,
    Lanes,
    maximum,
    minimum,
    multiply_add,
    sqrt,
    where,
)


@dataclass(frozen=True)
class _Format:
    bits: ir.VectorType
    mantissa: int
    bias: int
    exp_terms: int
    log_terms: int
    sine_terms: int


_FORMATS = {F64: _Format(U64, 52, 1023, 13, 10, 10), F32: _Format(U32, 23, 127, 7, 4, 6)}
# The first part has few bits, so that its product with an exponent is exact.
_LN2_HIGH, _LN2_LOW = 355 / 512, -2.1219444005469058277e-4


def _polynomial(x: Lanes, coefficients: Sequence[float]) -> Lanes:
    """Evaluate by Estrin's scheme, whose chain of dependent steps is logarithmic in the degree."""
    terms = [x.like(each) for each in coefficients]
    while len(terms) > 1:
        pairs = [terms[start : start + 2] for start in range(0, len(terms), 2)]
        terms = [multiply_add(pair[1], x, pair[0]) if pair[1:] else pair[0] for pair in pairs]
        x = x * x
    return terms[0]


def exp_of_negative(x: Lanes) -> Lanes:
    """Return exp(x) for x <= 0. Results near or below the least normal number become 0."""
    form = _FORMATS[x.kind]
    x = maximum(x.like(-form.bias * math.log(2)), x)
    # Adding this rounds to an integer, and leaves the biased exponent in the low bits.
    shift = 1.5 * 2**form.mantissa + form.bias
    shifted = multiply_add(x, 1 / math.log(2), shift)
    halvings = shifted - shift
    rest = multiply_add(halvings, -_LN2_LOW, multiply_add(halvings, -_LN2_HIGH, x))
    series = _polynomial(rest, [1 / math.factorial(k) for k in range(form.exp_terms)])
    return series * (shifted.view(form.bits) << form.mantissa).view(x.kind)


def exp(x: Lanes) -> Lanes:
    # The same steps serve for positive x, up to the exponent that stands for infinity.
    return exp_of_negative(minimum(x.like((_FORMATS[x.kind].bias + 1) * math.log(2)), x))


def log_of_positive(x: Lanes) -> Lanes:
    """Return log(x) for a finite, normal x > 0."""
    form = _FORMATS[x.kind]
    one, low = x.like(1).view(form.bits), x.like(math.sqrt(0.5)).view(form.bits)
    # x = 2**exponent * fraction, with the fraction between sqrt(1/2) and sqrt(2).
    moved = x.view(form.bits) + (one - low)
    fraction = ((moved & (2**form.mantissa - 1)) + low).view(x.kind)
    large = x.like(2**form.mantissa).view(form.bits)
    exponent = ((moved >> form.mantissa) | large).view(x.kind) - (2**form.mantissa + form.bias)
    ratio = (fraction - 1) / (fraction + 1)
    series = _polynomial(ratio * ratio, [2 / (2 * k + 1) for k in range(form.log_terms)])
    return multiply_add(exponent, math.log(2), ratio * series)


def log(x: Lanes) -> Lanes:
    # The root is NaN for a negative x or NaN, and infinite for an infinite x, as the log is.
    edge = where(x.equals(0), -math.inf, sqrt(x))
    return where((x > 0) & (x < math.inf), log_of_positive(x), edge)


def power(base: Lanes, exponent: Lanes) -> Lanes:
    """Return base**exponent for base >= 0, and for a negative base with an integer exponent."""
    size = where(exponent.equals(0), 1, exp(exponent * log(abs(base))))
    parity = exponent - 2 * (exponent * 0.5).intrinsic("floor")
    sign = where(parity.equals(0), 1, where(parity.equals(1), -1, math.nan))
    return where(base < 0, sign * size, size)


def sine_and_cosine(half_turns: Lanes) -> tuple[Lanes, Lanes]:
    """Return sin(πx) and cos(πx) for x in [-1/2, 1/2]."""
    terms = range(_FORMATS[half_turns.kind].sine_terms + 1)
    series = [(-1) ** (k // 2) * math.pi**k / math.factorial(k) for k in range(2 * len(terms))]
    square = half_turns * half_turns
    return half_turns * _polynomial(square, series[1::2]), _polynomial(square, series[::2])
