"""Every history of a short run, in symbols: any policy, any baseline and any rewards.

The rewards Y are held fixed, so a history is a sequence of arms. Theorem 2 sees a policy only
through each probability and its derivative at one w. Giving each history its own affine
function of w therefore covers every differentiable policy.
"""

from collections.abc import Callable
from itertools import product

import sympy

from bandit_theory.papers.gradband.notation import w

History = tuple[int, ...]
ARMS = (1, 2)
ROUNDS = (1, 2)
"""The rounds over which the proof's steps are written out. More would not fit on a page."""


def _named(letter: str, history: History) -> sympy.Symbol:
    return sympy.Symbol(f"{letter}_{''.join(map(str, history)) or 0}")


def histories(length: int) -> list[History]:
    """Return every sequence of that many arms."""
    return list(product(ARMS, repeat=length))


def reward(history: History) -> sympy.Symbol:
    """Return the reward of the history's last pull."""
    return _named("Y", (history[-1], len(history)))


def baseline(history: History) -> sympy.Symbol:
    """Return the baseline of the history's last round, which does not see that round's arm."""
    return _named("b", history[:-1])


def policy(history: History) -> sympy.Expr:
    """Return the probability of the history's last pull, given the pulls before it."""
    first_arm = _named("a", history[:-1]) + _named("c", history[:-1]) * w
    return first_arm if history[-1] == 1 else 1 - first_arm


def score(history: History) -> sympy.Expr:
    """Return the derivative of the log-probability of the history's last pull."""
    return sympy.Derivative(sympy.log(policy(history)), w)


def probability(history: History) -> sympy.Expr:
    """Return the probability of the whole history."""
    return sympy.Mul(*(policy(history[: end + 1]) for end in range(len(history))))


def expectation(value: Callable[[History], sympy.Expr], length: int = ROUNDS[-1]) -> sympy.Expr:
    """Return the expectation of a function of the first pulls."""
    return sympy.Add(*(probability(each) * value(each) for each in histories(length)))


def marginal(history: History) -> sympy.Expr:
    """Return the total probability of the whole runs that begin with this history."""
    return expectation(lambda run: sympy.Integer(int(run[: len(history)] == history)))


def conditional(history: History) -> sympy.Expr:
    """Return the probability of the history's last pull given the others, from the joint law."""
    return marginal(history) / marginal(history[:-1])


def mean_score(past: History) -> sympy.Expr:
    """Return the expected score of the next pull, given the pulls so far."""
    return sympy.Add(*(conditional((*past, arm)) * score((*past, arm)) for arm in ARMS))


def reward_to_go(history: History, first: int) -> sympy.Expr:
    """Return the history's rewards from that round on."""
    return sympy.Add(*(reward(history[:end]) for end in range(first, len(history) + 1)))


def reward_gradient(length: int = ROUNDS[-1]) -> sympy.Expr:
    """Return the left side of Theorem 2."""
    return sympy.Derivative(expectation(lambda run: reward_to_go(run, 1), length), w)


def score_gradient(
    baseline: Callable[[History], sympy.Expr], length: int = ROUNDS[-1]
) -> sympy.Expr:
    """Return the right side of Theorem 2, under a baseline."""

    def weighted(run: History, t: int) -> sympy.Expr:
        return score(run[:t]) * (reward_to_go(run, t) - baseline(run[:t]))

    return expectation(lambda run: sum(weighted(run, t + 1) for t in range(length)), length)


def prefixes(length: int = ROUNDS[-1]) -> list[History]:
    """Return every history of one pull or more, up to that length."""
    return [each for t in range(length) for each in histories(t + 1)]


def positive_probabilities(length: int = ROUNDS[-1]) -> list[sympy.Basic]:
    """Return the standing assumption that every pull is possible."""
    return [policy(each) > 0 for each in prefixes(length)]


LATEX = {policy(each): rf"\pi_{{{''.join(map(str, each))}}}" for each in prefixes(3)}
