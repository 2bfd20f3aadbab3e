"""Where to look for a counterexample: simple numbers, edges, every magnitude, then downhill."""

import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import count, islice, product
from random import Random

from flint import fmpq

from bandit_theory.refute.points.probe import UNKNOWN, Failure, Found, Probe, Spent
from bandit_theory.refute.points.simplest import SIMPLE, length, roundings, simplest
from bandit_theory.refute.points.space import REACH, Axis, Coordinate

Sample = tuple[tuple[float, float], list[float]]

_POWERS_OF_TEN = (3, 4, 6, 9, 12, 16, 22, 30, 50, 100, 300, 1000, 3000)
_SHORT_WITNESS = 7


def find_failure(probe: Probe, random: Random) -> Failure | None:
    """Return a simple counterexample, or else a point where the goal is undefined, or None."""
    failure = first_failure(probe, random)
    if failure is None:
        return probe.undefined and simplest(probe, probe.undefined)
    failure = simplest(probe, failure)
    # Where one witness is long, there is often a short one elsewhere, among moderate numbers.
    for reach in (1.5, 2.3, 3.0, 3.7):
        if length(probe, failure) <= _SHORT_WITNESS * len(probe.space.free):
            break
        probe.work = 30_000
        if other := first_failure(probe, random, reach):
            failure = min(failure, simplest(probe, other), key=lambda each: length(probe, each))
    return failure


def first_failure(probe: Probe, random: Random, reach: float = REACH) -> Failure | None:
    """Return the first counterexample found, however long its numbers."""
    try:
        with suppress(Spent):
            _explore(probe, random, reach)
    except Found as found:
        return found.failure
    return None


def _explore(probe: Probe, random: Random, reach: float) -> None:
    axes, budget = probe.space.free, probe.work
    if not axes:
        probe.undefined = probe.certify([], work=min(10 * budget, 1_500_000))
        if probe.undefined and probe.undefined.sides:
            raise Found(probe.undefined)
        return
    for points in (_simple_points(axes), _far_points(axes, random)) if reach == REACH else ():
        until = probe.work - budget / 8
        for coordinates in points:
            probe.scores(coordinates)
            if probe.work < until:
                break
    samples: list[Sample] = []
    for round_number in count():
        # Each round spends on new samples, then twice that on descents from all samples so far.
        share = min(budget / 8, 4000 * len(axes) * 2 ** min(round_number, 4))
        until = probe.work - share
        while probe.work > until:
            # Far points of a long sum cost a thousand times more, and are drawn less often.
            costly = (budget - probe.work) > 1000 * (probe.inside + 1) and random.random() < 0.9
            position = [_draw(random, min(reach, 3.5) if costly else reach) for _ in axes]
            samples.append((probe.scores(position), position))
            if random.random() < 0.1:
                for coordinates in islice(roundings(probe, position), 1):
                    probe.scores(coordinates)
        until = probe.work - 2 * share
        for objective, start in _starts(samples, random):
            _descend(probe, start, objective, random, reach)
            if probe.work < until:
                break


def _simple_points(axes: Sequence[Axis]) -> Iterator[list[Coordinate]]:
    """Yield points of small numbers and closed ends of ranges, the simplest first."""
    integers = [fmpq(each) for each in (1, 0, 2, 3, -1, 4, 5, -2)]
    integers += [fmpq(each) for each in range(6, 3000 if len(axes) == 1 else 60)]
    ends = [-math.inf, math.inf]
    choices: list[list[Coordinate]] = [
        [*integers[:4], math.inf, *integers[4:]]
        if axis.integer
        else [*SIMPLE[:5], *ends, *SIMPLE[5:]]
        for axis in axes
    ]
    for newest in range(max(map(len, choices))):
        ranges = (range(min(newest + 1, len(each))) for each in choices)
        for picks in islice(product(*ranges), 4000):
            if newest in picks:
                yield [each[pick] for each, pick in zip(choices, picks, strict=True)]


def _far_points(axes: Sequence[Axis], random: Random) -> Iterator[list[Coordinate]]:
    """Yield points with one variable ever further out, or ever nearer to an end of its range."""
    for power in _POWERS_OF_TEN:
        far = math.asinh(power * math.log(10))
        for position, axis in enumerate(axes):
            for side in (1,) if axis.integer and axis.bounds else (1, -1):
                others = [random.gauss(0, 1) for _ in axes]
                yield [*others[:position], side * far, *others[position + 1 :]]


def _draw(random: Random, reach: float) -> float:
    kind = random.random()
    if kind < 0.1:
        return random.choice((-math.inf, math.inf))
    if kind < 0.15:
        return random.choice((-1, 1)) * math.exp(-5 * min(reach, 4) * random.random())
    if kind < 0.7:
        return max(-reach, min(reach, random.gauss(0, 1.4)))
    return random.uniform(-1, 1) * (reach if kind > 0.95 else min(reach, 5.5))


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


def _descend(
    probe: Probe, start: list[float], objective: int, random: Random, reach: float
) -> None:
    moving = [k for k, each in enumerate(start) if math.isfinite(each)]
    if not moving:
        probe.work -= 20
        return
    if len(moving) > 6:
        moving = random.sample(moving, 6)

    def placed(position: Sequence[float]) -> list[float]:
        moved = dict(zip(moving, position, strict=True))
        return [max(-reach, min(reach, moved[k])) if k in moved else x for k, x in enumerate(start)]

    step = random.choice((-1, 1)) * random.choice((0.05, 0.3, 0.8))
    best = nelder_mead(
        lambda position: probe.scores(placed(position))[objective],
        [start[k] for k in moving],
        step,
        20 + 30 * len(moving),
    )
    # A strict inequality may fail at one point alone, and so may one that jumps.
    for coordinates in islice(roundings(probe, placed(best)), 6):
        probe.scores(coordinates)


def nelder_mead(
    score: Callable[[list[float]], float], start: Sequence[float], step: float, moves: int
) -> list[float]:
    """Return the best position that Nelder and Mead's simplex method finds in so many moves.

    scipy has the method, but its import would double a cold start.

    >>> round(nelder_mead(lambda x: (x[0] - 2) ** 2, [0.0], 1.0, 50)[0], 6)
    2.0
    """
    size = len(start)
    corners = [list(start)]
    corners += [[x + step * (k == axis) for k, x in enumerate(start)] for axis in range(size)]
    simplex = [(score(each), each) for each in corners]

    def towards(origin: list[float], goal: list[float], share: float) -> tuple[float, list[float]]:
        position = [a + share * (b - a) for a, b in zip(origin, goal, strict=True)]
        return score(position), position

    for _ in range(moves):
        simplex.sort(key=lambda corner: corner[0])
        (least, best), (most, worst) = simplex[0], simplex[-1]
        if most - least <= 1e-9 * abs(least) or best == worst:
            break
        centre = [sum(each[k] for _, each in simplex[:-1]) / size for k in range(size)]
        reflected = towards(centre, worst, -1)
        if reflected[0] < least:
            simplex[-1] = min(reflected, towards(centre, worst, -2))
        elif reflected[0] < simplex[-2][0]:
            simplex[-1] = reflected
        else:
            contracted = towards(centre, worst, -0.5 if reflected[0] < most else 0.5)
            if contracted[0] < min(most, reflected[0]):
                simplex[-1] = contracted
            else:
                simplex[1:] = [towards(best, each, 0.5) for _, each in simplex[1:]]
    return min(simplex)[1]
