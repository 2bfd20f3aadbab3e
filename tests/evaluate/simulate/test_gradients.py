"""Gradients, against differences of the regret on common random numbers."""

import numpy as np
import pytest

from bandit_theory.evaluate.simulate import run_gradients, simulate
from bandit_theory.model.instances import BetaPrior, Instance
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
