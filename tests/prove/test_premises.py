"""The search applies premises by cases and under sums, and works out sums of indicators."""

import pytest
import sympy
from sympy import Eq, Sum, floor

from bandit_theory.claims.findings import Effort
from bandit_theory.claims.hypotheses import as_hypotheses
from bandit_theory.claims.reading import problems
from bandit_theory.claims.statements import as_statement
from bandit_theory.claims.translation import sequent_of
from bandit_theory.prove.certificates import Unproved, certify
from bandit_theory.prove.proofs import prove
from bandit_theory.vocabulary import (
    ExitPhase,
    Indicator,
    Integers,
    K,
    Probability,
    Pulls,
    Reward,
    SumOverGaps,
    arm,
    bernoulli_bandit,
    equal,
    policies,
)

h, m, n, T = sympy.symbols("h m n T")
standing = [bernoulli_bandit, Integers(T), T >= 3]


def is_proved(goal, given=(), premises=()):
    lemmas = (
        sequent_of(as_statement(states), as_hypotheses([standing, own])).closed(f"premise-{number}")
        for number, (states, own) in enumerate(premises)
    )
    try:
        return bool(
            prove(
                sequent_of(as_statement(goal), as_hypotheses([standing, given])).assuming(*lemmas),
                Effort.QUICK,
            )
        )
    except Unproved:
        return False


def test_two_premises_cover_the_cases_though_one_also_matches_elsewhere():
    reward = Reward(policies.etc(h), T)
    rise = reward - reward.subs(h, floor(h))
    premises = [(rise <= 1, [h >= 1, h <= floor(h)]), (rise <= 2, [h >= 1, h > floor(h)])]
    assert is_proved(rise <= 2, [h >= 1], premises)


@pytest.mark.parametrize(("bound", "follows"), [(1, True), (0, False)])
def test_a_premise_about_each_arm_applies_inside_a_double_sum(bound, follows):
    rounds = Sum(Probability(policies.ucb1, T, Pulls(arm) > n), (n, 1, T))
    premises = [(rounds <= 1, [Integers(arm), arm >= 2, arm <= K])]
    assert is_proved(SumOverGaps(rounds) <= SumOverGaps(bound), (), premises) == follows


def test_a_count_of_arms_is_zero_or_at_least_one():
    kept = Sum(Indicator(ExitPhase(arm) > 1), (arm, 2, K))
    none, some = (Probability(policies.sec1(), T, each) for each in (Eq(kept, 0), kept >= 1))
    assert is_proved(none >= 1 - some)


@pytest.mark.parametrize(("given", "is_true"), [(["m >= 1", "m <= T"], True), (["m >= 1"], False)])
def test_a_sum_with_one_term_is_that_term_if_it_is_in_the_range(given, is_true):
    (problem,) = problems("Sum(Indicator(m == n)*n**2, (n, 1, T)) == m**2", given, ["m", "T"])
    assert (certify(problem, Effort.QUICK) is not None) == is_true


def test_the_search_ends_on_a_sum_of_products_that_are_not_independent():
    kept, left = (
        Probability(policies.sec1(), T, each) for each in (ExitPhase(1) > n, ExitPhase(1) <= n)
    )
    assert not is_proved(equal(Sum(kept * left, (n, 1, T)), 0))
