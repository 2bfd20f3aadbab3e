"""The finite-horizon Gittins index under a uniform prior, with a certified error.

The index is the root of f(λ), the worth of pulling once and then for as long as it pays, at a
charge of λ a pull. f is convex and piecewise linear, and its slope is minus the expected number
of pulls. So Newton's method reaches the root in finitely many steps, and the root lies within
|f(λ)| of any λ.
"""

from fractions import Fraction
from functools import lru_cache

import numpy as np

from bandit_theory.evaluate.exact.arrays import EPSILON, Array, Ball

_ROWS = 512


def _worth(wins: Array, pulls: Array, rounds: int, charge: Array) -> tuple[Array, Array]:
    """Return f and minus its slope. The arguments are floats, or fractions for an exact result."""
    worth = time = np.zeros((rounds + 1, len(wins)), dtype=wins.dtype)
    for depth in range(rounds - 1, -1, -1):
        chance = (wins + np.arange(1, depth + 2)[:, None]) / (pulls + (depth + 2))
        worth = chance * (1 + worth[1:] - worth[:-1]) + (worth[:-1] - charge)
        time = 1 + time[:-1] + chance * (time[1:] - time[:-1])
        if depth:
            pays = worth > 0
            worth, time = worth * pays, time * pays
    return worth[0], time[0]


@lru_cache(maxsize=8)
def _table(rounds: int, most: int) -> Ball:
    """Return the indices by [pulls, wins]."""
    pulls, wins = np.tril_indices(most + 1)
    lo, hi = np.zeros((2, most + 1, most + 1))
    # A level's numbers are at most ``rounds``, and it passes on an average of earlier errors.
    rounding = 4 * (rounds + 1) ** 2 * EPSILON
    for start in range(0, len(wins), _ROWS):
        n, s = pulls[start : start + _ROWS], wins[start : start + _ROWS]
        charge = (s + 1) / (n + 2)
        while len(n):
            worth, time = _worth(s * 1.0, n * 1.0, rounds, charge)
            lo[n, s], hi[n, s] = (charge + side * (np.abs(worth) + rounding) for side in (-1, 1))
            rough = np.abs(worth) > rounding
            n, s, charge = n[rough], s[rough], (charge + worth / time)[rough]
    return Ball(lo, hi)


def indices(wins: Array, losses: Array, rounds: int, most: int) -> Ball:
    """Return the indices of arms with at most so many pulls, and at least one round left.

    >>> indices(np.array([0]), np.array([0]), 2, 0).hi.round(9)
    array([0.55555556])
    """
    wins, pulls = wins.astype(int), (wins + losses).astype(int)
    table = _table(rounds, max(most, int(pulls.max())))
    return Ball(table.lo[pulls, wins], table.hi[pulls, wins])


@lru_cache(maxsize=4096)
def exact_index(wins: int, losses: int, rounds: int) -> Fraction:
    """Return one index exactly, to settle a tie.

    >>> exact_index(0, 0, 2)
    Fraction(5, 9)
    """
    won, pulls = (np.array([Fraction(each)]) for each in (wins, wins + losses))
    charge = Fraction(wins + 1, wins + losses + 2)
    while True:
        (worth,), (time,) = _worth(won, pulls, rounds, np.array([charge]))
        if worth == 0:
            return charge
        charge += worth / time


def table_work(horizon: int) -> float:
    """Return the work of the indices for a whole run."""
    return horizon**5 / 40 + 3000 * horizon**2
