"""Certified sums of an array's entries: of all, of the first so many, or by group."""

import math
from collections.abc import Sequence

import numpy as np

from bandit_theory.evaluate.exact.arrays import UNKNOWN, Array, Ball, Numbers, ball, outward

_BLOCK = 128


def total(x: Numbers) -> Ball:
    """Return the sum of all the entries."""
    x = ball(x)
    lo, hi = np.ravel(x.lo), np.ravel(x.hi)
    if lo.size > _BLOCK:
        # Whatever order NumPy adds a block in, no term meets more roundings than the block has.
        wide, starts = outward(lo, hi, _BLOCK // 2 + 1), np.arange(0, lo.size, _BLOCK)
        lo, hi = np.add.reduceat(wide.lo, starts), np.add.reduceat(wide.hi, starts)
    if not np.isfinite(np.abs(lo).sum() + np.abs(hi).sum()):
        return UNKNOWN
    return outward(math.fsum(lo.tolist()), math.fsum(hi.tolist()))


def running_total(x: Ball) -> Ball:
    """Return the sums of the first 0, 1, 2, … and all of some non-negative entries."""
    blocks = len(x.lo) // _BLOCK + 1
    ends = np.zeros((2, blocks * _BLOCK))
    ends[:, 1 : len(x.lo) + 1] = x.lo, x.hi
    # Sums within blocks, then across them, round far less often than one long sum.
    ends = ends.reshape(2, blocks, _BLOCK).cumsum(axis=2)
    ends[:, 1:] += ends[:, :-1, -1:].cumsum(axis=1)
    lo, hi = ends.reshape(2, -1)[:, : len(x.lo) + 1]
    return outward(lo, hi, min(len(x.lo), _BLOCK) // 2 + blocks)


def gather(x: Ball, groups: Array, size: int, most: int | None = None) -> Ball:
    """Return the sum in each group. A bound ``most`` on a group's entries saves counting them."""
    entries = np.bincount(groups)[groups] if most is None else most
    wide = outward(x.lo, x.hi, entries // 2 + 1)
    return Ball(
        *(np.bincount(groups, end, size).astype(float, copy=False) for end in (wide.lo, wide.hi))
    )


def distinct_rows(columns: Sequence[Array]) -> tuple[Array, Array]:
    """Return one row of each distinct kind, and each row's kind.

    >>> distinct_rows([np.array([5, 3, 5]), np.array([1, 1, 1])])
    (array([1, 0]), array([1, 0, 1]))
    """
    code, span = np.zeros(len(columns[0]), dtype=np.int64), 1
    for column in columns:
        if column.dtype.kind == "f":
            column = np.unique(column, return_inverse=True)[1]
        low = int(column.min(initial=0))
        width = int(column.max(initial=0)) - low + 1
        if span * width >= 2**62:
            code, span = np.unique(code, return_inverse=True)[1], len(code)
        code, span = code * width + (column - low), span * width
    _, first, kind = np.unique(code, return_index=True, return_inverse=True)
    return first, kind
