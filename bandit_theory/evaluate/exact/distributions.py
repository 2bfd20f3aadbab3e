"""Binomial, beta-binomial and Beta probabilities, with their rounding errors.

The probability that an arm's Beta draw is the largest is the integral of one density times the
other distribution functions. For whole parameters that is a polynomial, which Gauss–Legendre
quadrature integrates without error, by a sum of positive terms.
"""

import math
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from itertools import accumulate
from typing import TypeAlias

import numpy as np
from flint import arb, ctx, fmpq_poly

from bandit_theory.evaluate.exact import arrays
from bandit_theory.evaluate.exact.arrays import TINY, Array, Ball, Numbers
from bandit_theory.evaluate.point.enclose import Unresolved, as_arb, bounds
from bandit_theory.model.instances import BetaPrior, Instance, Ordered

FAINT = 1e-290
"""The probability below which a tail is bounded as a whole."""
_HIGHEST_DEGREE = 5000
_ROWS = 4096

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


def coins_of(environment: Ordered) -> tuple[Coin, ...]:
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
        return Window(int(pulls * mean), arrays.exactly([1]), 0.0)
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


def expected_best_mean(environment: Ordered) -> Fraction | None:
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


@lru_cache(maxsize=16)
def quadrature(nodes: int) -> tuple[Array, Array, Array]:
    """Return the nodes x on [0, 1], then 1 − x and the weights, each to within two roundings."""
    with ctx.workprec(128):
        roots = [arb.legendre_p_root(nodes, k, weight=True) for k in range(nodes)]
        rows = [(float((1 + x) / 2), float((1 - x) / 2), float(w / 2)) for x, w in roots]
    x, rest, weights = np.array(rows).T
    return x, rest, weights


@lru_cache(maxsize=2)
def beta_tables(degree: int, most: int) -> tuple[Array, Array]:
    """Return Beta(a, b)'s weighted density and distribution function at the nodes.

    Both go by [a + b − 2, a − 1, node], for a + b − 2 ≤ most. ``roundings`` bounds their error.
    """
    x, rest, weights = quadrature(degree // 2 + 1)
    density, below = np.zeros((2, most + 1, most + 1, len(x)))
    row = np.ones((1, len(x)))
    for n in range(most + 1):
        density[n, : n + 1] = (n + 1) * row * weights
        grown = np.zeros((n + 2, len(x)))
        grown[:-1] = row * rest
        grown[1:] += row * x
        row = grown
        below[n, : n + 1] = np.cumsum(row[:0:-1], axis=0)[::-1]
    return density, below


def roundings(degree: int, arms: int) -> int:
    """Return a bound on the error of one integral, in the units of ``arrays.near``."""
    return 3 * degree + 4 * arms + 8


def largest_draw(a: Array, b: Array) -> list[Ball]:
    """Return each arm's probability, from parameters by [arm, state].

    >>> [float(each.hi.round(9)[0]) for each in largest_draw(np.array([[2], [1]]), np.ones((2, 1)))]
    [0.666666667, 0.333333333]
    """
    arms, sizes, wins = len(a), (a + b - 2).astype(int), (a - 1).astype(int)
    degree, most = (int(each) | 15 for each in (sizes.sum(axis=0).max() + arms, sizes.max()))
    density, below = beta_tables(degree, most)
    chances = np.empty(a.shape)
    for start in range(0, a.shape[1], _ROWS):
        rows = slice(start, start + _ROWS)
        lower = below[sizes[:, rows], wins[:, rows]]
        for arm in range(arms):
            product = density[sizes[arm, rows], wins[arm, rows]]
            for other in range(arms):
                if other != arm:
                    product *= lower[other]
            chances[arm, rows] = product.sum(axis=1)
    return [arrays.near(each, roundings(degree, arms), degree**3 * TINY) for each in chances]


@lru_cache(maxsize=1)
def _paths(size: int) -> Array:
    """Return C(i + j, i) by [i, j], each to within one rounding, where i + j < size."""
    table, row = np.zeros((size, size)), [1] * size
    for i in range(size):
        table[i, : size - i] = [float(each) for each in row]
        row = list(accumulate(row[:-1]))
    return table


def larger_of_two(a: list[Array], b: list[Array]) -> tuple[tuple[Array, Array], int]:
    """Return both probabilities, and their roundings, on a grid with one axis for each arm.

    A Beta(a, b) draw is the a-th smallest of a + b − 1 uniform draws. The second arm has one
    number of these throughout the grid, and its draw is the larger when fewer than its a of
    them lie below the first arm's draw. That count has a negative hypergeometric law.
    """
    wins, losses = (each.astype(int).ravel() - 1 for each in np.broadcast_arrays(a[0], b[0]))
    rank, theirs = np.ravel(a[1]).astype(int), int(np.max(a[1] + b[1])) - 1
    if (most := int((wins + losses).max()) + theirs + 2) > 1020:
        raise Unresolved("a Beta draw's parameters are too large for floats")
    paths = _paths(min(most | 255, 1020))
    law = paths[wins, : theirs + 1] * paths[losses, theirs::-1]
    law /= paths[wins + losses + 1, theirs][:, None]
    fewer, more = np.cumsum(law, axis=1), np.cumsum(law[:, ::-1], axis=1)
    return (more[:, theirs - rank], fewer[:, rank - 1]), theirs // 2 + 4
