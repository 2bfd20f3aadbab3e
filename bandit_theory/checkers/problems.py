"""States a relation about a bandit's means as a problem for the prover, which knows no bandits."""

from collections.abc import Sequence

import sympy

from bandit_theory.checkers.scope import Condition, Scope, atoms
from bandit_theory.claims.hints import Hint
from bandit_theory.model.instances import Gaussian
from bandit_theory.model.notation import K, arm, best_mean, gap, gaps, means, min_gap
from bandit_theory.prover.problem import Problem
from bandit_theory.symbolic.families import Member
from bandit_theory.symbolic.relations import Each, Relation, equal


def general_problem(goal: Relation, scope: Scope, hints: Sequence[Hint] = ()) -> Problem:
    """Return a problem whose proof covers every instance.

    Its hypotheses do not say that some arm attains the least gap, so its counterexamples need
    not be instances.
    """
    facts = _scalar_facts(scope, goal) + _member_facts(scope, goal) if scope.bandit else []
    given = tuple(dict.fromkeys((*scope.conditions, *facts)))
    return Problem(goal, given, _integers(scope, goal, given), tuple(hints))


def equal_gaps_problem(goal: Relation, scope: Scope) -> Problem | None:
    """Return a problem whose counterexamples are instances, or None if there is none to state.

    In it all the worse arms have the least gap, and every other family is constant.
    """
    if scope.bandit is None:
        return general_problem(goal, scope)
    everything = [goal, *scope.conditions]
    extra = [equal(K, 2)] if scope.bandit.distinct else []
    values = {}
    for member in atoms(everything, Member):
        if not scope.is_instance_value(member):
            values[member] = sympy.Symbol(member.family.name)
            continue
        if member.index != 1 and not _is_worse_arm(member.index, everything):
            return None
        if member.index != 1 and _is_free(member.index, everything):
            extra += [Relation(member.index, ">=", 2), Relation(member.index, "<=", K)]
        distance = sympy.S.Zero if member.index == 1 else min_gap
        values[member] = distance if member.family == gaps else best_mean - distance
    flat = [_flattened(each, values) for each in everything]
    if None in flat:
        return None
    level, *conditions = (each for each in flat if each is not None)
    given = tuple(dict.fromkeys((*conditions, *extra, *_scalar_facts(scope, goal))))
    return Problem(level, given, _integers(scope, level, given))


def _integers(scope: Scope, goal: Relation, given: Sequence[Condition]) -> frozenset[sympy.Symbol]:
    return scope.integers & goal.free_symbols.union(*(each.free_symbols for each in given))


def _is_bounded(scope: Scope) -> bool:
    return not any(isinstance(each, Gaussian) for each in scope.require_bandit().rewards)


def _scalar_facts(scope: Scope, goal: Relation) -> list[Condition]:
    everything = [goal, *scope.conditions]
    symbols = set().union(*(each.free_symbols for each in everything))
    facts: list[Condition] = [Relation(K, ">=", 2)]
    if symbols & {best_mean, min_gap} or any(
        map(scope.is_instance_value, atoms(everything, Member))
    ):
        facts.append(Relation(min_gap, ">" if scope.require_bandit().unique_best else ">=", 0))
        if _is_bounded(scope):
            facts += [Relation(min_gap, "<=", best_mean), Relation(best_mean, "<=", 1)]
    return facts


def _member_facts(scope: Scope, goal: Relation) -> list[Condition]:
    members = [m for m in atoms([goal, *scope.conditions], Member) if scope.is_instance_value(m)]
    if not members:
        return []
    facts: list[Condition] = [Each(arm, 2, K, Relation(gap, ">=", min_gap))]
    if _is_bounded(scope):
        facts.append(Each(arm, 2, K, Relation(gap, "<=", best_mean)))
    if gaps[1] in members or any(map(_starts_at_best, atoms([goal], sympy.Sum))):
        facts.append(equal(gaps[1], 0))
    if any(member.family == means for member in members):
        facts += [equal(means[1], best_mean), Each(arm, 2, K, equal(means[arm], best_mean - gap))]
    if equal(K, 2) in scope.conditions:
        facts.append(equal(gaps[2], min_gap))
    return facts


def _starts_at_best(total: sympy.Sum) -> bool:
    return any(first == 1 and last == K for _, first, last in total.limits)


def _is_free(index: sympy.Expr, conditions: Sequence[Condition]) -> bool:
    return bool(index.is_Integer or any(index in each.free_symbols for each in conditions))


def _is_worse_arm(index: sympy.Expr, conditions: Sequence[Condition]) -> bool:
    """Whether an index is a number or a symbol that, wherever it is bound, runs from 2 to K."""
    ranges = [limit for total in atoms(conditions, sympy.Sum) for limit in total.limits]
    ranges += [(c.index, c.first, c.last) for c in conditions if isinstance(c, Each)]
    runs_over_worse = all(tuple(ends) == (2, K) for name, *ends in ranges if name == index)
    return bool(index.is_Integer or (index.is_Symbol and runs_over_worse))


def _flattened(condition: Condition, values: dict[Member, sympy.Expr]) -> Relation | None:
    """Return a condition with members replaced, and sums of equal terms as products."""
    relation = (condition.holds if isinstance(condition, Each) else condition).replace(values)
    if isinstance(condition, Each) and condition.index in relation.free_symbols:
        return None
    constant = {
        total: (K - 1) * total.function
        for total in atoms([relation], sympy.Sum)
        if [tuple(limit[1:]) for limit in total.limits] == [(2, K)]
        and total.variables[0] not in total.function.free_symbols
    }
    return relation.replace(constant)
