"""The code for a formula policy's part in a round: its choice, and its update."""

import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import sympy

from bandit_theory.evaluate.simulate.arms import Arms, translator
from bandit_theory.evaluate.simulate.choices import WEIGHT, Chooser
from bandit_theory.evaluate.simulate.gittins import emit_lookup
from bandit_theory.evaluate.simulate.native.draws import Stream
from bandit_theory.evaluate.simulate.native.lanes import F64, Lanes, isnan, maximum, where
from bandit_theory.evaluate.simulate.program import Program
from bandit_theory.evaluate.simulate.scores import softmax
from bandit_theory.evaluate.simulate.screening import tolerance
from bandit_theory.evaluate.translate import Translator
from bandit_theory.model import state


class Player:
    """Emits a policy's steps. Make one for each step, as it reuses the values it has emitted.

    ``name`` tells its columns from those of another player in the same runs, and ``shared``
    gives the symbols that are the same for all arms.
    """

    def __init__(
        self,
        program: Program,
        arms: Arms,
        name: str,
        shared: Callable[[sympy.Basic], Lanes | None],
        stream: Stream,
    ) -> None:
        self._program, self._arms, self._name = program, arms, name
        self._code, self._shared, self._stream = arms.code, shared, stream
        self._reductions: dict[sympy.Basic, Lanes] = {}
        self._per_weight: Lanes | None = None
        self._share: Lanes | None = None

    def choose(self, coin: Callable[[], Lanes], fail_if: Callable[[Lanes], None]) -> Lanes:
        """Emit the choice, and return the arm. Afterwards, formulas may read the chances."""
        program = self._program
        self._reduce([program.key, program.uniform_share])
        chooser = Chooser(
            self._arms,
            lambda arm: self.read(arm)(program.key),
            self._stream,
            program.reads_chances,
            fail_if,
        )
        breaker = coin if program.choice == "random" else None
        if program.choice == "softmax":
            if program.uniform_share != 0:
                self._share = self.read(0)(program.uniform_share)
            choice = chooser.draw_from_softmax(self._share)
        elif program.screened:
            first, second = self.read(0), self.read(1)
            pulls, total = (first(each).equals(second(each)) for each in (state.pulls, state.total))
            keys = [first(program.key), second(program.key)]
            choice = replace(chooser, key=self._true_key).screen(
                keys, pulls & total, first(tolerance), breaker
            )
        else:
            choice = chooser.take_largest(breaker)
        self._per_weight = 1 / choice.weight_sum
        return choice.arm

    def read(self, arm: Any) -> Translator:
        """Return the reader of formulas for one arm, the same in all lanes."""
        return self._reader(lambda column: self._arms.cell(column, arm).get(), {})

    def read_pulled(
        self, arm: Lanes, formulas: Iterable[sympy.Expr], known: Mapping[sympy.Symbol, Lanes]
    ) -> list[Lanes]:
        """Return the values of formulas for the arm of each lane."""
        formulas = list(formulas)
        self._reduce(formulas)
        read = self._reader(lambda column: self._arms.pick(column, arm), known)
        return [read(formula) for formula in formulas]

    def update(self, arm: Lanes, known: Mapping[sympy.Symbol, Lanes]) -> None:
        """Emit the update after a pull. ``known`` has the reward, the chance and the scores."""
        statistics, cached = dict(self._program.statistics), dict(self._program.cached)
        sums = (symbol + increment for symbol, increment in statistics.items())
        values = dict(zip(statistics, self.read_pulled(arm, sums, known), strict=True))
        values |= zip(cached, self.read_pulled(arm, cached.values(), values), strict=True)
        for symbol, value in values.items():
            self._arms.put((self._name, symbol), arm, value)

    def _true_key(self, arm: int) -> Any:
        """Return a screened key in float64, from the counts alone."""
        cached = dict(self._program.cached)

        def leaf(node: sympy.Basic) -> Any:
            if node in cached:
                return read(cached[node])
            if node in self._program.columns:
                return self._arms.cell((self._name, node), arm).get().astype(F64)
            return self._shared(node)

        read = translator(self._code, leaf, F64)
        return read(self._program.key)

    def _reader(
        self, column: Callable[[Any], Lanes], known: Mapping[sympy.Symbol, Lanes]
    ) -> Translator:
        def leaf(node: sympy.Basic) -> Any:
            if node in known:
                return known[node]
            if node in self._reductions:
                return self._reductions[node]
            if node in self._program.columns:
                return column((self._name, node))
            if isinstance(node, state.BetaDraw):
                return self._stream.beta(*map(read, node.args))
            if isinstance(node, state.GittinsIndex):
                return emit_lookup(self._code, *map(read, node.args))
            if self._per_weight is not None and node in (softmax, state.chance):
                if node == softmax or self._share is None:
                    return column(WEIGHT) * self._per_weight
                uniform = self._share / self._code.real(self._arms.count)
                return (1 - self._share) * read(softmax) + uniform
            shared = self._shared(node)
            return None if shared is None else shared.astype(self._program.kind)

        read = translator(self._code, leaf, self._program.kind)
        return read

    def _reduce(self, formulas: Iterable[sympy.Expr]) -> None:
        """Emit a loop for each sum or maximum over the arms, the innermost first."""
        for node in (node for each in formulas for node in sympy.postorder_traversal(each)):
            if isinstance(node, state.ArmMax | state.ArmSum) and node not in self._reductions:
                is_sum = isinstance(node, state.ArmSum)
                total, top = self._code.variable(-0.0), self._code.variable(-math.inf)
                for arm in self._arms.each():
                    term = self.read(arm)(node.args[0])
                    # A maximum would lose a NaN. A sum of sizes keeps it, and makes none itself.
                    total.set(total.get() + (term if is_sum else abs(term)))
                    top.set(maximum(term, top.get()))
                largest = where(isnan(total.get()), math.nan, top.get())
                self._reductions[node] = total.get() if is_sum else largest
