"""Finds the hypotheses that tie other variables to one that a sum, a limit or an o(1) moves."""

from collections.abc import Iterator, Sequence

import sympy

from bandit_theory.formula.conditions import Condition, atoms, free_symbols, readings
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.substitute import BINDERS, substitute
from bandit_theory.logic.propositions import Proposition, Words, free, integer_of
from bandit_theory.logic.variables import INSTANCE, Variable, ordered, variables_in
from bandit_theory.model.instances import Bandit
from bandit_theory.runtime.errors import InputError


def is_lower_bound(hypothesis: Proposition, variable: sympy.Symbol) -> bool:
    """Whether a hypothesis holds once a variable is large, whatever the others are."""
    return isinstance(hypothesis, Relation) and (
        integer_of(hypothesis) == variable
        or any(
            each.lhs == variable and each.op[0] == ">" and variable not in variables_in(each.rhs)
            for each in readings(hypothesis)
        )
    )


def moved_with(
    variable: sympy.Symbol, ties: Sequence[Proposition], given: Sequence[Proposition]
) -> frozenset[Variable]:
    """Return the other variables of some ties, and all that hypotheses link to those."""
    moved: frozenset[Variable] = frozenset().union(*map(free, ties)) - {variable}
    groups = [INSTANCE if isinstance(each, Bandit) else free(each) for each in given]
    while more := [each for each in groups if each & moved and not each - {variable} <= moved]:
        moved = moved.union(*more) - {variable}
    return moved


def bound_ties(stated: Sequence[Relation], given: Sequence[Proposition]) -> Iterator[Words]:
    """Refuse a hypothesis that makes a term depend on the variable that is bound around it.

    In ``Limit(1/(n*d**2), n, oo)`` given ``d == 1/sqrt(n)``, the two n are different variables,
    which no author means. A hypothesis on one member of a family that a sum runs over may have
    been meant for each. That is yielded, as words that no counterexample can be shown to meet.
    """
    relations = [each for each in given if isinstance(each, Relation)]
    for node in atoms(stated, sympy.Basic):
        for variable, ends in _bound_by(node):
            inside = variables_in(node.args[0]) - {variable}
            has_arms = any(isinstance(each, Bandit) for each in given)
            if has_arms and variables_in(variable) & INSTANCE and inside & INSTANCE:
                raise InputError(
                    f"two readings: in {node}, the rest of the instance may stay fixed, or move "
                    f"with {variable}; bind another letter"
                )
            is_also_free = variable in free_symbols(stated)
            for tie in (each for each in relations if variable in each.free_symbols):
                if tie.op != "==" and (is_also_free or _is_range(tie, variable, node, ends)):
                    continue
                if isinstance(node, sympy.Limit) and not is_also_free and ends[0].is_finite:
                    raise InputError(
                        f"two readings: in {node}, the hypothesis {tie} may say from which side "
                        f"{variable} comes, or be about another {variable}; give the limit a side"
                    )
                if tie.op != "==" and not _reads_outside_members(tie, variable):
                    if {each.family for each in atoms([tie], Member)} & inside:
                        yield Words(f"{tie}, perhaps for each {variable}")
                    continue
                links = [x for x in given if _passes_on(x, tie, is_also_free, variable)]
                for other in ordered(moved_with(variable, [tie], links) & inside):
                    raise InputError(
                        f"two readings: in {node}, {other} may stay fixed, or move with {variable} "
                        f"by the hypothesis {tie}; write {other} out there, or bind another letter"
                    )


def _passes_on(link: Proposition, tie: Relation, strictly: bool, variable: sympy.Symbol) -> bool:
    """Whether a hypothesis makes its variables move together. An inequality between two may."""
    if isinstance(link, Bandit):
        return tie.op == "==" and any(each.lhs in INSTANCE for each in readings(tie))
    is_relation = isinstance(link, Relation) and variable not in link.free_symbols
    return isinstance(link, Relation) and is_relation and (link.op == "==" or not strictly)


def _bound_by(node: sympy.Basic) -> list[tuple[sympy.Symbol, Sequence[sympy.Expr]]]:
    if isinstance(node, BINDERS):
        return [(index, ends) for index, *ends in node.limits]
    if isinstance(node, sympy.Limit):
        return [(node.args[1], node.args[2:3])]
    return [(each, ()) for each in node.variables] if isinstance(node, sympy.Derivative) else []


def _is_range(
    tie: Relation, variable: sympy.Symbol, node: sympy.Basic, ends: Sequence[sympy.Expr]
) -> bool:
    """Whether an inequality limits the bound variable itself, and so moves nothing else."""
    if isinstance(node, sympy.Limit):
        if ends[0] is sympy.oo:
            return is_lower_bound(tie, variable)
        side = {"+": ">", "-": "<"}.get(str(node.args[3]))
        limits = (each for each in readings(tie) if each.lhs == variable)
        return any(each.op[0] == side or each.rhs != ends[0] for each in limits)
    is_end = any(each.lhs == variable and each.rhs in ends for each in readings(tie))
    return isinstance(node, sympy.Derivative) or tie.lhs == variable or is_end


def _reads_outside_members(condition: Condition, variable: sympy.Symbol) -> bool:
    assert isinstance(condition, Relation)
    hidden = dict.fromkeys(atoms([condition], Member), sympy.Dummy())
    return variable in variables_in(substitute(sympy.Tuple(condition.lhs, condition.rhs), hidden))
