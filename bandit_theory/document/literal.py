"""Checks a line as an ordinary claim, with its sums and expectations open to the prover.

That reaches Jensen's inequality, closed forms and orders of growth, and gives counterexamples to
the line itself. It is slow, and needs every term to be understood.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import islice
from typing import Any

import sympy
from sympy.concrete.expr_with_limits import ExprWithLimits

from bandit_theory.claims.findings import Effort, Finding, Verdict
from bandit_theory.claims.reading import Reading, read_claim
from bandit_theory.claims.spaces import Unsupported, in_sums
from bandit_theory.document import plain
from bandit_theory.document.domains import Domain, name_of, unknowns, usual_domains
from bandit_theory.document.questions import Answer, Fact, Question
from bandit_theory.document.reasoning.leaves import WORK_SHARE
from bandit_theory.document.slips import corrections, is_copy, remainder
from bandit_theory.formula.glossary import Glossary, is_unread
from bandit_theory.formula.orders import is_about_growth
from bandit_theory.formula.printing import as_text
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.spaces import Average, Inner, Norm
from bandit_theory.logic.propositions import FALSE
from bandit_theory.logic.sequents import Problem
from bandit_theory.prove.certificates import WORK, Unproved, by_arithmetic
from bandit_theory.refute.points import seems_false
from bandit_theory.runtime.errors import InputError
from bandit_theory.verdicts.decide import decide
from bandit_theory.verdicts.verdict import finding_on

_GLANCE, _LOOK = 1_500, 8_000
_MOST_CORRECTIONS, _MOST_PROOFS, _DEEPEST = 30, 2, 2
_COMPOSITE = (ExprWithLimits, sympy.Limit, sympy.Derivative, sympy.Subs, Average, Inner, Norm)
_SHAPE = re.compile("convex|concave|creasing")


@dataclass(frozen=True)
class _Attempt:
    """The facts and the usual domains under which a line is tried."""

    facts: tuple[Fact, ...]
    domains: tuple[Domain, ...] = ()


@lru_cache(maxsize=1 << 9)
def _read(claim: str, facts: tuple[str, ...], glossary: Glossary, widely: bool = False) -> Reading:
    limits = [each for each in facts if " -> " in each]
    given = [each for each in facts if each not in limits]
    return read_claim(claim, given, standing=limits, glossary=glossary, widely=widely)


def _text(fact: Fact) -> str:
    """Return a fact with its conditions, if those are ranges. The reader then knows its kinds."""
    ranged = [plain.free_names(plain.sides(each)[0]) for each in fact.conditions]
    if not all(each and each <= fact.variables for each in ranged):
        return ""
    letters = sorted(each for each in fact.every_variable if each.isalpha())
    where = ", ".join(fact.conditions) or f"all {', '.join(letters)}"
    return f"{fact.text} for {where}" if fact.conditions or letters else fact.text


class Literal:
    def __init__(self, question: Question, effort: Effort) -> None:
        self.question, self.effort = question, effort
        self.bare = _read(question.claim, (), question.glossary)
        self.goal: Relation = self.bare.problems[0].goal
        if self.bare.problems[1:]:
            raise InputError("it states several relations at once")
        self.everything = (*question.hypotheses, *question.premises)
        self.usable = tuple(filter(self._is_usable, self.everything))
        self.ranges = tuple(
            x
            for x in question.hypotheses
            if x in self.usable and plain.sides(x.text)[1] != "==" and "⟦" not in x.text
        )
        self.is_growth = is_about_growth(self.goal)

    def _is_usable(self, fact: Fact) -> bool:
        """The claim's reader takes a fact to hold at each outcome, and each index that is free."""
        claim = self.question.claim
        loose = {x for x in plain.free_names(fact.text) - plain.free_names(claim) if not x[1:]}
        loose = {x for x in loose if re.search(rf"_\{{[^{{}}]*\b{x}\b|\({x}\)", fact.text)}
        is_sure = fact.is_sure or not composites(sympy.Tuple(self.goal.lhs, self.goal.rhs))
        return is_sure and loose <= fact.every_variable and not fact.guards and bool(_text(fact))

    def _reading(self, facts: Sequence[Fact], *, widely: bool = False) -> Reading:
        texts = (*map(_text, facts), *self.question.perhaps * widely)
        return _read(self.question.claim, texts, self.question.glossary, widely)

    def _problem(self, attempt: _Attempt, *, widely: bool = False) -> Problem:
        problem: Any = self._reading(attempt.facts, widely=widely).problems[0]
        given: Any = (*problem.given, *(x for each in attempt.domains for x in each.given))
        integers = problem.integers.union(*(each.integers for each in attempt.domains))
        goal = problem.goal if widely or self.is_growth else remainder(problem.goal, composites)
        return Problem(goal, tuple(dict.fromkeys(given)), integers)

    def _with_domains(
        self, facts: tuple[Fact, ...], *, widely: bool = False, **how: Any
    ) -> _Attempt:
        problem, stated = (
            self._problem(_Attempt(each), widely=widely)
            for each in (facts, tuple(x for x in facts if x in self.question.hypotheses))
        )
        equations = [x for x in problem.given if isinstance(x, Relation) and x.op == "=="]
        relations = [problem.goal, *equations]
        # A name whose value another line gives cannot also be made small or large.
        known = problem if widely else stated
        reals = self.question.reals
        return _Attempt(
            facts, (*usual_domains(relations, known.given, problem.integers, reals, **how),)
        )

    def _theorem(self, attempt: _Attempt) -> Finding | None:
        with suppress(InputError):
            return _theorem(self._problem(attempt), self.effort)
        return None

    def proof(self) -> Answer | None:
        """Return the first proof that is found, with only the usual domains that it needs."""
        for attempt in filter(None, map(self._plausible, self._choices())):
            if not (finding := self._theorem(attempt)):
                continue
            for spare in dict.fromkeys([attempt.domains, *zip(attempt.domains)]):
                fewer = replace(
                    attempt, domains=tuple(x for x in attempt.domains if x not in spare)
                )
                if fewer != attempt and (found := self._theorem(fewer)):
                    attempt, finding = fewer, found
            stated = _Attempt(self.question.hypotheses)
            is_met = not attempt.domains or self._can_be_met(
                replace(stated, domains=attempt.domains)
            )
            if not is_met and self._can_be_met(stated):
                continue
            conditions = tuple(each.text for each in attempt.domains)
            return Answer.holding(attempt.facts, conditions, finding.proof)
        return None

    def _choices(self) -> list[tuple[Fact, ...]]:
        """Return the facts worth trying, if the prover can see more than the outline showed."""
        rest, question = remainder(self.goal, composites), self.question
        if question.has_dual and "norm(" in question.claim:
            return []
        # The claim's reader takes matrices to commute, and may take a defined name for a constant.
        defined = (
            plain.free_names(plain.sides(x.text)[0])
            for x in question.hypotheses
            if " == " in x.text
        )
        constants = {plain.stem(each) for each in self.bare.constant}
        if question.glossary.matrices or any(constants & {*map(plain.stem, x)} for x in defined):
            return []
        has_shape = any(_SHAPE.search(each.text) for each in self.question.hypotheses)
        if not (self.is_growth or has_shape or composites(rest.lhs) != composites(rest.rhs)):
            return []
        # A family that only one side has can seldom be bounded, unless some fact speaks of it.
        stray = _families(rest.lhs) ^ _families(rest.rhs)
        if self.is_growth:
            stray |= {plain.stem(x.name) for x in rest.lhs.free_symbols - rest.rhs.free_symbols}
        elif _depth(sympy.Tuple(rest.lhs, rest.rhs)) > _DEEPEST:
            return []
        about = {x: {*map(plain.stem, plain.free_names(x.text))} for x in self.everything}
        telling = [x for x in self.usable if x not in self.ranges and stray & about[x]][:2]
        told = set().union(*(about[each] for each in (*self.ranges, *telling)))
        if not stray <= told or any(map(is_unread, map(name_of, unknowns(rest.lhs + rest.rhs)))):
            return []
        values = (x for x in self.usable if x in question.hypotheses and " == " in x.text)
        chosen = [x for x in values if self.is_growth and plain.sides(x.text)[0] in told]
        return [tuple(dict.fromkeys([*self.ranges, *telling, *chosen]))]

    def _can_be_met(self, attempt: _Attempt) -> bool:
        for facts in (attempt.facts, self.ranges):
            with suppress(InputError):
                problem = self._problem(replace(attempt, facts=facts))
                return _seems_false(replace(problem, goal=FALSE), _LOOK)
        return False

    def _plausible(self, facts: tuple[Fact, ...]) -> _Attempt | None:
        """Return the facts with usual domains under which a quick search finds no failure."""
        with suppress(InputError):
            for least in (1, 2) if re.search(r"\b(log|ln)\b|/", self.question.claim) else (1,):
                attempt = self._with_domains(facts, least_count=least)
                if not _seems_false(self._problem(attempt), _LOOK):
                    return attempt
        return None

    def fault(self) -> Answer | None:
        """Return a counterexample that meets all that was read, as ``refuted`` or ``undecided``."""
        question = self.question
        if question.doubt or not all(map(_text, self.everything)):
            return None
        if not (question.is_closed or self._is_balanced()):
            return None
        try:
            reading = self._reading(self.everything, widely=True)
            usual, *others = (
                self._with_domains(self.everything, widely=True, least_count=2, others=each)
                for each in ("positive", "small", "large")
            )
        except InputError:
            return None
        if reading.doubts or reading.dropped:
            return None
        free = (
            x
            for x in unknowns(sympy.Tuple(self.goal.lhs, self.goal.rhs))
            if x in self.goal.free_symbols or not x.is_Symbol
        )
        is_known = {plain.stem(name_of(each)) for each in free} <= question.introduced
        is_closed = question.is_closed and is_known and not reading.unread
        searched = (self._problem(each, widely=True) for each in dict.fromkeys([usual, *others]))
        if not is_closed and not (
            not question.hedge
            and self._is_balanced()
            and all(_seems_false(each, _LOOK) for each in searched)
        ):
            return None
        finding = decide(self._problem(usual, widely=True), effort=self.effort)
        if finding.verdict is not Verdict.REFUTED:
            return None
        witness = dict(finding.witness.values) if finding.witness else {}
        verdict = "refuted" if is_closed else "undecided"
        return Answer(verdict, finding.summary, "", self.everything, (), witness)

    def repair(self) -> str | None:
        problem = self._problem(self._with_domains(self.usable))
        likely = (
            (how, line)
            for how, line in islice(corrections(problem.goal), _MOST_CORRECTIONS)
            if not (self.is_growth or _seems_false(replace(problem, goal=line), _GLANCE))
            if not is_copy(line)
        )
        for how, line in islice(likely, _MOST_PROOFS):
            if _theorem(replace(problem, goal=line), self.effort):
                return f"It is proved with {how}: {as_text(line)}"
        return None

    def _is_balanced(self) -> bool:
        """Return whether the sides have other sums, but speak of the same quantities."""
        linking = (x for each in self.everything if len(x := plain.free_names(each.text)) > 1)
        tied = {plain.stem(name) for names in linking for name in names}
        sides = (self.goal.lhs, self.goal.rhs)
        left, right = (
            {x for x in unknowns(y) if plain.stem(name_of(x)) not in tied} for y in sides
        )
        is_lone = sides[0] in left or sides[1] in right
        differs = composites(sides[0]) != composites(sides[1])
        is_deep = _depth(sympy.Tuple(*sides)) > _DEEPEST
        return differs and left == right and not (is_lone or is_deep or self.bare.unread)


@lru_cache(maxsize=1 << 9)
def _theorem(problem: Problem, effort: Effort) -> Finding | None:
    if is_about_growth(problem.goal, *problem.given):
        finding = decide(problem, effort=effort)
        return finding if finding.verdict is Verdict.PROVED else None
    if _seems_false(problem, _LOOK) or not _seems_false(replace(problem, goal=FALSE), _LOOK):
        return None
    with suppress(Unproved, Unsupported):
        problem = in_sums(problem).problem
        return finding_on(problem, by_arithmetic(problem, WORK[effort] // WORK_SHARE))
    return None


@lru_cache(maxsize=1 << 10)
def _seems_false(problem: Problem, work: int) -> bool:
    if is_about_growth(problem.goal, *problem.given):
        return False
    with suppress(Unsupported):
        return seems_false(in_sums(problem).problem, work)
    return False


def _families(side: sympy.Expr) -> set[str]:
    return {plain.stem(name_of(each)) for each in unknowns(side) if not each.is_Symbol}


def _depth(formula: sympy.Basic) -> int:
    own = (
        len(formula.limits)
        if isinstance(formula, ExprWithLimits)
        else isinstance(formula, _COMPOSITE)
    )
    return own + max(map(_depth, formula.args), default=0)


def composites(formula: sympy.Basic) -> set[sympy.Basic]:
    """Return the outermost terms about which the prover knows more than that they are numbers."""
    if isinstance(formula, _COMPOSITE):
        return {formula}
    return set().union(*map(composites, formula.args))
