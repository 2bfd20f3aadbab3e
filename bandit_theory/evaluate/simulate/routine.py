"""A program's routine, which is its machine code: for each block of runs, a loop over rounds.

It plays the rounds from ``start`` to ``stop``, of which those before ``free`` pull each arm in
turn, and can be called again to go on. It returns -1, or the round at which a block stopped
because the formula was undefined. Its arrays are described in ``layout``.
"""

from functools import lru_cache, partial
from typing import Any

import sympy
from llvmlite import ir

from bandit_theory.evaluate.simulate import layout
from bandit_theory.evaluate.simulate.arms import Arms, TwoArms
from bandit_theory.evaluate.simulate.native.code import INTEGER, Code
from bandit_theory.evaluate.simulate.native.compiler import NativeFunction
from bandit_theory.evaluate.simulate.native.draws import STATE_WORDS, Stream, last_step
from bandit_theory.evaluate.simulate.native.lanes import F32, F64, U32, Lanes, where
from bandit_theory.evaluate.simulate.player import Player
from bandit_theory.evaluate.simulate.program import Program, concentration, true_reward
from bandit_theory.model import state
from bandit_theory.model.instances import Beta, Finite, Gaussian
from bandit_theory.model.notation import best_mean, min_gap


@lru_cache(maxsize=256)
def compile_routine(program: Program) -> NativeFunction:
    """Return a program's routine."""
    code = Code(
        ("runs", "arms", "table", "trace", "indices"),
        ("blocks", "arm_count", "start", "free", "stop", "recording", "longest_index"),
    )
    given = code.arguments
    with code.loop(0, given["blocks"]) as index:
        block = _Block(program, code, index)
        if program.each_arm_once:
            with code.loop(given["start"], given["free"]) as now:
                block.play(now, forced=True)
        with code.loop(given["free"], given["stop"]) as now:
            block.play(now, forced=False)
        block.save()
    code.builder.ret(INTEGER(-1))
    return NativeFunction(code)


class _Block:
    """Emits the code for one vector of runs."""

    def __init__(self, program: Program, code: Code, index: ir.Value) -> None:
        self._program, self._code, self._index = program, code, index
        fields, columns = layout.run_fields(program), layout.arm_columns(program)
        self._homes = {
            field: code.cell(
                code.arguments["runs"],
                code.index(index, len(fields), position),
                U32 if field in layout.random_fields() else F64,
            )
            for position, field in enumerate(fields)
        }
        self._fields = {field: code.variable(home.get()) for field, home in self._homes.items()}
        count = code.arguments["arm_count"]
        array = code.row(code.arguments["arms"], code.index(code.index(index, count), len(columns)))
        self._arms = Arms(code, array, columns, count)
        if program.two_arms:
            laws = [self._arms.cell(columns[0], arm).get() for arm in (0, 1)]
            self._steps = [last_step(law) for law in laws] if program.screened else []
            self._arms = TwoArms(code, array, columns, program.kind, layout.own_columns(program))
        self._luck, self._dice = (
            Stream(
                code,
                [self._fields[stream, word] for word in range(STATE_WORDS)],
                F64 if program.precise else F32,
            )
            for stream in layout.STREAMS
        )

    def save(self) -> None:
        self._arms.save()
        for field, home in self._homes.items():
            home.set(self._fields[field].get())

    def play(self, now: ir.Value, forced: bool) -> None:
        """Emit one round."""
        program, self._now, self._forced = self._program, now, forced
        player, arm, known = self._choose("main")
        reward = self._reward(arm)
        if program.records:
            self._record(player, [arm.astype(F64), reward, *(known[s] for s, _ in program.scores)])
        self._update("main", arm, reward, known)

        # Two pulls of one arm in one round get the same entry of the table of rewards.
        advantages = {"none": reward}
        if "opt" in program.baselines:
            best = self._fields["best arm"].get().astype(U32)
            advantages["opt"] = where(arm.equals(best), 0, reward - self._reward(best))
        if "self" in program.baselines:
            _, twin, twin_known = self._choose("twin")
            other = where(twin.equals(arm), reward, self._reward(twin))
            self._update("twin", twin, other, twin_known)
            advantages["self"] = reward - other
        # The sum of score × reward to go is the sum of reward × scores so far.
        for score, _ in () if forced else program.scores:
            so_far = self._fields[score, "so far"]
            so_far.set(so_far.get() + known[score])
            for baseline in program.baselines:
                total = self._fields[score, baseline]
                total.set(total.get() + so_far.get() * advantages[baseline])

    def _choose(self, name: str) -> tuple[Player, Lanes, dict[sympy.Symbol, Lanes]]:
        """Return the player, its arm, and the arm's chance and scores."""
        code, player = self._code, self._player(name)
        formulas = dict(self._program.scores)
        if self._program.reads_chances:
            formulas[state.chance] = state.chance
        if self._forced:
            known = {symbol: code.full(int(symbol == state.chance)) for symbol in formulas}
            return player, code.full(code.builder.trunc(self._now, U32.element), U32), known
        arm = player.choose(self._coin, partial(self._fail_if, name))
        values = player.read_pulled(arm, formulas.values(), {})
        return player, arm, dict(zip(formulas, values, strict=True))

    def _fail_if(self, name: str, undefined: Lanes) -> None:
        with self._code.rarely(undefined):
            culprit = 1 + layout.players(self._program).index(name)
            self._fields["undefined"].set(where(undefined, culprit, 0))
            self.save()
            self._code.builder.ret(self._now)

    def _coin(self) -> Lanes:
        """Return an integer of random sign. One draw serves 16 rounds, a bit for each."""
        builder, coins = self._code.builder, self._fields["coins"]
        is_spent = builder.icmp_signed("==", builder.and_(self._now, INTEGER(15)), INTEGER(0))
        with builder.if_then(is_spent, likely=False):
            coins.set(self._dice.bits())
        bits = coins.get()
        coins.set(bits << 1)
        return bits

    def _update(
        self, name: str, arm: Lanes, reward: Lanes, known: dict[sympy.Symbol, Lanes]
    ) -> None:
        seen = reward
        if self._program.rounds_rewards:
            seen = where(self._dice.uniform() < reward, 1, 0)
        self._player(name).update(arm, {**known, state.reward: seen, true_reward: reward})

    def _reward(self, arm: Lanes) -> Lanes:
        if self._program.screened:
            return self._luck.is_at_most(where(arm.equals(0), *self._steps)).astype(F32)
        law = self._program.rewards
        levels = [self._arms.pick(column, arm) for column in layout.law_columns(self._program)]
        if law is Gaussian:
            return levels[0] + self._luck.normal()
        if law is Beta:
            v = self._shared(concentration)
            return self._luck.beta(v * levels[0], v * (1 - levels[0]))
        uniform = self._luck.uniform()
        if law is not Finite:
            return where(uniform < levels[0], 1, 0)
        least, *larger = map(self._shared, self._program.support)
        reward: Lanes = least
        for level, value in zip(levels, larger, strict=True):
            reward = where(uniform > level, value, reward)
        return reward

    def _player(self, name: str) -> Player:
        return Player(self._program, self._arms, name, self._shared, self._dice)

    def _shared(self, node: sympy.Basic) -> Any:
        if node in (best_mean, min_gap):
            return self._fields[node].get()
        slots = self._program.slots
        if node not in slots:
            return None
        position = self._code.index(self._step(), len(slots), slots.index(node))
        return self._code.broadcast(self._code.arguments["table"], position)

    def _step(self) -> ir.Value:
        return self._code.builder.sub(self._now, self._code.arguments["start"])

    def _record(self, player: Player, values: list[Lanes]) -> None:
        code, given = self._code, self._code.arguments
        rounds, head = code.builder.sub(given["stop"], given["start"]), len(layout.TRACED)

        def write(row: Any, value: Lanes) -> None:
            round_row = code.index(row, rounds, self._step())
            code.cell(given["trace"], code.index(round_row, given["blocks"], self._index)).set(
                value
            )

        with code.builder.if_then(code.builder.icmp_signed("!=", given["recording"], INTEGER(0))):
            for row, value in enumerate(values[:head]):
                write(row, value)
            for arm in self._arms.each():
                read = player.read(arm)
                is_due = code.real(arm).equals(code.real(self._now))
                chance = is_due.astype(F64) if self._forced else read(state.chance)
                columns = read(state.pulls), read(layout.reward_total(self._program)), chance
                for offset, value in enumerate(columns):
                    write(code.index(arm, len(columns), head + offset), value)
