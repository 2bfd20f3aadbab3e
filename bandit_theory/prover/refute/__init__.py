"""Searches for a counterexample. The search only suggests: rationals and Arb certify."""

from random import Random

import sympy
from flint import arb, ctx, fmpq

from bandit_theory.claims.findings import Evidence, Finding, Verdict, Witness
from bandit_theory.prover.problem import Problem
from bandit_theory.prover.refute.families import Case, cases, size_variables
from bandit_theory.prover.refute.probe import Failure, Probe
from bandit_theory.prover.refute.search import find_failure
from bandit_theory.prover.refute.space import Space, arrange
from bandit_theory.symbolic.certified.arithmetic import Number
from bandit_theory.symbolic.certified.evaluator import exported
from bandit_theory.symbolic.enclose import show
from bandit_theory.symbolic.relations import Each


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
    >>> from bandit_theory.symbolic.relations import Relation
    >>> n = sympy.Symbol("n")
    >>> problem = Problem(Relation(n**2, "<=", 2**n), (Relation(n, ">=", 1),), frozenset({n}))
    >>> refute(problem, work=10_000).witness
    Witness(values={'n': '3'}, lhs='9', rhs='8')
    """
    stated = (each.holds if isinstance(each, Each) else each for each in problem.given)
    if any(side.has(sympy.Limit) for each in stated for side in (each.lhs, each.rhs)):
        # We enclose a limit without showing that it exists, which cannot establish a hypothesis.
        return Finding(Verdict.UNDECIDED, "")
    random = Random(seed)
    integers = problem.integers.union(size_variables(problem))
    finite = cases(problem, most=min(12, 3 + work // 50_000))
    undefined, inside = None, 0
    for case in finite:
        symbols = case.goal.free_symbols.union(*(each.free_symbols for each in case.given))
        space = arrange(symbols, case.given, integers)
        probe = Probe(case.goal, space, work // len(finite))
        if failure := find_failure(probe, random):
            if failure.sides:
                return _finding(case, space, failure)
            undefined = undefined or _finding(case, space, failure)
        inside += probe.inside
    searched = f"No counterexample in {inside:,} evaluations." if inside else ""
    return undefined or Finding(Verdict.UNDECIDED, searched)


def _finding(case: Case, space: Space, failure: Failure) -> Finding:
    values = {str(symbol): str(value) for symbol, value in case.fixed.items()}
    for axis in sorted(space.axes, key=lambda axis: str(axis.symbol)):
        value = failure.point[axis.symbol]
        if type(value) is fmpq:
            values[str(axis.symbol)] = str(value)
        elif axis.definition and axis.definition.lhs == axis.symbol:
            values[str(axis.symbol)] = str(axis.definition.rhs)
        else:
            values[str(axis.symbol)] = f"the solution of {axis.definition}"
    where = ", ".join(f"{name} = {value}" for name, value in values.items())
    opening = f"At {where}, " if where else ""
    if failure.sides is None:
        summary = _sentence(f"{opening}a side is undefined: it has {failure.fault}.")
        return Finding(Verdict.ILL_POSED, summary, (Evidence.SYMBOLIC,), Witness(values))
    left, right = _apart(*failure.sides)
    summary = _sentence(f"{opening}the left side is {left} and the right side is {right}.")
    return Finding(Verdict.REFUTED, summary, (Evidence.SYMBOLIC,), Witness(values, left, right))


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
