"""Certified sums, products, integrals and derivatives."""

import math

import sympy
from flint import arb, fmpq

from bandit_theory.evaluate.point import arithmetic as real
from bandit_theory.evaluate.point.arithmetic import ONE, ZERO, Number, TooHard, Unresolved
from bandit_theory.evaluate.point.base import BaseEvaluator
from bandit_theory.evaluate.point.quadrature import Quadrature
from bandit_theory.evaluate.point.taylor import Taylor, depends
from bandit_theory.formula.families import Member
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.substitute import BINDERS, peeled

_TERMS_PER_BIT = 8
"""A sum of up to this many terms for each bit of precision is added exactly, one by one."""
_HIGHEST_DERIVATIVE = 64
_HIGHEST_SYMBOLIC_DERIVATIVE = 8
_INFINITIES = (sympy.oo, -sympy.oo)
_KINKS = (sympy.Abs, sympy.Max, sympy.Min, sympy.floor, sympy.ceiling, sympy.Piecewise)
_STEPS = (Indicator, sympy.sign, sympy.Mod, sympy.KroneckerDelta)
"""sympy does not differentiate these, but it takes an integral of one for smooth."""


def value_of(expr: sympy.Expr, evaluator: BaseEvaluator) -> Number:
    """Return the value of a node that binds a variable."""
    if isinstance(expr, sympy.Derivative):
        return _derivative(expr, evaluator)
    if isinstance(expr, sympy.Subs):
        if len(expr.variables) > 1 or not expr.variables[0].is_Symbol:
            raise TooHard("cannot substitute several variables at once, or a family's member")
        return evaluator.at(expr.expr, expr.variables[0], evaluator.value(expr.point[0]))
    term, outermost = peeled(expr)
    if len(outermost) != 3:
        raise TooHard("an integral with no limits has no value")
    index, low, high = outermost
    if isinstance(expr, sympy.Integral):
        return _integral(term, index, low, high, evaluator)
    if isinstance(expr, sympy.Product):
        return _product(term, index, low, high, evaluator)
    return _sum(term, index, low, high, evaluator)


def _sum(
    term: sympy.Expr,
    index: sympy.Symbol,
    low: sympy.Expr,
    high: sympy.Expr,
    evaluator: BaseEvaluator,
) -> Number:
    adder = Quadrature(term, index, evaluator, discrete=True)
    first, last = (
        None if end == far else evaluator.integer(end, "a limit of a sum")
        for end, far in ((low, -sympy.oo), (high, sympy.oo))
    )
    if first is None:
        if last is None:
            return adder.onward(ZERO, -1) + adder.onward(ZERO, 1)
        return adder.onward(fmpq(last + 1), -1)
    if last is None:
        return adder.onward(fmpq(first), 1)
    if last > first and not depends(term, index):
        return evaluator.value(term) * (last - first + 1)
    if last - first <= _TERMS_PER_BIT * evaluator.precision:
        return adder.one_by_one(first, last)
    return adder.over(fmpq(first), fmpq(last + 1))


def _product(
    term: sympy.Expr,
    index: sympy.Symbol,
    low: sympy.Expr,
    high: sympy.Expr,
    evaluator: BaseEvaluator,
) -> Number:
    if low not in _INFINITIES and high not in _INFINITIES:
        first, last = (evaluator.integer(end, "a limit of a product") for end in (low, high))
        if last - first <= _TERMS_PER_BIT * evaluator.precision:
            total = ONE
            for position in range(first, last + 1):
                total = real.trimmed(total * evaluator.at(term, index, fmpq(position)))
            return total
    try:
        return real.exp(_sum(sympy.log(term, evaluate=False), index, low, high, evaluator))
    except real.Undefined:
        raise TooHard("a long product of factors that are not all positive") from None


def _integral(
    term: sympy.Expr, x: sympy.Symbol, low: sympy.Expr, high: sympy.Expr, evaluator: BaseEvaluator
) -> Number:
    adder = Quadrature(term, x, evaluator, discrete=False)
    ends = [None if end in _INFINITIES else evaluator.value(end) for end in (low, high)]
    try:
        exact = [end if type(end) is not arb else real.as_rational(end) for end in ends]
        anchor = next((end for end in exact if end is not None), ZERO)
        total = ZERO
        for sign, end, ball, rational in zip((-1, 1), (low, high), ends, exact, strict=True):
            if rational is None:
                direction = 1 if end is sympy.oo else -1
                total += sign * direction * adder.onward(anchor, direction)
                continue
            if rational != anchor:
                way = sign if rational > anchor else -sign
                total += way * adder.over(*sorted([anchor, rational]))
            if type(ball) is arb:
                total += sign * adder.value(ball) * (ball - rational)
    except real.Undefined as error:
        # An integral may converge although its integrand is undefined at a point.
        raise TooHard(f"the integrand has {error}") from None
    return total


def _derivative(expr: sympy.Derivative, evaluator: BaseEvaluator) -> Number:
    (variable, order), *others = expr.variable_count
    if not others and order.is_Integer and order <= _HIGHEST_DERIVATIVE:
        try:
            evaluator.value(expr.expr)
            if isinstance(variable, Member):
                # A sum inside may bind the symbol of its index anew.
                variable = variable.family[evaluator.integer(variable.index, "an index")]
            taylor = Taylor(variable, evaluator)
            series = taylor.coefficients(expr.expr, evaluator.value(variable), int(order) + 1)
            return series[-1] * math.factorial(int(order))
        except TooHard:
            pass
    # Mixed derivatives, and those of integrals or of the caller's atoms.
    if not _obeys_the_rules(expr):
        raise Unresolved("cannot differentiate a formula that may not be smooth")
    derivative = sympy.Derivative(expr.expr, *expr.variable_count, evaluate=True)
    if derivative.has(sympy.Derivative):
        return evaluator.foreign(expr)
    evaluator.value(expr.expr)
    try:
        return evaluator.value(derivative)
    except real.Undefined as error:
        # sympy's derivative of x**n is n*x**n/x, which says nothing about 0.
        raise TooHard(f"the formula for the derivative has {error}") from None


def _obeys_the_rules(expr: sympy.Derivative) -> bool:
    """Return whether sympy's rules, which check nothing, give the true derivative."""
    if expr.has(*_KINKS) or not expr.derivative_count <= _HIGHEST_SYMBOLIC_DERIVATIVE:
        return False
    for node in expr.atoms(*BINDERS):
        if isinstance(node, sympy.Integral) and node.has(*_STEPS):
            return False
        # A derivative need not commute with a limit.
        if node.has(*_INFINITIES) and any(depends(peeled(node)[0], x) for x in expr.variables):
            return False
    # To sympy a[i] and a[j] are independent, even where i is j.
    varied = {each.family for each in expr.variables if isinstance(each, Member)}
    return all(each.index.is_Integer for each in expr.atoms(Member) if each.family in varied)
