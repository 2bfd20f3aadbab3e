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
    lemmas,
    line,
    series,
    slopes,
    variables,
)
from bandit_theory.prover.search.plans import Move
from bandit_theory.prover.search.samples import is_plausible

Tactic = Callable[[Sequent], Iterable[Move]]

_PREPARING: tuple[Tactic, ...] = (
    analysis.limits,
    analysis.convergence,
    forms.normalise,
    variables.equations,
)
_DECIDING: tuple[Tactic, ...] = (
    forms.identity,
    forms.polynomial,
    families.members,
    analysis.integrals,
    families.align,
    cases.branches,
    variables.linear_unknowns,
    series.closed_forms,
    lemmas.identities,
    families.termwise,
    families.bounded,
    families.rename,
    cases.powers,
    forms.strip,
    variables.roundings,
    variables.substitutions,
    lemmas.combinatorial,
    forms.spell_out,
    induction.induction,
    series.comparisons,
    families.tangents,
    line.bisection,
    forms.reshape,
    slopes.monotone,
    slopes.turning_points,
    line.pieces,
    cases.edges,
    cases.factors,
    slopes.concave,
    variables.generalise,
    cases.signs,
    lemmas.estimates,
    forms.last_resort,
)


def moves(sequent: Sequent, library: bool = True) -> Iterator[Move]:
    """Yield the moves worth trying on a sequent, the cheapest and most promising first."""
    for tactic in _PREPARING:
        with suppress(Rejected):
            yield from tactic(sequent)
    if sequent.goal.op not in SIGNS or not is_plausible(sequent):
        return
    for tactic in _DECIDING:
        if library or tactic.__module__ != lemmas.__name__:
            with suppress(Rejected):
                yield from tactic(sequent)
