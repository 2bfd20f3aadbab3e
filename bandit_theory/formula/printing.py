"""Formulas as text that the parser reads back with the same meaning."""

import re
from typing import Any

import sympy
from sympy.printing.str import StrPrinter

from bandit_theory.formula.relations import Each, Relation


class _Printer(StrPrinter):
    def _print_Exp1(self, expr: Any) -> str:
        return "e"

    def _print_Limit(self, expr: Any) -> str:
        *parts, side = expr.args
        sided = expr.args[2].is_finite and str(side) != "+-"
        ending = {"+": ", right", "-": ", left"}[str(side)] if sided else ""
        return f"Limit({', '.join(map(self._print, parts))}{ending})"

    def _print_Derivative(self, expr: Any) -> str:
        orders = (f"{x}, {order}".removesuffix(", 1") for x, order in expr.variable_count)
        return f"Derivative({self._print(expr.expr)}, {', '.join(orders)})"


def as_text(formula: sympy.Expr | Relation | Each) -> str:
    """Return a formula, a relation or a hypothesis on a family as plain text.

    >>> as_text(Relation(sympy.E * sympy.Symbol("x") ** 2, ">=", 0))
    'e*x^2 >= 0'
    """
    if isinstance(formula, Relation):
        return f"{as_text(formula.lhs)} {formula.op} {as_text(formula.rhs)}"
    if isinstance(formula, Each):
        ends = f"{as_text(formula.first)}..{as_text(formula.last)}"
        return f"{as_text(formula.holds)} for {formula.index} = {ends}"
    text = _Printer().doprint(formula).replace("**", "^")
    # From LaTeX, the value of an unknown function is one number with a long name.
    return re.sub(r"_\{(\([^{}]*\)|\^[^{}]*)\}", r"\1", text)
