"""The proof of Theorem 4, from the simple regret to the end: which arm SEC1 commits to."""

import sympy
from sympy import E, Eq, Limit, Rational, Sum, log, oo

from bandit_theory.claims.claim import Step, links
from bandit_theory.formula.relations import equal
from bandit_theory.model.events import ExitPhase
from bandit_theory.model.notation import K, SumOverGaps, gap
from bandit_theory.model.quantities import CommitRegret
from bandit_theory.papers.committing.formulas import round_cost, sec1_bound, sec1_remainder
from bandit_theory.papers.committing.notation import (
    Delta,
    T,
    gamma,
    gap_sum,
    i,
    n,
    stop,
    theta_star,
)
from bandit_theory.papers.committing.sec1 import (
    N_s,
    P,
    P_k,
    P_r,
    alpha,
    early_rounds,
    late,
    late_rounds,
    mean_N,
    mean_R,
    mean_r,
    q,
    run,
    switch,
)
from bandit_theory.papers.committing.theorem_4_stopping import bound_6, root_T, short_run, survival

x = sympy.Symbol("x")
Reg = CommitRegret(run, T, gamma)


def over_arms_and_rounds(chance: sympy.Expr) -> sympy.Expr:
    return SumOverGaps(Sum(gap * chance, (n, 1, T)))


commits = stop < T
"""A run that reaches the horizon has no stopping time, and keeps no arm."""
kept, rejected = ExitPhase(i) > n, ExitPhase(1) <= n
both = P_k(i, n) * P_r(n)
whole = SumOverGaps(gap * Sum(both, (n, 1, T)))
in_two = SumOverGaps(gap * (Sum(both, early_rounds) + Sum(both, late_rounds)))

late_rejection = 1 / T**2 + 2 * root_T / (1 - q)
per_arm = (3 + 2 * (1 - q) ** 2 / Delta**2) / (T * (1 - q) ** 2)
bound_9 = gap_sum * per_arm

scale = K * log(T) / (Delta**2 * T)
weight = Delta**2 / ((1 - q) ** 2 * log(T))
combined = scale * (
    round_cost(gamma)
    + weight * (1 - gamma) * theta_star * (K - 1) * (1 - q)
    + weight * gamma * (K - 1) / K * gap_sum * (1 - q)
    + weight / K * gap_sum * (3 + 2 / Delta**2 * (1 - q) ** 2)
)
loosened = scale * (round_cost(gamma) + weight * ((K - 1) + 3 + 2 / Delta**2 * (1 - q) ** 2))
before_commitment = ((1 - gamma) * theta_star * K * mean_N + gamma * mean_R) / T


steps = [
    *links(
        "simple",
        mean_r,
        "==",
        SumOverGaps(gap * P((ExitPhase(i) > N_s) & commits)),
        "==",
        over_arms_and_rounds(P(kept & Eq(N_s, n) & commits)),
        "<=",
        over_arms_and_rounds(P(kept & rejected)),
        "==",
        over_arms_and_rounds(P(kept) * P(rejected)),
        "==",
        whole,
        cases=[short_run],
    ),
    Step("simple.6", equal(whole, in_two), given=[switch < T], cases=[short_run]),
    Step(
        "late-term",
        survival * bound_6 <= survival * late_rejection,
        given=late,
        uses=["eq-6", "kept"],
        note="Applying (6) to a term of the second sum, to get its form in (9).",
    ),
    Step("logarithm", log(x) <= x ** (1 / E), given=[x > 0]),
    *links(
        "eq-9",
        in_two,
        "<=",
        SumOverGaps(
            gap * (Sum(2 / T**2, early_rounds) + Sum(survival * late_rejection, late_rounds))
        ),
        "<=",
        SumOverGaps(gap * (2 * alpha * log(T) / T**2 + root_T / (1 - q) * late_rejection)),
        "<=",
        gap_sum
        * (
            2 / Delta**2 * T ** (-2 + 1 / E) + T ** Rational(-5, 2) / (1 - q) + 2 / T / (1 - q) ** 2
        ),
        "<=",
        bound_9,
        uses=["eq-5", "late-term", "logarithm"],
        cases=[short_run],
    ),
    Step(
        "eq-9",
        mean_r <= bound_9,
        uses=[*(f"simple.{k}" for k in range(1, 7)), *(f"eq-9.{k}" for k in range(1, 5))],
    ),
    Step(
        "split",
        Reg <= before_commitment + mean_r,
        note="The definition of Reg, with at most K pulls a round.",
    ),
    Step("total.1", Reg <= combined, uses=["eq-7", "eq-8", "eq-9", "split"], follows=True),
    Step("total.2", combined <= loosened),
    Step("total.3", equal(loosened, sec1_bound(T, gamma))),
    Step("b-vanishes", equal(Limit(sec1_remainder(x), x, oo), 0)),
]
