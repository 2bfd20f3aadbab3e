"""Relations and hypotheses, kept explicit because sympy's own collapse as they are built."""

from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import Literal, TypeAlias, get_args

import sympy

from bandit_theory.formula.families import Member
from bandit_theory.formula.numbers import as_formula, as_measured
from bandit_theory.formula.substitute import Values, substitute, variables
from bandit_theory.runtime.errors import InputError

Operator: TypeAlias = Literal["<=", "<", ">=", ">", "==", "!="]
Point: TypeAlias = Mapping[sympy.Symbol | Member, Fraction]
"""Exact values of symbols, and of family members with a numeric index."""

_NEGATION: dict[Operator, Operator] = {
    "<=": ">",
    "<": ">=",
    ">=": "<",
    ">": "<=",
    "==": "!=",
    "!=": "==",
}


@dataclass(frozen=True)
class Relation:
    """``lhs op rhs``, never evaluated.

    >>> print(Relation(0.1, "<=", 1))
    1/10 <= 1
    """

    lhs: sympy.Expr
    op: Operator
    rhs: sympy.Expr

    def __post_init__(self) -> None:
        if self.op not in get_args(Operator):
            raise InputError(f"{self.op!r} is no relation; use one of {get_args(Operator)}")
        # equal(means[1], 2/3) picks an instance, which needs one exact number.
        picks = self.op == "==" and Member in (type(self.lhs), type(self.rhs))
        for name, side in (("lhs", self.lhs), ("rhs", self.rhs)):
            exact = picks and isinstance(side, float | sympy.Float)
            object.__setattr__(self, name, as_formula(side) if exact else as_measured(side))

    def __str__(self) -> str:
        return f"{self.lhs} {self.op} {self.rhs}"

    @property
    def free_symbols(self) -> frozenset[sympy.Symbol]:
        return variables(self.lhs) | variables(self.rhs)

    def negated(self) -> "Relation":
        return Relation(self.lhs, _NEGATION[self.op], self.rhs)

    def replace(self, values: Values) -> "Relation":
        """Return the relation with subexpressions replaced on both sides."""
        return Relation(substitute(self.lhs, values), self.op, substitute(self.rhs, values))


@dataclass(frozen=True)
class Each:
    """The hypothesis that a relation holds at each integer index from first to last."""

    index: sympy.Symbol
    first: sympy.Expr
    last: sympy.Expr
    holds: Relation

    def __post_init__(self) -> None:
        object.__setattr__(self, "first", as_formula(self.first))
        object.__setattr__(self, "last", as_formula(self.last))
        object.__setattr__(self, "holds", as_relation(self.holds))

    def __str__(self) -> str:
        return f"{self.holds} for {self.index} = {self.first}..{self.last}"

    @property
    def free_symbols(self) -> frozenset[sympy.Symbol]:
        ends = self.first.free_symbols | self.last.free_symbols
        return (self.holds.free_symbols - {self.index}) | frozenset(ends)


def as_relation(value: object) -> Relation:
    """Return a Relation, or one of sympy's inequalities, as a Relation."""
    if isinstance(value, Relation):
        return value
    if isinstance(value, sympy.core.relational.Relational):
        return Relation(value.lhs, value.rel_op, value.rhs)
    if isinstance(value, bool | sympy.logic.boolalg.BooleanAtom):
        raise InputError(
            f"a relation collapsed to {value} before it could be checked; "
            "write equal(a, b) for a == b, and Relation(a, '<=', b) between plain numbers"
        )
    raise InputError(f"{value!r} is not a relation; write one such as a <= b")


def equal(lhs: sympy.Expr, rhs: sympy.Expr) -> Relation:
    """Return the relation ``lhs == rhs``, which Python's ``==`` cannot build.

    >>> print(equal(sympy.Symbol("x"), 1))
    x == 1
    """
    return Relation(lhs, "==", rhs)


def chain(*terms: sympy.Expr | Operator) -> tuple[Relation, ...]:
    """Return the links of ``a, "<=", b, "==", c``.

    >>> [str(link) for link in chain(1, "<", 2, "<=", 3)]
    ['1 < 2', '2 <= 3']
    """
    if len(terms) < 3 or len(terms) % 2 == 0:
        raise InputError("a chain alternates formulas and relations, as in chain(a, '<=', b)")
    return tuple(Relation(*terms[start : start + 3]) for start in range(0, len(terms) - 1, 2))
