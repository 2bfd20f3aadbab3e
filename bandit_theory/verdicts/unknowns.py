"""Replaces quantities by unknown numbers, so that the prover can reason about them."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import count

import sympy

from bandit_theory.evaluate.ranges import value_range
from bandit_theory.formula.conditions import (
    Condition,
    atoms,
    bound_symbols,
    free_symbols,
    index_ranges,
    replace_in,
)
from bandit_theory.formula.families import Family, Member
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.model.events import Mean, RewardToGo, TopMean
from bandit_theory.model.notation import best_mean
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Quantity,
    Regret,
    SimpleRegret,
    SumOverRounds,
)
from bandit_theory.verdicts.premises import implies, write_out_rounds
from bandit_theory.verdicts.scope import Scope

_INDEX = sympy.Symbol("(index)")


class TooManyIndices(Exception):
    """A quantity varies with two indices at once, and a family has one."""


@dataclass(frozen=True)
class Unknowns:
    """A goal and its hypotheses with no quantity left, and what each unknown stands for."""

    goal: Relation
    conditions: tuple[Condition, ...]
    withheld: tuple[Condition, ...]
    """Ends of ranges that a proof does without, and that a counterexample must still meet."""
    names: Mapping[sympy.Expr, sympy.Expr]


def with_unknowns(goal: Relation, conditions: Sequence[Condition], scope: Scope) -> Unknowns:
    """Name each quantity, and assume only its trivial range.

    A quantity that varies with the index of a sum becomes a family. A derivative, limit or
    integral of a quantity is named whole, because a name does not vary with anything.
    """
    everything = _rounds_written_out([goal, *conditions])
    whole = [
        each
        for kind in (sympy.Derivative, sympy.Limit, sympy.Integral, sympy.Subs)
        for each in atoms(everything, kind)
        if each.atoms(Quantity)
    ]
    spans = index_ranges(everything)
    indices = bound_symbols(everything) & {index for index, _, _ in spans}
    taken = {str(each) for each in free_symbols(everything) | bound_symbols(everything)}
    taken |= {each.family.name for each in atoms(everything, Member)}
    unused = (name for number in count(1) if (name := f"Q{number}") not in taken)
    shapes: dict[sympy.Expr, str] = defaultdict(lambda: next(unused))
    names: dict[sympy.Expr, sympy.Expr] = {}
    ranges: list[Condition] = []
    withheld: list[Condition] = []
    for node in (*whole, *atoms(everything, Quantity)):
        varying = sorted(node.free_symbols & indices, key=str)
        if len(varying) > 1:
            raise TooManyIndices(f"{node} varies with both {varying[0]} and {varying[1]}")
        shape = node.xreplace({varying[0]: _INDEX}) if varying else node
        name = shapes[shape]
        names[node] = Family(name)[varying[0]] if varying else sympy.Symbol(name)
        for fact in _trivial_range(node, scope) if isinstance(node, Quantity) else ():
            for index, a, b in spans:
                if [index] == varying and b is not sympy.oo:
                    usable = _is_usable(fact, scope.over(index, a, b))
                    (ranges if usable else withheld).append(Each(index, a, b, fact))
            if not varying or varying[0] in free_symbols(everything):
                (ranges if _is_usable(fact, scope) else withheld).append(fact)
    named, *rest = (replace_in(each, names) for each in (*everything, *ranges))
    assert isinstance(named, Relation)
    return Unknowns(named, tuple(rest), tuple(replace_in(each, names) for each in withheld), names)


def _rounds_written_out(conditions: Sequence[Condition]) -> list[Condition]:
    """Write each sum over rounds as a Sum, if a hypothesis speaks of each round."""
    each_round = [c for c in conditions if isinstance(c, Each)]
    rounds = {q.at for c in each_round for q in atoms([c], Expectation) if q.at == c.index}
    if len(rounds) != 1:
        return list(conditions)
    return write_out_rounds(conditions, *rounds)


def _trivial_range(quantity: Quantity, scope: Scope) -> list[Relation]:
    if not scope.is_bounded and not _ignores_scale(quantity):
        return [Relation(quantity, ">=", 0)] if isinstance(quantity, Regret | SimpleRegret) else []
    if isinstance(quantity, CommitRegret):
        weights = Relation(quantity.gamma, ">=", 0), Relation(quantity.gamma, "<=", 1)
        if not all(implies(scope, each) for each in weights):
            return []
    low, high = value_range(quantity, None)
    ends = [Relation(quantity, ">=", low), Relation(quantity, "<=", high)]
    return [each for each in ends if not each.rhs.has(sympy.oo, -sympy.oo)]


def _ignores_scale(quantity: Quantity) -> bool:
    """Whether a quantity has the same trivial range under every reward law."""
    return isinstance(quantity, Expectation | SumOverRounds) and (
        isinstance(quantity.value, Indicator)
        or not quantity.value.has(Mean, TopMean, RewardToGo, Member, best_mean)
    )


def _is_usable(end: Relation, scope: Scope) -> bool:
    """Whether a proof should assume an end of a quantity's range."""
    # An end with cases in it costs the prover far more than it tells.
    if end.rhs.has(sympy.Min, sympy.Max):
        return False
    # From 0 <= Regret(n - 5) <= n - 5 it would follow that n >= 5.
    horizon = end.lhs.horizon
    return (
        not end.rhs.free_symbols & horizon.free_symbols
        or Relation(horizon, ">=", 1) in scope.conditions
        or implies(scope, Relation(horizon, ">=", 0))
    )
