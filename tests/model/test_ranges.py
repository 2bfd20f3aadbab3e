import pytest
import sympy
from sympy import Eq, Rational, oo

from bandit_theory.formula.functions import Indicator
from bandit_theory.model.events import Arm, Chance, Committed, Mean, Pulls
from bandit_theory.model.instances import BetaPrior, Gaussian, Instance
from bandit_theory.model.library import sec2, softelim, ucb1
from bandit_theory.model.notation import best_mean, gaps
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Probability,
    Regret,
    Reward,
    RewardGradient,
    SumOverRounds,
)
from bandit_theory.model.ranges import value_range

n, tenth = sympy.Symbol("n"), Rational(1, 10)
TWO = Instance([0.6, 0.4])


@pytest.mark.parametrize(
    ("quantity", "environment", "expected"),
    [
        (Regret(ucb1, n), None, (0, n * best_mean)),
        (Regret(ucb1, n), BetaPrior(3), (0, n)),
        (Reward(ucb1, 10), Instance([-1, 2], Gaussian()), (-10, 20)),
        (CommitRegret(sec2, n, 0.75), TWO, (0, 3 * tenth)),
        (Probability(ucb1, n, Pulls(1) > 3), None, (0, 1)),
        (SumOverRounds(ucb1, 10, Indicator(Eq(Arm(), 2)), 3), TWO, (0, 8)),
        (Expectation(ucb1, n, Pulls(2) * Chance(1)), None, (0, n)),
        (Expectation(sec2, n, gaps[Committed()]), TWO, (0, 2 * tenth)),
        (Expectation(ucb1, 5, sympy.exp((Mean(1) - 2) ** 2)), TWO, (1, sympy.exp(4))),
        (Expectation(ucb1, 5, Mean(2) - 3 * Pulls(1)), TWO, (-15, 1)),
        (Expectation(ucb1, 5, Mean(1)), Instance([0, 1], Gaussian()), (-oo, oo)),
        (Expectation(ucb1, 5, sympy.Sum(1 / n, (n, 1, Pulls(1)))), TWO, (-oo, oo)),
        (RewardGradient(softelim(1), 5), TWO, (-oo, oo)),
    ],
)
def test_trivial_ranges(quantity, environment, expected):
    assert value_range(quantity, environment) == expected


def test_a_symbol_inside_the_horizon_may_be_negative():
    ends = value_range(Expectation(ucb1, n**2, n * Pulls(1)), None)
    assert [end.subs(n, -2) for end in ends] == [-8, 0]
