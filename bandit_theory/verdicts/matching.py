"""Finds where a premise might also apply at other values, so that no gap is claimed there."""

from collections.abc import Sequence
from dataclasses import fields, is_dataclass
from typing import Any, TypeAlias

import sympy

from bandit_theory.evaluate.point.enclose import Undefined, Unresolved, holds
from bandit_theory.formula.conditions import Condition, atoms, free_symbols
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.model.events import Observable
from bandit_theory.model.policies import AnyPolicy
from bandit_theory.model.quantities import Quantity
from bandit_theory.verdicts.premises import Premise, spans_of
from bandit_theory.verdicts.scope import Scope

_Values: TypeAlias = dict[sympy.Expr, set[sympy.Expr]]
"""What each formula in a premise's variables might have to be."""


def untried_use(premises: Sequence[Premise], goal: Relation, applied: Scope) -> str | None:
    """Say which premise might say more if its variables had other values.

    Premises are applied at the goal's own values, and the scope holds what that gave. A bound on
    Regret(n) also bounds Regret(2n), so unknowns that meet the first and break the second show
    no gap.
    """
    stated = [goal, *(each.relation for each in premises)]
    others = atoms(stated, Quantity) + atoms(stated, Member)
    spans = spans_of(premises, goal, set())
    equated = _equated(applied.conditions)
    for premise in premises:
        source, relation = premise.source, premise.relation
        for own in (*atoms([relation], Quantity), *atoms([relation], Member)):
            for other in others:
                values: _Values = {}
                variables = own.free_symbols & relation.free_symbols
                if (
                    other != own
                    and type(other) is type(own)
                    and _matches(own, other, variables | (other.free_symbols & equated), values)
                    and not _ruled_out(premise, values)
                ):
                    return f"{source} was applied to {own}, and might apply to {other} too"
        for index, first, last in spans:
            everywhere = Each(index, first, last, relation)
            if index in relation.free_symbols and everywhere not in applied.conditions:
                return f"{source} was not applied at each {index} from {first} to {last}"
    return None


def _equated(conditions: Sequence[Condition]) -> set[sympy.Symbol]:
    """Return the variables of the equations between formulas."""
    equations = (each for each in conditions if isinstance(each, Relation) and each.op == "==")
    return free_symbols(each for each in equations if not atoms([each], Quantity))


def _matches(pattern: Any, target: Any, variables: set[sympy.Symbol], values: _Values) -> bool:
    """Whether some values of the variables might turn the pattern into the target."""
    if pattern == target or isinstance(pattern, AnyPolicy):
        return True
    if isinstance(pattern, Member) and isinstance(target, Member):
        return pattern.family == target.family and _matches(
            pattern.index, target.index, variables, values
        )
    is_plain = _is_plain(pattern) and _is_plain(target)
    if is_plain and (pattern.free_symbols | target.free_symbols) & variables:
        values.setdefault(pattern, set()).add(target)
        return True
    mine, theirs = _parts(pattern), _parts(target)
    if type(pattern) is not type(target) or not mine or len(mine) != len(theirs):
        return False
    if isinstance(pattern, sympy.core.operations.AssocOp | sympy.core.operations.LatticeOp):
        # sympy sorts these arguments, so other values may give another order.
        return all(any(_matches(a, b, variables, values) for b in theirs) for a in mine)
    return all(_matches(a, b, variables, values) for a, b in zip(mine, theirs, strict=True))


def _is_plain(node: Any) -> bool:
    return isinstance(node, sympy.Expr) and not node.has(Quantity, Observable)


def _parts(node: Any) -> Sequence[Any]:
    if is_dataclass(node):
        return [getattr(node, each.name) for each in fields(node)]
    return node if isinstance(node, tuple) else getattr(node, "args", ())


def _ruled_out(premise: Premise, values: _Values) -> bool:
    """Whether the numbers among these values certainly break a hypothesis of the premise."""
    forced = {name: value for name, (value, *others) in values.items() if not others}
    numbers = {name: value for name, value in forced.items() if name.is_Symbol and value.is_number}
    for condition in premise.scope.conditions:
        if isinstance(condition, Relation) and condition.free_symbols <= numbers.keys():
            try:
                if holds(condition.replace(numbers), {}) is False:
                    return True
            except (Undefined, Unresolved):
                continue
    return False
