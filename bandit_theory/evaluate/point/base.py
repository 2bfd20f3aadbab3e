"""What sums, series and tails need of the evaluator that calls them."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from fractions import Fraction
from typing import Any, TypeAlias

import sympy
from flint import arb, ctx, fmpq

from bandit_theory.evaluate.point.arithmetic import Number, TooHard

Atom: TypeAlias = Callable[[sympy.Expr, Any], Any]


class BaseEvaluator(ABC):
    """A point, the caller's atoms, and a budget of work. ``Evaluator`` adds the walk."""

    def __init__(self, point: Mapping[Any, Any], atom: Atom | None, work: int) -> None:
        self.point = dict(point)
        self.atom = atom
        self.work = work

    @property
    def precision(self) -> int:
        return int(ctx.prec)

    def spend(self, work: int) -> None:
        self.work -= work
        if self.work < 0:
            raise TooHard("the formula takes too many operations to evaluate")

    @abstractmethod
    def value(self, expr: sympy.Expr) -> Number: ...

    @abstractmethod
    def integer(self, expr: sympy.Expr, role: str) -> int: ...

    @abstractmethod
    def truth(self, condition: sympy.Basic) -> bool | None: ...

    def at(self, expr: sympy.Expr, symbol: sympy.Symbol, value: Number) -> Number:
        """Return the value of a formula with one more symbol bound."""
        outer = self.point
        self.point = {**outer, symbol: value}
        try:
            return self.value(expr)
        finally:
            self.point = outer

    def foreign(self, expr: sympy.Expr) -> Number:
        """Return the caller's value for a node that is no part of the formula language."""
        if self.atom is None:
            raise TooHard(f"no value for {expr if expr.is_Symbol else type(expr).__name__}")
        point = {key: exported(value) for key, value in self.point.items()}
        return imported(self.atom(expr, point))


def imported(value: Any) -> Number:
    """Return a caller's fraction, integer or ball as a Number."""
    if type(value) is arb or type(value) is fmpq:
        return value
    return fmpq(value.numerator, value.denominator)


def exported(value: Number) -> Any:
    """Return a Number as callers see it: a Fraction or a ball."""
    return Fraction(int(value.p), int(value.q)) if type(value) is fmpq else value
