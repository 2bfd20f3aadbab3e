"""Appendix C.5: the rounds in which arm i has been pulled more than m times, and arm 1 has not."""

from sympy import E as e
from sympy import Eq, Mul, Pow, Rational, Sum, exp, floor, oo, sqrt

from bandit_theory.claims.claim import Step, links
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.relations import equal
from bandit_theory.logic.hints import Have
from bandit_theory.model.events import Arm, Chance, Mean, Pulls
from bandit_theory.model.notation import gap, means
from bandit_theory.papers.gradband.notation import i, mu_1, n, s
from bandit_theory.papers.gradband.softelim import (
    E,
    E_i,
    P,
    T,
    after_s_pulls,
    any_m,
    ell,
    eq_12,
    fixed_arm,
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
    sum_E,
    term_2,
)
from bandit_theory.papers.gradband.theorem_4_term_3 import (
    any_round,
    far_i,
    papers_round,
    short_runs,
    small,
    tail,
    weight_i,
)

neglected = often_i & ~often_1
pulled_while_neglected = P(pulled & neglected)
pulled_and_close = P(pulled & neglected & E_i)
chance_i = E(Chance(i) * Indicator(neglected & E_i))

weight_1 = exp(-2 * gamma * (muhat_max - muhat[1]) ** 2 * T[1])
odds = exp(2 * gamma * (mu_1 - muhat[1]) ** 2 * T[1])
one_round = [fixed_arm, eq_12, gamma > 0, T[1] >= 1, T[i] >= 1]

random_odds = exp(2 * gamma * (mu_1 - Mean(1)) ** 2 * Pulls(1))
chance_1 = E(random_odds * Chance(1) * Indicator(~often_1))
on_pulling_1 = random_odds * Indicator(Eq(Arm(), 1) & ~often_1)

fixed_pulls = [Integers(s), s >= 1, papers_gamma]
deviation = abs(mu_1 - Mean(1))
moment = after_s_pulls(exp(2 * gamma * (mu_1 - Mean(1)) ** 2 * s))
in_shell = Indicator(((ell + 1) / sqrt(s) > deviation) & (deviation >= ell / sqrt(s)))
beyond = Indicator(deviation >= ell / sqrt(s))
# The paper sums to infinity. A deviation is at most 1, so the terms after these are zero.
shells = (ell, 0, floor(sqrt(s)))
series_term = exp(2 * gamma * (ell + 1) ** 2 - 2 * ell**2)
series_bound = exp(Rational(1, 4)) + Sum(2**-ell, (ell, 1, oo))

steps = [
    Step(
        "close-mean-any-m",
        pulled_while_neglected <= pulled_and_close + far_i,
        given=any_round,
        cases=short_runs,
    ),
    Step(
        "close-mean.1",
        pulled_while_neglected <= pulled_and_close + 1 / n,
        given=papers_round,
        uses=["close-mean-any-m", "tails-any-m"],
        follows=True,
        hints=[Have(tail <= 1 / n)],
    ),
    Step(
        "close-mean.2",
        equal(pulled_and_close + 1 / n, chance_i + 1 / n),
        given=any_round,
        cases=short_runs,
    ),
    Step(
        "first-case",
        muhat_max - muhat[i] >= gap / 2,
        given=[fixed_arm, muhat_max > mu_1 - gap / 4, muhat[i] < means[i] + gap / 4],
        note="This is what (13) needs.",
    ),
    *links(
        "eq-15",
        p(i),
        "==",
        Mul(weight_i, Pow(weight_1, -1, evaluate=False), p(1), evaluate=False),
        "<=",
        odds * p(1),
        given=[one_round, muhat_max <= mu_1 - gap / 4],
    ),
    Step(
        "either-case",
        p(i) <= odds * p(1) + n ** (-8 * gamma),
        given=[one_round, papers_m, T[i] > m, muhat[i] < means[i] + gap / 4],
        uses=["first-case", "eq-13.1", "eq-13.2", "eq-13.3", "eq-15.1", "eq-15.2"],
    ),
    Step(
        "swap-arms-any-m",
        chance_i <= chance_1 + small,
        given=[any_round, papers_gamma],
        cases=short_runs,
        uses=["either-case"],
    ),
    Step(
        "swap-arms.1",
        chance_i <= chance_1 + n ** (-8 * gamma),
        given=papers_round,
        uses=["swap-arms-any-m", "eq-13.3"],
        follows=True,
    ),
    Step(
        "swap-arms.2",
        equal(chance_1 + n ** (-8 * gamma), E(on_pulling_1) + n ** (-8 * gamma)),
        given=[any_round, papers_gamma],
        cases=short_runs,
    ),
    Step(
        "rounds-to-pulls",
        sum_E(on_pulling_1) <= Sum(moment, (s, 1, m)),
        given=[any_m, papers_gamma],
        cases=short_runs,
    ),
    *links(
        "peeling",
        moment,
        "<=",
        Sum(after_s_pulls(in_shell) * exp(2 * gamma * (ell + 1) ** 2), shells),
        "<=",
        Sum(after_s_pulls(beyond) * exp(2 * gamma * (ell + 1) ** 2), shells),
        "<=",
        2 * Sum(series_term, (ell, 0, oo)),
        given=fixed_pulls,
    ),
    Step(
        "series-converges",
        series_term <= exp(4 / (1 - gamma) - (1 - gamma) * ell),
        given=[gamma > 0, gamma < 1, Integers(ell), ell >= 0],
        note="The text says that the series is bounded for any γ < 1. Here is a geometric "
        "series above it.",
    ),
    *links(
        "series",
        Sum(series_term.subs(gamma, Rational(1, 8)), (ell, 0, oo)),
        "<=",
        series_bound,
        "<=",
        e,
    ),
    Step(
        "moment",
        moment <= 2 * e,
        given=fixed_pulls,
        uses=["peeling.1", "peeling.2", "peeling.3", "series.1", "series.2"],
        follows=True,
        note="Not displayed: the two chains above, joined.",
    ),
    Step(
        "one-round",
        pulled_while_neglected <= E(on_pulling_1) + n ** (-8 * gamma) + 1 / n,
        given=papers_round,
        uses=["close-mean.1", "close-mean.2", "swap-arms.1", "swap-arms.2"],
        follows=True,
        note="Not displayed: the bounds for round t, joined.",
    ),
    Step(
        "all-rounds",
        term_2 <= sum_E(on_pulling_1) + n ** (1 - 8 * gamma) + 1,
        given=[fixed_arm, papers_m, papers_gamma],
        uses=["one-round"],
        follows=True,
        note="Not displayed: the bound for round t, summed.",
    ),
    Step(
        "all-pulls",
        sum_E(on_pulling_1) <= 2 * e * m,
        given=[any_m, papers_gamma],
        uses=["rounds-to-pulls", "moment"],
        follows=True,
        note="Not displayed: the bound for one s, summed.",
    ),
    Step(
        "eq-16",
        term_2 <= 2 * e * m + n ** (1 - 8 * gamma) + 1,
        given=[fixed_arm, papers_m, papers_gamma],
        uses=["all-rounds", "all-pulls"],
        follows=True,
    ),
]
