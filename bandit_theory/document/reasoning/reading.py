"""Reads a line and the facts that bear on it, into normal form."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field, replace
from typing import Any

import sympy
from flint import fmpq
from sympy.concrete.expr_with_limits import ExprWithLimits

from bandit_theory.claims.inputs import Reader, regime
from bandit_theory.claims.randomness import name_of, randomness
from bandit_theory.document import plain
from bandit_theory.document.questions import Fact, Question
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import Goal, Law, Sign, definedness, domain, in_factors
from bandit_theory.document.reasoning.outlines import ArgInf, Outliner, shown
from bandit_theory.document.reasoning.terms import ONE, ZERO, Atom, Poly
from bandit_theory.formula import facts
from bandit_theory.formula.families import Call, Member
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.glossary import is_unread
from bandit_theory.formula.optima import ArgMin, Infimum, Minimum, Optimum
from bandit_theory.formula.parse.statements import Clauses, clauses
from bandit_theory.formula.parse.vectors import ANY, DUAL
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.spaces import Average, Definite, Inner, Norm, RandomVariable, occurs
from bandit_theory.formula.substitute import peeled, variables
from bandit_theory.runtime.errors import InputError

_AS_MAXIMUM = {Minimum: "Maximum", Infimum: "Supremum", ArgMin: "ArgMax", ArgInf: "ArgSup"}
_COUNTER = re.compile("[i-nst]'*|[KMNT]")
_INFINITY = terms.INFINITY.poly
_WITHIN: Any = (">=", "<=")
_OBSERVED = re.compile("[grxyz]_·|.*hat.*")
_SHAPE = re.compile(r"(\w+) (convex|concave)")
_USUAL = re.compile(r"⟦□ is a usual (\w+)⟧")
_DRAWN = re.compile(r"⟦law \\?([a-zA-Z]+)(?:_\w)? ?\\sim ?[A-Z]⟧")
_NOWHERE = Goal(Sign(ZERO, "=="))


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

    def sign(self, relation: Relation, bound: Any = None, place: Goal = _NOWHERE) -> Sign:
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
        is_matrix = name_of(node) and _stem(name_of(node)) in self.matrices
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
        if (name := limits[0].name) in self.ranges and name in _left_open(term):
            ends = zip(limits[1:], self.ranges[name], strict=True)
            limits = (limits[0], *(usual if own.is_infinite else own for own, usual in ends))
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


class Line:
    """A claim in outline, with its facts as laws."""

    def __init__(self, question: Question) -> None:
        self.question, self._reader = question, Reader(question.glossary)
        stated = {x: x for x in (*question.hypotheses, *question.premises)}
        written = " ".join([question.claim, *(each.text for each in stated)])
        stated |= {y: x for x in stated for y in _by_tangents(x, written)}
        texts = [*dict.fromkeys(x for each in stated for x in (each.text, *each.every_condition))]
        names = self._reader.names([question.claim], texts, ())
        self._names = replace(names, sets=frozenset())
        builder = Outliner(self._reader.sources[question.claim], self._names)
        own = clauses(builder, claim=True).facts
        if len(own) != 1 or own[0].bound or own[0].every:
            raise InputError("it states several relations at once")
        self.relation, self.notes = own[0].holds, tuple(dict.fromkeys(builder.notes))
        self.text = shown(self.relation)
        self._said = {text: self._clauses(text) for text in texts}
        self.normaliser = self._kinds(own)
        self._quick = replace(self.normaliser, needs=[], forms={})
        self.laws = [
            replace(law, source=source)
            for fact, source in stated.items()
            for law in self._laws(fact, source not in question.hypotheses)
        ]
        self.laws += [x for law in self.laws for x in _at_optimum(law)]
        shapes = (_SHAPE.fullmatch(x.text) for x in question.hypotheses if not x.conditions)
        self.convex = {x[1]: 1 if x[2] == "convex" else -1 for x in shapes if x}
        self.laws += filter(None, map(_in_general, [x for x in self.laws if x.is_premise]))

    def _clauses(self, text: str) -> Clauses | None:
        if text not in self._reader.sources or regime(text):
            return None
        builder = Outliner(self._reader.sources[text], self._names)
        *listed, quantifier = builder.source.tree.children
        try:
            if re.match(r"[^=]* == argm(ax|in)\(", text) and not (quantifier or listed[1:]):
                return Clauses([*map(facts.Fact, builder.links(listed[0]))])
            return clauses(builder)
        except InputError:
            # It can still meet a condition that is written in the same way.
            event = Relation(builder.unread(listed[0]), "==", 1)
            return None if quantifier or listed[1:] else Clauses([facts.Fact(event)])

    def _kinds(self, own: list[facts.Fact]) -> Normaliser:
        glossary = self._names.glossary
        given = [x for each in self._said.values() if each for x in each.facts]
        everything = sympy.Tuple(*(each.parts for each in (*own, *given)))
        if everything.has(Average):
            # The number of arms is constant, though its letter may be that of a count.
            over_arms = (x.limits[-1] for x in everything.atoms(sympy.Sum))
            arms = {str(last) for index, _, last in over_arms if index.name == "a"} & {"N", "A"}
            glossary = replace(glossary, constant=glossary.constant | arms - glossary.random)
            found = randomness(own, given, (), glossary, widely=False)
            # In an expectation over x ~ q, x is random whatever it is elsewhere.
            laws = re.findall(
                r"⟦law (.*?)(?:\\sim|⟧)", " ".join([self.question.claim, *self._said])
            )
            drawn = {plain.stem(x) for each in laws for x in plain.free_names(f"⟦{each}⟧")}
            constant = frozenset(x for x in found.constant if _stem(x) not in drawn)
            constant = _without_observed(constant, given, glossary.constant)
            constant |= _determined(constant, given, glossary.random)
            constant |= {x.family for x in everything.atoms(Call) if _is_fixed_set(x, own[0].parts)}
            names = {"random": (found.random | found.constant) - constant, "constant": constant}
            listed = {
                k: sorted({_stem(x) for x in v if not is_unread(x)}) for k, v in names.items()
            }
            said = "; ".join(f"{kind}: {', '.join(x)}" for kind, x in listed.items() if x)
            self.notes += (said,) * own[0].parts.has(Average)
        else:
            constant = frozenset(map(name_of, everything.atoms(sympy.Symbol, Member, Call)))
        spaces = everything.atoms(Inner, Norm)
        held = (x for each in spaces for x in each.args[: 1 + isinstance(each, Inner)])
        lone = (x.as_coeff_Mul()[1] for each in held for x in sympy.Add.make_args(each))
        vectors = {str(name_of(x)) for x in lone if name_of(x)}
        vectors |= {x + end for x in glossary.vectors for end in ("", "_·")}
        counted = [x for each in everything.atoms(Member) for x in each.indices]
        counted += [x for each in everything.atoms(sympy.Sum) for x in each.limits[-1][1:]]
        integers = {x for x in variables(sympy.Tuple(*counted)) if _COUNTER.fullmatch(x.name)}
        for fact in (x for x in self.question.hypotheses if not x.conditions):
            integers |= (self._said[fact.text] or Clauses()).integers
        events = frozenset(name_of(each.named) for each in everything.atoms(RandomVariable))
        # A number's inverse is written as a fraction.
        has_inverse = re.search(r"\b[A-Z]\w*(_\{[^{}]*\})? \^\{- 1\}", self.question.claim)
        capitals = {*re.findall(r"\b[A-JL-MO-SU-Z](?:bf)?", self.question.claim)}
        matrices = glossary.matrices | (capitals if has_inverse else set())
        has_dual = everything.has(DUAL) or self.question.has_dual
        self.notes += ("an unmarked norm is Euclidean",) * (own[0].parts.has(ANY) and not has_dual)
        ranges = _arms(everything)
        self.notes += tuple(
            f"{x} runs from {first} to {last} where its range is left out"
            for x, (first, last) in ranges.items()
            if x in _left_open(own[0].parts)
        )
        return Normaliser(
            constant, frozenset(vectors), frozenset(integers), matrices, events, has_dual, ranges
        )

    def _laws(self, fact: Fact, is_premise: bool) -> Iterator[Law]:
        said, *guards = (self._said[x] for x in (fact.text, *fact.every_condition))
        conditions = [x for each in guards if each for x in each.facts]
        if not said or not all(_is_plain(x) for x in guards):
            return
        whole = {x for each in guards if each for x in each.integers}
        for one in said.facts:
            ends = [
                Relation(index, op, end)
                for index, *span in one.spans
                for op, end in zip(_WITHIN, span, strict=True)
                if not end.is_infinite
            ]
            relations = [one.holds, *ends, *one.guards, *(each.holds for each in conditions)]
            sides = sympy.Tuple(*(x for each in relations for x in (each.lhs, each.rhs)))
            general = {*one.bound, *one.every}
            general |= {x for x in variables(sides) if x.name.rstrip("'") in fact.every_variable}
            if not whole <= general | self.normaliser.integers:
                continue
            reader = replace(self.normaliser, needs=[])
            with suppress(NotNormal):
                holds, *signs = map(reader.sign, relations)
                averaged = variables(sympy.Tuple(*sides.atoms(Average)))
                counting = whole | {each.index for each in one.spans}
                sets = (general, general & counting, general & averaged)
                named, integers, fixed = (frozenset(map(reader.atom, each)) for each in sets)
                yield Law(holds, tuple(signs), named, fact, is_premise, integers, fixed)

    @property
    def stated(self) -> list[Relation]:
        return [x.holds for each in self._said.values() if each for x in each.facts]

    def sign(self, relation: Relation) -> Sign:
        return self._quick.sign(relation)

    def goal(self, relation: Relation) -> tuple[Goal, list[Goal]]:
        """Return a relation in the line's names, and conditions under which it is defined."""
        reader = replace(self.normaliser, needs=[])
        return Goal(reader.sign(relation)), [*dict.fromkeys(reader.needs)]


def _left_open(node: sympy.Basic) -> set[str]:
    """Return the letters of the indices that lack an end of their range."""
    return {x[1] for each in node.atoms(Call) if (x := _USUAL.fullmatch(each.family.name))}


def _arms(everything: sympy.Basic) -> dict[str, Any]:
    """Return the range of each letter for an arm, if it has only one, and that is like 1, ..., K."""
    limits = {y for x in everything.atoms(sympy.Sum, Optimum) for y in x.limits}
    found = {}
    for letter in sorted(_left_open(everything) & {*"aijk"}):
        ends = [x[1:] for x in limits if x[0].name == letter and not x[2].is_infinite]
        if len(ends) == 1 and ends[0][0] == 1 and str(ends[0][1]) in ("K", "N", "A", "k", "n"):
            found[letter] = ends[0]
    return found


def _without_observed(
    constant: frozenset[Any], given: list[facts.Fact], declared: frozenset[str]
) -> frozenset[Any]:
    """Return the constants but for what a round observes, and what is defined from such things."""
    definitions = [x.holds for x in given if x.holds.op == "==" and name_of(x.holds.lhs)]
    sources = {name_of(x.lhs): _outside(x.rhs) - {None} for x in definitions}
    defining = set().union(*sources.values())
    random = {x for x in constant if _OBSERVED.fullmatch(str(x))}
    random |= {x for x in defining if is_unread(x) or re.fullmatch("[A-Z]_.*·.*", str(x))}
    # A plain letter that is no constant may be a sum's own index.
    random |= {x for x in defining - constant if x in sources or not isinstance(x, sympy.Symbol)}
    for _ in sources:
        random |= {name for name, used in sources.items() if used & random}
    return frozenset(x for x in constant if x not in random or _stem(x) in declared)


def _determined(
    constant: frozenset[Any], given: list[facts.Fact], random: frozenset[str]
) -> set[Any]:
    """Return the names that are defined from constants, and from means under a fixed law."""
    equations = [x.holds for x in given if x.holds.op == "==" and name_of(x.holds.lhs)]
    found: set[Any] = set()

    def is_fixed(node: sympy.Basic, own: set[Any], drawn: str = "") -> bool:
        if isinstance(node, Average):
            law = _DRAWN.fullmatch(shown(node.given)) if isinstance(node.given, Call) else None
            return law is not None and is_fixed(node.value, own, law[1])
        own = own | {*getattr(node, "variables", ())}
        name = name_of(node)
        is_known = not name or node in own or name in constant | found or _stem(name) == drawn
        parts = node.args[1:] if isinstance(node, Member | Call) else node.args
        return is_known and all(is_fixed(each, own, drawn) for each in parts)

    for each in equations * 3:
        name, own = name_of(each.lhs), {x for x in each.lhs.args[1:] if x.is_Symbol}
        is_derived = each.rhs.has(Average) or bool(_outside(each.rhs) & found)
        is_general = (
            len(own) == len(each.lhs.args[1:]) and str(name).removesuffix("_·") not in random
        )
        found |= {name} if is_derived and is_general and is_fixed(each.rhs, own) else set()
    return found


def _is_fixed_set(member: Call, claim: sympy.Basic) -> bool:
    """Return whether a sum's range is a plainly named set that stands outside expectations."""
    name = member.family.name
    is_plain = re.fullmatch("⟦□ in [A-Z](cal)?⟧", name) and member.family in _outside(claim)
    return bool(is_plain) or " is a usual " in name


def _by_tangents(fact: Fact, written: str) -> Iterator[Fact]:
    """Yield that a convex function lies above its tangents, if its gradient is written."""
    shape = _SHAPE.fullmatch(fact.text)
    if shape and (gradient := re.search(rf"\bgrad{shape[1]}(_\{{(\w)\}})? \(", written)):
        f, sign = shape[1] + (gradient[1] or ""), ">=" if shape[2] == "convex" else "<="
        text = f"{f} (there) {sign} {f} (here) + inner(grad{f} (here) , there - here)"
        names = frozenset({"here", "there", gradient[2] or "here"})
        yield replace(fact, text=text, variables=fact.variables | names)


def _at_optimum(law: Law) -> Iterator[Law]:
    """Yield that a place which is defined as an argmax is in its range, and reaches the maximum."""
    value, op = law.holds
    for atom in (x for x in value.atoms if x.sort == terms.BINDER and x.head.startswith("Arg")):
        place = atom.poly - value * value.coefficient(atom)
        if op == "==" and place.atom and place.atom.sort in (terms.NAME, terms.CALL):
            index, ends = terms.fresh(atom, value.below), atom.args[:2]
            head = "Maximum" if atom.head == "ArgMax" else "Supremum"
            most = terms.bind(head, index, *ends, *terms.opened(atom, index.poly))
            term, guard = terms.opened(atom, place)
            inside = _NOWHERE.between(place.atom, *ends).where(guard).given
            yield from (replace(law, holds=x) for x in (Sign(most - term, "=="), *inside))


def _in_general(law: Law) -> Law | None:
    """Return an inequality such as log(1 + x) <= x for all x. Its general form has to be proved."""
    value, op = law.holds
    names = [x for x in value.visible if x.is_opaque]
    has_function = any(x.sort == terms.FUNCTION and x.head != "group" for x in value.atoms)
    if op == "==" or not has_function or names[2:] or not all(x.is_symbol for x in names):
        return None
    own = [x for x in law.conditions if {*x.value.visible} & {*names}]
    conditions = (*own, *definedness(value))
    anew = {x: Atom(terms.NAME, x.head, kinds=frozenset(["bound"])).poly for x in names}
    goal = Goal(law.holds.at(anew), tuple(each.at(anew) for each in conditions))
    return Law(law.holds, conditions, frozenset(names), is_premise=True, rests_on=goal)


def _is_plain(condition: Clauses | None) -> bool:
    """Return whether all that a condition says is in its relations and its integers."""
    if not condition or any(x.bound or x.every or x.guards for x in condition.facts):
        return False
    kinds = {kind for kind, _ in condition.kinds} - {"vector", "dimension"}
    others = (condition.independent, condition.measurable, condition.subsets, condition.regimes)
    return not (kinds or any(others))


def _outside(node: sympy.Basic) -> set[Any]:
    return set() if isinstance(node, Average) else {name_of(node)}.union(*map(_outside, node.args))


def _stem(name: object) -> str:
    return str(name).partition("_")[0]
