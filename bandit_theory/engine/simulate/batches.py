"""A batch of runs in progress, whatever plays them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from bandit_theory.model.instances import Beta, BetaPrior, Environment, Gaussian, Instance, Rewards

Floats: TypeAlias = NDArray[np.float64]
Integers: TypeAlias = NDArray[np.int64]

_TRACE_SIZE = 2**18
"""Arms × rounds × runs of one recorded stretch, which should fit in the processor's cache."""


@dataclass(frozen=True)
class Draw:
    """The instances of a batch, and the source of the rest of its randomness."""

    means: Floats
    """(arm, run), in list order."""
    labels: Integers
    """(label − 1, run): the list position of the arm that formulas call 1, 2, and so on."""
    rewards: Rewards
    seed: np.random.SeedSequence
    pause: Callable[[], None]
    """Called between stretches of work. It raises if the result is no longer wanted."""

    @property
    def gaps(self) -> Floats:
        gaps: Floats = self.means.max(axis=0) - self.means
        return gaps

    def generator(self, purpose: str) -> np.random.Generator:
        """Return the batch's stream for a purpose. No other batch or purpose shares it."""
        return _generator(self.seed, purpose)


def draw_batch(
    environment: Environment, runs: int, seed: int, index: int, pause: Callable[[], None]
) -> Draw:
    """Return the instances of the batch with this index. They depend on nothing but the seed."""
    sequence = np.random.SeedSequence(seed, spawn_key=(index,))
    shape = environment.arms, runs
    positions = np.arange(environment.arms)[:, None]
    if isinstance(environment, BetaPrior):
        generator, a, b = _generator(sequence, "means"), float(environment.a), float(environment.b)
        means = generator.random(shape) if a == b == 1 else generator.beta(a, b, shape)
        best = means.argmax(axis=0)
        labels = np.where(positions == 0, best, positions - (positions <= best))
        return Draw(means, labels, environment.rewards, sequence, pause)
    instance = environment if isinstance(environment, Instance) else environment.instance
    listed, places = np.array(instance.means, float)[:, None], np.broadcast_to(positions, shape)
    if instance is environment:
        means = np.broadcast_to(listed, shape)
    else:
        places, means = _generator(sequence, "means").permuted(places, axis=0), np.empty(shape)
        np.put_along_axis(means, places, listed, axis=0)
    return Draw(means, places[list(instance.labels)], environment.rewards, sequence, pause)


def draw_rewards(rewards: Rewards, means: Floats, generator: np.random.Generator) -> Floats:
    """Return one reward for each mean."""
    if isinstance(rewards, Gaussian):
        return generator.normal(means)
    if isinstance(rewards, Beta):
        varies = (means > 0) & (means < 1)
        inner, v = np.where(varies, means, 0.5), float(rewards.v)
        return np.where(varies, generator.beta(v * inner, v * (1 - inner)), means)
    return (generator.random(means.shape) < means).astype(float)


def _generator(seed: np.random.SeedSequence, purpose: str) -> np.random.Generator:
    key = (*seed.spawn_key, int.from_bytes(purpose.encode()))
    return np.random.default_rng(np.random.SeedSequence(seed.entropy, spawn_key=key))


@dataclass(frozen=True)
class Trace:
    """A stretch of rounds. Arrays are (round, run) or (arm, round, run), read before each pull."""

    start: int
    """The pulls before the first of these rounds."""
    arm: Integers
    reward: Floats
    score: Floats
    pulls: Floats
    totals: Floats
    chances: Floats


class Batch(ABC):
    """Runs of one policy, which advance together."""

    def __init__(self, draw: Draw) -> None:
        self.draw = draw
        self.now = 0

    @property
    @abstractmethod
    def pulls(self) -> Floats:
        """(arm, run)"""

    @property
    @abstractmethod
    def totals(self) -> Floats:
        """(arm, run)"""

    @abstractmethod
    def advance(self, stop: int) -> None:
        """Play until there have been this many pulls."""

    @abstractmethod
    def record(self, stop: int) -> Trace:
        """Advance, and return what happened."""

    def stretches(self, stop: int) -> Iterator[Trace]:
        """Advance, and yield what happened in pieces of bounded size."""
        rounds = max(1, _TRACE_SIZE // self.draw.means.size)
        while self.now < stop:
            yield self.record(min(stop, self.now + rounds))
