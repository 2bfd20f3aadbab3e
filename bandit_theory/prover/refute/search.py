"""Where to look for a counterexample: simple numbers, edges, every magnitude, then downhill."""

import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import count, islice, product
from random import Random

from flint import fmpq

from bandit_theory.prover.refute.descent import descend
from bandit_theory.prover.refute.probe import UNKNOWN, Failure, Found, Probe, Spent
from bandit_theory.prover.refute.simplest import SIMPLE, roundings, simplest
from bandit_theory.prover.refute.space import REACH, Axis, Coordinate

Sample = tuple[tuple[float, float], list[float]]


def find_failure(probe: Probe, random: Random) -> Failure | None:
    """Return a simple counterexample, or else a point where the goal is undefined, or None."""
    try:
        with suppress(Spent):
            _explore(probe, random)
    except Found as found:
        return simplest(probe, found.failure)
    return probe.undefined and simplest(probe, probe.undefined)


def _explore(probe: Probe, random: Random) -> None:
    axes, budget = probe.space.free, probe.work
    if not axes:
        probe.undefined = probe.certify([], work=30 * budget)
        if probe.undefined and probe.undefined.sides:
            raise Found(probe.undefined)
        return
    for coordinates in _simple_points(axes):
        probe.scores(coordinates)
        if probe.work < 0.85 * budget:
            break
    samples: list[Sample] = []
    for round_number in count():
        # Each round spends as much on new samples as on descents from the samples so far.
        share = min(budget / 8, 4000 * len(axes) * 2 ** min(round_number, 4))
        until = probe.work - share
        while probe.work > until:
            position = [_draw(random) for _ in axes]
            samples.append((probe.scores(position), position))
        until = probe.work - 2 * share
        for objective, start in _starts(samples, random):
            _descend(probe, start, objective, random)
            if probe.work < until:
                break


def _simple_points(axes: Sequence[Axis]) -> Iterator[list[Coordinate]]:
    """Yield points of small numbers and ends of ranges, the simplest first."""
    integers = [fmpq(each) for each in (1, 0, 2, 3, -1, 4, 5, -2)]
    integers += [fmpq(each) for each in range(6, 3000 if len(axes) == 1 else 60)]
    ends = [-REACH, REACH]
    choices = [
        [*integers[:4], REACH, *integers[4:]] if axis.integer else [*SIMPLE[:5], *ends, *SIMPLE[5:]]
        for axis in axes
    ]
    for newest in range(max(map(len, choices))):
        ranges = (range(min(newest + 1, len(each))) for each in choices)
        for picks in islice(product(*ranges), 4000):
            if newest in picks:
                yield [each[pick] for each, pick in zip(choices, picks, strict=True)]


def _draw(random: Random) -> float:
    kind = random.random()
    if kind < 0.1:
        return random.choice((-REACH, REACH))
    if kind < 0.15:
        return random.choice((-1, 1)) * math.exp(-20 * random.random())
    return (
        random.gauss(0, 1.4)
        if kind < 0.7
        else random.uniform(-REACH, REACH) * random.random() ** 0.3
    )


def _starts(samples: list[Sample], random: Random) -> Iterator[tuple[int, list[float]]]:
    useful = [each for each in samples if each[0][0] < UNKNOWN]
    if not useful:
        return
    if len(useful[0][1]) == 1:
        line = sorted({each[1][0]: each for each in useful}.values(), key=lambda each: each[1])
        dips = [
            (objective, here[1])
            for before, here, after in zip(line, line[1:], line[2:], strict=False)
            for objective in (0, 1)
            if before[0][objective] > here[0][objective] < after[0][objective]
        ]
        yield from random.sample(dips, min(len(dips), 12))
    # The lowest margins often lie where the sides merely touch, so most starts are lesser ones.
    while True:
        objective = int(random.random() < 0.3)
        rivals = random.choices(useful, k=random.choice((2, 4, 8, 16, 64)))
        yield objective, min(rivals, key=lambda each: each[0][objective])[1]


def _descend(probe: Probe, start: list[float], objective: int, random: Random) -> None:
    moving = [k for k, each in enumerate(start) if abs(each) < REACH] or range(len(start))
    if len(moving) > 6:
        moving = random.sample(moving, 6)

    def placed(position: Sequence[float]) -> list[float]:
        moved = dict(zip(moving, position, strict=True))
        return [moved.get(k, each) for k, each in enumerate(start)]

    step = random.choice((-1, 1)) * random.choice((0.05, 0.3, 0.8))
    best = descend(
        lambda position: probe.scores(placed(position))[objective],
        [start[k] for k in moving],
        step,
        20 + 30 * len(moving),
    )
    # A strict inequality may fail at one point alone, and so may one that jumps.
    for coordinates in islice(roundings(probe, placed(best)), 6):
        probe.scores(coordinates)
