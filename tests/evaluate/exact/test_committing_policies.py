"""Committing policies, against reference values and a plain simulation of every pull."""

import math
from collections import defaultdict
from dataclasses import replace
from fractions import Fraction
from itertools import product

import pytest
from scipy import integrate, stats
from sympy import Eq, Rational

from bandit_theory.evaluate.exact import exact
from bandit_theory.evaluate.point.enclose import bounds
from bandit_theory.formula.functions import Indicator
from bandit_theory.model import state
from bandit_theory.model.events import (
    Committed,
    ExitPhase,
    Mean,
    Pulls,
    StoppingPhase,
    StoppingTime,
)
from bandit_theory.model.instances import BetaPrior, Gaussian, Instance
from bandit_theory.model.library import etc, sc_ucb, sec1, sec2, ucb1, unif, unif_eba
from bandit_theory.model.notation import best_mean, gaps
from bandit_theory.model.policies import CommitAfter, CustomPolicy, EliminationPolicy, Recommender
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Probability,
    Regret,
    Reward,
    SimpleRegret,
)
from bandit_theory.runtime.errors import InputError

GAMMA = Rational(3, 4)
TWO, THREE = Instance([0.7, 0.3]), Instance([0.5, 0.8, 0.2])


def close(quantity, environment, expected, digits=10):
    low, high = bounds(exact(quantity, environment))
    return (low, high) == pytest.approx((expected, expected), rel=10.0**-digits, abs=0)


@pytest.mark.parametrize(
    ("means", "horizon", "values"),
    [
        ((0.7, 0.3), 100, (0.188629582636712, 0.1760165960463, 0.1755088385278, 0.2832907450076)),
        (
            (0.7, 0.3),
            1000,
            (0.0286171103386269, 0.02687007756508, 0.02664591121494, 0.07855352913417),
        ),
        (
            (0.8, 0.5, 0.2),
            200,
            (0.376132534222603, 0.2687832362304, 0.2686242115734, 0.3594132928354),
        ),
    ],
)
def test_reg_matches_the_reference_values(means, horizon, values):
    for policy, value in zip((unif_eba, sec1(), sec1("best"), sc_ucb), values, strict=True):
        assert close(CommitRegret(policy, horizon, GAMMA), Instance(means), value)


def test_huge_horizons_and_many_arms():
    assert close(CommitRegret(sec1(), 10**9, GAMMA), Instance([0.5, 0]), 6.59549388927339e-7)
    assert close(
        CommitRegret(unif_eba, 10**7, GAMMA), Instance([0.5] + [0.48] * 19), 0.0112224383456
    )


def plain_endings(instance, horizon, leaves, fallback):
    """Return the law of (pulls, arm chosen, phase) for a rule whose phases are rounds."""
    arms, means = instance.arms, [float(mean) for mean in instance.means]
    running, ended = {(tuple(range(arms)), (0,) * arms, (0,) * arms): 1.0}, defaultdict(float)
    for m in range(1, horizon + 2):
        following = defaultdict(float)
        for (alive, pulls, totals), p in running.items():
            left = horizon - sum(pulls)
            pulls = tuple(n + (arm in alive[:left]) for arm, n in enumerate(pulls))
            if left < len(alive):
                ended[pulls, None, m - (left == 0)] += p
                continue
            for ys in product((0, 1), repeat=len(alive)):
                q = p * math.prod(
                    means[a] if y else 1 - means[a] for a, y in zip(alive, ys, strict=True)
                )
                new = {a: totals[a] + y for a, y in zip(alive, ys, strict=True)}
                stay = tuple(a for a in alive if not leaves(m, new[a], max(new.values())))
                if len(stay) > 1:
                    following[
                        stay, pulls, tuple(new[a] if a in stay else 0 for a in range(arms))
                    ] += q
                    continue
                best = [a for a in alive if new[a] == max(new.values())]
                among = stay or (best if fallback == "best" else range(arms))
                for arm in among:
                    ended[pulls, arm, m] += q / len(among)
        running = {key: p for key, p in following.items() if p > 1e-25}
    return ended


def banded(fallback):
    return EliminationPolicy(
        name="banded",
        target=state.phase,
        deviation=abs(state.total - state.pulls * best_mean),
        threshold=Rational(6, 5) - state.phase / 10,
        fallback=fallback,
    )


def outside_band(m, total, _):
    return abs(total - Fraction(4, 5) * m) > Fraction(6, 5) - Fraction(m, 10)


@pytest.mark.parametrize(
    ("policy", "leaves", "instance", "horizon"),
    [
        (banded("random"), outside_band, THREE, 14),
        (banded("best"), outside_band, THREE, 14),
        (banded("random"), outside_band, Instance([0.5, 0.8, 0.5, 0.6]), 1000),
        (banded("best"), outside_band, Instance([0.5, 0.8, 0.5, 0.6]), 1000),
        (banded("best"), outside_band, Instance([0.6, 0.8]), 9),
        (replace(sec2, threshold=Rational(1)), lambda m, s, top: top - s > 1, THREE, 17),
    ],
)
def test_endings_match_a_plain_loop_over_rounds(policy, leaves, instance, horizon):
    ended = plain_endings(instance, horizon, leaves, policy.fallback)
    gap = {None: 0, **{arm: float(each) for arm, each in enumerate(instance.gaps)}}
    expected = {
        CommitRegret(policy, horizon, GAMMA): lambda n, j, m: (
            (sum(k * (0.75 * gap[a] + 0.2) for a, k in enumerate(n)) + (horizon - sum(n)) * gap[j])
            / horizon
        ),
        SimpleRegret(policy, horizon): lambda n, j, m: gap[j],
        Expectation(policy, horizon, 2 * Pulls(2) + StoppingTime()): lambda n, j, m: (
            2 * n[0] + sum(n)
        ),
        Expectation(policy, horizon, StoppingPhase()): lambda n, j, m: m,
        Probability(policy, horizon, Eq(Committed(), 2) & (StoppingPhase() > 3)): lambda n, j, m: (
            j == 0 and m > 3
        ),
        Expectation(policy, horizon, StoppingTime() * gaps[Committed()]): lambda n, j, m: (
            sum(n) * gap[j]
        ),
    }
    for quantity, value in expected.items():
        assert close(quantity, instance, sum(p * value(*end) for end, p in ended.items())), quantity


def test_a_rare_wrong_commitment_keeps_its_digits():
    wrong = exact(Probability(sec1(), 1000, Eq(Committed(), 2)), Instance([1 - 1e-9, 0.2]))
    assert 0 < wrong < 1e-30 and wrong.rel_accuracy_bits() > 33


def test_exit_phases_are_independent_and_ignore_the_commitment():
    def stays(mean, rounds):
        paths = product((0, 1), repeat=rounds)
        kept = (
            ys
            for ys in paths
            if not any(outside_band(m, sum(ys[:m]), 0) for m in range(1, rounds + 1))
        )
        return sum(mean ** sum(ys) * (1 - mean) ** (rounds - sum(ys)) for ys in kept)

    event = (ExitPhase(1) <= 4) & (ExitPhase(3) > 7)
    assert close(Probability(banded("best"), 50, event), THREE, (1 - stays(0.8, 4)) * stays(0.2, 7))
    assert exact(Probability(sec1(), 10**9, ExitPhase(1) <= 20), TWO) == 0


@pytest.mark.parametrize("fallback", ["random", "best"])
@pytest.mark.parametrize("horizon", [7, 14, 20])
def test_exit_phases_can_be_mixed_with_the_ending(fallback, horizon):
    policy, sure = banded(fallback), Indicator(ExitPhase(1) >= 1)
    for value in (StoppingPhase() * Committed(), Pulls(2) ** 2 * Pulls(3) + StoppingTime()):
        apart = float(exact(Expectation(policy, horizon, value), THREE))
        assert close(Expectation(policy, horizon, value * sure), THREE, apart)
    outlived = (
        Eq(Committed(), 2) & (ExitPhase(2) > StoppingPhase()) & (ExitPhase(1) > StoppingPhase())
    )
    assert exact(Probability(policy, horizon, outlived), THREE) == 0


@pytest.mark.parametrize(
    ("n", "h", "means", "value"),
    [
        (200, 10, (0.6, 0.4), 106.215024771666),
        (200, 10.5, (0.6, 0.4), 106.320057112327),
        (11, 5, (1, 0), 5.94307685099667),
    ],
)
def test_explore_then_commit_on_normal_rewards(n, h, means, value):
    assert close(Reward(etc(h), n), Instance(means, Gaussian()), value)


def test_normal_means_are_compared_exactly():
    wrong = stats.norm.cdf(-0.2 * math.sqrt(5))
    assert close(
        Probability(etc(10), 20, Mean(1) < Mean(2)), Instance([0.4, 0.6], Gaussian()), wrong
    )
    first = integrate.quad(lambda z: stats.norm.pdf(z) * stats.norm.cdf(z + 1) ** 2, -12, 12)[0]
    assert close(SimpleRegret(unif, 12), Instance([0.5, 0, 0], Gaussian()), (1 - first) / 2, 8)


def test_round_robin_by_binomial_sums():
    assert close(SimpleRegret(unif, 20), Instance([0.6, 0.4]), 0.03721840428308234)
    assert close(SimpleRegret(unif, 30), Instance([0.7, 0.5, 0.2]), 0.03784631054835174)
    in_disguise = replace(unif, index=-2 * state.pulls)
    for n, recommender in product((1, 2, 8, 13), Recommender):
        stepwise = float(exact(SimpleRegret(in_disguise, n, recommender), THREE))
        assert close(SimpleRegret(unif, n, recommender), THREE, stepwise)
    # A sure arm loses only by a tie, when the other wins every time.
    assert close(SimpleRegret(unif, 400), Instance([1, 0.5]), 0.5 * 0.5**201)


def test_committing_after_a_set_number_of_pulls():
    policy = CommitAfter(ucb1, Recommender.MPA, state.horizon / 5)
    regret, simple = (
        float(exact(q, THREE)) for q in (Regret(ucb1, 8), SimpleRegret(ucb1, 8, "mpa"))
    )
    assert close(
        CommitRegret(policy, 40, GAMMA), THREE, (0.75 * regret + 0.2 * 8 + 32 * simple) / 40
    )
    assert close(Expectation(policy, 40, gaps[Committed()] * StoppingTime()), THREE, 8 * simple)
    # One pull each: the better-looking arm has mean 7/12, and the best has 2/3.
    assert close(Regret(etc(1), 12), BetaPrior(2), 2 / 6 + 10 / 12)


def test_a_run_that_the_horizon_cuts_off_never_commits():
    assert exact(Probability(unif_eba, 20, Eq(Committed(), 0) & Eq(StoppingTime(), 20)), TWO) == 1
    assert exact(Regret(etc(50), 7), TWO) == Fraction(6, 5)


class PlayTheWinner(CustomPolicy):
    def start(self, arms, horizon):
        return None

    def choose(self, state):
        return [0.5, 0.5] if state is None else state

    def update(self, state, arm, reward):
        return arm if reward else 1 - arm


def test_a_custom_policy_is_a_markov_chain():
    # The worse arm has probability 1/2 at first, and 0.3 in every later round.
    assert close(Regret(PlayTheWinner(), 300), TWO, 0.4 * (0.5 + 299 * 0.3))
    assert close(Expectation(PlayTheWinner(), 9, Pulls(2)), TWO, 0.5 + 8 * 0.3)
    assert close(SimpleRegret(PlayTheWinner(), 9, "edp"), TWO, 0.4 * (0.5 + 8 * 0.3) / 9)
    assert close(Reward(PlayTheWinner(), 2), BetaPrior(2), 1 / 2 + 7 / 12)


def test_a_custom_policy_must_choose_an_arm():
    with pytest.raises(InputError, match="3 probabilities"):
        exact(Regret(PlayTheWinner(), 3), THREE)
