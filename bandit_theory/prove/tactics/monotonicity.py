"""Tactics that follow the sign of a derivative.

A goal in one variable is also bisected where it has room, once its awkward ends are cut off.
"""

import itertools
import math
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace as changed
from fractions import Fraction
from functools import lru_cache

from flint import ctx

from bandit_theory.kernel.arithmetic.balls import as_ball
from bandit_theory.kernel.arithmetic.calculus import derivative, replace
from bandit_theory.kernel.arithmetic.intervals import Interval
from bandit_theory.kernel.arithmetic.knowledge import definedness, knowledge
from bandit_theory.kernel.arithmetic.polynomials import Ring
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import ONE, ZERO, Rejected, Term, exp, log, subterms, var
from bandit_theory.kernel.rules.algebra import Cases
from bandit_theory.kernel.rules.analysis import Bound, Concave, Monotone, Span, defined
from bandit_theory.kernel.rules.bisection import Bisect
from bandit_theory.prove.tactics.plans import Move, Plan, move
from bandit_theory.prove.tactics.samples import (
    PRECISION,
    holds_on,
    is_plausible,
    samples,
    signs,
    unknowns,
    value,
)
from bandit_theory.prove.tactics.shapes import ALGEBRAIC, is_algebraic, roots, stripped
from bandit_theory.prove.tactics.variables import is_defined, span_of

MOST_VARIABLES = 5


def _hardness(term: Term) -> tuple[int, int, int]:
    """Return how far a term is from plain algebra. A derivative that lowers this is progress."""
    ring = Ring([term])
    moving = [each for each in ring.generators if each.free]
    inner = {each for each in subterms(term) if each.op not in ALGEBRAIC and each.free}
    if not inner or len(moving) == 1:
        return 0, 0, 0
    # The polynomials that multiply the exponentials vanish after this many derivatives in all.
    degrees: dict[tuple[int, ...], int] = {}
    for powers in ring.quotient(term)[0].monoms():
        pairs = [(g, int(k)) for g, k in zip(ring.generators, powers, strict=True) if g.free]
        key = tuple(k for g, k in pairs if g.op != "var")
        degrees[key] = max(degrees.get(key, 0), 1 + sum(k for g, k in pairs if g.op == "var"))
    return sum(each.op != "exp" for each in inner), len(moving), sum(degrees.values())


@lru_cache(maxsize=64)
def _derivatives(subgoal: Subgoal) -> list[tuple[str, Term, int]]:
    """Return the goal's derivatives, the easiest first, each with the cost of following it."""
    term, known, found = subgoal.goal.term, knowledge(subgoal), []
    now = _hardness(stripped(term, known)[1])
    for name in sorted(term.free):
        with suppress(Rejected):
            slope = derivative(term, name)
            rest = stripped(slope, known)[1]
            found.append((_hardness(rest), rest.size, name, slope))
    ranked = sorted(found)[:MOST_VARIABLES]
    return [
        (name, slope, int(hard >= now or place > 1))
        for place, (hard, _, name, slope) in enumerate(ranked)
    ]


def _as_end(subgoal: Subgoal, span: Span, bound: Bound) -> Bound:
    """Return the bound, marked for a limit if the goal is not plainly defined there."""
    try:
        needs = defined(span.others(subgoal), subgoal.goal.term, {var(span.name): bound.term})
    except Rejected:
        return changed(bound, by_limit=bound.strict)
    return changed(bound, by_limit=bound.strict and not all(map(is_plausible, needs)))


def _from_ends(subgoal: Subgoal, name: str, rising: bool) -> Iterator[Plan]:
    span = span_of(subgoal, name)[0]
    near = span.lower if rising else span.upper
    options: list[tuple[Bound, ...]] = [(_as_end(subgoal, span, each),) for each in near]
    for ends in options or [()]:
        chosen = Span(name, ends, span.upper) if rising else Span(name, span.lower, ends)
        yield Plan(Monotone(chosen, rising))
        if subgoal.goal.op == ">" and all(each.strict for each in ends):
            yield Plan(Monotone(chosen, rising, strictly=True))
    if len(near) == 2:
        gap = Fact(near[0].term - near[1].term)
        if signs(gap.term, samples(subgoal)) >= {1, -1}:
            yield Plan(Cases(gap))


def monotone(subgoal: Subgoal) -> Iterator[Move]:
    """Follow a variable in which the goal seems monotone, to the end where the goal is least."""
    goal = subgoal.goal
    if goal.op == "!=" or (all(map(is_algebraic, subgoal.terms)) and len(goal.term.free) < 2):
        return
    for name, slope, cost in _derivatives(subgoal):
        seen = signs(slope, samples(subgoal)) - {0}
        if len(seen) < 2:
            for rising in [1 in seen] if seen else [True, False]:
                yield from (Move(plan, cost) for plan in _from_ends(subgoal, name, rising))


def turning_points(subgoal: Subgoal) -> Iterator[Move]:
    """Split at a formula for the point where the goal turns."""
    goal, points = subgoal.goal, samples(subgoal)
    if goal.op not in (">=", ">") or (is_algebraic(goal.term) and len(goal.term.free) < 2):
        return
    later = []
    for name, slope, cost in _derivatives(subgoal):
        if not signs(slope, points) >= {1, -1}:
            continue
        x, known = var(name), knowledge(subgoal)
        others = [var(each) for each in sorted(goal.term.free - {name})]
        solved = roots(stripped(slope, known)[1], x)
        guesses = [ZERO, ONE, *others, ONE / 2, -ONE, *(1 - each for each in others)]
        guesses += [root for each in subterms(slope) if each.op == "log" for root in roots(each, x)]
        for root in dict.fromkeys((*solved, *guesses)):
            if not signs(x - root, points) >= {1, -1}:
                continue
            zeros = (_vanishes(each, x, root, subgoal) for each in (slope, goal.term))
            if root not in solved and not any(zeros):
                continue
            lowest, split = holds_on(Fact((x - root) * slope), points), Cases(Fact(x - root))
            if not is_defined(subgoal, root):
                later.append(move(_guarded(subgoal, root, Plan(split)), cost=1 + (not lowest)))
            elif lowest:
                yield move(split, cost=cost if root.size > 3 else 0)
            else:
                later.append(move(split, cost=int(len(goal.term.free) > 1) + (root.size > 8)))
    yield from later


def _guarded(subgoal: Subgoal, root: Term, plan: Plan) -> Plan:
    """Return the plan, within the cases in which a formula is defined."""
    for need in definedness(subgoal, root):
        if not knowledge(need).shows(need.goal) and need.facts == subgoal.facts:
            fact = Fact(stripped(need.goal.term, knowledge(subgoal), ">")[1], need.goal.op)
            return Plan(Cases(fact)) if not is_plausible(need) or is_algebraic(fact.term) else plan
    return plan


def _vanishes(term: Term, x: Term, root: Term, subgoal: Subgoal) -> bool:
    try:
        there = replace(term, {x: root})
    except Rejected:
        return False
    values = [value(there, each) for each in samples(subgoal)[:6]]
    return any(each.is_finite() for each in values) and all(each.contains(0) for each in values)


def concave(subgoal: Subgoal) -> Iterator[Move]:
    """Check a goal that seems concave in a variable at the two ends of its range."""
    if subgoal.goal.op not in (">=", ">"):
        return
    for name, slope, _ in _derivatives(subgoal):
        if 1 not in signs(derivative(slope, name), samples(subgoal)):
            span = span_of(subgoal, name)[0]
            for low in span.lower[:2]:
                for high in span.upper[:2]:
                    ends = _as_end(subgoal, span, low), _as_end(subgoal, span, high)
                    yield move(Concave(Span(name, ends[:1], ends[1:])))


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
    points = {sign * step for step in steps for sign in (1, -1) if math.inf in (-low, high)}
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
    for (low, before), (high, after) in itertools.pairwise(_slope_signs(subgoal, slope, x)):
        for place in _recognised(_turn(slope, x, low, high)) if before < after else ():
            if value(replace(goal.term, {x: place}), {}).contains(0):
                yield move(Cases(Fact(x - place)), cost=0, final=True)


@lru_cache(maxsize=8)
def _slope_signs(subgoal: Subgoal, slope: Term, x: Term) -> list[tuple[Fraction, int]]:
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
    grid = _slope_signs(subgoal, slope, x)
    for end, points, direction in ((span.high, grid[::-1], 1), (span.low, grid, -1)):
        turn = next((k for k, (_, sign) in enumerate(points) if sign != points[0][1]), 0)
        if turn and (whole or not _has_room(subgoal, x, end)) and not (whole and direction < 0):
            # One step back from the turn leaves the slope some room.
            at = points[max(turn - 2, 0)][0]
            yield move(Cases(Fact((x - (math.ceil(at) if whole else at)) * direction)), cost=0)
            return
