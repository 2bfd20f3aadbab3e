"""Checks a relation between formulas, by the prover."""

from collections.abc import Sequence

from bandit_theory.claims.findings import Finding
from bandit_theory.formula.relations import Relation
from bandit_theory.logic.hints import Hint
from bandit_theory.verdicts.budget import Settings
from bandit_theory.verdicts.decide import decide
from bandit_theory.verdicts.problems import general_problem, instance_problem
from bandit_theory.verdicts.scope import Scope


def check_formula(
    goal: Relation, scope: Scope, hints: Sequence[Hint], settings: Settings
) -> Finding:
    """Return the prover's finding on a relation that holds no quantity."""
    scope = scope.concerning([goal])
    # With no arm named, any K, best mean and least gap that fit the facts are an instance.
    named = scope.bandit is not None and (scope.instance_members(goal) or scope.bandit.distinct)
    return decide(
        general_problem(goal, scope, hints),
        effort=settings.effort,
        seed=settings.seed,
        witnesses=instance_problem(goal, scope) if named else None,
    )
