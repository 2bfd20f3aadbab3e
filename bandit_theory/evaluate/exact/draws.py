"""The probability that an arm's Beta draw is the largest, for whole parameters.

It is the integral of one density times the other distribution functions. That is a polynomial,
which Gauss–Legendre quadrature integrates without error, by a sum of positive terms.
"""

from functools import lru_cache
from itertools import accumulate

import numpy as np
from flint import arb, ctx

from bandit_theory.evaluate.exact import arrays
from bandit_theory.evaluate.exact.arrays import TINY, Array, Ball
from bandit_theory.evaluate.point.enclose import Unresolved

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
