"""States a relation about a bandit's means as a problem for the prover, which knows no bandits."""

from collections.abc import Sequence

import sympy

from bandit_theory.formula.conditions import Condition, free_symbols, index_ranges
from bandit_theory.formula.relations import Each, Relation, equal
from bandit_theory.logic.hints import Hint
from bandit_theory.logic.sequents import Problem
from bandit_theory.model.notation import K, arm, best_mean, gap, gaps, means, min_gap
from bandit_theory.verdicts.scope import Scope


def general_problem(goal: Relation, scope: Scope, hints: Sequence[Hint] = ()) -> Problem:
    """Return a problem whose proof covers every instance.

    Its hypotheses do not say that some arm attains the least gap, so its counterexamples need
    not be instances.
    """
    facts = _scalar_facts(scope, goal) + _member_facts(scope, goal) if scope.bandit else []
    given = tuple(dict.fromkeys((*scope.conditions, *facts)))
    return Problem(goal, given, _integers(scope, goal, given), tuple(hints))


def instance_problem(goal: Relation, scope: Scope) -> Problem:
    """Return a problem whose every counterexample is an instance: arm 2 has the least gap."""
    members = scope.instance_members(goal)
    by_gaps = {each: best_mean - gaps[each.index] for each in members if each.family == means}
    facts = _scalar_facts(scope, goal)
    if scope.require_bandit().distinct:
        facts.append(equal(K, 2))
    if members:
        facts += [*_gap_facts(scope), equal(gaps[2], min_gap)]
    if not all(_is_worse_arm(each.index, goal, scope) for each in members):
        facts.append(equal(gaps[1], 0))
    for index in dict.fromkeys(each.index for each in members):
        if index.free_symbols <= scope.variables(goal):
            facts += [Relation(index, ">=", 1), Relation(index, "<=", K)]
    given = tuple(dict.fromkeys((*scope.replace(by_gaps).conditions, *facts)))
    return Problem(goal.replace(by_gaps), given, _integers(scope, goal, given))


def _integers(scope: Scope, goal: Relation, given: Sequence[Condition]) -> frozenset[sympy.Symbol]:
    return scope.integers & free_symbols([goal, *given])


def _scalar_facts(scope: Scope, goal: Relation) -> list[Condition]:
    facts: list[Condition] = [Relation(K, ">=", 2)]
    if scope.variables(goal) & {best_mean, min_gap} or scope.instance_members(goal):
        facts.append(Relation(min_gap, ">" if scope.require_bandit().unique_best else ">=", 0))
        if scope.is_bounded:
            facts += [Relation(min_gap, "<=", best_mean), Relation(best_mean, "<=", 1)]
    return facts


def _gap_facts(scope: Scope) -> list[Condition]:
    facts: list[Condition] = [Each(arm, 2, K, Relation(gap, ">=", min_gap))]
    if scope.is_bounded:
        facts.append(Each(arm, 2, K, Relation(gap, "<=", best_mean)))
    return facts


def _member_facts(scope: Scope, goal: Relation) -> list[Condition]:
    members = scope.instance_members(goal)
    if not members:
        return []
    facts = _gap_facts(scope)
    if not all(_is_worse_arm(each.index, goal, scope) for each in members):
        facts.append(equal(gaps[1], 0))
    if any(member.family == means for member in members):
        facts += [equal(means[1], best_mean), Each(arm, 2, K, equal(means[arm], best_mean - gap))]
    if equal(K, 2) in scope.conditions:
        facts.append(equal(gaps[2], min_gap))
    return facts


def _is_worse_arm(index: sympy.Expr, goal: Relation, scope: Scope) -> bool:
    """Whether an index is plainly at least 2, wherever it stands."""
    if not index.is_Symbol:
        return bool(index.is_Integer and index >= 2)
    conditions = [goal, *scope.conditions]
    starts = [first for name, first, _ in index_ranges(conditions) if name == index]
    return all(first == 2 for first in starts) and (
        index not in free_symbols(conditions) or Relation(index, ">=", 2) in scope.conditions
    )
