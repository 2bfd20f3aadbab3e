"""The proof of Theorem 4, from (5) to (8): how long SEC1 experiments."""

from sympy import Abs, Eq, Rational, Sum, exp, log, symbols

from bandit_theory.claims.claim import Step, links
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.formula.relations import equal
from bandit_theory.model.events import ExitPhase
from bandit_theory.model.notation import K, gap
from bandit_theory.model.quantities import Probability
from bandit_theory.papers.committing.notation import (
    Delta,
    T,
    gamma,
    gap_sum,
    i,
    n,
    suboptimal,
    theta,
    theta_star,
)
from bandit_theory.papers.committing.sec1 import (
    N_s,
    P,
    P_iid,
    P_k,
    P_r,
    S,
    all_others_rejected,
    alpha,
    band_h,
    early,
    eps_1,
    eps_2,
    fixed_band,
    from_switch,
    j,
    late,
    late_rounds,
    mean_N,
    mean_R,
    others_kept,
    q,
    switch,
)

# The last links of (5) and (6) put in the constants. They keep them as symbols, or sympy would
# work those links out before any checker saw them.
a, e_1, e_2 = symbols("alpha epsilon_1 epsilon_2")
constants = [equal(a, alpha), equal(e_1, eps_1), equal(e_2, eps_2)]

root_T = T ** Rational(-1, 2)
ratio = exp(-2 * eps_2**2)

first_exits = P_r(switch) + Sum(P(Eq(ExitPhase(1), j)), from_switch)
excursions = P_r(switch) + Sum(P_iid(j, Abs(S(1, j) - j * theta_star) > eps_2 * j), from_switch)
hoeffding = 2 / T**2 + Sum(2 * exp(-2 * eps_2**2 * j), from_switch)
series = 2 * exp(-2 * eps_2**2 * switch) / (1 - ratio)
in_powers = 2 * T ** (-2 * eps_1**2 / alpha) + 2 * T ** (-2 * eps_2**2 * alpha) / (1 - ratio)
bound_6 = 2 / T**2 + 2 * root_T / (1 - q)

survival = exp(-n * Delta**2 / 2)
tail_sum = Sum(P(N_s > n), (n, 1, T))
tail_bounds = switch + Sum((K - 1) * survival, late_rounds)
summed = switch + (K - 1) * T ** (-alpha * Delta**2 / 2) / (1 - q) * (1 - exp(-T * Delta**2 / 2))
simplified = log(T) / Delta**2 + (K - 1) / (1 - q) * root_T
bound_7 = log(T) / Delta**2 * (1 + Delta**2 * (K - 1) / ((1 - q) * log(T)))

strays = S(i, n) - n * gap - n * theta[i]

short_run = {"means": (0.7, 0.1), T: 24}
late_case = {"means": (0.6, 0.1), T: 30, n: 16, i: 2}
three_arms = {"means": (0.8, 0.2, 0.1), T: 30, n: 11, i: 3}

steps = [
    Step("kept-or-rejected", equal(P_k(1, n), 1 - P_r(n)), given=[Integers(n), n >= 1, n <= T]),
    *links(
        "eq-5",
        P_r(n),
        "==",
        Probability(fixed_band, T, ExitPhase(1) <= n),
        "<=",
        2 * exp(-2 * eps_1**2 * log(T) ** 2 / n),
        "<=",
        2 * exp(-2 * eps_1**2 * log(T) / alpha),
        given=early,
    ),
    Step("eq-5.4", equal(2 * exp(-2 * e_1**2 * log(T) / a), 2 / T**2), given=[early, constants]),
    Step(
        "eq-5",
        P_r(n) <= 2 / T**2,
        given=early,
        uses=["eq-5.1", "eq-5.2", "eq-5.3", "eq-5.4"],
        follows=True,
    ),
    *links(
        "eq-6",
        P_r(n),
        "<=",
        first_exits,
        "==",
        excursions,
        "<=",
        hoeffding,
        "==",
        2 / T**2 + series * (1 - exp(-2 * eps_2**2 * (n - switch))),
        "<=",
        in_powers,
        given=late,
        uses=["eq-5"],
        cases=[late_case],
    ),
    Step(
        "eq-6.6",
        equal(
            2 * T ** (-2 * e_1**2 / a) + 2 * T ** (-2 * e_2**2 * a) / (1 - exp(-2 * e_2**2)),
            bound_6,
        ),
        given=[late, constants],
    ),
    Step("eq-6", P_r(n) <= bound_6, given=late, uses=[f"eq-6.{k}" for k in range(1, 7)]),
    *links(
        "kept",
        P_k(i, n),
        "==",
        Probability(band_h, T, ExitPhase(i) > n),
        "<=",
        P_iid(n, Abs(S(i, n) - n * theta_star) <= eps_2 * n),
        "==",
        P_iid(n, (-eps_2 * n <= strays) & (strays <= eps_2 * n)),
        "<=",
        P_iid(n, S(i, n) - n * theta[i] >= n * (gap - eps_2)),
        "<=",
        survival,
        given=[suboptimal, late],
        cases=[late_case, three_arms],
    ),
    Step(
        "kept",
        P_k(i, n) <= survival,
        given=[suboptimal, late],
        uses=[f"kept.{k}" for k in range(1, 6)],
        follows=True,
    ),
    Step("any-kept", P(others_kept >= 1) <= (K - 1) * survival, given=late, uses=["kept"]),
    *links(
        "stopped",
        P(N_s <= n),
        ">=",
        P(all_others_rejected),
        ">=",
        1 - (K - 1) * survival,
        given=late,
        uses=["any-kept"],
    ),
    Step("running", P(N_s > n) <= (K - 1) * survival, given=late, uses=["stopped.1", "stopped.2"]),
    *links(
        "eq-7",
        mean_N,
        "==",
        tail_sum,
        "<=",
        tail_bounds,
        "==",
        summed,
        "<=",
        simplified,
        "<=",
        bound_7,
        uses=["running"],
        cases=[short_run],
    ),
    Step("eq-7", mean_N <= bound_7, uses=[f"eq-7.{k}" for k in range(1, 6)]),
    Step("eq-8", mean_R <= gamma * gap_sum * bound_7, uses=["eq-7"]),
]
