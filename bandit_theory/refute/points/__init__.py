"""Searches for a counterexample. The search only suggests: rationals and Arb certify."""

import re
from collections.abc import Iterator
from dataclasses import replace
from itertools import islice
from random import Random

import sympy
from flint import arb, ctx, fmpq

from bandit_theory.claims.findings import Evidence, Finding, Verdict, Witness
from bandit_theory.evaluate.point.arithmetic import Number
from bandit_theory.evaluate.point.enclose import show
from bandit_theory.evaluate.point.evaluator import exported
from bandit_theory.formula.conditions import free_symbols
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.formula.substitute import substitute
from bandit_theory.formula.tidy import tidy
from bandit_theory.logic.sequents import Problem
from bandit_theory.refute.points.families import Case, cases, size_variables
from bandit_theory.refute.points.probe import Failure, Probe
from bandit_theory.refute.points.search import find_failure, first_failure
from bandit_theory.refute.points.space import Space, arrange
from bandit_theory.refute.points.special import special_cases

_THOROUGH = 100_000
"""With this much work, irrational witnesses and isolated poles are looked for too."""


def refute(problem: Problem, *, work: int, seed: int = 0) -> Finding:
    """Return ``refuted`` or ``ill-posed`` with a certified witness, or else ``undecided``.

    Parameters
    ----------
    problem
        The goal and its hypotheses.
    work
        About how many nodes of a formula to evaluate, at 2 or 3 microseconds each.
    seed
        The same seed gives the same witness.

    Examples
    --------
    >>> n = sympy.Symbol("n")
    >>> problem = Problem(Relation(n**2, "<=", 2**n), (Relation(n, ">=", 1),), frozenset({n}))
    >>> refute(problem, work=10_000).witness
    Witness(values={'n': '3'}, lhs='9', rhs='8')
    """
    stated = (each.holds if isinstance(each, Each) else each for each in problem.given)
    if any(side.has(sympy.Limit) for each in stated for side in (each.lhs, each.rhs)):
        # We enclose a limit without showing that it exists, which cannot establish a hypothesis.
        return Finding(Verdict.UNDECIDED, "")
    random, undefined, inside = Random(seed), None, 0
    for case, probe in _probes(problem, work):
        if failure := find_failure(probe, random):
            if failure.sides:
                return _finding(case, probe.space, failure)
            undefined = undefined or _finding(case, probe.space, failure)
        inside += probe.inside
    searched = f"No counterexample in {inside:,} evaluations." if inside else ""
    return undefined or Finding(Verdict.UNDECIDED, searched)


def has_point(problem: Problem, work: int) -> bool:
    """Return whether a certified point was found that meets the hypotheses, whatever the goal.

    It is for the caller to show that any limit in them exists.

    >>> x = sympy.Symbol("x")
    >>> [has_point(Problem(Relation(x, ">", 0), (Relation(x**2, "<", c),)), 500) for c in (1, 0)]
    [True, False]
    """
    random, false = Random(0), replace(problem, goal=Relation(0, ">=", 1))
    return any(first_failure(probe, random) for _, probe in _probes(false, work))


def _probes(problem: Problem, work: int) -> Iterator[tuple[Case, Probe]]:
    """Yield the cases to search, each with its share of the work."""
    integers = problem.integers.union(size_variables(problem))
    finite = cases(problem, most=min(12, 3 + work // 50_000))
    plan = [(case, work // len(finite)) for case in finite]
    if work >= _THOROUGH and finite:
        plan += [(case, work // 50) for case in islice(special_cases(finite[0], integers), 20)]
    for case, share in plan:
        symbols = free_symbols([case.goal, *case.given])
        # A variable that cancels from a special case still needs a value.
        symbols = symbols.union(*(each.free_symbols for each in case.fixed.values()))
        yield case, Probe(case.goal, arrange(symbols, case.given, integers), share)


def _finding(case: Case, space: Space, failure: Failure) -> Finding:
    exact: dict[sympy.Symbol, sympy.Expr] = {}
    for axis in space.axes:
        value, definition = failure.point[axis.symbol], axis.definition
        if type(value) is fmpq or definition is None:
            exact[axis.symbol] = sympy.Rational(int(value.p), int(value.q))
        else:
            exact[axis.symbol] = tidy(substitute(_solved(definition, axis.symbol), exact))
    exact |= {symbol: tidy(substitute(each, exact)) for symbol, each in case.fixed.items()}
    named = [each for each in exact if not isinstance(each, sympy.Dummy)]
    values = {str(each): _written(exact[each]) for each in sorted(named, key=str)}
    where = ", ".join(f"{name} = {_brief(value)}" for name, value in values.items())
    opening = f"At {where}, " if where else ""
    if failure.sides is None:
        summary = _sentence(f"{opening}a side is undefined: it has {failure.fault}.")
        return Finding(Verdict.ILL_POSED, summary, (Evidence.SYMBOLIC,), Witness(values))
    left, right = _apart(*failure.sides)
    summary = _sentence(f"{opening}the left side is {left} and the right side is {right}.")
    # No point breaks a false limit, so one without parameters has no witness.
    pointless = not values and any(each.has(sympy.Limit) for each in (case.goal.lhs, case.goal.rhs))
    witness = None if pointless else Witness(values, left, right)
    return Finding(Verdict.REFUTED, summary, (Evidence.SYMBOLIC,), witness)


def _solved(equation: Relation, symbol: sympy.Symbol) -> sympy.Expr:
    """Return the root of an equation that is linear in a symbol."""
    difference = equation.lhs - equation.rhs
    at_zero, at_one = (difference.xreplace({symbol: sympy.Integer(each)}) for each in (0, 1))
    return at_zero / (at_zero - at_one)


def _written(value: sympy.Expr) -> str:
    # FLINT prints integers of any length, which Python refuses to.
    return str(fmpq(value.p, value.q) if value.is_Rational else value)


def _brief(value: str) -> str:
    return re.sub(r"\b([0-9]+?)(0{12,})\b", lambda long: f"{long[1]}e{len(long[2])}", value)


def _sentence(text: str) -> str:
    return text[0].upper() + text[1:]


def _apart(left: Number, right: Number) -> tuple[str, str]:
    """Return both sides, with enough digits to tell them apart."""
    with ctx.workprec(2048):
        if type(left) is not type(right):
            # A long fraction beside a decimal is hard to compare.
            left, right = (x if type(x) is arb or x.q < 10 else arb(x) for x in (left, right))
        gap = abs(arb(left) - right) / abs(arb(left)).max(abs(arb(right)))
        digits = 4 - float(gap.log_base(10)) if gap > 0 and gap.is_finite() else 0
    shown = max(10, min(int(digits), 600))
    return show(exported(left), shown), show(exported(right), shown)
