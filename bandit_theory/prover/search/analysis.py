"""Tactics for limits, convergence and integrals."""

from collections.abc import Iterator

from bandit_theory.prover.kernel.calculus import body_at, fresh
from bandit_theory.prover.kernel.knowledge import knowledge
from bandit_theory.prover.kernel.limits import converges, limit
from bandit_theory.prover.kernel.rules.analysis import Converges, TakeLimit
from bandit_theory.prover.kernel.rules.integrals import Antiderivative, SplitIntegral
from bandit_theory.prover.kernel.rules.logic import Cases, Cut
from bandit_theory.prover.kernel.sequents import Fact, Sequent, between
from bandit_theory.prover.kernel.series import UnknownSign
from bandit_theory.prover.kernel.simplify import simplify
from bandit_theory.prover.kernel.terms import Term, var
from bandit_theory.prover.search.cases import branch_test
from bandit_theory.prover.search.plans import Move, move
from bandit_theory.prover.search.primitives import antiderivative
from bandit_theory.prover.search.samples import is_plausible
from bandit_theory.prover.search.shapes import atoms, roots
from bandit_theory.prover.search.spans import is_defined


def _signs_of(sequent: Sequent, term: Term) -> Iterator[Move]:
    """Settle the sign of a parameter on which an expansion turns."""
    known = knowledge(sequent)
    for fact in (Fact(term, ">"), Fact(-term, ">")):
        if not known.shows(fact.negated()):
            if is_plausible(sequent.asking(fact)):
                yield move(Cut(fact), cost=0)
            yield move(Cases(fact), cost=0, final=True)
            return


def limits(sequent: Sequent) -> Iterator[Move]:
    for each in atoms(sequent.goal.term, "limit")[:1]:
        try:
            limit(each, knowledge(sequent))
        except UnknownSign as unknown:
            yield from _signs_of(sequent, unknown.term)
        else:
            yield move(TakeLimit(each), cost=0, final=True)


def convergence(sequent: Sequent) -> Iterator[Move]:
    whole = sequent.goal.term
    if sequent.goal.op != "finite" or whole.op not in ("sum", "integral"):
        return
    if whole.op == "integral":
        yield move(Converges(), cost=0)
        yield from integrals(sequent)
        return
    try:
        converges(whole, knowledge(sequent))
    except UnknownSign as unknown:
        yield from _signs_of(sequent, unknown.term)
    else:
        yield move(Converges(), cost=0)


def integrals(sequent: Sequent) -> Iterator[Move]:
    for each in atoms(sequent.goal.term, "integral")[-1:]:
        x = var(fresh("x", sequent.names))
        inside = knowledge(sequent.given(*between(x, each.args[1], each.args[2], ">")))
        kinks = [
            branch_test(atom).term for atom in atoms(body_at(each, x), "if", "abs", "max", "min")
        ]
        for root in (root for kink in kinks for root in roots(kink, x)):
            proper = between(root, each.args[1], each.args[2], ">")
            if is_defined(sequent, root) and all(map(knowledge(sequent).shows, proper)):
                yield move(SplitIntegral(each, root), cost=0, final=True)
        primitive = antiderivative(simplify(body_at(each, x), inside), x, inside)
        if primitive is not None:
            yield move(Antiderivative(each, x.data, primitive), cost=0)
