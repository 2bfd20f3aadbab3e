"""Jensen's inequality: a convex function lies above its tangent at the mean, in every run."""

from functools import partial

import sympy

from bandit_theory.formula.conditions import atoms, readings
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.formula.substitute import substitute
from bandit_theory.kernel.inference import Assert
from bandit_theory.kernel.probability.definitions import rewritten, unfolded
from bandit_theory.kernel.probability.expectations import Unfold
from bandit_theory.kernel.probability.facts import bandit_of
from bandit_theory.kernel.probability.outcomes import goal_of
from bandit_theory.kernel.theorems import Theorem
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.model.quantities import Quantity
from bandit_theory.prove.certificates import Unproved
from bandit_theory.prove.premises import Chain
from bandit_theory.prove.probability.basics import algebra, by, condition
from bandit_theory.prove.probability.tails import by_order


def by_jensen(sequent: AnySequent) -> Theorem:
    """Prove a relation with a curved function of one quantity for a side."""
    bandit, x = bandit_of(sequent), sympy.Dummy()
    for goal in readings(goal_of(sequent)):
        means = goal.lhs.atoms(Quantity)
        if len(means) != 1 or not (
            slope := substitute(goal.lhs, dict.fromkeys(means, x)).diff(x)
        ).has(x):
            continue
        # The quantity itself stays a fixed number, where its definition is averaged over.
        (mean,), chain = means, Chain(sequent, condition)
        chain.use_trivial_ranges()
        written = {each: unfolded(each, bandit) for each in atoms([goal], Quantity)}
        tangent = goal.lhs + substitute(slope, {x: mean}) * (written[mean] - mean)
        other = rewritten(goal.rhs, partial(substitute, values=written))
        chain.apply(Assert(Relation(tangent, goal.op, other)), by_order)
        for each, value in written.items():
            chain.apply(Assert(equal(each, value)), partial(by, Unfold(), main=algebra))
        return chain.closed_by(algebra(chain.sequent))
    raise Unproved("neither side is a curved function of one expectation")
