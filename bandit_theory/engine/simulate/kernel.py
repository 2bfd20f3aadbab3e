"""The kernel of a program: for each block of runs, a loop over rounds.

Its arguments are these arrays, whose last axis has one run for each lane.

``runs``   (block, run_fields)
``arms``   (block, arm, arm_columns)
``trace``  (TRACED + 3 for each arm, round, block), written only if ``recording`` is 1
``table``  (round, tabulated formula), the same in all lanes

It plays the rounds from ``start`` to ``stop``, and can be called again to go on. It returns -1,
or the round at which a block stopped because the formula was undefined.
"""

from functools import lru_cache
from typing import Any

import sympy
from llvmlite import ir

from bandit_theory.engine.simulate.arms import LoopedArms, UnrolledArms
from bandit_theory.engine.simulate.native.code import INTEGER, Code
from bandit_theory.engine.simulate.native.compiler import NativeFunction
from bandit_theory.engine.simulate.native.draws import STATE_WORDS, Stream
from bandit_theory.engine.simulate.native.lanes import MASK, Lanes, where
from bandit_theory.engine.simulate.player import Player, player_columns
from bandit_theory.engine.simulate.program import (
    Program,
    concentration,
    true_reward,
    true_total,
)
from bandit_theory.model import state
from bandit_theory.model.instances import Bernoulli, Gaussian
from bandit_theory.model.notation import best_mean, min_gap

STREAMS = ("rewards", "policy")
"""With rewards on a stream of their own, two policies can meet the same random numbers."""
TRACED = ("arm", "reward", "score")


def players(program: Program) -> tuple[str, ...]:
    """Return the runs that share one table of rewards. The ``self`` baseline needs a second."""
    return ("main", "twin") if "self" in program.baselines else ("main",)


def run_fields(program: Program) -> list[Any]:
    """Return what a kernel keeps for each run."""
    sums = ("so far", *program.baselines)
    return [
        *((stream, word) for stream in STREAMS for word in range(STATE_WORDS)),
        *("undefined", "best arm", best_mean, min_gap),
        *((score, each) for score, _ in program.scores for each in sums),
    ]


def arm_columns(program: Program) -> list[Any]:
    """Return what a kernel keeps for each arm of each run."""
    columns = player_columns(program)
    return ["mean", *((name, column) for name in players(program) for column in columns)]


def reward_total(program: Program) -> sympy.Symbol:
    return true_total if program.rounds_rewards else state.total


@lru_cache(maxsize=256)
def compile_kernel(program: Program) -> NativeFunction:
    """Return a program's kernel."""
    integers = ("blocks", "arm_count", "start", "stop", "recording")
    code = Code(("runs", "arms", "table", "trace"), integers)
    given = code.arguments
    with code.loop(0, given["blocks"]) as index:
        block = _Block(program, code, index)
        with code.loop(given["start"], given["stop"]) as now:
            block.play(now)
        block.save()
    code.builder.ret(INTEGER(-1))
    return NativeFunction(code)


class _Block:
    """Emits the code for one vector of runs."""

    def __init__(self, program: Program, code: Code, index: ir.Value) -> None:
        self._program, self._code, self._index = program, code, index
        given, fields, columns = code.arguments, run_fields(program), arm_columns(program)
        self._homes = {
            field: code.cell(given["runs"], code.index(index, len(fields), position))
            for position, field in enumerate(fields)
        }
        self._fields = {field: code.variable(home.get()) for field, home in self._homes.items()}
        count = program.unrolled_arms or given["arm_count"]
        array = code.row(given["arms"], code.index(code.index(index, count), len(columns)))
        self._arms = (UnrolledArms if program.unrolled_arms else LoopedArms)(
            code, array, columns, count
        )
        self._luck, self._dice = (
            Stream(code, [self._fields[stream, word] for word in range(STATE_WORDS)])
            for stream in STREAMS
        )
        self._recording = code.builder.icmp_signed("!=", given["recording"], INTEGER(0))

    def save(self) -> None:
        self._arms.save()
        for field, home in self._homes.items():
            home.set(self._fields[field].get())

    def play(self, now: ir.Value) -> None:
        program = self._program
        self._step = self._code.builder.sub(now, self._code.arguments["start"])
        arm, known = self._choose("main", now)
        reward = self._reward(self._arms.pick("mean", arm))
        scores = [known[score] for score, _ in program.scores]
        with self._code.builder.if_then(self._recording, likely=False):
            for row, value in enumerate([arm, reward, *scores[:1]]):
                self._record(row, value)
            reader = self._player("main").read
            for each in self._arms.each():
                self._record(self._arm_row(0, each), reader(each)(state.pulls))
                self._record(self._arm_row(1, each), reader(each)(reward_total(program)))
        self._update("main", arm, reward, known)

        # Two pulls of one arm in one round get the same entry of the table of rewards.
        advantages = {"none": reward}
        if "opt" in program.baselines:
            other = self._reward(self._fields[best_mean].get())
            advantages["opt"] = where(arm.equals(self._fields["best arm"].get()), 0, reward - other)
        if "self" in program.baselines:
            twin, twin_known = self._choose("twin", now)
            other = where(twin.equals(arm), reward, self._reward(self._arms.pick("mean", twin)))
            self._update("twin", twin, other, twin_known)
            advantages["self"] = reward - other
        # The sum of score × reward to go is the sum of reward × scores so far.
        for score, _ in program.scores:
            so_far = self._fields[score, "so far"]
            so_far.set(so_far.get() + known[score])
            for baseline in program.baselines:
                total = self._fields[score, baseline]
                total.set(total.get() + so_far.get() * advantages[baseline])

    def _choose(self, name: str, now: ir.Value) -> tuple[Lanes, dict[sympy.Symbol, Lanes]]:
        """Return the arm, and its chance and scores."""
        program, code = self._program, self._code
        formulas = {state.chance: state.chance, **dict(program.scores)}
        arm = code.variable(code.real(now))
        cells = {symbol: code.variable(int(symbol == state.chance)) for symbol in formulas}
        forced = code.index(self._arms.count, int(program.each_arm_once))
        with code.builder.if_then(code.builder.icmp_signed(">=", now, forced), likely=True):
            player = self._player(name)
            reads_chance = any(each.has(state.chance) for _, each in program.statistics)
            choice = player.choose(code.full(reads_chance or self._recording, MASK))
            with code.rarely(choice.undefined):
                self._fields["undefined"].set(
                    where(choice.undefined, 1 + players(program).index(name), 0)
                )
                self.save()
                code.builder.ret(now)
            arm.set(choice.arm)
            values = player.read_pulled(choice.arm, formulas.values(), {})
            for cell, value in zip(cells.values(), values, strict=True):
                cell.set(value)
            if name == "main":
                with code.builder.if_then(self._recording, likely=False):
                    for each in self._arms.each():
                        self._record(self._arm_row(2, each), player.read(each)(state.chance))
        return arm.get(), {symbol: cell.get() for symbol, cell in cells.items()}

    def _update(
        self, name: str, arm: Lanes, reward: Lanes, known: dict[sympy.Symbol, Lanes]
    ) -> None:
        seen = reward
        if self._program.rounds_rewards:
            seen = where(self._dice.uniform() < reward, 1, 0)
        self._player(name).update(arm, {**known, state.reward: seen, true_reward: reward})

    def _reward(self, mean: Lanes) -> Lanes:
        if self._program.rewards is Bernoulli:
            return where(self._luck.uniform() < mean, 1, 0)
        if self._program.rewards is Gaussian:
            return mean + self._luck.normals()[0]
        v = self._shared(concentration)
        return self._luck.beta(v * mean, v * (1 - mean))

    def _player(self, name: str) -> Player:
        return Player(self._program, self._arms, name, self._shared, self._dice)

    def _shared(self, node: sympy.Basic) -> Any:
        if node in (best_mean, min_gap):
            return self._fields[node].get()
        slots = [symbol for symbol, _ in self._program.tabulated]
        if node not in slots:
            return None
        position = self._code.index(self._step, len(slots), slots.index(node))
        return self._code.broadcast(self._code.arguments["table"], position)

    def _arm_row(self, group: int, arm: Any) -> ir.Value:
        return self._code.index(arm, 3, len(TRACED) + group)

    def _record(self, row: Any, value: Lanes) -> None:
        code, given = self._code, self._code.arguments
        rounds = code.builder.sub(given["stop"], given["start"])
        position = code.index(code.index(row, rounds, self._step), given["blocks"], self._index)
        code.cell(given["trace"], position).set(value)
