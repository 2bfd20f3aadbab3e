"""Searches for steps that leave only arithmetic."""

import heapq
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count
from typing import Any

from bandit_theory.claims.findings import Effort, ProofLine
from bandit_theory.document.questions import Fact
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import (
    Goal,
    Sign,
    Step,
    definedness,
    written,
)
from bandit_theory.document.reasoning.known import Known
from bandit_theory.document.reasoning.laws import Instance
from bandit_theory.document.reasoning.leaves import (
    Leaf,
    integers_in,
    needed,
    obstacle,
    sample_for,
    shown,
)
from bandit_theory.document.reasoning.sampling import Sample
from bandit_theory.document.reasoning.steps import steps
from bandit_theory.document.reasoning.terms import CALL, MEAN, NAME, ONE, Atom

_STATES = (1, 4, 10, 40)
"""How many goals a search visits, by how many levels of side goals it may still open."""
_FEWEST_POINTS, _MOST_STEPS, _MOST_FAILURES = 4, 7, 2
_COUNT = re.compile("[nmktTKNd]")
_DOMAIN_COST = 4


@dataclass(frozen=True)
class Plan:
    """Steps to a leaf, and plans for the side goals of both."""

    path: tuple[Step, ...]
    leaf: Leaf
    sides: tuple["Plan", ...] = ()

    def __iter__(self) -> Iterator["Plan"]:
        yield self
        yield from (x for each in self.sides for x in each)

    @property
    def conditions(self) -> tuple[str, ...]:
        return tuple(
            dict.fromkeys(x.condition for one in self for x in one.leaf.used if x.condition)
        )

    @property
    def sources(self) -> tuple[Fact, ...]:
        used = [x.source for each in self for x in each.path]
        used += [x.source for each in self for x in each.leaf.used]
        return tuple(dict.fromkeys(filter(None, used)))


@dataclass
class Search:
    known: Known
    chances: frozenset[str] = frozenset()
    """The names whose usual domain is between 0 and 1."""
    reals: frozenset[str] = frozenset()
    """The names that are said to be any real number."""
    named: frozenset[str] = frozenset()
    """The names that may get a usual domain."""
    work: int = 110
    """How many more goals may be tried."""
    visited: list[tuple[Goal, tuple[Step, ...]]] = field(default_factory=list)
    _plans: dict[tuple[Goal, int], Plan | None] = field(default_factory=dict)
    _barred: set[Sign] = field(default_factory=set)
    _failed: set[Goal] = field(default_factory=set)

    def plan(self, goal: Goal, depth: int = len(_STATES) - 1) -> Plan | None:
        if (goal, depth) not in self._plans:
            self._plans[goal, depth] = None
            self._plans[goal, depth] = found = self._search(goal, depth)
            if not found and self.work <= 0:
                # With more work it may yet be found.
                return self._plans.pop((goal, depth))
        return self._plans[goal, depth]

    def _all(self, goals: Iterable[Goal], depth: int) -> tuple[Plan, ...] | None:
        found = []
        for goal in goals:
            if goal.claim in goal.given or terms.test(*goal.claim) == ONE:
                continue
            if depth < 0 or not (plan := self.plan(goal, depth)):
                return None
            found.append(plan)
        return tuple(found)

    def _search(self, start: Goal, depth: int) -> Plan | None:
        order, seen, left = count(), set(), _STATES[depth]
        queue: list[tuple[float, int, Goal, tuple[Step, ...], tuple[Plan, ...]]]
        queue = [(0, next(order), start, (), ())]
        while queue and left and self.work > 0:
            *_, goal, path, sides = heapq.heappop(queue)
            is_idle = goal in seen or (path and self._is_hopeless(goal))
            more = None if is_idle else self._all(path[-1].needs if path else (), depth - 1)
            if more is None:
                continue
            seen.add(goal)
            left, self.work = left - 1, self.work - 1 - goal.claim.value.size // 40
            self.visited += [(goal, path)] * (depth == len(_STATES) - 1)
            if found := self._leaf(goal, depth):
                return Plan(path, found.leaf, (*sides, *more, *found.sides))
            goes_on = left and len(path) < _MOST_STEPS and (path or not self._is_hopeless(goal))
            for step in steps(goal, self.known) if goes_on else ():
                self.work -= step.goal.claim.value.size // 100
                if step.goal not in seen and not any(step.undoes(each) for each in path):
                    size = step.goal.claim.value.size * 1.4 ** len(path) * step.cost
                    entry = (size, next(order), step.goal, (*path, step), (*sides, *more))
                    heapq.heappush(queue, entry)
        return None

    def _is_hopeless(self, goal: Goal) -> bool:
        """Return whether a goal bounds something from above that nothing else speaks of."""
        value, op = goal.claim
        for factors, size in value.terms if op != "!=" else ():
            rest = value - terms.monomial(factors, size)
            for atom in (x for x, power in factors if power == 1 and (size < 0 or op == "==")):
                while atom.is_linear and (inside := atom.args[0 if atom.sort == MEAN else 2].atom):
                    atom = inside
                is_free = atom.sort in (NAME, CALL) and atom.head not in self.known.heads
                is_free = is_free and "bound" not in atom.kinds and atom.head[0] != "#"
                others = rest.below.union(*(x.value.below for x in goal.given))
                if is_free and not factors[1:] and all(x.head != atom.head for x in others):
                    return True
        return False

    def _leaf(self, goal: Goal, depth: int) -> Plan | None:
        value, op = goal.claim
        if terms.test(value, op) == ONE:
            return Plan((), Leaf(goal, (), frozenset()))
        if goal in self._failed:
            return None
        if op == "==":
            equal = (x.holds for x in self.known.at(goal) if x.holds.op == "==")
            integers = (x for x in goal.below if "integer" in x.kinds)
            if Sample(integers, equal).meets(goal.claim).mean() < 0.02:
                return None
        # Most goals fail even if all that is on offer holds.
        if obstacle(goal, self._with_domains(goal, self.known.at(goal))) is None:
            return None
        if obstacle(goal, [*self._offered(goal, depth)]) is None:
            return None
        sample, offers = self.offers(goal, depth)
        if sample.alive.sum() < _FEWEST_POINTS or (used := needed(goal, [*offers])) is None:
            return None
        if excluded := [
            x for x in used if x.condition and self._is_excluded(goal.asking(*x.holds))
        ]:
            self._barred.update(each.holds for each in excluded)
            return self._leaf(goal, depth)
        whole = frozenset(integers_in(goal, used) & sample.integers)
        free = tuple(
            x
            for x in offers
            if x not in used and not (x.condition or offers[x] or x.assumes or x.holds.op == "==")
        )
        sides = [x for each in used for x in offers[each]]
        return Plan((), Leaf(goal, tuple(used), whole, free), tuple(sides))

    def _offered(self, goal: Goal, depth: int) -> dict[Instance, tuple[Plan, ...]]:
        """Return what is known, with plans for what it needs, and the usual domains."""
        plans = {each: self._all(each.needs, min(depth - 1, 1)) for each in self.known.at(goal)}
        known = {each: sides for each, sides in plans.items() if sides is not None}
        return {x: known.get(x, ()) for x in self._with_domains(goal, [*known])}

    def _with_domains(self, goal: Goal, known: list[Instance]) -> list[Instance]:
        stated = [each.holds for each in known]
        atoms = dict.fromkeys(x for each in (goal.claim, *stated) for x in each.value.visible)
        usual = self._domains(atoms, stated) if self.named else ()
        return sorted(
            [*known, *(x for x in usual if x.holds not in self._barred)], key=lambda x: x.cost
        )

    def offers(self, goal: Goal, depth: int) -> tuple[Sample, dict[Instance, tuple[Plan, ...]]]:
        """Return points where a goal is defined, and all that is known and that they meet.

        Hypotheses that clash prove nothing, and no usual domain overrides a stated one.
        """
        offered = self._offered(goal, depth)
        bounds = {x: sides for x, sides in offered.items() if x.holds.op != "=="}
        for tried in (offered, bounds):
            sample = sample_for(goal, tried)
            is_defined = all(map(sample.restrict, definedness(goal.claim.value)))
            kept = {x: y for x, y in tried.items() if sample.restrict(x.holds, _FEWEST_POINTS)}
            is_met = all(x in kept for x in tried if not x.condition and x.holds.op != "==")
            clash = (x for x in tried if x not in kept and sample.rules_out(x.holds))
            if tried == bounds or (is_defined and is_met and not any(x.source for x in clash)):
                break
        # Nor may a usual domain pin a value to 0.
        pinned = {x.holds._replace(op=">=") for x in tried if x.condition and x not in kept}
        kept = {x: y for x, y in kept.items() if not (x.condition and x.holds in pinned)}
        sample.alive = sample.alive & is_defined
        sample.alive &= sample.meets(goal.claim) | sample.meets(goal.claim, negated=True)
        return sample, kept

    def is_possible(self, goal: Goal) -> bool:
        """Return whether a goal holds at some points that meet all that is known."""
        stated = [x for x in self.offers(goal, 0)[1] if not x.condition]
        opposite = goal.asking(*goal.claim.opposite)
        # The range of an index is no matter of choice.
        is_of_indices = all("bound" in x.kinds for x in goal.claim.value.visible if x.is_opaque)
        if is_of_indices and obstacle(goal, stated) is None:
            return False
        return obstacle(opposite, stated) is None and not self._is_excluded(goal)

    def clashes(self, plan: Plan) -> bool:
        """Return whether an equation that a plan uses rules out something else that is assumed."""
        used = [x for x in self.known.laws if x.source in plan.sources]
        stated = (x for x in self.known.laws if not (x.is_premise or x.variables or x.conditions))
        search = Search(Known(used))
        has_equation = any(x.holds.op == "==" for x in used)
        return has_equation and any(search._is_excluded(Goal(each.holds)) for each in stated)

    def _is_excluded(self, goal: Goal) -> bool:
        """Return whether an equation of the paper, such as x = -1, rules a goal out."""
        opposite = goal.asking(*goal.claim.opposite)
        rewritten = (x.goal for x in steps(opposite, self.known) if x.source and x.replaces)
        return any(self.plan(each, 1) for each in rewritten)

    def _domains(self, atoms: Iterable[Atom], stated: list[Sign]) -> Iterator[Instance]:
        def usual(value: terms.Poly, op: str, text: str, extra: int = 0) -> Instance:
            return Instance(Sign(value, op), cost=_DOMAIN_COST + extra, condition=text)

        for atom in (x for x in atoms if x.sort in (terms.NAME, terms.CALL) and not x.is_vector):
            stem, name = atom.head.partition("_")[0], written(atom)
            if (
                stem[0] == "⟦"
                or "bound" in atom.kinds
                or stem in self.reals
                or stem not in self.named
                or (atom.sort == terms.CALL and stem in self.known.differences)
                or any(_is_signed(atom, x) for x in stated)
            ):
                continue
            if atom.is_symbol and (_COUNT.fullmatch(atom.head) or "integer" in atom.kinds):
                for least in (1, 2):
                    text = f"{name} is an integer >= {least}"
                    yield usual(atom.poly - terms.number(least), ">=", text, least - 1)
                continue
            yield usual(atom.poly, ">=", f"{name} >= 0")
            if not (atom.head == "Delta_·" and self.known.has_optimal_arm):
                yield usual(atom.poly, ">", f"{name} > 0", 1)
            if stem in self.chances:
                yield usual(ONE - atom.poly, ">", f"{name} < 1", 2)

    def proved(self, goal: Goal, effort: Effort, depth: int = len(_STATES) - 1) -> "Proof | None":
        """Return a plan whose every leaf the kernel has proved."""
        for _ in range(_MOST_FAILURES):
            if not (plan := self.plan(goal, depth)) or self.clashes(plan):
                break
            found: dict[Leaf, tuple[Leaf, tuple[ProofLine, ...]]] = {}
            for leaf in (each.leaf for each in plan):
                if (proof := shown(leaf, effort)) is None:
                    self._failed.add(leaf.goal)
                    self._plans = {
                        key: x
                        for key, x in self._plans.items()
                        if not x or all(each.leaf.goal != leaf.goal for each in x)
                    }
                    break
                found[leaf] = proof
            else:
                plan = _with_leaves(plan, found)
                return Proof(plan, tuple(_lines(plan, dict(found.values()), 0)))
        return None


@dataclass(frozen=True)
class Proof:
    plan: Plan
    lines: tuple[ProofLine, ...]


def _is_signed(atom: Atom, stated: Sign) -> bool:
    """Return whether a stated bound, such as x >= -1, shows that an atom may be negative."""
    if atom not in stated.value.atoms:
        return False
    rest = stated.value - atom.poly
    is_plain = stated.op != "==" and all(x.sort != terms.BINDER for x in rest.atoms)
    return (
        is_plain
        and bool(rest)
        and atom not in rest.below
        and all(size > 0 for _, size in rest.terms)
    )


def _with_leaves(plan: Plan, found: dict[Leaf, tuple[Leaf, Any]]) -> Plan:
    return Plan(plan.path, found[plan.leaf][0], tuple(_with_leaves(x, found) for x in plan.sides))


def _lines(
    plan: Plan, proofs: dict[Leaf, tuple[ProofLine, ...]], depth: int
) -> Iterator[ProofLine]:
    for step in plan.path:
        yield ProofLine(depth, f"It suffices, {step.reason}, that", str(step.goal.claim))
    for each in (x for x in plan.leaf.used if x.reason):
        yield ProofLine(depth, f"We use {each.reason}", str(each.holds))
    yield from (ProofLine(depth + x.depth, x.reason, x.formula, x.latex) for x in proofs[plan.leaf])
    if not proofs[plan.leaf]:
        yield ProofLine(depth, "That is known" if plan.leaf.used else "All terms cancel")
    for side in dict.fromkeys(x for x in plan.sides if x.path or proofs[x.leaf]):
        yield ProofLine(depth, "A side condition")
        yield from _lines(side, proofs, depth + 1)
