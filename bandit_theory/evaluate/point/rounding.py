"""Replacement in which Arb, and not sympy's floats, decides each floor and ceiling."""

from collections.abc import Mapping
from typing import Any

import sympy
from flint import ctx

from bandit_theory.evaluate.point.arithmetic import Undefined, Unresolved, is_integer
from bandit_theory.evaluate.point.evaluator import DEFAULT_WORK, Evaluator
from bandit_theory.formula.numbers import as_formula

_BITS = 512


def replaced(expr: sympy.Basic, values: Mapping[Any, Any]) -> sympy.Basic:
    """Do as ``expr.xreplace(values)`` does, but round with certainty or not at all.

    >>> n = sympy.Symbol("n")
    >>> replaced(sympy.ceiling(sympy.log(n, 2)), {n: sympy.S(2**31 + 1)})
    32
    """
    rounded = {}
    for node in expr.atoms(sympy.floor, sympy.ceiling) - values.keys():
        inside = as_formula(replaced(node.args[0], values))
        if inside != node.args[0] and inside.is_number and not inside.is_Atom:
            rounded[node] = _certified(node.func(inside, evaluate=False))
    return expr.xreplace({**values, **rounded})


def _certified(node: sympy.Expr) -> sympy.Expr:
    try:
        with ctx.workprec(_BITS):
            value = Evaluator({}, None, DEFAULT_WORK).value(node)
    except (Undefined, Unresolved):
        return node
    return sympy.Integer(int(value.p)) if is_integer(value) else node
