"""The tail of an infinite sum or integral, by the integral test."""

from collections.abc import Iterator
from functools import reduce
from typing import Any

import sympy
from flint import arb, fmpq

from bandit_theory.evaluate.point import arithmetic as real
from bandit_theory.evaluate.point.arithmetic import (
    ONE,
    ZERO,
    Number,
    TooHard,
    Undefined,
    Unresolved,
)
from bandit_theory.evaluate.point.growth import Exponent, Growth, Terms, combined


def tail(term: sympy.Expr, growth: Growth) -> Number:
    """Return the sum or the integral from the growth's start on. It may be infinite."""
    try:
        terms = growth.terms(term)
    except Undefined as error:
        raise TooHard(f"far out, the terms may have {error}") from None
    total = ZERO
    for coefficient, exponent in terms:
        size = _convergent(exponent, growth)
        if size is None:
            return _divergent(terms, growth)
        total += coefficient * size
    return total


def _standard(level: int, power: Number) -> Exponent:
    """Return the exponent of 1/t**power, of 1/(t log(t)**power), and so on."""
    return {**dict.fromkeys(range(1, level), -ONE), level: -power}


def _comparisons(exponent: Exponent) -> Iterator[tuple[int, Number]]:
    level = 1
    while exponent.get(level, ZERO) == -1:
        level += 1
    power = -exponent.get(level, ZERO)
    if power > 1:
        power = power if type(power) is fmpq else power.lower()
        yield level, power
        yield level, power - (power - 1) / 4
    yield 1, fmpq(2)


def _convergent(exponent: Exponent, growth: Growth) -> Any:
    decay, logs = -exponent.get(1, ZERO), exponent.get(2, ZERO)
    if exponent.keys() == {1, 2} and decay > 1 and decay * arb(growth.start - 1).log() > logs:
        # log(t)**b / t**a falls from here on, and its integral is an incomplete gamma function.
        starts = real.between(growth.start - int(growth.discrete), growth.start)
        size = (starts.log() * (decay - 1)).gamma_upper(arb(logs + 1))
        if size.is_finite():
            return size * real.power(decay - 1, -logs - 1)
    for level, power in _comparisons(exponent):
        excess = combined(exponent, _standard(level, power), -ONE)
        if (top := growth.ceiling(excess)) is None:
            continue
        # The standard terms fall, so their sum lies between two of their integrals.
        starts = real.between(growth.start - int(growth.discrete), growth.start)
        inner = reduce(lambda ball, _: real.log(ball), range(level - 1), starts)
        size = real.power(inner, 1 - power) / (power - 1)
        return real.between(_least(excess, growth), top) * size if excess else size
    return None


def _least(exponent: Exponent, growth: Growth) -> Number:
    inverse = growth.ceiling(combined({}, exponent, -ONE))
    return ZERO if inverse is None else 1 / inverse


def _divergent(terms: Terms, growth: Growth) -> Number:
    (coefficient, exponent), _, _ = growth.split(terms)
    for level in (1, 2, 3):
        if _least(combined(exponent, _standard(level, ONE), -ONE), growth) > 0:
            return arb.pos_inf() if coefficient > 0 else arb.neg_inf()
    raise Unresolved("cannot bound the tail")
