"""The normal form of a formula: a polynomial in atoms, with linear operators pushed inside.

It has the formula's value wherever the formula is defined, and its sums, integrals and expectations
are finite. A bound variable is named ``#h`` by the depth of the binders under it, so that formulas
which differ only in such names are equal. It gets an ordinary name whenever a binder is entered.
"""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, reduce
from operator import mul
from typing import TypeAlias

from flint import fmpq

NAME, CALL, FUNCTION, TEST = "name", "call", "function", "test"
BINDER, MEAN, SPACE = "binder", "mean", "space"
"""The sorts of atom. A name may have subscripts, and a call is of an unknown function."""
LINEAR = ("Sum", "Integral")
_MOST_TERMS = 120


class Atom(str):
    """A factor that is not taken apart. A binder's arguments are its two ends, and then its terms.

    It is the string that spells it out in full, so that atoms are compared and sorted quickly.
    """

    sort: str
    head: str
    args: tuple["Poly", ...]
    kinds: frozenset[str]
    """Of a name or a call: ``random``, ``vector``, ``integer``, or ``bound`` if it is an index."""
    letter: str
    """The author's name for a binder's variable, which is no part of its identity."""
    openings: dict["Poly", list["Poly"]]

    def __new__(
        cls,
        sort: str,
        head: str,
        args: tuple["Poly", ...] = (),
        kinds: frozenset[str] = frozenset(),
        letter: str = "",
    ) -> "Atom":
        marks, inside = "".join(sorted(x[0] for x in kinds)), ",".join(x.key for x in args)
        atom = super().__new__(cls, f"{head!r}{sort[0]}{marks}({inside})")
        atom.sort, atom.head, atom.args, atom.kinds = sort, head, args, kinds
        atom.letter, atom.openings = letter, {}
        return atom

    @cached_property
    def below(self) -> frozenset["Atom"]:
        """Itself, and every atom inside it."""
        return frozenset([self]).union(*(each.below for each in self.args))

    @cached_property
    def heads(self) -> frozenset[str]:
        """The heads that any instance of it has."""
        inside = (each.heads for each in self.args)
        return frozenset([self.head] * bool(self.args)).union(*inside)

    @cached_property
    def height(self) -> int:
        inner = (x.height for each in self.args for x in each.atoms)
        return max(inner, default=0) + (self.sort == BINDER)

    @cached_property
    def is_random(self) -> bool:
        if self.sort == MEAN:
            return len(self.args) > 1
        return "random" in self.kinds or any(each.is_random for each in self.args)

    @cached_property
    def is_vector(self) -> bool:
        inside = (x for each in self.args * self.is_linear for x in each.atoms)
        return "vector" in self.kinds or any(each.is_vector for each in inside)

    @property
    def is_symbol(self) -> bool:
        return self.sort == NAME and not self.args

    @property
    def is_linear(self) -> bool:
        """Whether it is a sum, an integral or an expectation."""
        return self.sort == MEAN or (self.sort == BINDER and self.head in LINEAR)

    @property
    def is_opaque(self) -> bool:
        """Whether arithmetic takes it for one unknown number."""
        return self.sort not in (FUNCTION, TEST)

    @cached_property
    def poly(self) -> "Poly":
        return Poly(((((self, 1),), fmpq(1)),))


Monomial: TypeAlias = tuple[tuple[Atom, int], ...]


@dataclass(frozen=True, eq=False)
class Poly:
    """A sum of products of atoms, each to an integer power."""

    terms: tuple[tuple[Monomial, fmpq], ...] = ()

    @cached_property
    def key(self) -> str:
        return "+".join(f"{size}{_spelled(factors)}" for factors, size in self.terms)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Poly) and self.terms == other.terms

    def __hash__(self) -> int:
        return hash(self.key)

    def __bool__(self) -> bool:
        return bool(self.terms)

    def __add__(self, other: "Poly") -> "Poly":
        return added([self, other])

    def __neg__(self) -> "Poly":
        return Poly(tuple((factors, -size) for factors, size in self.terms))

    def __sub__(self, other: "Poly") -> "Poly":
        return self + -other

    def __mul__(self, other: "Poly") -> "Poly":
        if ONE.terms in (self.terms, other.terms):
            return other if self.terms == ONE.terms else self
        if len(self.terms) * len(other.terms) > _MOST_TERMS and self.terms[1:] and other.terms[1:]:
            return _grouped(self) * _grouped(other)
        return _collected(
            (_merged(first + second), a * b) for first, a in self.terms for second, b in other.terms
        )

    @cached_property
    def atoms(self) -> tuple[Atom, ...]:
        return tuple(dict.fromkeys(atom for factors, _ in self.terms for atom, _ in factors))

    @cached_property
    def below(self) -> frozenset[Atom]:
        return frozenset().union(*(each.below for each in self.atoms))

    @cached_property
    def heads(self) -> frozenset[str]:
        return frozenset().union(*(each.heads for each in self.atoms))

    @cached_property
    def visible(self) -> tuple[Atom, ...]:
        """The atoms that arithmetic sees: those under no opaque one."""
        inner = (x for atom in self.atoms if not atom.is_opaque for x in atom.args)
        return tuple(dict.fromkeys([*self.atoms, *(y for x in inner for y in x.visible)]))

    @cached_property
    def size(self) -> int:
        sizes = {atom: 1 + sum(each.size for each in atom.args) for atom in self.atoms}
        return sum(1 + sum(sizes[atom] for atom, _ in factors) for factors, _ in self.terms)

    @property
    def is_random(self) -> bool:
        return any(each.is_random for each in self.atoms)

    @property
    def number(self) -> fmpq | None:
        return None if self.atoms else self.terms[0][1] if self.terms else fmpq(0)

    @property
    def atom(self) -> Atom | None:
        """The atom that is all of it, if there is one."""
        return self.atoms[0] if self.atoms and self.terms == self.atoms[0].poly.terms else None

    @property
    def is_integer(self) -> bool:
        """Whether its form shows that, given that the end of a sum's range is an integer."""
        is_plain = all(x.sort in (NAME, CALL) or x.head in ("floor", "ceiling") for x in self.atoms)
        powers = (power for factors, _ in self.terms for _, power in factors)
        whole = all(size.denominator == 1 for _, size in self.terms)
        return is_plain and whole and min(powers, default=1) > 0 and INFINITY not in self.atoms

    def coefficient(self, atom: Atom) -> "Poly":
        """Return what multiplies the first power of an atom."""
        return _collected(
            (tuple(x for x in factors if x != (atom, 1)), size)
            for factors, size in self.terms
            if (atom, 1) in factors
        )


def number(value: fmpq | int) -> Poly:
    return Poly((((), fmpq(value)),)) if value else Poly()


ZERO, ONE = number(0), number(1)
INFINITY = Atom(NAME, "∞")
"""It stands only at the end of a range."""


def _spelled(factors: Monomial) -> str:
    return "".join(f"*{atom}^{power}" for atom, power in factors)


def _merged(factors: Iterable[tuple[Atom, int]]) -> Monomial:
    powers: dict[Atom, int] = {}
    for atom, power in factors:
        powers[atom] = powers.get(atom, 0) + power
    # An indicator is its own square.
    kept = ((x, min(power, 1) if x.sort == TEST else power) for x, power in powers.items() if power)
    return tuple(sorted(kept))


def _collected(terms: Iterable[tuple[Monomial, fmpq]]) -> Poly:
    sizes: dict[Monomial, fmpq] = {}
    for factors, size in terms:
        sizes[factors] = sizes[factors] + size if factors in sizes else size
    return Poly(tuple(sorted(x for x in sizes.items() if x[1])))


def added(parts: Iterable[Poly]) -> Poly:
    parts = [each for each in parts if each.terms]
    return parts[0] if len(parts) == 1 else _collected(x for each in parts for x in each.terms)


def product(parts: Iterable[Poly]) -> Poly:
    return reduce(mul, [*parts] or [ONE])


def monomial(factors: Iterable[tuple[Atom, int]], size: fmpq | int = 1) -> Poly:
    return Poly(((tuple(factors), fmpq(size)),))


def _grouped(value: Poly) -> Poly:
    lead = value.terms[-1][1]
    return monomial([(Atom(FUNCTION, "group", (value * number(1 / lead),)), 1)], lead)


def raised(base: Poly, power: int) -> Poly:
    root = base.atom
    exponent = root.args[1].number if root and (root.sort, root.head) == (FUNCTION, "Pow") else None
    if root and exponent and (exponent * power).denominator == 1:
        return raised(root.args[0], int(exponent * power))
    if power in (0, 1, 2):
        return product([base] * power)
    if not base:
        if power < 0:
            raise ZeroDivisionError
        return ZERO
    ((factors, size),) = (_grouped(base) if base.terms[1:] else base).terms
    return monomial(_merged((atom, own * power) for atom, own in factors), size**power)


def function(head: str, *args: Poly) -> Poly:
    """Return a function that the kernel knows, by the name of its sympy class."""
    exponent = args[-1].number if head == "Pow" else None
    if exponent is not None and exponent.denominator == 1 and abs(exponent) < 100:
        return raised(args[0], int(exponent))
    if head == "Abs" and args[0] and args[0].terms[-1][1] < 0:
        args = (-args[0],)
    ordered = sorted(args, key=lambda each: each.key) if head in ("Max", "Min") else args
    return args[0] if head == "group" else Atom(FUNCTION, head, tuple(ordered)).poly


def test(value: Poly, op: str) -> Poly:
    """Return the indicator that a value is ``>=``, ``>``, ``==`` or ``!=`` zero."""
    if (size := value.number) is not None:
        return number({">=": size >= 0, ">": size > 0, "==": size == 0, "!=": size != 0}[op])
    lead = value.terms[-1][1]
    return Atom(TEST, op, (value * number(1 / (abs(lead) if ">" in op else lead)),)).poly


def _pulled_out(value: Poly, stays: Callable[[Atom], bool]) -> Iterator[tuple[Poly, Poly]]:
    """Yield each term as its factors that a linear operator passes, and those that stay in it."""
    for factors, size in value.terms:
        outside = monomial((x for x in factors if not stays(x[0])), size)
        yield outside, monomial(x for x in factors if stays(x[0]))


def bind(head: str, index: Atom, first: Poly, last: Poly, term: Poly, *guard: Poly) -> Poly:
    """Return a sum, an integral or the like. An optimum is over the places where its guard is 1."""

    def closed(*inside: Poly) -> Poly:
        draft = Atom(BINDER, head, (first, last, *inside))
        named = (substituted(each, {index: _bound(draft).poly}) for each in inside)
        atom = Atom(BINDER, head, (first, last, *named), letter=index.head.rstrip("'"))
        atom.openings[index.poly] = [*inside]
        return atom.poly

    parts = [*_pulled_out(term, lambda atom: index in atom.below)]
    if head in ("Sum", "Product") and first.is_integer and (last - first).number in (-1, 0, 1):
        places = (first, last)[: int((last - first).number or 0) + 1]
        return (added if head == "Sum" else product)(substituted(term, {index: x}) for x in places)
    if head in LINEAR:
        return added(outside * closed(inside) for outside, inside in parts)
    if head in ("Maximum", "Supremum", "ArgMax", "ArgSup"):
        shift = added(outside for outside, inside in parts if inside == ONE)
        return closed(term - shift, *guard) + (ZERO if head.startswith("Arg") else shift)
    return closed(term, *guard)


def _bound(binder: Atom) -> Atom:
    return Atom(NAME, f"#{binder.height}")


def opened(binder: Atom, place: Poly) -> list[Poly]:
    """Return a binder's term, and any guard, at a value of its variable."""
    if place not in binder.openings:
        binder.openings[place] = [substituted(x, {_bound(binder): place}) for x in binder.args[2:]]
    return binder.openings[place]


def fresh(binder: Atom, taken: Iterable[Atom]) -> Atom:
    """Return a name for a binder's variable that is none of some others."""
    name, names = binder.letter, {x.head for x in (*taken, *binder.below) if x.is_symbol}
    while name in names:
        name += "'"
    counts = binder.head in ("Sum", "Product", "Maximum", "ArgMax") and binder.args[0].is_integer
    return Atom(NAME, name, kinds=frozenset(["bound", *["integer"] * counts]))


def mean(head: str, value: Poly, *given: Poly) -> Poly:
    """Return an expectation: ``plain``, or given some ``variables``, ``algebra`` or ``law``."""
    known = {each.atom for each in given if head == "variables"}

    def stays(atom: Atom) -> bool:
        if (atom.sort, atom.head, atom.args[1:]) == (MEAN, head, given):
            return False
        is_named = atom.sort == MEAN or "random" in atom.kinds
        inner = (stays(x) for each in atom.args for x in each.atoms)
        return atom.is_random and atom not in known and (is_named or any(inner))

    def of_product(inside: Poly) -> Poly:
        if inside == ONE:
            return ONE
        for atom in (x for x, power in inside.terms[0][0] if power == 1):
            rest, ends = inside.coefficient(atom), [y for x in atom.args[:2] for y in x.atoms]
            if atom.sort == BINDER and atom.head in LINEAR and not any(map(stays, ends)):
                index = fresh(atom, inside.below.union(*(each.below for each in given)))
                term = mean(head, rest * opened(atom, index.poly)[0], *given)
                return bind(atom.head, index, atom.args[0], atom.args[1], term)
        for atom in inside.atoms * (head == "plain"):
            # The tower rule. What the given variables determine goes inside with it.
            rest = inside.coefficient(atom)
            if rest and _determines(atom, rest):
                return mean(head, rest * atom.args[0])
        lone = inside.atom
        if lone and (lone.sort, lone.head) == (SPACE, "inner"):
            for fixed, other in (lone.args, lone.args[::-1]):
                if not any(map(stays, fixed.atoms)):
                    return inner(fixed, mean(head, other, *given))
                if head == "plain" and (nested := other.atom) and _determines(nested, fixed):
                    return mean(head, inner(fixed, nested.args[0]))
        return Atom(MEAN, head, (inside, *given)).poly

    return added(outside * of_product(inside) for outside, inside in _pulled_out(value, stays))


def _determines(atom: Atom, value: Poly) -> bool:
    """Return whether an atom is a conditional expectation, given which a value is known."""
    is_conditional = atom.sort == MEAN and atom.head in ("variables", "algebra")
    return is_conditional and mean(atom.head, value, *atom.args[1:]) == value


def _scaled(vector: Poly) -> Iterator[tuple[Poly, Poly]]:
    """Yield each term as a number and a vector. A capital letter may be a matrix, and stays."""

    def stays(atom: Atom) -> bool:
        is_name = atom.sort in (NAME, CALL)
        is_matrix = is_name and atom.head[0].isupper() and atom.head not in ("K", "N", "T")
        inside = (x for each in atom.args for x in each.atoms if not is_name)
        is_number = atom.sort in (SPACE, TEST) or not any(map(stays, inside))
        return atom.is_vector or is_matrix or not is_number or atom.head.startswith("⟦")

    for factors, size in vector.terms:
        kept = [x for x in factors if stays(x[0])]
        kept = kept if any(x.is_vector or x.head[0] == "⟦" for x, _ in kept) else [*factors]
        yield monomial((x for x in factors if x not in kept), size), monomial(kept)


def inner(first: Poly, second: Poly) -> Poly:
    def of_two(u: Poly, v: Poly) -> Poly:
        for own, other in ((u, v), (v, u)):
            if (total := own.atom) and total.sort == BINDER and total.head == "Sum":
                index = fresh(total, other.below)
                term = inner(opened(total, index.poly)[0], other)
                return bind("Sum", index, total.args[0], total.args[1], term)
        return Atom(SPACE, "inner", tuple(sorted((u, v), key=lambda each: each.key))).poly

    return added(a * b * of_two(u, v) for a, u in _scaled(first) for b, v in _scaled(second))


def norm(vector: Poly, kind: Poly) -> Poly:
    if not vector:
        return ZERO
    factor, lone = [*_scaled(vector)][-1]
    if vector.terms[1:]:
        factor = number(vector.terms[-1][1])
        lone = vector * raised(factor, -1)
    size = function("Abs", factor) if factor.number is None else number(abs(factor.number))
    return size * Atom(SPACE, "norm", (lone, kind)).poly


def rebuilt(atom: Atom, args: list[Poly]) -> Poly:
    """Return the normal form of an atom that is no binder, with other arguments."""
    if args == [*atom.args]:
        return atom.poly
    if atom.sort == FUNCTION:
        return function(atom.head, *args)
    if atom.sort == TEST:
        return test(args[0], atom.head)
    if atom.sort == MEAN:
        return mean(atom.head, *args)
    if atom.sort == SPACE:
        return (inner if atom.head == "inner" else norm)(*args)
    return Atom(atom.sort, atom.head, tuple(args), atom.kinds).poly


def mapped(value: Poly, change: Callable[[Atom], Poly]) -> Poly:
    """Return a polynomial with something else for each of its atoms."""
    new = {x: each for x in value.atoms if (each := change(x)) is not x.poly and each != x.poly}

    def term(factors: Monomial, size: fmpq) -> Poly:
        changed = [raised(new[atom], power) for atom, power in factors if atom in new]
        return product([monomial((x for x in factors if x[0] not in new), size), *changed])

    return added(term(*each) for each in value.terms) if new else value


def seen_as(value: Poly, atom: Atom, new: Poly) -> Poly:
    """Return a polynomial with a value for an atom, where it is under no opaque one."""

    def change(each: Atom) -> Poly:
        if each == atom or each.is_opaque:
            return new if each == atom else each.poly
        return rebuilt(each, [seen_as(x, atom, new) for x in each.args])

    return mapped(value, change)


def substituted(value: Poly, values: Mapping[Atom, Poly]) -> Poly:
    """Return a polynomial with values for some atoms, wherever they stand."""

    def change(atom: Atom) -> Poly:
        if atom in values:
            return values[atom]
        if atom.below.isdisjoint(values):
            return atom.poly
        if atom.sort != BINDER:
            return rebuilt(atom, [substituted(each, values) for each in atom.args])
        index = fresh(atom, (y for x, new in values.items() for y in x.below | new.below))
        inside = {**values, _bound(atom): index.poly}
        first, last = (substituted(each, values) for each in atom.args[:2])
        terms = (substituted(each, inside) for each in atom.args[2:])
        return bind(atom.head, index, first, last, *terms)

    return mapped(value, change)
