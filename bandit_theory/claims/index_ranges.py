"""Gives a range to a hypothesis such as ``Delta_i > 0``: the members that the claim uses.

A range that left one of them out would let a witness break what the user assumed. Where the range
is not plain, the hypothesis is refused. A sum that leaves out the best arm gets its range here too.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from bandit_theory.formula.conditions import Condition, atoms, index_ranges
from bandit_theory.formula.families import Family, Member
from bandit_theory.formula.parse.grammar import Ambiguous
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.formula.substitute import on_sides, peeled, substitute

Stated = tuple[Relation | Each, sympy.Symbol | None]
"""A hypothesis, and any index that it holds for without giving a range."""


class _Use(NamedTuple):
    """A member, and the (index, first, last) of each sum around it, innermost first."""

    member: Member
    sums: tuple[sympy.Tuple, ...]

    @property
    def running(self) -> list[sympy.Symbol]:
        return [index for index, _, _ in self.sums if self.member.index.has(index)]


def members(relation: Relation) -> set[Member]:
    return set(_sides(relation).atoms(Member))


def _sides(relation: Relation) -> sympy.Tuple:
    return sympy.Tuple(relation.lhs, relation.rhs)


def summed(conditions: Sequence[Condition]) -> set[Family]:
    """Return the families that a sum, a limit or a hypothesis runs over."""
    return {use.member.family for each in conditions for use in _uses_in(each) if use.running}


def quantified(facts: Sequence[Stated], goals: list[Relation], *, widely: bool) -> list[Condition]:
    """Read ``Delta_i > 0`` as a hypothesis on every i that is summed over, unless i is fixed.

    Read widely, it also holds at the members that are only named, as it does with "for all i".
    """
    context = goals + [each for each, _ in facts if isinstance(each, Relation)]
    fixed = {x for each in context if each in goals or not members(each) for x in each.free_symbols}
    uses = [use for each in context for use in _uses_in(each)]
    assumed = [use for each, _ in facts if isinstance(each, Each) for use in _uses_in(each)]
    # Delta_1 == 0 is an exception to Delta_i > 0, and no case of it.
    excepted = {each.lhs for each in context[len(goals) :] if each.op == "=="}

    def ranged(hypothesis: Condition, every: sympy.Symbol | None) -> list[Condition]:
        if isinstance(hypothesis, Each):
            return [hypothesis]
        indices = {x for each in members(hypothesis) for x in each.free_symbols}
        loose = (indices & hypothesis.free_symbols - fixed) | ({every} & indices)
        if not loose and every not in hypothesis.free_symbols:
            for index in sorted(indices & hypothesis.free_symbols, key=str):
                if any(index in use.running for use in _bearing(hypothesis, index, uses)):
                    raise Ambiguous(
                        f"two readings: the hypothesis '{hypothesis}' may hold for one {index} or "
                        f"for each; add 'for {index} = 1..K', or give the sum another index"
                    )
            return [hypothesis]
        index = min(loose, key=str, default=every)
        bearing, pointwise = (
            _bearing(hypothesis, index, uses + assumed),
            _is_pointwise(hypothesis, index),
        )
        named = [x for x in bearing if not x.running and x.member.free_symbols <= fixed]
        if not every:
            named = [x for x in named if widely and not (pointwise and x.member in excepted)]
        running = [each for each in bearing if each.running]
        found = dict.fromkeys(_covering(hypothesis, index, each) for each in running + named)
        # One that links neighbours also says something through the members between two ranges.
        gaps = (every or widely) and len(found) > 1 and not pointwise
        if len(loose) != 1 or None in found or gaps:
            raise _no_range(hypothesis, index)
        return list(filter(None, found))

    ranges = [ranged(*each) for each in facts]
    while not all(ranges):
        # In a_i <= b_i, b gets its range from a.
        assumed += [use for each in ranges for one in each for use in _uses_in(one)]
        before, ranges = ranges, [x or ranged(*fact) for x, fact in zip(ranges, facts, strict=True)]
        if ranges == before:
            hypothesis, every = facts[ranges.index([])]
            loose = {x for each in atoms([hypothesis], Member) for x in each.free_symbols} - fixed
            raise _no_range(hypothesis, min(loose, key=str, default=every))
    return list(dict.fromkeys(one for each in ranges for one in each))


def _no_range(hypothesis: Condition, index: sympy.Symbol) -> Ambiguous:
    return Ambiguous(
        f"two readings: the hypothesis '{hypothesis}' gives {index} no range, so it may hold at "
        f"some members or at all; add one, as in 'for {index} = 1..K', and use one running index"
    )


def require_symmetry(conditions: Sequence[Condition], arms: sympy.Expr, best: sympy.Expr) -> None:
    """Refuse to call the best arm 1, unless renumbering the arms would change nothing."""
    if Relation(best, "==", 1) in conditions:
        return
    uses = [use for each in conditions for use in _uses_in(each)]
    spans = [each for each in index_ranges(conditions) if each[1] in (1, 2) and each[2] == arms]
    families = {x.member.family for x in uses if x.member.has(best) or _runs_in(x, spans)}
    numbered = any(
        x.member.family in families and x.member.index != best and not _runs_in(x, spans)
        for x in uses
    )
    relations = (each.holds if isinstance(each, Each) else each for each in conditions)
    outside = {x for each in relations for x in _leaves(_sides(each))}
    if numbered or outside & {best, *(index for index, _, _ in spans)}:
        raise Ambiguous(
            f"two readings: {best} may be arm 1 or any arm, and the claim depends on the arms' "
            f"numbers; if it is arm 1, assume {best} = 1"
        )


def _runs_in(use: _Use, spans: list[tuple[sympy.Expr, ...]]) -> bool:
    return any(each[0] == use.member.index and tuple(each) in spans for each in use.sums)


def _leaves(node: sympy.Basic) -> Iterator[sympy.Basic]:
    """Yield the symbols of a formula, but not those in subscripts or in the range of a sum."""
    if node.is_Symbol:
        yield node
    elif not isinstance(node, Member):
        for each in node.args[:1] if isinstance(node, sympy.Sum | sympy.Product) else node.args:
            yield from _leaves(each)


def _uses_in(condition: Condition) -> Iterator[_Use]:
    if isinstance(condition, Relation):
        return _uses(_sides(condition), ())
    span = sympy.Tuple(condition.index, condition.first, condition.last)
    return _uses(_sides(condition.holds), (span,))


def _uses(node: sympy.Basic, sums: tuple[sympy.Tuple, ...]) -> Iterator[_Use]:
    if isinstance(node, Member):
        yield _Use(node, sums)
    if isinstance(node, sympy.Limit):
        sums = (sympy.Tuple(node.args[1], -sympy.oo, sympy.oo), *sums)
    if isinstance(node, sympy.Sum | sympy.Product):
        term, limits = peeled(node)
        yield from _uses(term, (limits, *sums))
        node = limits
    for each in node.args:
        yield from _uses(each, sums)


def _bearing(hypothesis: Relation, index: sympy.Symbol, uses: list[_Use]) -> list[_Use]:
    families = {each.family for each in members(hypothesis) if each.index.has(index)}
    return sorted((each for each in uses if each.member.family in families), key=str)


def _is_pointwise(hypothesis: Relation, index: sympy.Symbol) -> bool:
    return all(each.index == index for each in members(hypothesis) if each.index.has(index))


def _covering(hypothesis: Relation, index: sympy.Symbol, use: _Use) -> Relation | Each | None:
    """Return the hypothesis wherever one use of a member needs it, or None if that is unclear."""

    def at(value: sympy.Expr) -> Relation:
        return on_sides(hypothesis, lambda side: substitute(side, {index: value}))

    if not use.running:
        return at(use.member.index) if _is_pointwise(hypothesis, index) else None
    running = use.running[0]
    if len(set(use.running)) > 1 or (ends := _reach(running, use.sums)) is None:
        return None
    if running != index and use.member.index.has(index):
        return None
    first, last = ends
    place = substitute(use.member.index, {running: index})
    own = (each.index for each in members(hypothesis) if each.family == use.member.family)
    if any(each - place == 0 for each in own):
        return Each(index, first, last, hypothesis)
    if not _is_pointwise(hypothesis, index):
        return None
    if not (shift := place - index).has(index):
        return Each(index, first + shift, last + shift, hypothesis)
    return Each(index, first, last, at(place))


def _reach(running: sympy.Symbol, sums: Sequence[sympy.Tuple]) -> list[sympy.Expr] | None:
    """Return the least and the greatest value of an index, whose ends may move with outer ones."""
    position = [each[0] for each in sums].index(running)
    ends = list(sums[position][1:])
    for outer, *extremes in sums[position + 1 :]:
        for side, extreme in enumerate(extremes):
            if outer in ends[side].free_symbols:
                if (shift := ends[side] - outer).has(outer):
                    return None
                ends[side] = extreme + shift
    return ends
