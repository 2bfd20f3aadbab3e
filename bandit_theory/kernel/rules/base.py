"""What all rules share."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from bandit_theory.kernel.arithmetic.subgoals import SIGNS, Subgoal
from bandit_theory.kernel.arithmetic.terms import Rejected


class Premises(NamedTuple):
    main: Sequence[Subgoal] = ()
    side: Sequence[Subgoal] = ()
    """Conditions of definedness and of range. They are proved like any other premise."""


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
