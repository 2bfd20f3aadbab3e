"""The concentration inequalities of regret proofs, each with its hypotheses and its source."""

from dataclasses import replace
from typing import Any

from sympy import sqrt

from bandit_theory.formula.functions import kl
from bandit_theory.formula.relations import Relation
from bandit_theory.workbench.inputs import read_formula
from bandit_theory.workbench.tails import Inequality, TailBound, a, b, epsilon, level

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
