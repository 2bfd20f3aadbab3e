"""Whether a formula rises or falls on a range, and which way it bends."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

import sympy

from bandit_theory.claims.findings import Verdict
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.relations import Operator, Relation
from bandit_theory.formula.substitute import substitute
from bandit_theory.formula.tidy import tidy
from bandit_theory.runtime.errors import InputError
from bandit_theory.workbench.answers import Answer, confirm
from bandit_theory.workbench.inputs import Context, put, read_together, read_variable, unused

_KINKS = (sympy.Abs, sympy.Min, sympy.Max, sympy.floor, sympy.ceiling, sympy.Piecewise, Indicator)


@dataclass(frozen=True, repr=False)
class Shape(Answer):
    """An answer that names a shape. Its formula is the derivative or difference that shows it."""

    shape: str = "unknown"

    @property
    def checked(self) -> bool:
        """Whether the shape is proved, or for "neither" whether both shapes are refuted."""
        return self.shape == "neither" or super().checked


def monotonicity(formula: Any, variable: Any, *, given: Any = (), integers: Any = ()) -> Shape:
    """Return whether a formula is increasing, decreasing or neither, in the weak sense.

    A shape holds on each interval that lies within the hypotheses, with the other variables fixed.

    Parameters
    ----------
    formula, variable
        The formula, and the name of its variable.
    given, integers
        The hypotheses, and the variables that are integers.

    Examples
    --------
    >>> monotonicity("log(x)/x", "x", given="x >= 3").shape
    'decreasing'
    """
    return _shape(*read_together(formula, given, integers), variable, 1, "increasing", "decreasing")


def convexity(formula: Any, variable: Any, *, given: Any = (), integers: Any = ()) -> Shape:
    """Return whether a formula is convex, concave or neither. A straight line is called convex.

    A shape holds on each interval that lies within the hypotheses, with the other variables fixed.

    Parameters
    ----------
    formula, variable
        The formula, and the name of its variable.
    given, integers
        The hypotheses, and the variables that are integers.

    Examples
    --------
    >>> convexity("Phi(-a*sqrt(h))", "h", given=["a > 0", "h > 0"]).shape
    'convex'
    """
    return _shape(*read_together(formula, given, integers), variable, 2, "convex", "concave")


def _shape(
    formula: sympy.Expr, context: Context, name: Any, order: int, up: str, down: str
) -> Shape:
    variable = read_variable(name, formula)
    context.require_free(variable)
    has_kinks = any(variable in each.free_symbols for each in formula.atoms(*_KINKS))
    tests = [_by_differences]
    if variable not in context.integers and not has_kinks:
        tests.insert(0, _by_derivative)
    for test in tests:
        shown, rate, within = test(formula, variable, context, order)
        signs: Mapping[str, Operator] = {up: ">=", down: "<="}
        answers = {}
        for shape, op in signs.items():
            answer = answers[shape] = confirm(shown, [within.problem(rate, op, 0)])
            if answer.checked:
                return _named(answer, shape, f"It is {shape} in {variable}.")
        # Otherwise go on: a derivative may be undefined at an end where the formula is not.
        if all(each.finding.verdict is Verdict.REFUTED for each in answers.values()):
            break
    for each in answers.values():
        if each.finding.verdict is Verdict.ILL_POSED:
            raise InputError(f"{formula}: {each.finding.summary.rstrip('.')}. Change given=.")
    left = [shape for shape, each in answers.items() if not each.finding.verdict.is_fault]
    if left:
        return _named(answers[left[0]], "unknown", f"It may be {' or '.join(left)}.")
    seen = " ".join(f"Not {shape}: {each.finding.summary}" for shape, each in answers.items())
    both = replace(answer.finding, summary=seen)
    return Shape(shown, (), context.given, both, seen, "neither")


def _named(answer: Answer, shape: str, remark: str) -> Shape:
    return Shape(answer.formula, answer.statements, answer.given, answer.finding, remark, shape)


def _by_derivative(
    formula: sympy.Expr, variable: sympy.Symbol, context: Context, order: int
) -> tuple[sympy.Expr, sympy.Expr, Context]:
    shown = sympy.factor_terms(formula.diff(variable, order))
    return shown, sympy.Derivative(formula, (variable, order)), context


def _by_differences(
    formula: sympy.Expr, variable: sympy.Symbol, context: Context, order: int
) -> tuple[sympy.Expr, sympy.Expr, Context]:
    """Compare equally spaced points: one apart for an integer, and any distance otherwise."""
    step = sympy.S.One
    if variable not in context.integers:
        step = unused(f"{variable}_step", formula, *context.given)
        context = context.assuming(Relation(step, ">", 0))
    moved = [{variable: variable + count * step} for count in range(1, order + 1)]
    context = context.assuming(*(put(each, move) for move in moved for each in context.given))
    values = [formula, *(substitute(formula, move) for move in moved)]
    weights = (-1, 1) if order == 1 else (1, -2, 1)
    terms = (sympy.Mul(*pair, evaluate=False) for pair in zip(weights, values, strict=True))
    difference = tidy(sympy.Add(*terms, evaluate=False))
    return difference, difference, context
