"""The choice of an exact method for an elimination policy on Bernoulli arms."""

import math
from collections.abc import Callable

import numpy as np
import sympy

from bandit_theory.evaluate.exact import arm_symbols, independent, survivors
from bandit_theory.evaluate.exact.arm_symbols import of
from bandit_theory.evaluate.exact.binomials import FAINT
from bandit_theory.evaluate.exact.exit_events import named_phases, plan_exit_event
from bandit_theory.evaluate.exact.exits import exit_size, walls_of
from bandit_theory.evaluate.exact.phases import Phases, Summary
from bandit_theory.evaluate.exact.plans import Computation, weighted
from bandit_theory.evaluate.point.enclose import Value
from bandit_theory.evaluate.point.rounding import replaced
from bandit_theory.model import events, state
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Quantity,
    Regret,
    Reward,
    SimpleRegret,
)

_COUNTS = frozenset({events.Pulls, events.StoppingTime})
_ENDING = frozenset({events.Committed, events.StoppingPhase})
_NEGLIGIBLE = 1e-14
_CHEAP_DEPTH = 2048


def plan_elimination(quantity: Quantity, phases: Phases) -> Computation | None:
    if not isinstance(quantity, Regret | Reward | SimpleRegret | CommitRegret | Expectation):
        return None
    if isinstance(quantity, Expectation) and quantity.at is not None:
        return None
    separately = _independent(quantity, phases) if walls_of(phases.policy) else None
    return separately or _joint(quantity, phases)


def _from_summary(quantity: Quantity, phases: Phases) -> Callable[[Summary], Value] | None:
    """Return how the quantity follows from a summary, if it does."""
    if not isinstance(quantity, Expectation):
        return lambda summary: summary.value(quantity, phases)
    read = arm_symbols.observed(quantity.value)
    if quantity.given is not None or not read or read - _COUNTS:
        return None
    pulls = [of(state.pulls, arm) for arm in range(phases.instance.arms)]
    value = arm_symbols.for_run(quantity.value, phases.instance.labels, None)
    value = replaced(value, {arm_symbols.stopping_time: sympy.Add(*pulls)})
    if (slopes := arm_symbols.slopes(value, pulls)) is None:
        return None
    terms = [*slopes, value.xreplace(dict.fromkeys(pulls, sympy.S.Zero))]
    return lambda summary: weighted(
        zip(map(phases.scope.number, terms), [*summary.before, 1], strict=True)
    )


def _joint(quantity: Quantity, phases: Phases) -> Computation | None:
    target = phases.policy.target
    if not (
        target.xreplace({state.phase: sympy.Dummy(integer=True)}).is_integer
        or isinstance(target, sympy.ceiling | sympy.floor)
    ):
        return None
    # A simple regret or a probability may be tiny, and must keep its digits.
    summary = _from_summary(quantity, phases)
    if summary is not None:
        shallow = math.exp(-_rarity(phases)) / 1e6
        floor = survivors.DEEPEST_FLOOR if isinstance(quantity, SimpleRegret) else shallow
        work, states = survivors.joint_size(phases, floor)
        return Computation(work, states, lambda: summary(survivors.joint_summary(phases, floor)))
    assert isinstance(quantity, Expectation)
    if arm_symbols.observed(quantity.value, quantity.given) - arm_symbols.OF_AN_ENDING:
        return None

    def compute() -> Value:
        endings = survivors.joint_endings(phases, survivors.DEEPEST_FLOOR)
        return endings.expect(phases, quantity.value, quantity.given)

    return Computation(*survivors.joint_size(phases, survivors.DEEPEST_FLOOR), compute)


def _rarity(phases: Phases) -> float:
    """Return −log of a mass so small that T times it changes no digit of a regret."""
    return math.log(max(phases.horizon, 1) * phases.instance.arms / _NEGLIGIBLE)


def _depth(phases: Phases, rarity: float) -> float:
    """Return about the phase by which all the arms but one have left."""
    over = phases.outlook(rarity)[0].sum(axis=0) <= 1
    return float(phases.grid[0][over.argmax()]) if over.any() else math.inf


def _independent(quantity: Quantity, phases: Phases) -> Computation | None:
    arms, horizon, rarity = phases.instance.arms, phases.horizon, _rarity(phases)
    kinds, summary = len(set(phases.instance.means)), _from_summary(quantity, phases)
    depth = _depth(phases, rarity)
    if summary is None:
        assert isinstance(quantity, Expectation)
        read = arm_symbols.observed(quantity.value, quantity.given)
        if events.ExitPhase in read:
            return plan_exit_event(quantity, phases)
        if read - _ENDING:
            return None
        named = max(named_phases(quantity, phases, events.StoppingPhase) or [0])
        if named > depth / 2:
            # An event about late phases is rare, and keeps its digits only if we go well past them.
            depth = min(2 ** (named.bit_length() + 1), _depth(phases, -math.log(FAINT)))
    whole_rounds = horizon // arms
    if summary is None or isinstance(quantity, SimpleRegret):
        # The answer may be tiny, so where that is cheap we follow runs until floats give out.
        depth = max(depth, min(_depth(phases, -math.log(FAINT)), _CHEAP_DEPTH))
    if depth > whole_rounds and arms > 2:
        # Once an arm has left, the pulls that remain depend on when it left.
        may_have_left = phases.outlook(rarity)[1].any(axis=0)
        at = min(np.searchsorted(phases.grid[0], whole_rounds), len(may_have_left) - 1)
        if may_have_left[at] and _depth(phases, rarity) > whole_rounds:
            return None
    rounds = int(min(depth, whole_rounds))
    if rounds < 1:
        return None
    work, states = exit_size(rounds)
    each = 150 * kinds * (1 + math.log2(arms / kinds))
    each *= 1 + kinds * arms / 8 * (phases.policy.fallback == "best")

    def compute() -> Value:
        if summary is not None:
            return summary(independent.independent_summary(phases, rounds))
        assert isinstance(quantity, Expectation)
        return independent.independent_endings(phases, rounds).expect(
            phases, quantity.value, quantity.given
        )

    return Computation(kinds * work + each * (rounds + 1000), kinds * states, compute)
