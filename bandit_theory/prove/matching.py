"""Suggests values for a premise's variables, by matching its formulas against others."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import fields, is_dataclass
from itertools import islice, permutations
from typing import Any, NamedTuple

import sympy

from bandit_theory.formula.conditions import Condition
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.formula.substitute import Compound, peeled, substitute
from bandit_theory.logic.variables import Applied, Formula, Variable, variables_in
from bandit_theory.model.events import Observable
from bandit_theory.model.policies import AnyPolicy, Policy

Values = Mapping[Variable, Any]
_INEQUALITIES = (sympy.Le, sympy.Lt, sympy.Ge, sympy.Gt)
_UNORDERED = (sympy.Add, sympy.Mul, sympy.Max, sympy.Min, sympy.And, sympy.Or, sympy.Eq, sympy.Ne)


class Span(NamedTuple):
    """What a sum or a hypothesis on each index runs over."""

    variable: sympy.Symbol
    first: sympy.Expr
    last: sympy.Expr


def occurrences(node: Any, spans: tuple[Span, ...] = ()) -> Iterator[tuple[Any, tuple[Span, ...]]]:
    """Yield each subformula of a condition, with the spans around it. A quantity is not opened."""
    if isinstance(node, Each):
        yield from occurrences(node.holds, (*spans, Span(node.index, node.first, node.last)))
    elif isinstance(node, Relation):
        yield from (found for side in (node.lhs, node.rhs) for found in occurrences(side, spans))
    else:
        yield node, spans
        if isinstance(node, sympy.Sum | sympy.Product):
            term, limits = peeled(node)
            yield from occurrences(term, (*spans, Span(*limits)))
        elif not isinstance(node, sympy.Limit | sympy.Integral | sympy.Derivative):
            yield from (found for each in node.args for found in occurrences(each, spans))


def patterns(relation: Condition) -> list[sympy.Expr]:
    """Return the parts of a premise that say where it applies: its unknowns, or its functions."""
    parts = list(dict.fromkeys(node for node, _ in occurrences(relation)))
    unknowns = [each for each in parts if isinstance(each, Compound | Member)]
    is_telling = (sympy.Function, sympy.Sum, sympy.Product, sympy.Pow)
    return unknowns or [
        each for each in parts if isinstance(each, is_telling) and each.free_symbols
    ]


def matches(
    pattern: Any, target: Any, open_: frozenset[Variable], found: Values
) -> Iterator[Values]:
    """Yield values for some open variables that may turn a pattern into a target.

    >>> n, m = sympy.symbols("n m")
    >>> list(matches(sympy.log(2 * n + 1), sympy.log(m), frozenset({n}), {}))
    [{n: m/2 - 1/2}]
    """
    if isinstance(pattern, AnyPolicy) and pattern in open_ and isinstance(target, Policy):
        yield from _bound(pattern, target, found)
    elif isinstance(pattern, Applied) and pattern.function in open_:
        same = isinstance(target, Applied) and target.function == pattern.function
        value = pattern.function if same else Formula(pattern.function.parameters, target)
        for each in _bound(pattern.function, value, found):
            yield from _all(pattern.arguments, target.arguments, open_, each) if same else [each]
    elif isinstance(pattern, sympy.Expr) and (solved := _solved(pattern, target, open_, found)):
        yield from _bound(*solved, found)
    elif isinstance(pattern, _INEQUALITIES) and type(target) is type(pattern.reversed):
        yield from _all(pattern.args, target.args[::-1], open_, found)
    elif type(pattern) is type(target) and (mine := _parts(pattern)):
        theirs = _parts(target)
        orders = permutations(theirs) if isinstance(pattern, _UNORDERED) else [theirs]
        for order in islice(orders, 24) if len(mine) == len(theirs) else ():
            yield from _all(mine, order, open_, found)
    elif pattern == target:
        yield found


def _all(
    mine: Sequence[Any], theirs: Sequence[Any], open_: frozenset[Variable], found: Values
) -> Iterator[Values]:
    if not mine:
        yield found
        return
    for each in matches(mine[0], theirs[0], open_, found):
        yield from _all(mine[1:], theirs[1:], open_, each)


def _bound(name: Variable, value: Any, found: Values) -> Iterator[Values]:
    if found.get(name, value) == value:
        yield {**found, name: value}


def _solved(
    pattern: sympy.Expr, target: Any, open_: frozenset[Variable], found: Values
) -> tuple[Variable, sympy.Expr] | None:
    """Return the value of a pattern's one open variable, if the pattern is linear in it."""
    if not isinstance(target, sympy.Expr) or target.has(Observable, sympy.oo):
        return None
    if pattern in open_:
        return pattern, target
    names = [each for each in variables_in(pattern) & open_ if each not in found]
    is_plain = all(x.is_Add or x.is_Mul or x.is_Atom for x in sympy.preorder_traversal(pattern))
    if len(names) != 1 or not is_plain or pattern.has(Compound) or pattern == target:
        return None
    unknown = sympy.Dummy()
    line = sympy.expand(substitute(pattern, {**found, names[0]: unknown}))
    offset, rest = line.as_independent(unknown, as_Add=True)
    slope = rest / unknown
    return None if slope.has(unknown) else (names[0], sympy.expand((target - offset) / slope))


def _parts(node: Any) -> Sequence[Any]:
    if hasattr(node, "parameters") and isinstance(node, Policy):
        # The symbols in a policy's formulas are its own.
        return [node.name, *node.parts()]  # type: ignore[union-attr]
    if is_dataclass(node):
        return [getattr(node, each.name) for each in fields(node)]
    return node if isinstance(node, tuple) else getattr(node, "args", ())
