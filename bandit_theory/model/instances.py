"""Reward laws, bandit instances and priors over them."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from bandit_theory.runtime.errors import InputError
from bandit_theory.symbolic.numbers import as_fraction


@dataclass(frozen=True)
class Bernoulli:
    """Rewards of 0 or 1."""

    def __str__(self) -> str:
        return "bernoulli"


@dataclass(frozen=True)
class Gaussian:
    """Normal rewards of variance 1."""

    def __str__(self) -> str:
        return "gaussian"


@dataclass(frozen=True)
class Beta:
    """Beta(v·mean, v·(1 − mean)) rewards. An arm with mean 0 or 1 is constant."""

    v: Fraction = Fraction(4)

    def __post_init__(self) -> None:
        object.__setattr__(self, "v", as_fraction(self.v))
        if self.v <= 0:
            raise InputError(f"beta rewards need v > 0, not v={self.v}")

    def __str__(self) -> str:
        return f"beta(v={self.v})"


Rewards: TypeAlias = Bernoulli | Gaussian | Beta
BERNOULLI = Bernoulli()


def _require_arms(arms: int) -> None:
    if arms < 2:
        raise InputError(f"a bandit needs at least 2 arms, not {arms}")


@dataclass(frozen=True, init=False)
class Instance:
    """A bandit with fixed means, in the order in which round robin pulls them.

    >>> Instance([0.4, 0.6]).gaps
    (Fraction(1, 5), Fraction(0, 1))
    """

    means: tuple[Fraction, ...]
    rewards: Rewards

    def __init__(self, means: Iterable[float | Fraction], rewards: Rewards = BERNOULLI) -> None:
        object.__setattr__(self, "means", tuple(as_fraction(mean) for mean in means))
        object.__setattr__(self, "rewards", rewards)
        _require_arms(self.arms)
        for mean in self.means:
            if not isinstance(rewards, Gaussian) and not 0 <= mean <= 1:
                raise InputError(
                    f"the mean {float(mean)} is outside [0, 1], which {rewards} rewards need; "
                    "gaussian rewards take any mean"
                )

    @property
    def arms(self) -> int:
        return len(self.means)

    @property
    def gaps(self) -> tuple[Fraction, ...]:
        best = max(self.means)
        return tuple(best - mean for mean in self.means)

    @property
    def labels(self) -> tuple[int, ...]:
        """The list positions of arms 1 to K: the first best arm, then the rest in order."""
        best = self.means.index(max(self.means))
        return (best, *(position for position in range(self.arms) if position != best))


@dataclass(frozen=True)
class Shuffled:
    """The prior that puts an instance's arms in a uniformly random order."""

    instance: Instance

    @property
    def arms(self) -> int:
        return self.instance.arms

    @property
    def rewards(self) -> Rewards:
        return self.instance.rewards


@dataclass(frozen=True)
class BetaPrior:
    """The prior with independent Beta(a, b) means. The default is uniform."""

    arms: int
    a: Fraction = Fraction(1)
    b: Fraction = Fraction(1)
    rewards: Rewards = BERNOULLI

    def __post_init__(self) -> None:
        _require_arms(self.arms)
        object.__setattr__(self, "a", as_fraction(self.a))
        object.__setattr__(self, "b", as_fraction(self.b))
        if min(self.a, self.b) <= 0:
            raise InputError(f"a beta prior needs a > 0 and b > 0, not a={self.a}, b={self.b}")


Environment: TypeAlias = Instance | Shuffled | BetaPrior
