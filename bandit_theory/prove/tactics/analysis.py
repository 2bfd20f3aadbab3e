"""Tactics for limits, convergence and integrals."""

from collections.abc import Iterator

from bandit_theory.kernel.arithmetic.calculus import body_at, fresh
from bandit_theory.kernel.arithmetic.knowledge import knowledge
from bandit_theory.kernel.arithmetic.limits import converges, limit
from bandit_theory.kernel.arithmetic.series import UnknownSign
from bandit_theory.kernel.arithmetic.simplify import simplify
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal, between
from bandit_theory.kernel.arithmetic.terms import Term, var
from bandit_theory.kernel.rules.algebra import Cases, Cut
from bandit_theory.kernel.rules.analysis import Converges, TakeLimit
from bandit_theory.kernel.rules.integrals import Antiderivative, SplitIntegral
from bandit_theory.prove.tactics.cases import branch_test
from bandit_theory.prove.tactics.plans import Move, move
from bandit_theory.prove.tactics.primitives import antiderivative
from bandit_theory.prove.tactics.samples import is_plausible
from bandit_theory.prove.tactics.shapes import atoms, roots
from bandit_theory.prove.tactics.variable_ranges import is_defined


def _signs_of(subgoal: Subgoal, term: Term) -> Iterator[Move]:
    """Settle the sign of a parameter on which an expansion turns."""
    known = knowledge(subgoal)
    for fact in (Fact(term, ">"), Fact(-term, ">")):
        if not known.shows(fact.negated()):
            if is_plausible(subgoal.asking(fact)):
                yield move(Cut(fact), cost=0)
            yield move(Cases(fact), cost=0, final=True)
            return


def limits(subgoal: Subgoal) -> Iterator[Move]:
    for each in atoms(subgoal.goal.term, "limit")[:1]:
        try:
            limit(each, knowledge(subgoal))
        except UnknownSign as unknown:
            yield from _signs_of(subgoal, unknown.term)
        else:
            yield move(TakeLimit(each), cost=0, final=True)


def convergence(subgoal: Subgoal) -> Iterator[Move]:
    whole = subgoal.goal.term
    if subgoal.goal.op != "finite" or whole.op not in ("sum", "integral"):
        return
    if whole.op == "integral":
        yield move(Converges(), cost=0)
        yield from integrals(subgoal)
        return
    try:
        converges(whole, knowledge(subgoal))
    except UnknownSign as unknown:
        yield from _signs_of(subgoal, unknown.term)
    else:
        yield move(Converges(), cost=0)


def integrals(subgoal: Subgoal) -> Iterator[Move]:
    for each in atoms(subgoal.goal.term, "integral")[-1:]:
        x = var(fresh("x", subgoal.names))
        inside = knowledge(subgoal.given(*between(x, each.args[1], each.args[2], ">")))
        kinks = [
            branch_test(atom).term for atom in atoms(body_at(each, x), "if", "abs", "max", "min")
        ]
        for root in (root for kink in kinks for root in roots(kink, x)):
            proper = between(root, each.args[1], each.args[2], ">")
            if is_defined(subgoal, root) and all(map(knowledge(subgoal).shows, proper)):
                yield move(SplitIntegral(each, root), cost=0, final=True)
        primitive = antiderivative(simplify(body_at(each, x), inside), x, inside)
        if primitive is not None:
            yield move(Antiderivative(each, x.data, primitive), cost=0)
