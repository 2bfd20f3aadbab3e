"""Tactics that remove a variable by the sign of a derivative."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace as changed
from functools import lru_cache

from bandit_theory.kernel.arithmetic.calculus import derivative, replace
from bandit_theory.kernel.arithmetic.knowledge import definedness, knowledge
from bandit_theory.kernel.arithmetic.polynomials import Ring
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import ONE, ZERO, Rejected, Term, subterms, var
from bandit_theory.kernel.rules.algebra import Cases
from bandit_theory.kernel.rules.analysis import Bound, Concave, Monotone, Span, defined
from bandit_theory.prove.tactics.plans import Move, Plan, move
from bandit_theory.prove.tactics.samples import holds_on, is_plausible, samples, signs, value
from bandit_theory.prove.tactics.shapes import ALGEBRAIC, is_algebraic, roots, stripped
from bandit_theory.prove.tactics.variable_ranges import is_defined, span_of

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
def slopes(subgoal: Subgoal) -> list[tuple[str, Term, int]]:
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
    for name, slope, cost in slopes(subgoal):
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
    for name, slope, cost in slopes(subgoal):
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
            if (
                root not in solved
                and not _vanishes(slope, x, root, subgoal)
                and not _vanishes(goal.term, x, root, subgoal)
            ):
                continue
            lowest = holds_on(Fact((x - root) * slope), points)
            if not is_defined(subgoal, root):
                later.append(
                    move(
                        _guarded(subgoal, root, Plan(Cases(Fact(x - root)))), cost=1 + (not lowest)
                    )
                )
            elif lowest:
                yield move(Cases(Fact(x - root)), cost=cost if root.size > 3 else 0)
            else:
                later.append(
                    move(Cases(Fact(x - root)), cost=int(len(goal.term.free) > 1) + (root.size > 8))
                )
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
    for name, slope, _ in slopes(subgoal):
        if 1 not in signs(derivative(slope, name), samples(subgoal)):
            span = span_of(subgoal, name)[0]
            for low in span.lower[:2]:
                for high in span.upper[:2]:
                    ends = _as_end(subgoal, span, low), _as_end(subgoal, span, high)
                    yield move(Concave(Span(name, ends[:1], ends[1:])))
