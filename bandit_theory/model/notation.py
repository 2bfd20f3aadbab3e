"""The symbols by which a formula speaks of the instance.

Arm 1 is the best arm, and arms 2 to K are the others in list order.
"""

from fractions import Fraction

import sympy

from bandit_theory.formula.families import Family, Member
from bandit_theory.model.instances import Instance

K = sympy.Symbol("K")
best_mean = sympy.Symbol("mu_star")
min_gap = sympy.Symbol("Delta")
"""The least gap among arms 2 to K."""
means = Family("mu")
gaps = Family("Delta")

arm = sympy.Symbol("i")
gap = gaps[arm]


def SumOverGaps(term: sympy.Expr) -> sympy.Expr:
    """Return the sum of a term in ``gap`` or ``arm`` over arms 2 to K.

    >>> SumOverGaps(1 / gap)
    Sum(1/Delta[i], (i, 2, K))
    """
    return sympy.Sum(term, (arm, 2, K))


def instance_point(instance: Instance) -> dict[sympy.Symbol | Member, Fraction]:
    """Return the value that an instance gives to each of these symbols."""
    ranked = [instance.means[position] for position in instance.labels]
    point = {K: Fraction(instance.arms), best_mean: ranked[0], min_gap: ranked[0] - max(ranked[1:])}
    for label, mean in enumerate(ranked, start=1):
        point[means[label]] = mean
        point[gaps[label]] = ranked[0] - mean
    return point
