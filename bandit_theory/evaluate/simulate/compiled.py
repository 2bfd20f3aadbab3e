"""Runs of a formula policy, played by its routine."""

import math
from functools import lru_cache, partial
from typing import Any

import numpy as np
import sympy
from numpy.typing import NDArray

from bandit_theory.evaluate.simulate import layout
from bandit_theory.evaluate.simulate.batches import Batch, Draw, Floats, Trace
from bandit_theory.evaluate.simulate.gittins import index_table
from bandit_theory.evaluate.simulate.native.lanes import WIDTH
from bandit_theory.evaluate.simulate.program import Gradient, Program, law_constants, plan
from bandit_theory.evaluate.simulate.routine import compile_routine
from bandit_theory.evaluate.simulate.screening import tolerances
from bandit_theory.evaluate.translate import evaluate
from bandit_theory.model import state
from bandit_theory.model.notation import K, best_mean, min_gap
from bandit_theory.model.policies import FormulaPolicy
from bandit_theory.runtime.errors import InputError

_WORK_PER_CALL = 2**24
"""Arms × rounds × runs of one call, during which an interrupt has to wait."""
_ROUNDS_PER_CALL = 2**15


class CompiledBatch(Batch):
    """The arrays that a routine works on."""

    def __init__(
        self,
        policy: FormulaPolicy,
        horizon: int,
        draw: Draw,
        gradient: Gradient | None = None,
        records: bool = False,
    ) -> None:
        super().__init__(draw)
        self._policy = policy
        self._arm_count, self._run_count = draw.means.shape
        program = plan(policy, self._arm_count, draw.rewards, horizon, gradient, records)
        self._program, self._routine = program, compile_routine(program)
        constants = {K: self._arm_count, state.horizon: horizon, **policy.values}
        constants |= law_constants(draw.rewards)
        self._table = partial(_table, program, tuple(constants.items()))
        looks_up = program.reads_indices
        self._longest_index = horizon if looks_up else 0
        self._indices = index_table(horizon) if looks_up else np.zeros(1)

        self._fields, self._columns = layout.run_fields(program), layout.arm_columns(program)
        blocks = -(-self._run_count // WIDTH)
        # The allocator keeps one large array for the next batch, where two would go back to the
        # system, and cost a page fault for every few runs.
        fields, columns = blocks * len(self._fields), blocks * len(self._columns)
        memory = _aligned_zeros(fields + columns * self._arm_count, WIDTH)
        self._runs = memory[:fields].reshape(blocks, -1, WIDTH)
        self._arms = memory[fields:].reshape(blocks, -1, self._arm_count, WIDTH)
        self._start_runs()

    def _start_runs(self) -> None:
        draw, program = self.draw, self._program
        laws = draw.levels[:-1] if program.support else [draw.means]
        for position, law in enumerate(laws):
            self._arms[:, position] = self._in_blocks(law).swapaxes(0, 1)
        if "opt" in program.baselines:
            self._field("best arm")[:] = self._in_blocks(draw.labels[0])
        for symbol in program.symbols & {best_mean, min_gap}:
            self._field(symbol)[:] = self._in_blocks(draw.constant(symbol))
        # Two lanes' 32-bit words fill one float, so these rows use half of their room.
        shape = len(self._runs), len(layout.random_fields()), WIDTH // 2
        # The name of a stream is part of its seed, so stored results depend on this one.
        words = draw.generator("kernel").bit_generator.random_raw(shape)
        self._runs.view(np.uint64)[:, : shape[1], : shape[2]] = words
        if program.cached and not program.each_arm_once:
            known = dict.fromkeys(dict(program.statistics), np.float64(0))
            known |= zip(program.slots, self._table(0, 1)[0], strict=True)
            for name in layout.players(program):
                for symbol, formula in program.cached:
                    column = self._columns.index((name, symbol))
                    self._arms[:, column] = evaluate(formula, known.get)

    @property
    def pulls(self) -> Floats:
        return self._column(state.pulls)

    @property
    def totals(self) -> Floats:
        return self._column(layout.reward_total(self._program))

    def gradients(self, baseline: str) -> Floats:
        """Return the estimates so far, as (parameter, run)."""
        fields = [self._field((score, baseline)) for score, _ in self._program.scores]
        return np.stack(fields).reshape(len(fields), -1)[:, : self._run_count]

    def advance(self, stop: int) -> None:
        size = len(self._runs) * WIDTH * self._arm_count
        rounds = min(max(1, _WORK_PER_CALL // size), _ROUNDS_PER_CALL)
        while self.now < stop:
            self._play(min(stop, self.now + rounds), np.empty(0))

    def record(self, stop: int) -> Trace:
        assert self._program.records
        start, head, each = self.now, len(layout.TRACED), len(layout.TRACED_FOR_ARMS)
        trace = _aligned_zeros(head + each * self._arm_count, stop - start, len(self._runs) * WIDTH)
        self._play(stop, trace)
        trace = trace[..., : self._run_count]
        pulls, totals, chances = (trace[head + group :: each] for group in range(each))
        return Trace(start, trace[0].astype(np.int64), trace[1], trace[2], pulls, totals, chances)

    def _play(self, stop: int, trace: Floats) -> None:
        self.draw.pause()
        failure = self._routine(
            runs=self._runs,
            arms=self._arms,
            table=self._table(self.now, stop),
            trace=trace,
            blocks=len(self._runs),
            arm_count=self._arm_count,
            start=self.now,
            free=min(max(self.now, self._arm_count * self._program.each_arm_once), stop),
            indices=self._indices,
            longest_index=self._longest_index,
            stop=stop,
            recording=int(trace.size > 0),
        )
        if failure >= 0:
            raise self._undefined(failure)
        self.now = stop

    def _in_blocks(self, values: NDArray[Any]) -> NDArray[Any]:
        """Split the axis of runs. Spare lanes replay the last instance, and are never read."""
        if spare := -self._run_count % WIDTH:
            values = np.concatenate([values, values[..., -1:].repeat(spare, axis=-1)], axis=-1)
        return values.reshape(*values.shape[:-1], -1, WIDTH)

    def _field(self, field: Any) -> Floats:
        return self._runs[:, self._fields.index(field)]

    def _column(self, symbol: sympy.Symbol) -> Floats:
        column = self._arms[:, self._columns.index(("main", symbol))]
        return column.swapaxes(0, 1).reshape(self._arm_count, -1)[:, : self._run_count]

    def _undefined(self, now: int) -> InputError:
        block, lane = np.argwhere(self._field("undefined"))[0]
        name = layout.players(self._program)[int(self._field("undefined")[block, lane]) - 1]
        shown = [f"t={now}"]
        for symbol in (state.pulls, state.total, *(s.symbol for s in self._policy.statistics)):
            values = self._arms[block, self._columns.index((name, symbol)), :, lane]
            listed = ", ".join(f"{value:.6g}" for value in values[:20])
            shown.append(f"{symbol}=({listed}{', …' if len(values) > 20 else ''})")
        return InputError(
            f"{self._policy} is undefined (NaN) at {', '.join(shown)}; "
            "keep each log, root and division of the formula inside its domain"
        )


@lru_cache(maxsize=16)
def _table(
    program: Program, constants: tuple[tuple[sympy.Symbol, Any], ...], start: int, stop: int
) -> Floats:
    """Return the tabulated formulas for some rounds. Every batch asks for the same ones."""
    known: dict[sympy.Symbol, Any] = {symbol: np.float64(value) for symbol, value in constants}
    known[state.t] = np.arange(start, stop, dtype=float)
    table = np.zeros((stop - start, len(program.slots)))
    for position, (_, formula) in enumerate(program.tabulated):
        table[:, position] = evaluate(formula, known.get)
    if program.screened:
        table[:, -1] = tolerances(table)
    return table


def _aligned_zeros(*shape: int) -> Floats:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    size = math.prod(shape)
    spare = np.zeros(size + 8)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(shape)
