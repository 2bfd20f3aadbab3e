"""Places that a search over rationals would miss: poles, irrational ties and the very far."""

from collections.abc import Iterator
from dataclasses import replace

import sympy

from bandit_theory.formula.relations import Relation
from bandit_theory.formula.substitute import on_sides, substitute
from bandit_theory.refute.points.families import Reduced


def special_cases(case: Reduced, integers: frozenset[sympy.Symbol]) -> Iterator[Reduced]:
    """Yield narrower cases, each of whose counterexamples is one of the given case."""
    symbols = case.goal.free_symbols
    for side in (case.goal.lhs, case.goal.rhs):
        for node in sympy.preorder_traversal(side):
            if isinstance(node, sympy.log) or (node.is_Pow and node.exp.is_negative):
                inside = node.args[0]
                if inside.is_Add and inside.free_symbols and inside.free_symbols <= symbols:
                    yield replace(case, given=(*case.given, Relation(inside, "==", 0)))
    for each in case.given:
        for symbol, edge in ((each.lhs, each.rhs), (each.rhs, each.lhs)):
            alone = symbol in symbols - integers and symbol not in edge.free_symbols
            if alone and each.op in ("<=", ">=", "==") and not edge.is_Rational:
                yield _with(case, symbol, edge)
    for symbol in sorted(symbols, key=str):
        y = sympy.Dummy("y")
        if symbol in integers:
            yield _with(case, symbol, sympy.ceiling(sympy.exp(y)))
        else:
            yield from (_with(case, symbol, f(y)) for f in (sympy.exp, sympy.sqrt, sympy.log))


def _with(case: Reduced, symbol: sympy.Symbol, value: sympy.Expr) -> Reduced:
    def put(relation: Relation) -> Relation:
        return on_sides(relation, lambda side: substitute(side, {symbol: value}))

    # The first hypothesis says that the new value is defined.
    given = (Relation(value, "==", value), *map(put, case.given))
    return Reduced(put(case.goal), given, {**case.fixed, symbol: value}, case.members)
