"""Reward laws, bandit instances and priors over them."""

from collections.abc import Iterable
from dataclasses import dataclass
from fractions import Fraction
from operator import mul
from typing import TypeAlias

from bandit_theory.formula.numbers import as_fraction
from bandit_theory.runtime.errors import InputError

_MOST_VALUES = 32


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
        if not 1e-12 <= self.v <= 1e12:
            raise InputError(f"beta rewards need v from 1e-12 to 1e12, not v={self.v}")

    def __str__(self) -> str:
        return f"beta(v={self.v})"


@dataclass(frozen=True, init=False)
class Finite:
    """Rewards among a few values in [0, 1], with a row of probabilities for each arm.

    >>> law = Finite([0, 0.5, 1], [[0.2, 0.3, 0.5], [0, 1, 0]])
    >>> Instance(law.means, law).gaps
    (Fraction(0, 1), Fraction(3, 20))
    """

    values: tuple[Fraction, ...]
    probabilities: tuple[tuple[Fraction, ...], ...]

    def __init__(
        self,
        values: Iterable[float | Fraction],
        probabilities: Iterable[Iterable[float | Fraction]],
    ) -> None:
        object.__setattr__(self, "values", tuple(map(as_fraction, values)))
        rows = tuple(tuple(map(as_fraction, row)) for row in probabilities)
        object.__setattr__(self, "probabilities", rows)
        if not (2 <= len(self.values) <= _MOST_VALUES and all(0 <= x <= 1 for x in self.values)):
            raise InputError(f"{self} rewards need 2 to {_MOST_VALUES} values, all in [0, 1]")
        for row in rows:
            if len(row) != len(self.values) or min(row) < 0 or sum(row) != 1:
                raise InputError(
                    f"{', '.join(map(str, row))} is no law on {len(self.values)} values; give "
                    "a probability for each, with sum 1 (fractions such as 1/3 will do)"
                )

    @property
    def means(self) -> tuple[Fraction, ...]:
        return tuple(sum(map(mul, row, self.values), Fraction(0)) for row in self.probabilities)

    def __str__(self) -> str:
        return f"finite({', '.join(map(str, self.values))})"


Rewards: TypeAlias = Bernoulli | Gaussian | Beta | Finite
BERNOULLI = Bernoulli()


@dataclass(frozen=True)
class Bandit:
    """The hypothesis that the instance is of this kind, with K ≥ 2 arms.

    It gives the symbols of ``model.notation`` their meaning. Relations among the other
    hypotheses narrow it further, as ``K >= 3`` does.
    """

    rewards: tuple[Rewards, ...] = (BERNOULLI,)
    unique_best: bool = True
    distinct: bool = False
    """Whether all the means differ."""
    shuffled: bool = False
    """Whether quantities are averaged over the orders of the arms."""

    def __post_init__(self) -> None:
        laws = (self.rewards,) if isinstance(self.rewards, Rewards | str) else tuple(self.rewards)
        if not laws or not all(isinstance(each, Rewards) for each in laws):
            raise InputError(
                f"{self.rewards!r} is no reward law; give Bernoulli(), Beta(), Gaussian() or a list"
            )
        object.__setattr__(self, "rewards", laws)
        object.__setattr__(self, "unique_best", self.unique_best or self.distinct)

    @property
    def is_bounded(self) -> bool:
        """Whether every reward lies in [0, 1]."""
        return not any(isinstance(each, Gaussian) for each in self.rewards)

    @property
    def is_discrete(self) -> bool:
        """Whether a reward has finitely many values."""
        return all(isinstance(each, Bernoulli | Finite) for each in self.rewards)

    def is_within(self, other: "Bandit") -> bool:
        """Whether each instance of this kind is one of another kind too."""
        return (
            set(self.rewards) <= set(other.rewards)
            and self.unique_best >= other.unique_best
            and self.distinct >= other.distinct
            and self.shuffled == other.shuffled
        )

    def allows(self, law: Rewards) -> bool:
        """Whether a reward law is of this kind. All beta laws are, if the default one is."""
        return law in self.rewards or (isinstance(law, Beta) and Beta() in self.rewards)

    def admits(self, instance: "Instance") -> bool:
        """Whether an instance is of this kind."""
        return (
            self.allows(instance.rewards)
            and (not self.unique_best or instance.gaps.count(Fraction(0)) == 1)
            and (not self.distinct or len(set(instance.means)) == instance.arms)
        )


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
        if isinstance(rewards, Finite) and rewards.means != self.means:
            raise InputError(f"the means are not those of {rewards}; use the law's own .means")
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
        if isinstance(self.rewards, Finite):
            raise InputError(f"{self.rewards} rewards fix the means; drop the prior")
        object.__setattr__(self, "a", as_fraction(self.a))
        object.__setattr__(self, "b", as_fraction(self.b))
        if min(self.a, self.b) <= 0:
            raise InputError(f"a beta prior needs a > 0 and b > 0, not a={self.a}, b={self.b}")


Environment: TypeAlias = Instance | Shuffled | BetaPrior
Ordered: TypeAlias = Instance | BetaPrior
"""An environment whose arms are not shuffled."""
