"""Turns the outline of a formula into its normal form, and lists where it is defined."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Any

import sympy
from flint import fmpq
from sympy.concrete.expr_with_limits import ExprWithLimits

from bandit_theory.claims.randomness import name_of
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import Goal, Sign, domain, in_factors
from bandit_theory.document.reasoning.outlines import ArgInf
from bandit_theory.document.reasoning.terms import ONE, ZERO, Atom, Poly
from bandit_theory.formula.families import Call, Member
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.glossary import is_unread
from bandit_theory.formula.optima import ArgMin, Infimum, Minimum, Optimum
from bandit_theory.formula.parse.vectors import ANY
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.spaces import Average, Definite, Inner, Norm, RandomVariable, occurs
from bandit_theory.formula.substitute import peeled, variables

_AS_MAXIMUM = {Minimum: "Maximum", Infimum: "Supremum", ArgMin: "ArgMax", ArgInf: "ArgSup"}
_INFINITY = terms.INFINITY.poly
_USUAL = re.compile(r"⟦□ is a usual (\w+)⟧")
NOWHERE = Goal(Sign(ZERO, "=="))


class NotNormal(Exception):
    """A formula has no normal form, as one with O(·) or an infinite value has none."""


@dataclass
class Normaliser:
    """Knows the kinds of a line's names. A name is random unless it is known to be constant."""

    constant: frozenset[Any]
    vectors: frozenset[str]
    integers: frozenset[sympy.Symbol]
    matrices: frozenset[str]
    events: frozenset[Any]
    has_dual: bool
    """Without a dual norm in sight, an unmarked norm is Euclidean."""
    ranges: dict[str, Any]
    """The ends of all the arms, by the letter of an index for which a sum leaves them out."""
    needs: list[Goal] = field(default_factory=list)
    """Conditions under which the formulas that it has read are defined."""
    forms: dict[Any, Poly] | None = None
    """The normal forms of subterms, if they are kept. Their conditions are then not listed anew."""

    def sign(self, relation: Relation, bound: Any = None, place: Goal = NOWHERE) -> Sign:
        try:
            left, right = (self._poly(x, bound or {}, place) for x in (relation.lhs, relation.rhs))
        except ZeroDivisionError:
            raise NotNormal from None
        return Sign(right - left if "<" in relation.op else left - right, _upward(relation.op))

    def atom(self, node: Any, *args: Poly) -> Atom:
        name = name_of(node)
        stem = str(name).partition("_")[0]
        kinds = {
            "random": name not in self.constant,
            "vector": str(name) in self.vectors or bool(re.fullmatch("[a-z]+bf.*", stem)),
            "integer": node in self.integers,
        }
        sort = terms.CALL if isinstance(node, Call) else terms.NAME
        return Atom(sort, str(name), args, frozenset(x for x, has in kinds.items() if has))

    def _poly(self, node: Any, bound: dict[Any, Atom], place: Goal) -> Poly:
        if self.forms is None:
            return self._form(node, bound, place)
        if (key := (node, *bound.items())) not in self.forms:
            self.forms[key] = self._form(node, bound, place)
        return self.forms[key]

    def _form(self, node: Any, bound: dict[Any, Atom], place: Goal) -> Poly:
        def each(parts: Iterable[Any]) -> list[Poly]:
            return [self._poly(x, bound, place) for x in parts]

        if node.is_Rational:
            return terms.number(fmpq(node.p, node.q))
        if node in bound:
            return bound[node].poly
        if node == ANY and not self.has_dual:
            return terms.number(2)
        if isinstance(node, Call) and (usual := _USUAL.fullmatch(node.family.name)):
            return ONE if usual[1] in self.ranges else self.atom(node, *each(node.args[1:])).poly
        if isinstance(node, RandomVariable):
            return self._poly(node.named, bound, place)
        if isinstance(node, sympy.Symbol | Member | Call):
            return self.atom(node, *each(node.args[1:])).poly
        if not node.is_Add and len(self._matrices(node)) > 1:
            raise NotNormal
        if node.is_Add or node.is_Mul:
            return (terms.added if node.is_Add else terms.product)(each(node.args))
        if isinstance(node, Inner | Norm):
            return (terms.inner if isinstance(node, Inner) else terms.norm)(*each(node.args))
        if isinstance(node, Definite):
            return terms.function("Pow", *each(node.args))
        if isinstance(node, Indicator):
            return self._test(node.args[0], bound, place)
        if isinstance(node, sympy.Piecewise):
            return self._cases(node, bound, place)
        if isinstance(node, Average):
            return self._mean(node, bound, place)
        if isinstance(node, ExprWithLimits | sympy.Limit):
            return self._binder(node, bound, place)
        if node in (sympy.E, sympy.pi, sympy.EulerGamma):
            return terms.function("exp", ONE) if node is sympy.E else terms.function(str(node))
        if not isinstance(node, sympy.Function | sympy.Pow | sympy.Max | sympy.Min):
            raise NotNormal
        head, args = type(node).__name__, each(node.args)
        self._require(domain(head, args), place)
        return terms.function(head, *args)

    def _matrices(self, node: sympy.Basic) -> set[sympy.Basic]:
        """Return the matrices that a product or a function has. Two of them need not commute."""
        if not self.matrices or isinstance(node, Norm | Inner):
            return set()
        is_matrix = name_of(node) and stem_of(name_of(node)) in self.matrices
        return {node} if is_matrix else set().union(*map(self._matrices, node.args))

    def _require(self, signs: Iterable[Sign], place: Goal) -> None:
        self.needs += [replace(place, claim=x) for each in signs for x in in_factors(each)]

    def _test(self, event: Any, bound: dict[Any, Atom], place: Goal) -> Poly:
        if event.is_Relational:
            return terms.test(
                *self.sign(Relation(event.lhs, event.rel_op, event.rhs), bound, place)
            )
        parts = [self._test(each, bound, place) for each in event.args]
        if isinstance(event, sympy.Or | sympy.Not):
            none = terms.product(ONE - each for each in parts)
            return ONE - none if isinstance(event, sympy.Or) else none
        if isinstance(event, sympy.And) or event in (sympy.true, sympy.false):
            return ZERO if event is sympy.false else terms.product(parts)
        raise NotNormal

    def _cases(self, node: Any, bound: dict[Any, Atom], place: Goal) -> Poly:
        total, left = ZERO, ONE
        for value, event in node.args:
            here = left * self._test(event, bound, place)
            total, left = total + here * self._poly(value, bound, place.where(here)), left - here
        self._require([Sign(-left, ">=")], place)
        return total

    def _mean(self, node: Average, bound: dict[Any, Atom], place: Goal) -> Poly:
        value, given = self._poly(node.value, bound, place.in_mean()), node.given
        if given is None:
            return terms.mean("plain", value)
        if isinstance(given, sympy.Tuple) and len(given) == 1 and name_of(given[0]) in self.events:
            given = occurs(given[0])
        if isinstance(given, sympy.Tuple):
            return terms.mean("variables", value, *(self._poly(x, bound, place) for x in given))
        if isinstance(given, sympy.Expr):
            head = "law" if is_unread(name_of(given)) else "algebra"
            return terms.mean(head, value, self._poly(given, bound, place))
        event = self._test(given, bound, place.in_mean())
        chance = terms.mean("plain", event)
        self._require([Sign(chance, ">")], place)
        return terms.mean("plain", value * event) * terms.raised(chance, -1)

    def _binder(self, node: Any, bound: dict[Any, Atom], place: Goal) -> Poly:
        if isinstance(node, sympy.Limit):
            head, term, limits = (
                f"{type(node).__name__}{node.args[3]}",
                node.args[0],
                node.args[1:3],
            )
            limits = (*limits, limits[1])
        else:
            head, (term, limits) = _AS_MAXIMUM.get(type(node), type(node).__name__), peeled(node)
        if (name := limits[0].name) in self.ranges and name in left_open(term):
            pairs = zip(limits[1:], self.ranges[name], strict=True)
            limits = (limits[0], *(usual if own.is_infinite else own for own, usual in pairs))
        if head == "Integral" and (limits[1] is sympy.oo or limits[2] is -sympy.oo):
            raise NotNormal
        first, last = (
            (_INFINITY if x is sympy.oo else -_INFINITY)
            if x in (sympy.oo, -sympy.oo)
            else self._poly(x, bound, place)
            for x in limits[1:]
        )
        taken = [*bound.values(), *map(self.atom, variables(node)), *place.below]
        index = terms.fresh(Atom(terms.BINDER, head, (first, last), letter=limits[0].name), taken)
        bound = bound | {limits[0]: index}
        if isinstance(node, sympy.Limit | sympy.Integral):
            # These do not depend on the value at any one point.
            ends = (first, last) if head == "Integral" else (-_INFINITY, _INFINITY)
            place = place.between(index, *ends, ">")
        else:
            place = place.between(index, first, last)
        if not isinstance(node, Optimum):
            return terms.bind(head, index, first, last, self._poly(term, bound, place))
        guard = self._test(node.guarded[1], bound, place)
        turn = terms.number(node.sign)
        value = turn * self._poly(node.guarded[0], bound, place.where(guard))
        found = terms.bind(head, index, first, last, value, guard)
        return found if head.startswith("Arg") else turn * found


def _upward(op: str) -> str:
    return op.replace("<", ">")


def left_open(node: sympy.Basic) -> set[str]:
    """Return the letters of the indices that lack an end of their range."""
    return {x[1] for each in node.atoms(Call) if (x := _USUAL.fullmatch(each.family.name))}


def stem_of(name: object) -> str:
    return str(name).partition("_")[0]
