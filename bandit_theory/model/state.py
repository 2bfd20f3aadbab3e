"""The words of a policy's formula. Each is read for one arm, before the next pull.

A formula may also use K, and a policy that is told them may use ``best_mean`` and ``min_gap``.
"""

import sympy

from bandit_theory.model import notation

pulls = sympy.Symbol("pulls")
total = sympy.Symbol("total")
"""The sum of the arm's rewards."""
mean = sympy.Symbol("mean")
"""``total / pulls``."""
t = sympy.Symbol("t")
"""The pulls of all arms so far."""
horizon = sympy.Symbol("horizon")
phase = sympy.Symbol("phase")
"""The number of an elimination policy's current phase."""

reward = sympy.Symbol("reward")
"""In a statistic's increment: the reward just received."""
chance = sympy.Symbol("chance")
"""The probability with which the policy pulls the arm."""

_TOLD = (notation.K, notation.best_mean, notation.min_gap)
WORDS = (pulls, total, mean, t, horizon, phase, reward, chance, *_TOLD)


class ArmMax(sympy.Function):
    """The largest value of a formula over the arms still in play."""

    nargs = 1


class ArmSum(sympy.Function):
    """The sum of a formula over the arms still in play."""

    nargs = 1

    def _eval_derivative(self, symbol: sympy.Symbol) -> sympy.Expr:
        inner = self.args[0].diff(symbol)
        return ArmSum(inner) if inner != 0 else inner


class BetaDraw(sympy.Function):
    """A fresh Beta(a, b) draw for each arm and round."""

    nargs = 2


class GittinsIndex(sympy.Function):
    """The finite-horizon index of an arm with these wins, losses and rounds left.

    It is the highest price per pull at which pulling at least once, and then for as long as one
    likes, breaks even. The prior of the arm's mean is uniform.
    """

    nargs = 3
