"""A trained network as a policy in NumPy, and the file that stores it.

Checkpoints are NumPy archives of plain arrays and one JSON text, so that loading runs no code.
"""

import io
import json
import os
import zipfile
import zlib
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, softmax

from bandit_theory.model.policies import CustomPolicy
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.files import write_atomically

LEAK = 0.01
"""The slope of the LeakyReLU below 0."""
FORMAT = 1
Arrays: TypeAlias = Mapping[str, NDArray[np.float32]]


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


@dataclass(frozen=True)
class Checkpoint:
    """A network, and all that its training needs to go on."""

    settings: Mapping[str, Any]
    curve: list[tuple[float, float]]
    """Each iteration's mean regret, and its standard error."""
    weights: Arrays
    optimizer: Arrays

    @property
    def policy(self) -> RecurrentPolicy:
        return RecurrentPolicy(self.weights)


def save_checkpoint(checkpoint: Checkpoint, path: str | os.PathLike[str]) -> None:
    """Write a checkpoint atomically."""
    about = {"format": FORMAT, "settings": checkpoint.settings, "curve": checkpoint.curve}
    arrays: dict[str, Any] = {"about": np.array(json.dumps(about))}
    for group in ("weights", "optimizer"):
        arrays |= {f"{group}/{name}": each for name, each in getattr(checkpoint, group).items()}
    file = io.BytesIO()
    np.savez(file, **arrays)
    write_atomically(path, file.getvalue())


def load_checkpoint(path: str | os.PathLike[str]) -> Checkpoint:
    """Read a checkpoint. It needs no PyTorch, and a file that holds pickled objects is refused.

    Parameters
    ----------
    path
        A file that ``tune("rnn", checkpoint=...)`` wrote.

    Returns
    -------
    Checkpoint
        Its ``policy`` can be played, and its ``curve`` is the learning curve.

    Examples
    --------
    >>> import tempfile
    >>> blank = {name: np.zeros(shape) for name, shape in weight_shapes(2, 3).items()}
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     save_checkpoint(Checkpoint({}, [], blank, {}), f"{folder}/rnn.npz")
    ...     print(load_checkpoint(f"{folder}/rnn.npz").policy)
    rnn(width=3)
    """
    try:
        with open(path, "rb") as file, np.lib.npyio.NpzFile(file, allow_pickle=False) as archive:
            about = json.loads(str(archive["about"]))
            if (version := about["format"]) == FORMAT:
                weights, optimizer = (_group(archive, name) for name in ("weights/", "optimizer/"))
                shapes = {name: each.shape for name, each in weights.items()}
                if shapes != weight_shapes(*shapes["arm.weight"]):
                    raise ValueError("its arrays have the wrong shapes")
                curve = [(float(regret), float(stderr)) for regret, stderr in about["curve"]]
                return Checkpoint(dict(about["settings"]), curve, weights, optimizer)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; name a checkpoint") from error
    except (ValueError, KeyError, TypeError, EOFError, zipfile.BadZipFile, zlib.error) as error:
        raise InputError(
            f"{path} is not a checkpoint ({error}); name a file that `tune rnn --checkpoint` wrote"
        ) from error
    raise InputError(
        f"{path} has format {version}, and this version reads {FORMAT}; upgrade bandit-theory"
    )


def _group(archive: Mapping[str, Any], prefix: str) -> Arrays:
    names = [name for name in archive if name.startswith(prefix)]
    arrays = {name.removeprefix(prefix): archive[name].astype(np.float32) for name in names}
    if not all(np.isfinite(each).all() for each in arrays.values()):
        raise ValueError("it holds numbers that are not finite")
    return arrays
