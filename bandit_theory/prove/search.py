"""Iterative deepening over the tactics' moves, within a budget of counted work."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from bandit_theory.kernel.arithmetic.subgoals import Subgoal
from bandit_theory.kernel.arithmetic.terms import Rejected
from bandit_theory.kernel.checker import Proof
from bandit_theory.kernel.rules.algebra import Algebra, Cases, Divide, Immediate, Simplify
from bandit_theory.kernel.rules.base import Premises, Rule
from bandit_theory.kernel.rules.bisection import Bisect
from bandit_theory.prove.tactics.plans import PAID, Move, Plan
from bandit_theory.prove.tactics.samples import is_plausible

DEPTHS = (0, 1, 2, 3, 4, 6)
MOST_NESTED = 48
LARGEST_GOAL = 2500


class OutOfWork(Exception):
    """The budget is spent."""


def _price(rule: Rule, subgoal: Subgoal) -> int:
    size = sum(each.size for each in subgoal.terms)
    if isinstance(rule, Algebra):
        return (6, 8, 10, 120)[rule.level] + size // 20
    return rule.boxes // 40 + 5 if isinstance(rule, Bisect) else 1 + size // 80


@dataclass
class _Options:
    """A subgoal's moves, generated as they are needed and kept for the next, deeper pass."""

    source: Iterator[Move]
    moves: list[Move] = field(default_factory=list)

    def __iter__(self) -> Iterator[Move]:
        yield from list(self.moves)
        for each in self.source:
            self.moves.append(each)
            yield each


class Search:
    """One search, with what it has learnt so far."""

    def __init__(self, tactics: Callable[[Subgoal, bool], Iterable[Move]], work: int) -> None:
        self.tactics, self.work = tactics, work
        self.remaining: dict[Subgoal, Subgoal] = {}
        """For a subgoal, a smaller case of it whose proof would have been enough."""
        self._proved: dict[Subgoal, Proof] = {}
        self._failed: dict[tuple[Subgoal, bool], int] = {}
        self._options: dict[tuple[Subgoal, bool], _Options] = {}
        self._premises: dict[tuple[Rule, Subgoal], Premises | None] = {}
        self._active: set[Subgoal] = set()

    def prove(
        self, subgoal: Subgoal, plan: Plan | None = None, depths: Iterable[int] = DEPTHS
    ) -> Proof | None:
        """Return a proof, which starts as the plan says if there is one."""
        try:
            for depth in depths:
                if proof := self._follow(plan, subgoal, depth):
                    return proof
        except OutOfWork:
            self._active.clear()
        return None

    def _spend(self, amount: int) -> None:
        self.work -= amount
        if self.work < 0:
            raise OutOfWork

    def _solve(self, subgoal: Subgoal, depth: int, shaped: bool) -> Proof | None:
        if subgoal in self._proved:
            return self._proved[subgoal]
        if self._failed.get((subgoal, shaped), -1) >= depth or subgoal in self._active:
            return None
        if len(self._active) > MOST_NESTED or subgoal.goal.term.size > LARGEST_GOAL:
            return None
        self._active.add(subgoal)
        proof = self._follow(Plan(Immediate()), subgoal, depth) or self._explore(
            subgoal, depth, shaped
        )
        self._active.remove(subgoal)
        if proof:
            self._proved[subgoal] = proof
        else:
            self._failed[subgoal, shaped] = depth
        return proof

    def _explore(self, subgoal: Subgoal, depth: int, shaped: bool) -> Proof | None:
        if (subgoal, shaped) not in self._options:
            self._spend(
                4 + sum(each.size for each in subgoal.terms) // 15 + subgoal.goal.term.size // 10
            )
            self._options[subgoal, shaped] = _Options(iter(self.tactics(subgoal, shaped)))
        for move in self._options[subgoal, shaped]:
            if move is PAID and not depth:
                break
            if move is PAID or move.cost > depth:
                continue
            if proof := self._follow(move.plan, subgoal, depth - move.cost, shaped):
                return proof
            if move.final and self._apply(move.plan.rule, subgoal) is not None:
                break
        return None

    def _apply(self, rule: Rule, subgoal: Subgoal) -> Premises | None:
        if (rule, subgoal) not in self._premises:
            self._spend(_price(rule, subgoal))
            try:
                premises = rule.premises(subgoal)
                asked = [
                    each for each in (*premises.main, *premises.side) if each.goal != subgoal.goal
                ]
                self._spend(2 * len(asked))
                self._premises[rule, subgoal] = premises if all(map(is_plausible, asked)) else None
            except Rejected:
                self._premises[rule, subgoal] = None
        return self._premises[rule, subgoal]

    def _follow(
        self, plan: Plan | None, subgoal: Subgoal, depth: int, shaped: bool = False
    ) -> Proof | None:
        if plan is None:
            return self._solve(subgoal, depth, shaped)
        premises = self._apply(plan.rule, subgoal)
        if premises is None:
            return None
        if isinstance(plan.rule, Simplify):
            self.remaining[subgoal] = premises.main[0]
        plans = (*[None] * len(premises.main), *plan.then)[len(plan.then) :]
        shaped = plan.reshapes or (shaped and isinstance(plan.rule, Simplify | Divide))
        proofs: list[Proof] = []
        for premise, following in (
            *((each, None) for each in premises.side),
            *zip(premises.main, plans, strict=True),
        ):
            proof = self._follow(
                following, premise, depth, shaped and len(proofs) >= len(premises.side)
            )
            if proof is None:
                if isinstance(plan.rule, Cases) and len(proofs) == len(premises.side) + 1:
                    self.remaining[subgoal] = premise
                return None
            proofs.append(proof)
        count = len(premises.side)
        return Proof(plan.rule, tuple(proofs[count:]), tuple(proofs[:count]))
