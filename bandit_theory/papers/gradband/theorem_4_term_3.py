"""Appendix C.4: the rounds in which arms 1 and i have both been pulled more than m times.

Each step that holds for any m is stated for any m, because the paper's m leaves its events
empty in short runs. Those with ``any-m`` in their id are the printed ones before m is chosen.
"""

from sympy import Eq, Sum, exp

from bandit_theory.claims.claim import Step, links
from bandit_theory.claims.statements import AllOf
from bandit_theory.formula.relations import equal
from bandit_theory.logic.hints import Have
from bandit_theory.model.events import Mean, Pulls
from bandit_theory.model.notation import gap, means
from bandit_theory.papers.gradband.notation import i, mu_1, n, s, t
from bandit_theory.papers.gradband.softelim import (
    E_1,
    E_i,
    P,
    T,
    any_m,
    eq_12,
    fixed_arm,
    fixed_round,
    gamma,
    m,
    muhat,
    muhat_max,
    often_1,
    often_i,
    p,
    papers_gamma,
    papers_m,
    pulled,
    term_3,
)

both_often = P(pulled & often_i & often_1)
both_close = P(pulled & often_i & E_1 & E_i)
far_1, far_i = P(~E_1 & often_1), P(~E_i & often_i)
by_pulls_1 = Sum(P((mu_1 - Mean(1) >= gap / 4) & Eq(Pulls(1), s)), (s, m + 1, n))
by_pulls_i = Sum(P((Mean(i) - means[i] >= gap / 4) & Eq(Pulls(i), s)), (s, m + 1, n))
tail = n * exp(-2 * gap**2 / 16 * m)
weight_i = exp(-2 * gamma * (muhat_max - muhat[i]) ** 2 * T[i])
small = exp(-2 * gamma * gap**2 / 4 * m)

any_round = [fixed_round, any_m]
papers_round = [fixed_round, papers_m, papers_gamma]

# Cases in which the events can happen. The last has the paper's m, which needs a long run.
_ARM_2 = {i: 2, gamma: 0.125}
short_runs = [
    {"means": (0.7, 0.3), n: 16, t: 16, m: 4, **_ARM_2},
    {"means": (0.8, 0.5, 0.2), n: 9, t: 9, m: 2, **_ARM_2},
]
tail_below_one = [{"means": (0.95, 0.05), n: 44, t: 44, m: 38, **_ARM_2}]
papers_runs = [{"means": (0.99, 0.01), n: 78, t: 78, m: 73, **_ARM_2}]

steps = [
    *links(
        "close-means",
        both_often,
        "<=",
        P(pulled & often_i & E_1) + far_1,
        "<=",
        both_close + far_1 + far_i,
        given=any_round,
        cases=short_runs,
    ),
    Step("hoeffding-1.1", far_1 <= by_pulls_1, given=any_round, cases=short_runs),
    Step("hoeffding-1.2", by_pulls_1 < tail, given=any_round, cases=tail_below_one),
    Step("hoeffding-1.3", equal(tail, 1 / n), given=[fixed_arm, papers_m]),
    Step("hoeffding-i.1", far_i <= by_pulls_i, given=any_round, cases=short_runs),
    Step("hoeffding-i.2", by_pulls_i < tail, given=any_round, cases=tail_below_one),
    Step("hoeffding-i.3", equal(tail, 1 / n), given=[fixed_arm, papers_m]),
    Step(
        "tails-any-m",
        AllOf(far_1 < tail, far_i < tail),
        given=any_round,
        uses=["hoeffding-1.1", "hoeffding-1.2", "hoeffding-i.1", "hoeffding-i.2"],
        follows=True,
        note="Not displayed: the first two links of each chain, joined.",
    ),
    Step(
        "two-tails",
        both_often <= both_close + 2 / n,
        given=papers_round,
        uses=["close-means.1", "close-means.2", "tails-any-m"],
        follows=True,
        hints=[Have(tail <= 1 / n)],
        note="Derived from the value of m, without the last link of either chain.",
    ),
    Step(
        "means-apart",
        muhat[1] - muhat[i] >= gap / 2,
        given=[fixed_arm, muhat[1] > mu_1 - gap / 4, muhat[i] < means[i] + gap / 4],
    ),
    Step(
        "eq-12",
        muhat_max - muhat[i] >= gap / 2,
        given=[fixed_arm, eq_12, muhat[1] - muhat[i] >= gap / 2],
        uses=["means-apart"],
        note="Equation (12) defines the largest empirical mean. This is what is drawn from it.",
    ),
    Step("eq-13.1", p(i) <= weight_i, given=[fixed_arm, eq_12, gamma > 0], uses=["eq-12"]),
    Step(
        "eq-13.2",
        weight_i <= small,
        given=[fixed_arm, any_m, gamma > 0, muhat_max - muhat[i] >= gap / 2, T[i] > m],
        uses=["eq-12"],
    ),
    Step("eq-13.3", small <= n ** (-8 * gamma), given=[fixed_arm, papers_m, gamma > 0]),
    Step(
        "rarely-pulled-any-m",
        both_close <= small,
        given=[any_round, papers_gamma],
        cases=[*short_runs, *papers_runs],
        uses=["eq-13.1", "eq-13.2"],
        note="Not displayed: (13), averaged over the histories in which it holds.",
    ),
    Step(
        "eq-14",
        term_3 <= n ** (1 - 8 * gamma) + 2,
        given=[fixed_arm, papers_m, papers_gamma],
        uses=["two-tails", "rarely-pulled-any-m", "eq-13.3"],
        follows=True,
    ),
]
