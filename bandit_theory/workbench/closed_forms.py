"""Closed forms for sums, minimisers, thresholds and leading terms.

sympy suggests each one, and none is trusted until the prover has checked it.
"""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import sympy

from bandit_theory.formula.conditions import Condition, readings
from bandit_theory.formula.families import Member
from bandit_theory.formula.functions import Phi, kl
from bandit_theory.formula.relations import Operator, Relation
from bandit_theory.runtime.errors import InputError
from bandit_theory.workbench.answers import Answer, best_of, confirm
from bandit_theory.workbench.boundaries import is_satisfiable
from bandit_theory.workbench.inputs import Context, put, read_formula, read_together, read_variable

_ELEMENTARY = (sympy.exp, sympy.log, sympy.floor, sympy.ceiling, sympy.Abs, Phi, kl)
_UNEVALUATED = (sympy.Sum, sympy.Integral, sympy.Limit, sympy.Order, sympy.AccumBounds)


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
        for op, bound, remark in _sum_bounds(total, context)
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


def _sum_bounds(total: sympy.Sum, context: Context) -> Iterator[tuple[Operator, sympy.Expr, str]]:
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
            bound = _in_signs(form, context, _evaluated)
            if _is_elementary(bound):
                yield op, bound, remark


def _evaluated(form: sympy.Expr) -> sympy.Expr:
    value = form.doit()
    # The general branch is the one of interest. The prover will object if it is the wrong one.
    while pieces := value.atoms(sympy.Piecewise):
        piece = pieces.pop()
        branches = [e for e, condition in piece.args if not isinstance(condition, sympy.Eq)]
        value = value.xreplace({piece: branches[0]})
    return value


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
    for point in [*_in_signs(bound, context, _stationary, parameter), *ends]:
        if not _is_elementary(point):
            continue
        inside = [put(each, {parameter: point}) for each in limits]
        needed = [each for each in inside if not others.proves(each)]
        within = context.assuming(*needed)
        value = _in_signs(bound.xreplace({parameter: point}), others, sympy.simplify)
        least = within.problem(value, "<=", bound)
        if not _is_elementary(value) or (needed and not is_satisfiable(least)):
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


def leading_order(formula: Any, variable: Any, *, to: Any = sympy.oo, given: Any = ()) -> Answer:
    """Return a simple formula whose ratio to this one tends to 1.

    Parameters
    ----------
    formula, variable
        The formula, and the name of the variable that moves.
    to
        Infinity, or 0 for a variable that shrinks from above.
    given
        Hypotheses on the other variables, which are held fixed.

    Examples
    --------
    >>> leading_order("8*log(n + 1)/Delta + 5*Delta", "n", given="Delta > 0").formula
    8*log(n)/Delta
    """
    formula, context = read_together(formula, given)
    to = read_formula(to)
    variable = read_variable(variable, formula)
    if to not in (sympy.oo, 0):
        raise InputError(f"to={to} is neither oo nor 0; shift the variable")
    for each in context.given:
        if {variable} < each.free_symbols and not _is_met_at_last(each, variable, to):
            raise InputError(
                f"{each} may fail as {variable} tends to {to}, since the other variables are "
                "held fixed; put it into the formula, or drop it from given="
            )
    context = context.without(variable)

    def suggest(formula: sympy.Expr, variable: sympy.Symbol) -> sympy.Expr:
        large = sympy.Dummy(positive=True)
        there, back = (large, variable) if to != 0 else (1 / large, 1 / variable)
        written_out = formula.replace(kl, _divergence).xreplace({variable: there})
        return sympy.factor_terms(sympy.simplify(_leading(written_out, large))).subs(large, back)

    try:
        terms = [_in_signs(formula, context, suggest, variable)]
    except (NotImplementedError, ValueError, TypeError, sympy.PoleError):
        terms = []
    answer = best_of(
        confirm(term, [context.problem(sympy.Limit(formula / term, variable, to), "==", 1)])
        for term in terms
        if term != 0 and _is_elementary(term)
    )
    if answer is None:
        raise InputError(
            f"no leading term of {formula} was found; give the sign of each other variable"
        )
    return answer


def _is_met_at_last(hypothesis: Condition, variable: sympy.Symbol, to: sympy.Expr) -> bool:
    """Whether a hypothesis only says that the variable is far enough along, as n >= K does."""
    onward = ("<", "<=") if to == 0 else (">", ">=")
    return any(
        each.lhs == variable and each.op in onward and variable not in each.rhs.free_symbols
        for each in readings(hypothesis)
    )


def _divergence(p: sympy.Expr, q: sympy.Expr) -> sympy.Expr:
    return p * sympy.log(p / q) + (1 - p) * sympy.log((1 - p) / (1 - q))


def _leading(formula: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    """Suggest the leading term as x grows. sympy's own keeps lower powers of log x."""
    if formula.is_Atom or not formula.has(x):
        return formula
    if formula.is_Mul:
        return sympy.Mul(*(_leading(each, x) for each in formula.args))
    if formula.is_Pow and not formula.exp.has(x):
        return _leading(formula.base, x) ** formula.exp
    if formula.is_Add:
        return _of_sum(formula, x)
    if isinstance(formula, sympy.Min | sympy.Max):
        terms = [_leading(each, x) for each in formula.args]
        sign = 1 if isinstance(formula, sympy.Max) else -1
        return next(a for a in terms if all(_limit(sign * (a - b), x) >= 0 for b in terms))
    inner = _leading(formula.args[0], x)
    if isinstance(formula, sympy.floor | sympy.ceiling) and _limit(inner, x).is_infinite:
        return inner
    if isinstance(formula, sympy.log):
        if inner == 1:
            return _leading(formula.args[0] - 1, x)
        apart = sympy.expand_log(sympy.log(inner), force=True)
        return apart if isinstance(apart, sympy.log) else _leading(apart, x)
    limit = _limit(formula, x)
    return limit if limit != 0 and _is_elementary(limit) else formula


def _of_sum(formula: sympy.Add, x: sympy.Symbol) -> sympy.Expr:
    terms = [_leading(each, x) for each in formula.args]
    top = sympy.Add(*(a for a in terms if all(_limit(a / b, x) != 0 for b in terms)))
    if sympy.simplify(top) != 0:
        return top
    # The largest terms cancel, so only a series can tell what is left.
    small = sympy.Dummy(positive=True)
    left = formula.subs(x, 1 / small).as_leading_term(small).subs(small, 1 / x)
    return left if left == formula or left == 0 else _leading(sympy.factor_terms(left), x)


def _limit(formula: sympy.Expr, x: sympy.Symbol) -> sympy.Expr:
    return sympy.limit(formula, x, sympy.oo)


def _in_signs(
    formula: sympy.Expr, context: Context, suggest: Callable[..., Any], *symbols: Any
) -> Any:
    """Call ``suggest(formula, *symbols)``, with sympy told which variables are positive."""
    members = {each for each in formula.atoms(Member) if each.free_symbols <= formula.free_symbols}
    forth = {}
    for name in sorted(formula.free_symbols | members, key=str):
        sign = "positive" if context.proves(Relation(name, ">", 0)) else "real"
        forth[name] = sympy.Dummy(str(name), **{sign: True})
    result = suggest(formula.xreplace(forth), *(forth.get(each, each) for each in symbols))
    back = {new: old for old, new in forth.items()}
    return [x.xreplace(back) for x in result] if type(result) is list else result.xreplace(back)


def _is_elementary(formula: sympy.Expr) -> bool:
    """Whether a formula is finite, real and in functions that the prover knows."""
    return not formula.has(
        *_UNEVALUATED, sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I
    ) and all(isinstance(each, _ELEMENTARY) for each in formula.atoms(sympy.Function))
