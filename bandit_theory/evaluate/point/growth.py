"""Encloses a formula for all t beyond a start, as a short sum of terms C(t)·exp(E(t)).

C is a function known only to lie in a ball. E is a combination of positive scales, each an
iterated log of t or again such an exponential. Terms cancel only where that is exact, and each
nonlinear step is Taylor's theorem with its remainder.
"""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from functools import cmp_to_key, reduce
from typing import Any, TypeAlias

import sympy
from flint import arb, fmpq

from bandit_theory.evaluate.point import arithmetic as real
from bandit_theory.evaluate.point.arithmetic import HALF, ONE, ZERO, Number, TooHard, Unresolved
from bandit_theory.evaluate.point.base import BaseEvaluator
from bandit_theory.evaluate.point.taylor import as_repetition, depends
from bandit_theory.formula.functions import Phi, kl

Exponent: TypeAlias = Mapping[Any, Number]
"""A coefficient for each scale: an integer k for the k-fold log of t, or a ``_Scale``."""
Term: TypeAlias = tuple[Number, Exponent]
Terms: TypeAlias = list[Term]

_MOST_TERMS = 12


@dataclass(frozen=True, eq=False)
class _Scale:
    exponent: Exponent


def combined(left: Exponent, right: Exponent, factor: Number = ONE) -> Exponent:
    """Return ``left + factor * right``."""
    total = dict(left)
    for scale, coefficient in right.items():
        total[scale] = total.get(scale, ZERO) + factor * coefficient
    return {scale: each for scale, each in total.items() if not each == 0}  # noqa: SIM201


def _same(left: Exponent, right: Exponent) -> bool:
    # Balls are equal only when both are exact.
    return left.keys() == right.keys() and all(left[key] == right[key] for key in left)


def _log_of(scale: Any) -> Exponent:
    return scale.exponent if isinstance(scale, _Scale) else {scale + 1: ONE}


class Growth:
    """Encloses formulas in ``variable = direction * t``, for all t from a start on."""

    order = 1
    """The degree of the remainder in each use of Taylor's theorem."""

    def __init__(
        self,
        variable: sympy.Symbol,
        start: int,
        direction: int,
        evaluator: BaseEvaluator,
        *,
        discrete: bool,
    ) -> None:
        self.variable, self.start = variable, start
        self.evaluator, self.discrete = evaluator, discrete
        self.in_terms_of_t: Terms = [(fmpq(direction), {1: ONE})]
        self.scales: list[_Scale] = []

    def ceiling(self, exponent: Exponent) -> Any:
        """Return an upper bound on exp(exponent), or None."""
        self.evaluator.spend(10)
        if not exponent:
            return arb(1)
        self._require_positive(exponent)
        for lead, coefficient in exponent.items():
            if not coefficient < 0:
                continue
            slope = arb(coefficient)
            for scale, other in exponent.items():
                if scale != lead and not other <= 0:
                    ratio = self._ratio(scale, lead)
                    slope += arb.nan() if ratio is None else arb(other).upper() * ratio
            if slope < 0:
                return (slope.upper() * self._floor(lead)).exp().upper()
        return None

    def _require_positive(self, exponent: Exponent) -> None:
        self._floor(max((scale for scale in exponent if isinstance(scale, int)), default=0))

    def _floor(self, scale: Any) -> Any:
        if isinstance(scale, _Scale):
            inverse = self.ceiling(combined({}, scale.exponent, -ONE))
            return arb(0) if inverse is None else (1 / inverse).lower()
        return self.least_log(scale)

    def least_log(self, level: int) -> Any:
        """Return a positive lower bound on an iterated log of t."""
        value = reduce(lambda ball, _: ball.log(), range(level), arb(self.start))
        if not value > 0:
            raise Unresolved("the start is too small")
        return value.lower()

    def _ratio(self, scale: Any, lead: Any) -> Any:
        if isinstance(scale, _Scale) or isinstance(lead, _Scale):
            return self.ceiling(combined(_log_of(scale), _log_of(lead), -ONE))
        if scale < lead:
            return None
        self._floor(scale)
        # log(u)/u falls beyond e, where it is largest.
        floors = (self._floor(level).max(arb.const_e()) for level in range(lead, scale))
        return reduce(lambda product, u: product * u.log() / u, floors, arb(1)).upper()

    def bounded(self, terms: Terms) -> Any:
        """Return a ball that holds the sum for all t, or None."""
        total = ZERO
        for coefficient, exponent in terms:
            if (top := self.ceiling(exponent)) is None:
                return None
            total += coefficient * real.between(0, top) if exponent else coefficient
        return total

    def split(self, terms: Terms) -> tuple[Term, Terms, Number]:
        """Write a sum as lead·(1 + rest), with rest in a ball above -1."""
        for position, (coefficient, exponent) in enumerate(terms):
            if coefficient != 0:
                others = terms[:position] + terms[position + 1 :]
                rest = [(c / coefficient, combined(e, exponent, -ONE)) for c, e in others]
                size = self.bounded(rest)
                if size is not None and real.between(0, size) > -1:
                    return (coefficient, exponent), rest, real.between(0, size)
        raise Unresolved("no term dominates")

    def _positive(self, terms: Terms) -> bool:
        return bool(self.split(terms)[0][0] > 0)

    def terms(self, expr: sympy.Expr) -> Terms:
        """Return terms whose sum is the formula, for some coefficients within their balls."""
        if not depends(expr, self.variable):
            return _constant(self.evaluator.value(expr))
        if expr == self.variable:
            return self.in_terms_of_t
        if self.discrete and (repeated := as_repetition(expr, self.variable, self.evaluator)):
            count, term = map(self.terms, repeated)
            return self._multiply(count, term) if self._positive(count) else []
        known = (sympy.Add, sympy.Mul, sympy.Pow, sympy.Function, sympy.Max, sympy.Min)
        if not isinstance(expr, known) or isinstance(expr, sympy.Piecewise):
            raise TooHard(f"cannot bound the growth of {type(expr).__name__}")
        args = [self.terms(each) for each in expr.args]
        if expr.is_Add:
            return self._add(*args)
        if expr.is_Mul:
            return reduce(self._multiply, args)
        if not expr.is_Pow:
            return self._function(type(expr), args)
        if not depends(expr.exp, self.variable):
            return self._power(args[0], self.evaluator.value(expr.exp))
        if not args[0] and self._positive(args[1]):
            return []
        if self._positive(args[0]):
            # Taking exp and log of e's power in turn would spoil an exact cancellation.
            factors = sympy.Mul.make_args(expr.base)
            powers = [each.as_base_exp()[1] for each in factors if each.as_base_exp()[0] is sympy.E]
            others = [self.terms(each) for each in factors if each.as_base_exp()[0] is not sympy.E]
            rest = self._log(reduce(self._multiply, others, _constant(ONE)))
            return self._exp(self._multiply(self._add(rest, *map(self.terms, powers)), args[1]))
        nodes = sympy.preorder_traversal(expr.exp)
        if not self.discrete or not all(
            each.is_Add or each.is_Mul or each.is_Integer or each == self.variable for each in nodes
        ):
            raise TooHard("a power of a negative number")
        size = self._exp(self._multiply(self._log(_scaled(args[0], -ONE)), args[1]))
        return _scaled(size, real.between(-1, 1))

    def _function(self, kind: type, args: list[Terms]) -> Terms:
        x, one = args[0], _constant(ONE)
        if kind is sympy.exp:
            return self._exp(x)
        if kind is sympy.log and len(args) == 1:
            return self._log(x)
        if kind in (sympy.floor, sympy.ceiling):
            return self._add(x, _constant(real.between(0, -1 if kind is sympy.floor else 1)))
        if kind in (sympy.sin, sympy.cos):
            return _constant(real.between(-1, 1))
        if kind is sympy.Abs:
            return x if self._positive(x) else _scaled(x, -ONE)
        if kind in (sympy.Max, sympy.Min):
            for other in args[1:]:
                if self._positive(self._add(other, _scaled(x, -ONE))) == (kind is sympy.Max):
                    x = other
            return x
        if kind is Phi:
            if (size := self.bounded(x)) is not None:
                return _constant(real.normal_distribution(size))
            # Mills' ratio lies between 1/x - 1/x**3 and 1/x.
            inverse = self._power(x if self._positive(x) else _scaled(x, -ONE), -ONE)
            ratio = self._add(inverse, _scaled(self._power(inverse, fmpq(3)), real.between(-1, 0)))
            density = self._exp(_scaled(self._multiply(x, x), -HALF))
            tail = _scaled(self._multiply(density, ratio), (2 * arb.pi()).rsqrt())
            return self._add(one, _scaled(tail, -ONE)) if self._positive(x) else tail
        if kind is kl:
            flipped = [self._add(one, _scaled(each, -ONE)) for each in args]
            return self._add(*[self._entropy(p, q) for p, q in (args, flipped)])
        if kind in (sympy.gamma, sympy.factorial):
            return self._exp(self._log_gamma(self._add(x, one) if kind is sympy.factorial else x))
        if kind is sympy.binomial:
            parts = (x, args[1], self._add(x, _scaled(args[1], -ONE)))
            top, *bottom = (self._log_gamma(self._add(each, one)) for each in parts)
            return self._exp(self._add(top, _scaled(self._add(*bottom), -ONE)))
        raise TooHard(f"cannot bound the growth of {kind.__name__}")

    def _entropy(self, p: Terms, q: Terms) -> Terms:
        self._log(q)
        return self._multiply(p, self._log(self._multiply(p, self._power(q, -ONE)))) if p else []

    def _log_gamma(self, x: Terms) -> Terms:
        if len(x) == 1 and not x[0][1]:
            return _constant(real.log_gamma(x[0][0]))
        # Stirling's formula, whose remainder lies between 0 and 1/(12x).
        main = self._multiply(self._add(x, _constant(-HALF)), self._log(x))
        remainder = _scaled(self._power(x, -ONE), real.between(0, fmpq(1, 12)))
        return self._add(main, _scaled(x, -ONE), _constant((2 * arb.pi()).log() / 2), remainder)

    def _add(self, *sums: Terms) -> Terms:
        total: Terms = []
        for coefficient, exponent in (term for each in sums for term in each):
            self.evaluator.spend(len(total))
            for position, (other, like) in enumerate(total):
                if _same(exponent, like):
                    total[position] = (other + coefficient, like)
                    break
            else:
                total.append((coefficient, exponent))
        total = [term for term in total if not term[0] == 0]  # noqa: SIM201
        if len(total) <= _MOST_TERMS:
            return total
        total.sort(key=cmp_to_key(self._smaller))
        *kept, (coefficient, exponent) = total[:_MOST_TERMS]
        rest = self.bounded([(c, combined(e, exponent, -ONE)) for c, e in total[_MOST_TERMS:]])
        if rest is None:
            raise Unresolved("too many terms of unknown order")
        return [*kept, (coefficient + rest, exponent)]

    def _smaller(self, left: Term, right: Term) -> int:
        return -1 if self.ceiling(combined(left[1], right[1], -ONE)) is None else 1

    def _taylor(self, small: Terms, size: Number, term: Callable[[int, Number], Number]) -> Terms:
        """Return f(small), where term(k, x) is f's k-th Taylor coefficient at x."""
        total, power = _constant(term(0, ZERO)), _constant(ONE)
        for degree in range(1, self.order + 1):
            power = self._multiply(power, small)
            centre = size if degree == self.order else ZERO
            total = self._add(total, _scaled(power, term(degree, centre)))
        return total

    def _multiply(self, left: Terms, right: Terms) -> Terms:
        return self._add([(a * b, combined(e, f)) for a, e in left for b, f in right])

    def _power(self, terms: Terms, power: Number) -> Terms:
        if real.is_integer(power) and 0 <= power <= 4:
            return reduce(self._multiply, [terms] * int(power.p), _constant(ONE))
        (coefficient, exponent), rest, size = self.split(terms)
        lead = (real.power(coefficient, power), combined({}, exponent, power))
        series = self._taylor(
            rest, size, lambda k, x: real.binomial(power, fmpq(k)) * real.power(1 + x, power - k)
        )
        return self._multiply([lead], series)

    def _log(self, terms: Terms) -> Terms:
        (coefficient, exponent), rest, size = self.split(terms)
        self._require_positive(exponent)
        scales = [(each, _log_of(scale)) for scale, each in exponent.items()]
        series = self._taylor(rest, size, lambda k, x: -((-1 / (1 + x)) ** k) / k if k else ZERO)
        return self._add(_constant(real.log(coefficient)), scales, series)

    def _exp(self, terms: Terms) -> Terms:
        factor = ONE
        small: Terms = []
        large: Exponent = {}
        for coefficient, exponent in terms:
            if not exponent:
                factor = real.exp(coefficient)
            elif self.ceiling(exponent) is not None:
                small.append((coefficient, exponent))
            else:
                large = combined(large, {self._scale(exponent): coefficient})
        size = real.between(0, self.bounded(small))
        series = self._taylor(small, size, lambda k, x: real.exp(x) / math.factorial(k))
        return self._multiply([(factor, large)], series)

    def _scale(self, exponent: Exponent) -> Any:
        (first, coefficient), *others = exponent.items()
        if not others and isinstance(first, int) and first > 0 and coefficient == 1:
            return first - 1
        for scale in self.scales:
            if _same(scale.exponent, exponent):
                return scale
        self.scales.append(_Scale(exponent))
        return self.scales[-1]


def _constant(value: Number) -> Terms:
    return [] if value == 0 else [(value, {})]


def _scaled(terms: Terms, factor: Number) -> Terms:
    return [(coefficient * factor, exponent) for coefficient, exponent in terms]
