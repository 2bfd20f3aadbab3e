"""Tail bounds, against the exact tails of the binomial and normal laws."""

import math

import pytest
import sympy
from scipy.stats import binom, norm

from bandit_theory import InputError
from bandit_theory.evaluate.point.enclose import bounds, enclose
from bandit_theory.workbench import (
    bernstein,
    hoeffding,
    hoeffding_maximal,
    kl_chernoff,
    sub_gaussian,
)

MEAN = 0.1
BOUNDS = [hoeffding(), hoeffding_maximal(), bernstein(0.09), kl_chernoff(MEAN), sub_gaussian(0.5)]


def number(answer):
    return bounds(enclose(answer.formula, {}))[1]


def true_tail(samples, radius):
    return binom.sf(math.ceil(samples * (MEAN + radius)) - 1, samples, MEAN)


@pytest.mark.parametrize("tail", BOUNDS, ids=range(len(BOUNDS)))
def test_each_solution_is_proved_and_covers_the_binomial_tail(tail):
    radius, size = tail.radius(500, 0.01), tail.sample_size(0.05, 0.01)
    assert radius.checked and size.checked
    assert true_tail(500, number(radius)) <= 0.01
    assert true_tail(500, 0.05) <= number(tail.probability(500, 0.05)) < 0.1
    least = int(number(size))
    assert number(tail.probability(least, 0.05)) <= 0.01 < number(tail.probability(least - 1, 0.05))


def test_two_sides_cover_both_normal_tails():
    radius = number(sub_gaussian(2, sides=2).radius(25, 0.05))
    assert radius == pytest.approx(2 * math.sqrt(2 * math.log(40) / 25))
    assert 2 * norm.sf(radius, scale=2 / 5) <= 0.05


def test_the_inequality_itself_is_cited_and_not_proved():
    answer = hoeffding().probability("n", "x")
    assert not answer.checked
    assert "[cited" in repr(answer)


def test_hypotheses_are_carried_unless_they_are_implied():
    assert "delta < 1" in map(str, hoeffding().radius("n", "delta").given)
    assert "delta < 1" not in map(str, hoeffding().radius("n", "delta", given="delta < 1/2").given)


def test_a_power_leaves_the_logarithm_only_if_its_base_is_positive():
    t = sympy.Symbol("t")
    assert hoeffding().radius(1, "t^-4").formula.has(sympy.log(t**4))
    assert hoeffding().radius(1, "t^-4", given="t > 1").formula.has(sympy.log(t))


def test_the_unknown_does_not_capture_a_variable_of_the_same_name():
    (statement,) = hoeffding().sample_size("1/n", 0.1).statements
    assert len(statement.free_symbols) == 2


@pytest.mark.parametrize(
    "call",
    [
        lambda: hoeffding(-1),
        lambda: hoeffding(sides=3),
        lambda: hoeffding().radius(10, 2),
        lambda: hoeffding().radius(0, 0.1),
        lambda: kl_chernoff(0.9).probability(10, 0.2),
    ],
)
def test_a_false_hypothesis_is_refused(call):
    with pytest.raises(InputError):
        call()


@pytest.mark.parametrize("given", ["delta > 2", ["n > 5", "n < 3"]])
def test_nothing_is_proved_under_hypotheses_that_clash(given):
    with pytest.raises(InputError, match="cannot all hold"):
        hoeffding().radius("n", "delta", given=given)
