"""The choices that a proof makes: the best value of a free parameter, and a threshold."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import sympy

from bandit_theory.formula.conditions import readings
from bandit_theory.formula.relations import Relation
from bandit_theory.runtime.errors import InputError
from bandit_theory.workbench.answers import Answer, best_of, confirm
from bandit_theory.workbench.boundaries import is_satisfiable
from bandit_theory.workbench.inputs import Context, put, read_formula, read_together, read_variable
from bandit_theory.workbench.suggestions import in_signs, is_elementary


@dataclass(frozen=True, repr=False)
class Minimum(Answer):
    """An answer whose formula is a minimiser."""

    value: sympy.Expr = sympy.nan
    """The bound at the minimiser."""


def minimiser(bound: Any, parameter: Any, *, given: Any = (), integers: Any = ()) -> Minimum:
    """Return the real value of a parameter that makes a bound least, and that least value.

    Where the minimiser lies in the parameter's range only for some values of the other
    variables, the answer's hypotheses say for which.

    Parameters
    ----------
    bound, parameter
        The bound, and the name of its free parameter.
    given, integers
        The hypotheses, the parameter's range among them, and the variables that are integers.

    Examples
    --------
    >>> best = minimiser("log(K)/eta + eta*n*K/2", "eta", given=["eta > 0", "K >= 2", "n >= 1"])
    >>> best.value
    sqrt(2)*sqrt(K)*sqrt(n)*sqrt(log(K))
    """
    bound, context = read_together(bound, given, integers)
    parameter = read_variable(parameter, bound)
    context.require_free(parameter)
    if parameter in context.integers:
        raise InputError(f"{parameter} is an integer; minimise over the reals, and then round")
    answer = best_of(_minima(bound, parameter, context))
    if answer is None:
        raise InputError(
            f"no minimiser of {bound} in {parameter} was found in closed form; "
            "check that given= holds the range of each variable"
        )
    return answer


def _minima(bound: sympy.Expr, parameter: sympy.Symbol, context: Context) -> Iterator[Minimum]:
    limits = [each for each in context.given if parameter in each.free_symbols]
    ends = [
        each.rhs
        for limit in limits
        for each in readings(limit)
        if each.lhs == parameter and each.op in ("<=", ">=") and not each.rhs.has(parameter)
    ]
    others = context.without(parameter)
    for point in [*in_signs(bound, context, _stationary, variable=parameter), *ends]:
        if not is_elementary(point):
            continue
        inside = [put(each, {parameter: point}) for each in limits]
        needed = [each for each in inside if not others.proves(each)]
        within = context.assuming(*needed)
        value = in_signs(bound.xreplace({parameter: point}), others, sympy.simplify)
        least = within.problem(value, "<=", bound)
        if not is_elementary(value) or (needed and not is_satisfiable(least)):
            continue
        at_point = put(Relation(bound, "==", value), {parameter: point})
        attained = others.assuming(*needed).problem(at_point.lhs, "==", value)
        found = confirm(point, [least, attained])
        remark = f"It is in range when {' and '.join(map(str, needed))}." if needed else ""
        yield Minimum(point, found.statements, found.given, found.finding, remark, value)


def _stationary(bound: sympy.Expr, variable: sympy.Symbol) -> list[sympy.Expr]:
    try:
        roots = sympy.solve(bound.diff(variable), variable)
        return [each.replace(sympy.log, _power_outside) for each in roots]
    except NotImplementedError:
        return []


def _power_outside(argument: sympy.Expr) -> sympy.Expr:
    base, exponent = argument.as_base_exp()
    return exponent * sympy.log(base)


def log_threshold(a: Any, b: Any, *, variable: Any = "t", given: Any = ()) -> Answer:
    """Return an explicit point from which on t ≥ a·log(t) + b, for positive a and t.

    It comes from the tangent to the logarithm at 2a. For plain numbers, ``valid_range`` gives
    the exact point.

    Parameters
    ----------
    a, b
        The coefficients.
    variable
        The name of t.
    given
        Hypotheses on the coefficients.

    Examples
    --------
    >>> log_threshold("a", "b").formula
    2*a*log(2*a) - 2*a + 2*b
    """
    a, b, t = read_formula(a), read_formula(b), read_variable(variable)
    if t in a.free_symbols | b.free_symbols:
        raise InputError(f"the coefficients depend on {t}; name the unknown with variable=")
    if a.is_number and not a.is_positive:
        raise InputError(f"a={a} is not positive, and the threshold needs a > 0")
    threshold = 2 * a * sympy.log(2 * a) - 2 * a + 2 * b
    context = Context.read(given).assuming(
        *[Relation(a, ">", 0)] * (not a.is_number),
        Relation(t, ">", 0),
        Relation(t, ">=", threshold),
    )
    return confirm(threshold, [context.problem(t, ">=", a * sympy.log(t) + b)])
