"""Events about the table of rewards: their exact values, and what is proved of them."""

from fractions import Fraction
from itertools import accumulate, product

import pytest
from sympy import Rational, exp, log, sqrt, symbols

from bandit_theory.claims.translation import sequent_of
from bandit_theory.evaluate.exact import exact, exact_work
from bandit_theory.evaluate.simulate import simulation_work
from bandit_theory.prove.certificates import Unproved
from bandit_theory.prove.proofs import prove
from bandit_theory.verdicts.claims import check_statement
from bandit_theory.vocabulary import (
    Claim,
    Expectation,
    ForEvery,
    ForSome,
    Instance,
    Integers,
    K,
    Mean,
    Probability,
    Pulls,
    SampleMean,
    bounded_bandit,
    means,
    policies,
    subgaussian_bandit,
)

n, s, x = symbols("n s x")
ARMS = Instance([Fraction(1, 5), Fraction(3, 5)])
LOW = SampleMean(1, s) <= means[1] - sqrt(2 * log(n) / s)
A_MARGIN = [Integers(s), s >= 1, x > 0]


def P(event):
    return Probability(policies.ucb1, n, event)


def test_the_chance_of_some_dip_is_that_of_a_list_of_all_tables():
    p = Fraction(3, 5)
    expected = sum(
        p ** sum(draws) * (1 - p) ** (6 - sum(draws))
        for draws in product((0, 1), repeat=6)
        if any(2 * total < count for count, total in enumerate(accumulate(draws), 1) if count > 1)
    )
    dips = SampleMean(1, s) < Rational(1, 2)
    assert exact(P(ForSome(s, 2, 6, dips)).subs(n, 3), ARMS) == expected
    assert exact(P(ForEvery(s, 2, 6, ~dips)).subs(n, 3), ARMS) == 1 - expected


def test_later_rewards_are_independent_of_earlier_ones():
    given = Expectation(policies.ucb1, 3, SampleMean(2, 4), given=SampleMean(2, 1) > 0)
    assert exact(given, ARMS) == (1 + 3 * Fraction(1, 5)) / 4


def test_an_empty_range_of_counts_is_not_called_undefined():
    assert exact_work(P(ForSome(s, 1, n - 5, SampleMean(1, s) > 0)).subs(n, 3), ARMS) is None


def test_no_evaluator_guesses_at_a_sample_mean_beside_the_run():
    mixed = Probability(policies.ucb1, 4, SampleMean(1, 2) > Mean(2))
    assert exact_work(mixed, ARMS) is None
    assert simulation_work(mixed, ARMS) is None


@pytest.mark.parametrize(
    ("states", "given"),
    [
        (P(SampleMean(1, s) >= means[1] + x) <= exp(-2 * s * x**2), [bounded_bandit, *A_MARGIN]),
        (
            P(SampleMean(1, s) >= means[1] + x) <= exp(-s * x**2 / 2),
            [subgaussian_bandit, *A_MARGIN],
        ),
        (P(ForSome(s, 1, n, LOW)) <= n**-3, [bounded_bandit]),
        (P(ForEvery(s, 1, n, ~LOW)) >= 1 - n**-3, [bounded_bandit]),
        (
            P(Mean(1) <= means[1] - sqrt(2 * log(n) / Pulls(1))) <= P(ForSome(s, 1, n, LOW)),
            [bounded_bandit, n >= K],
        ),
    ],
    ids=["bounded", "sub-Gaussian", "for some", "for every", "a random count"],
)
def test_a_tail_is_proved(states, given):
    sequent = sequent_of(states, given)
    assert prove(sequent).sequent == sequent


@pytest.mark.parametrize(
    ("states", "given"),
    [
        (
            P(SampleMean(1, s) >= means[1] + x) <= exp(-2 * s * x**2),
            [subgaussian_bandit, *A_MARGIN],
        ),
        (P(ForSome(s, 1, n, LOW)) <= n**-4, [bounded_bandit]),
    ],
    ids=["the constant for bounded rewards", "no union bound"],
)
def test_a_slip_is_not_proved(states, given):
    with pytest.raises(Unproved):
        prove(sequent_of(states, given), "quick")


def test_a_tail_that_is_too_thin_is_refuted():
    states = P(SampleMean(1, s) >= means[1] + x) <= exp(-4 * s * x**2)
    one_coin = {"means": (0.5, 0), n: 1, s: 1, x: 0.5}
    claim = Claim(
        "thin", title="", states=states, given=[bounded_bandit, A_MARGIN], cases=[one_coin]
    )
    assert check_statement(claim, effort="quick").verdict == "refuted"
