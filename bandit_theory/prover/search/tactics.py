"""The order in which tactics are tried."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress

from bandit_theory.prover.kernel.sequents import SIGNS, Sequent
from bandit_theory.prover.kernel.terms import Rejected
from bandit_theory.prover.search import (
    analysis,
    cases,
    families,
    forms,
    induction,
    leaves,
    lemmas,
    line,
    series,
    slopes,
    variables,
)
from bandit_theory.prover.search.plans import PAID, Move
from bandit_theory.prover.search.samples import is_plausible
from bandit_theory.prover.search.shapes import atoms

Tactic = Callable[[Sequent], Iterable[Move]]

_PREPARING: tuple[Tactic, ...] = (
    variables.relevance,
    analysis.limits,
    forms.normalise,
    analysis.convergence,
    leaves.plain_equation,
    variables.equations,
)
_DECIDING: tuple[Tactic, ...] = (
    forms.identity,
    families.members,
    leaves.polynomial,
    analysis.integrals,
    families.align,
    forms.unroot,
    cases.branches,
    cases.powers,
    cases.thresholds,
    variables.linear_unknowns,
    series.closed_forms,
    series.shifts,
    lemmas.identities,
    families.tangents,
    families.termwise,
    families.bounded,
    families.rename,
    forms.strip,
    variables.roundings,
    variables.substitutions,
    lemmas.divergences,
    cases.edges,
    lemmas.combinatorial,
    forms.spell_out,
    induction.induction,
    line.bisection,
    slopes.monotone,
    slopes.turning_points,
    forms.reshape,
    line.contacts,
    line.pieces,
    cases.factors,
)
_PAID: tuple[Tactic, ...] = (
    series.comparisons,
    slopes.concave,
    variables.generalise,
    cases.signs,
    lemmas.estimates,
    leaves.last_resort,
)


def moves(sequent: Sequent, shaped: bool = False, library: bool = True) -> Iterator[Move]:
    """Yield the moves worth trying on a sequent, the cheapest and most promising first."""

    def offered(tactics: tuple[Tactic, ...]) -> Iterator[Move]:
        for tactic in tactics:
            barred = (shaped and tactic is forms.reshape) or (
                not library and tactic.__module__ == lemmas.__name__
            )
            with suppress(Rejected):
                yield from () if barred else tactic(sequent)

    yield from offered(_PREPARING)
    if (
        sequent.goal.op not in SIGNS
        or atoms(sequent.goal.term, "limit")
        or not is_plausible(sequent)
    ):
        return
    later: list[Move] = []
    for each in offered(_DECIDING):
        if each.final:
            yield from later
            later.clear()
        if each.cost:
            later.append(each)
        else:
            yield each
    yield PAID
    yield from sorted(later, key=lambda each: each.cost)
    yield from offered(_PAID)
