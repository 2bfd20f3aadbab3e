"""Corrupted copies of a statement, to measure whether the checks can fail."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeAlias

import sympy

from bandit_theory.claims.hypotheses import Hypothesis
from bandit_theory.claims.statements import AllOf, Cited, Statement
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.model.instances import Bandit
from bandit_theory.model.quantities import Expectation, Quantity, SumOverRounds

Slip: TypeAlias = Callable[[sympy.Expr], Iterator[sympy.Expr]]
"""Yields the ways to spoil one node of a formula."""


@dataclass(frozen=True)
class Mutant:
    """A statement and its hypotheses after one slip."""

    kind: str
    states: Statement
    given: tuple[Hypothesis, ...]


def mutants(statement: Statement, given: Sequence[Hypothesis]) -> Iterator[Mutant]:
    """Yield every mutant of a statement: each kind of slip, at each place where it can be made.

    >>> x = sympy.Symbol("x")
    >>> [str(each.states) for each in mutants(Relation(x, "<=", x + 1), [])][:2]
    ['-x <= x + 1', 'x <= x - 1']
    """
    hypotheses = tuple(given)
    for kind, slip in _SLIPS.items():
        spoiled = dict.fromkeys(_statements(statement, slip))
        yield from (Mutant(kind, each, hypotheses) for each in spoiled if each != statement)
    for position, dropped in enumerate(hypotheses):
        rest = hypotheses[:position] + hypotheses[position + 1 :]
        if isinstance(dropped, Relation | Each):
            yield Mutant("drop a hypothesis", statement, rest)
        elif isinstance(dropped, Bandit) and dropped.unique_best:
            tied = replace(dropped, unique_best=False, distinct=False)
            yield Mutant("drop a hypothesis", statement, (*rest[:position], tied, *rest[position:]))


def _statements(statement: Statement, slip: Slip) -> Iterator[Statement]:
    if isinstance(statement, Relation):
        yield from (replace(statement, lhs=each) for each in _side(statement.lhs, slip))
        yield from (replace(statement, rhs=each) for each in _side(statement.rhs, slip))
    elif isinstance(statement, AllOf):
        for position, part in enumerate(statement.parts):
            for each in _statements(part, slip):
                yield AllOf(*statement.parts[:position], each, *statement.parts[position + 1 :])
    elif not isinstance(statement, Cited):
        yield from (replace(statement, states=each) for each in _statements(statement.states, slip))


def _side(side: sympy.Expr, slip: Slip) -> Iterator[sympy.Expr]:
    if slip is _flip_sign and not side.is_Add:
        yield -side
    if slip is _halve_constant and not side.is_Add and side.as_coeff_Mul()[0] == 1:
        yield side / 2
    yield from (each for each in _anywhere(side, slip) if not each.has(sympy.nan, sympy.zoo))


def _anywhere(node: sympy.Expr, slip: Slip) -> Iterator[sympy.Expr]:
    yield from slip(node)
    if isinstance(node, Member | sympy.Piecewise) or not isinstance(node, sympy.Expr):
        return
    binds = isinstance(node, sympy.Sum | sympy.Product | sympy.Integral | sympy.Derivative)
    for position, part in enumerate(
        node.args[:1] if binds or isinstance(node, sympy.Limit) else node.args
    ):
        is_exponent = node.is_Pow and position == 1 and part.is_number
        for each in (
            _anywhere(part, slip) if isinstance(part, sympy.Expr) and not is_exponent else ()
        ):
            yield node.func(*node.args[:position], each, *node.args[position + 1 :])


def _flip_sign(node: sympy.Expr) -> Iterator[sympy.Expr]:
    if node.is_Add:
        yield from (node - 2 * term for term in node.args)
    elif isinstance(node, sympy.exp):
        yield sympy.exp(-node.args[0])


def _drop_term(node: sympy.Expr) -> Iterator[sympy.Expr]:
    if node.is_Add:
        yield from (node - term for term in node.args)


def _halve_constant(node: sympy.Expr) -> Iterator[sympy.Expr]:
    if node.is_Rational and node != -1:
        yield node / 2


def _shift_index(node: sympy.Expr) -> Iterator[sympy.Expr]:
    if isinstance(node, sympy.Sum | sympy.Product):
        (index, first, last), *outer = node.limits
        yield node.func(node.function, (index, first + 1, last), *outer)
        yield node.func(node.function, (index, first, last - 1), *outer)
    elif isinstance(node, SumOverRounds):
        yield replace(node, first=node.first + 1)
    elif isinstance(node, Expectation) and node.at is not None:
        yield replace(node, at=node.at + 1)
    elif isinstance(node, Quantity):
        yield replace(node, horizon=node.horizon + 1)


_SLIPS: dict[str, Slip] = {
    "flip a sign": _flip_sign,
    "drop a term": _drop_term,
    "halve a constant": _halve_constant,
    "shift an index": _shift_index,
}
