"""Substitution that leaves the rest of a formula as written, where sympy's would simplify it."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import sympy

from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Relation

BINDERS = (sympy.Sum, sympy.Product, sympy.Integral)
_EXACT = (sympy.Add, sympy.Mul, sympy.Rel)
"""These are evaluated on fractions. sympy crashes on a sum of cases with a condition 1 > 0."""


def binder(kind: type, term: sympy.Expr, *limits: Sequence[sympy.Expr]) -> sympy.Expr:
    """Return a Sum, a Product or an Integral, whose constructors would simplify the term."""
    node = sympy.Expr.__new__(kind, term, *(sympy.Tuple(*each) for each in limits))
    node.is_commutative = True
    return node


def peeled(expr: sympy.Expr) -> tuple[sympy.Expr, sympy.Tuple]:
    """Return the term and the limits of the outermost of the binders that sympy merged.

    >>> i, j = sympy.symbols("i j")
    >>> peeled(sympy.Sum(i * j, (j, 1, i), (i, 1, 3)))
    (Sum(i*j, (j, 1, i)), (i, 1, 3))
    """
    *inner, outermost = expr.limits
    return binder(type(expr), expr.function, *inner) if inner else expr.function, outermost


def rebuilt(expr: sympy.Basic, args: Sequence[sympy.Basic]) -> sympy.Basic:
    """Return a node of the same kind with other arguments, unevaluated."""
    if all(new is old for new, old in zip(args, expr.args, strict=True)):
        return expr
    if isinstance(expr, BINDERS):
        return binder(type(expr), *args)
    if isinstance(expr, _EXACT) and all(each.is_Rational for each in args):
        return expr.func(*args)
    lazy = (sympy.Add, sympy.Mul, sympy.Pow, sympy.core.function.Application, sympy.Rel)
    return expr.func(*args, evaluate=False) if isinstance(expr, lazy) else expr.func(*args)


def substitute(expr: sympy.Basic, values: Mapping[Any, sympy.Basic]) -> sympy.Basic:
    """Return a formula with free symbols or members replaced.

    >>> x = sympy.Symbol("x")
    >>> substitute(1 / x, {x: sympy.S.Zero})
    1/0
    """
    if expr in values:
        return values[expr]
    if isinstance(expr, sympy.Limit):
        formula, variable, place, side = expr.args
        variable, inside = _entering(variable, values, expr)
        return rebuilt(
            expr, [substitute(formula, inside), variable, substitute(place, values), side]
        )
    if isinstance(expr, BINDERS):
        limits: list[sympy.Tuple] = []
        for index, *ends in reversed(expr.limits):
            moved = [substitute(each, values) for each in ends]
            index, values = _entering(index, values, expr)
            limits.insert(0, sympy.Tuple(index, *moved))
        return rebuilt(expr, [substitute(expr.function, values), *limits])
    if isinstance(expr, sympy.Subs):
        places, variables = substitute(expr.point, values), []
        for variable in expr.variables:
            variable, values = _entering(variable, values, expr)
            variables.append(variable)
        return sympy.Subs(substitute(expr.expr, values), variables, places)
    if isinstance(expr, sympy.Derivative) and (at_place := _at_place(expr, values)) is not None:
        return at_place
    result = rebuilt(expr, [substitute(each, values) for each in expr.args])
    return values.get(result, result) if isinstance(result, Member) else result


def _at_place(expr: sympy.Derivative, values: Mapping[Any, sympy.Basic]) -> sympy.Subs | None:
    """Return a derivative as its value at a place, unless renaming a variable keeps its meaning."""
    for variable in expr.variables:
        place = values.get(variable, variable)
        others = {key: each for key, each in values.items() if key != variable and expr.has(key)}
        incoming = {symbol for each in others.values() for symbol in each.free_symbols}
        unused = place.is_Symbol and not expr.has(place)
        if (place == variable or unused) and place not in incoming:
            continue
        if variable in incoming:
            others[variable] = sympy.Dummy(variable.name)
        return sympy.Subs(substitute(expr, others), others.get(variable, variable), place)
    return None


def _entering(
    bound: sympy.Symbol, values: Mapping[Any, sympy.Basic], scope: sympy.Basic
) -> tuple[sympy.Symbol, Mapping[Any, sympy.Basic]]:
    """Return a bound variable, renamed if it would capture a value, and the values in its scope."""
    inside = {key: each for key, each in values.items() if not key.has(bound) and scope.has(key)}
    if any(bound in each.free_symbols for each in inside.values()):
        inside[bound] = sympy.Dummy(bound.name)
    return inside.get(bound, bound), inside


def on_sides(relation: Relation, change: Callable[[sympy.Expr], sympy.Expr]) -> Relation:
    """Return a relation with a function applied to each side."""
    return Relation(change(relation.lhs), relation.op, change(relation.rhs))
