"""Gives a range to a hypothesis such as ``Delta_i > 0``: the members that the claim uses.

A range that left one of them out would let a witness break what the user assumed, so a
counterexample gets the wide range. A proof gets the narrow one, which the author surely means.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import product
from typing import Any, NamedTuple

import sympy

from bandit_theory.claims.uses import Use, places, spans_in, uses
from bandit_theory.formula.facts import Fact, Span, found_in
from bandit_theory.formula.families import Call, Member
from bandit_theory.formula.parse.grammar import Ambiguous
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.spaces import Average
from bandit_theory.formula.substitute import BINDERS, substitute, variables
from bandit_theory.formula.tidy import tidy

COUNTER = re.compile("[ijkmnstdKMT](_star|_[0-9])?")
"""The names of indices and of ends of ranges that are not taken to be random."""
_ARGUMENT = re.compile("[xyzuvstijk]'?")
"""The letters that stand for any argument of a function, unless the claim fixes them."""


def loose_indices(fact: Fact, fixed: Iterable[sympy.Symbol] = ()) -> set[sympy.Symbol]:
    """Return the indices and the arguments for which a hypothesis gives no range."""
    indices = {x for each in found_in([fact], Member) for x in variables(each)}
    arguments = {x for each in found_in([fact], Call) for x in variables(each)}
    indices |= {each for each in arguments if _ARGUMENT.fullmatch(each.name)}
    return (indices - {*fixed} | {*fact.every}) & fact.free_symbols


def quantified(
    facts: Sequence[Fact], goals: Sequence[Fact], *, widely: bool
) -> tuple[list[Fact], list[Fact]]:
    """Return hypotheses with a range for each index, and those for which none was found.

    ``Delta_i > 0`` holds at every i that is summed over, unless i is fixed. Read widely, it also
    holds at the members that are only named, as it does with "for all i".
    """
    plain = [x for x in facts if not x.parts.has(Member, Call, Average, *BINDERS)]
    fixed = {x for each in (*goals, *plain) for x in each.free_symbols - {*each.every}}
    for fact in facts:
        ends = variables(sympy.Tuple(*(x for each in spans_in([fact]) for x in each[1:])))
        fixed |= ends & fact.free_symbols - loose_indices(fact) - _bound_in(goals).keys()
    facts = [_under_binders(each, goals, fixed) for each in facts]
    loose = {each: loose_indices(each, fixed) for each in facts}
    known = uses([*goals, *(each for each in facts if not loose[each])])
    # Delta_1 == 0 is an exception to Delta_i > 0, and no case of it.
    excepted = {x.holds.lhs for x in facts if x.holds.op == "==" and not loose[x]}
    while True:
        ranger = _Ranger(known, excepted, widely)
        ranged = [ranger.instances(x, loose[x]) if loose[x] else ranger.at_fixed(x) for x in facts]
        # In a_i <= b_i, b gets its range from a.
        families = {each.node.family for each in known}
        if not (
            more := [x for each in ranged for x in uses(each) if x.node.family not in families]
        ):
            break
        known = known + more
    found = list(dict.fromkeys(x for each in ranged for x in each))
    kept = [x for x in found if not x.guards or replace(x, guards=()) not in found]
    return kept, [fact for fact, each in zip(facts, ranged, strict=True) if not each]


def no_range(fact: Fact) -> Ambiguous:
    index = min(loose_indices(fact), key=str)
    return Ambiguous(
        f"two readings: the hypothesis '{fact}' gives {index} no range, so it may hold at "
        f"some members or at all; add one, as in 'for {index} = 1..K'"
    )


def _bound_in(goals: Sequence[Fact]) -> dict[sympy.Symbol, Use]:
    inside = (use for use in uses(goals, sympy.Basic) if len(use.spans) == 1)
    return {use.spans[0].index: use for use in inside}


def _under_binders(fact: Fact, goals: Sequence[Fact], fixed: set[sympy.Symbol]) -> Fact:
    """``P(X > t) <= 1/t`` holds at each t that the claim sums or integrates over."""
    for index, use in _bound_in(goals).items():
        if index in fact.free_symbols - fixed - loose_indices(fact):
            fact = _over(fact, use.spans, use.reals)
    return fact


def _over(fact: Fact, spans: Sequence[Span], reals: frozenset[sympy.Symbol]) -> Fact:
    ends: Any = [
        (x.index, *end) for x in spans if x.index in reals for end in zip("><", x[1:], strict=True)
    ]
    bounds = (Relation(index, op + "=", end) for index, op, end in ends if not end.is_infinite)
    return replace(
        fact,
        spans=(*(each for each in spans if each.index not in reals), *fact.spans),
        reals=(*(each.index for each in spans if each.index in reals), *fact.reals),
        guards=(*bounds, *fact.guards),
    )


class _Ranger(NamedTuple):
    known: list[Use]
    excepted: set[sympy.Expr]
    widely: bool

    def at_fixed(self, fact: Fact) -> list[Fact]:
        """Return a hypothesis on ``a_i`` with i fixed, and what else it may mean."""
        found = [fact]
        for index in sorted(loose_indices(fact), key=str):
            own = _patterns(fact, {index})
            bearing = [x for x in self.known if any(_is_like(x.node, each) for each in own)]
            runs = any(index == span.index for each in bearing for span in each.running)
            if runs and isinstance(own[0], Member):
                raise Ambiguous(
                    f"two readings: the hypothesis '{fact}' may hold for one {index} or "
                    f"for each; add 'for {index} = 1..K', or give the sum another index"
                )
            if self.widely and index.name in ("i", "t", "x") and None not in _shifts(fact, index):
                found += self.instances(fact, {index})
        return found

    def instances(self, fact: Fact, loose: set[sympy.Symbol]) -> list[Fact]:
        """Return a hypothesis wherever the claim needs it."""
        linking = sorted((x for x in loose if _shifts(fact, x) != {0}), key=str)
        in_members = variables(sympy.Tuple(*found_in([fact], Member)))
        spans = {x: self._linked(fact, x) for x in linking}
        reals = tuple(x for x in linking if x not in in_members and not self._counts(fact, x))
        rest = loose - {*linking}
        general = [
            replace(fact, spans=(*chosen, *fact.spans), reals=(*reals, *fact.reals))
            for chosen in product(*(spans[x] for x in linking if x not in reals))
        ]
        found = [x for each in general for x in self._matched(each, rest)]
        found = [x for x in found if not any(y.op == "!=" and y.lhs == y.rhs for y in x.guards)]
        return [_without_idle_guards(replace(each, every=())) for each in found]

    def _counts(self, fact: Fact, index: sympy.Symbol) -> bool:
        """Whether an argument moves by whole steps, and the claim sums over it."""
        pairs = self._pairs(fact, index)
        summed = any(x.index not in use.reals for _, _, use in pairs for x in use.running)
        return None not in _shifts(fact, index) and summed and len(loose_indices(fact)) < 3

    def _pairs(self, fact: Fact, index: sympy.Symbol) -> list[tuple[Any, sympy.Expr, Use]]:
        """Return each member of a hypothesis with what the claim has in the place of an index."""
        return [
            (own, place, use)
            for own in _patterns(fact, {index})
            for use in self.known
            if _is_like(use.node, own)
            for mine, place in zip(places(own), places(use.node), strict=True)
            if mine.has(index)
        ]

    def _linked(self, fact: Fact, index: sympy.Symbol) -> list[Span]:
        """Return the ranges of a hypothesis such as ``x_{t+1} <= x_t``, which links neighbours."""
        found: list[Span] = []
        reached: dict[Any, list[list[sympy.Expr]]] = {}
        for own, place, use in self._pairs(fact, index):
            moving = [each for each in use.spans if place.has(each.index)]
            ends = _reach(moving[0], use.spans) if len(moving) == 1 else None
            if ends and (shift := _minus(place, moving[0].index)).is_Integer:
                found.append(Span(index, *ends))
                reached.setdefault(own.family, []).append([_minus(x, -shift) for x in ends])
            elif not moving:
                reached.setdefault(own.family, []).append([place, place])
            elif self.widely:
                return []
        if not (self.widely or fact.every or not found):
            return list(dict.fromkeys(found))
        if None in _shifts(fact, index):
            return []
        for family, ends_of_uses in reached.items():
            # It also says something through the members between two uses.
            shifts: Any = _shifts(fact, index, family)
            first, last = (_extreme([x[k] for x in ends_of_uses], k) for k in (0, 1))
            found.append(Span(index, _minus(first, min(shifts)), _minus(last, max(shifts))))
        return [x for x in dict.fromkeys(found) if not any(_is_inside(x, y) for y in found)]

    def _matched(self, fact: Fact, loose: set[sympy.Symbol]) -> list[Fact]:
        if not loose:
            return [fact]
        own = _patterns(fact, loose)
        own = [each for each in own if loose <= variables(each)] or own
        pairs = [(each, use) for use in self.known for each in own if _is_like(use.node, each)]
        values = [(_values(each, use, loose), use) for each, use in pairs]
        values = [(x, use) for x, use in values if x]
        # E[X_i] = 0 says nothing of E[X_A], where the index is random.
        averaged = variables(sympy.Tuple(*found_in([fact], Average)))
        fixed = [x for x in values if all(_is_fixed(x[0][y], x[1]) for y in averaged & x[0].keys())]
        if values and not fixed:
            return [
                _over(
                    fact,
                    [Span(x, -sympy.oo, sympy.oo) for x in sorted(loose, key=str)],
                    frozenset(),
                )
            ]
        values = fixed
        moving = [
            x for x in values if any(y.has(z.index) for y in x[0].values() for z in x[1].spans)
        ]
        if moving and not fact.every:
            named = [x for x in values if self.widely and x[1].node not in self.excepted]
            values = moving + [each for each in named if each not in moving]
        found = [(self._at(fact, each, use), loose - each.keys()) for each, use in values]
        return [x for each, rest in found for x in self._matched(each, rest)]

    def _at(self, fact: Fact, values: dict[sympy.Symbol, sympy.Expr], use: Use) -> Fact:
        """Return a hypothesis at one use of a member, over the ranges that run there."""
        # The arm that a sum leaves out matters only if it is named somewhere.
        named = {x for each in self.known if not each.running for x in places(each.node)}
        needed = set(variables(sympy.Tuple(*values.values())))
        guards = [x for x in use.left_out if x.lhs in needed and x.rhs in named]
        spans: list[Span] = []
        for span in reversed(use.spans):
            if span.index in needed:
                alone = len(needed & {each.index for each in use.spans}) == 1
                ends = (_reach(span, use.spans) if alone else None) or span[1:]
                spans.insert(0, Span(span.index, *ends))
                needed |= variables(sympy.Tuple(*ends))
        old: dict[sympy.Symbol, sympy.Expr] = {}
        new: list[Span] = []
        taken = fact.parts.atoms(sympy.Symbol) - values.keys()
        for index, first, last in spans:
            busy = fact.bound | {x.index for x in new} | (needed - {x.index for x in use.spans})
            own = [x for x, value in values.items() if value.has(index) and x not in busy]
            own = [x for x in own if not values[x].has(Member, Call)]
            name = own[0] if own else _fresh(index, taken | busy)
            shift = _minus(values[own[0]], index) if own else sympy.S.Zero
            shift = shift if shift.is_Integer else sympy.S.Zero
            new.append(Span(name, *(_minus(substitute(x, old), -shift) for x in (first, last))))
            old[index] = _minus(name, shift)
        put = {x: tidy(substitute(value, old)) for x, value in values.items()}
        moved = fact.mapped(lambda each: substitute(each, put))
        moved = replace(moved, guards=(*moved.guards, *(each.replace(old) for each in guards)))
        reals = frozenset(y.index for x, y in zip(spans, new, strict=True) if x.index in use.reals)
        return _over(moved, new, reals)


def _is_fixed(place: sympy.Expr, use: Use) -> bool:
    free = variables(place) - {each.index for each in use.spans}
    return not place.has(Member, Call) and all(COUNTER.fullmatch(each.name) for each in free)


def _patterns(fact: Fact, loose: set[sympy.Symbol]) -> list[Any]:
    found = found_in([fact], Member, Call)
    return [
        each for each in dict.fromkeys(found) if any(_is_direct(x, loose) for x in places(each))
    ]


def _is_direct(place: sympy.Expr, loose: set[sympy.Symbol]) -> bool:
    """Return whether an index itself stands in a place, as t does not in ``Delta[A[t]]``."""
    return place.has(*loose) and not place.has(Member, Call)


def _is_like(first: Any, second: Any) -> bool:
    same = type(first) is type(second) and len(first.args) == len(second.args)
    return same and first.family == second.family


def _shifts(fact: Fact, index: sympy.Symbol, family: Any = None) -> set[Any]:
    """Return each k of a place ``index + k`` in a hypothesis, and None for any other place."""
    own = (each for each in _patterns(fact, {index}) if family in (None, each.family))
    shifts = (_minus(x, index) for each in own for x in places(each) if _is_direct(x, {index}))
    found = {each if each.is_Integer else None for each in shifts}
    rivals = {
        (each.family, k, x)
        for each in _patterns(fact, loose_indices(fact))
        for k, x in enumerate(places(each))
        if isinstance(each, Call) and x.is_Symbol
    }
    mine = {each[:2] for each in rivals if each[2] == index}
    # In f(x) <= f(y) + |x - y|, both are any real numbers.
    shared = any(each[:2] in mine and each[2] != index for each in rivals)
    return found | {None} if shared else found


def _values(own: Any, use: Use, loose: set[sympy.Symbol]) -> dict[sympy.Symbol, sympy.Expr]:
    pairs = zip(places(own), places(use.node), strict=True)
    return {mine: place for mine, place in pairs if mine in loose}


def _minus(first: sympy.Expr, second: sympy.Expr) -> sympy.Expr:
    return (
        first
        if second == 0 or first.is_infinite
        else sympy.Add(*sympy.Add.make_args(first)) - second
    )


def _fresh(index: sympy.Symbol, taken: set[sympy.Symbol]) -> sympy.Symbol:
    return _fresh(sympy.Symbol(index.name + "'"), taken) if index in taken else index


def _reach(span: Span, spans: Sequence[Span]) -> tuple[sympy.Expr, ...] | None:
    """Return the least and the greatest value of an index, whose ends may move with outer ones."""
    ends = list(span[1:])
    for outer, *extremes in reversed(spans[: spans.index(span)]):
        for side, extreme in enumerate(extremes):
            if ends[side].has(outer):
                if (shift := _minus(ends[side], outer)).has(outer):
                    return None
                ends[side] = _minus(extreme, -shift)
    return tuple(ends)


def _extreme(ends: list[sympy.Expr], side: int) -> sympy.Expr:
    """Return the least of some first indices, or the greatest of some last ones."""
    sign = 1 if side else -1
    ends = [x for x in ends if x.is_number != side or x.is_infinite] or ends
    kept = [x for x in ends if not any((sign * _minus(y, x)).is_extended_positive for y in ends)]
    best, *others = dict.fromkeys(kept or ends)
    return (sympy.Max if side else sympy.Min)(best, *others, evaluate=False) if others else best


def _is_inside(inner: Span, outer: Span) -> bool:
    margins = (_minus(inner.first, outer.first), _minus(outer.last, inner.last))
    return inner != outer and all(each.is_Integer and each >= 0 for each in margins)


def _without_idle_guards(fact: Fact) -> Fact:
    """Let a guard such as ``t >= 2`` set the start of its index's range."""
    spans, guards = {each.index: each for each in fact.spans}, []
    for guard in dict.fromkeys(fact.guards):
        first = spans[guard.lhs].first if guard.lhs in spans else guard.lhs
        margin = _minus(first, guard.rhs)
        if guard.op != ">=" or not margin.is_Integer or (margin < 0 and guard.lhs not in spans):
            guards.append(guard)
        elif margin < 0:
            spans[guard.lhs] = spans[guard.lhs]._replace(first=guard.rhs)
    return replace(fact, spans=tuple(spans.values()), guards=tuple(guards))
