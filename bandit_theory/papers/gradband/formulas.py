"""The paper's own formulas, by name."""

import sympy
from sympy import E, log, sqrt

from bandit_theory.evaluate.point.enclose import holds
from bandit_theory.formula.numbers import as_formula
from bandit_theory.logic.sequents import Problem
from bandit_theory.runtime.errors import InputError
from bandit_theory.vocabulary import Phi, Relation, SumOverGaps, gap
from bandit_theory.workbench.answers import Answer, confirm
from bandit_theory.workbench.inputs import read_formula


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


def etc_best_h(n: int, gap: sympy.Expr) -> Answer:
    """Return the h with the largest explore-then-commit reward, on two Gaussian arms.

    The reward is concave (Theorem 1), so an h that beats its neighbours is the best. The prover
    checks that it does.

    Parameters
    ----------
    n, gap
        The horizon and the difference of the means, as numbers: there is no closed form.

    Examples
    --------
    >>> best = etc_best_h(1000, 0.5)
    >>> best.formula, best.checked
    (38, True)
    """
    horizon, gap = read_formula(n), read_formula(gap)
    if not (horizon.is_Integer and horizon >= 2 and gap.is_number and gap.is_positive):
        raise InputError(f"n={n} and gap={gap} must be an integer from 2 on and a positive number")

    def beats(h: int, other: int) -> Relation:
        return Relation(etc_reward(horizon, h, 0, gap), ">=", etc_reward(horizon, other, 0, gap))

    low, high = 1, int(horizon) // 2
    while low < high:
        middle = (low + high) // 2
        low, high = (low, middle) if holds(beats(middle, middle + 1), {}) else (middle + 1, high)
    rivals = [each for each in (low - 1, low + 1) if 1 <= each <= horizon // 2] or [low]
    return confirm(sympy.Integer(low), [Problem(beats(low, each)) for each in rivals])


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
