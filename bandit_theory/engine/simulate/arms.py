"""How a kernel keeps the arms' state, and reads formulas from it."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any

import sympy
from llvmlite import ir

from bandit_theory.engine.simulate.native import elementary, lanes
from bandit_theory.engine.simulate.native.code import Cell, Code
from bandit_theory.engine.simulate.native.lanes import U32, WIDTH, Lanes, where
from bandit_theory.engine.simulate.translate import Arithmetic, Translator


class LoopedArms:
    """Any number of arms, in memory: for each arm in turn, one vector for each column."""

    def __init__(self, code: Code, array: ir.Value, columns: Sequence[Any], count: Any) -> None:
        self.code, self.count = code, count
        self._array, self._columns = array, list(columns)

    def each(self, skip_last: bool = False) -> Iterator[Any]:
        """Repeat the code that the caller's loop emits, for each arm."""
        with self.code.loop(0, self.code.index(self.count, 1, -skip_last)) as arm:
            yield arm

    def cell(self, column: Any, arm: Any) -> Cell:
        row = self.code.index(arm, len(self._columns), self._columns.index(column))
        return self.code.cell(self._array, row)

    def pick(self, column: Any, arm: Lanes) -> Lanes:
        """Return in each lane the column's value at that lane's arm."""
        return self.code.gather(self.cell(column, 0).address, self._offsets(arm))

    def put(self, column: Any, arm: Lanes, value: Lanes) -> None:
        self.code.scatter(self.cell(column, 0).address, self._offsets(arm), value)

    def save(self) -> None:
        """Bring the array up to date."""

    def _offsets(self, arm: Lanes) -> Lanes:
        return arm.astype(U32) * (len(self._columns) * WIDTH) + self.code.lane_numbers()


class UnrolledArms(LoopedArms):
    """A few arms, in registers."""

    def __init__(self, code: Code, array: ir.Value, columns: Sequence[Any], count: int) -> None:
        super().__init__(code, array, columns, count)
        places = [(column, arm) for column in columns for arm in range(count)]
        self._homes = {place: LoopedArms.cell(self, *place) for place in places}
        self._cells = {place: code.variable(home.get()) for place, home in self._homes.items()}

    def each(self, skip_last: bool = False) -> Iterator[Any]:
        return iter(range(self.count - skip_last))

    def cell(self, column: Any, arm: Any) -> Cell:
        return self._cells[column, arm]

    def pick(self, column: Any, arm: Lanes) -> Lanes:
        value = self.cell(column, 0).get()
        for other in range(1, self.count):
            value = where(arm.equals(other), self.cell(column, other).get(), value)
        return value

    def put(self, column: Any, arm: Lanes, value: Lanes) -> None:
        for other in range(self.count):
            cell = self.cell(column, other)
            cell.set(where(arm.equals(other), value, cell.get()))

    def save(self) -> None:
        for place, home in self._homes.items():
            home.set(self._cells[place].get())


def translator(code: Code, leaf: Callable[[sympy.Basic], Lanes | None]) -> Translator:
    """Return a translator that emits a formula's instructions."""
    functions = (lanes.sqrt, lanes.floor, elementary.exp, elementary.log, elementary.power)
    return Translator(Arithmetic(code.full, where, *functions), leaf)
