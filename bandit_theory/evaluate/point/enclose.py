"""Certified values of formulas: exact rationals where possible, Arb balls elsewhere.

Values are real. ``0**0`` is 1, an empty sum is 0, and the limits of a sum and the index of a
family must be integers. Arb's precision is global to the process, so each call sets it and puts
it back, and calls must not run in parallel threads.
"""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import sympy
from flint import arb, ctx, fmpq

from bandit_theory.evaluate.point.arithmetic import TooHard, Undefined, Unresolved
from bandit_theory.evaluate.point.base import Atom
from bandit_theory.evaluate.point.evaluator import DEFAULT_WORK, Evaluator, exported, imported
from bandit_theory.formula.numbers import as_formula
from bandit_theory.formula.relations import Each, Relation

__all__ = ["Undefined", "Unresolved", "Value", "as_arb", "bounds", "enclose", "holds", "show"]

Value: TypeAlias = Fraction | arb

PRECISIONS = (128, 512, 2048)


def enclose(
    expr: sympy.Expr,
    point: Mapping[Any, Any],
    *,
    precision: int = 128,
    atom: Atom | None = None,
    work: int = DEFAULT_WORK,
) -> Value:
    """Return the value of a formula at a point.

    Parameters
    ----------
    expr
        The formula.
    point
        A fraction for each symbol and family member. A ball stands for all of its values.
    precision
        Bits of working precision.
    atom
        Gives the value of any other node, from the node and the point with bound indices added.
    work
        The most nodes to visit.

    Raises
    ------
    Undefined
        The formula certainly has no real value there.
    Unresolved
        The precision or the work did not suffice.

    Examples
    --------
    >>> x = sympy.Symbol("x")
    >>> enclose(sympy.ceiling(sympy.log(x) / sympy.log(2)), {x: Fraction(2**31 + 1)})
    Fraction(32, 1)
    """
    with ctx.workprec(precision):
        formula = expr if isinstance(expr, sympy.Basic) else as_formula(expr)
        value = Evaluator(point, atom, work).value(formula)
    if type(value) is arb and not value.is_finite() and not (value > 0 or value < 0):
        raise Unresolved("the value is too large to enclose")
    result: Value = exported(value)
    return result


def holds(
    condition: Relation | Each | sympy.Basic | bool,
    point: Mapping[Any, Any],
    *,
    atom: Atom | None = None,
    precisions: tuple[int, ...] = PRECISIONS,
    work: int = DEFAULT_WORK,
) -> bool | None:
    """Return whether a condition holds at a point, or None if no precision tried can tell.

    Raises
    ------
    Undefined
        A side certainly has no real value there.

    Examples
    --------
    >>> x = sympy.Symbol("x")
    >>> holds(Relation(sympy.log(x**3), "<=", 3 * sympy.log(x)), {x: Fraction(2)})
    True
    """
    if isinstance(condition, bool):
        return condition
    for precision in precisions:
        try:
            with ctx.workprec(precision):
                truth = _truth(condition, Evaluator(point, atom, work))
        except TooHard:
            return None
        except Unresolved:
            continue
        if truth is not None:
            return truth
    return None


def _truth(condition: Relation | Each | sympy.Basic, evaluator: Evaluator) -> bool | None:
    if isinstance(condition, Relation):
        return evaluator.relation(condition.lhs, condition.op, condition.rhs)
    if not isinstance(condition, Each):
        return evaluator.truth(condition)
    if condition.last is sympy.oo:
        raise TooHard("a hypothesis on infinitely many indices")
    first, last = (evaluator.integer(end, "an index") for end in (condition.first, condition.last))
    verdict: bool | None = True
    for position in range(first, last + 1):
        evaluator.point[condition.index] = fmpq(position)
        truth = _truth(condition.holds, evaluator)
        if truth is False:
            return False
        verdict = verdict and truth
    return verdict


def as_arb(value: Value | int) -> arb:
    """Return a ball that holds a value, of at least 128 bits.

    >>> as_arb(Fraction(1, 4))
    0.250000000000000
    """
    if isinstance(value, arb):
        return value
    with ctx.workprec(max(ctx.prec, 128)):
        return arb(imported(value))


def bounds(value: Value | int) -> tuple[float, float]:
    """Return two floats that certainly hold a value between them.

    >>> bounds(Fraction(1, 3))
    (0.3333333333333333, 0.33333333333333337)
    """
    ball = as_arb(value)
    if ball.is_nan():
        return -math.inf, math.inf
    with ctx.workprec(128):
        lower, upper = ball.lower(), ball.upper()
    low, high = float(lower), float(upper)
    return (
        low if arb(low) <= lower else math.nextafter(low, -math.inf),
        high if arb(high) >= upper else math.nextafter(high, math.inf),
    )


def show(value: Value | int, digits: int = 10) -> str:
    """Return a short fraction in full, and any other value by its certain digits.

    The last digit is right to within one unit. A ball with no such digit is shown as a range.

    >>> show(Fraction(-9, 10)), show(arb(2).log())
    ('-9/10', '0.6931471806')
    """
    if not isinstance(value, arb) and max(abs(value.numerator), value.denominator) < 10**digits:
        return str(value)
    with ctx.workprec(max(128, 4 * digits + 32)):
        ball = as_arb(value)
        if ball.is_exact() and not ball.is_finite() and not ball.is_nan():
            return "oo" if ball > 0 else "-oo"
        if ball.rel_accuracy_bits() < 7:
            return "[{:.3g}, {:.3g}]".format(*bounds(ball + arb(0, ball.abs_upper() / 100)))
        return ball.str(digits, radius=False)
