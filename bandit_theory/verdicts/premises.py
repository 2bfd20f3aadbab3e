"""Turns the steps that a step uses into hypotheses, where their own hypotheses are met."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import sympy

from bandit_theory.claims.findings import Effort, Verdict
from bandit_theory.claims.hypotheses import Bandit
from bandit_theory.formula.conditions import (
    Condition,
    atoms,
    free_symbols,
    index_ranges,
    replace_in,
)
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.model.quantities import Expectation, Quantity, SumOverRounds
from bandit_theory.prove import prove
from bandit_theory.verdicts.problems import general_problem
from bandit_theory.verdicts.scope import Scope, is_rounded


@dataclass(frozen=True)
class Premise:
    """A relation that an earlier step states, under that step's hypotheses."""

    source: str
    relation: Relation
    scope: Scope
    chooses: bool = False
    """Whether it holds for some constant, ordering or instance, which may vary with an index."""


class Inapplicable(Exception):
    """A premise's hypotheses were not shown to hold where it is used."""


def as_conditions(premises: Sequence[Premise], goal: Relation, scope: Scope) -> list[Condition]:
    """Return what the premises say at the goal's own values, and at each index of a sum."""
    known = scope.variables(goal)
    spans = spans_of(premises, goal, known)
    return [
        condition for premise in premises for condition in _applied(premise, scope, known, spans)
    ]


def spans_of(
    premises: Sequence[Premise], goal: Relation, fixed: set[sympy.Symbol]
) -> list[tuple[sympy.Expr, ...]]:
    """Return the ranges of the sums. One over rounds takes a round that is not fixed as index."""
    stated: list[Condition] = [goal, *(each.relation for each in premises)]
    for index in {q.at for q in atoms(stated, Expectation) if q.at is not None and q.at.is_Symbol}:
        stated = write_out_rounds(stated, index) if index not in fixed else stated
    return index_ranges(stated)


def write_out_rounds(conditions: Sequence[Condition], index: sympy.Symbol) -> list[Condition]:
    """Return the conditions with each sum over rounds as a Sum of expectations."""
    sums = {
        q: sympy.Sum(Expectation(q.policy, q.horizon, q.value, index), (index, q.first, q.horizon))
        for q in atoms(conditions, SumOverRounds)
        if index not in q.free_symbols
    }
    return [replace_in(each, sums) for each in conditions]


def _applied(
    premise: Premise,
    scope: Scope,
    known: set[sympy.Symbol],
    spans: Sequence[tuple[sympy.Expr, ...]],
) -> list[Condition]:
    stated = premise.relation.free_symbols
    own, relation = premise.scope.writing_out(
        premise.relation, lambda name, _: name not in known or name not in stated
    )
    own = own.concerning([relation])
    if own.bandit and not _is_special_case(scope.bandit, own.bandit):
        raise Inapplicable(f"{premise.source} is about another kind of instance")
    applied: list[Condition] = []
    unmet = list(_unmet(own, relation, scope))
    if not unmet:
        applied.append(relation)
    # An index that a hypothesis speaks of is one fixed value.
    varying = set() if premise.chooses else relation.free_symbols - free_symbols(scope.conditions)
    for index, first, last in spans:
        within = scope.over(index, first, last)
        if index in varying and next(_unmet(own, relation, within), None) is None:
            applied.append(Each(index, first, last, relation))
    if not applied:
        raise Inapplicable(f"{premise.source} needs {unmet[0]}, which was not shown here")
    return applied


def _is_special_case(here: Bandit | None, there: Bandit) -> bool:
    return (
        here is not None
        and set(here.rewards) <= set(there.rewards)
        and here.unique_best >= there.unique_best
        and here.distinct >= there.distinct
        and here.shuffled == there.shuffled
    )


def _unmet(own: Scope, relation: Relation, scope: Scope) -> Iterator[str]:
    """Yield the hypotheses of a premise that the scope is not shown to imply."""
    whole = scope.integers | {name for _, name, value in scope.definitions() if is_rounded(value)}
    for symbol in sorted(own.integers & own.variables(relation) - whole, key=str):
        yield f"an integer {symbol}"
    for condition in own.conditions:
        if not implies(scope, condition):
            yield str(condition)


def implies(scope: Scope, condition: Condition) -> bool:
    """Whether the hypotheses hold a condition, or a quick proof derives it from them."""
    if condition in scope.conditions:
        return True
    if isinstance(condition, Each):
        index = sympy.Symbol(f"({condition.index})")
        scope = scope.over(index, condition.first, condition.last)
        condition = condition.holds.replace({condition.index: index})
    scope = scope.concerning([condition])
    if atoms([condition, *scope.conditions], Quantity):
        return False
    return prove(general_problem(condition, scope), Effort.QUICK).verdict is Verdict.PROVED
