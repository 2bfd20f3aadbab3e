"""When an arm leaves, if each phase is a round and the rule reads that arm alone."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache

import numpy as np
import sympy

from bandit_theory.evaluate.exact import arm_symbols, arrays, sums
from bandit_theory.evaluate.exact.arrays import TINY, Array, Ball
from bandit_theory.evaluate.exact.binomials import FAINT
from bandit_theory.evaluate.exact.formulas import Frame
from bandit_theory.evaluate.exact.phases import Phases
from bandit_theory.evaluate.exact.plans import within_memory
from bandit_theory.evaluate.point.enclose import Unresolved
from bandit_theory.evaluate.point.rounding import replaced
from bandit_theory.model import state
from bandit_theory.model.policies import EliminationPolicy

_PRUNE_EVERY = 64


@lru_cache(maxsize=64)
def walls_of(policy: EliminationPolicy) -> tuple[tuple[sympy.Expr, sympy.Expr], ...] | None:
    """Return formulas linear in the total, with their slopes: an arm leaves when one is positive.

    Returns None for a policy that is not of that kind.
    """
    plain = {state.mean: state.total / state.phase, state.pulls: state.phase}
    deviation, threshold = (replaced(each, plain) for each in (policy.deviation, policy.threshold))
    inner = deviation.args[0] if isinstance(deviation, sympy.Abs) else deviation
    if (policy.target, policy.first_phase, policy.last_phase) != (state.phase, 1, sympy.oo):
        return None
    if (inner - threshold).has(state.ArmMax, state.ArmSum) or threshold.has(state.total):
        return None
    (slope,) = arm_symbols.slopes(inner, [state.total]) or [0]
    if slope == 0:
        return None
    signs = (1, -1) if inner is not deviation else (1,)
    return tuple((sign * inner - threshold, sign * slope) for sign in signs)


@lru_cache(maxsize=4)
def _band(phases: Phases, depth: int) -> tuple[list[int], list[int]]:
    """Return the least and the largest total with which an arm stays, in phases 1 to ``depth``."""
    rounds = np.arange(1, depth + 1)
    low, high = np.zeros(depth), rounds.astype(float)

    def at(totals: Array) -> Frame:
        return Frame(
            phases.scope, {state.phase: arrays.whole(rounds), state.total: arrays.whole(totals)}
        )

    for wall, slope in walls_of(phases.policy) or ():
        start, rise = (arrays.ball(at(0).value(each)) for each in (wall, slope))
        root = arrays.ball(arrays.divide(arrays.negate(start), rise))
        lo, hi = (np.clip(end, -2, rounds + 2) for end in (root.lo, root.hi))
        if not np.all(hi - lo < 0.25):
            raise Unresolved(f"cannot place the edge of {phases.policy}'s band")
        # The root is within 3/4 of this total, so only this total can be on either side.
        nearest = np.round(lo)
        leaves = at(nearest).decide(sympy.Gt(wall, 0, evaluate=False))
        high = np.where(rise.lo > 0, np.minimum(high, nearest - leaves), high)
        low = np.where(rise.lo > 0, low, np.maximum(low, nearest + leaves))
    return low.astype(int).tolist(), high.astype(int).tolist()


@dataclass(frozen=True)
class ExitLaw:
    """One arm's fate in phases 1 to the depth. Phase m is at index m − 1."""

    leaves: Ball
    stays: Ball
    phase: Array
    """With ``total`` and ``mass``: each way to leave, in order of phase and then of total."""
    total: Array
    mass: Ball
    dropped: Array
    """A bound on the mass that those ways leave out, by phase."""


@lru_cache(maxsize=32)
def exit_law(phases: Phases, mean: Fraction, depth: int) -> ExitLaw:
    """Return the law of an arm with that mean, by following its total from round to round."""
    win, lose = float(mean), float(1 - mean)
    law, first, last = np.zeros(depth + 2), 0, 0
    law[0] = 1
    pruned, phase, total, mass = np.zeros(depth), [], [], []
    for m, (low, high) in enumerate(zip(*_band(phases, depth), strict=True)):
        window = law[first : last + 1]
        won = window * win
        window *= lose
        law[first + 1 : last + 2] += won
        first, last = first + (mean == 1), last + (mean != 0)
        if first < low or last > high:
            ways = [*range(first, min(low, last + 1)), *range(max(high + 1, low, first), last + 1)]
            for way in ways:
                phase.append(m)
                total.append(way)
                mass.append(law[way])
                law[way] = 0
            first, last = max(first, low), min(last, high)
        if m % _PRUNE_EVERY == 0 and first <= last and min(law[first], law[last]) < FAINT:
            kept = np.flatnonzero(law[first : last + 1] >= FAINT)
            pruned[m] = 2 * FAINT * (last + 1 - first)
            start, end = (
                (first + int(kept[0]), first + int(kept[-1])) if len(kept) else (first, first - 1)
            )
            law[first:start], law[end + 1 : last + 1] = 0, 0
            first, last = start, end
        if first > last:
            break
    at, dropped = np.array(phase, dtype=np.int64), np.cumsum(pruned) * 2
    sure = mean in (0, 1)
    # A round rounds three times: the mean, the product and the sum.
    ways_out = arrays.near(np.array(mass), 1.5 * (at + 1), (at + 1) * TINY)
    rest = arrays.near(law[first : last + 1], 1.5 * depth, depth * TINY)
    if sure:
        ways_out, rest = (Ball(each, each) for each in (np.array(mass), law[first : last + 1]))
    leaves = sums.gather(ways_out, at, depth)
    end_mass = sums.total(rest)
    backwards = Ball(
        np.append(end_mass.lo, leaves.lo[:0:-1]), np.append(end_mass.hi, leaves.hi[:0:-1])
    )
    stays = arrays.take(sums.running_total(backwards), slice(None, 0, -1))
    return ExitLaw(
        Ball(leaves.lo, leaves.hi + dropped),
        Ball(stays.lo, stays.hi + dropped[-1]),
        at + 1,
        np.array(total, dtype=np.int64),
        ways_out,
        dropped,
    )


def exit_size(depth: int) -> tuple[float, float]:
    """Return an estimate of the work and the states of one exit law."""
    states = depth * min(depth / 2, 20 * math.sqrt(depth))
    return within_memory(1e5 + 500 * depth + states / 20, 400 * depth), states
