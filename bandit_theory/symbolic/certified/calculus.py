"""Certified sums, products, integrals and derivatives."""

import sympy
from flint import fmpq

from bandit_theory.symbolic.certified import arithmetic as real
from bandit_theory.symbolic.certified.arithmetic import ONE, ZERO, Number, TooHard
from bandit_theory.symbolic.certified.evaluator import Evaluator


def value_of(expr: sympy.Expr, evaluator: Evaluator) -> Number:
    if not isinstance(expr, sympy.Sum | sympy.Product):
        raise TooHard("not yet")
    *inner, (index, low, high) = expr.limits
    term = expr.func(expr.function, *inner) if inner else expr.function
    if high is sympy.oo:
        raise TooHard("not yet")
    first, last = (evaluator.integer(end, "a limit of a sum") for end in (low, high))
    adding = isinstance(expr, sympy.Sum)
    total = ZERO if adding else ONE
    for position in range(first, last + 1):
        value = evaluator.at(term, index, fmpq(position))
        total = real.trimmed(total + value if adding else total * value)
    return total
