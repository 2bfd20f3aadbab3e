"""What a sequent's facts make plain, and the rewriting of terms by it."""

from collections.abc import Iterable
from functools import lru_cache

from bandit_theory.prover.kernel.algebra import entails
from bandit_theory.prover.kernel.ranges import Ranges
from bandit_theory.prover.kernel.sequents import (
    FALSE,
    Condition,
    Every,
    Fact,
    Sequent,
    between,
    conditions,
)
from bandit_theory.prover.kernel.terms import Term, subterms, var


class Knowledge:
    """Decides easy facts: by ranges, and then by a short run of z3."""

    def __init__(self, context: Sequent) -> None:
        self.context = context
        self.ranges = Ranges(context.facts, context.integers)
        self._shown: dict[Fact, bool] = {}
        self.rewritten: dict[tuple[Term, bool], Term] = {}

    def shows(self, fact: Fact) -> bool:
        """Return whether the fact plainly holds wherever its term is defined."""
        if fact not in self._shown:
            self._shown[fact] = self.ranges.shows(fact) or (
                self._is_open(fact) and entails(self.ranges, fact, 1)
            )
        return self._shown[fact]

    def _is_open(self, fact: Fact) -> bool:
        """Return whether z3 may know more than the ranges. A wrong "no" only loses a proof."""
        if fact.term.op == "num" or fact.op in ("integer", "finite"):
            return False
        if self.ranges.shows(fact.negated()) or self.ranges.shows(Fact(-fact.term)):
            return False
        return fact.term.op != "var" or any(
            fact.term.data in each.term.free and (len(each.term.free) > 1 or each.term.size > 4)
            for each in self.ranges.facts
        )

    def sign(self, term: Term) -> int | None:
        """Return the sign of a term, if it is plainly always the same."""
        tests = ((1, Fact(term, ">")), (-1, Fact(-term, ">")), (0, Fact(term, "==")))
        for shows in (self.ranges.shows, self.shows):
            for sign, fact in tests:
                if shows(fact):
                    return sign
        return None

    def given(self, *facts: Fact) -> "Knowledge":
        return knowledge(self.context.given(*facts))


def knowledge(sequent: Sequent) -> Knowledge:
    """Return what a sequent's facts make plain."""
    return _knowledge(sequent.asking(FALSE))


_knowledge = lru_cache(maxsize=1 << 9)(Knowledge)


def at_index(sequent: Sequent, index: Term) -> Sequent:
    """Return the sequent with each family's fact at an index that is plainly in its range."""
    if not sequent.families:
        return sequent
    known = knowledge(sequent)

    def covers(family: Every) -> bool:
        needed = (Fact(index, "integer"), *between(index, family.over.args[1], family.over.args[2]))
        return all(map(known.shows, needed))

    return sequent.given(*(each.at(index) for each in sequent.families if covers(each)))


def within(sequent: Sequent, index: str, first: Term, last: Term) -> Sequent:
    """Return the sequent with a new integer between two ends, and what is known at that index."""
    return at_index(sequent.given(*between(var(index), first, last), integers=[index]), var(index))


def obligations(sequent: Sequent, needs: Iterable[Condition]) -> list[Sequent]:
    """Return the conditions as sequents, but for those that are immediate."""
    found = []
    for need in dict.fromkeys(needs):
        inner = sequent.given(*need.guards, integers=need.indices)
        for index in sorted(need.indices):
            inner = at_index(inner, var(index))
        if not knowledge(inner).ranges.shows(need.fact):
            found.append(inner.asking(need.fact))
    return found


def _holds_limit(term: Term) -> bool:
    return term.height > 0 and (term.op == "limit" or any(map(_holds_limit, term.args)))


def definedness(sequent: Sequent, *terms: Term) -> list[Sequent]:
    """Return what makes new terms defined, at the points of which a sequent speaks."""
    # A limit in the goal may be infinite, so it is never taken to be a real number.
    defined = frozenset(each for each in subterms(*sequent.terms) if not _holds_limit(each))
    taken = sequent.names.union(*(each.free for each in terms))
    needs = [need for each in terms for need in conditions(each, sequent.integers, taken, defined)]
    return obligations(sequent, needs)
