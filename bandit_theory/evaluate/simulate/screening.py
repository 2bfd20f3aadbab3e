"""When float32 can say which of two indices is larger, with no change to any run.

A formula that never subtracts has a small relative error, since nothing cancels. Where two such
indices differ by more than their errors, float32 orders them rightly, at twice the speed. Any
closer pair is computed again in float64, from counts that float32 holds exactly.
"""

import math
from collections.abc import Mapping

import numpy as np
import sympy
from numpy.typing import NDArray

from bandit_theory.model import state

LARGEST_COUNT = 2**24
"""Float32 holds the integers up to here. Every other input is kept as near to 1, or is 0."""
_MOST_ROUNDINGS = 15
_HIGHEST_DEGREE = 4

tolerance = sympy.Symbol("tolerance()")
"""The share of their sum by which two indices must differ."""


def can_screen(
    key: sympy.Expr, cached: Mapping[sympy.Symbol, sympy.Expr], tabulated: set[sympy.Symbol]
) -> bool:
    """Return whether an index of the counts has a known error in float32."""

    def survey(node: sympy.Expr) -> tuple[float, float]:
        """Return the error in roundings, and the power of an input's size that can be reached."""
        if node in cached:
            return survey(cached[node])
        if node in (state.pulls, state.total):
            return 0, 1
        if node in tabulated:
            return 1, 1
        if node.is_Rational and 1 / LARGEST_COUNT <= node <= LARGEST_COUNT:
            return 1, abs(math.log(node, LARGEST_COUNT))
        if node.is_Pow and node.exp.is_Rational and node.exp.q <= 2:
            (error, degree), size = survey(node.base), abs(float(node.exp))
            return size * error + abs(node.exp.p) + (node.exp.p < 0), size * degree
        if not (node.is_Add or node.is_Mul):
            return math.inf, math.inf
        errors, degrees = zip(*map(survey, node.args), strict=True)
        combine = max if node.is_Add else sum
        return combine(errors) + len(errors) - 1, combine(degrees)

    error, degree = survey(key)
    return error <= _MOST_ROUNDINGS and degree <= _HIGHEST_DEGREE


def tolerances(table: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return each round's tolerance. It is infinite where a tabulated value is out of bounds."""
    is_tame = (table == 0) | ((table >= 1 / LARGEST_COUNT) & (table <= LARGEST_COUNT))
    return np.where(is_tame.all(axis=1), (_MOST_ROUNDINGS + 1) * 2.0**-24, np.inf)
