"""Tactics for one variable: bisect where the goal has room, and cut off the awkward ends."""

import itertools
import math
from collections.abc import Callable, Iterator
from fractions import Fraction
from functools import lru_cache

from flint import ctx

from bandit_theory.kernel.arithmetic.balls import as_ball
from bandit_theory.kernel.arithmetic.calculus import derivative, replace
from bandit_theory.kernel.arithmetic.intervals import Interval
from bandit_theory.kernel.arithmetic.knowledge import knowledge
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import ONE, Rejected, Term, exp, log, var
from bandit_theory.kernel.rules.algebra import Cases
from bandit_theory.kernel.rules.bisection import Bisect
from bandit_theory.prove.tactics.plans import Move, move
from bandit_theory.prove.tactics.samples import PRECISION, unknowns, value
from bandit_theory.prove.tactics.shapes import is_algebraic


def _sign(term: Term, x: Term, at: Fraction) -> int:
    with ctx.workprec(PRECISION):
        found = value(term, {x: as_ball(at)})
    return 1 if found > 0 else -1 if found < 0 else 0


def _has_room(subgoal: Subgoal, x: Term, end: Fraction | float) -> bool:
    return not isinstance(end, float) and _sign(subgoal.goal.term, x, end) > 0


def bisection(subgoal: Subgoal) -> Iterator[Move]:
    goal, ranges = subgoal.goal, knowledge(subgoal).ranges
    xs = unknowns(goal.term)
    if not 0 < len(xs) <= 3 or any(x.op != "var" for x in xs) or goal.op == "==":
        return
    if any(isinstance(end, float) for x in xs for end in ranges.of(x)[:2]):
        return
    if goal.term.free <= subgoal.integers:
        yield move(Bisect(3000), cost=0)
    elif len(xs) > 1:
        yield move(Bisect(4000), cost=3)
    elif all(_has_room(subgoal, x, end) for x in xs for end in ranges.of(x)[:2]):
        yield move(Bisect(600), cost=0)
        yield move(Bisect(6000), cost=3)


def _grid(span: Interval) -> list[Fraction]:
    """Return short numbers across a range, crowded toward its ends."""
    steps = [Fraction(10) ** power * digit for power in range(-6, 4) for digit in (1, 2, 3, 5, 7)]
    steps += [Fraction(10) ** power for power in (*range(4, 30), 40, 60, 100)]
    low, high = span[:2]
    points = (
        {sign * step for step in steps for sign in (1, -1)} if math.inf in (-low, high) else set()
    )
    for end, sign in ((low, 1), (high, -1)):
        if not isinstance(end, float):
            points.update(end.limit_denominator(1000) + sign * step for step in steps[:45])
    if not isinstance(low, float) and not isinstance(high, float):
        points.update((low + (high - low) * k / 20).limit_denominator(1000) for k in range(1, 20))
    return sorted(each for each in points if low < each < high)


def _turn(slope: Term, x: Term, low: Fraction, high: Fraction) -> float:
    """Return the point between two others at which a slope rises through zero."""
    for _ in range(48):
        middle = (low + high) / 2
        low, high = (middle, high) if _sign(slope, x, middle) < 0 else (low, middle)
    return float(low)


def _recognised(number: float) -> Iterator[Term]:
    """Yield short formulas whose value is the number, as far as a float can tell."""
    forms: list[tuple[float, Callable[[Term], Term]]] = [(number, lambda r: r)]
    if number > 0:
        forms += [(math.log(number), exp), (number**2, lambda r: r ** Fraction(1, 2))]
    forms += [(math.exp(number), log)] if abs(number) < 10 else []
    forms += [(math.log(math.log(number)), lambda r: exp(exp(r)))] if number > 1 else []
    for image, inverse in forms:
        near = Fraction(image).limit_denominator(60)
        if abs(image) < 1e4 and abs(image - near) < 1e-9 and (near or inverse is not log):
            yield inverse(ONE * near)


def contacts(subgoal: Subgoal) -> Iterator[Move]:
    """Split at a point inside the range where the two sides touch, found numerically."""
    goal = subgoal.goal
    if len(goal.term.free) != 1 or goal.op != ">=" or is_algebraic(goal.term):
        return
    (x,) = map(var, goal.term.free)
    slope = derivative(goal.term, x.data)
    for (low, before), (high, after) in itertools.pairwise(_slopes(subgoal, slope, x)):
        for place in _recognised(_turn(slope, x, low, high)) if before < after else ():
            if value(replace(goal.term, {x: place}), {}).contains(0):
                yield move(Cases(Fact(x - place)), cost=0, final=True)


@lru_cache(maxsize=8)
def _slopes(subgoal: Subgoal, slope: Term, x: Term) -> list[tuple[Fraction, int]]:
    signed = ((at, _sign(slope, x, at)) for at in _grid(knowledge(subgoal).ranges.of(x)))
    return [(at, sign) for at, sign in signed if sign]


def pieces(subgoal: Subgoal) -> Iterator[Move]:
    """Cut off an end that bisection cannot reach, so that the goal is monotone on that piece."""
    goal = subgoal.goal
    if len(goal.term.free) != 1 or goal.op not in (">=", ">") or is_algebraic(goal.term):
        return
    (x,) = map(var, goal.term.free)
    span = knowledge(subgoal).ranges.of(x)
    whole = x.data in subgoal.integers
    try:
        slope = derivative(goal.term, x.data)
    except Rejected:
        if whole and span.high == math.inf and -math.inf < span.low < 10:
            yield move(Cases(Fact(x - Fraction(span.low) - 12)), cost=2)
        return
    grid = _slopes(subgoal, slope, x)
    for end, points, direction in ((span.high, grid[::-1], 1), (span.low, grid, -1)):
        turn = next((k for k, (_, sign) in enumerate(points) if sign != points[0][1]), 0)
        if turn and (whole or not _has_room(subgoal, x, end)) and not (whole and direction < 0):
            # One step back from the turn leaves the slope some room.
            at = points[max(turn - 2, 0)][0]
            yield move(Cases(Fact((x - (math.ceil(at) if whole else at)) * direction)), cost=0)
            return
