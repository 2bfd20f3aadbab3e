"""Reads hypotheses as people write them: ``0 < x < 1``, ``a, b > 0``, ``n in N``, ``for all i``."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import Any

import lark
import sympy

from bandit_theory.formula.parse.formulas import Builder
from bandit_theory.formula.parse.grammar import Ambiguous
from bandit_theory.formula.parse.names import is_node
from bandit_theory.formula.relations import Each, Relation


@dataclass
class Clauses:
    """What one text states."""

    relations: list[Relation | Each] = field(default_factory=list)
    integers: set[sympy.Symbol] = field(default_factory=set)
    every: sympy.Symbol | None = None
    """An index that the text quantifies without giving its range."""


def clauses(builder: Builder, *, claim: bool = False) -> Clauses:
    """Return what a text that was read as a statement says."""
    *listed, quantifier = builder.source.tree.children
    if claim and "," in listed[1::2]:
        readings = "what follows may be a hypothesis or a second claim; write 'given' or 'and'"
        raise builder.source.error(
            listed[listed.index(",")], f"two readings: {readings}", Ambiguous
        )
    inner = builder
    if quantifier is not None:
        inner = replace(builder, bound=frozenset({str(quantifier.children[1])}))
    found = Clauses()
    for node in _shared(builder, listed):
        _add(inner, node, found)
    if quantifier is None:
        return found
    _, name, *span = quantifier.children
    index = sympy.Symbol(str(name))
    if not span:
        return replace(found, every=index)
    if span[0] not in ("in", "=="):
        raise builder.source.error(span[0], f"write a range as 'for {name} = 1..K'")
    first, last = (sympy.S.One, builder.formula(span[2])) if span[2:] else _ends(builder, span[1])
    # In "K >= 2, a_i > 0 for i = 1..K" the first holds even if the range is empty.
    each = [
        Each(index, first, last, one)
        if isinstance(one, Relation) and index in one.free_symbols
        else one
        for one in found.relations
    ]
    return replace(found, relations=each)


def _ends(builder: Builder, span: Any) -> list[sympy.Expr]:
    return [builder.formula(each) for each in span.children[::2]]


def _shared(builder: Builder, listed: list[Any]) -> Iterator[Any]:
    """Yield the clauses, with ``a, b > 0`` as two."""
    waiting: list[Any] = []
    previous = None
    for node in listed[::2]:
        if is_node(node, "name"):
            waiting.append(node)
            continue
        if _may_share_bounds(previous, node) and listed[listed.index(node) - 1] == ",":
            readings = "0 < x, y < 1 may bound each variable on both sides or on one"
            raise builder.source.error(node, f"two readings: {readings}", Ambiguous)
        if waiting and not is_node(node.children[0], "name"):
            break
        yield from (lark.Tree(node.data, [name, *node.children[1:]]) for name in waiting)
        yield node
        waiting, previous = [], node
    if waiting and not is_node(previous, "integer"):
        raise builder.source.error(waiting[0], "expected a relation, such as a <= b")
    yield from (lark.Tree("integer", [name]) for name in waiting)


def _may_share_bounds(left: Any, right: Any) -> bool:
    if not all(is_node(each, "chain") and len(each.children) == 3 for each in (left, right)):
        return False
    (low, first, x), (y, second, _) = left.children, right.children
    rising = first[0] == second[0] == "<"
    return rising and is_node(low, "number") and is_node(x, "name") and is_node(y, "name")


def _add(builder: Builder, node: Any, found: Clauses) -> None:
    first, *rest = node.children
    if node.data == "integer" and not isinstance(first, lark.Tree):
        first = lark.Tree("name", rest)
    spanned = len(rest) == 2 and rest[0] in ("in", "==") and is_node(rest[1], "span")
    if not spanned and node.data not in ("interval", "first_integers", "number_set", "integer"):
        found.relations += builder.links(node)
        return
    subject = builder.formula(first)
    if node.data == "interval":
        low, high = builder.formula(rest[2]), builder.formula(rest[4])
        if low != -sympy.oo:
            found.relations.append(Relation(subject, ">" if rest[1] == "(" else ">=", low))
        if high != sympy.oo:
            found.relations.append(Relation(subject, "<" if rest[5] == ")" else "<=", high))
        return
    if node.data == "number_set":
        if rest[1] == "R":
            return
        if rest[1] not in ("N", "Z"):
            raise builder.source.error(rest[1], "the sets are R, Z, N, [K] and intervals")
        if rest[1] == "N":
            found.relations.append(Relation(subject, ">=", 0))
            builder.notes.append("the natural numbers start at 0")
    if not subject.is_Symbol:
        raise builder.source.error(node, "only a variable can be declared an integer")
    found.integers.add(subject)
    if spanned or node.data == "first_integers":
        low, high = _ends(builder, rest[1]) if spanned else (1, builder.formula(rest[2]))
        found.relations += [Relation(subject, ">=", low), Relation(subject, "<=", high)]
