"""The prover's front door: a cheap search for a counterexample, a proof, then a deep search."""

from dataclasses import replace

import sympy

from bandit_theory.claims.findings import Effort, Finding, Verdict
from bandit_theory.formula.families import Member
from bandit_theory.logic.sequents import Problem
from bandit_theory.refute.points import refute

_CHEAP_WORK = 40_000
_DEEP_WORK = {Effort.QUICK: 150_000, Effort.STANDARD: 800_000, Effort.DEEP: 8_000_000}


def _cheap_work(problem: Problem) -> int:
    # One point of a long sum costs as much as a hundred of a closed formula.
    sides = sympy.Tuple(problem.goal.lhs, problem.goal.rhs)
    long = sides.has(sympy.Sum) and sides.free_symbols and not sides.has(Member)
    return _CHEAP_WORK * (5 if long else 1)


def decide(
    problem: Problem,
    *,
    effort: Effort = Effort.STANDARD,
    seed: int = 0,
    witnesses: Problem | None = None,
) -> Finding:
    """Return ``proved``, ``refuted``, ``ill-posed`` or ``undecided``, with the evidence.

    Budgets count work, so the verdict does not depend on the machine's load.

    Parameters
    ----------
    problem
        The goal, its hypotheses, its integer variables and any hints.
    effort
        How much work the searches may do.
    seed
        The same seed gives the same witness.
    witnesses
        A problem with stricter hypotheses, of which a counterexample must then be a point. The
        proof is still of the first problem.

    Examples
    --------
    >>> from bandit_theory.formula.relations import Relation
    >>> x = sympy.Symbol("x")
    >>> problem = Problem(Relation(x, "<=", x**2))
    >>> decide(problem).summary
    'At x = 1/2, the left side is 1/2 and the right side is 1/4.'
    >>> str(decide(problem, witnesses=replace(problem, given=(Relation(x, "==", 2),))).verdict)
    'undecided'
    """
    searched = witnesses or problem

    def counts(finding: Finding) -> bool:
        return finding.verdict.is_fault and (witnesses is None or finding.witness is not None)

    cheap = refute(searched, work=_cheap_work(searched), seed=seed)
    if counts(cheap):
        return cheap
    # Imported here so that a plain counterexample does not wait for z3 to load.
    from bandit_theory.prove import prove

    attempt = prove(problem, effort)
    if attempt.verdict is Verdict.REFUTED and witnesses is not None:
        attempt = Finding(Verdict.UNDECIDED, "no proof was found")
    if attempt.verdict is not Verdict.UNDECIDED:
        return attempt
    deep = refute(searched, work=_DEEP_WORK[effort], seed=seed + 1)
    if counts(deep):
        return deep
    searching = "" if deep.verdict.is_fault else deep.summary
    return replace(attempt, summary=f"{attempt.summary.rstrip('.')}. {searching}".strip())
