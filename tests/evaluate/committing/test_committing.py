"""The sampler, against exact values."""

from dataclasses import replace

import numpy as np
import pytest
from sympy import Eq, S, Symbol, ceiling, log, oo, sqrt

from bandit_theory.evaluate.committing import sample_commitments, sampling_work
from bandit_theory.evaluate.exact import exact
from bandit_theory.evaluate.point.enclose import bounds
from bandit_theory.model import state
from bandit_theory.model.events import Committed, ExitPhase, StoppingPhase, StoppingTime
from bandit_theory.model.instances import Beta, Finite, Gaussian, Instance
from bandit_theory.model.library import etc, sc_ucb, sec1, sec2, unif_eba
from bandit_theory.model.policies import EliminationPolicy, Parameter
from bandit_theory.model.quantities import Expectation, Probability, Regret
from bandit_theory.runtime.errors import InputError

RUNS = 20_000


def sample(policy, instance, horizon, runs=RUNS, **options):
    means = np.tile(np.array(instance.means, dtype=float), (runs, 1))
    generator = np.random.default_rng(1)
    return sample_commitments(policy, means, instance.rewards, horizon, generator, **options)


def agrees(values, quantity, instance):
    error = abs(values.mean() - float(exact(quantity, instance)))
    return error <= 4.5 * values.std() / np.sqrt(len(values)) + 1e-9


@pytest.mark.parametrize("exits", [False, True])
@pytest.mark.parametrize(
    ("policy", "instance", "horizon"),
    [
        (sec1(), Instance([0.7, 0.3]), 101),
        (sec1("best"), Instance([0.3, 0.5, 0.1, 0.3]), 10**7),
        (sec1(), Instance([0.6, 0.4]), 151),
        (sec2, Instance([0.5, 0.8, 0.2]), 70),
        (sc_ucb, Instance([0.5, 0.9, 0.1]), 300),
        (unif_eba, Instance([0.7, 0.3]), 60),
        (etc(2.25), Instance([0.6, 0.4, 0.5], Gaussian()), 50),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
def test_regret_and_stopping_phase_agree_with_exact_values(policy, instance, horizon, exits):
    runs = sample(policy, instance, horizon, RUNS // (10 if horizon > 1000 else 1), exits=exits)
    gaps, made = np.array(instance.gaps, dtype=float), runs.pulls.sum(axis=1)
    assert (made <= horizon).all() and (made[runs.committed < 0] == horizon).all()
    regret = runs.pulls @ gaps + (horizon - made) * gaps[runs.committed]
    if horizon < 1000:
        assert agrees(regret, Regret(policy, horizon), instance)
    assert agrees(runs.phase, Expectation(policy, horizon, StoppingPhase()), instance)


@pytest.mark.parametrize("fallback", ["random", "best"])
def test_the_compiled_sampler_agrees_with_exact_values(fallback):
    policy, instance = sec1(fallback), Instance([0.2, 0.7, 0.2, 0.2, 0, 0.2, 0.2, 0])
    narrow = replace(policy, threshold=sqrt(state.phase) - state.phase / 10)
    for each in (policy, narrow):
        runs = sample(each, instance, 10**5, 5000)
        assert agrees(runs.pulls.sum(axis=1), Expectation(each, 10**5, StoppingTime()), instance)
    assert agrees(runs.committed == 1, Probability(narrow, 10**5, Eq(Committed(), 1)), instance)


@pytest.mark.parametrize("horizon", [1003, 10**4])
def test_the_two_samplers_agree_where_the_leader_sets_the_pace(horizon):
    instance = Instance([0.5, 0.8, 0.1, 0.6, 0, 0.3, 0.6, 0.5])
    # A last phase, though never reached, rules out the compiled sampler.
    runs = [
        sample(replace(sec2, last_phase=last), instance, horizon, 2000) for last in (oo, horizon)
    ]
    for field in ("pulls", "totals", "phase", "committed"):
        first, second = (getattr(each, field) for each in runs)
        spread = np.sqrt((first.var(axis=0) + second.var(axis=0)) / 2000)
        assert np.all(np.abs(first.mean(axis=0) - second.mean(axis=0)) <= 4.5 * spread), field


def test_exit_phases_run_past_the_commitment():
    instance = Instance([0.7, 0.3])
    exits = sample(sec1(), instance, 40, exits=True).exits
    for label, phase in ((1, 40), (1, 25), (2, 30)):
        event = Probability(sec1(), 40, ExitPhase(label) <= phase)
        assert agrees(exits[:, label - 1] <= phase, event, instance)


def test_a_deviation_equal_to_the_threshold_keeps_the_arm():
    # An arm that never pays is at 0.3·m, which floats would put on either side of 3·m/10.
    level = replace(sec1(), threshold=3 * state.phase / 10)
    runs = sample(level, Instance([0.1 + 0.2, 0, 0]), 300, runs=5)
    assert (runs.pulls[:, 1] >= 100).all()


def test_beta_rewards_have_the_right_totals():
    totals = sample(etc(30), Instance([0.25, 1], Beta(4)), 100).totals
    assert totals.mean(axis=0) == pytest.approx([7.5, 30], rel=0.005)
    assert totals[:, 0].var() == pytest.approx(30 * 0.25 * 0.75 / 5, rel=0.05)


def test_finite_rewards_have_the_right_totals():
    law = Finite([0, 0.5, 1], [[0.2, 0.3, 0.5], [0, 1, 0]])
    totals = sample(etc(30), Instance(law.means, law), 100).totals
    assert totals.mean(axis=0) == pytest.approx([19.5, 15], rel=0.005)
    assert totals.var(axis=0) == pytest.approx([30 * (0.575 - 0.65**2), 0], rel=0.05)


def test_the_work_grows_far_slower_than_the_horizon():
    small, huge = (
        sampling_work(sec2, [0.5, 0.4], Instance([1, 0]).rewards, T) for T in (10**5, 10**16)
    )
    assert small < huge < 10 * small


def test_a_threshold_without_a_value_is_an_error():
    with pytest.raises(InputError, match="no value in phase 1"):
        sample(replace(sec2, threshold=log(state.phase - 2)), Instance([0.7, 0.3]), 100, runs=2)


def test_a_policy_that_neither_pulls_nor_commits_is_refused_and_does_not_hang():
    stuck = EliminationPolicy(name="stuck", target=S(5), threshold=S.One)
    instance = Instance([0.6, 0.4])
    with pytest.raises(InputError, match="give it a last_phase"):
        sample(stuck, instance, 100, runs=4)
    with pytest.raises(InputError, match="give it a last_phase"):
        exact(Regret(stuck, 100), instance)


def test_a_parameter_under_a_ceiling_is_rounded_with_certainty():
    size = Parameter(Symbol("m"), 2**31 + 1)
    target = ceiling(log(size.symbol, 2))
    policy = EliminationPolicy(name="bits", parameters=(size,), target=target, last_phase=1)
    assert sample(policy, Instance([0, 1]), 100, runs=1).pulls.tolist() == [[32, 32]]
    assert bounds(exact(Regret(policy, 100), Instance([0, 1]))) == pytest.approx((32, 32))
