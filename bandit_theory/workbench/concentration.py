"""Concentration inequalities, solved for the probability, the radius or the sample size.

Each inequality is cited. What the prover checks is the algebra of solving it.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import sympy
from sympy import exp, log, sqrt

from bandit_theory.claims.findings import Evidence, Finding, Verdict
from bandit_theory.runtime.errors import InputError
from bandit_theory.symbolic.enclose import Undefined, holds
from bandit_theory.symbolic.families import Member
from bandit_theory.symbolic.functions import kl
from bandit_theory.symbolic.relations import Relation
from bandit_theory.workbench.answers import Answer, confirm
from bandit_theory.workbench.inputs import Context, put, read_formula

_n, _epsilon, _delta, _level, _a, _b = sympy.symbols("n epsilon delta L a b")


@dataclass(frozen=True)
class _Inequality:
    """P(deviation ≥ ε) ≤ exp(−n·rate(ε)), in the parameters a and b."""

    name: str
    assumes: str
    source: str
    rate: sympy.Expr
    radius: sympy.Expr
    """An ε at which the rate is at least L."""
    needs: tuple[Relation, ...]


@dataclass(frozen=True, repr=False)
class TailBound:
    """A bound on the chance that the mean of n samples is ε or more above its expectation."""

    _inequality: _Inequality
    _parameters: tuple[sympy.Expr, ...]
    sides: int

    def __post_init__(self) -> None:
        if self.sides not in (1, 2):
            raise InputError(f"sides={self.sides!r} is neither 1 nor 2")
        self._hypotheses(self._inequality.needs, {})

    def __repr__(self) -> str:
        return f"{self._inequality.name}: {self.probability(_n, _epsilon).formula}. {self.assumes}"

    @property
    def assumes(self) -> str:
        """What the samples must be, and the event that is bounded."""
        both = " Deviations on both sides count." if self.sides == 2 else ""
        return self._inequality.assumes + both

    def probability(self, samples: Any, radius: Any) -> Answer:
        """Return the bound itself, which is cited and not proved.

        >>> hoeffding().probability("n", "Delta/2").formula
        exp(-Delta**2*n/2)
        """
        inequality = self._inequality
        finding = Finding(
            Verdict.CITED, inequality.name, (Evidence.CITATION,), rests_on=(inequality.source,)
        )
        bound = self.sides * exp(-_n * inequality.rate)
        general = Answer(bound, (), (_at_least_one, _positive, *inequality.needs), finding)
        return self._at(general, {_n: samples, _epsilon: radius})

    def radius(self, samples: Any, delta: Any) -> Answer:
        """Return a radius that the mean passes with probability at most delta.

        >>> hoeffding().radius("s", "t^-4").formula
        sqrt(2)*sqrt(log(t)/s)
        """
        return self._at(_radius(self._inequality, self.sides), {_n: samples, _delta: delta})

    def sample_size(self, radius: Any, delta: Any) -> Answer:
        """Return the samples after which the mean passes a radius with probability at most delta.

        >>> hoeffding(sides=2).sample_size(0.1, 0.05).formula
        ceiling(50*log(40))
        """
        return self._at(_size(self._inequality, self.sides), {_epsilon: radius, _delta: delta})

    def _values(self, arguments: dict[sympy.Symbol, Any]) -> dict[sympy.Symbol, sympy.Expr]:
        read = {name: read_formula(value) for name, value in arguments.items()}
        return read | dict(zip((_a, _b), self._parameters, strict=False))

    def _hypotheses(self, general: Any, arguments: dict[sympy.Symbol, Any]) -> tuple[Relation, ...]:
        """Return the hypotheses at these values, less those that are plain numbers and hold."""
        special = [put(each, self._values(arguments)) for each in general]
        for before, each in zip(general, special, strict=True):
            is_open = each.free_symbols or before.free_symbols - self._values(arguments).keys()
            try:
                fails = not is_open and not each.lhs.has(Member) and holds(each, {}) is False
            except Undefined:
                fails = True
            if fails:
                raise InputError(f"{self._inequality.name} needs {each}, which is false")
        return tuple(each for each in special if not (each.lhs.is_number and each.rhs.is_number))

    def _at(self, general: Answer, arguments: dict[sympy.Symbol, Any]) -> Answer:
        """Return a special case of what was proved for all values, with its hypotheses."""
        given, values = self._hypotheses(general.given, arguments), self._values(arguments)
        return replace(
            general,
            formula=_special(general.formula, values),
            statements=tuple(put(each, values) for each in general.statements),
            given=given,
            remark=f"{self.assumes} ({self._inequality.source})",
        )


_at_least_one, _positive = Relation(_n, ">=", 1), Relation(_epsilon, ">", 0)
_a_probability = (Relation(_delta, ">", 0), Relation(_delta, "<", 1))


def _special(formula: sympy.Expr, values: dict[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    if isinstance(formula, sympy.ceiling):
        return sympy.ceiling(_special(formula.args[0], values), evaluate=False)
    # The argument of each logarithm is positive by the hypotheses, so an odd or even power of a
    # positive base may come out. A base of unknown sign keeps its power.
    return formula.xreplace(values)


@cache
def _radius(inequality: _Inequality, sides: int) -> Answer:
    radius = inequality.radius.xreplace({_level: log(sides / _delta) / _n})
    needs = (put(each, {_epsilon: radius}) for each in inequality.needs)
    context = Context((_at_least_one, *_a_probability, *needs))
    bound = sides * exp(-_n * inequality.rate.xreplace({_epsilon: radius}))
    return confirm(radius, [context.problem(bound, "<=", _delta)])


@cache
def _size(inequality: _Inequality, sides: int) -> Answer:
    size = sympy.ceiling(log(sides / _delta) / inequality.rate)
    context = Context((_positive, *_a_probability, *inequality.needs))
    return confirm(size, [context.problem(sides * exp(-size * inequality.rate), "<=", _delta)])


_HOEFFDING = _Inequality(
    "Hoeffding's inequality",
    "The samples are independent, and each lies in an interval of the given width.",
    "Hoeffding, 1963, Theorem 2",
    rate=2 * _epsilon**2 / _a**2,
    radius=_a * sqrt(_level / 2),
    needs=(Relation(_a, ">", 0),),
)
_MAXIMAL = replace(
    _HOEFFDING,
    name="Hoeffding's maximal inequality",
    assumes=f"{_HOEFFDING.assumes} The event is that some partial sum, of k ≤ n samples, is n·ε "
    "or more above its expectation.",
    source="Hoeffding, 1963, equation (2.17)",
)
_BERNSTEIN = _Inequality(
    "Bernstein's inequality",
    "The samples are independent, with at most the given variance, and each is within the given "
    "bound of its expectation.",
    "Bernstein, 1924",
    rate=_epsilon**2 / (2 * _a + 2 * _b * _epsilon / 3),
    radius=sqrt(2 * _a * _level) + 2 * _b * _level / 3,
    needs=(Relation(_a, ">=", 0), Relation(_b, ">", 0)),
)
_CHERNOFF = _Inequality(
    "The Chernoff bound",
    "The samples are independent, lie in [0, 1] and have the given mean.",
    "Hoeffding, 1963, Theorem 1",
    rate=kl(_a + _epsilon, _a),
    radius=sqrt(2 * _a * _level) + 2 * _level,
    needs=(Relation(_a, ">", 0), Relation(_a, "<", 1), Relation(_a + _epsilon, "<=", 1)),
)
_SUB_GAUSSIAN = _Inequality(
    "The sub-Gaussian tail bound",
    "The samples are independent and sub-Gaussian, with the given scale.",
    "the Cramér–Chernoff method",
    rate=_epsilon**2 / (2 * _a**2),
    radius=_a * sqrt(2 * _level),
    needs=(Relation(_a, ">", 0),),
)


def hoeffding(width: Any = 1, *, sides: int = 1) -> TailBound:
    """Return Hoeffding's inequality, for samples in an interval of that width.

    >>> hoeffding(width=2, sides=2).probability("n", "x").formula
    2*exp(-n*x**2/2)
    """
    return TailBound(_HOEFFDING, (read_formula(width),), sides)


def hoeffding_maximal(width: Any = 1, *, sides: int = 1) -> TailBound:
    """Return the same bound for the largest of the first n partial sums, divided by n.

    >>> hoeffding_maximal().probability("n", "x/n").formula
    exp(-2*x**2/n)
    """
    return TailBound(_MAXIMAL, (read_formula(width),), sides)


def bernstein(variance: Any, bound: Any = 1, *, sides: int = 1) -> TailBound:
    """Return Bernstein's inequality, for samples within a bound of their expectation.

    >>> bernstein("v").radius("n", "delta").formula
    sqrt(2)*sqrt(v*log(1/delta)/n) + 2*log(1/delta)/(3*n)
    """
    return TailBound(_BERNSTEIN, (read_formula(variance), read_formula(bound)), sides)


def kl_chernoff(mean: Any) -> TailBound:
    """Return the Chernoff bound on the upper tail. For the lower tail, pass 1 − mean.

    The divergence has no closed inverse, so ``radius`` gives an explicit upper bound on it.

    >>> kl_chernoff("mu").probability("n", "x").formula
    exp(-n*kl(mu + x, mu))
    """
    return TailBound(_CHERNOFF, (read_formula(mean),), 1)


def sub_gaussian(scale: Any = 1, *, sides: int = 1) -> TailBound:
    """Return the tail bound for samples with E exp(λ(X − EX)) ≤ exp(λ²·scale²/2).

    >>> sub_gaussian("sigma").sample_size("x", "delta").formula
    ceiling(2*sigma**2*log(1/delta)/x**2)
    """
    return TailBound(_SUB_GAUSSIAN, (read_formula(scale),), sides)
