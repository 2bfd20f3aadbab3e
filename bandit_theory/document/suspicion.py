"""Suspects a line that fails, where one slip of the pen away there is a line that is proved.

The author knows things that were not read. So an inequality is suspect only if it also fails for
large counts, and for small and for large values, and if the corrected one is tight.
"""

from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import islice
from typing import Any

import sympy

from bandit_theory.document.domains import name_of, unknowns
from bandit_theory.document.questions import Answer
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import Goal, Sign, Step, as_problem, definedness
from bandit_theory.document.reasoning.leaves import sample_for
from bandit_theory.document.reasoning.normaliser import NotNormal
from bandit_theory.document.reasoning.outlines import shown
from bandit_theory.document.reasoning.prover import Prover
from bandit_theory.document.reasoning.sampling import Sample
from bandit_theory.document.reasoning.search import Plan
from bandit_theory.document.reasoning.steps import repeated
from bandit_theory.document.slips import corrections, echoing, is_copy
from bandit_theory.formula.families import Call
from bandit_theory.formula.optima import Optimum
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.substitute import on_sides
from bandit_theory.formula.tidy import tidy
from bandit_theory.refute.points import refute
from bandit_theory.verdicts.verdict import finding_on

_MOST_CORRECTIONS, _MOST_PROOFS, _MOST_STATES = 300, 2, 2
_WORK, _WITNESS_WORK, _PROOF_WORK = 20_000, 40_000, 80
_MOST_SEARCHES, _SEARCH_WORK, _MOST_ECHOES, _STRONG_ECHO = 10, 28, 2, 2
_TIGHT, _LARGE = 0.1, 200


@dataclass
class _Remainder:
    """What some steps leave of a line, and points that meet all that is known of it."""

    prover: Prover
    goal: Goal
    path: tuple[Step, ...]

    @cached_property
    def _known(self) -> tuple[Sample, Any]:
        return self.prover.search.offers(self.goal, 2)

    @cached_property
    def _points(self) -> Any:
        return self._known[0].alive

    def holds_once(self, corrected: Goal) -> bool:
        """Return whether the same steps seem to prove a corrected line, with nothing to spare."""
        left: Goal | None = corrected
        for step in self.path:
            left = repeated(left, step)
        if left is None:
            return False
        claim, sample = left.claim, self._known[0]
        holds = self._points & sample.meets(claim)
        if not holds.any() or (self._points & sample.meets(claim, negated=True)).any():
            return False
        slack, before = (sample.of(each.value)[0] for each in (claim, self.goal.claim))
        return claim.op == "==" or bool((holds & (slack < _TIGHT * (slack - before))).any())

    def is_tight(self, corrected: Goal) -> bool:
        """Return whether a corrected goal can have little to spare, beside what the change adds."""
        slack, before = corrected.claim.value, self.goal.claim.value
        # A sum that only the line has would count as any number, and so as far off.
        if any(x.sort == terms.BINDER and x not in slack.visible for x in before.visible):
            return False
        sample, _ = self.prover.search.offers(corrected, 2)
        gap = Sign(slack - before - slack * terms.number(int(1 / _TIGHT)), ">")
        return bool(sample.alive.any()) and sample.restrict(gap)

    def fails_widely(self, echo: int = 0) -> bool:
        sample, offers = self._known
        usual = {x.holds.value.atoms[0] for x in offers if x.condition}
        stated = {x for each in offers if not each.condition for x in each.holds.value.atoms}
        counts = sorted(usual & sample.integers)
        regimes = [[Sign(x.poly - terms.number(_LARGE), ">=")] for x in counts]
        below = [Sign(terms.ONE - x.poly, ">") for x in sorted(usual - sample.integers - stated)]
        chances = {x.holds for x in offers}
        above = [Sign(-x.value, ">=") for x in below if x not in chances]
        regimes += [below] if echo >= _STRONG_ECHO else [below, above]
        for regime in () if self.goal.claim.op == "==" else regimes:
            signs = [*regime, self.goal.claim.opposite, *(each.holds for each in offers)]
            if not all(map(sample_for(self.goal, offers).restrict, signs)):
                return False
        return True

    def counterexample(self) -> Answer | None:
        sample, offers = self._known
        totals = (x for x in self.goal.claim.value.visible if x.sort == terms.BINDER)
        if any(all(y.is_symbol or y == x or not y.is_opaque for y in x.below) for x in totals):
            # Such a sum has a value of its own.
            return None
        if any(x.is_symbol and x.head in ("pi", "e") for x in self.goal.claim.value.visible):
            # The paper has its own π, but this one may be the constant.
            return None
        # The equations are met by putting in the values that they give.
        if sample.rules_out(self.goal.claim.opposite):
            return None
        claim = Sign(sample.reduced(self.goal.claim.value), self.goal.claim.op)
        given = (x for x in sample.signs if x.op != "==" or sample.meets(x, negated=True).any())
        problem = as_problem(claim, [*given, *definedness(claim.value)], sample.integers)
        found = refute(problem, work=_WITNESS_WORK)
        if not (found and found.found.sides):
            return None
        sources = (x.source for x in (*self.path, *offers))
        summary = f"It comes down to {claim}. {finding_on(problem, found).summary}"
        used = tuple(dict.fromkeys(filter(None, sources)))
        return Answer("suspect", summary, "", used, (), dict(found.found.values))


def repair(prover: Prover) -> str | None:
    """Return a correction of a line that is known to be false."""
    return next((text for text, _ in _repairs(prover, _remainders(prover))), None)


def suspicion(prover: Prover) -> Answer | None:
    if prover.line.question.hedge or not prover.search.visited:
        return None
    near = [x for x in _remainders(prover) if _is_balanced(x) and x.fails_widely()]
    for text, remainder in _repairs(prover, near):
        if found := remainder.counterexample():
            return replace(found, repair=text)
    return None


def misplaced(line: Relation) -> Answer | None:
    """Suspect an argmin that is taken from values of the function that it minimises."""
    for total in sympy.Tuple(line.lhs, line.rhs).atoms(sympy.Add):
        for term in total.args:
            place = term.as_coeff_Mul()[1]
            if not (isinstance(place, Optimum) and type(place).__name__.startswith("Arg")):
                continue
            calls = place.guarded[0].atoms(Call)
            functions = {x.family for x in calls if place.variables[-1] in x.args}
            values = (x for each in total.args if each != term for x in each.atoms(Call))
            if any(x.family in functions and x not in calls for x in values):
                kind = "max" if place.sign > 0 else "min"
                summary = f"{shown(place)} is a place, and is set against values of its objective."
                return Answer("suspect", summary, repair=f"Write {kind} in place of arg{kind}.")
    return None


def _remainders(prover: Prover) -> list[_Remainder]:
    """Return the line, and the smallest goals that the failed search for a proof came to."""
    start, reached = prover.search.visited[:1], prover.search.visited[1:]
    reached = [each for each in reached if all(x.cost == 1 for x in each[1])]
    reached.sort(key=lambda each: each[0].claim.value.size * 1.2 ** len(each[1]))
    return [_Remainder(prover, *each) for each in (*start, *reached[:_MOST_STATES])]


def _is_balanced(remainder: _Remainder) -> bool:
    """Return whether the sides speak of the same quantities, so that one slip could part them."""
    line = remainder.prover.line
    used = {each.source for each in remainder.path}
    linking = (x for x in line.laws if x.source in used or x.holds.op != "==")
    tied = (names for x in linking if len(names := _names(x.holds.value)) > 1 or x.source in used)
    sides = (line.relation.lhs, line.relation.rhs)
    left, right = ({name_of(x) for x in unknowns(each)} for each in sides)
    stray = (left ^ right).difference(*tied) & _names(remainder.goal.claim.value)
    # Two norms of one vector bound each other, though each counts as one number here.
    kinds = {x.args[1] for x in remainder.goal.claim.value.visible if x.head == "norm"}
    if len(kinds) > 1 and line.relation.op != "==":
        return False
    # A name that is written twice may cancel.
    counts = Counter(name_of(x) for each in sides for x in unknowns(each))
    stray = {x for x in stray if counts[x] != 2} if left & right else stray
    most = (1 + (line.relation.op == "==")) * bool(left & right)
    return len(stray) <= most and all(each.isalpha() for each in stray)


def _names(value: terms.Poly) -> set[str]:
    named = (x for x in value.below if x.sort in (terms.NAME, terms.CALL))
    return {x.head for x in named if "bound" not in x.kinds and x.head[0] not in "#∞"}


def _repairs(prover: Prover, near: list[_Remainder]) -> Iterator[tuple[str, _Remainder]]:
    proofs: dict[Relation, object] = {}
    for how, relation, remainder in _likely(prover, near):
        if not is_copy(relation) and relation not in proofs:
            if len(proofs) == _MOST_PROOFS:
                return
            prover.search.work = _PROOF_WORK
            proofs[relation] = prover.proof(relation)
        if proofs.get(relation):
            yield f"It is proved with {how}: {shown(on_sides(relation, tidy))}", remainder


def _likely(prover: Prover, near: list[_Remainder]) -> Iterator[tuple[str, Relation, _Remainder]]:
    """Yield the corrections that the line's own steps seem to prove, and then those others do."""
    line, work = prover.line, _WORK
    others: list[tuple[int, str, Relation, Goal]] = []
    is_equation, echo = line.relation.op == "==", echoing(line.relation, line.stated)
    found = islice(corrections(line.relation), _MOST_CORRECTIONS)
    start = prover.search.visited[0][0]
    cost = sum(start.claim.value.size * (len(x.path) + 1) for x in near) // 3 + 1
    for gain, how, relation in sorted(((echo(y), x, y) for x, y in found), key=lambda x: -x[0]):
        if (work := work - cost) < 0 or not (near or (gain > 0 and len(others) < _MOST_ECHOES)):
            break
        with suppress(NotNormal):
            goal = Goal(line.sign(relation))
            # An inequality that a change makes an identity bounds one of its terms by another.
            if not (is_equation or goal.claim.value or _is_numeric(line.relation, prover)):
                continue
            if remainder := next((x for x in near if x.holds_once(goal)), None):
                yield from ((how, relation, x) for x in (remainder, *near * is_equation))
            elif gain >= 0 and goal != start:
                others.append((gain, how, relation, goal))
    left = _PROOF_WORK + _SEARCH_WORK
    for gain, how, relation, goal in others[:_MOST_SEARCHES]:
        prover.search.work = share = min(left, _SEARCH_WORK * (1 + min(gain, 2)) // 2)
        plan = prover.search.plan(goal)
        left -= share - prover.search.work
        if plan:
            remainder = _along(plan, prover)
            # That one change makes it a named inequality is as telling as that it makes it tight.
            is_telling = any(x.reason for x in plan.leaf.used)
            is_tight = len(remainder.path) == len(plan.path) and (
                (gain > 0 and any(x.source for x in plan.leaf.used))
                or remainder.is_tight(plan.leaf.goal)
            )
            if is_equation or ((is_telling or is_tight) and remainder.fails_widely(gain)):
                yield from ((how, relation, x) for x in (remainder, *near[-1:]))


def _is_numeric(line: Relation, prover: Prover) -> bool:
    """Return whether the two sides have the same unknowns, so that only arithmetic parts them."""
    sides = (prover.line.sign(Relation(x, "==", 0)).value for x in (line.lhs, line.rhs))
    left, right = ({x for x in each.visible if x.is_opaque} for each in sides)
    return left == right


def _along(plan: Plan, prover: Prover) -> _Remainder:
    """Return what the steps that prove a correction leave of the line, as far as they apply."""
    goal, path = prover.search.visited[0][0], list[Step]()
    for step in plan.path:
        if not (left := repeated(goal, step)) or not left.claim.value:
            break
        goal, path = left, [*path, step]
    return _Remainder(prover, goal, tuple(path))
