"""Exact equalities between irrational numbers, which no precision can show.

Both sides are rewritten by identities of positive reals into fractions of polynomials in
logs of primes, roots and opaque values. Only a difference that expands to zero counts.
"""

from collections.abc import Callable

import sympy
from flint import arb, fmpq, fmpz

from bandit_theory.evaluate.point.arithmetic import Number, Undefined, Unresolved

_MOST_NODES = 200
_MOST_TERMS = 2000
_LARGEST_EXPONENT = 64


class _TooLarge(Exception):
    """The rewriting would take too long, or has met a value that it cannot handle."""


def is_tie(lhs: sympy.Expr, rhs: sympy.Expr, value: Callable[[sympy.Expr], Number]) -> bool:
    """Return True only if two formulas, both defined, have exactly the same value."""
    if lhs == rhs:
        return True
    rewriter = _Rewriter(value)
    try:
        difference = rewriter.rewrite(lhs) - rewriter.rewrite(rhs)
        return bool(_expanded(sympy.together(difference).as_numer_denom()[0]) == 0)
    except (_TooLarge, Undefined, Unresolved):
        return False


def _terms(expr: sympy.Expr) -> int:
    """Return a bound on the number of terms after expansion."""
    counts = [_terms(each) for each in expr.args]
    if expr.is_Add:
        count = sum(counts)
    elif expr.is_Pow and expr.exp.is_Rational:
        count = counts[0] ** min(abs(expr.exp.p), _LARGEST_EXPONENT)
    else:
        count = int(sympy.prod(counts))
    if count > _MOST_TERMS:
        raise _TooLarge
    return int(count)


def _expanded(expr: sympy.Expr) -> sympy.Expr:
    _terms(expr)
    return sympy.expand(expr)


class _Rewriter:
    def __init__(self, value: Callable[[sympy.Expr], Number]) -> None:
        self.value = value
        self.nodes = 0
        self.names: dict[object, sympy.Dummy] = {}
        self.logs: dict[sympy.Dummy, sympy.Expr] = {}

    def rewrite(self, expr: sympy.Expr) -> sympy.Expr:
        self.nodes += 1
        if self.nodes > _MOST_NODES:
            raise _TooLarge
        value = self.value(expr)
        if type(value) is fmpq:
            if value.height_bits() > 512:
                raise _TooLarge
            return sympy.Rational(int(value.p), int(value.q))
        if not arb(value).is_finite():
            raise _TooLarge
        if expr is sympy.E:
            return expr
        if expr.is_Add or expr.is_Mul:
            return expr.func(*[self.rewrite(each) for each in expr.args])
        if isinstance(expr, sympy.exp):
            return self._exp(self.rewrite(expr.args[0]))
        if expr.is_Pow:
            return self._power(expr)
        if isinstance(expr, sympy.log):
            logs = [self._log(self.rewrite(each)) for each in expr.args]
            return logs[0] / logs[1] if len(logs) == 2 else logs[0]
        key: object = expr
        if isinstance(expr, sympy.Function) and not isinstance(expr, sympy.Piecewise):
            key = (type(expr), *[self.rewrite(each) for each in expr.args])
        return self._name(key, positive=bool(value > 0))

    def _name(self, key: object, *, positive: bool) -> sympy.Dummy:
        fresh = sympy.Dummy(positive=True) if positive else sympy.Dummy(real=True)
        return self.names.setdefault(key, fresh)

    def _power(self, expr: sympy.Expr) -> sympy.Expr:
        base, exponent = (self.rewrite(each) for each in expr.args)
        if exponent.is_Rational and max(abs(exponent.p), exponent.q) <= _LARGEST_EXPONENT:
            return self._raised(base, exponent)
        if not self.value(expr.base) > 0:
            raise _TooLarge
        return self._exp(exponent * self._log(base))

    def _raised(self, base: sympy.Expr, exponent: sympy.Rational) -> sympy.Expr:
        sizes = [max(abs(each.p), each.q).bit_length() for each in base.atoms(sympy.Rational)]
        if max(sizes, default=1) * abs(exponent.p) > 2048 or exponent.q > _LARGEST_EXPONENT:
            raise _TooLarge
        return base**exponent

    def _exp(self, exponent: sympy.Expr) -> sympy.Expr:
        product = sympy.S.One
        for term in sympy.Add.make_args(_expanded(exponent)):
            factor, rest = term.as_coeff_Mul()
            if rest in self.logs:
                product *= self._raised(self.logs[rest], factor)
            else:
                product *= sympy.exp(term)
        return product

    def _log(self, positive: sympy.Expr) -> sympy.Expr:
        if positive.is_Rational:
            return self._log_of_integer(positive.p) - self._log_of_integer(positive.q)
        if positive.is_Mul and all(each.is_positive for each in positive.args):
            return sympy.Add(*[self._log(each) for each in positive.args])
        base, exponent = positive.as_base_exp()
        if base is sympy.E:
            return exponent
        if exponent != 1 and base.is_positive:
            return exponent * self._log(base)
        return self._named_log(positive, above_one=False)

    def _log_of_integer(self, number: int) -> sympy.Expr:
        factors = fmpz(number).factor() if number.bit_length() <= 96 else [(fmpz(number), 1)]
        logs = (
            int(count) * self._named_log(sympy.Integer(int(prime)), above_one=True)
            for prime, count in factors
        )
        return sympy.Add(*logs)

    def _named_log(self, argument: sympy.Expr, *, above_one: bool) -> sympy.Dummy:
        name = self._name((sympy.log, argument), positive=above_one)
        self.logs[name] = argument
        return name
