import pytest
from sympy import Eq, Rational, exp, sqrt, symbols

from bandit_theory import InputError
from bandit_theory.verdicts.claims import check_step
from bandit_theory.vocabulary import (
    Claim,
    Expectation,
    K,
    Mean,
    Probability,
    Pulls,
    Step,
    bernoulli_bandit,
    equal,
    means,
    policies,
)

n = symbols("n")
ucb1 = policies.ucb1
LOW = Mean(1) <= means[1] - Rational(1, 4)


def P(event, **options):
    return Probability(ucb1, n, event, **options)


def checked(states, by):
    given = [bernoulli_bandit, equal(K, 2), n >= 6, n <= 8]
    claim = Claim("c", title="", states=n > 0, given=given, proof=[Step("s", states, by=by)])
    return check_step(claim, "s", effort="quick")


@pytest.mark.parametrize(
    ("states", "by", "words"),
    [
        (P(Pulls(1) >= n - 1) <= P(Pulls(1) >= 2), "union bound", None),
        (P(Pulls(2) >= 5) <= P(Pulls(2) <= 4), "union bound", "to cover the one on the left"),
        (P(LOW & (Pulls(1) >= 5)) <= Rational(1, 5), "independence", "does not hold between"),
        (P(LOW, given=Eq(Pulls(1), 5)) <= Rational(9, 10), "Hoeffding", "does not hold given"),
    ],
    ids=["covered", "not covered", "dependent", "conditioned"],
)
def test_a_false_side_condition_is_a_gap(states, by, words):
    found = checked(states, by)
    assert found.is_fault == bool(words)
    assert (words or "Proved by") in found.summary


def test_a_search_that_merely_fails_is_no_gap():
    found = checked(P(LOW) <= Rational(4, 5), "Hoeffding")
    assert found.verdict == "consistent"
    assert "Hoeffding's inequality gives exp(-1/8)" in found.summary


@pytest.mark.parametrize("f", [exp, lambda x: -sqrt(x), lambda x: x**2])
def test_jensens_inequality_holds_one_way(f):
    at_mean, mean = f(Expectation(ucb1, n, Pulls(1) + 1)), Expectation(ucb1, n, f(Pulls(1) + 1))
    assert checked(at_mean <= mean, "Jensen").verdict == "proved"
    assert checked(at_mean >= mean, "Jensen").verdict == "refuted"


def test_an_unknown_reason_is_refused():
    with pytest.raises(InputError, match="hoeffding"):
        Step("s", n > 0, by="Hoefding")
