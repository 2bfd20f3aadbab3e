"""Gives a range to a hypothesis such as ``Delta_i > 0``: the members that the claim uses.

A range that left one of them out would let a witness break what the user assumed. Where the range
is not plain, the hypothesis is refused.
"""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

import sympy

from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.formula.substitute import on_sides, peeled, substitute
from bandit_theory.runtime.errors import InputError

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


def quantified(facts: Sequence[Stated], goals: list[Relation]) -> Iterator[Relation | Each]:
    """Read ``Delta_i > 0`` as a hypothesis on every i that is summed over, unless i is fixed."""
    context = goals + [each for each, _ in facts if isinstance(each, Relation)]
    fixed = {x for each in context if each in goals or not members(each) for x in each.free_symbols}
    uses = [use for each in context for use in _uses(_sides(each), ())]
    assumed = [
        use
        for each, _ in facts
        if isinstance(each, Each)
        for use in _uses(_sides(each.holds), (sympy.Tuple(each.index, each.first, each.last),))
    ]
    for hypothesis, every in facts:
        if isinstance(hypothesis, Each):
            yield hypothesis
            continue
        indices = {x for each in members(hypothesis) for x in each.free_symbols}
        loose = (indices & hypothesis.free_symbols - fixed) | ({every} & indices)
        if not loose and every not in hypothesis.free_symbols:
            for index in sorted(indices & hypothesis.free_symbols, key=str):
                if any(index in use.running for use in _bearing(hypothesis, index, uses)):
                    raise InputError(
                        f"two readings: the hypothesis '{hypothesis}' may hold for one {index} or "
                        f"for each; add 'for {index} = 1..K', or give the sum another index"
                    )
            yield hypothesis
            continue
        index = min(loose, key=str, default=every)
        bearing = _bearing(hypothesis, index, uses + assumed)
        summed = [each for each in bearing if each.running]
        named = [x for x in bearing if every and not x.running and x.member.free_symbols <= fixed]
        ranged = dict.fromkeys(_covering(hypothesis, index, each) for each in summed + named)
        # One that links neighbours also says something through the members between two ranges.
        gaps = every and len(ranged) > 1 and not _is_pointwise(hypothesis, index)
        if len(loose) != 1 or not ranged or None in ranged or gaps:
            raise InputError(
                f"the hypothesis '{hypothesis}' gives {index} no range; "
                f"add one, as in 'for {index} = 1..K', and use one running index"
            )
        yield from filter(None, ranged)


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
