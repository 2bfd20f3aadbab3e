"""Coordinates for the points that meet some hypotheses.

Variables are placed one after another. A hypothesis that is linear in its last variable bounds
that variable, so that the search can sit exactly on a boundary. The others are only tested.
"""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeAlias

import sympy
from flint import arb, ctx, fmpq

from bandit_theory.evaluate.point.arithmetic import (
    ONE,
    ZERO,
    Number,
    Unresolved,
    as_rational,
    is_integer,
)
from bandit_theory.evaluate.point.evaluator import Evaluator
from bandit_theory.evaluate.point.taylor import depends
from bandit_theory.formula.relations import Relation

Coordinate: TypeAlias = Any
"""A float is a position in a range, infinite at its ends. An ``fmpq`` is a wished value."""

REACH = 9.6
"""Coordinates up to this size span magnitudes from about 1e-3200 to 1e3200."""


class Outside(Exception):
    """The point fails a hypothesis, by about this share."""

    def __init__(self, shortfall: float = 1.0) -> None:
        self.shortfall = shortfall


@dataclass(frozen=True)
class Axis:
    symbol: sympy.Symbol
    integer: bool
    bounds: tuple[Relation, ...]
    definition: Relation | None
    """An equation that fixes the variable."""


@dataclass(frozen=True)
class Space:
    axes: tuple[Axis, ...]
    tests: tuple[Relation, ...]

    @property
    def free(self) -> tuple[Axis, ...]:
        return tuple(axis for axis in self.axes if axis.definition is None)

    def place(self, coordinates: Sequence[Coordinate], evaluator: Evaluator) -> None:
        """Give the evaluator a value for each variable, from a coordinate for each free one."""
        remaining = iter(coordinates)
        for axis in self.axes:
            if axis.definition is None:
                value = _position(axis, next(remaining), evaluator)
            else:
                value, slope = _root(axis.definition, axis.symbol, evaluator)
                if slope == 0 or (axis.integer and not is_integer(value)):
                    raise Outside
            evaluator.point[axis.symbol] = value


def arrange(
    symbols: Iterable[sympy.Symbol], given: Iterable[Relation], integers: frozenset[sympy.Symbol]
) -> Space:
    """Order the variables so that as many hypotheses as possible become bounds."""
    left = sorted(symbols, key=str)
    pending = {relation: relation.free_symbols for relation in given}
    axes: list[Axis] = []
    tests: list[Relation] = []

    @cache
    def as_last(symbol: sympy.Symbol, _remaining: int) -> tuple[Axis, list[Relation]]:
        own = [each for each, inside in pending.items() if symbol in inside]
        linear = [each for each in own if each.op != "!=" and _is_linear_in(each, symbol)]
        equations = (each for each in linear if each.op == "==")
        definition = min(equations, key=lambda each: each.lhs != symbol, default=None)
        bounds = () if definition else tuple(linear)
        axis = Axis(symbol, symbol in integers, bounds, definition)
        return axis, [each for each in own if each not in bounds and each != definition]

    def cost(choice: tuple[Axis, list[Relation]]) -> tuple[int, ...]:
        axis, tested = choice
        alone = axis.definition and axis.symbol in (axis.definition.lhs, axis.definition.rhs)
        lost = sum(each.op == "==" for each in tested)
        return lost, not alone, axis.definition is None, len(tested), axis.integer

    while left:
        # A variable's choice changes only when it loses a hypothesis.
        counts = Counter(symbol for inside in pending.values() for symbol in inside)
        axis, tested = min((as_last(each, counts[each]) for each in reversed(left)), key=cost)
        axes.append(axis)
        tests += tested
        left.remove(axis.symbol)
        pending = {each: inside for each, inside in pending.items() if axis.symbol not in inside}
    return Space(tuple(reversed(axes)), (*pending, *tests))


def _is_linear_in(relation: Relation, symbol: sympy.Symbol) -> bool:
    def linear(expr: sympy.Expr) -> bool:
        varying = [each for each in expr.args if depends(each, symbol)]
        if expr.is_Add or (expr.is_Mul and len(varying) <= 1):
            return all(map(linear, varying))
        return expr == symbol or not depends(expr, symbol)

    return linear(relation.lhs) and linear(relation.rhs)


def _root(relation: Relation, symbol: sympy.Symbol, evaluator: Evaluator) -> tuple[Number, Number]:
    """Return where the sides meet, and the slope of lhs - rhs."""
    lhs, rhs = relation.lhs, relation.rhs
    if lhs == symbol and not depends(rhs, symbol):
        return evaluator.settled(rhs, near_integer=relation.op == "=="), ONE
    if rhs == symbol and not depends(lhs, symbol):
        return evaluator.settled(lhs, near_integer=relation.op == "=="), -ONE
    at_zero, at_one = (
        evaluator.at(lhs, symbol, x) - evaluator.at(rhs, symbol, x) for x in (ZERO, ONE)
    )
    slope = at_one - at_zero
    if slope == 0:
        return ZERO, ZERO
    if not slope != 0:
        raise Unresolved("cannot tell the sign of a slope")
    return -at_zero / slope, slope


def _position(axis: Axis, coordinate: Coordinate, evaluator: Evaluator) -> Number:
    lows: list[tuple[Number, bool]] = []
    highs: list[tuple[Number, bool]] = []
    value: Number
    for relation in axis.bounds:
        root, slope = _root(relation, axis.symbol, evaluator)
        if slope == 0:
            evaluator.point[axis.symbol] = ZERO
            if not evaluator.relation(relation.lhs, relation.op, relation.rhs):
                raise Outside
            continue
        upper = (relation.op in ("<", "<=")) == (slope > 0)
        strict = relation.op in ("<", ">")
        if type(root) is arb:
            if root.is_exact() and not root.is_finite() and (root > 0) == upper:
                continue
            root = as_rational(root.lower() if upper else root.upper())
        if axis.integer:
            inner = root.floor() if upper else root.ceil()
            root, strict = fmpq(inner + (strict and root == inner) * (-1 if upper else 1)), False
        (highs if upper else lows).append((-root if upper else root, strict))
    low, low_open = max(lows, default=(None, True))
    high, high_open = max(highs, default=(None, True))
    high = None if high is None else -high
    if low is not None and high is not None:
        if low > high or (low == high and (low_open or high_open)):
            raise Outside(float(arb((low - high) / (1 + abs(low) + abs(high)))))
        if low == high:
            return low
    if type(coordinate) is fmpq:
        value = coordinate
        if low is not None and value <= low:
            value = _mapped(-2.0, low, high) if low_open else low
        elif high is not None and value >= high:
            value = _mapped(2.0, low, high) if high_open else high
    elif coordinate == -math.inf:
        value = _mapped(-1.5, low, high) if low_open else low
    elif coordinate == math.inf:
        value = _mapped(1.5, low, high) if high_open else high
    else:
        value = _mapped(coordinate, low, high)
    return fmpq((value + fmpq(1, 2)).floor()) if axis.integer else value


def _mapped(coordinate: float, low: Number, high: Number) -> Number:
    stretch = arb(math.sinh(coordinate))
    if low is None and high is None:
        return _short(stretch.sinh())
    if low is None:
        return high - _short((-stretch).exp())
    if high is None:
        return low + _short(stretch.exp())
    share = (high - low) * _short(1 / (1 + abs(stretch).exp()))
    return low + share if stretch < 0 else high - share


def _short(ball: arb) -> Number:
    # The same coordinate must give the same point at every precision.
    with ctx.workprec(53):
        return (ball.mid() * 1).mid().fmpq()
