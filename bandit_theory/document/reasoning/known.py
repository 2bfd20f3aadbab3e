"""Gathers what is known at a goal: the paper's laws at its terms, and the lemmas."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property

from bandit_theory.document import plain
from bandit_theory.document.reasoning import lemmas, terms
from bandit_theory.document.reasoning.equations import shifts
from bandit_theory.document.reasoning.goals import Goal, Law, Sign
from bandit_theory.document.reasoning.laws import Instance, instance, instances, usable
from bandit_theory.document.reasoning.terms import BINDER, MEAN, Atom

_MOST_INSTANCES = 40


@dataclass(frozen=True, eq=False)
class Known:
    laws: Sequence[Law]
    convex: Mapping[str, int] = field(default_factory=dict)
    """1 for each function that is said to be convex, and -1 for each that is concave."""
    dimensions: Collection[str] = ()
    _found: dict[Goal, list[Instance]] = field(default_factory=dict, init=False)

    @cached_property
    def heads(self) -> frozenset[str]:
        """What the laws speak of."""
        return frozenset(x.head for law in self.laws for x in law.holds.value.below)

    @cached_property
    def differences(self) -> set[str]:
        """The stems that are defined as differences. Of those only a gap has a usual sign."""
        sides = (plain.sides(x.source.text) for x in self.laws if x.defines and x.source)
        signed = (x for x, _, y in sides if "- " in plain.outside_brackets(y))
        return {re.split("[ ^_(]", x)[0] for x in signed} - {"Delta"}

    @cached_property
    def has_optimal_arm(self) -> bool:
        """Whether a line is about the arms with a positive gap, so that some have none."""
        signs = (x for law in self.laws if law.is_premise for x in law.conditions if x.op == ">")
        return any(x.value.atom and x.value.atom.head == "Delta_·" for x in signs)

    def at(self, goal: Goal) -> list[Instance]:
        """Return the instances that share an atom with a goal, or with one of those."""
        if goal not in self._found:
            found = dict.fromkeys(Instance(each) for each in goal.given)
            own = _atoms([goal.claim, *goal.given])
            found |= dict.fromkeys([*instances(goal, self.laws, own), *self._totalled(goal)])
            atoms = _atoms([goal.claim, *(each.holds for each in found)])
            with suppress(ZeroDivisionError):
                found |= dict.fromkeys(lemmas.inequalities(goal, atoms, self.convex))
            more = [x for x in _atoms(each.holds for each in found) if x not in own]
            found |= dict.fromkeys(instances(goal, self.laws, more) if more else ())
            self._found[goal] = _telling(found, goal)[:_MOST_INSTANCES]
        return self._found[goal]

    def _totalled(self, goal: Goal) -> Iterator[Instance]:
        """Yield a law added up over the range of a sum, or in expectation."""
        totals = [x for x in goal.claim.value.visible if x.is_linear]
        laws = [x for x in self.laws if x.holds.op in (">=", "==") and x.is_premise]
        for like in {x.args[:2]: x for x in totals if (x.sort, x.head) == (BINDER, "Sum")}.values():
            index, (first, last) = terms.fresh(like, goal.below), like.args[:2]
            place = goal.between(index, first, last)
            for law in (x for x in laws if usable(x, goal)):
                for name in sorted(x for x in law.variables if x.head == like.letter):
                    if not (found := instance(law, {name: index.poly}, place)):
                        continue
                    value = terms.bind("Sum", index, first, last, found.holds.value)
                    needs = found.needs
                    for each in shifts(value.atoms, goal):
                        value = terms.seen_as(value, each.atom, each.value)
                        needs += each.needs
                    if {*value.atoms} & {*totals}:
                        yield replace(found, holds=Sign(value, law.holds.op), needs=needs)
        for head, given in dict.fromkeys((x.head, x.args[1:]) for x in totals if x.sort == MEAN):
            for law in (x for x in laws if x.holds.value.is_random and usable(x, goal.in_mean())):
                if found := instance(law, {}, goal.in_mean()):
                    value = terms.mean(head, found.holds.value, *given)
                    if {*value.atoms} & {*totals}:
                        yield replace(found, holds=Sign(value, law.holds.op))


def _atoms(signs: Iterable[Sign]) -> list[Atom]:
    return [*dict.fromkeys(x for each in signs for x in each.value.visible)]


def _telling(found: Iterable[Instance], goal: Goal) -> list[Instance]:
    """Return all but the equations that give the value of a name that nothing else has."""
    kept = [*found]
    while True:
        uses = Counter(
            x for each in (goal.claim, *(y.holds for y in kept)) for x in each.value.visible
        )
        idle = [
            each
            for each in kept
            if each.holds.op == "=="
            and any(
                uses[x] == 1 and x.sort in (terms.NAME, terms.CALL) for x in each.holds.value.atoms
            )
        ]
        if not idle:
            return kept
        kept = [each for each in kept if each not in idle]
