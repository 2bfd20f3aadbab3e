"""Asymptotic expansions as a variable grows, with a bound on what is left out.

A scale is ``exp(c1*b1 + c2*b2 + ...)``. Each b tends to infinity: it is the k-th iterated
logarithm of the variable, written k, or is itself a scale. So x is ``{1: 1}``, and exp(-x*x) is
``{{1: 2}: -1}``. Coefficients are terms in the other variables, whose signs must be known.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import cmp_to_key
from typing import TypeAlias

from bandit_theory.kernel.arithmetic.knowledge import Knowledge
from bandit_theory.kernel.arithmetic.polynomials import factored
from bandit_theory.kernel.arithmetic.simplify import simplify
from bandit_theory.kernel.arithmetic.terms import ONE, ZERO, Rejected, Term, exp, log

Base: TypeAlias = "int | Scale"
Scale: TypeAlias = frozenset[tuple[Base, Term]]

FLAT: Scale = frozenset()


class UnknownSign(Rejected):
    """An expansion turns on the sign of a term in the parameters."""

    def __init__(self, term: Term) -> None:
        super().__init__("the sign of a parameter is not known")
        self.term = term


@dataclass(frozen=True)
class Series:
    """A sum of coefficients times scales, largest first, plus O(error) unless that is None."""

    parts: tuple[tuple[Scale, Term], ...] = ()
    error: Scale | None = None


def iterated_log(depth: int) -> Scale:
    """Return the scale of the variable at depth 0, of its logarithm at depth 1, and so on."""
    return frozenset([(depth + 1, ONE)])


def _as_scale(base: Base) -> Scale:
    return iterated_log(base) if isinstance(base, int) else base


def _as_base(scale: Scale) -> Base:
    base, weight = next(iter(scale))
    plain = len(scale) == 1 and isinstance(base, int) and base > 1 and weight == ONE
    return base - 1 if plain and isinstance(base, int) else scale


class Arithmetic:
    """Operations on expansions that keep so many parts."""

    def __init__(self, known: Knowledge, order: int) -> None:
        self.known, self.order = known, order
        self._compared: dict[tuple[Scale, Scale], int] = {}

    def tidy(self, term: Term) -> Term:
        return term if term.op == "num" else factored(simplify(term, self.known))

    def sign(self, term: Term) -> int:
        sign = (term.data > 0) - (term.data < 0) if term.op == "num" else self.known.sign(term)
        if sign is None:
            raise UnknownSign(term)
        return int(sign)

    def join(self, a: Scale, b: Scale, power: Term = ONE) -> Scale:
        """Return the scale a * b**power."""
        weights = dict(a)
        for base, weight in b:
            weights[base] = self.tidy(weights.get(base, ZERO) + weight * power)
        return frozenset(pair for pair in weights.items() if pair[1] != ZERO)

    def compare(self, a: Scale, b: Scale) -> int:
        """Return 1 if a/b tends to infinity, -1 if it tends to zero, and 0 if it is one."""
        if a == b:
            return 0
        if (a, b) not in self._compared:
            weights = dict(self.join(a, b, -ONE))
            bases = sorted(weights, key=cmp_to_key(self._compare_bases), reverse=True)
            self._compared[a, b] = next(filter(None, (self.sign(weights[k]) for k in bases)), 0)
        return self._compared[a, b]

    def _compare_bases(self, a: Base, b: Base) -> int:
        if isinstance(a, int) and isinstance(b, int):
            return b - a
        order = self.compare(_as_scale(a), _as_scale(b))
        if not order:
            raise Rejected("one scale has two spellings")
        return order

    def collect(
        self, parts: Iterable[tuple[Scale, Term]], errors: Iterable[Scale | None] = ()
    ) -> Series:
        """Return the sum of the parts, plus O of each error."""
        key = cmp_to_key(self.compare)
        error = max((each for each in errors if each is not None), key=key, default=None)
        totals: dict[Scale, Term] = {}
        for scale, value in parts:
            totals[scale] = totals.get(scale, ZERO) + value
        merged: list[tuple[Scale, Term]] = []
        for scale in sorted(totals, key=key, reverse=True):
            if merged and not self.compare(merged[-1][0], scale):
                merged[-1] = (merged[-1][0], merged[-1][1] + totals[scale])
            elif error is None or self.compare(scale, error) > 0:
                merged.append((scale, totals[scale]))
        kept: list[tuple[Scale, Term]] = []
        for scale, value in merged:
            value = self.tidy(value)
            if value != ZERO and len(kept) == self.order:
                return Series(tuple(kept), scale)
            kept += [(scale, value)] if value != ZERO else []
        return Series(tuple(kept), error)

    def constant(self, value: Term) -> Series:
        return self.collect([(FLAT, value)])

    def plus(self, *terms: Series) -> Series:
        return self.collect((p for each in terms for p in each.parts), (s.error for s in terms))

    def times(self, a: Series, b: Series) -> Series:
        errors = []
        for one, other in ((a, b), (b, a)):
            size = other.parts[0][0] if other.parts else other.error
            if one.error is not None and size is not None:
                errors.append(self.join(one.error, size))
        parts = ((self.join(s, t), x * y) for s, x in a.parts for t, y in b.parts)
        return self.collect(parts, errors)

    def scaled(self, a: Series, value: Term, scale: Scale = FLAT) -> Series:
        return self.times(a, Series(((scale, value),)))

    def leading(self, a: Series) -> tuple[Scale, Term, int]:
        """Return the scale, coefficient and sign of the largest part that is not zero."""
        for scale, value in a.parts:
            if sign := self.sign(value):
                return scale, value, sign
        if a.error is not None:
            raise Rejected("an expansion cancels as far as it was taken")
        return FLAT, ZERO, 0

    def split(self, a: Series) -> tuple[list[tuple[Scale, Term]], Term, Series]:
        """Return the growing parts, the constant, and the part that tends to zero."""
        if a.error is not None and self.compare(a.error, FLAT) >= 0:
            raise Rejected("an expansion does not reach its constant term")
        sides = [(self.compare(scale, FLAT), scale, value) for scale, value in a.parts]
        large = [(scale, value) for side, scale, value in sides if side > 0]
        small = tuple((scale, value) for side, scale, value in sides if side < 0)
        return large, next((v for side, _, v in sides if not side), ZERO), Series(small, a.error)

    def taylor(self, coefficient: Callable[[int], Term], small: Series) -> Series:
        """Return a function with these Taylor coefficients, of something that tends to zero."""
        total, power = self.constant(coefficient(0)), small
        for degree in range(1, self.order):
            total = self.plus(total, self.scaled(power, coefficient(degree)))
            power = self.times(power, small)
        return self.plus(total, Series((), power.parts[0][0] if power.parts else power.error))

    def _relative(self, a: Series, positive: bool) -> tuple[Scale, Term, Series]:
        scale, value, sign = self.leading(a)
        if not sign or (positive and sign < 0):
            raise Rejected("a term is undefined for large values of the variable")
        rest = Series(a.parts[a.parts.index((scale, value)) + 1 :], a.error)
        return scale, value, self.scaled(rest, 1 / value, self.join(FLAT, scale, -ONE))

    def power(self, a: Series, exponent: Fraction) -> Series:
        if exponent.denominator == 1 and 0 < exponent <= 8:
            return a if exponent == 1 else self.times(a, self.power(a, exponent - 1))
        scale, value, small = self._relative(a, exponent.denominator > 1)

        def binomial(degree: int) -> Term:
            return binomial(degree - 1) * ((exponent - degree + 1) / degree) if degree else ONE

        whole = self.join(FLAT, scale, ONE * exponent)
        return self.scaled(self.taylor(binomial, small), value**exponent, whole)

    def log(self, a: Series) -> Series:
        scale, value, small = self._relative(a, True)
        near = self.taylor(lambda k: ONE * Fraction((-1) ** (k + 1), k) if k else log(value), small)
        return self.plus(near, self.collect((_as_scale(base), weight) for base, weight in scale))

    def exp(self, a: Series) -> Series:
        if a.error is not None and self.compare(a.error, FLAT) >= 0:
            scale, value, sign = self.leading(a)
            if sign < 0:
                # The exponent is below half of its leading part, from some point on.
                return Series((), frozenset([(_as_base(scale), value / 2)]))
        large, constant, small = self.split(a)

        def inverse_factorial(degree: int) -> Term:
            return inverse_factorial(degree - 1) / degree if degree else ONE

        whole = frozenset((_as_base(scale), value) for scale, value in large)
        return self.scaled(self.taylor(inverse_factorial, small), exp(constant), whole)
