"""What contradicts a proposition, in a form that a search can prove."""

from typing import Any

import sympy

from bandit_theory.formula.conditions import bound_symbols
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.logic.propositions import (
    And,
    Exists,
    ForAll,
    Inadmissible,
    Or,
    Proposition,
    Quoted,
    free,
    is_integer,
    nodes_of,
    put,
)
from bandit_theory.logic.variables import Applied, Formula, Function, Variable

_LARGE, _LARGE_LOG = sympy.Integer(10**6), 1000


def negation(proposition: Proposition, chosen: frozenset[Variable] = frozenset()) -> Proposition:
    """Return a proposition that contradicts this one, with the negation moved in to relations.

    A constant that was said to exist is among the ``chosen``. Where it divides, it is not 0.
    """
    match proposition:
        case Relation(lhs, _, rhs):
            divisors = sorted(chosen & (_divisors(lhs) | _divisors(rhs)), key=str)
            nonzero = tuple(Relation(each, "!=", 0) for each in divisors)
            opposite = proposition.negated()
            return ForAll(frozenset(), nonzero, opposite) if nonzero else opposite
        case And(parts):
            return Or(tuple(negation(each, chosen) for each in parts))
        case Or(parts):
            return And(tuple(negation(each, chosen) for each in parts))
        case Quoted(body):
            return negation(body, chosen)
        case ForAll(variables, given, body):
            return Exists(variables, given, negation(body, chosen - variables))
        case Exists(variables, given, body) if not any(isinstance(x, Function) for x in variables):
            return ForAll(variables, given, negation(body, chosen | variables))
        # The other conditions on an o(1) ask for more than its author does, so they are not used.
        case Exists(variables, given, ForAll(growing, needs, Relation() as body)):
            (remainder,) = variables
            assert isinstance(remainder, Function)
            if growing == {*remainder.parameters} and vanishes(remainder) in given:
                return _in_the_end(remainder, needs, body, chosen - growing)
    raise Inadmissible("the statement has no negation that could be proved")


def vanishes(remainder: Function) -> Relation:
    """Return the proposition that a function of one variable tends to 0."""
    (variable,) = remainder.parameters
    return equal(sympy.Limit(Applied(remainder, (variable,)), variable, sympy.oo), 0)


def _in_the_end(remainder: Function, needs: Any, body: Relation, chosen: Any) -> ForAll:
    """Return that the body fails at each large integer, whatever small value its o(1) has there."""
    (n,), small, whole = remainder.parameters, remainder.symbol, And((*needs, body))
    applied = {each for each in nodes_of(whole) if getattr(each, "function", None) == remainder}
    if small in free(whole) or applied - {Applied(remainder, (n,))} or n in bound_symbols([body]):
        raise Inadmissible("the o(1) is read at more than one place")
    large = is_integer(n), Relation(n, ">=", _LARGE), Relation(sympy.log(n), ">=", _LARGE_LOG)
    near = Relation(small, ">=", -1 / _LARGE), Relation(small, "<=", 1 / _LARGE)
    fails = put(And((*needs, negation(body, chosen))), {remainder: Formula((n,), small)})
    return ForAll(frozenset({n, small}), (*large, *near), fails)


def _divisors(node: sympy.Basic) -> set[Any]:
    """Return the symbols that a formula divides by, whatever its case."""
    if isinstance(node, sympy.Pow) and node.base.is_Symbol and node.exp == -1:
        return {node.base}
    is_strict = isinstance(node, sympy.Add | sympy.Mul | sympy.Max | sympy.Min)
    return set().union(*map(_divisors, node.args if is_strict else ()))
