"""From a problem to a finding."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import partial

import sympy

from bandit_theory.claims.findings import Effort, Evidence, Finding, Verdict, Witness
from bandit_theory.formula.relations import Each, Relation, equal
from bandit_theory.kernel.arithmetic.balls import as_fraction
from bandit_theory.kernel.arithmetic.subgoals import SIGNS, Subgoal
from bandit_theory.kernel.arithmetic.terms import Rejected, var
from bandit_theory.kernel.checker import Certificate, check
from bandit_theory.kernel.statements import Reading, read
from bandit_theory.logic.sequents import Problem
from bandit_theory.prove.certificates import WORK, search_for
from bandit_theory.prove.derivations import cited_lemmas, proof_lines
from bandit_theory.prove.satisfiability import GLANCE, can_be_met
from bandit_theory.prove.search import Search
from bandit_theory.prove.tactics.hints import require_known_lemmas
from bandit_theory.prove.tactics.order import moves
from bandit_theory.prove.tactics.samples import samples
from bandit_theory.prove.term_printing import as_text
from bandit_theory.refute.points import has_point

_SYMBOLIC = (Evidence.SYMBOLIC,)


def prove(problem: Problem, effort: Effort = Effort.STANDARD, *, library: bool = True) -> Finding:
    """Try to prove a relation between formulas, for all values that meet its hypotheses.

    Parameters
    ----------
    problem
        The goal, its hypotheses, its integer variables and any hints.
    effort
        How much work the search may do.
    library
        Whether the search may apply lemmas from the library of its own accord.

    Returns
    -------
    Finding
        ``proved`` if the checker accepts a certificate and the hypotheses can be met;
        ``ill-posed`` if they clash; ``refuted`` if a goal with a limit, a series or an integral
        has a proved negation; and otherwise ``undecided``, with what is left open.

    Examples
    --------
    >>> x = sympy.Symbol("x")
    >>> problem = Problem(Relation(sympy.log(x), "<=", x - 1), (Relation(x, ">", 0),))
    >>> str(prove(problem).verdict)
    'proved'
    """
    require_known_lemmas(problem.hints)
    try:
        reading, reader = read(problem.goal, problem.given, problem.integers)
        search = Search(partial(moves, library=library), WORK[effort])
        met = has_point(problem, GLANCE)
        if not met and (clash := _clash(problem, effort)):
            return clash
        certificate, left = search_for(search, reading, reader, problem.hints)
        if certificate is None:
            return _refutation(problem, reading, effort, met) or Finding(Verdict.UNDECIDED, left)
        if reading.ignored:
            return Finding(
                Verdict.UNDECIDED, f"the prover cannot read the hypothesis {reading.ignored[0]}"
            )
        if not (met or can_be_met(problem)):
            doubt = "the claim follows from the hypotheses, but no point that meets them was found"
            return Finding(Verdict.UNDECIDED, doubt)
        return _finding(
            Verdict.PROVED, "proved for all values that meet the hypotheses", reading, certificate
        )
    except Rejected as fault:
        return Finding(Verdict.UNDECIDED, f"no proof was found: {fault}")
    except RecursionError:
        return Finding(Verdict.UNDECIDED, "no proof was found: the formula is nested too deeply")


def _finding(verdict: Verdict, summary: str, reading: Reading, certificate: Certificate) -> Finding:
    conditions, claim = check(reading, certificate)
    lines, cited = proof_lines(conditions, claim), cited_lemmas(*conditions, claim)
    return Finding(verdict, summary, _SYMBOLIC, proof=lines, rests_on=cited)


def _clash(problem: Problem, effort: Effort) -> Finding | None:
    """Return a finding that names hypotheses which contradict each other, if some do."""

    def contradict(given: Sequence[Relation | Each], work: int) -> Finding | None:
        reading, _ = read(Relation(0, ">=", 1), given, problem.integers)
        proof = None if reading.conditions else Search(moves, work).prove(reading.claim)
        if proof is None:
            return None
        summary = f"no point meets these hypotheses: {'; '.join(map(str, given))}"
        return _finding(Verdict.ILL_POSED, summary, reading, Certificate((), proof))

    given = list(problem.given)
    found = contradict(given, WORK[effort] // 3)
    for each in list(given) if found and len(given) <= 12 else ():
        fewer = [other for other in given if other is not each]
        if smaller := contradict(fewer, WORK[Effort.QUICK] // 4):
            found, given = smaller, fewer
    return found


def _refutation(problem: Problem, reading: Reading, effort: Effort, met: bool) -> Finding | None:
    """Prove the negation of a goal that no evaluation at a point could refute."""
    sides = (problem.goal.lhs, problem.goal.rhs)
    if reading.ignored or not any(
        each.has(sympy.Limit, sympy.oo, sympy.Integral) for each in sides
    ):
        return None
    search = Search(moves, WORK[effort] // 2)
    for point, there in itertools.chain(
        itertools.islice(_points(problem, reading.claim), 8),
        [({}, problem)] if met else [],
    ):
        negation, reader = read(problem.goal.negated(), there.given, problem.integers)
        certificate = search_for(search, negation, reader)[0]
        if certificate is not None:
            where = f" at {', '.join(f'{k} = {v}' for k, v in point.items())}" if point else ""
            summary = f"the opposite is proved{where}: {as_text(negation.claim.goal)}"
            finding = _finding(Verdict.REFUTED, summary, negation, certificate)
            witnessed = point or not (
                problem.goal.free_symbols or any(each.has(sympy.Limit) for each in sides)
            )
            return replace(finding, witness=Witness(point) if witnessed else None)
    return None


def _points(problem: Problem, claim: Subgoal) -> Iterator[tuple[dict[str, str], Problem]]:
    """Yield simple values of the goal's variables at which the hypotheses can be met.

    Each comes with the problem whose hypotheses also fix those values.
    """
    symbols = sorted(problem.goal.free_symbols, key=str)
    rows = set()
    for sample in samples(claim) if symbols and claim.goal.op in SIGNS else ():
        if all(var(each.name) in sample for each in symbols):
            values = [as_fraction(sample[var(each.name)].mid()) for each in symbols]
            rows |= {tuple(x.limit_denominator(most) for x in values) for most in (1, 4, 100)}
    for row in sorted(rows, key=lambda r: (sum(abs(x.numerator) + x.denominator for x in r), r)):
        there = replace(problem, given=(*problem.given, *map(equal, symbols, row)))
        if has_point(there, GLANCE):
            yield {str(symbol): str(x) for symbol, x in zip(symbols, row, strict=True)}, there
