"""Builds sympy nodes exactly as written, and the functions that a formula may call.

sympy's own constructors would turn x/x into 1, compute 9**9**9, and round a log by floats.
"""

import math
from collections.abc import Callable, Mapping
from typing import Any

import sympy

from bandit_theory.formula.functions import Phi, kl, kl_inverse
from bandit_theory.formula.optima import ArgMax, ArgMin, Infimum, Maximum, Minimum, Supremum
from bandit_theory.formula.orders import LowerLimit, UpperLimit
from bandit_theory.formula.parse.grammar import OPERATORS
from bandit_theory.runtime.errors import InputError

MOST_DIGITS = 4000
"""The most digits of an exact number. Python refuses to print integers not much longer."""

CONSTANTS: Mapping[str, sympy.Expr] = {
    "e": sympy.E,
    "E": sympy.E,
    "pi": sympy.pi,
    "EulerGamma": sympy.EulerGamma,
    **dict.fromkeys(["oo", "inf", "infty", "infinity"], sympy.oo),
}


def _digits(number: sympy.Rational) -> float:
    return math.log10(max(abs(number.p), number.q))


def _require_size(size: float) -> None:
    if size > MOST_DIGITS:
        raise InputError(
            f"an exact number would have over {MOST_DIGITS:,} digits; take logs of both sides"
        )


def _folded(kind: Any, parts: list[sympy.Expr]) -> sympy.Expr:
    flat = [each for part in parts for each in kind.make_args(part)]
    number = kind.identity
    for each in flat:
        if each.is_Rational:
            number = kind(number, each)
            _require_size(_digits(number))
    rest = [each for each in flat if not each.is_Rational]
    if kind is sympy.Mul and rest == [sympy.oo] and number != 0:
        return number * sympy.oo
    return kind(*([] if number == kind.identity else [number]), *rest, evaluate=False)


def add(*terms: sympy.Expr) -> sympy.Expr:
    return _folded(sympy.Add, list(terms))


def multiply(*factors: sympy.Expr) -> sympy.Expr:
    return _folded(sympy.Mul, list(factors))


def negate(value: sympy.Expr) -> sympy.Expr:
    return multiply(sympy.S.NegativeOne, value)


def power(base: sympy.Expr, exponent: sympy.Expr) -> sympy.Expr:
    if base is sympy.E:
        return sympy.exp(exponent, evaluate=False)
    if base.is_Rational and exponent.is_Rational and (base != 0 or exponent >= 0):
        _require_size(_digits(base) * min(int(abs(exponent)), 10**9))
        if exponent.is_Integer:
            return base**exponent
    return sympy.Pow(base, exponent, evaluate=False)


def invert(value: sympy.Expr) -> sympy.Expr:
    return power(value, sympy.S.NegativeOne)


def log(value: sympy.Expr, base: sympy.Expr | None = None) -> sympy.Expr:
    natural = sympy.log(value, evaluate=False)
    return natural if base is None else multiply(natural, invert(log(base)))


def positive_part(value: sympy.Expr) -> sympy.Expr:
    return sympy.Max(sympy.S.Zero, value, evaluate=False)


def _inert(kind: Any) -> Callable[..., sympy.Expr]:
    return lambda *args: kind(*args, evaluate=False)


def _counting(kind: Any) -> Callable[..., sympy.Expr]:
    def build(*args: sympy.Expr) -> sympy.Expr:
        if all(each.is_Rational for each in args) and abs(args[0]) > 100_000:
            raise InputError(f"{kind.__name__} of a number above 100,000 is too large to compute")
        return kind(*args, evaluate=False)

    return build


def _spelled(
    names: str, fewest: int, most: int, build: Callable[..., sympy.Expr]
) -> dict[str, tuple[int, int, Callable[..., sympy.Expr]]]:
    return dict.fromkeys(names.split(), (fewest, most, build))


FUNCTIONS = {
    **_spelled("log ln", 1, 2, log),
    **_spelled("log1p", 1, 1, lambda x: log(add(sympy.S.One, x))),
    **_spelled("logplus", 1, 1, lambda x: positive_part(log(x))),
    **_spelled("expm1", 1, 1, lambda x: add(power(sympy.E, x), sympy.S.NegativeOne)),
    **_spelled("exp", 1, 1, _inert(sympy.exp)),
    **_spelled("sqrt", 1, 1, lambda x: power(x, sympy.S.Half)),
    **_spelled("pow", 2, 2, power),
    **_spelled("abs Abs", 1, 1, _inert(sympy.Abs)),
    **_spelled("ceil ceiling", 1, 1, _inert(sympy.ceiling)),
    **_spelled("floor", 1, 1, _inert(sympy.floor)),
    **_spelled("sign sgn", 1, 1, _inert(sympy.sign)),
    **_spelled("max Max", 2, 64, _inert(sympy.Max)),
    **_spelled("min Min", 2, 64, _inert(sympy.Min)),
    **_spelled("Phi", 1, 1, Phi),
    **_spelled("kl KL", 2, 2, kl),
    **_spelled("kl_inverse", 2, 2, kl_inverse),
    **_spelled("factorial", 1, 1, _counting(sympy.factorial)),
    **_spelled("Gamma", 1, 1, _counting(sympy.gamma)),
    **_spelled("binomial binom choose", 2, 2, _counting(sympy.binomial)),
    **_spelled("harmonic", 1, 1, _counting(sympy.harmonic)),
    **_spelled("atan arctan", 1, 1, _inert(sympy.atan)),
    **_spelled("atanh artanh arctanh", 1, 1, _inert(sympy.atanh)),
    **{
        name: (1, 1, _inert(getattr(sympy, name)))
        for name in ("erf", "erfc", "sin", "cos", "tan", "sinh", "cosh", "tanh", "LambertW")
    },
}
"""The fewest and the most arguments of each function, and how to build it."""

BINDERS: Mapping[str, Any] = {
    **dict.fromkeys(["Sum", "sum"], sympy.Sum),
    **dict.fromkeys(["Product", "product", "prod"], sympy.Product),
    **dict.fromkeys(["Integral", "integral", "integrate"], sympy.Integral),
    **dict.fromkeys(["Limit", "limit", "lim"], sympy.Limit),
    **dict.fromkeys(["Derivative", "derivative", "diff"], sympy.Derivative),
    **dict.fromkeys(["max", "Max", "Maximum"], Maximum),
    **dict.fromkeys(["min", "Min", "Minimum"], Minimum),
    **dict.fromkeys(["sup", "Supremum"], Supremum),
    **dict.fromkeys(["inf", "Infimum"], Infimum),
    **dict.fromkeys(["argmax", "ArgMax"], ArgMax),
    **dict.fromkeys(["argmin", "ArgMin"], ArgMin),
    "limsup": UpperLimit,
    "liminf": LowerLimit,
    "Union": sympy.Or,
    "Intersection": sympy.And,
}
ENTRY = "entry"
"""How a paper's ``(v + w)_i`` is spelled, as a call."""
INDICATORS = frozenset({"Indicator", "indicator"})
NAMES = frozenset({*FUNCTIONS, *BINDERS, *INDICATORS, "Piecewise"})
"""The names that are calls in any formula."""
CLAIM_NAMES = NAMES | OPERATORS
"""Those that are calls in a claim, which may also have expectations, norms and orders of growth."""
