"""When an arm leaves, if each phase is a round and the rule reads that arm alone.

Events about exit phases are read as if the run never stopped.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np
import sympy
from sympy.core.relational import Relational

from bandit_theory.evaluate.exact import arm_symbols, arrays
from bandit_theory.evaluate.exact.arm_symbols import of
from bandit_theory.evaluate.exact.arrays import TINY, Array, Ball, Numbers
from bandit_theory.evaluate.exact.distributions import FAINT
from bandit_theory.evaluate.exact.formulas import Columns, Frame, Tally
from bandit_theory.evaluate.exact.phases import Endings, Phases
from bandit_theory.evaluate.exact.plans import Computation, within_memory
from bandit_theory.evaluate.point.enclose import Unresolved, Value, bounds
from bandit_theory.evaluate.point.rounding import replaced
from bandit_theory.evaluate.turns import pulls_in_turn
from bandit_theory.model import events, state
from bandit_theory.model.policies import EliminationPolicy
from bandit_theory.model.quantities import Expectation

_PRUNE_EVERY = 64
_PAST_THE_HORIZON = 2**14
"""How far an arm is followed for an event that names a phase after the horizon."""


@lru_cache(maxsize=64)
def boundaries_of(policy: EliminationPolicy) -> tuple[tuple[sympy.Expr, sympy.Expr], ...] | None:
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
        columns: Columns = {state.phase: arrays.whole(rounds), state.total: arrays.whole(totals)}
        return Frame(phases.scope, columns)

    for boundary, slope in boundaries_of(phases.policy) or ():
        start, rise = (arrays.ball(at(0).value(each)) for each in (boundary, slope))
        root = arrays.ball(arrays.divide(arrays.negate(start), rise))
        lo, hi = (np.clip(end, -2, rounds + 2) for end in (root.lo, root.hi))
        if not np.all(hi - lo < 0.25):
            raise Unresolved(f"cannot place the edge of {phases.policy}'s band")
        # The root is within 3/4 of this total, so only this total can be on either side.
        nearest = np.round(lo)
        leaves = at(nearest).decide(sympy.Gt(boundary, 0, evaluate=False))
        high = np.where(rise.lo > 0, np.minimum(high, nearest - leaves), high)
        low = np.where(rise.lo > 0, low, np.maximum(low, nearest + leaves))
    return low.astype(int).tolist(), high.astype(int).tolist()


@dataclass(frozen=True)
class ExitLaw:
    """One arm's exit in phases 1 to the depth. Phase m is at index m − 1."""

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
            start, stop = (int(kept[0]), int(kept[-1])) if len(kept) else (0, -1)
            law[first : first + start], law[first + stop + 1 : last + 1] = 0, 0
            first, last = first + start, first + stop
        if first > last:
            break
    at, dropped = np.array(phase, dtype=np.int64), np.cumsum(pruned) * 2
    sure = mean in (0, 1)
    # A round rounds three times: the mean, the product and the sum.
    ways_out = arrays.near(np.array(mass), 1.5 * (at + 1), (at + 1) * TINY)
    rest = arrays.near(law[first : last + 1], 1.5 * depth, depth * TINY)
    if sure:
        ways_out, rest = (Ball(each, each) for each in (np.array(mass), law[first : last + 1]))
    leaves = arrays.gather(ways_out, at, depth)
    end = arrays.total(rest)
    backwards = Ball(np.append(end.lo, leaves.lo[:0:-1]), np.append(end.hi, leaves.hi[:0:-1]))
    stays = arrays.take(arrays.running_total(backwards), slice(None, 0, -1))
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


def named_phases(quantity: Expectation, phases: Phases, word: type) -> list[int] | None:
    """Return the phases between which a formula is constant in an observable.

    Returns None unless that observable is only ever compared with constants.
    """
    named: set[int] = set()
    pending = list(arm_symbols.value_and_condition(quantity))
    while pending:
        node = pending.pop()
        if isinstance(node, word):
            return None
        limits = [side for side in node.args if not isinstance(side, word)]
        compared = isinstance(node, Relational) and len(limits) == 1
        if (
            not compared
            or limits[0].has(events.Observable)
            or limits[0].free_symbols - phases.scope.point.keys()
        ):
            pending += node.args
        elif not limits[0].is_infinite:
            low, high = bounds(phases.scope.number(limits[0]))
            named |= {math.floor(low) - 1, math.floor(low), math.floor(high), math.ceil(high)}
        else:
            named.add(phases.horizon)
    return sorted(named)


def plan_exit_event(quantity: Expectation, phases: Phases) -> Computation | None:
    read, horizon = arm_symbols.read_by(quantity), phases.horizon
    if read - arm_symbols.OF_AN_ENDING - {events.ExitPhase} or horizon == 0:
        return None
    labels = phases.instance.labels
    symbols: set[sympy.Symbol] = set()
    for label in range(1, len(labels) + 1) if events.Committed in read else (None,):
        symbols.update(*(each.free_symbols for each in arm_symbols.asked(quantity, labels, label)))
    kinds = len(set(phases.instance.means))
    if read != {events.ExitPhase}:
        work, cells = exit_size(horizon)[0], float(min((horizon + 1) ** len(labels), 10**100))
        wanted = frozenset(symbols - phases.scope.point.keys())
        return Computation(
            within_memory(kinds * work + 8 * len(labels) * cells, 50 * len(labels) * cells),
            cells,
            lambda: _marginal(phases, wanted).expect(phases, quantity),
        )
    arms = [arm for arm in range(len(labels)) if of(arm_symbols.exit_phase, arm) in symbols]
    named = named_phases(quantity, phases, events.ExitPhase)
    # A round depth lets questions about many phases share one law.
    depth = horizon
    if named:
        deepest = horizon if named[-1] <= horizon else max(horizon, _PAST_THE_HORIZON)
        depth = min(deepest, 2 ** max(named[-1], 255).bit_length())
    edges: Sequence[int] = range(depth + 1)
    if named is not None:
        edges = sorted({0, depth, *(m for m in named if 0 < m < depth)})
    (work, states), cells = exit_size(depth), float(min(len(edges) ** len(arms), 10**100))
    return Computation(
        within_memory(min(kinds, len(arms)) * work + 5 * len(arms) * cells, 50 * len(arms) * cells),
        states + cells,
        lambda: _expect_exits(quantity, phases, arms, np.array(edges)),
    )


def _expect_exits(quantity: Expectation, phases: Phases, arms: list[int], edges: Array) -> Value:
    """Add up over the spans between edges. A span's last phase stands for all of it."""
    labels, depth = phases.instance.labels, int(edges[-1])
    stand_ins = np.append(edges[1:], depth + 1)
    masses = []
    for arm in arms:
        law = exit_law(phases, phases.instance.means[arm], depth)
        span = np.repeat(np.arange(len(edges) - 1), np.diff(edges))
        early = arrays.gather(law.leaves, span, len(edges) - 1)
        masses.append(arrays.join([early, arrays.take(law.stays, [-1])]))
    cells = _product([np.flatnonzero(mass.hi) for mass in masses])
    columns = {
        of(arm_symbols.exit_phase, arm): _known_up_to(depth, stand_ins[at])
        for arm, at in zip(arms, cells, strict=True)
    }
    mass = reduce(arrays.times, map(arrays.take, masses, cells), arrays.exactly([1]))
    tally = Tally()
    tally.add_formula(
        mass, Frame(phases.scope, columns), *arm_symbols.asked(quantity, labels, None)
    )
    return tally.result()


def _known_up_to(depth: int, counts: Array) -> Numbers:
    """Return counts. An arm that outlasts the depth may leave in any later phase, or in none."""
    if (later := counts > depth).any():
        return Ball(counts * 1.0, np.where(later, math.inf, counts))
    return arrays.whole(counts)


def _product(choices: list[Array]) -> list[Array]:
    return [each.ravel() for each in np.meshgrid(*choices)]


def _ways(law: ExitLaw, *, by_total: bool) -> tuple[Array, Array, Ball]:
    """Return the phase, the total and the mass of each outcome. The last is to outlast the law."""
    if by_total:
        phase, total, mass = law.phase, law.total, law.mass
    else:
        phase = np.flatnonzero(law.leaves.hi) + 1
        total, mass = 0 * phase, arrays.take(law.leaves, phase - 1)
    never, outlasts = len(law.dropped) + 1, arrays.take(law.stays, [-1])
    return np.append(phase, never), np.append(total, 0), arrays.join([mass, outlasts])


@lru_cache(maxsize=1)
def _all_endings(phases: Phases) -> tuple[Array, Ball, dict[sympy.Symbol, Array], float]:
    """Return each combination of the arms' exits, with how the run then ends."""
    horizon, arms = phases.horizon, phases.instance.arms
    by_total = phases.policy.fallback == "best"
    laws = [exit_law(phases, mean, horizon) for mean in phases.instance.means]
    ways = [_ways(law, by_total=by_total) for law in laws]
    each_phase, each_total, masses = zip(*ways, strict=True)
    cells = _product([np.flatnonzero(mass.hi) for mass in masses])
    exits = np.array(list(map(np.take, each_phase, cells)), np.int32)
    totals = np.array(list(map(np.take, each_total, cells)), np.int32)
    mass = reduce(arrays.times, map(arrays.take, masses, cells))
    ranked = np.sort(exits, axis=0)
    stop = ranked[-2]
    uncut = np.minimum(exits, stop)
    cut, pulls = uncut.sum(axis=0) > horizon, pulls_in_turn(uncut, horizon)
    last = exits == ranked[-1]
    if by_total:
        last &= totals == np.where(last, totals, -1).max(axis=0)
    else:
        last |= ranked[-1] == stop
    committed, rows = np.nonzero(np.vstack([cut, last & ~cut]))
    share = arrays.reciprocal(arrays.whole(np.where(cut, 1, last.sum(axis=0))[rows]))
    columns = {
        arm_symbols.stopping_phase: pulls.max(axis=0),
        arm_symbols.stopping_time: pulls.sum(axis=0),
    }
    for arm in range(arms):
        columns |= {of(state.pulls, arm): pulls[arm], of(arm_symbols.exit_phase, arm): exits[arm]}
    lost = sum(float(law.dropped[-1]) for law in laws) if by_total else 0.0
    columns = {symbol: column[rows] for symbol, column in columns.items()}
    return committed - 1, arrays.times(arrays.take(mass, rows), share), columns, lost


@lru_cache(maxsize=16)
def _marginal(phases: Phases, wanted: frozenset[sympy.Symbol]) -> Endings:
    committed, mass, columns, lost = _all_endings(phases)
    columns = {symbol: column for symbol, column in columns.items() if symbol in wanted}
    first, groups = arrays.distinct_rows([committed, *columns.values()])
    kept: Columns = {
        symbol: _known_up_to(phases.horizon, column[first]) for symbol, column in columns.items()
    }
    merged = arrays.gather(mass, groups, len(first))
    return Endings(committed[first], merged, kept, lost, 0)
