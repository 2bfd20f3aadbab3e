"""The paper's own formulas, by name."""

import sympy
from sympy import E, log, sqrt

from bandit_theory.model.notation import SumOverGaps, gap
from bandit_theory.symbolic.functions import Phi
from bandit_theory.symbolic.numbers import as_formula


def etc_error(h: sympy.Expr, gap: sympy.Expr) -> sympy.Expr:
    """Return (7), the chance that explore-then-commit picks the worse of two Gaussian arms.

    Parameters
    ----------
    h
        The pulls of each arm before the choice.
    gap
        The difference of the two means.

    Examples
    --------
    >>> etc_error(8, 0.5)
    Phi(-1)
    """
    return Phi(-as_formula(gap) * sqrt(as_formula(h) / 2))


def etc_reward(n: sympy.Expr, h: sympy.Expr, best: sympy.Expr, gap: sympy.Expr) -> sympy.Expr:
    """Return (6), the expected reward of explore-then-commit on two Gaussian arms.

    Parameters
    ----------
    n
        The horizon.
    h
        The pulls of each arm before the choice, at most n/2.
    best, gap
        The larger mean, and the difference of the two.

    Examples
    --------
    >>> etc_reward(100, 8, 1, 0.5)
    96 - 42*Phi(-1)
    """
    n, h, best, gap = map(as_formula, (n, h, best, gap))
    return best * n - gap * (h + etc_error(h, gap) * (n - 2 * h))


def softelim_bound(n: sympy.Expr) -> sympy.Expr:
    """Return Theorem 4's bound on the regret of SoftElim with w = √8.

    Parameters
    ----------
    n
        The horizon.

    Examples
    --------
    >>> softelim_bound(1000)
    Sum((1 + 2*E)*(Delta[i] + 16*log(1000)/Delta[i]) + 5*Delta[i], (i, 2, K))
    """
    return SumOverGaps((2 * E + 1) * (16 * log(as_formula(n)) / gap + gap) + 5 * gap)
