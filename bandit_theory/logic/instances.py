"""A kind of bandit as plain relations between K, the means and the gaps."""

from collections.abc import Sequence

import sympy

from bandit_theory.formula.conditions import Condition, atoms, free_symbols, index_ranges
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.logic.propositions import is_integer
from bandit_theory.model.instances import Bandit
from bandit_theory.model.notation import K, arm, best_mean, gap, gaps, means, min_gap


def arms_named(conditions: Sequence[Condition]) -> list[Member]:
    """Return the arms' means and gaps that some conditions name."""
    return [each for each in atoms(conditions, Member) if each.family in (means, gaps)]


def scalar_facts(bandit: Bandit, conditions: Sequence[Condition]) -> list[Condition]:
    """Return the range of K, and of the best mean and the least gap if conditions need them."""
    facts: list[Condition] = [is_integer(K), Relation(K, ">=", 2)]
    if free_symbols(conditions) & {best_mean, min_gap} or arms_named(conditions):
        facts.append(Relation(min_gap, ">" if bandit.unique_best else ">=", 0))
        if bandit.is_bounded:
            facts += [Relation(min_gap, "<=", best_mean), Relation(best_mean, "<=", 1)]
    return facts


def gap_facts(bandit: Bandit) -> list[Condition]:
    """Return the range of the gaps of arms 2 to K."""
    ends = [Relation(gap, ">=", min_gap), *[Relation(gap, "<=", best_mean)] * bandit.is_bounded]
    return [Each(arm, 2, K, each) for each in ends]


def names_best_arm(goal: Relation, given: Sequence[Condition]) -> bool:
    """Whether the index of some mean or gap is not plainly at least 2, wherever it stands."""
    conditions = [goal, *given]

    def is_worse(index: sympy.Expr) -> bool:
        if not index.is_Symbol:
            return bool(index.is_Integer and index >= 2)
        starts = [first for name, first, _ in index_ranges(conditions) if name == index]
        return all(first == 2 for first in starts) and (
            index not in free_symbols(conditions) or Relation(index, ">=", 2) in given
        )

    return not all(is_worse(each.index) for each in arms_named(conditions))
