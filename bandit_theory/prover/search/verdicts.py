"""From a problem to a finding."""

import itertools
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import partial

import sympy

from bandit_theory.claims.findings import Effort, Evidence, Finding, Verdict, Witness
from bandit_theory.claims.hints import Hint
from bandit_theory.prover.formulas import as_text
from bandit_theory.prover.kernel.balls import as_fraction
from bandit_theory.prover.kernel.calculus import fresh
from bandit_theory.prover.kernel.checker import Certificate, check, replay, tasks
from bandit_theory.prover.kernel.knowledge import within
from bandit_theory.prover.kernel.sequents import FALSE, SIGNS, Every, Fact, Sequent
from bandit_theory.prover.kernel.terms import Rejected, var
from bandit_theory.prover.kernel.translate import Reader, Reading, read
from bandit_theory.prover.printing import cited_lemmas, proof_lines
from bandit_theory.prover.problem import Problem
from bandit_theory.prover.refute import refute
from bandit_theory.prover.search.engine import Search
from bandit_theory.prover.search.hints import hinted, require_known_lemmas
from bandit_theory.prover.search.hypotheses import can_be_met
from bandit_theory.prover.search.samples import samples
from bandit_theory.prover.search.shapes import family_names
from bandit_theory.prover.search.tactics import moves
from bandit_theory.symbolic.relations import Relation, equal

WORK = {Effort.QUICK: 800, Effort.STANDARD: 3000, Effort.DEEP: 20_000}
"""The search's budget. Each rule and each goal has a price, by its size."""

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
        met = can_be_met(reading.sequent, 25) or _has_witness(problem, 20_000)
        if not met and (clash := _clash(problem, effort)):
            return clash
        certificate, left = _search(search, reading, reader, problem.hints)
        if certificate is None:
            return _refutation(problem, reading, effort) or Finding(Verdict.UNDECIDED, left)
        if reading.ignored or not (
            met
            or _has_witness(problem, 100_000)
            or can_be_met(_without_theorems(reading.sequent), 150)
        ):
            doubt = "the claim follows from the hypotheses, but no point that meets them was found"
            return Finding(Verdict.UNDECIDED, doubt)
        return _finding(
            Verdict.PROVED, "proved for all values that meet the hypotheses", reading, certificate
        )
    except Rejected as fault:
        return Finding(Verdict.UNDECIDED, f"no proof was found: {fault}")
    except RecursionError:
        return Finding(Verdict.UNDECIDED, "no proof was found: the formula is nested too deeply")


def _has_witness(problem: Problem, work: int) -> bool:
    """Return whether a point meets the hypotheses: any such point refutes a false goal."""
    impossible = Problem(Relation(0, ">=", 1), problem.given, problem.integers)
    return refute(impossible, work=work, seed=0).verdict is Verdict.REFUTED


def _without_theorems(context: Sequent) -> Sequent:
    """Return the hypotheses but for those on each index that follow from the plain ones.

    No point can be tested against a hypothesis on infinitely many indices.
    """
    plain, index = replace(context, families=()), fresh("k", context.names)

    def follows(family: Every) -> bool:
        each = within(plain, index, *family.over.args[1:]).asking(family.at(var(index)))
        proof = None if family_names(family.over) else Search(moves, WORK[Effort.QUICK]).prove(each)
        return proof is not None and bool(replay(each, proof))

    return replace(context, families=tuple(each for each in context.families if not follows(each)))


def certify(
    problem: Problem, effort: Effort = Effort.STANDARD, *, library: bool = True
) -> Certificate | None:
    """Return a certificate for ``kernel.checker.check`` to replay, if the search finds one.

    >>> x = sympy.Symbol("x")
    >>> type(certify(Problem(Relation(x**2, ">=", 0))).proof.rule).__name__
    'Immediate'
    """
    search = Search(partial(moves, library=library), WORK[effort])
    return _search(search, *read(problem.goal, problem.given, problem.integers), problem.hints)[0]


def _search(
    search: Search, reading: Reading, reader: Reader, hints: Sequence[Hint] = ()
) -> tuple[Certificate | None, str]:
    """Return a certificate, or else what is left open."""
    conditions, claim = tasks(reading)
    proofs = []
    for condition in conditions:
        proof = search.prove(condition)
        if proof is None:
            return (
                None,
                f"it is not shown to be well posed, which needs {_stated(condition, claim)}",
            )
        proofs.append(proof)
    plan = hinted(claim, hints, reader)
    proof = search.prove(claim, plan)
    if proof is None and plan is not None and search.work > 0:
        proof = search.prove(claim)
    if proof is not None:
        return Certificate(tuple(proofs), proof), ""
    return None, _open_region(search, claim)


def _stated(sequent: Sequent, claim: Sequent) -> str:
    guards = [as_text(each) for each in sequent.facts if each not in claim.facts]
    return as_text(sequent.goal) + (f" where {' and '.join(guards)}" if guards else "")


def _open_region(search: Search, claim: Sequent) -> str:
    left, seen = claim, {claim}
    guards: list[Fact] = []
    while (smaller := search.remaining.get(left)) and smaller not in seen:
        guards += smaller.facts[-1:] if smaller.facts[:-1] == left.facts else ()
        left = smaller
        seen.add(left)
    if guards:
        return f"proved except where {' and '.join(map(as_text, guards))}, which is left open"
    region = " and ".join(as_text(each) for each in claim.facts[:6])
    more = " and the other hypotheses hold" if claim.facts[6:] or claim.families else ""
    return "no proof was found" + (f"; left open wherever {region}{more}" if region else "")


def _finding(verdict: Verdict, summary: str, reading: Reading, certificate: Certificate) -> Finding:
    conditions, claim = check(reading, certificate)
    lines, cited = proof_lines(conditions, claim), cited_lemmas(*conditions, claim)
    return Finding(verdict, summary, _SYMBOLIC, proof=lines, rests_on=cited)


def _clash(problem: Problem, effort: Effort) -> Finding | None:
    """Return a finding that names hypotheses which contradict each other, if some do."""

    def contradict(given: Sequence[Relation], work: int) -> Finding | None:
        reading, _ = read(Relation(0, ">=", 1), given, problem.integers)
        conditions, context = tasks(reading)
        proof = None if conditions else Search(moves, work).prove(context.asking(FALSE))
        if proof is None:
            return None
        checked = replay(context.asking(FALSE), proof)
        summary = f"no point meets these hypotheses: {'; '.join(map(str, given))}"
        lines = proof_lines((), checked)
        return Finding(
            Verdict.ILL_POSED, summary, _SYMBOLIC, proof=lines, rests_on=cited_lemmas(checked)
        )

    given: list[Relation] = list(problem.given)  # type: ignore[arg-type]
    found = contradict(given, WORK[effort] // 3)
    for each in list(given) if found and len(given) <= 12 else ():
        fewer = [other for other in given if other is not each]
        if smaller := contradict(fewer, WORK[Effort.QUICK] // 4):
            found, given = smaller, fewer
    return found


def _refutation(problem: Problem, reading: Reading, effort: Effort) -> Finding | None:
    """Prove the negation of a goal that no evaluation at a point could refute."""
    sides = (problem.goal.lhs, problem.goal.rhs)
    if reading.ignored or not any(
        each.has(sympy.Limit, sympy.oo, sympy.Integral) for each in sides
    ):
        return None
    search = Search(moves, WORK[effort] // 2)
    for point in _points(problem, reading):
        fixed = tuple(equal(symbol, value) for symbol, value in point.items())
        opposite = replace(problem, goal=problem.goal.negated(), given=problem.given + fixed)
        negation, reader = read(opposite.goal, opposite.given, opposite.integers)
        certificate = (
            _search(search, negation, reader)[0] if can_be_met(negation.sequent, 60) else None
        )
        if certificate is not None:
            where = f" at {', '.join(f'{k} = {v}' for k, v in point.items())}" if point else ""
            finding = _finding(
                Verdict.REFUTED,
                f"the opposite is proved{where}: {as_text(negation.sequent.goal)}",
                negation,
                certificate,
            )
            witnessed = point or not (
                problem.goal.free_symbols or any(each.has(sympy.Limit) for each in sides)
            )
            return replace(
                finding,
                witness=Witness({str(k): str(v) for k, v in point.items()}) if witnessed else None,
            )
    return None


def _points(problem: Problem, reading: Reading) -> Iterator[dict[sympy.Symbol, sympy.Rational]]:
    """Yield some simple values for the goal's variables, and last of all no values."""
    symbols = sorted(problem.goal.free_symbols, key=str)
    context = reading.sequent
    if symbols and context.goal.op in SIGNS:
        found = []
        for sample in samples(context):
            if all(var(each.name) in sample for each in symbols):
                values = [as_fraction(sample[var(each.name)].mid()) for each in symbols]
                found += [
                    tuple(each.limit_denominator(most) for each in values) for most in (1, 4, 100)
                ]
        simplest = sorted(
            set(found), key=lambda row: (sum(abs(v.numerator) + v.denominator for v in row), row)
        )
        rows = [dict(zip(symbols, map(sympy.Rational, row), strict=True)) for row in simplest]
        ranges = context.asking(FALSE)
        usable = (row for row in rows if can_be_met(_at(ranges, row), 10))
        yield from itertools.islice(usable, 8)
    yield {}


def _at(context: Sequent, point: dict[sympy.Symbol, sympy.Rational]) -> Sequent:
    return context.given(*(Fact(var(k.name) - Fraction(v.p, v.q), "==") for k, v in point.items()))
