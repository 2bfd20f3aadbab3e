"""A case: an instance and values for the variables, at which a relation can be judged."""

from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property

import sympy

from bandit_theory.claims.claim import Values
from bandit_theory.evaluate.point.enclose import Undefined, Unresolved, holds
from bandit_theory.formula.families import Member
from bandit_theory.formula.numbers import as_fraction
from bandit_theory.formula.relations import Each, Point, Relation
from bandit_theory.model.instances import BERNOULLI, Instance
from bandit_theory.model.notation import instance_point
from bandit_theory.refute.instances.candidates import Size
from bandit_theory.verdicts.scope import Scope


@dataclass(frozen=True)
class Case:
    """Exact values of a statement's variables, and its instance if it has one."""

    values: tuple[tuple[sympy.Symbol | Member, Fraction], ...]
    instance: Instance | None = None
    size: Size | None = field(default=None, compare=False)
    """The size that it was drawn at."""

    @classmethod
    def of(cls, values: Values, scope: Scope) -> "Case":
        """Return the case that a claim names."""
        instance = None
        if scope.bandit and "means" in values:
            instance = Instance(values["means"], values.get("rewards", scope.bandit.rewards[0]))
        numbers = {
            name: as_fraction(value)
            for name, value in values.items()
            if isinstance(name, sympy.Symbol | Member) and not scope.is_instance_value(name)
        }
        return cls(tuple(numbers.items()), instance)

    @cached_property
    def point(self) -> Point:
        return (instance_point(self.instance) if self.instance else {}) | dict(self.values)

    def shown(self) -> dict[str, str]:
        """Return the values as text, written in full."""
        shown = {str(name): str(value) for name, value in self.values}
        if self.instance is None:
            return shown
        law = {} if self.instance.rewards == BERNOULLI else {"rewards": str(self.instance.rewards)}
        return {"means": ", ".join(map(str, self.instance.means))} | law | shown

    def meets(self, scope: Scope) -> bool:
        """Whether the case certainly meets every hypothesis."""
        if scope.bandit and not (self.instance and fits(self.instance, scope)):
            return False
        if any(name in scope.integers and value.denominator != 1 for name, value in self.values):
            return False
        return all(certainly(each, self.point) for each in scope.conditions)


def fits(instance: Instance, scope: Scope) -> bool:
    """Whether an instance is of the kind that the scope speaks of."""
    bandit = scope.require_bandit()
    return (
        type(instance.rewards) in map(type, bandit.rewards)
        and (not bandit.unique_best or instance.gaps.count(Fraction(0)) == 1)
        and (not bandit.distinct or len(set(instance.means)) == instance.arms)
    )


def certainly(condition: Relation | Each, point: Point) -> bool:
    """Whether a hypothesis is certified at a point. An undefined one does not hold."""
    try:
        return holds(condition, point) is True
    except (Undefined, Unresolved):
        return False
