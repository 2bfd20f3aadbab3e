"""Faults that other bandit simulators have had."""

import math

import numpy as np
import pytest
from sympy import Piecewise, Rational, oo, sqrt

from bandit_theory.evaluate.simulate import simulate, simulate_profile
from bandit_theory.evaluate.simulate.batches import draw_batch
from bandit_theory.evaluate.simulate.compiled import CompiledBatch
from bandit_theory.evaluate.simulate.values import run_values
from bandit_theory.model.instances import Beta, BetaPrior, Gaussian, Instance
from bandit_theory.model.library import exp3, gittins, softelim, thompson, ucb1, ucbv
from bandit_theory.model.policies import IndexPolicy, SoftmaxPolicy
from bandit_theory.model.quantities import Regret
from bandit_theory.model.state import ArmMax, mean, pulls, t, total
from bandit_theory.runtime.errors import InputError

TWO = Instance([0.6, 0.4])


def index(formula, **options):
    return IndexPolicy(name="typed", index=formula, **options)


@pytest.mark.parametrize("arms", [2, 3])
@pytest.mark.parametrize(
    "policy",
    [
        *(ucb1, ucbv, thompson, gittins, softelim(1), exp3(0.2), index(mean - 1)),
        index(Piecewise((oo, pulls < 5), (-oo, True)), each_arm_once=False),
    ],
    ids=lambda policy: policy.name,
)
def test_equal_arms_get_equal_pulls(policy, arms):
    profile = simulate_profile(policy, Instance([0.7] * arms), 17, runs=50_000, seed=0)
    for count in profile.pulls:
        assert count.value == pytest.approx(17 / arms, abs=4 * count.stderr)


@pytest.mark.parametrize("arms", [2, 3])
def test_a_tie_is_a_tie_even_where_rounding_parts_the_indices(arms):
    # After one pull each, the sure arm has 1/10 + 2/10 and the others 3/10.
    policy = index(Rational(1, 10) * mean + Rational(2, 10) * total + Rational(3, 10) * (1 - mean))
    instance = Instance([1] + [0] * (arms - 1))
    result = simulate(Regret(policy, arms + 1), instance, runs=20_000, seed=0)
    assert result.value == pytest.approx(arms - 1 / arms, abs=4 * result.stderr)


def test_exp3_stays_finite_over_ten_million_rounds():
    regrets = run_values(Regret(exp3(0.1), 10**7), draw_batch(TWO, 16, 0, 0))
    # In the end, only the uniform share pulls the worse arm.
    np.testing.assert_allclose(regrets, 0.2 * 0.05 * 10**7, rtol=0.01)


@pytest.mark.parametrize("environment", [TWO, BetaPrior(3)], ids=["two", "prior"])
def test_softelim_with_a_tiny_w_is_greedy(environment):
    soft, greedy = (
        simulate(Regret(policy, 100), environment, runs=50_000, seed=0)
        for policy in (softelim(1e-6), index(mean))
    )
    assert soft.value == pytest.approx(greedy.value, abs=4 * math.hypot(soft.stderr, greedy.stderr))


@pytest.mark.parametrize("policy", [ucb1, softelim(1)], ids=str)
def test_pseudo_regret_is_never_negative(policy):
    for environment in Instance([0.1 + 0.2, 0.3], Gaussian()), BetaPrior(4, rewards=Beta(4)):
        assert run_values(Regret(policy, 10), draw_batch(environment, 5000, 0, 0)).min() >= 0


@pytest.mark.parametrize("arms", [2, 3])
@pytest.mark.parametrize(
    "policy",
    [
        index(sqrt(mean - Rational(1, 2))),
        index(ArmMax(sqrt(mean - Rational(1, 2)))),
        index(mean, each_arm_once=False),
        SoftmaxPolicy(name="typed", logit=sqrt(mean - Rational(1, 2))),
        SoftmaxPolicy(name="typed", logit=mean, uniform_share=t),
    ],
    ids=["root", "maximum", "unpulled", "logit", "share"],
)
def test_a_nan_in_any_arm_is_an_error_that_names_the_state(policy, arms):
    for bad in range(arms):
        instance = Instance([int(arm != bad) for arm in range(arms)])
        with pytest.raises(InputError, match=r"NaN.* at t=\d, pulls=\(.*\), total=\("):
            simulate(Regret(policy, 10), instance, runs=3, seed=0)


def test_no_two_runs_share_a_stream():
    instance, totals = Instance([0, 0], Gaussian()), []
    for seed, batch_index in (0, 0), (0, 1), (1, 0):
        batch = CompiledBatch(ucb1, 10, draw_batch(instance, 1000, seed, batch_index))
        batch.advance(10)
        totals.append(batch.totals.sum(axis=0))
    assert len(np.unique(totals)) == 3000
    assert np.abs(np.corrcoef(totals) - np.eye(3)).max() < 0.15


@pytest.mark.parametrize("policy", [ucb1, thompson, exp3(0.2)], ids=str)
@pytest.mark.parametrize("arms", [2, 5])
def test_a_run_played_in_pieces_is_the_same_run(policy, arms):
    whole, pieces = (CompiledBatch(policy, 99, draw_batch(BetaPrior(arms), 50, 0, 0)) for _ in "ab")
    whole.advance(99)
    for stop in 1, 3, 4, 16, 17, 99:
        pieces.advance(stop)
    np.testing.assert_array_equal(whole.totals, pieces.totals)


def test_a_thousand_arms():
    instance = Instance([0] * 999 + [1])
    assert simulate(Regret(index(mean), 2000), instance, runs=20, seed=0).value == 999
    assert simulate(Regret(ucb1, 10), instance, runs=20, seed=0).value == 10
