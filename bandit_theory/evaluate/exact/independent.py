"""Elimination in which the arms leave independently, for any number of arms.

One exit law for each distinct mean gives the law of the stopping phase and of the arm chosen.
Only sums of products of non-negative numbers occur, so rare endings keep their digits.
"""

from collections import Counter
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce
from itertools import accumulate
from typing import Self

import numpy as np

from bandit_theory.evaluate.exact import arm_symbols, arrays
from bandit_theory.evaluate.exact.arrays import Array, Ball
from bandit_theory.evaluate.exact.distributions import quadrature
from bandit_theory.evaluate.exact.exits import ExitLaw, exit_law
from bandit_theory.evaluate.exact.formulas import Columns
from bandit_theory.evaluate.exact.phases import Endings, Phases, Summary, summed
from bandit_theory.evaluate.exact.plans import weighted
from bandit_theory.evaluate.exact.round_robin import round_robin_pulls

_CHUNK = 8192
_ZERO, _ONE = arrays.exactly(0), arrays.exactly(1)


def _plus(x: Ball, y: Ball) -> Ball:
    if x is _ZERO or y is _ZERO:
        return y if x is _ZERO else x
    return Ball((x.lo + y.lo) * (1 - arrays.EPSILON), (x.hi + y.hi) * (1 + arrays.EPSILON))


def _times(x: Ball, y: Ball) -> Ball:
    if x is _ZERO or y is _ZERO:
        return _ZERO
    return y if x is _ONE else x if y is _ONE else arrays.times(x, y)


@dataclass(frozen=True)
class _Event:
    """An event about some arms: its probability, and the expectation of their pulls on it."""

    mass: Ball = _ZERO
    pulls: Ball = _ZERO

    def __add__(self, other: Self) -> "_Event":
        return _Event(_plus(self.mass, other.mass), _plus(self.pulls, other.pulls))

    def __mul__(self, other: Self) -> "_Event":
        pulls = _plus(_times(self.pulls, other.mass), _times(self.mass, other.pulls))
        return _Event(_times(self.mass, other.mass), pulls)


@dataclass(frozen=True)
class _Group:
    """Some arms are each absent or present. These are the events that none, one or more are."""

    none: _Event = _Event(_ONE)
    one: _Event = _Event()
    more: _Event = _Event()

    @property
    def some(self) -> _Event:
        return self.one + self.more

    def __mul__(self, other: Self) -> "_Group":
        some = other.some
        return _Group(
            self.none * other.none,
            self.none * other.one + self.one * other.none,
            self.none * other.more + self.one * some + self.more * (other.none + some),
        )

    def __pow__(self, count: int) -> "_Group":
        if count < 2:
            return self if count else _Group()
        half = self ** (count // 2)
        return half * half * self ** (count % 2)


def _without_each(groups: list[_Group], counts: list[int]) -> tuple[list[_Group], _Group]:
    """Return, for each kind, the group of all the arms but one of that kind; and that of all."""
    fewer = [group ** (count - 1) for group, count in zip(groups, counts, strict=True)]
    whole = [group * rest for group, rest in zip(groups, fewer, strict=True)]
    before = list(accumulate(whole, _Group.__mul__, initial=_Group()))
    after = list(accumulate(whole[:0:-1], _Group.__mul__, initial=_Group()))[::-1]
    return [x * y * z for x, y, z in zip(before, fewer, after, strict=False)], before[-1]


def _at(mass: Ball, phase: Array) -> _Event:
    return _Event(mass, _times(mass, arrays.exactly(phase)))


def _gone_before(law: ExitLaw) -> _Event:
    """Return, at index m − 1, the event that the arm left before phase m."""
    leaves = _at(law.leaves, np.arange(1, len(law.leaves.lo) + 1))
    return _Event(arrays.running_total(leaves.mass), arrays.running_total(leaves.pulls))


def _rows(event: _Event, rows: Array) -> _Event:
    return _Event(arrays.take(event.mass, rows), arrays.take(event.pulls, rows))


def _best_of_the_last(
    laws: list[ExitLaw], gone: list[_Event], counts: list[int], kind: int, depth: int
) -> _Event:
    """Return, by phase, the event that the last arms go at once, and this one has the best mean.

    Ties go by a uniform lot, which the quadrature integrates out.
    """
    own = laws[kind]
    lots, _, weights = quadrature((sum(counts) + 1) // 2)
    standings = [_standing(own, law) for law in laws]
    result = _Event()
    for lot, weight in zip(lots, weights, strict=True):
        others = _Group()
        for other, (below, level) in enumerate(standings):
            beaten = _plus(below, _times(level, arrays.near(lot, 2)))
            group = _Group(_rows(gone[other], own.phase - 1), _at(beaten, own.phase))
            others *= group ** (counts[other] - (other == kind))
        result += _at(_times(own.mass, arrays.near(weight, 2)), own.phase) * others.some
    mass, pulls = (
        arrays.gather(each, own.phase - 1, depth) for each in (result.mass, result.pulls)
    )
    return _Event(
        Ball(mass.lo, mass.hi + own.dropped),
        Ball(pulls.lo, pulls.hi + own.dropped * depth * sum(counts)),
    )


def _standing(own: ExitLaw, other: ExitLaw) -> tuple[Ball, Ball]:
    """Return, for each way to leave, the mass of another arm's leaving then, below and level."""
    width = len(own.dropped) + 2
    keys = other.phase * width + other.total
    start, level, end = (
        np.searchsorted(keys, own.phase * width + each) for each in (0, own.total, own.total + 1)
    )

    def between(first: Array, last: Array) -> Ball:
        # ``reduceat`` adds each slice by itself, so no difference of running sums loses digits.
        edges, count = np.column_stack([first, last]).ravel(), last - first
        lo, hi = (
            np.add.reduceat(np.append(x, 0), edges)[::2] * (count > 0)
            for x in (other.mass.lo, other.mass.hi)
        )
        return arrays.outward(lo, hi, count)

    below = between(start, level)
    return Ball(below.lo, below.hi + other.dropped[own.phase - 1]), between(level, end)


@dataclass(frozen=True)
class _Solution:
    """For each kind of arm, by phase: the commitment to one such arm, and its being pulled."""

    kinds: list[Fraction]
    commits: list[_Event]
    pulled: list[Ball]
    cut: Ball
    lost: float


@lru_cache(maxsize=4)
def _solve(phases: Phases, depth: int) -> _Solution:
    tally, arms = Counter(phases.instance.means), phases.instance.arms
    kinds, counts = list(tally), list(tally.values())
    laws = [exit_law(phases, mean, depth) for mean in kinds]
    gone = [_gone_before(law) for law in laws]
    commits: list[list[_Event]] = [[] for _ in kinds]
    pulled: list[list[Ball]] = [[] for _ in kinds]
    lottery = _Event(arrays.ball(arrays.constant(Fraction(1, arms))))
    for start in range(0, depth, _CHUNK):
        rows = np.arange(start, min(start + _CHUNK, depth))
        leaving = [
            _Group(_rows(x, rows), _at(arrays.take(law.leaves, rows), rows + 1))
            for x, law in zip(gone, laws, strict=True)
        ]
        stays = [arrays.take(law.stays, rows) for law in laws]
        present = [
            _Group(_Event(x.none.mass), _Event(_plus(x.one.mass, y)))
            for x, y in zip(leaving, stays, strict=True)
        ]
        others, everyone = _without_each(leaving, counts)
        nobody = everyone.more * lottery if phases.policy.fallback == "random" else _Event()
        for kind, company in enumerate(_without_each(present, counts)[0]):
            commits[kind].append(_at(stays[kind], rows + 1) * others[kind].some + nobody)
            pulled[kind].append(_times(present[kind].one.mass, company.some.mass))
    joined = [
        _Event(arrays.join([x.mass for x in each]), arrays.join([x.pulls for x in each]))
        for each in commits
    ]
    if phases.policy.fallback == "best":
        for kind, law in enumerate(laws):
            if len(law.phase):
                joined[kind] += _best_of_the_last(laws, gone, counts, kind, depth)
    left, staying = (
        [arrays.take(x.mass, -1) for x in gone],
        [arrays.take(x.stays, -1) for x in laws],
    )
    cut, lost = _unfinished(phases, depth, list(zip(left, staying, counts, strict=True)))
    return _Solution(kinds, joined, list(map(arrays.join, pulled)), cut, lost)


def _unfinished(
    phases: Phases, depth: int, ends: list[tuple[Ball, Ball, int]]
) -> tuple[Ball, float]:
    """Return the mass that the horizon cuts off with every arm in play, and what else goes on."""
    groups = (_Group(_Event(gone), _Event(stays)) ** n for gone, stays, n in ends)
    going_on = float(reduce(_Group.__mul__, groups).more.mass.hi)
    if depth < phases.horizon // phases.instance.arms:
        return _ZERO, going_on
    powers = (arrays.ball(arrays.integer_power(stays, n)) for _, stays, n in ends)
    someone_gone = 2 * sum(float(gone.hi) * n for gone, _, n in ends)
    return reduce(_times, powers), 0.0 if phases.instance.arms == 2 else min(going_on, someone_gone)


def independent_summary(phases: Phases, depth: int) -> Summary:
    solved, horizon, arms = _solve(phases, depth), phases.horizon, phases.instance.arms
    slack, cut = solved.lost * horizon, arrays.to_value(solved.cut)
    before = [summed(each, None, slack) for each in solved.pulled]
    chosen = [summed(each.mass, None, solved.lost) for each in solved.commits]
    after = [
        weighted([(horizon, chance), (-1, summed(each.pulls, None, 0))])
        for chance, each in zip(chosen, solved.commits, strict=True)
    ]
    kinds = [solved.kinds.index(mean) for mean in phases.instance.means]
    odd = round_robin_pulls(arms, horizon % arms)
    before = [weighted([(1, before[kind]), (n, cut)]) for kind, n in zip(kinds, odd, strict=True)]
    return Summary(before, [after[kind] for kind in kinds], [chosen[kind] for kind in kinds])


def independent_endings(phases: Phases, depth: int) -> Endings:
    """Return the law of the stopping phase and the arm chosen."""
    solved, arms = _solve(phases, depth), phases.instance.arms
    masses = [solved.commits[solved.kinds.index(mean)].mass for mean in phases.instance.means]
    mass = arrays.join([*masses, Ball(np.reshape(solved.cut.lo, 1), np.reshape(solved.cut.hi, 1))])
    phase = np.append(np.tile(np.arange(1, depth + 1), arms), -(-phases.horizon // arms))
    columns: Columns = {arm_symbols.stopping_phase: arrays.whole(phase)}
    committed = np.append(np.repeat(np.arange(arms), depth), -1)
    return Endings(committed, mass, columns, solved.lost, depth)
