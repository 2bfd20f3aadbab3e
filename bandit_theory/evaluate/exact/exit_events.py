"""Events about the phases in which independent arms would leave, were the run never to stop."""

import math
from functools import lru_cache, reduce

import numpy as np
import sympy
from sympy.core.relational import Relational

from bandit_theory.evaluate.exact import arm_symbols, arrays, sums
from bandit_theory.evaluate.exact.arm_symbols import of
from bandit_theory.evaluate.exact.arrays import Array, Ball, Numbers
from bandit_theory.evaluate.exact.exits import ExitLaw, exit_law, exit_size
from bandit_theory.evaluate.exact.formulas import Frame
from bandit_theory.evaluate.exact.phases import Endings, Phases
from bandit_theory.evaluate.exact.plans import Computation, within_memory
from bandit_theory.evaluate.exact.tally import Tally
from bandit_theory.evaluate.point.enclose import Value, bounds
from bandit_theory.evaluate.turns import pulls_in_turn
from bandit_theory.model import events, state
from bandit_theory.model.quantities import Expectation

_PAST_THE_HORIZON = 2**14
"""How far an arm is followed for an event that names a phase after the horizon."""


def named_phases(quantity: Expectation, phases: Phases, word: type) -> list[int] | None:
    """Return the phases between which a formula is constant in an observable.

    Returns None unless that observable is only ever compared with constants.
    """
    named: set[int] = set()
    pending = [each for each in (quantity.value, quantity.given) if each is not None]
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
    read, horizon = arm_symbols.observed(quantity.value, quantity.given), phases.horizon
    if read - arm_symbols.OF_AN_ENDING - {events.ExitPhase} or horizon == 0:
        return None
    labels = phases.instance.labels
    symbols: set[sympy.Symbol] = set()
    for label in range(1, len(labels) + 1) if events.Committed in read else (None,):
        for formula in (quantity.value, quantity.given):
            symbols |= (
                set()
                if formula is None
                else arm_symbols.for_run(formula, labels, label).free_symbols
            )
    kinds = len(set(phases.instance.means))
    if read != {events.ExitPhase}:
        work, cells = exit_size(horizon)[0], float(min((horizon + 1) ** len(labels), 10**100))
        wanted = frozenset(symbols - phases.scope.point.keys())
        return Computation(
            within_memory(kinds * work + 8 * len(labels) * cells, 50 * len(labels) * cells),
            cells,
            lambda: _marginal(phases, wanted).expect(phases, quantity.value, quantity.given),
        )
    arms = [arm for arm in range(len(labels)) if of(arm_symbols.exit_phase, arm) in symbols]
    named = named_phases(quantity, phases, events.ExitPhase)
    # A round depth lets questions about many phases share one law.
    depth = horizon
    if named:
        deepest = horizon if named[-1] <= horizon else max(horizon, _PAST_THE_HORIZON)
        depth = min(deepest, 2 ** max(named[-1], 255).bit_length())
    edges = (
        range(depth + 1)
        if named is None
        else sorted({0, depth, *(m for m in named if 0 < m < depth)})
    )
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
        early = sums.gather(law.leaves, span, len(edges) - 1)
        masses.append(arrays.join([early, arrays.take(law.stays, [-1])]))
    cells = _product([np.flatnonzero(mass.hi) for mass in masses])
    columns = {
        of(arm_symbols.exit_phase, arm): _known_up_to(depth, stand_ins[at])
        for arm, at in zip(arms, cells, strict=True)
    }
    mass = reduce(arrays.times, map(arrays.take, masses, cells), Ball(np.ones(1), np.ones(1)))
    given = None if quantity.given is None else arm_symbols.for_run(quantity.given, labels, None)
    tally = Tally()
    tally.add_formula(
        mass, Frame(phases.scope, columns), arm_symbols.for_run(quantity.value, labels, None), given
    )
    return tally.result()


def _known_up_to(depth: int, counts: Array) -> Numbers:
    """Return counts. An arm that outlasts the depth may leave in any later phase, or in none."""
    later = counts > depth
    return (
        Ball(counts * 1.0, np.where(later, math.inf, counts))
        if later.any()
        else arrays.whole(counts)
    )


def _product(choices: list[Array]) -> list[Array]:
    return [each.ravel() for each in np.meshgrid(*choices)]


def _ways(law: ExitLaw, *, by_total: bool) -> tuple[Array, Array, Ball]:
    """Return the phase, the total and the mass of each fate. The last is to outlast the law."""
    if by_total:
        phase, total, mass = law.phase, law.total, law.mass
    else:
        phase = np.flatnonzero(law.leaves.hi) + 1
        total, mass = 0 * phase, arrays.take(law.leaves, phase - 1)
    never = len(law.dropped) + 1
    return (
        np.append(phase, never),
        np.append(total, 0),
        arrays.join([mass, arrays.take(law.stays, [-1])]),
    )


@lru_cache(maxsize=1)
def _all_endings(phases: Phases) -> tuple[Array, Ball, dict[sympy.Symbol, Array], float]:
    """Return each combination of the arms' fates, with how the run then ends."""
    horizon, arms = phases.horizon, phases.instance.arms
    by_total = phases.policy.fallback == "best"
    laws = [exit_law(phases, mean, horizon) for mean in phases.instance.means]
    ways = [_ways(law, by_total=by_total) for law in laws]
    cells = _product([np.flatnonzero(mass.hi) for *_, mass in ways])
    exits = np.array([each[0][at] for each, at in zip(ways, cells, strict=True)], np.int32)
    totals = np.array([each[1][at] for each, at in zip(ways, cells, strict=True)], np.int32)
    mass = reduce(
        arrays.times, (arrays.take(each[2], at) for each, at in zip(ways, cells, strict=True))
    )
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
    first, groups = sums.distinct_rows([committed, *columns.values()])
    kept: dict[sympy.Symbol, Numbers] = {
        symbol: _known_up_to(phases.horizon, column[first]) for symbol, column in columns.items()
    }
    merged = sums.gather(mass, groups, len(first))
    return Endings(committed[first], merged, kept, lost, 0)
