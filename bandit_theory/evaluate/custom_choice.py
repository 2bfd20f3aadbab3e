"""What a policy written in Python chooses, checked before either engine uses it."""

import math
from collections.abc import Hashable, Sequence
from contextlib import suppress
from fractions import Fraction
from numbers import Integral
from typing import Any

from bandit_theory.model.policies import CustomPolicy
from bandit_theory.runtime.errors import InputError


def checked_choice(
    policy: CustomPolicy, state: Hashable, arms: int
) -> int | Sequence[float | Fraction]:
    """Return the arm to pull, or the probability of each arm."""
    choice: Any = policy.choose(state)
    if isinstance(choice, int | Integral) and 0 <= int(choice) < arms:
        return int(choice)
    with suppress(TypeError):
        if len(choice) == arms and min(choice) >= 0 and math.isclose(sum(choice), 1):
            return tuple(choice)
    raise InputError(
        f"{policy}.choose returned {choice!r} in the state {state!r}; return "
        f"an arm from 0 to {arms - 1}, or {arms} probabilities that sum to 1"
    )
