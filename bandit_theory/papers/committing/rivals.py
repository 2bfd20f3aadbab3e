"""The policies against which a lower bound "for any algorithm" is tested.

The Bayes-optimal policy stands for all policies at once, at the small sizes that it reaches. The
others reach further, and give an identity something to hold for.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from sympy import Rational, ceiling, log

from bandit_theory.vocabulary import (
    AnyPolicy,
    CommitAfter,
    CustomPolicy,
    ForAny,
    IndexPolicy,
    Indicator,
    Recommender,
    policies,
    state,
)


@dataclass(frozen=True)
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


@dataclass(frozen=True)
class RotatingFavourite(CustomPolicy):
    """Pulls the arms in turn, for 1, 2, 4, ... rounds, so that each is at times the most pulled."""

    def start(self, arms: int, horizon: int) -> tuple[int, int]:
        return arms, 1

    def choose(self, state: tuple[int, int]) -> int:
        arms, this_round = state
        return (this_round.bit_length() - 1) % arms

    def update(self, state: tuple[int, int], arm: int, reward: float) -> tuple[int, int]:
        return state[0], state[1] + 1


stay_while_ahead = StayWhileAhead()
settling = IndexPolicy(name="settling", index=-state.pulls * Indicator(state.mean < Rational(1, 2)))
"""Pulls an arm whose empirical mean is at least 1/2, or else the least pulled arm."""
settles_in_time = CommitAfter(settling, Recommender.MPA, 3 * ceiling(6 * log(state.horizon)) + 1)
settles_early = CommitAfter(stay_while_ahead, Recommender.MPA, ceiling(log(state.horizon)))

policy = AnyPolicy(name="policy")
algorithm = AnyPolicy(name="algorithm")


def for_any_policy(
    states: Any,
    examples: Sequence[Any] = (
        policies.bayes_optimal,
        policies.unif,
        policies.ucb1,
        stay_while_ahead,
    ),
) -> ForAny:
    """Return the statement that this holds for any policy at all in place of ``policy``."""
    return ForAny(states, name=policy, examples=examples)


def for_any_algorithm(
    states: Any, examples: Sequence[Any] = (policies.bayes_optimal, policies.sc_ucb, settles_early)
) -> ForAny:
    """Return the statement that this holds for any algorithm at all in place of ``algorithm``.

    In Regime 2 an algorithm may commit at any stopping time, or never.
    """
    return ForAny(states, name=algorithm, examples=examples)
