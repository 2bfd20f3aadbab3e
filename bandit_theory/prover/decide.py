"""The prover's front door: a cheap search for a counterexample, a proof, then a deep search."""

from dataclasses import replace

import sympy

from bandit_theory.claims.findings import Effort, Finding, Verdict
from bandit_theory.prover.problem import Problem
from bandit_theory.prover.refute import refute
from bandit_theory.symbolic.families import Member

_CHEAP_WORK = 40_000
_DEEP_WORK = {Effort.QUICK: 150_000, Effort.STANDARD: 800_000, Effort.DEEP: 8_000_000}


def _cheap_work(problem: Problem) -> int:
    # One point of a long sum costs as much as a hundred of a closed formula.
    sides = sympy.Tuple(problem.goal.lhs, problem.goal.rhs)
    long = sides.has(sympy.Sum) and sides.free_symbols and not sides.has(Member)
    return _CHEAP_WORK * (5 if long else 1)


def decide(problem: Problem, *, effort: Effort = Effort.STANDARD, seed: int = 0) -> Finding:
    """Return ``proved``, ``refuted``, ``ill-posed`` or ``undecided``, with the evidence.

    Budgets count work, so the verdict does not depend on the machine's load.

    Examples
    --------
    >>> from bandit_theory.symbolic.relations import Relation
    >>> x = sympy.Symbol("x")
    >>> decide(Problem(Relation(x, "<=", x**2))).summary
    'At x = 1/2, the left side is 1/2 and the right side is 1/4.'
    """
    cheap = refute(problem, work=_cheap_work(problem), seed=seed)
    if cheap.verdict.is_fault:
        return cheap
    # Imported here so that a plain counterexample does not wait for z3 to load.
    from bandit_theory.prover.search import prove

    attempt = prove(problem, effort)
    if attempt.verdict is not Verdict.UNDECIDED:
        return attempt
    deep = refute(problem, work=_DEEP_WORK[effort], seed=seed + 1)
    if deep.verdict.is_fault:
        return deep
    return replace(attempt, summary=f"{attempt.summary.rstrip('.')}. {deep.summary}".strip())
