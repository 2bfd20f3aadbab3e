"""Substitution that also evaluates, with Arb and not sympy's floats deciding each rounding."""

from collections.abc import Sequence
from fractions import Fraction

import sympy

from bandit_theory.evaluate.point.enclose import Undefined, Unresolved, enclose
from bandit_theory.formula.substitute import Values, rebuilt, substitute
from bandit_theory.formula.tidy import keeps_domain

_BITS = 512


def replaced(expr: sympy.Basic, values: Values) -> sympy.Basic:
    """Put values in, and evaluate each node that keeps its domain and its value by that.

    >>> m, n = sympy.symbols("m n")
    >>> replaced(sympy.ceiling(sympy.log(n, 2)), {n: sympy.S(2**31 + 1)})
    32
    >>> replaced((m - 2) / (n - 2), {m: sympy.S(2)})
    0/(n - 2)
    """
    return substitute(expr, values, _evaluated)


def _evaluated(node: sympy.Basic, args: Sequence[sympy.Basic]) -> sympy.Basic:
    written = rebuilt(node, args)
    if written is node:
        return node
    if isinstance(node, sympy.floor | sympy.ceiling) and args[0].is_number and not args[0].is_Atom:
        return _certified(written)
    usual = node.func(*args)
    return usual if isinstance(node, sympy.Piecewise) or keeps_domain(written, usual) else written


def _certified(node: sympy.Expr) -> sympy.Expr:
    try:
        value = enclose(node, {}, precision=_BITS)
    except (Undefined, Unresolved):
        return node
    return sympy.Integer(value.numerator) if isinstance(value, Fraction) else node
