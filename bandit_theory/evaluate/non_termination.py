"""Stops an elimination policy that neither pulls nor commits, whose runs would never end."""

from dataclasses import dataclass

from bandit_theory.model.policies import EliminationPolicy
from bandit_theory.runtime.errors import InputError

_MOST_IDLE_PHASES = 2000


@dataclass
class Idling:
    """The phases in a row in which no arm was pulled."""

    policy: EliminationPolicy
    phases: int = 0

    def record(self, pulled: bool) -> None:
        self.phases = 0 if pulled else self.phases + 1
        if self.phases > _MOST_IDLE_PHASES:
            raise InputError(
                f"{self.policy} made no pull in {_MOST_IDLE_PHASES:,} phases, and did not commit; "
                "give it a last_phase, or a target that grows with the phase"
            )
