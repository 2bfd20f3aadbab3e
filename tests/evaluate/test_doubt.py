"""What floats or the horizon hide gets its right value, an enclosure, or no value."""

import math
from fractions import Fraction

import pytest
from sympy import Eq, Rational, exp, log, oo

from bandit_theory.evaluate.exact import exact
from bandit_theory.evaluate.point.enclose import Unresolved, bounds
from bandit_theory.evaluate.simulate import simulate
from bandit_theory.formula.functions import Indicator
from bandit_theory.model.events import Chance, Committed, ExitPhase, Mean, StoppingPhase, TopMean
from bandit_theory.model.instances import Beta, Gaussian, Instance
from bandit_theory.model.library import etc, sec1, softelim, unif
from bandit_theory.model.quantities import Expectation, Probability, SimpleRegret, SumOverRounds

SURE, NEAR_0 = Instance([1, 0]), Instance([2e-4, 1e-4], Beta())
EXTREME, LATE = Instance([0.9999, 1e-4], Beta()), Instance([0.5, 0])
SHARP = softelim(Rational(1, 100))


def simulated(quantity, instance, runs=300):
    return simulate(quantity, instance, runs=runs, seed=0)


@pytest.mark.parametrize(
    ("quantity", "instance"),
    [
        (Probability(unif, 2, Mean(2) > 0), NEAR_0),
        (Probability(unif, 2, Eq(Mean(1), Mean(2))), NEAR_0),
        (Probability(unif, 2, (Mean(1) < 1) & (Mean(2) > 0)), EXTREME),
        (Probability(unif, 2, Mean(1) > Mean(2), given=Mean(2) > 0), NEAR_0),
        (Probability(unif, 4, Mean(1) > 0.5), Instance([0.5, 0], Beta(1e-6))),
        (Expectation(unif, 2, log(Mean(2))), NEAR_0),
        (Expectation(unif, 2, Mean(2) ** Rational(1, 1000)), NEAR_0),
        (SimpleRegret(unif, 2), Instance([1e-4, 0], Beta())),
        (Probability(etc(1), 9, Eq(Committed(), 2)), Instance([1e-4, 0], Beta())),
        (Probability(SHARP, 6, Chance(1) < 1, at=5), SURE),
        (Expectation(SHARP, 6, 1 / Chance(2), at=5), SURE),
        (SumOverRounds(SHARP, 6, Indicator(Chance(2) > 0) / 10**9), SURE),
        (Probability(unif, 2, Mean(2) >= exp(-1000)), SURE),
        (Probability(unif, 20, Mean(1) >= 0.1 + 0.2), Instance([0.3, 0])),
        (Expectation(unif, 2, (0.1 + 0.2 - 0.3) * Mean(1)), SURE),
        (Probability(sec1(), 3, ExitPhase(2) <= 300), LATE),
        (Probability(sec1(), 3, Eq(ExitPhase(2), 9)), LATE),
        (Expectation(sec1(), 3, 1 / ExitPhase(2)), LATE),
    ],
    ids=str,
)
def test_a_simulation_declines_what_its_runs_do_not_tell(quantity, instance):
    with pytest.raises(Unresolved):
        simulated(quantity, instance)


@pytest.mark.parametrize(
    ("quantity", "instance"),
    [
        (Probability(unif, 2, (Mean(2) >= 0) & (Mean(1) <= 1)), EXTREME),
        (Probability(unif, 2, Eq(Mean(2), 0)), Instance([0.5, 0], Beta())),
        (Probability(unif, 2, Mean(1) >= TopMean()), Instance([99, 0], Gaussian())),
        (Probability(SHARP, 6, Eq(Chance(1) + Chance(2), 1), at=5), SURE),
        (Probability(SHARP, 6, Eq(Chance(1), Chance(2)), at=5), Instance([1, 1, 0])),
        (Probability(SHARP, 6, Eq(Chance(2), 0), at=1), SURE),
        (Probability(sec1(), 3, (ExitPhase(1) > 3) & (ExitPhase(2) > StoppingPhase())), LATE),
    ],
    ids=str,
)
def test_a_true_tie_is_not_in_doubt(quantity, instance):
    assert simulated(quantity, instance).value == 1


def test_a_few_doubtful_runs_widen_the_interval():
    # One draw in 200 rounds to 0, though none is 0.
    found = simulated(Probability(unif, 2, Mean(2) > 0), Instance([0.5, 0.05], Beta()), 20_000)
    assert found.lower < 0.995
    assert found.upper == 1


def test_an_exact_chance_does_not_underflow():
    assert exact(Probability(SHARP, 6, Chance(2) > 0, at=5), SURE) == 1
    assert bounds(exact(Probability(SHARP, 6, Chance(1) < 1, at=5), SURE))[1] >= 1


def test_an_exact_value_encloses_both_readings_of_a_rounded_float():
    low, high = bounds(exact(Probability(unif, 20, Mean(1) >= 0.1 + 0.2), Instance([0.5, 0])))
    assert low <= Fraction(848, 1024) < Fraction(968, 1024) <= high


def test_an_exit_phase_may_come_after_the_horizon():
    # An arm that never pays is m/2 off in phase m, and the band's width is max(2 log 3, m/4).
    phase = math.floor(4 * math.log(3)) + 1
    assert exact(Probability(sec1(), 3, Eq(ExitPhase(2), phase)), LATE) == 1
    for event in (ExitPhase(2) < oo, ExitPhase(2) < StoppingPhase() + 9):
        assert bounds(exact(Probability(sec1(), 3, event), LATE))[1] >= 1
