"""The steps of Theorem 2's proof, after (8).

A step that sums over histories is stated for every history of two rounds with two arms (see
``histories``; Theorem 2a has the whole identity on three). The others are stated for any number
of arms and rounds.
"""

from sympy import Derivative, Product, Sum, log, symbols

from bandit_theory.claims.claim import Step, links
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.claims.statements import AllOf
from bandit_theory.formula.families import Family
from bandit_theory.formula.relations import Each, Relation, equal
from bandit_theory.model.notation import K
from bandit_theory.papers.gradband.histories import (
    ROUNDS,
    baseline,
    conditional,
    expectation,
    mean_score,
    policy,
    positive_probabilities,
    probability,
    reward,
    reward_gradient,
    score,
    score_gradient,
)
from bandit_theory.papers.gradband.notation import j, s, t, w

a, c, P, Y = Family("a"), Family("c"), Family("P"), Family("Y")
f_0, f_1, J = symbols("f_0 f_1 J")
f = f_0 + f_1 * w
score_function = equal(Derivative(f, w), f * Derivative(log(f), w))

# A law over the arms, or over the J histories of one length, with its derivative in w.
law = a[j] + c[j] * w
over_histories = [Integers(J), J >= 1, Each(j, 1, J, law > 0)]
over_arms = [
    Each(j, 1, K, law > 0),
    equal(Sum(a[j], (j, 1, K)), 1),
    equal(Sum(c[j], (j, 1, K)), 0),
]

round_reward = {end: expectation(reward, end) for end in ROUNDS}
by_scores = {
    end: expectation(lambda run: reward(run) * sum(score(run[:s]) for s in ROUNDS[: len(run)]), end)
    for end in ROUNDS
}
ON_HISTORIES = "For every history of two rounds with two arms."
AFTER_ARM_1 = "In round 2, after a pull of the first of two arms."

steps = [
    Step(
        "by-round",
        equal(reward_gradient(), sum(Derivative(round_reward[end], w) for end in ROUNDS)),
        note=f"{ON_HISTORIES} The average over Y is moved outside by the standing assumption.",
    ),
    Step(
        "round-reward",
        equal(expectation(lambda run: reward(run[:1])), round_reward[1]),
        note=f"{ON_HISTORIES} Later pulls sum out of the first round's reward.",
    ),
    Step(
        "eq-9",
        equal(P[t], Product(P[s] / P[s - 1], (s, 1, t))),
        given=[Integers(t), t >= 1, equal(P[0], 1), Each(s, 0, t, Relation(P[s], ">", 0))],
        note="P_s is the probability of the first s pulls, given Y.",
    ),
    Step(
        "eq-10",
        AllOf(*(equal(conditional(each), policy(each)) for each in [(1,), (1, 1), (2, 1)])),
        given=positive_probabilities(),
        note=ON_HISTORIES,
    ),
    Step("score-function", score_function, given=[f >= 0]),
    *links(
        "round-gradient",
        Derivative(Sum(Y[j] * law, (j, 1, J)), w),
        "==",
        Sum(Y[j] * Derivative(law, w), (j, 1, J)),
        "==",
        Sum(Y[j] * law * Derivative(log(law), w), (j, 1, J)),
        given=over_histories,
        uses=["round-reward", "score-function"],
        note="History j has the probability a_j + c_j·w, and ends in the reward Y_j.",
    ),
    Step(
        "round-gradient.3",
        equal(
            expectation(lambda run: reward(run) * Derivative(log(probability(run)), w)),
            by_scores[2],
        ),
        given=positive_probabilities(),
        uses=["eq-9", "eq-10"],
        note=ON_HISTORIES,
    ),
    *links(
        "reward-gradient",
        reward_gradient(),
        "==",
        sum(by_scores.values()),
        "==",
        score_gradient(lambda history: 0),
        given=positive_probabilities(),
        uses=["by-round", "round-gradient.1", "round-gradient.2", "round-gradient.3"],
        note=ON_HISTORIES,
    ),
    Step(
        "tower",
        equal(
            expectation(lambda run: baseline(run) * score(run)),
            expectation(lambda run: baseline(run) * mean_score(run[:-1])),
        ),
        given=positive_probabilities(),
        note=ON_HISTORIES,
    ),
    Step(
        "mean-score.1",
        equal(
            expectation(lambda run: score(run[:2]) * int(run[0] == 1)) / probability((1,)),
            mean_score((1,)),
        ),
        given=positive_probabilities(),
        note=AFTER_ARM_1,
    ),
    Step(
        "mean-score.2",
        equal(mean_score((1,)), sum(policy((1, arm)) * score((1, arm)) for arm in (1, 2))),
        given=positive_probabilities(),
        uses=["eq-10"],
        note=AFTER_ARM_1,
    ),
    Step(
        "mean-score.3",
        equal(Sum(law * Derivative(log(law), w), (j, 1, K)), Derivative(Sum(law, (j, 1, K)), w)),
        given=over_arms,
        uses=["score-function"],
        note="Arm j has the probability a_j + c_j·w.",
    ),
    Step("mean-score.4", equal(Derivative(Sum(law, (j, 1, K)), w), 0), given=over_arms),
]
