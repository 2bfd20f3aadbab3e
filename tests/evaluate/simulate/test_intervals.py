import math

import numpy as np
import pytest

from bandit_theory.evaluate.simulate.intervals import Moments, estimate


def test_merged_moments_are_those_of_the_whole_sample():
    sample = np.random.default_rng(0).normal(1e6, 1, 1000)
    merged = sum(map(Moments.of, np.split(sample, [0, 10, 10, 400])), Moments())
    assert merged.count == 1000
    assert merged.mean == pytest.approx(sample.mean(), rel=1e-15)
    assert merged.squares == pytest.approx(1000 * sample.var(), rel=1e-9)


@pytest.mark.parametrize("chance", [0.5, 0.003])
def test_the_interval_holds_however_often_one_looks(chance):
    generator, misses = np.random.default_rng(0), 0
    for _ in range(60):
        moments, missed = Moments(), False
        for size in (1, 3, 10, 30, 100, 300, 1000, 3000):
            moments += Moments.of((generator.random(size) < chance).astype(float))
            result = estimate(moments, 0, 1, alpha=0.2)
            missed |= not result.lower <= chance <= result.upper
        misses += missed
    assert misses <= 0.2 * 60


def test_the_width_follows_the_variance_and_not_the_range():
    result = estimate(Moments(10**6, 50, 10**6 * 0.5**2), 0, 100, alpha=1e-12)
    normal_quantile = 7.13
    assert normal_quantile < (result.upper - result.value) / result.stderr < 1.5 * normal_quantile


def test_an_event_never_seen_is_not_called_impossible():
    result = estimate(Moments.of(np.zeros(1000)), 0, 1, alpha=0.05)
    clopper_pearson = 1 - 0.025 ** (1 / 1000)
    assert (result.value, result.lower, result.stderr) == (0, 0, 0)
    assert clopper_pearson < result.upper < 2.5 * clopper_pearson


def test_an_unbounded_value_gets_an_interval_that_says_it_is_asymptotic():
    result = estimate(Moments(10_000, 3, 10_000), -math.inf, math.inf, alpha=0.05)
    assert result.asymptotic
    assert 1.96 < (result.upper - 3) / result.stderr < 3.5
    assert estimate(Moments(10_000, 3, 0), -math.inf, math.inf, alpha=0.05).upper == math.inf
