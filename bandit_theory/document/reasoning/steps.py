"""The steps that bring a goal nearer to arithmetic. A goal follows from what its step leaves."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import permutations

from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.equations import HALF, equations, kind_of
from bandit_theory.document.reasoning.goals import Goal, Law, Sign, Step, cases
from bandit_theory.document.reasoning.known import Known
from bandit_theory.document.reasoning.laws import Instance, instance, usable, values_for
from bandit_theory.document.reasoning.terms import BINDER, MEAN, ONE, ZERO, Atom, Poly
from bandit_theory.document.reasoning.totals import by_induction, term_by_term

_INCREASING = ("log", "exp", "floor", "ceiling")
_PIECEWISE = ("Abs", "Max", "Min")


def steps(goal: Goal, known: Known) -> Iterator[Step]:
    equal = (x for x in (*map(Law, goal.given), *known.laws) if x.holds.op == "==")
    kinds: list[Callable[[Goal], Iterator[Step]]] = [partial(_rewritings, law=x) for x in equal]
    kinds += [partial(_by_lemma, known=known), _congruences, term_by_term, _monotone, _below]
    kinds += [_expanded, _by_cases, partial(_chained, known=known), by_induction]
    for kind in kinds:
        with suppress(ZeroDivisionError):
            yield from (replace(each, kind=kind) for each in kind(goal))


def repeated(goal: Goal | None, step: Step) -> Goal | None:
    """Return what a step leaves of another goal than its own, whatever it needs there."""
    with suppress(ZeroDivisionError):
        found = step.kind(goal) if goal and step.kind else ()
        alike = (each.goal for each in found if each.reason == step.reason)
        return min(alike, key=lambda each: each.claim.value.size, default=None)
    return None


def solved(equation: Poly, atom: Atom) -> Poly | None:
    """Return an atom's value, if an equation is linear in it with a number as its coefficient."""
    size = equation.coefficient(atom).number
    value = atom.poly - equation * terms.number(1 / size) if size else None
    return None if value is None or atom in value.atoms else value


def _rewritings(goal: Goal, law: Law) -> Iterator[Step]:
    """Put in an atom's value by a law: at one atom that fits, and at all, under binders too."""
    value = goal.claim.value
    for pattern in law.holds.value.atoms:
        is_general = pattern.args and not pattern.below.isdisjoint(law.variables)
        if not (pattern.heads <= value.heads if is_general else pattern in value.below):
            continue
        if solved(law.holds.value, pattern) is None:
            continue
        fitting = [x for x in goal.claim.value.visible if x.head == pattern.head]
        for only in (None, *fitting * (len(fitting) > 1 and bool(law.variables))):
            used: list[Instance] = []
            new = _rewritten(value, goal, law, pattern, only, used)
            if new != value:
                reason = f"by {law.source.text if law.source else law.holds}"
                needs = tuple(dict.fromkeys(x for each in used for x in each.needs))
                assumes = tuple(x for each in used for x in each.assumes)
                left = goal.asking(new, goal.claim.op)
                yield Step(reason, left, needs, law.source, assumes, replaces=pattern)


def _rewritten(
    value: Poly, place: Goal, law: Law, pattern: Atom, only: Atom | None, used: list[Instance]
) -> Poly:
    def inside(part: Poly, there: Goal) -> Poly:
        return _rewritten(part, there, law, pattern, only, used)

    def change(atom: Atom) -> Poly:
        if not (pattern.heads <= atom.heads if pattern.args else pattern in atom.below):
            return atom.poly
        if atom.head == pattern.head and only in (None, atom) and usable(law, place):
            found = instance(law, values_for(pattern, atom, law.variables, {}), place)
            if found and (new := solved(found.holds.value, atom)) is not None:
                used.append(found)
                return new
        if atom.sort != BINDER:
            there = place.in_mean() if atom.sort == MEAN else place
            return terms.rebuilt(atom, [inside(each, there) for each in atom.args])
        index, there = _entered(atom, place)
        term, *guard = terms.opened(atom, index.poly)
        there = there.where(guard[0]) if guard else there
        first, last = (inside(each, place) for each in atom.args[:2])
        return terms.bind(atom.head, index, first, last, inside(term, there), *guard)

    return terms.mapped(value, change)


def _entered(binder: Atom, goal: Goal) -> tuple[Atom, Goal]:
    """Return a new name for a binder's variable, and a goal in which it has its range."""
    index = terms.fresh(binder, goal.below)
    first, last = binder.args[:2]
    if binder.head.startswith(("Limit", "Upper", "Lower")):
        first, last = -terms.INFINITY.poly, terms.INFINITY.poly
    if binder.head != "Integral" or first == -terms.INFINITY.poly or last == terms.INFINITY.poly:
        return index, goal.between(index, first, last)
    # The ends of an integral may be in either order.
    low, high = (terms.function(each, first, last) for each in ("Min", "Max"))
    return index, goal.between(index, low, high)


def _by_lemma(goal: Goal, known: Known) -> Iterator[Step]:
    for each in equations(goal, known.laws, known.dimensions):
        value = terms.seen_as(goal.claim.value, each.atom, each.value)
        yield Step(each.reason, goal.asking(value, goal.claim.op), each.needs, None, each.assumes)


def _expanded(goal: Goal) -> Iterator[Step]:
    """The square of a Euclidean norm is an inner product."""
    value = goal.claim.value
    for atom in (x for x in value.atoms if (x.sort, x.head) == (terms.SPACE, "norm")):
        powers = {n for factors, _ in value.terms for x, n in factors if x == atom}
        if kind_of(atom) == "2" and powers == {2}:
            root = terms.function("Pow", terms.inner(atom.args[0], atom.args[0]), HALF)
            value = terms.seen_as(value, atom, root)
    if value != goal.claim.value:
        yield Step("since the norm is Euclidean", goal.asking(value, goal.claim.op))


def _chained(goal: Goal, known: Known) -> Iterator[Step]:
    """r >= 0 if r - c b >= 0, where b >= 0 is known and c >= 0. That cancels one atom."""
    value, op = goal.claim
    for each in known.at(goal) if ">" in op else ():
        bound = each.holds.value
        if ">" not in each.holds.op or not (each.source or each.reason):
            continue
        for atom in (x for x in value.atoms if x.is_opaque and bound.coefficient(x)):
            own, other = value.coefficient(atom), bound.coefficient(atom)
            if len(own.terms) != 1 or other.terms[1:] or own.terms[0][1] * other.terms[0][1] < 0:
                continue
            factor = own * terms.raised(other, -1)
            rest = value - factor * bound
            # Arithmetic needs no such step.
            if any(x.sort in (BINDER, MEAN) and x not in value.atoms for x in rest.atoms):
                needs = (*each.needs, goal.asking(factor, ">="), goal.asking(other, "!="))
                reason = f"by {each.source.text if each.source else each.reason}"
                yield Step(
                    reason, goal.asking(rest, op), needs, each.source, each.assumes, cost=1.2
                )


def _alike(value: Poly) -> Iterator[tuple[Atom, Atom, Poly]]:
    """Yield two atoms of one kind with opposite coefficients, and the first's coefficient."""
    for first, second in permutations((x for x in value.atoms if x.args), 2):
        shapes = {(x.sort, x.head, x.kinds, len(x.args)) for x in (first, second)}
        factor = value.coefficient(first) if len(shapes) == 1 else ZERO
        if factor and not factor + value.coefficient(second) and second not in factor.atoms:
            yield first, second, factor


def _parts(first: Atom, second: Atom, goal: Goal) -> Iterator[tuple[Poly, Goal]]:
    """Yield the difference of each pair of arguments, and the place where it is taken."""
    outer = 2 if first.sort == BINDER else len(first.args)
    place = goal.in_mean() if first.sort == MEAN else goal
    for own, other in zip(first.args[:outer], second.args, strict=False):
        yield own - other, place
    if first.sort == BINDER:
        index, place = _entered(first, goal)
        (term, *guard), (other, *its) = (terms.opened(x, index.poly) for x in (first, second))
        yield from ((a - b, place) for a, b in zip(guard, its, strict=True))
        yield term - other, place.where(guard[0]) if guard else place


def _congruences(goal: Goal) -> Iterator[Step]:
    """Equal arguments give equal values."""
    value, op = goal.claim
    for first, second, factor in _alike(value):
        if first < second and first.sort != terms.TEST:
            needs = tuple(place.asking(x, "==") for x, place in _parts(first, second, goal) if x)
            rest = value - factor * (first.poly - second.poly)
            yield Step("since equal arguments give equal values", goal.asking(rest, op), needs)


def _monotone(goal: Goal) -> Iterator[Step]:
    """c g(u) - c g(v) + r >= 0 if u >= v, c >= 0 and r >= 0, for a g that is increasing."""
    value, op = goal.claim
    for first, second, factor in _alike(value) if op == ">=" else ():
        parts = [*_parts(first, second, goal)]
        exponent = first.args[1].number if first.head == "Pow" else None
        is_root = exponent is not None and exponent > 0 and exponent.denominator > 1
        if first.sort == BINDER and first.head in ("Maximum", "Supremum"):
            *others, (gap, place) = parts
        elif first.sort == terms.FUNCTION and (is_root or first.head in _INCREASING):
            (gap, place), *others = parts
        else:
            continue
        if not any(x for x, _ in others):
            rest = value - factor * (first.poly - second.poly)
            needs = (goal.asking(factor, op), goal.asking(rest, op))
            yield Step(f"since {first.head} is increasing", place.asking(gap, op), needs)


def _below(goal: Goal) -> Iterator[Step]:
    """c max f <= r if c >= 0, and c f <= r at each place. A maximum is over something."""
    value, op = goal.claim
    for atom in (x for x in value.atoms if op == ">=" and x.head in ("Maximum", "Supremum")):
        factor = -value.coefficient(atom)
        if factor and all(size > 0 for _, size in factor.terms) and atom.sort == BINDER:
            index, place = _entered(atom, goal)
            term, guard = terms.opened(atom, index.poly)
            each = place.where(guard).asking(value + factor * (atom.poly - term), op)
            yield Step(f"at each {index.head} of a maximum", each, (goal.asking(factor, op),))


def _by_cases(goal: Goal) -> Iterator[Step]:
    """An indicator is 1 or 0. The larger case is the goal that is left."""
    value, op = goal.claim
    for atom in [x for x in value.visible if x.sort == terms.TEST][:1]:
        other = terms.test(*Sign(atom.args[0], atom.head).opposite).atoms[0]
        both = (
            goal.assuming(x).asking(
                terms.seen_as(terms.seen_as(value, atom, n), other, ONE - n), op
            )
            for n, x in cases(atom)
        )
        small, large = sorted(both, key=lambda each: each.claim.value.size)
        yield Step(f"where {large.given[-1]}", large, (small,))
    # Those of an absolute value or a maximum of two are worth taking if they lay bare a sum.
    for atom in (x for x in value.atoms if x.sort == terms.FUNCTION and x.head in _PIECEWISE):
        pieces = (atom.args[0], -atom.args[0]) if atom.head == "Abs" else atom.args
        if any(x.is_linear for each in pieces for x in each.atoms):
            first, *others = (goal.asking(terms.seen_as(value, atom, x), op) for x in pieces)
            yield Step(f"for each value that {atom.head} may take", first, tuple(others))
