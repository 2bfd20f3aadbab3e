"""Runs of a formula policy, played by its kernel."""

from functools import lru_cache
from typing import Any

import numpy as np
import sympy

from bandit_theory.engine.simulate import kernel
from bandit_theory.engine.simulate.batches import Batch, Draw, Floats, Trace
from bandit_theory.engine.simulate.native.draws import STATE_WORDS
from bandit_theory.engine.simulate.native.lanes import WIDTH
from bandit_theory.engine.simulate.program import Gradient, concentration, plan
from bandit_theory.engine.simulate.translate import evaluate
from bandit_theory.model import state
from bandit_theory.model.instances import Beta
from bandit_theory.model.notation import K, best_mean, min_gap
from bandit_theory.model.policies import FormulaPolicy
from bandit_theory.runtime.errors import InputError

_WORK_PER_CALL = 2**24
"""Arms × rounds × runs of one call, during which an interrupt has to wait."""
_ROUNDS_PER_CALL = 2**15

_plan = lru_cache(maxsize=256)(plan)


class CompiledBatch(Batch):
    """The arrays that a kernel works on."""

    def __init__(
        self, policy: FormulaPolicy, horizon: int, draw: Draw, gradient: Gradient | None = None
    ) -> None:
        super().__init__(draw)
        self._policy = policy
        self._arm_count, self._run_count = draw.means.shape
        self._program = program = _plan(policy, self._arm_count, draw.rewards, gradient)
        self._kernel = kernel.compile_kernel(program)
        self._constants = {K: self._arm_count, state.horizon: horizon, **policy.values}
        if isinstance(draw.rewards, Beta):
            self._constants[concentration] = draw.rewards.v
        self._constants = {symbol: np.float64(value) for symbol, value in self._constants.items()}

        self._fields, self._columns = kernel.run_fields(program), kernel.arm_columns(program)
        blocks = -(-self._run_count // WIDTH)
        self._runs = _aligned_zeros(blocks, len(self._fields), WIDTH)
        self._arms = _aligned_zeros(blocks, self._arm_count, len(self._columns), WIDTH)
        self._start_runs()

    def _start_runs(self) -> None:
        blocks, program = len(self._runs), self._program
        # Spare lanes of the last block replay its last instance, and are never read.
        means = np.pad(self.draw.means, ((0, 0), (0, -self._run_count % WIDTH)), "edge")
        means = means.reshape(self._arm_count, blocks, WIDTH)
        self._arms[:, :, self._columns.index("mean")] = means.swapaxes(0, 1)
        self._field(best_mean)[:] = means.max(axis=0)
        if "opt" in program.baselines:
            self._field("best arm")[:] = means.argmax(axis=0)
        if min_gap in program.symbols:
            self._field(min_gap)[:] = means.max(axis=0) - np.sort(means, axis=0)[-2]
        for stream in kernel.STREAMS:
            first = self._fields.index((stream, 0))
            words = self.draw.generator(stream).bit_generator.random_raw(
                (blocks, STATE_WORDS, WIDTH)
            )
            self._runs.view(np.uint64)[:, first : first + STATE_WORDS] = words
        if program.cached and not program.each_arm_once:
            known = dict.fromkeys(dict(program.statistics), np.float64(0))
            known |= zip(dict(program.tabulated), self._table(0, 1)[0], strict=True)
            for name in kernel.players(program):
                for symbol, formula in program.cached:
                    column = self._columns.index((name, symbol))
                    self._arms[:, :, column] = evaluate(formula, known.get)

    @property
    def pulls(self) -> Floats:
        return self._column(state.pulls)

    @property
    def totals(self) -> Floats:
        return self._column(kernel.reward_total(self._program))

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
        start, head = self.now, len(kernel.TRACED)
        trace = _aligned_zeros(head + 3 * self._arm_count, stop - start, len(self._runs) * WIDTH)
        self._play(stop, trace)
        trace = trace[..., : self._run_count]
        pulls, totals, chances = (trace[head + group :: 3] for group in range(3))
        if self._program.each_arm_once:
            for forced in range(start, min(stop, self._arm_count)):
                chances[forced, forced - start] = 1
        return Trace(start, trace[0].astype(np.int64), trace[1], trace[2], pulls, totals, chances)

    def _play(self, stop: int, trace: Floats) -> None:
        self.draw.pause()
        failure = self._kernel(
            runs=self._runs,
            arms=self._arms,
            table=self._table(self.now, stop),
            trace=trace,
            blocks=len(self._runs),
            arm_count=self._arm_count,
            start=self.now,
            stop=stop,
            recording=int(trace.size > 0),
        )
        if failure >= 0:
            raise self._undefined(failure)
        self.now = stop

    def _table(self, start: int, stop: int) -> Floats:
        known = {**self._constants, state.t: np.arange(start, stop, dtype=float)}
        table = np.empty((stop - start, len(self._program.tabulated)))
        for position, (_, formula) in enumerate(self._program.tabulated):
            table[:, position] = evaluate(formula, known.get)
        return table

    def _field(self, field: Any) -> Floats:
        return self._runs[:, self._fields.index(field)]

    def _column(self, symbol: sympy.Symbol) -> Floats:
        column = self._arms[:, :, self._columns.index(("main", symbol))]
        return column.swapaxes(0, 1).reshape(self._arm_count, -1)[:, : self._run_count]

    def _undefined(self, now: int) -> InputError:
        block, lane = np.argwhere(self._field("undefined"))[0]
        name = kernel.players(self._program)[int(self._field("undefined")[block, lane]) - 1]
        shown = [f"t={now}"]
        for symbol in (state.pulls, state.total, *(s.symbol for s in self._policy.statistics)):
            values = self._arms[block, :, self._columns.index((name, symbol)), lane]
            listed = ", ".join(f"{value:.6g}" for value in values[:20])
            shown.append(f"{symbol}=({listed}{', …' if len(values) > 20 else ''})")
        return InputError(
            f"{self._policy} is undefined (NaN) at {', '.join(shown)}; "
            "keep each log, root and division of the formula inside its domain"
        )


def _aligned_zeros(*shape: int) -> Floats:
    """Return zeros that start on a cache line, so that no vector straddles two."""
    size = int(np.prod(shape))
    spare = np.zeros(size + 8)
    skip = -spare.ctypes.data % 64 // 8
    return spare[skip : skip + size].reshape(shape)
