"""The steps that get rid of sums, integrals and expectations: term by term, or by induction."""

from collections.abc import Iterator

from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.equations import has_ends
from bandit_theory.document.reasoning.goals import Goal, Sign, Step
from bandit_theory.document.reasoning.terms import BINDER, INFINITY, MEAN, ONE, ZERO, Atom, Poly


def term_by_term(goal: Goal) -> Iterator[Step]:
    """A sum, an integral or an expectation is linear, and keeps the sign of its terms."""
    value, op = goal.claim
    yield from _over_all(goal) if op in (">=", "==") else ()
    kinds = {
        (x.head, *(x.args[1:] if x.sort == MEAN else x.args[:2])): x for x in _operators(value)
    }
    for like in kinds.values() if op in (">=", "==") else ():
        needs: tuple[Goal, ...] = ()
        if like.sort == MEAN:
            index, place, reason = like, goal.in_mean(), "at each outcome"
        else:
            index = terms.fresh(like, goal.below)
            place = goal.between(
                index, like.args[0], like.args[1], ">=" if like.head == "Sum" else ">"
            )
            reason = f"at each {index.head}"
            length = like.args[1] - like.args[0] + (ONE if like.head == "Sum" else ZERO)
            is_finite = all(terms.INFINITY not in each.atoms for each in like.args[:2])
            needs = (goal.asking(length, ">="),) * (like.head == "Integral" and is_finite)
        parts = [(terms.monomial(*x), _term(terms.monomial(*x), like, index)) for x in value.terms]
        inside = terms.added(x for _, x in parts if x is not None)
        rest = terms.added(whole for whole, x in parts if x is None)
        cost = 3 if op == "==" else 1.1
        if rest != value:
            yield Step(reason, place.asking(inside, op), (*needs, goal.asking(rest, op)))
        if inside and rest and like.sort == MEAN and not rest.is_random:
            yield Step(f"{reason}, with the constants", place.asking(inside + rest, op), cost=cost)
        elif inside and rest and like.sort == BINDER and all(x.is_integer for x in like.args[:2]):
            share = rest * terms.raised(length, -1)
            reason += ", with a share of the other terms"
            yield Step(
                reason, place.asking(inside + share, op), (goal.asking(length, ">"),), cost=cost
            )


def _term(product: Poly, like: Atom, index: Atom) -> Poly | None:
    """Return what a product is the sum or the expectation of, taking that operator outermost."""
    for atom in (x for x in product.atoms if x.is_linear):
        rest = product.coefficient(atom)
        ends = atom.args[:2] if atom.sort == BINDER else ()
        is_fixed = not any(each.is_random for each in (rest, *ends))
        if not rest or (like.sort == MEAN and not is_fixed):
            continue
        if like.sort == MEAN and (atom.head, atom.args[1:]) == (like.head, like.args[1:]):
            return rest * atom.args[0]
        if atom.sort != BINDER:
            continue
        if like.sort == BINDER and atom.head == like.head:
            shift, end = (a - b for a, b in zip(atom.args[:2], like.args, strict=False))
            if shift == end and shift.is_integer:
                return rest * terms.opened(atom, index.poly + shift)[0]
        other = terms.fresh(atom, product.below | like.below | {index})
        (term,) = terms.opened(atom, other.poly)
        if len(term.terms) == 1 and (found := _term(term, like, index)) is not None:
            return rest * terms.bind(atom.head, other, atom.args[0], atom.args[1], found)
    return None


def _operators(value: Poly) -> Iterator[Atom]:
    """Yield the linear operators in a value, and those inside them that can be taken outermost."""
    for atom in (x for x in value.atoms if x.is_linear):
        yield atom
        for inner in _operators(atom.args[2]) if atom.sort == BINDER else ():
            fixed = inner.args[1:] if inner.sort == MEAN else inner.args[:2]
            if not any(x.head[0] == "#" for each in fixed for x in each.below):
                yield inner


def _over_all(goal: Goal) -> Iterator[Step]:
    """Sums or integrals over several ranges are over their union, with an indicator for each."""
    value, op = goal.claim
    for head in terms.LINEAR:
        totals = [x for x in value.atoms if (x.sort, x.head) == (BINDER, head) and has_ends(x)]
        if len({x.args[:2] for x in totals}) < 2:
            continue
        index, above = terms.fresh(totals[0], goal.below), ">=" if head == "Sum" else ">"
        ends = {
            x: [Sign(index.poly - x.args[0], above), Sign(x.args[1] - index.poly, ">=")]
            for x in totals
        }
        ends = {x: [y for y in own if INFINITY not in y.value.atoms] for x, own in ends.items()}
        shared = [x for x in ends[totals[0]] if all(x in own for own in ends.values())]
        inside, rest = ZERO, value
        for atom in totals:
            factor = rest.coefficient(atom)
            tests = (terms.test(*x) for x in ends[atom] if x not in shared)
            inside += terms.product([factor, *terms.opened(atom, index.poly), *tests])
            rest -= factor * atom.poly
        lengths = (x.args[1] - x.args[0] for x in totals if head == "Integral")
        needs = [goal.asking(x, ">=") for x in lengths if INFINITY not in x.atoms]
        low, high = (_extreme([x.args[k] for x in totals], k) for k in (0, 1))
        place = goal.between(index, low, high)
        place = place.assuming(Sign(index.poly - low, above))
        reason = f"at each {index.head} of any range"
        yield Step(reason, place.asking(inside, op), (*needs, goal.asking(rest, op)))


def _extreme(ends: list[Poly], is_greatest: int) -> Poly:
    gaps = {x: (x - ends[0]).number for x in ends}
    if None not in gaps.values():
        return sorted(ends, key=lambda x: gaps[x] or 0)[-is_greatest]
    head = "Max" if is_greatest else "Min"
    return INFINITY.poly if INFINITY.poly in ends else terms.function(head, *gaps)


def by_induction(goal: Goal) -> Iterator[Step]:
    """G(n) holds if G(m) does for some m <= n, and G(t) follows from G(t - 1) between the two."""
    value, op = goal.claim
    totals = [x for x in value.visible if x.sort == BINDER and x.head in ("Sum", "Product")]
    for end in dict.fromkeys(x for each in totals for x in each.args[1].atoms):
        own = [x for x in totals if end in x.below]
        # The value of the end at which a range is empty.
        empty = [(x.args[0] - ONE + end.poly - x.args[1]).number for x in own]
        if (
            end == INFINITY
            or any(x is None or x.denominator != 1 for x in empty)
            or not all(has_ends(x) and end not in x.args[2].below for x in own)
            or (end.is_random and any(x.sort == MEAN and end in x.below for x in value.below))
            # Term by term is better, if the sums are all that depend on the end.
            or not any(end in x.below for x in value.visible if x.is_opaque and x not in own)
        ):
            continue
        index = terms.fresh(own[0], goal.below)
        now, before = (terms.substituted(value, {end: index.poly - x}) for x in (ZERO, ONE))
        for atom in own:
            last = atom.args[1] - end.poly + index.poly
            earlier = terms.substituted(atom.poly, {end: index.poly - ONE})
            term = terms.opened(atom, last)[0]
            whole = terms.substituted(atom.poly, {end: index.poly}).atom
            if whole:
                peeled = earlier + term if atom.head == "Sum" else earlier * term
                now = terms.seen_as(now, whole, peeled)
        is_additive = not any(x.sort == BINDER and index in x.below for x in (now - before).visible)
        for start in (terms.number(max(x for x in empty if x is not None) + k) for k in (0, 1)):
            place = goal.between(index, start + ONE, end.poly)
            if is_additive and op != "!=":
                step = place.asking(now - before, "==" if op == "==" else ">=")
            else:
                step = place.assuming(Sign(before, op)).asking(now, op)
            try:
                base = goal.asking(terms.substituted(value, {end: start}), op)
            except ZeroDivisionError:
                continue
            needs = (base, goal.asking(end.poly - start, ">="))
            yield Step(f"by induction from {start.number} to {end.head}", step, needs, cost=2)
