"""The probability that an arm's Beta draw is the largest, for whole parameters.

It is the integral of one density times the other distribution functions. That is a polynomial,
which Gauss–Legendre quadrature integrates without error, by a sum of positive terms.
"""

from functools import lru_cache

import numpy as np
from flint import arb, ctx

from bandit_theory.engine.exact import arrays
from bandit_theory.engine.exact.arrays import TINY, Array, Ball

_ROWS = 4096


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
