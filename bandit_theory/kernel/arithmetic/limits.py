"""Limits at infinity and convergence of series, read off asymptotic expansions."""

import math
from collections.abc import Callable
from functools import reduce
from typing import TypeVar

from bandit_theory.kernel.arithmetic.calculus import body_at, derivative, fresh, replace
from bandit_theory.kernel.arithmetic.knowledge import Knowledge
from bandit_theory.kernel.arithmetic.series import (
    FLAT,
    Arithmetic,
    Scale,
    Series,
    UnknownSign,
    iterated_log,
)
from bandit_theory.kernel.arithmetic.terms import (
    EULER_GAMMA,
    INFINITY,
    ONE,
    PI,
    ZERO,
    Rejected,
    Term,
    exp,
    function,
    log,
    var,
)

ORDERS = (2, 4, 7)
Result = TypeVar("Result")


class _Expansion(Arithmetic):
    def __init__(self, known: Knowledge, order: int, name: str) -> None:
        super().__init__(known, order)
        self.name = name
        self._known: dict[Term, Series] = {}

    def of(self, term: Term) -> Series:
        if self.name not in term.free:
            return self.constant(term)
        if term not in self._known:
            self._known[term] = self._expand(term)
        return self._known[term]

    def eventual_sign(self, term: Term) -> int:
        return self.leading(self.of(term))[2]

    def _expand(self, term: Term) -> Series:
        if term.op == "var":
            return Series(((iterated_log(0), ONE),))
        first, last = term.args[0], term.args[-1]
        match term.op:
            case "add":
                return self.plus(*map(self.of, term.args))
            case "mul":
                return reduce(self.times, map(self.of, term.args), self.constant(ONE * term.data))
            case "pow":
                return self.power(self.of(first), term.data)
            case "power":
                return self.exp(self.times(self.of(last), self.log(self.of(first))))
            case "exp":
                return self.exp(self.of(first))
            case "log":
                return self.log(self.of(first))
            case "Phi":
                return self._normal(first)
            case "kl":
                pairs = [(p, q) for p, q in ((first, last), (1 - first, 1 - last)) if p != ZERO]
                return self.plus(*(self.of(p * log(p / q)) for p, q in pairs))
            case "abs":
                return self.of(first * self.eventual_sign(first))
            case "max" | "min":
                ahead = self.eventual_sign(first - last) >= 0
                return self.of(first if ahead == (term.op == "max") else last)
            case "if":
                sign = self.eventual_sign(first)
                holds = {">=": sign >= 0, ">": sign > 0, "==": sign == 0}[term.data]
                return self.of(term.args[1] if holds else last)
            case "floor" | "ceil":
                return self.plus(self.of(first), Series((), FLAT))
            case "factorial" if self._grows(first):
                # Stirling's series, whose next term is of the order of n**-3.
                main = (first + ONE / 2) * log(first) - first + log(2 * PI) / 2 + 1 / (12 * first)
                return self.exp(self.plus(self.of(main), self._at_most(first**-3)))
            case "binomial" if min(self.eventual_sign(each) for each in (last, first - last)) >= 0:
                top, left, right = (function("factorial", k) for k in (first, last, first - last))
                return self.of(top / (left * right))
            case "sum" if self.name not in first.free | term.args[1].free and self._grows(last):
                return self._partial_sum(term)
        raise Rejected(f"{term.op} has no expansion here")

    def _grows(self, term: Term) -> bool:
        scale, _, sign = self.leading(self.of(term))
        return sign > 0 and self.compare(scale, FLAT) > 0

    def _at_most(self, term: Term) -> Series:
        return Series((), self.leading(self.of(term))[0])

    def _normal(self, x: Term) -> Series:
        series = self.of(x)
        if series.parts and self.compare(series.parts[0][0], FLAT) > 0:
            if not self._grows(x) and not self._grows(-x):
                raise Rejected("the argument of Phi does not settle")
            # The tail's series alternates, and its error is below the first term left out.
            density = exp(-(x**2) / 2) * (2 * PI) ** (-ONE / 2)
            tail = self.plus(self.of(1 / x - x**-3 + 3 * x**-5), self._at_most(x**-7))
            tail = self.times(self.of(-density), tail)
            return self.plus(self.constant(ONE if self._grows(x) else ZERO), tail)
        _, centre, small = self.split(series)
        slopes = [function("Phi", var("#x"))]
        while len(slopes) < self.order:
            slopes.append(derivative(slopes[-1], "#x"))
        return self.taylor(
            lambda k: replace(slopes[k], {var("#x"): centre}) / math.factorial(k), small
        )

    def _partial_sum(self, term: Term) -> Series:
        """Sum each power t**a of the terms' expansion, by comparison with its integral."""
        series, last = self.of(body_at(term, var(self.name))), term.args[2]
        if term.args[:2] == (1 / var(term.data), ONE):
            return self.plus(
                self.of(log(last) + EULER_GAMMA + 1 / (2 * last)), self._at_most(last**-2)
            )
        size = series.parts[0][0] if series.parts else series.error
        for decay in (ONE, ONE / 2, ONE / 100):
            # Terms of the order of t**(-1 - a) leave a tail of the order of t**-a.
            if size is None or self.compare(size, frozenset([(1, -1 - decay)])) <= 0:
                whole = Term("sum", (*term.args[:2], INFINITY), term.data)
                return self.plus(self.constant(whole), self._at_most(last**-decay))
        total = Series((), FLAT)
        left_out = [] if series.error is None else [(series.error, None)]
        for scale, value in (*series.parts, *left_out):
            if self.is_summable(scale):
                continue
            if set(dict(scale)) - {1}:
                raise Rejected("only sums of powers are expanded")
            degree = dict(scale).get(1, ZERO) + 1
            integral = last**degree / degree if self.sign(degree) else log(last)
            main = self._at_most(integral) if value is None else self.of(integral * value)
            total = self.plus(total, main, self._at_most(last ** (degree - 1)))
        return total

    def is_summable(self, scale: Scale) -> bool:
        """Apply Bertrand's test: compare with 1/(x log(x) ... ) with the last factor raised."""
        for depth in range(4):
            scale = self.join(scale, iterated_log(depth))
            # What is left must vanish as fast as a power of this logarithm, to settle the matter.
            weights = dict(scale)
            fast = frozenset(
                (base, weight)
                for base, weight in weights.items()
                if self._compare_bases(base, depth + 1) >= 0
            )
            if side := self.compare(fast, FLAT):
                return side < 0
        return False


def _by_expansion(known: Knowledge, name: str, read: Callable[[_Expansion], Result]) -> Result:
    for order in ORDERS[:-1]:
        try:
            return read(_Expansion(known, order, name))
        except UnknownSign:
            raise
        except Rejected:
            continue
    return read(_Expansion(known, ORDERS[-1], name))


def limit(binder: Term, known: Knowledge) -> Term:
    """Return the value of a limit, which may be plus or minus infinity."""
    if binder.op != "limit":
        raise Rejected("not a limit")
    name = fresh("#x", binder.free | {"#x"})

    def read(expansion: _Expansion) -> Term:
        series = expansion.of(body_at(binder, var(name)))
        for scale, value in series.parts:
            if expansion.compare(scale, FLAT) > 0 and (sign := expansion.sign(value)):
                return INFINITY * sign
        return expansion.split(series)[1]

    return _by_expansion(known, name, read)


def converges(series: Term, known: Knowledge) -> bool:
    """Return whether the size of its terms shows that an infinite sum converges absolutely."""
    name = fresh("#x", series.free | {"#x"})

    def read(expansion: _Expansion) -> bool:
        terms = expansion.of(body_at(series, var(name)))
        size = terms.parts[0][0] if terms.parts else terms.error
        if size is None or expansion.is_summable(size):
            return True
        return expansion.is_summable(expansion.leading(terms)[0])

    return _by_expansion(known, name, read)
