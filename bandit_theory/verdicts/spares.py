"""Asks whether a gap's witness meets a premise at every value of its spare variables.

A step Q <= f(ε) holds for each ε, so unknowns that meet it at one ε alone show no gap.
"""

from collections.abc import Mapping, Sequence
from fractions import Fraction

import sympy

from bandit_theory.claims.findings import Witness
from bandit_theory.formula.conditions import atoms
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import equal
from bandit_theory.model.quantities import Quantity
from bandit_theory.verdicts.premises import Premise, implies


def unmet_elsewhere(
    premises: Sequence[Premise], witness: Witness | None, names: Mapping[sympy.Expr, sympy.Expr]
) -> str | None:
    """Say which premise might rule the witness out, given the names of the quantities."""
    for premise in premises:
        defined = {name for _, name, _ in premise.scope.definitions()}
        spare = _spare_variables(premise) - defined
        if not spare:
            continue
        named = premise.relation.replace(names)
        fixed = sorted(premise.scope.variables(named) - spare - defined, key=str)
        values = witness.values if witness else {}
        pins = [equal(name, at) for name in fixed if (at := _number(values, name)) is not None]
        if not implies(premise.scope.assuming(*pins), named):
            name = min(spare, key=str)
            return f"{premise.source} was applied at one value of {name}, and holds at others too"
    return None


def _spare_variables(premise: Premise) -> set[sympy.Symbol]:
    """Return the variables that can move while the premise speaks of the same quantities."""
    quantities = atoms([premise.relation], Quantity)
    if not quantities:
        return set()
    spare = set(premise.relation.free_symbols)
    for each in (*quantities, *atoms([premise.relation], Member)):
        spare -= each.free_symbols
    return {each for each in spare if not premise.scope.is_instance_value(each)}


def _number(values: Mapping[str, str], name: sympy.Symbol) -> Fraction | None:
    """Return a variable's value if it is a fraction. One left free only makes the proof harder."""
    try:
        return Fraction(values[str(name)])
    except (KeyError, ValueError):
        return None
