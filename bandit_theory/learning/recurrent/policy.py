"""A trained network as a policy, in NumPy."""

from collections.abc import Mapping
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from bandit_theory.model.policies import CustomPolicy
from bandit_theory.runtime.errors import InputError

Arrays: TypeAlias = Mapping[str, NDArray[np.float32]]
LEAK = 0.01
"""The slope of the LeakyReLU below 0."""


def weight_shapes(arms: int, width: int) -> dict[str, tuple[int, ...]]:
    """Return the network's arrays. The rows of the gates are input, forget, cell and output."""
    return {
        "arm.weight": (arms, width),
        "reward.weight": (2, width),
        "cell.weight_ih": (4 * width, 2 * width),
        "cell.weight_hh": (4 * width, width),
        "cell.bias_ih": (4 * width,),
        "cell.bias_hh": (4 * width,),
        "head.weight": (arms, width),
        "head.bias": (arms,),
    }


class RecurrentPolicy(CustomPolicy):
    """An LSTM that reads the last arm and reward, and gives the chance of each arm.

    Examples
    --------
    >>> blank = {name: np.zeros(shape) for name, shape in weight_shapes(2, 3).items()}
    >>> policy = RecurrentPolicy(blank)
    >>> policy.choose(policy.start(arms=2, horizon=10))
    [0.5, 0.5]
    """

    def __init__(self, weights: Arrays) -> None:
        self.weights = weights
        self.arms, self.width = weights["arm.weight"].shape

    def __str__(self) -> str:
        return f"rnn(width={self.width})"

    def start(self, arms: int, horizon: int) -> bytes:
        if arms != self.arms:
            raise InputError(f"{self} was trained for {self.arms} arms, not {arms}; train another")
        # Before the first pull there is no arm and no reward, so the input is zero.
        return self._step(np.zeros(2 * self.width), np.zeros(2 * self.width))

    def choose(self, state: bytes) -> list[float]:
        hidden = np.frombuffer(state)[: self.width]
        logits = self.weights["head.weight"] @ np.maximum(hidden, LEAK * hidden)
        chances: list[float] = softmax(logits + self.weights["head.bias"]).tolist()
        return chances

    def update(self, state: bytes, arm: int, reward: float) -> bytes:
        if reward not in (0, 1):
            raise InputError(f"{self} reads rewards of 0 or 1, not {reward}; use bernoulli rewards")
        seen = self.weights["arm.weight"][arm], self.weights["reward.weight"][int(reward)]
        return self._step(np.frombuffer(state), np.concatenate(seen, dtype=float))

    def _step(self, state: NDArray[np.float64], seen: NDArray[np.float64]) -> bytes:
        weights, (hidden, memory) = self.weights, np.split(state, 2)
        gates = weights["cell.weight_ih"] @ seen + weights["cell.weight_hh"] @ hidden
        enter, keep, new, leave = np.split(
            gates + weights["cell.bias_ih"] + weights["cell.bias_hh"], 4
        )
        memory = expit(keep) * memory + expit(enter) * np.tanh(new)
        return np.concatenate([expit(leave) * np.tanh(memory), memory]).tobytes()
