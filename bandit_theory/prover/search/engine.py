"""Iterative deepening over the tactics' moves, within a budget of counted work."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field

from bandit_theory.prover.kernel.checker import Proof
from bandit_theory.prover.kernel.rules.base import Premises, Rule
from bandit_theory.prover.kernel.rules.bisection import Bisect
from bandit_theory.prover.kernel.rules.logic import Algebra, Cases, Divide, Immediate, Simplify
from bandit_theory.prover.kernel.sequents import Sequent
from bandit_theory.prover.kernel.terms import Rejected
from bandit_theory.prover.search.plans import PAID, Move, Plan
from bandit_theory.prover.search.samples import is_plausible

DEPTHS = (0, 1, 2, 3, 4, 6)
MOST_NESTED = 48
LARGEST_GOAL = 2500


class OutOfWork(Exception):
    """The budget is spent."""


def _price(rule: Rule, sequent: Sequent) -> int:
    size = sum(each.size for each in sequent.terms)
    if isinstance(rule, Algebra):
        return (6, 8, 10, 120)[rule.level] + size // 20
    return rule.boxes // 40 + 5 if isinstance(rule, Bisect) else 1 + size // 80


@dataclass
class _Options:
    """A sequent's moves, generated as they are needed and kept for the next, deeper pass."""

    source: Iterator[Move]
    moves: list[Move] = field(default_factory=list)

    def __iter__(self) -> Iterator[Move]:
        yield from list(self.moves)
        for each in self.source:
            self.moves.append(each)
            yield each


class Search:
    """One search, with what it has learnt so far."""

    def __init__(self, tactics: Callable[[Sequent, bool], Iterable[Move]], work: int) -> None:
        self.tactics, self.work = tactics, work
        self.remaining: dict[Sequent, Sequent] = {}
        """For a sequent, a smaller case of it whose proof would have been enough."""
        self._proved: dict[Sequent, Proof] = {}
        self._failed: dict[tuple[Sequent, bool], int] = {}
        self._options: dict[tuple[Sequent, bool], _Options] = {}
        self._premises: dict[tuple[Rule, Sequent], Premises | None] = {}
        self._active: set[Sequent] = set()

    def prove(
        self, sequent: Sequent, plan: Plan | None = None, depths: Iterable[int] = DEPTHS
    ) -> Proof | None:
        """Return a proof, which starts as the plan says if there is one."""
        try:
            for depth in depths:
                if proof := self._follow(plan, sequent, depth):
                    return proof
        except OutOfWork:
            self._active.clear()
        return None

    def _spend(self, amount: int) -> None:
        self.work -= amount
        if self.work < 0:
            raise OutOfWork

    def _solve(self, sequent: Sequent, depth: int, shaped: bool) -> Proof | None:
        if sequent in self._proved:
            return self._proved[sequent]
        if self._failed.get((sequent, shaped), -1) >= depth or sequent in self._active:
            return None
        if len(self._active) > MOST_NESTED or sequent.goal.term.size > LARGEST_GOAL:
            return None
        self._active.add(sequent)
        proof = self._follow(Plan(Immediate()), sequent, depth) or self._explore(
            sequent, depth, shaped
        )
        self._active.remove(sequent)
        if proof:
            self._proved[sequent] = proof
        else:
            self._failed[sequent, shaped] = depth
        return proof

    def _explore(self, sequent: Sequent, depth: int, shaped: bool) -> Proof | None:
        if (sequent, shaped) not in self._options:
            self._spend(
                4 + sum(each.size for each in sequent.terms) // 15 + sequent.goal.term.size // 10
            )
            self._options[sequent, shaped] = _Options(iter(self.tactics(sequent, shaped)))
        for move in self._options[sequent, shaped]:
            if move is PAID and not depth:
                break
            if move is PAID or move.cost > depth:
                continue
            if proof := self._follow(move.plan, sequent, depth - move.cost, shaped):
                return proof
            if move.final and self._apply(move.plan.rule, sequent) is not None:
                break
        return None

    def _apply(self, rule: Rule, sequent: Sequent) -> Premises | None:
        if (rule, sequent) not in self._premises:
            self._spend(_price(rule, sequent))
            try:
                premises = rule.premises(sequent)
                asked = [
                    each for each in (*premises.main, *premises.side) if each.goal != sequent.goal
                ]
                self._spend(2 * len(asked))
                self._premises[rule, sequent] = premises if all(map(is_plausible, asked)) else None
            except Rejected:
                self._premises[rule, sequent] = None
        return self._premises[rule, sequent]

    def _follow(
        self, plan: Plan | None, sequent: Sequent, depth: int, shaped: bool = False
    ) -> Proof | None:
        if plan is None:
            return self._solve(sequent, depth, shaped)
        premises = self._apply(plan.rule, sequent)
        if premises is None:
            return None
        if isinstance(plan.rule, Simplify):
            self.remaining[sequent] = premises.main[0]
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
                    self.remaining[sequent] = premise
                return None
            proofs.append(proof)
        count = len(premises.side)
        return Proof(plan.rule, tuple(proofs[count:]), tuple(proofs[:count]))
