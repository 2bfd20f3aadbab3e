"""What all rules share."""

from collections.abc import Sequence
from dataclasses import dataclass

from bandit_theory.kernel.arithmetic.subgoals import SIGNS, Subgoal
from bandit_theory.kernel.arithmetic.terms import Rejected


@dataclass(frozen=True)
class Premises:
    main: Sequence[Subgoal] = ()
    side: Sequence[Subgoal] = ()
    """Conditions of definedness and of range. They are proved like any other premise."""

    def __post_init__(self) -> None:
        # Bound variables are named #0, #1 and so on. What is known of a free variable with such a
        # name would be taken to hold of the index of a sum.
        names = (name for each in (*self.main, *self.side) for name in each.names)
        require(not any(name.startswith("#") for name in names), "a bound variable is free")


@dataclass(frozen=True)
class Rule:
    """A step of a proof. Its fields are the search's suggestions, and none is taken on trust."""

    def premises(self, subgoal: Subgoal) -> Premises:
        """Return subgoals that imply this one, or raise Rejected."""
        raise NotImplementedError


def require(condition: object, fault: str) -> None:
    if not condition:
        raise Rejected(fault)


def require_sign(op: str, allowed: Sequence[str] = SIGNS) -> None:
    require(op in allowed, f"the rule does not apply to {op!r}")


def require_new(name: str, subgoal: Subgoal) -> None:
    require(name not in subgoal.names and not name.startswith("#"), f"{name} is not a new name")
