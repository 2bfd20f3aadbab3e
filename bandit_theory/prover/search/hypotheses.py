"""Whether the hypotheses can be met: a claim that nothing meets is ill-posed, not proved."""

import itertools
from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import ctx

from bandit_theory.prover.kernel.balls import as_fraction
from bandit_theory.prover.kernel.calculus import body_at
from bandit_theory.prover.kernel.knowledge import knowledge
from bandit_theory.prover.kernel.sequents import FALSE, Fact, Sequent
from bandit_theory.prover.kernel.terms import (
    INFINITY,
    Rejected,
    Term,
    add,
    as_term,
    in_order,
    mul,
    rebuild,
    var,
)
from bandit_theory.prover.search.samples import draws, is_opaque, unknowns

MOST_MEMBERS = 40
PRECISION = 512


def can_be_met(sequent: Sequent, attempts: int) -> bool:
    """Return whether a point was found at which all hypotheses hold, to 77 digits if tight."""
    for ground in _grounded(sequent.asking(FALSE)):
        with suppress(Rejected):
            if all(_has_point(part, attempts) for part in _independent(ground)):
                return True
    return False


def _has_point(context: Sequent, attempts: int) -> bool:
    wanted = in_order(frozenset().union(*(unknowns(each.term) for each in context.facts)))
    with ctx.workprec(PRECISION):
        return any(True for _ in draws(context, wanted, attempts))


def _independent(context: Sequent) -> list[Sequent]:
    """Return the facts in groups that share no unknown."""
    groups: list[tuple[frozenset[Term], list[Fact]]] = []
    for fact in context.facts:
        mine = unknowns(fact.term)
        near = [each for each in groups if each[0] & mine]
        groups = [each for each in groups if not each[0] & mine]
        groups.append(
            (mine.union(*(u for u, _ in near)), [*(f for _, fs in near for f in fs), fact])
        )
    return [Sequent(FALSE, tuple(facts), context.integers) for _, facts in groups]


def _sizes(term: Term) -> frozenset[str]:
    """Return the variables that decide which members of a family a term holds."""
    own = (
        term.args
        if term.op == "member"
        else term.args[1:]
        if term.op in ("sum", "product") and is_opaque(term)
        else ()
    )
    found = frozenset().union(*(each.free for each in own), *map(_sizes, term.args))
    return frozenset(name for name in found if not name.startswith("#"))


def _grounded(context: Sequent) -> Iterator[Sequent]:
    """Yield the hypotheses for small families, with each member spelt out."""
    ends = [end for each in context.families for end in each.over.args[1:]]
    terms = [*context.terms, *(each.over for each in context.families)]
    names = sorted(frozenset().union(*map(_sizes, terms), *(each.free for each in ends)))
    if not names and not context.families:
        with suppress(Rejected):
            yield _spelt_out(context)
        return
    plain = Sequent(
        FALSE,
        tuple(f for f in context.facts if all(u.op == "var" for u in unknowns(f.term))),
        context.integers | {n for n in names if var(n) in ends},
    )
    ranges = knowledge(plain).ranges
    small = [Fact(max(ranges.of(var(name)).low, Fraction(0)) + 4 - var(name)) for name in names]  # type: ignore[operator]
    for trial in (plain.given(*small), plain):
        wanted = in_order(
            frozenset(map(var, names)).union(*(unknowns(f.term) for f in trial.facts))
        )
        with ctx.workprec(PRECISION):
            points = list(itertools.islice(draws(trial, wanted, 60), 20))
        values = [tuple(as_fraction(point[var(name)].mid()) for name in names) for point in points]
        for chosen in sorted(set(values), key=lambda each: sum(map(abs, each)))[:8]:
            with suppress(Rejected):
                yield _spelt_out(
                    context.replace(
                        {var(n): as_term(v) for n, v in zip(names, chosen, strict=True)}
                    )
                )


def _indices(total: Term) -> list[Term]:
    first, last = (knowledge(Sequent(FALSE)).ranges.of(end) for end in total.args[1:])
    if total.args[2] == INFINITY or first.low != first.high or last.low != last.high:
        raise Rejected("the ends are not known")
    if last.low - first.low > MOST_MEMBERS:
        raise Rejected("too many members")
    return [as_term(k) for k in range(int(first.low), int(last.low) + 1)]


def _unrolled(term: Term) -> Term:
    if term.op in ("sum", "product") and is_opaque(term) and term.args[2] != INFINITY:
        parts = [_unrolled(body_at(term, k)) for k in _indices(term)]
        return add(parts) if term.op == "sum" else mul(parts)
    return (
        term
        if term.op in ("sum", "product", "integral", "limit")
        else rebuild(term, map(_unrolled, term.args))
    )


def _spelt_out(context: Sequent) -> Sequent:
    each = [family.at(k) for family in context.families for k in _indices(family.over)]
    facts = [Fact(_unrolled(fact.term), fact.op) for fact in (*context.facts, *each)]
    return Sequent(FALSE, tuple(dict.fromkeys(facts)), context.integers)
