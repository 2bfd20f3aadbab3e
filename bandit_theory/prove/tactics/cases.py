"""Tactics that split a goal into cases."""

from collections.abc import Iterator

from bandit_theory.kernel.arithmetic.calculus import body_at, fresh
from bandit_theory.kernel.arithmetic.knowledge import knowledge
from bandit_theory.kernel.arithmetic.polynomials import factorisation
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal, between
from bandit_theory.kernel.arithmetic.terms import INFINITY, ONE, ZERO, Term, function, var
from bandit_theory.kernel.rules.algebra import Algebra, Cases, Cut
from bandit_theory.kernel.rules.sums import SplitRange
from bandit_theory.prove.tactics.plans import Move, move
from bandit_theory.prove.tactics.samples import is_plausible, samples, signs
from bandit_theory.prove.tactics.shapes import atoms, is_algebraic, linear, roots, stripped


def _branch_test(atom: Term) -> Fact:
    """Return the fact on which a function of two branches turns."""
    if atom.op == "if":
        return Fact(atom.args[0], atom.data)
    return Fact(atom.args[0] if atom.op == "abs" else atom.args[0] - atom.args[1])


def kinks(term: Term) -> list[Term]:
    """Return the terms at whose zeros a term changes its formula."""
    return [_branch_test(each).term for each in atoms(term, "if", "abs", "max", "min")]


def branches(subgoal: Subgoal) -> Iterator[Move]:
    """Split on a maximum, a minimum, an absolute value or a condition."""
    goal, known = subgoal.goal, knowledge(subgoal)
    found = atoms(goal.term, "if", "abs", "max", "min")
    for atom in found[::-1]:
        pair = linear(goal.term, atom) if atom.op in ("max", "min") and goal.op != "==" else None
        # One argument may do for all cases, and then no awkward condition is needed.
        if pair and known.sign(pair[0]) == (1 if atom.op == "max" else -1):
            for option in atom.args:
                stronger = goal.replace({atom: option})
                if is_plausible(subgoal.asking(stronger)):
                    yield move(Cut(stronger), Algebra(1), cost=0)
    found += [each for fact in subgoal.facts for each in atoms(fact.term, "if")]
    for atom in found[:1]:
        yield move(Cases(_branch_test(atom)), cost=0, final=True)


def _first_open(subgoal: Subgoal, facts: list[Fact]) -> Fact | None:
    known = knowledge(subgoal)
    found = next((f for f in facts if not known.shows(f) and not known.shows(f.negated())), None)
    return found and Fact(stripped(found.term, known, found.op)[1], found.op)


def powers(subgoal: Subgoal) -> Iterator[Move]:
    """Split off a base of zero, so that a power becomes an exponential."""
    term = subgoal.goal.term
    parts = (term, *(total.args[0] for total in atoms(term, "sum")))
    found = [each for part in parts for each in atoms(part, "power")]
    bases = [Fact(each.args[0], ">") for each in found if each.args[0].free <= term.free]
    if fact := _first_open(subgoal, bases):
        yield move(Cases(fact), cost=0, final=True)


def thresholds(subgoal: Subgoal) -> Iterator[Move]:
    """Split a sum's range at the index where its terms change their formula."""
    known, t = knowledge(subgoal), var(fresh("t", subgoal.names))
    for total in atoms(subgoal.goal.term, "sum"):
        _, first, last = total.args
        tests = [each for each in kinks(body_at(total, t)) if not atoms(each, "member")]
        for root in [root for test in tests for root in roots(test, t)]:
            whole = root if known.shows(Fact(root, "integer")) else function("floor", root)
            for middle in (whole, whole - 1):
                proper = between(middle, first, last if last == INFINITY else last - 1)
                if fact := _first_open(subgoal, list(proper)):
                    yield move(Cases(fact), cost=1)
                    return
                if all(map(known.shows, proper)):
                    yield move(SplitRange(total, middle), cost=0)
                    return


def edges(subgoal: Subgoal) -> Iterator[Move]:
    """Split off the edges at which kl or a binomial has another formula, or a root no slope."""
    term = subgoal.goal.term
    facts: list[Fact] = []
    for each in atoms(term, "kl"):
        facts += between(each.args[0], ZERO, ONE, ">")
    for each in atoms(term, "binomial"):
        facts += between(each.args[1], ZERO, each.args[0], ">")
    if fact := _first_open(subgoal, facts):
        yield move(Cases(fact), cost=0, final=True)
    bases = [each.args[0] for each in atoms(term, "pow") if each.data.denominator > 1]
    if len(term.free) > 1 and (fact := _first_open(subgoal, [Fact(b, ">") for b in bases])):
        yield move(Cases(fact), cost=1)


def factors(subgoal: Subgoal) -> Iterator[Move]:
    """Find the sign of one factor of a product, or split on it."""
    goal, known = subgoal.goal, knowledge(subgoal)
    parts = [part for part, count in factorisation(goal.term)[1] if known.sign(part) is None]
    if goal.op == "!=" and (seen := signs(goal.term, samples(subgoal))):
        for sign in (1, -1):
            if seen == {sign} or goal.term.height:
                yield move(Cut(Fact(goal.term * sign, ">")), Algebra(0), cost=0)
    if len(parts) < 2 or is_algebraic(goal.term):
        return
    for part in parts[:2]:
        seen = signs(part, samples(subgoal)) - {0}
        if len(seen) == 1 and not known.shows(Fact(part * min(seen))):
            yield move(Cut(Fact(part * min(seen), ">" if goal.op == ">" else ">=")))
        elif len(seen) == 2:
            yield move(Cases(Fact(part)))


def closed_ends(subgoal: Subgoal) -> Iterator[Move]:
    """Split off a variable's closed end, where a formula for a turning point may break down."""
    known = knowledge(subgoal)
    names = sorted(subgoal.goal.term.free)
    if len(names) > 1 and not is_algebraic(subgoal.goal.term):
        closed = [f for name in names for f in known.ranges.bounds(var(name)) if f.op == ">="]
        if fact := _first_open(subgoal, [Fact(each.term, ">") for each in closed]):
            yield move(Cases(fact), cost=2)
