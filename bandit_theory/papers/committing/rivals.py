"""The policies against which a lower bound "for any algorithm" is tested."""

from typing import Any

from sympy import Rational, ceiling, log

from bandit_theory.claims.statements import AllOf, ForAny
from bandit_theory.model.library import bayes_optimal, sc_ucb, ucb1, ucb_poly, unif
from bandit_theory.model.policies import AnyPolicy, CommitAfter, CustomPolicy, Recommender
from bandit_theory.model.state import horizon


class StayWhileAhead(CustomPolicy):
    """Stays on an arm while its wins are at least twice its losses, then tries the next afresh.

    It settles for good on any arm with a mean above 2/3, so it is not consistent.
    """

    def start(self, arms: int, horizon: int) -> tuple[int, int, int]:
        return arms, 0, 0

    def choose(self, state: tuple[int, int, int]) -> int:
        return state[1]

    def update(self, state: tuple[int, int, int], arm: int, reward: float) -> tuple[int, int, int]:
        arms, _, lead = state
        lead += 1 if reward else -2
        return (arms, arm, lead) if lead >= 0 else (arms, (arm + 1) % arms, 0)

    def __repr__(self) -> str:
        return "StayWhileAhead()"


stay_while_ahead = StayWhileAhead()
policy = AnyPolicy(name="policy")
algorithm = AnyPolicy(name="algorithm")

ALLOCATIONS = (unif, ucb1, ucb_poly(Rational(1, 2)), stay_while_ahead)


def for_any_policy(*states: Any, bayes: bool = True) -> ForAny:
    """Return the statement that these hold for any allocation policy in place of ``policy``.

    The Bayes-optimal policy stands for all policies at once, at the sizes that it reaches.
    """
    return ForAny(
        AllOf(*states) if len(states) > 1 else states[0],
        name=policy,
        what="allocation policy",
        examples=(bayes_optimal, *ALLOCATIONS) if bayes else ALLOCATIONS,
    )


def for_any_algorithm(states: Any, bayes: bool = True) -> ForAny:
    """Return the statement that this holds for any committing policy in place of ``algorithm``."""
    settles = CommitAfter(stay_while_ahead, Recommender.MPA, ceiling(log(horizon)))
    return ForAny(
        states,
        name=algorithm,
        what="algorithm in Regime 2",
        examples=(bayes_optimal, sc_ucb, settles) if bayes else (sc_ucb, settles),
    )
