"""Binomial and beta-binomial probabilities, with their rounding errors."""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from flint import arb, ctx, fmpq_poly

from bandit_theory.evaluate.exact import arrays
from bandit_theory.evaluate.exact.arrays import TINY, Array, Ball, Numbers
from bandit_theory.evaluate.point.enclose import as_arb, bounds
from bandit_theory.model.instances import BetaPrior, Instance

FAINT = 1e-290
"""The probability below which a tail is bounded as a whole."""
_HIGHEST_DEGREE = 5000

Supports: TypeAlias = tuple[tuple[int, ...], ...]
"""The rewards that each arm can give."""


@dataclass(frozen=True)
class Coin:
    """A Bernoulli arm whose mean is known, or else drawn from Beta(a, b)."""

    mean: Fraction | None
    a: Fraction = Fraction(1)
    b: Fraction = Fraction(1)

    @property
    def rewards(self) -> tuple[int, ...]:
        """The rewards that can occur."""
        return (int(self.mean),) if self.mean in (0, 1) else (0, 1)

    def chance(self, reward: int, pulls: Array, totals: Array) -> Numbers:
        """Return the probability of the next reward, given those so far."""
        if self.mean is not None:
            return arrays.constant(self.mean if reward else 1 - self.mean)
        alike = arrays.whole(totals if reward else pulls - totals)
        return arrays.divide(
            arrays.add(alike, arrays.constant(self.a if reward else self.b)),
            arrays.add(arrays.whole(pulls), arrays.constant(self.a + self.b)),
        )

    def table(self, most: int) -> Array:
        """Return P(total | pulls) by [pulls, total], to within 5 roundings for each pull."""
        return (
            _pascal(self, 16 + most - most % 16) if most < 512 else _pascal.__wrapped__(self, most)
        )


def coins_of(environment: Instance | BetaPrior) -> tuple[Coin, ...]:
    if isinstance(environment, BetaPrior):
        return (Coin(None, environment.a, environment.b),) * environment.arms
    return tuple(Coin(mean) for mean in environment.means)


def supports_of(coins: tuple[Coin, ...]) -> Supports:
    return tuple(coin.rewards for coin in coins)


@lru_cache(maxsize=32)
def _pascal(coin: Coin, most: int) -> Array:
    table = np.zeros((most + 1, most + 1))
    table[0, 0] = 1
    if coin.mean is None:
        wins, losses, both = (
            np.array([float(start + k) for k in range(most + 1)])
            for start in (coin.a, coin.b, coin.a + coin.b)
        )
    else:
        win, lose = float(coin.mean), float(1 - coin.mean)
    for pulls in range(most):
        if coin.mean is None:
            win, lose = wins[: pulls + 1] / both[pulls], losses[pulls::-1] / both[pulls]
        row = table[pulls, : pulls + 1]
        table[pulls + 1, : pulls + 1] = row * lose
        table[pulls + 1, 1 : pulls + 2] += row * win
    return table


def likelihood(coins: tuple[Coin, ...], pulls: Array, totals: Array, rounds: int) -> Ball:
    """Return the probability of each column of totals, were the pulls fixed in advance."""
    product = np.ones(pulls.shape[1])
    for coin, arm_pulls, arm_totals in zip(coins, pulls, totals, strict=True):
        if len(coin.rewards) == 2 and (most := int(arm_pulls.max())):
            product *= coin.table(most)[arm_pulls, arm_totals]
    return arrays.near(product, 3 * rounds + len(coins), (rounds + 1) * TINY)


@dataclass(frozen=True)
class Window:
    """A binomial law on the totals from ``first`` on, and a bound on the mass outside."""

    first: int
    mass: Ball
    outside: float

    @property
    def totals(self) -> Array:
        return np.arange(self.first, self.first + len(self.mass.lo))


def window_reach(pulls: int, mean: Fraction) -> int:
    """Return how far from its mode a binomial law holds more than ``FAINT``, by Bernstein."""
    return 0 if mean in (0, 1) else int(37 * math.sqrt(pulls * mean * (1 - mean))) + 460


def binomial_window(pulls: int, mean: Fraction) -> Window:
    """Return the law of an arm's total.

    >>> binomial_window(2, Fraction(1, 2)).mass.hi.round(12)
    array([0.25, 0.5 , 0.25])
    """
    if mean in (0, 1) or pulls == 0:
        return Window(int(pulls * mean), Ball(np.ones(1), np.ones(1)), 0.0)
    mode, reach = math.floor((pulls + 1) * mean), window_reach(pulls, mean)
    first, last = max(mode - reach, 0), min(mode + reach, pulls)
    with ctx.workprec(192):
        p = as_arb(mean)
        ways = arb(pulls + 1).lgamma() - arb(mode + 1).lgamma() - arb(pulls - mode + 1).lgamma()
        peak = bounds((ways + mode * p.log() + (pulls - mode) * (1 - p).log()).exp())[1]
    up, down = np.arange(mode, last, dtype=float), np.arange(mode, first, -1, dtype=float)
    above = np.cumprod((pulls - up) / (up + 1) * float(mean / (1 - mean)))
    below = np.cumprod(down / (pulls - down + 1) * float((1 - mean) / mean))
    values = np.concatenate([below[::-1], [1.0], above]) * peak
    steps = np.abs(np.arange(first - mode, last - mode + 1))
    mass = arrays.near(values, 2 * steps + 3, (steps + 1) * TINY)
    # The law falls away from its mode, so no total outside has more mass than the nearer end.
    return Window(first, mass, 2 * float(first * mass.hi[0] + (pulls - last) * mass.hi[-1]))


def expected_best_mean(environment: Instance | BetaPrior) -> Fraction | None:
    """Return the expectation of the largest mean. A prior needs small, whole parameters.

    >>> expected_best_mean(BetaPrior(2))
    Fraction(2, 3)
    """
    if isinstance(environment, Instance):
        return max(environment.means)
    a, b, arms = environment.a, environment.b, environment.arms
    if a.denominator != 1 or b.denominator != 1 or arms * (a + b) > _HIGHEST_DEGREE:
        return None
    x = fmpq_poly([0, 1])
    below = (x ** (int(a) - 1) * (1 - x) ** (int(b) - 1)).integral()
    best = 1 - ((below / below(1)) ** arms).integral()(1)
    return Fraction(int(best.p), int(best.q))
