from dataclasses import replace

import numpy as np
import pytest
import sympy

from bandit_theory.evaluate.exact import exact
from bandit_theory.evaluate.point.enclose import enclose
from bandit_theory.evaluate.simulate import run_gradients
from bandit_theory.learning.gradband import BASELINES, gradband, score_formulas
from bandit_theory.model.instances import Gaussian, Instance, Shuffled
from bandit_theory.model.library import etc, exp3, softelim
from bandit_theory.model.policies import Parameter
from bandit_theory.model.quantities import Regret, RewardGradient
from bandit_theory.model.spelling import parse_policy
from bandit_theory.papers.gradband import etc_reward
from bandit_theory.papers.gradband.lemma_3 import lemma_as_score
from bandit_theory.runtime.errors import InputError

PROBLEM = Shuffled(Instance([0.6, 0.4]))


def distances(policy, problem, horizon, true, runs, scores=None):
    """Return how many standard errors each baseline's estimate lies from the true value."""
    found = run_gradients(
        policy, problem, horizon, runs=runs, seed=0, baselines=BASELINES, scores=scores
    )
    samples = [found.gradients[baseline][0] for baseline in BASELINES]
    return [abs(each.mean() - true) / each.std() * runs**0.5 for each in samples]


def test_softelim_estimates_agree_with_the_exact_derivative_under_each_baseline():
    assert max(distances(softelim(1), PROBLEM, 200, -6.9859350375, 200_000)) < 3.5


def test_the_full_score_of_exp3_is_unbiased_and_the_printed_one_is_not():
    policy, problem = exp3(0.25), Instance([0.9, 0.1])
    true = float(exact(RewardGradient(policy, 8), problem))
    printed = score_formulas(policy, ["w"], "printed")
    assert max(distances(policy, problem, 8, true, 1_000_000)) < 3.5
    assert min(distances(policy, problem, 8, true, 1_000_000, printed)[1:]) > 6


def test_the_printed_score_is_the_formula_of_lemma_3():
    ours, lemma = (
        run_gradients(exp3(0.3), PROBLEM, 30, runs=64, seed=0, scores=scores).gradients["self"]
        for scores in (score_formulas(exp3(0.3), ["w"], "printed"), [lemma_as_score])
    )
    assert ours == pytest.approx(lemma, rel=1e-3, abs=1e-3)


@pytest.mark.parametrize(("policy", "low", "high"), [(softelim, 0.5, 0.57), (exp3, 0.22, 0.26)])
def test_the_ascent_finds_the_best_w_of_a_grid_search(policy, low, high):
    (w,) = gradband(policy(1), PROBLEM, 200, seed=0).policy.values.values()
    assert low < w < high


def test_two_parameters_tuned_together_beat_either_alone():
    start = parse_policy("softmax(a*mean + b*pulls, a=0, b=0)")
    problem = Instance([0.8, 0.2])
    both, *alone = (
        gradband(start, problem, 12, seed=0, iterations=30, batch=500, parameters=names).policy
        for names in (None, ["a"], ["b"])
    )
    assert [sum(value != 0 for value in each.values.values()) for each in alone] == [1, 1]
    regrets = [float(exact(Regret(each, 12), problem)) for each in (both, *alone)]
    assert regrets[0] < min(regrets[1:])


def test_explore_then_commit_is_tuned_to_the_peak_of_its_closed_form():
    tuned = gradband(etc(1), Instance([1, 0.5], Gaussian()), 100, seed=0, iterations=40).policy
    (h,) = tuned.values.values()
    rewards = {
        each: float(enclose(etc_reward(100, each, 1, 0.5), {})) for each in [h, *range(1, 51)]
    }
    assert rewards[1] + 5 < max(rewards.values()) - 0.3 < rewards[h]


def test_the_default_step_moves_about_one_over_the_root_of_the_iterations():
    first, second, *_ = gradband(softelim(2), PROBLEM, 50, seed=0, iterations=4, batch=20_000).curve
    assert 0.3 < first.values[0] - second.values[0] < 0.55


@pytest.mark.parametrize("low", [sympy.Rational(2, 3), sympy.Rational(7, 10)])
@pytest.mark.parametrize("left_open", [False, True])
def test_huge_steps_stay_inside_the_domain(low, left_open):
    domain = sympy.Interval(low, 2, left_open=left_open)
    start = replace(softelim(), parameters=(Parameter(sympy.Symbol("w"), 1, domain),))
    ascent = gradband(start, PROBLEM, 20, seed=0, iterations=70, batch=5000, step=1e6)
    (w,) = ascent.policy.values.values()
    assert w in domain and float(w) == pytest.approx(float(low))


def test_a_uniform_share_stays_a_probability():
    start = parse_policy("softmax(mean, uniform_share=u, u=0.5)")
    (share,) = gradband(start, PROBLEM, 50, seed=0, iterations=10, step=10).policy.values.values()
    assert 0 < share < 0.1


def test_a_step_to_where_the_formula_is_undefined_names_the_way_out():
    start = parse_policy("softmax(-sqrt(c)*mean, c=0.01)")
    with pytest.raises(InputError, match=r"step 1 reached c=-.*--within"):
        gradband(start, PROBLEM, 50, seed=0)


def test_the_seed_alone_decides_the_course():
    first, again, other = (
        gradband(softelim(), PROBLEM, 20, seed=seed, iterations=3) for seed in (0, 0, 1)
    )
    assert first == again != other
    assert len(np.unique([each.regret for each in first.curve + other.curve])) == 6


def test_a_parameter_that_changes_nothing_is_reported():
    with pytest.raises(InputError, match="is 0 in every batch"):
        gradband(softelim(), PROBLEM, 2, seed=0)
