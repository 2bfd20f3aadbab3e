"""Finds the free variables that stand where only a round or an arm's label makes sense."""

from collections.abc import Callable, Iterable, Iterator

import sympy

from bandit_theory.formula.conditions import Condition
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Each
from bandit_theory.formula.substitute import BINDERS
from bandit_theory.model.events import Arm, Committed, Observable
from bandit_theory.model.notation import gaps, means
from bandit_theory.model.quantities import Expectation, Quantity, SumOverRounds

_Role = Callable[[sympy.Basic], Iterable[sympy.Basic | None]]
"""Gives the parts of one node that have a role."""


def rounds_in(condition: Condition) -> set[sympy.Symbol]:
    """Return the free variables that are a horizon or a round."""
    return _with_role(condition, _rounds)


def labels_in(condition: Condition) -> set[sympy.Symbol]:
    """Return the free variables that label an arm."""
    return _with_role(condition, _labels)


def _rounds(node: sympy.Basic) -> list[sympy.Basic | None]:
    if isinstance(node, Expectation):
        return [node.horizon, node.at]
    if isinstance(node, SumOverRounds):
        return [node.horizon, node.first]
    return [node.horizon] if isinstance(node, Quantity) else []


def _labels(node: sympy.Basic) -> Iterable[sympy.Basic]:
    if isinstance(node, Member):
        return [node.index] if node.family in (means, gaps) else []
    is_choice = isinstance(node, sympy.Eq | sympy.Ne) and {Arm(), Committed()} & set(node.args)
    return node.args if is_choice or isinstance(node, Observable) else []


def _with_role(condition: Condition, role: _Role) -> set[sympy.Symbol]:
    if isinstance(condition, Each):
        return _with_role(condition.holds, role) - {condition.index}
    return {*_free(condition.lhs, role), *_free(condition.rhs, role)}


def _free(node: sympy.Basic, role: _Role) -> Iterator[sympy.Symbol]:
    yield from (each for each in role(node) if isinstance(each, sympy.Symbol))
    bound = node.variables if isinstance(node, BINDERS) else ()
    bound = node.args[1:2] if isinstance(node, sympy.Limit) else bound
    for part in node.formulas().values() if isinstance(node, Quantity) else node.args:
        yield from (each for each in _free(part, role) if each not in bound)
