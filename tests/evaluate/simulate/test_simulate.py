"""Profiles, and gradients against differences of the regret on common random numbers."""

import numpy as np
import pytest

from bandit_theory.evaluate.simulate import run_gradients, simulate, simulate_profile
from bandit_theory.model.instances import BetaPrior, Instance, Shuffled
from bandit_theory.model.library import etc, sec2, ucb1, unif
from bandit_theory.model.policies import CommitAfter, Recommender
from bandit_theory.model.quantities import Regret
from bandit_theory.model.spelling import parse_policy

TWO = Instance([0.4, 0.6])


def test_common_random_numbers_narrow_a_comparison():
    first, second = (Regret(parse_policy(f"softelim(w={w})"), 200) for w in (1.01, 0.99))
    paired = simulate(first, TWO, minus=second, runs=50_000, seed=0)
    assert paired.value == pytest.approx(0.02 * 6.9859350375, abs=4 * paired.stderr)
    assert paired.stderr < simulate(first, TWO, runs=50_000, seed=0).stderr / 2


def test_gradients_in_several_parameters_match_differences_of_the_regret():
    def policy(a=1.0, b=0.3):
        logit = "(mean - arm_max(a*mean + b/pulls))*a*pulls + a*weighted_total/5"
        return parse_policy(f"softmax({logit}, uniform_share=b, a={a}, b={b})")

    prior = BetaPrior(3)
    found = run_gradients(policy(), prior, 15, runs=200_000, seed=0, baselines=["opt", "self"])
    steps = [(policy(a=0.9), policy(a=1.1)), (policy(b=0.2), policy(b=0.4))]
    for row, (below, above) in enumerate(steps):
        change = simulate(Regret(below, 15), prior, minus=Regret(above, 15), runs=200_000, seed=1)
        for estimates in found.gradients.values():
            error = np.hypot(estimates[row].std() / len(found.regrets) ** 0.5, change.stderr / 0.2)
            assert estimates[row].mean() == pytest.approx(change.value / 0.2, abs=4 * error)
            assert abs(estimates[row].mean()) > 8 * error


def test_the_curve_passes_through_the_exact_regrets():
    profile = simulate_profile(ucb1, Shuffled(TWO), 50, runs=50_000, seed=0)
    for t, exact in (10, 0.8350511104), (20, 1.5523360085), (50, 3.4297886178):
        point = profile.regret[profile.rounds.index(t)]
        assert point.value == pytest.approx(exact, abs=4 * point.stderr)
    assert profile.pulls[0].value == pytest.approx(profile.regret[-1].value / 0.2)
    assert profile.stopping_time is None


@pytest.mark.parametrize("policy", [ucb1, sec2, CommitAfter(ucb1, Recommender.MPA, 30)], ids=str)
def test_the_curve_ends_at_the_regret_of_the_same_runs(policy):
    instance = Instance([0.2, 0.9, 0.5])
    profile = simulate_profile(policy, instance, 500, runs=300, seed=3)
    regret = simulate(Regret(policy, 500), instance, runs=300, seed=3)
    assert profile.regret[-1].value == pytest.approx(regret.value)
    assert sum(each.value for each in profile.pulls) == pytest.approx(500)


@pytest.mark.parametrize("policy", [etc(2), CommitAfter(unif, Recommender.EBA, 4)], ids=str)
def test_a_committing_policys_curve_is_flat_after_a_right_commitment(policy):
    profile = simulate_profile(policy, Instance([0, 1]), 7, runs=5, seed=0)
    assert [each.value for each in profile.regret] == [1, 1, 2, 2, 2, 2, 2]
    assert profile.stopping_time.value == 4


def test_under_a_prior_pulls_go_from_the_best_arm_to_the_worst():
    pulls = [x.value for x in simulate_profile(ucb1, BetaPrior(4), 200, runs=500, seed=0).pulls]
    assert pulls == sorted(pulls, reverse=True)
