"""An exact computation whose cost is known before it is run, and sums of such computations."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache
from typing import Any

import sympy

from bandit_theory.evaluate.exact.arm_symbols import whole_number
from bandit_theory.evaluate.point.enclose import Undefined, Value, as_arb, enclose
from bandit_theory.model import state
from bandit_theory.model.instances import BetaPrior, Instance, Ordered
from bandit_theory.model.notation import K, gaps, instance_point

_MOST_MEMORY = 2e9


@dataclass(frozen=True)
class Computation:
    """A way to a value. Work is in visits of about 10 ns."""

    work: float
    states: float
    compute: Callable[[], Value]


def within_memory(work: float, memory: float) -> float:
    """Return the work, or if that would hold too many bytes at once, more than any budget."""
    return work if memory <= _MOST_MEMORY else max(work, 1e4 * memory)


def known(value: Value) -> Computation:
    return Computation(100, 1, lambda: value)


def combined(parts: Iterable[tuple[Value | int, Computation | None]]) -> Computation | None:
    """Return the plan for a weighted sum, if each term has one."""
    terms = []
    for weight, plan in parts:
        if plan is None:
            return None
        terms.append((weight, plan))
    return Computation(
        sum(plan.work for _, plan in terms),
        sum(plan.states for _, plan in terms),
        lambda: weighted((weight, plan.compute()) for weight, plan in terms),
    )


def weighted(terms: Iterable[tuple[Value | int, Value | int]]) -> Value:
    """Return a sum of products, as a fraction if all of it is exact.

    >>> weighted([(Fraction(1, 2), 3), (0, as_arb(1) / 3)])
    Fraction(3, 2)
    """
    rational, rest = Fraction(0), []
    for x, y in terms:
        if isinstance(x, Fraction | int) and isinstance(y, Fraction | int):
            rational += x * y
        elif not (x == 0 or y == 0):
            rest.append(as_arb(x) * as_arb(y))
    return sum(rest, as_arb(rational)) if rest else rational


def point_of(environment: Ordered, horizon: int | None = None) -> dict[Any, Fraction]:
    """Return the symbols that have one value in every run. Label 0, for no arm, has no gap."""
    point = {} if horizon is None else {state.horizon: Fraction(horizon)}
    if isinstance(environment, BetaPrior):
        return {K: Fraction(environment.arms), **point}
    return {**_instance_point(environment), **point}


@lru_cache(maxsize=256)
def _instance_point(instance: Instance) -> dict[Any, Fraction]:
    return {**instance_point(instance), gaps[0]: Fraction(0)}


def count(formula: sympy.Expr, point: dict[Any, Fraction], what: str, least: int = 0) -> int:
    """Return the value of a formula that counts pulls or rounds."""
    value = int(formula) if formula.is_Integer else whole_number(enclose(formula, point), what)
    if value < least:
        raise Undefined(f"{what} is {value}, which is less than {least}")
    return value
