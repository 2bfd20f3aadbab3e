"""Theorem 2 (Section 3): the regret of Non-adaptive Unif-EBA."""

from sympy import ceiling, exp, log

from bandit_theory.papers.committing.formulas import round_cost, unif_eba_bound
from bandit_theory.papers.committing.notation import (
    R_N,
    Delta,
    T,
    conventions_definition,
    gamma,
    gap_sum,
    r_N,
    reg_definition,
    standing,
    stop,
    theta_star,
    unif_eba_definition,
)
from bandit_theory.vocabulary import (
    Claim,
    CommitRegret,
    Expectation,
    K,
    Step,
    SumOverGaps,
    equal,
    gap,
    policies,
)

Reg = CommitRegret(policies.unif_eba, T, gamma)
mean_N, mean_R, mean_r = (Expectation(policies.unif_eba, T, value) for value in (stop, R_N, r_N))
pulls = log(T) / Delta**2

experimenting = (1 - gamma) * theta_star / T * mean_N + gamma / T * mean_R
committed = (T - mean_N) / T * mean_r
lower_order = (1 - gamma) * theta_star + gap_sum / K * (gamma + 1)
collected = K / Delta**2 * (round_cost(gamma) + Delta**2 / log(T) * lower_order) * log(T) / T

theorem_2 = Claim(
    "committing/theorem-2",
    title="Regret of Non-adaptive Unif-EBA",
    given=standing,
    states=Reg <= unif_eba_bound(T, gamma),
    proof=[
        Step("rounding", ceiling(pulls) <= 1 + pulls),
        Step("length", mean_N <= K * (pulls + 1), uses=["rounding"]),
        Step("cumulative", mean_R <= gap_sum * (pulls + 1), uses=["rounding"]),
        Step(
            "simple.1",
            mean_r <= SumOverGaps(gap * exp(-(gap**2) * pulls)),
            uses=["committing/result-6a"],
        ),
        Step("simple.2", SumOverGaps(gap * exp(-(gap**2) * pulls)) <= gap_sum / T),
        Step("simple", mean_r <= gap_sum / T, uses=["simple.1", "simple.2"], follows=True),
        Step("total.1", equal(Reg, experimenting + committed)),
        Step(
            "experimenting",
            experimenting <= K * round_cost(gamma) * (pulls + 1) / T,
            uses=["length", "cumulative"],
            follows=True,
        ),
        Step("committed", committed <= gap_sum / T, uses=["simple"], follows=True),
        Step(
            "total.2",
            experimenting + committed <= collected,
            uses=["experimenting", "committed"],
            follows=True,
        ),
        Step("total.3", collected <= unif_eba_bound(T, gamma)),
    ],
    sweep=(T, {T: [10**k for k in range(1, 10)], gamma: 0.75, "means": (0.6, 0.4)}),
    definitions=[reg_definition, unif_eba_definition, conventions_definition],
)
