"""Goals and laws in normal form, and how each is written as a formula."""

import re
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache
from typing import Any, NamedTuple

import sympy

from bandit_theory.document.questions import Fact
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.outlines import with_arguments
from bandit_theory.document.reasoning.terms import INFINITY, ONE, Atom, Poly
from bandit_theory.formula import functions
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.printing import as_text
from bandit_theory.formula.relations import Relation
from bandit_theory.logic.sequents import Problem


class Sign(NamedTuple):
    """That a value is ``>=``, ``>``, ``==`` or ``!=`` zero."""

    value: Poly
    op: Any

    def at(self, values: dict[Atom, Poly]) -> "Sign":
        return Sign(terms.substituted(self.value, values), self.op)

    @property
    def opposite(self) -> "Sign":
        return Sign(-self.value, {">": ">=", ">=": ">", "!=": "==", "==": "!="}[self.op])

    def __str__(self) -> str:
        return re.sub("^⟦([^⟧]*)⟧ == 1$", r"\1", as_text(_relation(self, {})))


@dataclass(frozen=True)
class Goal:
    """What is to be shown, under the ranges and the cases that were entered on the way."""

    claim: Sign
    given: tuple[Sign, ...] = ()
    is_in_mean: bool = False
    """Whether it must hold almost surely, and not only in the case that the text is about."""
    indices: tuple[Atom, ...] = ()
    """The variables of the binders that were entered. No other binder may get their names."""

    @cached_property
    def below(self) -> frozenset[Atom]:
        return self.claim.value.below.union(self.indices, *(x.value.below for x in self.given))

    def asking(self, value: Poly, op: str) -> "Goal":
        return replace(self, claim=Sign(value, op))

    def showing(self, sign: Sign) -> "Goal":
        return replace(self, claim=sign)

    def assuming(self, *signs: Sign) -> "Goal":
        return replace(self, given=tuple(dict.fromkeys([*self.given, *signs])))

    def between(self, index: Atom, first: Poly, last: Poly, op: str = ">=") -> "Goal":
        ends = (index.poly - first, last - index.poly)
        inside = replace(self, indices=(*self.indices, index))
        return inside.assuming(*(Sign(x, op) for x in ends if INFINITY not in x.atoms))

    def where(self, guard: Poly) -> "Goal":
        """Return the goal where an indicator is 1."""
        for atom in (x for x in guard.atoms if x.sort == terms.TEST):
            for value, sign in cases(atom):
                if not terms.seen_as(guard, atom, ONE - value):
                    return self.assuming(sign).where(terms.seen_as(guard, atom, value))
        return self if guard == ONE else self.assuming(Sign(guard - ONE, ">="))

    def in_mean(self) -> "Goal":
        """Return the goal inside an expectation, which covers the outcomes of every case."""
        sure = tuple(each for each in self.given if not each.value.is_random)
        return replace(self, given=sure, is_in_mean=True)


@dataclass(frozen=True)
class Law:
    """What a hypothesis or a line says, at all values of its variables that meet its conditions."""

    holds: Sign
    conditions: tuple[Sign, ...] = ()
    variables: frozenset[Atom] = frozenset()
    source: Fact | None = None
    is_premise: bool = False
    subscripts: frozenset[Atom] = field(default=frozenset(), compare=False)
    """The variables that range over integers."""
    averaged: frozenset[Atom] = field(default=frozenset(), compare=False)
    """Those that stand in an expectation. E[X_i] = 0 says nothing of E[X_A] for a random A."""
    rests_on: Goal | None = None
    """The law itself, if the paper does not state it so generally."""

    @property
    def defines(self) -> bool:
        return self.holds.op == "==" and not self.is_premise


@dataclass(frozen=True)
class Step:
    reason: str
    goal: Goal
    needs: tuple[Goal, ...] = ()
    source: Fact | None = None
    assumes: tuple[Goal, ...] = ()
    """What the notation takes for granted. If it is not shown, it is named as a condition."""
    kind: Callable[[Goal], Iterator["Step"]] | None = None
    replaces: Atom | None = None
    cost: float = 1
    """It is above 1 for a step that often leaves a false goal of a true one."""

    def undoes(self, other: "Step") -> bool:
        """Return whether it uses the same equation for another of its atoms."""
        return self.reason == other.reason and self.replaces != other.replaces


def cases(indicator: Atom) -> list[tuple[Poly, Sign]]:
    """Return the two values of an indicator, each with what it means."""
    holds = Sign(indicator.args[0], indicator.head)
    return [(ONE, holds), (terms.ZERO, holds.opposite)]


def domain(head: str, args: Iterable[Poly]) -> Iterator[Sign]:
    """Yield conditions under which a function is defined."""
    first, *others = args
    if head == "Pow" and (exponent := others[0].number) is not None:
        if exponent.denominator > 1 or exponent < 0:
            yield Sign(first, "!=" if exponent.denominator == 1 else ">=" if exponent > 0 else ">")
    elif head in ("log", "gamma") or (head == "Pow" and first != -ONE):
        yield Sign(first, ">")
    elif head in ("factorial", "harmonic", "LambertW"):
        yield Sign(first, ">=")
    elif head == "kl":
        yield from (Sign(x, ">=") for x in (first, ONE - first))
        yield from (Sign(x, ">") for x in (others[0], ONE - others[0]))


def in_factors(sign: Sign) -> list[Sign]:
    """Return a sign, with "a product is not zero" for each factor, and none if it is plain."""
    value, op = sign
    if op == "!=" and len(value.terms) == 1:
        roots = [x for x in value.atoms if (x.sort, x.head) == (terms.FUNCTION, "Pow")]
        roots = [x for x in roots if (power := x.args[1].number) and power.denominator > 1]
        others = (Sign(terms.rebuilt(x, [*x.args]), op) for x in value.atoms if x not in roots)
        return [*(y for x in roots for y in in_factors(Sign(x.args[0], ">"))), *others]
    return [] if terms.test(value, op) == ONE else [sign]


@lru_cache(maxsize=1 << 12)
def definedness(value: Poly) -> list[Sign]:
    """Return conditions under which a value is defined, given that its opaque atoms are."""
    found = []
    for part in (value, *(x for atom in value.visible if not atom.is_opaque for x in atom.args)):
        below = (atom for factors, _ in part.terms for atom, power in factors if power < 0)
        found += [Sign(x.args[0] if x.head == "group" else x.poly, "!=") for x in below]
    for atom in (x for x in value.visible if x.sort == terms.FUNCTION and x.args):
        found += domain(atom.head, atom.args)
    return [*dict.fromkeys(x for each in found for x in in_factors(each))]


def as_problem(claim: Sign, given: Iterable[Sign], integers: Iterable[Atom]) -> Problem:
    """Return a problem in plain numbers, with a variable of its own for each opaque atom."""
    symbols: dict[Atom, sympy.Symbol] = {}
    goal, *hypotheses = (_relation(each, symbols) for each in (claim, *given))
    whole = frozenset(symbols[each] for each in integers if each in symbols)
    return Problem(goal, tuple(hypotheses), whole)


def _relation(sign: Sign, symbols: dict[Atom, sympy.Symbol]) -> Relation:
    sides = ([x for x in sign.value.terms if (x[1] > 0) == up] for up in (True, False))
    left, right = (Poly(tuple((x, abs(size)) for x, size in each)) for each in sides)
    if not left.atoms and right.atoms:
        return Relation(
            _formula(right, symbols), sign.op.replace(">", "<"), _formula(left, symbols)
        )
    return Relation(_formula(left, symbols), sign.op, _formula(right, symbols))


def _formula(value: Poly, symbols: dict[Atom, sympy.Symbol]) -> sympy.Expr:
    def factor(atom: Atom, power: int) -> sympy.Expr:
        base = _atom(atom, symbols)
        return base if power == 1 else sympy.Pow(base, power, evaluate=False)

    products = (
        [*[sympy.Rational(int(size.p), int(size.q))] * (size != 1)]
        + [factor(*each) for each in factors]
        for factors, size in value.terms[::-1]
    )
    return sympy.Add(*(sympy.Mul(*x, evaluate=False) for x in products), evaluate=False)


def _atom(atom: Atom, symbols: dict[Atom, sympy.Symbol]) -> sympy.Expr:
    if atom.is_opaque:
        name = written(atom)
        # Atoms that differ get names that differ, even if they print alike.
        while atom not in symbols and sympy.Symbol(name) in symbols.values():
            name += "'"
        return symbols.setdefault(atom, sympy.Symbol(name))
    args = [_formula(each, symbols) for each in atom.args]
    if atom.sort == terms.TEST:
        sides = _relation(Sign(atom.args[0], atom.head), symbols)
        return Indicator(sympy.Rel(sides.lhs, sides.rhs, sides.op, evaluate=False))
    if atom.head == "group":
        return args[0]
    known = getattr(functions, atom.head, None) or getattr(sympy, atom.head)
    return known(*args, evaluate=False) if args else known


@lru_cache(maxsize=1 << 12)
def written(atom: Atom) -> str:
    """Return an opaque atom as text."""
    args = [*atom.args]
    if atom.sort == terms.BINDER:
        index = terms.fresh(atom, ())
        first, last, term, *guard = map(_text, [*args[:2], *terms.opened(atom, index.poly)])
        places = f"({index.head}, {first}, {last})" if "∞" not in first else index.head
        return f"{atom.head}({', '.join([term, places, *(x for x in guard if x != '1')])})"
    texts = [*map(_text, args)]
    if atom.sort == terms.MEAN:
        return f"E[{' | '.join(filter(None, [texts[0], ', '.join(texts[1:])]))}]"
    return with_arguments(atom.head, texts)


def _text(value: Poly) -> str:
    return as_text(_formula(value, {}))
