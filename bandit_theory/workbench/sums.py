"""Closed forms and upper bounds for sums and for the tails of series."""

from collections.abc import Iterator
from contextlib import suppress
from typing import Any

import sympy

from bandit_theory.formula.relations import Operator
from bandit_theory.runtime.errors import InputError
from bandit_theory.workbench.answers import Answer, best_of, confirm
from bandit_theory.workbench.inputs import Context, read_formula, read_together, read_variable
from bandit_theory.workbench.suggestions import in_signs, is_elementary


def sum_bound(
    term: Any, index: Any, first: Any, last: Any = sympy.oo, *, given: Any = (), integers: Any = ()
) -> Answer:
    """Return the closed form of a sum if it has one, and otherwise an upper bound.

    The bounds tried are the integral test, a geometric series, and the count of terms times
    the largest.

    Parameters
    ----------
    term, index
        The term, and the name of its index.
    first, last
        The ends of the sum. Variables that stand there alone are integers.
    given, integers
        The hypotheses, and the other variables that are integers.

    Examples
    --------
    >>> sum_bound("1/sqrt(t)", "t", 1, "n", given="n >= 1").formula
    2*sqrt(n) - 1
    """
    parts = (term, index, first, last)
    # Each part is read alone first, so that an error points into what the user wrote.
    read = (read_formula(term), read_variable(index), read_formula(first), read_formula(last))
    if isinstance(term, str):
        whole = "Sum({}, ({}, {}, {}))".format(term, *read[1:])
    else:
        term, *limits = (
            a if isinstance(a, sympy.Expr) else b for a, b in zip(parts, read, strict=True)
        )
        named = {each.name: each for each in term.free_symbols}
        whole = sympy.Sum(term, (named.get(limits[0].name, limits[0]), *limits[1:]))
    total, context = read_together(whole, given, integers)
    answer = best_of(
        confirm(bound, [context.problem(total, op, bound)], remark)
        for op, bound, remark in _candidates(total, context)
    )
    if answer is None:
        raise InputError(
            f"no bound was found for {total}; it may diverge, or given= may lack the range "
            "of a variable"
        )
    return answer


def tail_bound(term: Any, index: Any, first: Any, *, given: Any = (), integers: Any = ()) -> Answer:
    """Return ``sum_bound`` for the tail of a series, from ``first`` on.

    Parameters
    ----------
    term, index, first, given, integers
        As for `sum_bound`.

    Examples
    --------
    >>> tail_bound("1/t^2", "t", "m", given="m >= 1").formula
    1/m + m**(-2)
    """
    return sum_bound(term, index, first, given=given, integers=integers)


def _candidates(total: sympy.Sum, context: Context) -> Iterator[tuple[Operator, sympy.Expr, str]]:
    term, (index, first, last) = total.function, total.limits[0]

    def at(value: sympy.Expr) -> sympy.Expr:
        return term.subs(index, value)

    def integral(start: sympy.Expr, end: sympy.Expr) -> sympy.Expr:
        return sympy.Integral(term, (index, start, end))

    forms: list[tuple[Operator, sympy.Expr, str]] = [
        ("==", total, "A closed form."),
        ("<=", at(first) + integral(first, last), "By the integral test, for a falling term."),
    ]
    if last is not sympy.oo:
        rising = at(last) + integral(first, last)
        forms += [("<=", rising, "By the integral test, for a rising term.")]
    ratio = sympy.powsimp(sympy.expand(at(first + 1) / at(first), deep=True))
    if not sympy.simplify(at(index + 1) / term).has(index):
        # sympy misses geometric sums whose ratio is written as an exponential.
        after = 0 if last is sympy.oo else at(last + 1)
        forms.insert(0, ("==", (at(first) - after) / (1 - ratio), "A geometric series."))
    forms += [("<=", at(first) / (1 - ratio), "By the geometric series through two terms.")]
    if last is not sympy.oo:
        count = last - first + 1
        forms += [("<=", count * at(end), "By the largest term.") for end in (first, last)]
    for op, form, remark in forms:
        # sympy only suggests here, so a failure inside it just loses one candidate.
        with suppress(NotImplementedError, ValueError, TypeError):
            bound = in_signs(form, context, _evaluated)
            if is_elementary(bound):
                yield op, bound, remark


def _evaluated(form: sympy.Expr) -> sympy.Expr:
    value = form.doit()
    # The general branch is the one of interest. The prover will object if it is the wrong one.
    while pieces := value.atoms(sympy.Piecewise):
        piece = pieces.pop()
        branches = [e for e, condition in piece.args if not isinstance(condition, sympy.Eq)]
        value = value.xreplace({piece: branches[0]})
    return value
