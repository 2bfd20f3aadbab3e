"""Reads a line and the facts that bear on it, into normal form."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import sympy

from bandit_theory.claims.inputs import Reader, regime
from bandit_theory.document.questions import Fact, Question
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import Goal, Law, Sign, definedness
from bandit_theory.document.reasoning.names import normaliser_for
from bandit_theory.document.reasoning.normaliser import (
    NOWHERE,
    NotNormal,
)
from bandit_theory.document.reasoning.outlines import Outliner, shown
from bandit_theory.document.reasoning.terms import Atom
from bandit_theory.formula import facts
from bandit_theory.formula.parse.statements import Clauses, clauses
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.spaces import Average
from bandit_theory.formula.substitute import variables
from bandit_theory.runtime.errors import InputError

_WITHIN: Any = (">=", "<=")
_SHAPE = re.compile(r"(\w+) (convex|concave)")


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
        self.normaliser, notes = normaliser_for(question, self._names.glossary, own, self._said)
        self.notes += notes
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
            most = terms.bind(head, index, ends[0], ends[1], *terms.opened(atom, index.poly))
            term, guard = terms.opened(atom, place)
            inside = NOWHERE.between(place.atom, ends[0], ends[1]).where(guard).given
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
