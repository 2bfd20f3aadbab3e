"""Puts an example or a candidate in place of a quantified name."""

from dataclasses import replace
from typing import Any

import sympy

from bandit_theory.claims.statements import AllOf, Asymptotic, Statement, ThereIs
from bandit_theory.evaluate.point.rounding import replaced
from bandit_theory.formula.conditions import atoms
from bandit_theory.formula.numbers import as_formula
from bandit_theory.formula.relations import Relation
from bandit_theory.model.quantities import ScoreGradient


def substitute(statement: Statement, name: Any, value: Any) -> Statement:
    """Return a statement with a formula, a policy or a baseline's name in place of a name."""
    if isinstance(statement, Relation):
        if isinstance(value, str):
            named = [each for each in atoms([statement], ScoreGradient) if each.baseline == name]
            return statement.replace({each: replace(each, baseline=value) for each in named})
        return statement.replace(binding(name, value))
    if isinstance(statement, AllOf):
        return AllOf(*(substitute(part, name, value) for part in statement.parts))
    changes: dict[str, Any] = {"states": substitute(statement.states, name, value)}
    if isinstance(statement, ThereIs) and statement.candidate is not None:
        changes["candidate"] = replaced(as_formula(statement.candidate), binding(name, value))
    if isinstance(statement, Asymptotic) and statement.remainder is not None:
        changes["remainder"] = replaced(as_formula(statement.remainder), binding(name, value))
    return replace(statement, **changes)


def binding(name: Any, value: Any) -> dict[Any, Any]:
    """Return the replacement to make in formulas. A baseline's name stands in none."""
    if isinstance(value, str):
        return {}
    return {name: as_formula(value) if isinstance(name, sympy.Basic) else value}
