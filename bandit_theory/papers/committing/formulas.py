"""The paper's bounds by name.

Each takes numbers or formulas, and returns a formula in K, the best mean and the gaps.
"""

import sympy
from sympy import Max, Min, exp, floor, log, sqrt

from bandit_theory.formula.numbers import as_formula
from bandit_theory.papers.committing.notation import Delta, gap_sum, i, theta, theta_star
from bandit_theory.vocabulary import K, SumOverGaps, gap, kl

lai_robbins_constant = SumOverGaps(gap / kl(theta[i], theta_star))
"""The constant of Result 1, with the true Bernoulli divergence."""

ucb_constant = SumOverGaps(8 / gap)
"""The constant of Result 5 and of Theorem 6."""


def minimax_simple_regret_bound(n: sympy.Expr) -> sympy.Expr:
    """Return Result 4's lower bound on the simple regret. It needs n ≥ K.

    Examples
    --------
    >>> minimax_simple_regret_bound(100)
    sqrt(K)/200
    """
    return sqrt(K / as_formula(n)) / 20


def unif_simple_regret_bound(n: sympy.Expr) -> sympy.Expr:
    """Return Result 6's bound on the simple regret of [Unif, EBA].

    Examples
    --------
    >>> unif_simple_regret_bound(10 * K)
    Sum(exp(-10*Delta[i]**2)*Delta[i], (i, 2, K))
    """
    return SumOverGaps(gap * exp(-(gap**2) * floor(as_formula(n) / K)))


def ucb_simple_regret_bound(n: sympy.Expr) -> sympy.Expr:
    """Return Result 6's bound on the simple regret of [UCB, MPA].

    Examples
    --------
    >>> ucb_simple_regret_bound(102).subs(K, 2)
    1/1250
    """
    return K**3 / (as_formula(n) - K) ** 2


def unif_eba_bound(T: sympy.Expr, gamma: sympy.Expr) -> sympy.Expr:
    """Return Theorem 2's bound on the Reg of Non-adaptive Unif-EBA.

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.notation import instance_point
    >>> from bandit_theory.evaluate.point.enclose import enclose
    >>> round(float(enclose(unif_eba_bound(1000, 0.75), instance_point(Instance([0.7, 0.3])))), 4)
    0.0321
    """
    T, gamma = as_formula(T), as_formula(gamma)
    return K / Delta**2 * (round_cost(gamma) + 2 * Delta**2 / log(T)) * log(T) / T


def round_cost(gamma: sympy.Expr) -> sympy.Expr:
    """Return the mean loss of an experimental pull, when all arms are pulled in turn.

    Examples
    --------
    >>> round_cost(0)
    mu_star
    """
    gamma = as_formula(gamma)
    return (1 - gamma) * theta_star + gamma / K * gap_sum


def sec1_remainder(T: sympy.Expr) -> sympy.Expr:
    """Return the term b of Theorem 4.

    Examples
    --------
    >>> round(float(sec1_remainder(1000).subs({K: 2, Delta: 1})), 2)
    4.03
    """
    return (2 + Delta**2 * (K + 2) / (1 - exp(-(Delta**2) / 2)) ** 2) / log(as_formula(T))


def sec1_bound(T: sympy.Expr, gamma: sympy.Expr) -> sympy.Expr:
    """Return Theorem 4's bound on the Reg of SEC1. It needs ``fallback="best"``.

    Examples
    --------
    >>> sorted(map(str, sec1_bound(1000, 0.75).free_symbols))
    ['Delta', 'K', 'mu_star']
    """
    T = as_formula(T)
    return K / Delta**2 * (round_cost(gamma) + sec1_remainder(T)) * log(T) / T


def sc_ucb_bound(T: sympy.Expr, gamma: sympy.Expr) -> sympy.Expr:
    """Return Theorem 5's bound on the Reg of SC-UCB. It needs every gap above √(e/T).

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.notation import instance_point
    >>> from bandit_theory.evaluate.point.enclose import enclose
    >>> round(float(enclose(sc_ucb_bound(100, 0.75), instance_point(Instance([0.5, 0.49])))), 2)
    -680.59
    """
    T, gamma = as_formula(T), as_formula(gamma)
    cost, logarithm = gamma * gap + (1 - gamma) * theta_star, log(T * gap**2)
    return SumOverGaps(cost / gap**2 * logarithm / T * (32 + (gap**2 + 96) / logarithm))


def pull_share(delta: sympy.Expr) -> sympy.Expr:
    """Return a σ for Lemma 1. The paper names none, so this one is ours.

    Examples
    --------
    >>> pull_share(1)
    (6 - 4*sqrt(2))/(2*K)
    """
    return (6 - 4 * sqrt(2)) / (2 * K) ** as_formula(delta)


def ucb_poly_simple_regret_bound(n: sympy.Expr, delta: sympy.Expr, sigma: sympy.Expr) -> sympy.Expr:
    """Return Theorem 6's bound on the simple regret, with χ over the suboptimal arms.

    Examples
    --------
    >>> ucb_poly_simple_regret_bound(100, 0.5, 0.2)
    2*exp(-Delta**2)*Sum(Delta[i], (i, 2, K))
    """
    chi = as_formula(sigma) / 2 * Delta**2
    return 2 * gap_sum * exp(-chi * as_formula(n) ** as_formula(delta))


def trade_off(
    y: sympy.Expr, N: sympy.Expr, T: sympy.Expr, C1: sympy.Expr, C2: sympy.Expr, C3: sympy.Expr
) -> sympy.Expr:
    """Return Theorem 7's F at y = N^δ: the cost of experimenting, plus that of a wrong choice.

    Examples
    --------
    >>> trade_off(1, 10, 20, 1, 1, 1)
    1/20 + exp(-1)/2
    """
    y, N, T, C1, C2, C3 = map(as_formula, (y, N, T, C1, C2, C3))
    return C1 * y / T + (T - N) / T * C2 * exp(-C3 * y)


def projected(value: sympy.Expr, low: sympy.Expr, high: sympy.Expr) -> sympy.Expr:
    """Return the nearest point of [low, high].

    Examples
    --------
    >>> projected(2, 0, 1).doit()
    1
    """
    return Min(high, Max(low, value, evaluate=False), evaluate=False)


def best_exploration(
    N: sympy.Expr, T: sympy.Expr, C1: sympy.Expr, C2: sympy.Expr, C3: sympy.Expr
) -> sympy.Expr:
    """Return the y in [1, N] at which ``trade_off`` is least.

    Examples
    --------
    >>> best_exploration(10, 110, 1, 1, 1).doit()
    log(100)
    """
    N, T, C1, C2, C3 = map(as_formula, (N, T, C1, C2, C3))
    return projected(log(C2 * C3 * (T - N) / C1) / C3, 1, N)
