"""Other forms of the sums, integrals, optima and norms in a goal, whatever the paper says."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import permutations, product

from flint import fmpq

from bandit_theory.document import plain
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import Goal, Law
from bandit_theory.document.reasoning.terms import (
    BINDER,
    FUNCTION,
    INFINITY,
    ONE,
    TEST,
    ZERO,
    Atom,
    Poly,
)

HALF = terms.raised(terms.number(2), -1)


@dataclass(frozen=True)
class Equation:
    atom: Atom
    value: Poly
    reason: str
    needs: tuple[Goal, ...] = ()
    assumes: tuple[Goal, ...] = ()


def equations(goal: Goal, laws: Sequence[Law], dimensions: Collection[str]) -> Iterator[Equation]:
    visible = goal.claim.value.visible
    totals = [x for x in visible if x.sort == BINDER and x.is_linear]
    for atom in totals:
        yield from (_of_sum if atom.head == "Sum" else _of_integral)(atom, goal)
    yield from shifts(totals, goal)
    yield from _as_products(totals, goal, dimensions or [*"KNAdn"])
    yield from _splits([x for x in totals if has_ends(x)], goal, laws)
    for atom in visible:
        inside = atom.args[0].atom if (atom.sort, atom.head) == (FUNCTION, "log") else atom
        if inside and (inside.sort, inside.head) == (BINDER, "Product"):
            yield from _as_sum(atom, inside, goal)
    optima = (x for x in visible if x.sort == BINDER and x.head.startswith(("Max", "Sup", "Arg")))
    for first, second in permutations(optima, 2):
        yield from _scaled(first, second, goal)


def has_ends(total: Atom) -> bool:
    first, last = total.args[:2]
    is_whole = first.is_integer and (last.is_integer or last == INFINITY.poly)
    return is_whole or (total.head == "Integral" and INFINITY not in first.atoms)


def kind_of(norm: Atom) -> str:
    kind = norm.args[1]
    return kind.atom.head if kind.atom and kind.atom.is_symbol else str(kind.number)


def within(binder: Atom, place: Poly, goal: Goal) -> tuple[tuple[Goal, ...], tuple[Goal, ...]]:
    """Return that a place is between a binder's ends: what is needed, and what is assumed.

    An arm that is singled out is one of all the arms.
    """
    first, last = binder.args[:2]
    gaps = (x for x in (place - first, last - place) if INFINITY not in x.atoms)
    ends = tuple(goal.asking(x, ">=") for x in gaps)
    is_every = first.number in (0, 1) and (last + ONE - first).atom not in (None, INFINITY)
    return ((), ends) if is_every and place.atom and binder.head != "Supremum" else (ends, ())


def memberships(value: Poly) -> list[Atom]:
    """Return the indicators in a product that say of something that it is in a named set."""
    tests = (x for x in value.atoms if (x.sort, x.head) == (TEST, "=="))
    return [x for x in tests if any(" in " in y.head or " usual " in y.head for y in x.below)]


def _of_sum(total: Atom, goal: Goal) -> Iterator[Equation]:
    first, last, term = total.args
    if term == ONE and has_ends(total) and INFINITY not in last.atoms:
        count = last - first + ONE
        yield Equation(total, count, "by counting the terms", (goal.asking(count, ">="),))
    index = terms.fresh(total, goal.below)
    (term,) = terms.opened(total, index.poly)
    for test in (x for x in term.atoms if (x.sort, x.head) == (TEST, "==") and not term.terms[1:]):
        size = test.args[0].coefficient(index).number
        place = index.poly - test.args[0] * terms.number(1 / size) if size else index.poly
        is_over_a_set = first == -INFINITY.poly and last == INFINITY.poly
        if index not in place.below and (is_over_a_set or (place.is_integer and has_ends(total))):
            (needs, assumes), (value,) = within(total, place, goal), terms.opened(total, place)
            for each in memberships(value) * is_over_a_set:
                value = terms.seen_as(value, each, ONE)
                assumes += (goal.asking(each.args[0], "=="),)
            yield Equation(total, value, "since only one term counts", needs, assumes)


def _degree(value: Poly, index: Atom) -> fmpq | None:
    """Return the p for which a value is a multiple of x^p at each x > 0, if its form shows it."""
    if index not in value.below:
        return fmpq(0)
    total = fmpq(0)
    for atom, power in (x for x in value.terms[0][0] if index in x[0].below):
        exponent = atom.args[1].number if (atom.sort, atom.head) == (FUNCTION, "Pow") else None
        own = _degree(atom.args[0], index) if exponent else fmpq(1) if atom == index else None
        if own is None:
            return None
        total += own * power * (exponent or 1)
    return None if value.terms[1:] else total


def _of_integral(total: Atom, goal: Goal) -> Iterator[Equation]:
    """The antiderivative of a multiple f of x^p is x f(x)/(p + 1), or x f(x) log x if p = -1."""
    index, (first, last) = terms.fresh(total, goal.below), total.args[:2]
    (term,) = terms.opened(total, index.poly)
    degree = _degree(term, index)
    if degree is None or INFINITY in first.atoms or (INFINITY in last.atoms and degree >= -1):
        return
    factor = terms.function("log", index.poly) if degree == -1 else terms.number(1 / (degree + 1))
    # At these ends the antiderivative tends to 0.
    limits = (INFINITY.poly, ZERO) if degree > -1 else (INFINITY.poly,)
    low, high = (
        ZERO if x in limits else terms.substituted(index.poly * term * factor, {index: x})
        for x in (first, last)
    )
    ends = (x for x in (first, last) if x not in limits and term != ONE)
    yield Equation(total, high - low, "by integrating", tuple(goal.asking(x, ">") for x in ends))


def _splits(totals: list[Atom], goal: Goal, laws: Sequence[Law]) -> Iterator[Equation]:
    stated = (x for law in laws for x in law.holds.value.atoms if x.sort == BINDER and has_ends(x))
    for whole, part in product(totals, dict.fromkeys([*totals, *stated])):
        if whole == part or (whole.head, whole.args[2]) != (part.head, part.args[2]):
            continue
        step = ONE if whole.head == "Sum" else ZERO
        first, last = whole.args[:2]
        cut = part.args[1] if part.args[0] == first else part.args[0] - step
        if INFINITY not in cut.atoms:
            index = terms.fresh(whole, goal.below)
            (term,) = terms.opened(whole, index.poly)
            ranges = ((first, cut), (cut + step, last))
            value = terms.added(terms.bind(whole.head, index, *x, term) for x in ranges)
            gaps = [x for x in (cut - first + step, last - cut) if INFINITY not in x.atoms]
            # A sum from m + 1 to n is written where m <= n.
            written = {
                x.args[1] - x.args[0] + ONE for x in totals if x.head == "Sum" and x.args[0].atoms
            }
            needs, assumes = (
                tuple(goal.asking(x, ">=") for x in gaps if (x in written) == is_written)
                for is_written in (False, True)
            )
            yield Equation(whole, value, "by splitting a range", needs, assumes)


def _as_products(totals: list[Atom], goal: Goal, ends: Collection[str]) -> Iterator[Equation]:
    """A sum of u_i v_i over all entries is an inner product, if the line has u and v as vectors."""
    spaces = (x for x in goal.claim.value.below if x.sort == terms.SPACE)
    held = (y for x in spaces for each in x.args[: 1 + (x.head == "inner")] for y in each.atoms)
    vectors = {(plain.stem(x.head), x.args): x for x in sorted(held) if x.sort == terms.NAME}
    for total in (x for x in totals if vectors and x.head == "Sum" and x.args[0] == ONE):
        index = terms.fresh(total, goal.below)
        ((powers, _),) = terms.opened(total, index.poly)[0].terms
        entries = [x for x, n in powers for _ in range(n) if x.sort in (terms.NAME, terms.CALL)]
        keys = [(plain.stem(x.head), tuple(y for y in x.args if y != index.poly)) for x in entries]
        is_plain = len(keys) == sum(abs(n) for _, n in powers) == 2 and {*keys} <= vectors.keys()
        if is_plain and total.letter in "aijk" and (end := total.args[1].atom) and end.head in ends:
            value = terms.inner(*(vectors[x].poly for x in keys))
            yield Equation(total, value, f"since {total.letter} numbers the vectors' entries")


def shifts(atoms: Iterable[Atom], goal: Goal) -> Iterator[Equation]:
    """Yield a sum of f(t + 1) in terms of a sum of f(t) that is at hand."""
    totals = (x for x in atoms if (x.sort, x.head) == (BINDER, "Sum"))
    for later, earlier in permutations(totals, 2):
        first, last = later.args[:2]
        if earlier.args[:2] == (first, last) and first.is_integer and last.is_integer:
            index = terms.fresh(later, goal.below | earlier.below).poly
            if terms.opened(later, index) == terms.opened(earlier, index + ONE):
                ends = terms.opened(earlier, last + ONE)[0] - terms.opened(earlier, first)[0]
                need = goal.asking(last - first + ONE, ">=")
                yield Equation(later, earlier.poly + ends, "by shifting an index", (need,))


def _as_sum(atom: Atom, whole: Atom, goal: Goal) -> Iterator[Equation]:
    """log Π f = Σ log f where each f is positive, and Π exp f = exp Σ f."""
    index, (first, last) = terms.fresh(whole, goal.below), whole.args[:2]
    (term,) = terms.opened(whole, index.poly)
    if atom != whole:
        total = terms.bind("Sum", index, first, last, terms.function("log", term))
        is_positive = goal.between(index, first, last).asking(term, ">")
        yield Equation(atom, total, "by the logarithm of a product", (), (is_positive,))
    elif term.atom and (term.atom.sort, term.atom.head) == (FUNCTION, "exp"):
        total = terms.bind("Sum", index, first, last, term.atom.args[0])
        yield Equation(atom, terms.function("exp", total), "by a product of exponentials")


def _scaled(first: Atom, second: Atom, goal: Goal) -> Iterator[Equation]:
    """A positive factor leaves a maximum, and does not move the place where it is reached."""
    if (first.head, first.args[:2]) != (second.head, second.args[:2]):
        return
    index = terms.fresh(first, goal.below)
    (term, guard), (other, its) = (terms.opened(x, index.poly) for x in (first, second))
    for each in other.terms if term and guard == its else ():
        ratio = terms.monomial(*term.terms[0]) * terms.raised(terms.monomial(*each), -1)
        if index not in ratio.below and ratio * other == term:
            value = second.poly if first.head.startswith("Arg") else ratio * second.poly
            yield Equation(first, value, "by a positive factor", (goal.asking(ratio, ">"),))
