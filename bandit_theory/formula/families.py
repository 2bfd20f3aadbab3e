"""Indexed families of real numbers, such as the gaps of K arms."""

from dataclasses import dataclass
from typing import Any

import sympy
from sympy.core.symbol import Str

from bandit_theory.formula.numbers import as_formula


class Member(sympy.Expr):
    """One member of a family. Its only free symbols are those of its index."""

    is_commutative = True
    is_number = False
    _diff_wrt = True

    def __new__(cls, name: Str, index: sympy.Expr) -> "Member":
        member: Member = sympy.Expr.__new__(cls, name, as_formula(index))
        return member

    @property
    def family(self) -> "Family":
        return Family(self.args[0].name)

    @property
    def index(self) -> sympy.Expr:
        return self.args[1]

    def _eval_derivative(self, symbol: sympy.Expr) -> sympy.Expr | None:
        if symbol == self:
            return sympy.S.One
        return None if self.index.has(symbol) else sympy.S.Zero

    def _sympystr(self, printer: Any) -> str:
        return f"{self.family.name}[{printer._print(self.index)}]"

    def _latex(self, printer: Any) -> str:
        name = printer._print(sympy.Symbol(self.family.name))
        return f"{{{name}}}_{{{printer._print(self.index)}}}"


@dataclass(frozen=True)
class Family:
    """A family of real numbers with an integer index.

    >>> Family("Delta")[2]
    Delta[2]
    """

    name: str

    def __str__(self) -> str:
        return self.name

    def __getitem__(self, index: sympy.Expr | int) -> Member:
        return Member(Str(self.name), index)
