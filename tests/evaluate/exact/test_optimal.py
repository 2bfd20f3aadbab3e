"""The Bayes-optimal policy, against reference values and a plain recursion on posteriors."""

import math
from fractions import Fraction
from functools import cache
from itertools import permutations

import pytest

from bandit_theory.evaluate.exact import exact
from bandit_theory.evaluate.point.enclose import bounds
from bandit_theory.model.instances import BetaPrior, Instance, Shuffled
from bandit_theory.model.library import bayes_optimal
from bandit_theory.model.policies import CommitAfter, Recommender
from bandit_theory.model.quantities import CommitRegret, Regret, Reward, SimpleRegret


def encloses(quantity, prior, expected):
    low, high = bounds(exact(quantity, prior))
    return low <= expected <= high and high - low < 1e-11


def test_regret_matches_the_reference_values():
    either = Shuffled(Instance([0.6, 0.4]))
    assert float(exact(Regret(bayes_optimal, 50), either)) == pytest.approx(
        1.876287721462, rel=1e-11
    )
    assert float(exact(Regret(bayes_optimal, 50), BetaPrior(2))) == pytest.approx(
        1.33662145166125, rel=1e-11
    )


def best_reward(posterior, arms, horizon, gamma, stops):
    """Return the most that can be earned, when one may commit after the pulls in ``stops``."""

    @cache
    def value(counts):
        if list(counts) != sorted(counts):
            return value(tuple(sorted(counts)))
        t, options = sum(map(sum, counts)), []
        for arm, (wins, losses) in enumerate(counts):
            mean = posterior(counts, arm)
            if t in stops:
                options.append((horizon - t) * mean)
            if t < max(stops):
                won, lost = (
                    value((*counts[:arm], each, *counts[arm + 1 :]))
                    for each in ((wins + 1, losses), (wins, losses + 1))
                )
                options.append(gamma * mean + mean * won + (1 - mean) * lost)
        return max(options)

    return value(((0, 0),) * arms)


MEANS = (Fraction(9, 10), Fraction(1, 2), Fraction(1, 5), Fraction(1, 2))


@cache
def shuffled_posterior(counts, arm):
    odds = {
        order: math.prod(m**s * (1 - m) ** f for m, (s, f) in zip(order, counts, strict=True))
        for order in set(permutations(MEANS))
    }
    return sum(p * order[arm] for order, p in odds.items()) / sum(odds.values())


@pytest.mark.parametrize(
    ("prior", "posterior", "best"),
    [
        (Shuffled(Instance(MEANS)), shuffled_posterior, MEANS[0]),
        (
            BetaPrior(3, 2, 1),
            lambda counts, arm: Fraction(counts[arm][0] + 2, sum(counts[arm]) + 3),
            Fraction(6, 7),
        ),
    ],
)
def test_each_objective_matches_a_plain_recursion(prior, posterior, best):
    def earned(horizon, gamma, stops):
        return best_reward(posterior, prior.arms, horizon, gamma, stops)

    gamma, fixed = Fraction(19, 20), CommitAfter(bayes_optimal, Recommender.EBA, 2)
    assert encloses(Reward(bayes_optimal, 3), prior, earned(3, 1, [3]))
    assert encloses(SimpleRegret(bayes_optimal, 3), prior, best - earned(4, 0, [3]))
    assert encloses(CommitRegret(fixed, 9, gamma), prior, best - earned(9, gamma, [2]) / 9)
    assert encloses(
        CommitRegret(bayes_optimal, 4, gamma), prior, best - earned(4, gamma, range(5)) / 4
    )


def test_one_pull_among_hundreds_of_arms():
    # The pull finds the paying arm, or rules one out.
    prior = Shuffled(Instance([1] + [0] * 397))
    assert encloses(SimpleRegret(bayes_optimal, 1), prior, Fraction(396, 398))


def test_a_known_instance_has_no_regret():
    assert exact(Regret(bayes_optimal, 100), Instance([0.6, 0.4])) == 0
