"""The concentration inequalities of regret proofs, solved for probability, radius or sample size.

Each inequality is cited. What the prover checks is the algebra of solving it.
"""

from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

import sympy
from sympy import exp, log, sqrt

from bandit_theory.claims.findings import Evidence, Finding, Verdict
from bandit_theory.evaluate.point.enclose import Undefined, holds
from bandit_theory.formula.functions import kl
from bandit_theory.formula.relations import Relation, as_relation
from bandit_theory.formula.substitute import on_sides
from bandit_theory.runtime.errors import InputError
from bandit_theory.workbench.answers import Answer, confirm
from bandit_theory.workbench.inputs import Context, put, read_formula, unused

_n, epsilon, _delta, level, a, b = sympy.symbols("n epsilon delta L a b")
_at_least_one, _positive = Relation(_n, ">=", 1), Relation(epsilon, ">", 0)
_a_probability = (Relation(_delta, ">", 0), Relation(_delta, "<", 1))


@dataclass(frozen=True)
class Inequality:
    """P(deviation ≥ ε) ≤ exp(−n·rate(ε)), in the parameters a and b."""

    name: str
    assumes: str
    source: str
    rate: sympy.Expr
    radius: sympy.Expr
    """An ε at which the rate is at least L."""
    needs: tuple[Relation, ...]


_HOEFFDING = Inequality(
    "Hoeffding's inequality",
    "The samples are independent, and each lies in an interval of the given width.",
    "Hoeffding, 1963",
    rate=2 * epsilon**2 / a**2,
    radius=a * sqrt(level / 2),
    needs=(Relation(a, ">", 0),),
)
_MAXIMAL = replace(
    _HOEFFDING,
    name="Hoeffding's maximal inequality",
    assumes=f"{_HOEFFDING.assumes} The event is that some partial sum, of k ≤ n samples, is n·ε "
    "or more above its expectation.",
)
_BERNSTEIN = Inequality(
    "Bernstein's inequality",
    "The samples are independent, with at most the given variance, and each is within the given "
    "bound of its expectation.",
    "Bernstein",
    rate=epsilon**2 / (2 * a + 2 * b * epsilon / 3),
    radius=sqrt(2 * a * level) + 2 * b * level / 3,
    needs=(Relation(a, ">=", 0), Relation(b, ">", 0)),
)
_CHERNOFF = Inequality(
    "The Chernoff bound",
    "The samples are independent, lie in [0, 1] and have the given mean.",
    "Hoeffding, 1963",
    rate=kl(a + epsilon, a),
    radius=sqrt(2 * a * level) + 2 * level,
    needs=(Relation(a, ">", 0), Relation(a, "<", 1), Relation(a + epsilon, "<=", 1)),
)
_SUB_GAUSSIAN = Inequality(
    "The sub-Gaussian tail bound",
    "The samples are independent and sub-Gaussian, with the given scale.",
    "the Cramér–Chernoff method",
    rate=epsilon**2 / (2 * a**2),
    radius=a * sqrt(2 * level),
    needs=(Relation(a, ">", 0),),
)


@dataclass(frozen=True, repr=False)
class TailBound:
    """A bound on the chance that the mean of n samples is ε or more above its expectation."""

    _inequality: Inequality
    _parameters: Mapping[sympy.Symbol, sympy.Expr]
    sides: int

    def __post_init__(self) -> None:
        if self.sides not in (1, 2):
            raise InputError(f"sides={self.sides!r} is neither 1 nor 2")
        for each in self._inequality.needs:
            self._is_open(put(each, self._parameters), Context())

    def __repr__(self) -> str:
        return f"{self._inequality.name}: {self.probability(_n, epsilon).formula}. {self.assumes}"

    @property
    def assumes(self) -> str:
        """What the samples must be, and the event that is bounded."""
        both = " Deviations on both sides count." if self.sides == 2 else ""
        return self._inequality.assumes + both

    def probability(self, samples: Any, radius: Any, *, given: Any = ()) -> Answer:
        """Return the bound itself, which is cited and not proved.

        Parameters
        ----------
        samples, radius
            n and ε.
        given
            Hypotheses. The answer carries each further one that it needs.

        Examples
        --------
        >>> from bandit_theory.workbench import hoeffding
        >>> hoeffding().probability("n", "Delta/2").formula
        exp(-Delta**2*n/2)
        """
        inequality = self._inequality
        finding = Finding(
            Verdict.CITED, inequality.name, (Evidence.CITATION,), rests_on=(inequality.source,)
        )
        bound = self.sides * exp(-_n * inequality.rate)
        general = Answer(bound, (), (_at_least_one, _positive, *inequality.needs), finding)
        return self._at(general, {_n: samples, epsilon: radius}, given)

    def radius(self, samples: Any, delta: Any, *, given: Any = ()) -> Answer:
        """Return a radius that the mean passes with probability at most delta.

        Parameters
        ----------
        samples, delta
            n, and the probability.
        given
            Hypotheses. The answer carries each further one that it needs.

        Examples
        --------
        >>> from bandit_theory.workbench import hoeffding
        >>> hoeffding().radius("s", "t^-4", given="t > 1").formula
        sqrt(2)*sqrt(log(t)/s)
        """
        # What is proved for any positive L holds for this one, which the hypotheses keep positive.
        chosen, proved = {level: log(self.sides / _delta) / _n}, _radius(self._inequality)
        kept = [
            each.replace(chosen) for each in map(as_relation, proved.given) if each.lhs != level
        ]
        general = replace(
            proved,
            formula=proved.formula.xreplace(chosen),
            statements=tuple(each.replace(chosen) for each in proved.statements),
            given=(_at_least_one, *_a_probability, *kept),
        )
        return self._at(general, {_n: samples, _delta: delta}, given)

    def sample_size(self, radius: Any, delta: Any, *, given: Any = ()) -> Answer:
        """Return the samples after which the mean passes a radius with probability at most delta.

        Parameters
        ----------
        radius, delta
            ε, and the probability.
        given
            Hypotheses. The answer carries each further one that it needs.

        Examples
        --------
        >>> from bandit_theory.workbench import hoeffding
        >>> hoeffding(sides=2).sample_size(0.1, 0.05).formula
        ceiling(50*log(40))
        """
        general = _size(self._inequality, self.sides)
        return self._at(general, {epsilon: radius, _delta: delta}, given)

    def _at(self, general: Answer, arguments: dict[sympy.Symbol, Any], given: Any) -> Answer:
        """Return a special case of what was proved for all values, with its hypotheses."""
        context = Context.read(given)
        values = {name: read_formula(value) for name, value in arguments.items()}
        values |= self._parameters
        for unknown in {_n, epsilon} - values.keys():
            values[unknown] = unused(unknown.name, *values.values(), *context.given)
        needs = [
            each
            for each in map(as_relation, general.given)
            if self._is_open(put(each, values), context)
        ]

        def special(formula: sympy.Expr) -> sympy.Expr:
            if isinstance(formula, sympy.ceiling):
                # sympy would round by floats.
                return sympy.ceiling(special(formula.args[0]), evaluate=False)
            return formula.xreplace(values).replace(log, lambda inner: _log(inner, context))

        carried = context.assuming(*(on_sides(each, special) for each in needs))
        if context.given:
            carried.require_satisfiable()
        return replace(
            general,
            formula=special(general.formula),
            statements=tuple(on_sides(each, special) for each in general.statements),
            given=carried.given,
            remark=f"{self.assumes} ({self._inequality.source})",
        )

    def _is_open(self, hypothesis: Relation, context: Context) -> bool:
        """Whether a hypothesis must still be carried. One that is plainly false is an error."""
        if hypothesis.lhs.is_number and hypothesis.rhs.is_number:
            with suppress(Undefined):
                if (truth := holds(hypothesis, {})) is not False:
                    return truth is None
            raise InputError(f"{self._inequality.name} needs {hypothesis}, which is false")
        return not context.proves(hypothesis)


def _log(argument: sympy.Expr, context: Context) -> sympy.Expr:
    """Return a logarithm, with the exponent outside if the base is shown to be positive."""
    if argument.is_Pow and context.proves(Relation(argument.base, ">", 0)):
        return argument.exp * log(argument.base)
    return log(argument)


@cache
def _radius(inequality: Inequality) -> Answer:
    beyond = Relation(epsilon, ">=", inequality.radius)
    context = Context((Relation(level, ">", 0), *inequality.needs, beyond))
    return confirm(inequality.radius, [context.problem(inequality.rate, ">=", level)])


@cache
def _size(inequality: Inequality, sides: int) -> Answer:
    size = sympy.ceiling(log(sides / _delta) / inequality.rate)
    context = Context((_positive, *_a_probability, *inequality.needs, Relation(_n, ">=", size)))
    return confirm(size, [context.problem(sides * exp(-_n * inequality.rate), "<=", _delta)])


def hoeffding(width: Any = 1, *, sides: int = 1) -> TailBound:
    """Return Hoeffding's inequality, for samples in an interval of that width.

    Parameters
    ----------
    width
        The length of the interval that holds each sample.
    sides
        1 for the upper tail, or 2 for both.

    Examples
    --------
    >>> hoeffding(width=2, sides=2).probability("n", "x").formula
    2*exp(-n*x**2/2)
    """
    return TailBound(_HOEFFDING, {a: read_formula(width)}, sides)


def hoeffding_maximal(width: Any = 1, *, sides: int = 1) -> TailBound:
    """Return Hoeffding's bound for the largest of the first n partial sums, divided by n.

    Parameters
    ----------
    width, sides
        As for `hoeffding`.

    Examples
    --------
    >>> hoeffding_maximal().probability("n", "x/n").formula
    exp(-2*x**2/n)
    """
    return TailBound(_MAXIMAL, {a: read_formula(width)}, sides)


def bernstein(variance: Any, bound: Any = 1, *, sides: int = 1) -> TailBound:
    """Return Bernstein's inequality, for samples within a bound of their expectation.

    Parameters
    ----------
    variance
        An upper bound on each sample's variance.
    bound
        How far a sample can be from its expectation.
    sides
        1 for the upper tail, or 2 for both.

    Examples
    --------
    >>> bernstein("v").radius("n", "delta").formula
    sqrt(2)*sqrt(v*log(1/delta)/n) + 2*log(1/delta)/(3*n)
    """
    return TailBound(_BERNSTEIN, {a: read_formula(variance), b: read_formula(bound)}, sides)


def kl_chernoff(mean: Any) -> TailBound:
    """Return the Chernoff bound on the upper tail. For the lower tail, pass 1 − mean.

    The divergence has no closed inverse, so ``radius`` gives an explicit upper bound on it.

    Parameters
    ----------
    mean
        The expectation of each sample. The samples lie in [0, 1].

    Examples
    --------
    >>> kl_chernoff("mu").probability("n", "x").formula
    exp(-n*kl(mu + x, mu))
    """
    return TailBound(_CHERNOFF, {a: read_formula(mean)}, 1)


def sub_gaussian(scale: Any = 1, *, sides: int = 1) -> TailBound:
    """Return the tail bound for samples with E exp(λ(X − EX)) ≤ exp(λ²·scale²/2).

    Parameters
    ----------
    scale
        For normal samples, their standard deviation.
    sides
        1 for the upper tail, or 2 for both.

    Examples
    --------
    >>> sub_gaussian("sigma").sample_size("x", "delta").formula
    ceiling(2*sigma**2*log(1/delta)/x**2)
    """
    return TailBound(_SUB_GAUSSIAN, {a: read_formula(scale)}, sides)
