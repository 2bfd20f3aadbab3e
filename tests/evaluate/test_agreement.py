"""A verdict may rest on either engine, so both must give the value that a plain formula gives."""

from dataclasses import replace
from statistics import NormalDist

import pytest
from scipy.stats import binom
from sympy import Piecewise, Rational, ceiling

from bandit_theory.evaluate.exact import exact, exact_work
from bandit_theory.evaluate.point.enclose import Undefined
from bandit_theory.evaluate.simulate import simulate
from bandit_theory.formula.functions import kl
from bandit_theory.model import state
from bandit_theory.model.events import Chance, Mean, Pulls, StoppingPhase, StoppingTime
from bandit_theory.model.instances import Gaussian, Instance, Shuffled
from bandit_theory.model.library import gittins, sec2, unif
from bandit_theory.model.notation import best_mean, gaps, min_gap
from bandit_theory.model.policies import CommitAfter, Recommender, SoftmaxPolicy
from bandit_theory.model.quantities import Expectation, Probability, Regret, SimpleRegret
from bandit_theory.runtime.errors import InputError

TWO = Instance([0.6, 0.4])


def assert_simulated(quantity, environment, expected):
    found = simulate(quantity, environment, runs=20_000, seed=0)
    assert found.value == pytest.approx(expected, abs=4 * found.stderr + 1e-12)


def assert_both(quantity, environment, expected):
    assert float(exact(quantity, environment)) == pytest.approx(expected, rel=1e-10)
    assert_simulated(quantity, environment, expected)


def test_a_policy_that_explores_takes_the_exploration_for_its_horizon():
    instance = Instance([0.9, 0.3])
    during, each_after = (float(exact(x(gittins, 6), instance)) for x in (Regret, SimpleRegret))
    policy = CommitAfter(gittins, Recommender.EBA, 6)
    assert_both(Regret(policy, 40), instance, during + 34 * each_after)


def test_terms_that_cancel_to_zero_are_a_tie():
    level = Mean(1) - Mean(2) - gaps[2]
    wins = range(11)
    at_most = sum(binom.pmf(k, 10, 0.4) * binom.cdf(k + 2, 10, 0.6) for k in wins)
    equal = sum(binom.pmf(k, 10, 0.4) * binom.pmf(k + 2, 10, 0.6) for k in wins)
    assert_both(Probability(unif, 20, level <= 0), TWO, at_most)
    assert_both(Probability(unif, 20, Pulls(1) * abs(level) > 0), TWO, 1 - equal)


@pytest.mark.parametrize("best", [0.7, 0.9])
def test_a_tiny_gap_keeps_its_digits(best):
    instance = Instance([best, round(best - 1e-5, 5)])
    for environment in instance, Shuffled(instance):
        ten = 1 / (10**4 * gaps[2])
        assert_both(Probability(unif, 20, (Pulls(1) <= ten) & (Pulls(1) >= ten)), environment, 1)
    policy = CommitAfter(unif, Recommender.EBA, ceiling(1 / (10**4 * min_gap)))
    assert_both(Expectation(policy, 20, StoppingTime()), instance, 10)


def test_a_jump_in_normal_means_is_not_taken_for_a_line():
    jump = Piecewise((5, Mean(2) > Rational(2, 5)), (0, True))
    quantity, instance = Probability(unif, 4, Mean(1) + jump > 2), Instance(TWO.means, Gaussian())
    assert exact_work(quantity, instance) is None
    above = NormalDist(-0.6, 0.5**0.5).cdf
    assert_simulated(quantity, instance, (above(3) + above(-2)) / 2)


def test_a_uniform_share_may_read_all_the_arms():
    policy = SoftmaxPolicy(
        name="mixed", logit=1000 * state.mean, uniform_share=state.ArmMax(state.mean) / 2
    )
    # Where one arm has won and the other has lost, the loser has a chance of 1/4.
    expected = 0.6 * 0.6 * 3 / 4 + 0.4 * 0.4 / 4 + 2 * 0.6 * 0.4 / 2
    assert_both(Expectation(policy, 3, Chance(1), at=3), TWO, expected)


def test_a_uniform_share_above_one_is_no_policy():
    eager = SoftmaxPolicy(name="eager", logit=3 * state.mean, uniform_share=5 / state.t)
    with pytest.raises(Undefined, match="uniform share"):
        exact(Regret(eager, 10), TWO)
    with pytest.raises(InputError, match="undefined"):
        simulate(Regret(eager, 10), TWO, runs=1, seed=0)


def test_an_elimination_rule_may_use_kl():
    # An arm that never pays is at m·log 2 after m pulls, and so leaves after the third.
    deviation = (state.pulls - state.total) * kl(state.mean, best_mean / 2)
    policy = replace(sec2, deviation=deviation, threshold=Rational(2))
    assert_both(Expectation(policy, 30, StoppingTime()), Instance([1, 0]), 6)


def test_a_run_cut_off_in_a_long_first_phase_stops_in_that_phase():
    assert_both(Expectation(replace(sec2, first_phase=5), 5, StoppingPhase()), TWO, 5)
