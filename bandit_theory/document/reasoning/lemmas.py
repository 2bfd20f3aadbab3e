"""Bounds on the sums, expectations, optima and norms in a goal, whatever the paper says."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations, combinations_with_replacement, permutations

from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.equations import has_ends, kind_of, memberships, within
from bandit_theory.document.reasoning.goals import Goal, Sign, domain
from bandit_theory.document.reasoning.laws import Instance, counts, values_for
from bandit_theory.document.reasoning.terms import (
    BINDER,
    CALL,
    FUNCTION,
    MEAN,
    NAME,
    ONE,
    SPACE,
    Atom,
    Poly,
)

_MOST_ALIKE = 4
_COST = 2
_CURVATURE = {"exp": 1, "Abs": 1, "Max": 1, "log": -1, "Min": -1}


def _lemma(value: Poly, reason: str, *needs: Goal, assumes: tuple[Goal, ...] = ()) -> Instance:
    return Instance(Sign(value, ">="), needs, reason, cost=_COST, assumes=assumes)


def inequalities(
    goal: Goal, atoms: Sequence[Atom], convex: Mapping[str, int]
) -> Iterator[Instance]:
    """Yield bounds that tie a goal to some atoms: its own, and then those of its premises."""
    claim = goal.claim.value
    yield from _of_norms(atoms)
    if goal.claim.op == "==":
        return
    totals = [x for x in claim.visible if x.is_linear]
    for atom in (x for x in atoms if x.is_linear and claim.atoms != (x,)):
        # The term of an expectation is one product, with no coefficient.
        if atom.sort == MEAN and all(x.sort == terms.TEST for x in atom.args[0].atoms):
            yield from (_lemma(x, "") for x in (atom.poly, ONE - atom.poly))
        elif atom in totals:
            yield _lemma(atom.poly, "", goal.asking(atom.poly, ">="))
    for atom in totals:
        yield from _jensen(atom, goal, convex)
        yield from _union(atom, goal) if atom.sort == MEAN else ()
        yield from _positive(atom, goal) if goal.claim.op in (">", "!=") else ()
    for atom in (x for x in atoms if x.sort == BINDER):
        if atom.head in ("Maximum", "Supremum") or (atom.head == "Sum" and atom in totals):
            yield from _one_term(atom, goal, atoms)
    has_squares = any(x.head == "Pow" for x in claim.visible) or any(
        x in totals and power == 2 for factors, _ in claim.terms for x, power in factors
    )
    for middle in totals[:_MOST_ALIKE] if has_squares else ():
        yield from _cauchy_schwarz(middle, totals[:_MOST_ALIKE], goal)
    # Term by term, the steps compare those that the goal is linear in.
    inside = [x for x in totals if not claim.coefficient(x)][:_MOST_ALIKE]
    for first, second in permutations(inside, 2):
        if first.head == second.head and (first.sort == MEAN or first.letter == second.letter):
            gap = first.poly - second.poly
            yield _lemma(gap, "", goal.asking(gap, ">="))


def _are_dual(first: Atom, second: Atom) -> bool:
    one, other = first.args[1], second.args[1]
    is_inverse = bool(one.atoms) and (
        other == terms.raised(one, -1) or one == terms.raised(other, -1)
    )
    is_matrix = any(x.head[0].isupper() for x in one.visible if x.is_opaque)
    kinds = {kind_of(first), kind_of(second)}
    return (is_inverse and is_matrix) or kinds in ({"2"}, {"1", "sup"}, {"any", "dual"})


def _of_norms(atoms: Sequence[Atom]) -> Iterator[Instance]:
    norms = [x for x in atoms if (x.sort, x.head) == (SPACE, "norm")]
    yield from (_lemma(x.poly, "") for x in norms)
    for first, second in combinations_with_replacement(norms[:_MOST_ALIKE], 2):
        both, inner = first.poly * second.poly, terms.inner(first.args[0], second.args[0])
        if {*inner.atoms} & {*atoms} and _are_dual(first, second):
            yield from (_lemma(both + x, "Hölder's inequality") for x in (inner, -inner))
    for first, second in permutations(norms[:_MOST_ALIKE], 2):
        kinds = (kind_of(first), kind_of(second))
        if first.args[0] == second.args[0] and kinds in combinations(("1", "2", "sup"), 2):
            yield _lemma(first.poly - second.poly, "that a p-norm falls as p grows")
        for vector in (first.args[0] + second.args[0], first.args[0] - second.args[0]):
            third = terms.norm(vector, first.args[1])
            if first.args[1] == second.args[1] and {*third.atoms} <= {*norms}:
                yield _lemma(first.poly + second.poly - third, "the triangle inequality")


def _curvature(atom: Atom, convex: Mapping[str, int]) -> int:
    """Return 1 for a function that is convex in its arguments, and -1 for one that is concave."""
    exponent = atom.args[1].number if (atom.sort, atom.head) == (FUNCTION, "Pow") else None
    if exponent is not None and exponent.denominator > 1:
        return -1 if 0 < exponent < 1 else 1
    if atom.sort == CALL:
        return convex.get(atom.head, 0) * (len(atom.args) == 1)
    return _CURVATURE.get(atom.head, 0) if atom.sort == FUNCTION else int(atom.head == "norm")


def _jensen(total: Atom, goal: Goal, convex: Mapping[str, int]) -> Iterator[Instance]:
    """Σ w g(x) >= W g(Σ w x / W) for a convex g, where each w >= 0 and W = Σ w > 0."""
    if total.sort == MEAN:
        term, place = total.args[0], goal.in_mean()
    elif total.head == "Sum":
        index, (first, last) = terms.fresh(total, goal.below), total.args[:2]
        (term,), place = terms.opened(total, index.poly), goal.between(index, first, last)
    else:
        return

    def over(value: Poly) -> Poly:
        if total.sort == MEAN:
            return terms.mean(total.head, value, *total.args[1:])
        is_counted = value == ONE and first.is_integer and last.is_integer
        return last - first + ONE if is_counted else terms.bind("Sum", index, first, last, value)

    outside = {x.head for x in goal.claim.value.visible}
    for outer in (x for x in term.atoms if x.head in outside and _curvature(x, convex)):
        moved = 1 if outer.head in ("Pow", "norm") else len(outer.args)
        # The square of a norm is convex too.
        power = dict(term.terms[0][0]).get(outer, 0)
        weight = term * terms.raised(outer.poly, -power)
        if term.terms[1:] or power not in ((1, 2) if outer.head == "norm" else (1,)):
            continue
        if any(over(x) != x * over(ONE) and x.atoms for x in outer.args[moved:]):
            continue
        mass = over(weight)
        means = [over(weight * x) * terms.raised(mass, -1) for x in outer.args[:moved]]
        gap = total.poly - mass * terms.raised(
            terms.rebuilt(outer, [*means, *outer.args[moved:]]), power
        )
        inside = place.where(terms.product(x.poly for x in weight.atoms if x.sort == terms.TEST))
        defined = domain(outer.head, outer.args) if outer.sort == FUNCTION else ()
        yield _lemma(
            gap * terms.number(_curvature(outer, convex)),
            "Jensen's inequality",
            place.asking(weight, ">="),
            assumes=(goal.asking(mass, ">"), *(inside.asking(*x) for x in defined)),
        )


def _union(chance: Atom, goal: Goal) -> Iterator[Instance]:
    """The chance that some of finitely many events occur is at most the sum of their chances."""
    test = chance.args[0].atom
    if not test or test.sort != terms.TEST or ">" not in test.head:
        return
    event = Sign(test.args[0], test.head)
    for (value, op), own in ((event, chance.poly), (event.opposite, ONE - chance.poly)):
        for whole in (x for x in value.atoms if x.sort == BINDER):
            index = terms.fresh(whole, goal.below)
            term, *guard = terms.opened(whole, index.poly)
            is_count = whole.head == "Sum" and all(x.sort == terms.TEST for x in term.atoms)
            size = value.coefficient(whole).number or 0
            if is_count and (value, op) in ((whole.poly - ONE, ">="), (whole.poly, ">")):
                count = whole.poly
            elif whole.head == "Maximum" and size > 0 and all(x.is_integer for x in whole.args[:2]):
                each = terms.test(value + value.coefficient(whole) * (term - whole.poly), op)
                count = terms.bind("Sum", index, *whole.args[:2], each * guard[0])
                if whole in each.below:
                    continue
            else:
                continue
            yield _lemma(terms.mean(chance.head, count, *chance.args[1:]) - own, "a union bound")


def _positive(total: Atom, goal: Goal) -> Iterator[Instance]:
    """An expectation of positive terms is positive, and so is a sum of at least one."""
    if total.sort == MEAN:
        yield Instance(Sign(total.poly, ">"), (goal.in_mean().asking(total.args[0], ">"),))
    elif total.head == "Sum" and all(each.is_integer for each in total.args[:2]):
        index, (first, last) = terms.fresh(total, goal.below), total.args[:2]
        each = goal.between(index, first, last).asking(terms.opened(total, index.poly)[0], ">")
        yield Instance(Sign(total.poly, ">"), (each, goal.asking(last - first, ">=")))


def _one_term(whole: Atom, goal: Goal, atoms: Sequence[Atom]) -> Iterator[Instance]:
    """A maximum is at least each of its terms, and so is a sum of terms that are not negative."""
    index, (first, last) = terms.fresh(whole, goal.below.union(atoms)), whole.args[:2]
    term, is_sum = terms.opened(whole, index.poly)[0], whole.head == "Sum"
    patterns = sorted(x for x in term.below if x.sort != BINDER and index.poly in x.args)
    targets = sorted({y for x in atoms if x != whole for y in x.below})
    found = {
        values_for(pattern, each, frozenset([index]), {}).get(index): pattern.sort == NAME
        for pattern in [x for x in patterns if x.sort != terms.TEST and x.head[0] != "⟦"][:2]
        for each in targets
    }
    named = (x for x in targets if x.is_symbol and (x.head == whole.letter or x in goal.indices))
    found |= {x.poly: False for x in named if not is_sum and x.poly not in found}
    for place, is_subscript in found.items():
        is_integer = place is not None and (counts(place) or (is_subscript and place.is_integer))
        is_real = whole.head == "Supremum" or first == -terms.INFINITY.poly
        if place is None or not (is_real or (is_integer and has_ends(whole))):
            continue
        one, *guard = terms.opened(whole, place)
        needs, assumes = within(whole, place, goal)
        for each in memberships(guard[0] if guard else one):
            assumes += (goal.asking(each.args[0], "=="),)
            one, *guard = (terms.seen_as(x, each, ONE) for x in (one, *guard))
        # The term of a maximum may have sums, which the steps can compare.
        own = [x for x in one.visible if x.is_opaque and (is_sum or not x.is_linear)]
        if all(x in atoms for x in own) or (not is_sum and {*one.atoms} & {*atoms}):
            if is_sum:
                needs += (goal.between(index, first, last).asking(term, ">="),)
            else:
                needs += tuple(goal.asking(*x) for x in Goal(goal.claim).where(guard[0]).given)
            reason = f"that a {'sum' if is_sum else 'maximum'} is at least each of its terms"
            yield _lemma(whole.poly - one, reason, *needs, assumes=assumes)


def _cauchy_schwarz(middle: Atom, totals: list[Atom], goal: Goal) -> Iterator[Instance]:
    """(Σ r)² <= Σ p · Σ q if r² <= p q and p, q >= 0 in each term, where q may be 1."""
    if middle.sort == MEAN:
        place, ones = goal.in_mean(), ONE
        alike = {
            x.poly: x.args[0]
            for x in totals
            if (x.head, x.args[1:]) == (middle.head, middle.args[1:])
        }
    elif middle.head == "Sum":
        index, (first, last) = terms.fresh(middle, goal.below), middle.args[:2]
        place = goal.between(index, first, last)
        ones = terms.function("Max", last - first + ONE, terms.ZERO)
        same = (x for x in totals if (x.head, x.args[:2]) == ("Sum", (first, last)))
        alike = {x.poly: terms.opened(x, index.poly)[0] for x in same}
        ones = ones if first.is_integer and last.is_integer else terms.ZERO
    else:
        return
    r = alike.pop(middle.poly)
    for (one, p), (other, q) in combinations([*alike.items(), *[(ones, ONE)] * bool(ones)], 2):
        needs = tuple(place.asking(x, ">=") for x in (p * q - r * r, p, q))
        holds = Sign(one * other - middle.poly * middle.poly, ">=")
        yield Instance(holds, needs, "the Cauchy–Schwarz inequality", cost=_COST)
