"""The axioms about bandits: what a kind of instance says of its arms, and the trivial ranges."""

from collections.abc import Iterator

import sympy

from bandit_theory.formula.conditions import Condition
from bandit_theory.formula.families import Member
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.relations import Each, Relation, equal
from bandit_theory.logic.instances import arms_named, gap_facts, names_best_arm, scalar_facts
from bandit_theory.logic.propositions import definedness
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.model.events import Mean, RewardToGo, TopMean
from bandit_theory.model.notation import K, arm, best_mean, gap, gaps, means, min_gap
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Quantity,
    Regret,
    SimpleRegret,
    SumOverRounds,
)
from bandit_theory.model.ranges import value_range


def instance_facts(goal: Relation, sequent: AnySequent) -> list[Condition]:
    """Return what holds on every instance of the sequent's kind, as far as the sequent needs it."""
    if sequent.bandit is None:
        return []
    conditions = [goal, *sequent.conditions]
    facts, members = scalar_facts(sequent.bandit, conditions), arms_named(conditions)
    if members:
        facts += gap_facts(sequent.bandit)
        facts += [equal(gaps[1], 0)] if names_best_arm(goal, sequent.conditions) else []
        facts += [equal(gaps[2], min_gap)] if sequent.assumes(equal(K, 2)) else []
    if any(member.family == means for member in members):
        facts += [equal(means[1], best_mean), Each(arm, 2, K, equal(means[arm], best_mean - gap))]
    return facts


def trivial_range(
    quantity: Quantity, sequent: AnySequent
) -> Iterator[tuple[Relation, list[Relation]]]:
    """Yield each bound that holds whatever the policy does, with the conditions that it needs."""
    if sequent.bandit is None:
        return
    if not (sequent.bandit.is_bounded or _ignores_scale(quantity)):
        if isinstance(quantity, Regret | SimpleRegret):
            yield Relation(quantity, ">=", 0), []
        return
    needs = []
    if isinstance(quantity, CommitRegret):
        needs = [Relation(quantity.gamma, ">=", 0), Relation(quantity.gamma, "<=", 1)]
    low, high = value_range(quantity, None)
    if isinstance(quantity, Regret | SimpleRegret) and sequent.assumes(equal(K, 2)):
        # With two arms, the least gap is the largest.
        high = min_gap * (quantity.horizon if isinstance(quantity, Regret) else 1)
    for bound in (Relation(quantity, ">=", low), Relation(quantity, "<=", high)):
        if not bound.rhs.has(sympy.oo, -sympy.oo, sympy.nan):
            # From 0 <= Regret(n - 5) <= n - 5 it must not follow that n >= 5.
            counts = [] if bound.rhs in (0, 1) else [Relation(quantity.horizon, ">=", 0)]
            yield bound, [*needs, *counts, *definedness(bound.rhs)]


def _ignores_scale(quantity: Quantity) -> bool:
    """Whether a quantity has the same trivial range under every reward law."""
    return isinstance(quantity, Expectation | SumOverRounds) and (
        isinstance(quantity.value, Indicator)
        or not quantity.value.has(Mean, TopMean, RewardToGo, Member, best_mean)
    )
