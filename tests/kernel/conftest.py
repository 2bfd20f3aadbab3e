"""Random formulas, and their values by mpmath, which shares nothing with the checker."""

import random
from fractions import Fraction

import mpmath
import pytest

from bandit_theory.kernel.arithmetic import terms
from bandit_theory.kernel.arithmetic.terms import Rejected, as_term, function, var

EXPONENTS = [Fraction(each) for each in ("2", "3", "-1", "-2", "1/2", "-1/2", "3/2", "1/3")]
NUMBERS = [Fraction(each) for each in ("0", "1", "-1", "2", "4", "1/2", "-3/2", "1/3")]


class Outside(Exception):
    """The formula has no real value there, or the point is too near a jump to tell."""


def _require(condition):
    if not condition:
        raise Outside


def _real(number):
    return mpmath.mpf(number.numerator) / number.denominator


def _power(base, exponent):
    _require(base == 0 or abs(base) > 1e-40)
    _require((base >= 0 or exponent == int(exponent)) and (base != 0 or exponent >= 0))
    _require(abs(exponent) < 50)
    return base**exponent


def _log(x):
    _require(x > 1e-40)
    return mpmath.log(x)


def _exp(x):
    _require(abs(x) < 60)
    return mpmath.exp(x)


def _rounded(rounding):
    def apply(x):
        _require(abs(x - mpmath.nint(x)) > 1e-30)
        return rounding(x)

    return apply


def _kl(p, q):
    _require(0 <= p <= 1 and 0 < q < 1)
    return sum(a * _log(a / b) for a, b in ((p, q), (1 - p, 1 - q)) if a)


def _normal(x):
    _require(abs(x) < 12)
    return mpmath.ncdf(x)


MEANING = {
    "add": lambda *args: sum(args),
    "mul": lambda *args: mpmath.fprod(args),
    "power": _power,
    "exp": _exp,
    "log": _log,
    "Phi": _normal,
    "abs": abs,
    "max": max,
    "min": min,
    "floor": _rounded(mpmath.floor),
    "ceil": _rounded(mpmath.ceil),
    "kl": _kl,
}
BUILDERS = {
    "add": lambda *args: terms.add(args),
    "mul": lambda *args: terms.mul(args),
    "power": terms.power,
    "exp": terms.exp,
    "log": terms.log,
}
SMOOTH = ["add"] * 4 + ["mul"] * 4 + ["pow"] * 3 + ["exp", "exp", "log", "log", "Phi", "power"]
ROUGH = [*SMOOTH, "abs", "max", "min", "floor", "ceil", "kl"]


class Formulas:
    """Draws trees of (function, *arguments), which are built and evaluated separately."""

    Outside = Outside

    def __init__(self):
        self.random = random.Random(20)

    def tree(self, depth, ops):
        if not depth or self.random.random() < 0.1:
            return self.random.choice(["x", "y", "x", self.random.choice(NUMBERS)])
        op = self.random.choice(ops)
        if op == "pow":
            return "power", self.tree(depth - 1, ops), self.random.choice(EXPONENTS)
        count = 2 if op in ("add", "mul", "power", "max", "min", "kl") else 1
        return op, *(self.tree(depth - 1, ops) for _ in range(count))

    def build(self, tree):
        if not isinstance(tree, tuple):
            return var(tree) if isinstance(tree, str) else as_term(tree)
        op, args = tree[0], [self.build(each) for each in tree[1:]]
        return BUILDERS[op](*args) if op in BUILDERS else function(op, *args)

    def draw(self, count, smooth=False, depth=3):
        """Yield trees, each with its term."""
        for _ in range(count):
            tree = self.tree(depth, SMOOTH if smooth else ROUGH)
            try:
                term = self.build(tree)
            except Rejected:
                continue
            yield tree, term

    def value(self, formula, point):
        """Return the value of a tree or of a term, or raise Outside."""
        if isinstance(formula, str | Fraction):
            number = point[formula] if isinstance(formula, str) else formula
            return _real(number) if isinstance(number, Fraction) else number
        if isinstance(formula, tuple):
            return MEANING[formula[0]](*(self.value(each, point) for each in formula[1:]))
        if formula.op in ("num", "var"):
            return self.value(formula.data, point)
        if formula.op == "const":
            return +mpmath.pi
        if formula.op == "if":
            test = self.value(formula.args[0], point)
            holds = {">=": test >= 0, ">": test > 0, "==": test == 0}[formula.data]
            return self.value(formula.args[1 if holds else 2], point)
        number = [formula.data] if formula.op in ("mul", "pow") else []
        return self.value(
            (formula.op.replace("pow", "power", formula.op == "pow"), *formula.args, *number), point
        )

    def points(self, tree, count=6, low=-3, high=3):
        """Yield points at which a tree is defined, each with its value there."""
        for _ in range(count):
            point = {name: Fraction(self.random.randint(8 * low, 8 * high), 8) for name in "xy"}
            try:
                yield point, self.value(tree, point)
            except Outside:
                continue

    @staticmethod
    def close(a, b, digits=25):
        return abs(a - b) <= mpmath.mpf(10) ** -digits * (1 + abs(a))


@pytest.fixture
def formulas():
    with mpmath.workdps(100):
        yield Formulas()
