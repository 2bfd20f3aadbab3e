"""Confidence intervals that hold at every sample size at once, from the first two moments."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

# The shares of its wealth that a gambler may stake, and the weight of each in the mixture.
_STEPS = np.arange(1, 65)
_STAKES = 0.9 * 2.0 ** (1 - _STEPS)
_LOG_WEIGHTS = np.log((_STEPS + 4.0) ** -2 / np.sum((_STEPS + 4.0) ** -2))
_PENALTIES = np.where(
    _STAKES > 1e-4, -np.log1p(-_STAKES) - _STAKES, _STAKES**2 / (2 * (1 - _STAKES))
)
_FEWEST_FOR_ASYMPTOTICS = 100


@dataclass(frozen=True)
class Estimate:
    """A simulated value, and an interval that holds the true one with probability 1 − alpha."""

    value: float
    lower: float
    upper: float
    stderr: float
    runs: int
    """The runs that count. For a conditional quantity, those in which the event occurred."""
    asymptotic: bool = False
    """Whether an end rests on a normal approximation, because a run's value has no known bound."""


@dataclass(frozen=True)
class Moments:
    """The size, the mean and the sum of squared deviations of a sample. Sums merge samples."""

    count: int = 0
    mean: float = 0.0
    squares: float = 0.0

    @classmethod
    def of(cls, sample: NDArray[np.float64]) -> Self:
        if not len(sample):
            return cls()
        # Measured from one of its members, a constant sample has exactly no spread.
        shifted = sample - sample[0]
        offset = shifted.mean()
        squares = np.square(shifted - offset).sum()
        return cls(len(sample), float(sample[0] + offset), float(squares))

    def __add__(self, other: "Moments") -> "Moments":
        if not (self.count and other.count):
            return self if self.count else other
        count, shift = self.count + other.count, other.mean - self.mean
        between = shift**2 * self.count * other.count / count
        mean = self.mean + shift * other.count / count
        return Moments(count, mean, self.squares + other.squares + between)


def estimate(moments: Moments, low: float, high: float, alpha: float) -> Estimate:
    """Return the estimate from independent runs whose values lie in [low, high].

    The chance that the interval misses the mean at any sample size, ever, is at most alpha. So
    one may sample until it is narrow, or until it excludes a bound.

    >>> result = estimate(Moments.of(np.tile([0.0, 1.0], 5000)), 0, 1, alpha=0.05)
    >>> round(result.lower, 2), round(result.upper, 2)
    (0.48, 0.52)
    """
    count, squares = moments.count, moments.squares
    if not count:
        return Estimate(math.nan, low, high, math.nan, 0)
    mean = min(max(moments.mean, low), high)
    lower = mean - _reach(count, squares, mean - low, alpha / 2)
    upper = mean + _reach(count, squares, high - mean, alpha / 2)
    stderr = math.sqrt(squares / (count * (count - 1))) if count > 1 else 0.0
    asymptotic = not math.isfinite(high - low)
    return Estimate(mean, max(lower, low), min(upper, high), stderr, count, asymptotic)


def _reach(count: int, squares: float, room: float, alpha: float) -> float:
    """Return how far the true mean may lie below the sample's, which is `room` above the bound.

    Against a candidate mean m, a gambler multiplies its wealth by 1 + f·z in each run, where
    z = (x − m)/(m − bound) ≥ −1 (Waudby-Smith and Ramdas, 2024). At the true mean this is a
    martingale, so by Ville's inequality it ever reaches 1/alpha with probability at most alpha.
    The wealth falls as m rises, so rejecting m rejects all below it. The two moments suffice,
    since log(1 + f·z) ≥ f·z + z²·(f + log(1 − f)) (Fan, Grama and Liu, 2015).
    """
    if math.isinf(room):
        return _asymptotic_reach(count, squares, alpha)
    kept, rejected = 0.0, room
    while rejected - kept > 1e-6 * rejected and kept < (distance := (kept + rejected) / 2):
        scale = room - distance
        gain = count * distance / scale
        spread = squares / scale / scale + count * (distance / scale) ** 2
        log_wealth = np.logaddexp.reduce(_LOG_WEIGHTS + _STAKES * gain - _PENALTIES * spread)
        kept, rejected = (
            (kept, distance) if log_wealth >= -math.log(alpha) else (distance, rejected)
        )
    return rejected


def _asymptotic_reach(count: int, squares: float, alpha: float) -> float:
    """Return Robbins' normal-mixture boundary at the sample's variance.

    It is an asymptotic confidence sequence (Waudby-Smith et al., 2024). A sample that is small
    or constant says nothing about an unbounded variable.
    """
    if count < _FEWEST_FOR_ASYMPTOTICS or not squares:
        return math.inf
    # The mixture is tightest near 10,000 runs. Its crossing probability covers both sides.
    time = count + 1000
    boundary = math.sqrt(time * (math.log(time / 1000) - 2 * math.log(2 * alpha)))
    return boundary / count * math.sqrt(squares / (count - 1))
