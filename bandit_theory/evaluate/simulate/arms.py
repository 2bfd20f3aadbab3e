"""How a routine keeps the arms' state, and reads formulas from it."""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import Any

import sympy
from llvmlite import ir

from bandit_theory.evaluate.simulate.native import elementary, lanes
from bandit_theory.evaluate.simulate.native.code import Cell, Code
from bandit_theory.evaluate.simulate.native.lanes import F64, WIDTH, Lanes, where
from bandit_theory.evaluate.translate import Operations, Translator


class Arms:
    """Any number of arms, in memory: for each column in turn, one vector for each arm.

    An arm is named by an integer of the routine or, where lanes differ, by a vector of integers.
    """

    def __init__(self, code: Code, array: ir.Value, columns: Sequence[Any], count: Any) -> None:
        self.code, self.count = code, count
        self._array, self._columns = array, list(columns)

    def each(self, skip_last: bool = False) -> Iterator[Any]:
        """Repeat the code that the caller's loop emits, for each arm."""
        with self.code.loop(0, self.code.index(self.count, 1, -skip_last)) as arm:
            yield arm

    def cell(self, column: Any, arm: Any) -> Cell:
        row = self.code.index(self._columns.index(column), self.count, arm)
        return self.code.cell(self._array, row)

    def pick(self, column: Any, arm: Lanes) -> Lanes:
        """Return in each lane the column's value at that lane's arm."""
        return self.code.gather(self.cell(column, 0).address, self._offsets(arm))

    def put(self, column: Any, arm: Lanes, value: Lanes) -> None:
        self.code.scatter(self.cell(column, 0).address, self._offsets(arm), value)

    def save(self) -> None:
        """Bring the array up to date."""

    def _offsets(self, arm: Lanes) -> Lanes:
        return arm * WIDTH + self.code.lane_numbers()


class TwoArms(Arms):
    """Two arms, in registers of the given type. Only the columns that change are saved."""

    def __init__(
        self,
        code: Code,
        array: ir.Value,
        columns: Sequence[Any],
        kind: ir.VectorType,
        changing: Sequence[Any],
    ) -> None:
        super().__init__(code, array, columns, 2)
        places = [(column, arm) for column in columns for arm in (0, 1)]
        self._changed = [(column, arm) for column in changing for arm in (0, 1)]
        self._homes = {place: Arms.cell(self, *place) for place in places}
        self._cells = {
            place: code.variable(home.get().astype(kind)) for place, home in self._homes.items()
        }

    def each(self, skip_last: bool = False) -> Iterator[Any]:
        return iter(range(2 - skip_last))

    def cell(self, column: Any, arm: Any) -> Cell:
        return self._cells[column, arm]

    def pick(self, column: Any, arm: Lanes) -> Lanes:
        return where(arm.equals(0), self.cell(column, 0).get(), self.cell(column, 1).get())

    def put(self, column: Any, arm: Lanes, value: Lanes) -> None:
        first, second = self.cell(column, 0), self.cell(column, 1)
        first.set(where(arm.equals(0), value, first.get()))
        second.set(where(arm.equals(0), second.get(), value))

    def save(self) -> None:
        for place in self._changed:
            self._homes[place].set(self._cells[place].get().astype(F64))


def translator(
    code: Code, leaf: Callable[[sympy.Basic], Lanes | None], kind: ir.VectorType
) -> Translator:
    """Return a translator that emits a formula's instructions."""
    functions = (lanes.sqrt, lanes.floor, elementary.exp, elementary.log, elementary.power)
    return Translator(Operations(partial(code.full, kind=kind), where, *functions), leaf)
