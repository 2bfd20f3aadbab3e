"""The code for one round of a formula policy: its choice, and its update."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import sympy

from bandit_theory.engine.simulate.arms import LoopedArms, translator
from bandit_theory.engine.simulate.native.draws import Stream
from bandit_theory.engine.simulate.native.elementary import exp_of_negative
from bandit_theory.engine.simulate.native.lanes import MASK, Lanes, isnan, maximum, minimum, where
from bandit_theory.engine.simulate.program import Program
from bandit_theory.engine.simulate.scores import softmax
from bandit_theory.engine.simulate.translate import TIE, Translator
from bandit_theory.model import state

_WEIGHT = sympy.Symbol("weight()")


def player_columns(program: Program) -> list[sympy.Symbol]:
    """Return what a player keeps for each arm."""
    return [*dict(program.statistics), *dict(program.cached), _WEIGHT]


@dataclass(frozen=True)
class Choice:
    """A round's arm, with what is known of the draw."""

    arm: Lanes
    undefined: Lanes
    """The lanes in which the formula gives no choice."""


class Player:
    """Emits a policy's steps. Make one for each stretch of code, as it reuses what it has emitted.

    ``name`` tells its columns from those of another player in the same runs, and ``shared``
    gives the symbols that are the same for all arms.
    """

    def __init__(
        self,
        program: Program,
        arms: LoopedArms,
        name: str,
        shared: Callable[[sympy.Basic], Lanes | None],
        stream: Stream,
    ) -> None:
        self._program, self._arms, self._name = program, arms, name
        self._code, self._shared, self._stream = arms.code, shared, stream
        self._columns = player_columns(program)
        self._reductions: dict[sympy.Basic, Lanes] = {}
        self._weight_sum: Lanes | None = None
        self._share = self._code.full(0)

    def choose(self, wants_chances: Lanes) -> Choice:
        """Emit the choice. The chances can be read afterwards if ``wants_chances`` is true."""
        program = self._program
        self._reduce([program.key, program.uniform_share])
        if program.choice == "softmax":
            return self._draw_from_softmax()
        return self._take_largest(wants_chances)

    def read(self, arm: Any) -> Translator:
        """Return the reader of formulas for one arm, the same in all lanes."""
        return self._reader(lambda column: self._cell(column, arm).get(), {})

    def read_pulled(
        self, arm: Lanes, formulas: Iterable[sympy.Expr], known: Mapping[sympy.Symbol, Lanes]
    ) -> list[Lanes]:
        """Return the values of formulas for the arm of each lane."""
        formulas = list(formulas)
        self._reduce(formulas)
        read = self._reader(lambda column: self._arms.pick((self._name, column), arm), known)
        return [read(formula) for formula in formulas]

    def update(self, arm: Lanes, known: Mapping[sympy.Symbol, Lanes]) -> None:
        """Emit the update after a pull. ``known`` has the reward, the chance and the scores."""
        statistics, cached = dict(self._program.statistics), dict(self._program.cached)
        sums = (symbol + increment for symbol, increment in statistics.items())
        values = dict(zip(statistics, self.read_pulled(arm, sums, known), strict=True))
        values |= zip(cached, self.read_pulled(arm, cached.values(), values), strict=True)
        for column, value in values.items():
            self._arms.put((self._name, column), arm, value)

    def _cell(self, column: sympy.Symbol, arm: Any) -> Any:
        return self._arms.cell((self._name, column), arm)

    def _reader(
        self, column: Callable[[sympy.Symbol], Lanes], known: Mapping[sympy.Symbol, Lanes]
    ) -> Translator:
        def leaf(node: sympy.Basic) -> Any:
            if node in known:
                return known[node]
            if node in self._reductions:
                return self._reductions[node]
            if node in self._columns:
                return column(node)
            if isinstance(node, state.BetaDraw):
                return self._stream.beta(*map(read, node.args))
            if self._weight_sum is not None and node == softmax:
                return read(_WEIGHT) * (1 / self._weight_sum)
            if self._weight_sum is not None and node == state.chance:
                uniform = self._share / self._code.real(self._arms.count)
                return (1 - self._share) * read(softmax) + uniform
            return self._shared(node)

        read = translator(self._code, leaf)
        return read

    def _reduce(self, formulas: Iterable[sympy.Expr]) -> None:
        """Emit a loop for each sum or maximum over the arms, the innermost first."""
        for node in (node for each in formulas for node in sympy.postorder_traversal(each)):
            if isinstance(node, state.ArmMax | state.ArmSum) and node not in self._reductions:
                is_sum = isinstance(node, state.ArmSum)
                # Unlike 0, adding -0 changes no float, so the first addition compiles to nothing.
                result = self._code.variable(-0.0 if is_sum else -math.inf)
                for arm in self._arms.each():
                    term, so_far = self.read(arm)(node.args[0]), result.get()
                    result.set(so_far + term if is_sum else maximum(term, so_far))
                self._reductions[node] = result.get()

    def _draw_from_softmax(self) -> Choice:
        code, arms = self._code, self._arms
        top, weight_sum = code.variable(-math.inf), code.variable(-0.0)
        for arm in arms.each():
            logit = self.read(arm)(self._program.key)
            self._cell(_WEIGHT, arm).set(logit)
            top.set(maximum(logit, top.get()))
        for arm in arms.each():
            weight = exp_of_negative(self._cell(_WEIGHT, arm).get() - top.get())
            self._cell(_WEIGHT, arm).set(weight)
            weight_sum.set(weight_sum.get() + weight)
        self._weight_sum = weight_sum.get()
        self._share = self.read(0)(self._program.uniform_share)
        undefined = isnan(self._weight_sum) | ~((self._share >= 0) & (self._share <= 1))
        if self._program.uniform_share == 0:
            return Choice(
                self._invert(_WEIGHT, self._stream.uniform() * self._weight_sum), undefined
            )
        return Choice(self._invert(state.chance, self._stream.uniform()), undefined)

    def _take_largest(self, wants_chances: Lanes) -> Choice:
        code, arms = self._code, self._arms
        top, second = code.variable(-math.inf), code.variable(-math.inf)
        best, ties = code.variable(0), code.variable(1)
        undefined = code.variable(code.full(0, MASK))
        for arm in arms.each():
            index = self.read(arm)(self._program.key)
            self._cell(_WEIGHT, arm).set(index)
            undefined.set(undefined.get() | isnan(index))
            best.set(where(index > top.get(), code.real(arm), best.get()))
            second.set(maximum(minimum(index, top.get()), second.get()))
            top.set(maximum(index, top.get()))
        level = minimum(top.get() * (1 - TIE), top.get() * (1 + TIE))
        tied = second.get() >= level
        with code.rarely(tied | wants_chances):
            ties.set(0)
            for arm in arms.each():
                eligible = self._cell(_WEIGHT, arm).get() >= level
                if self._program.choice == "first":
                    eligible &= ties.get().equals(0)
                self._cell(_WEIGHT, arm).set(where(eligible, 1, 0))
                ties.set(ties.get() + where(eligible, 1, 0))
            # Recording a run must not change it, so only a tie draws a random number.
            with code.rarely(tied):
                best.set(self._invert(_WEIGHT, self._stream.uniform() * ties.get()))
        self._weight_sum = ties.get()
        return Choice(best.get(), undefined.get())

    def _invert(self, weight: sympy.Symbol, level: Lanes) -> Lanes:
        """Return the first arm at which the weights add up to more than the level."""
        total, chosen = self._code.variable(-0.0), self._code.variable(-0.0)
        for arm in self._arms.each(skip_last=True):
            total.set(total.get() + self.read(arm)(weight))
            chosen.set(chosen.get() + where(total.get() <= level, 1, 0))
        return chosen.get()
