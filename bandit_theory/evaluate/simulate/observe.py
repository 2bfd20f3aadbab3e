"""Formulas in the words of ``events``, read from recorded runs by NumPy.

No event is compiled, so a new one costs nothing but its evaluation.
"""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import sympy

from bandit_theory.evaluate.simulate.batches import Draw, Floats, Trace
from bandit_theory.evaluate.simulate.endings import Ending
from bandit_theory.evaluate.translate import evaluate
from bandit_theory.formula.families import Member
from bandit_theory.model import events
from bandit_theory.model.notation import gaps, means
from bandit_theory.model.quantities import Expectation
from bandit_theory.runtime.errors import InputError

_MOST_TERMS = 10_000


@dataclass(frozen=True)
class Scene:
    """What can be seen in a stretch of rounds. Values broadcast to (round, run)."""

    draw: Draw
    shape: tuple[int, int]
    words: Mapping[type, Callable[[], Any]] = field(repr=False)
    """How to get each observable. One that takes an arm has a first axis of list positions."""

    def read(self, formula: sympy.Basic) -> Any:
        """Return a formula's values, which are NaN where it is undefined."""
        return np.broadcast_to(self._evaluate(formula, {}), self.shape)

    def _evaluate(self, formula: sympy.Basic, indices: Mapping[sympy.Symbol, Any]) -> Any:
        return evaluate(formula, lambda node: self._leaf(node, indices))

    def _leaf(self, node: sympy.Basic, indices: Mapping[sympy.Symbol, Any]) -> Any:
        if node in indices:
            return indices[node]
        if isinstance(node, Member) and node.family in (means, gaps):
            label = self._evaluate(node.index, indices)
            if node.family == means:
                return self._of_arm(self.draw.means[:, None], label)
            # Label 0 stands for no commitment, which costs nothing.
            return np.where(label == 0, 0, self._of_arm(self.draw.gaps[:, None], label))
        if isinstance(node, events.Observable):
            if type(node) not in self.words:
                raise InputError(f"{node} cannot be observed there; ask at another round or policy")
            value = self.words[type(node)]()
            return (
                self._of_arm(value, self._evaluate(node.args[0], indices)) if node.args else value
            )
        if isinstance(node, sympy.Sum):
            return self._sum(node, indices)
        return self.draw.constant(node)

    def _of_arm(self, table: Floats, label: Any) -> Floats:
        exists = (label >= 1) & (label <= len(table)) & (label % 1 == 0)
        rank = np.where(exists, label - 1, 0).astype(np.int64)
        positions = self.draw.labels[rank, np.arange(self.shape[1])]
        if exists.all() and positions.min() == positions.max():
            row: Floats = table[positions.flat[0]]
            return row
        positions = np.broadcast_to(positions, self.shape)[None]
        return np.where(exists, np.take_along_axis(table, positions, axis=0)[0], np.nan)

    def _sum(self, series: sympy.Sum, indices: Mapping[sympy.Symbol, Any]) -> Any:
        *inner, (index, *ends) = series.limits
        term = sympy.Sum(series.function, *inner) if inner else series.function
        first, last = (self._evaluate(end, indices) for end in ends)
        if not np.max(last) - np.min(first) < _MOST_TERMS:
            raise InputError(f"{series} has over {_MOST_TERMS} terms; sum outside the expectation")
        total: Any = np.float64(0)
        for value in np.arange(np.min(first), np.max(last) + 1):
            values = self._evaluate(term, {**indices, index: value})
            total = total + np.where((first <= value) & (value <= last), values, 0)
        return total


def reads(quantity: Expectation, word: type[events.Observable]) -> bool:
    """Return whether a quantity's value or its condition uses a word."""
    return any(each.has(word) for each in (quantity.value, quantity.given) if each is not None)


def during(trace: Trace, draw: Draw, rewards_to_go: Callable[[], Floats] | None = None) -> Scene:
    """Return the scene of recorded rounds."""
    rounds = np.arange(len(trace.arm), dtype=float)[:, None] + trace.start + 1
    words = {
        **_state_words(trace.pulls, trace.totals),
        events.Round: lambda: rounds,
        events.Arm: lambda: np.take_along_axis(_labels_by_position(draw), trace.arm, axis=0),
        events.Chance: lambda: trace.chances,
    }
    if rewards_to_go:
        words[events.RewardToGo] = rewards_to_go
    return Scene(draw, (len(trace.arm), trace.arm.shape[1]), words)


def after(ending: Ending, draw: Draw) -> Scene:
    """Return the scene when exploration is over."""
    words = _state_words(ending.pulls[:, None], ending.totals[:, None])
    words[events.Round] = lambda: ending.pulls.sum(axis=0) + 1
    if ending.commitment is not None:
        passed = ending.commitment.cumsum(axis=0)
        chosen = (passed > draw.generator("commitment").random(passed.shape[1])).argmax(axis=0)
        label = _labels_by_position(draw)[chosen, np.arange(len(chosen))]
        words[events.Committed] = lambda: np.where(passed[-1] > 0, label, 0)
        words[events.StoppingTime] = lambda: ending.pulls.sum(axis=0)
    if (phase := ending.phase) is not None:
        words[events.StoppingPhase] = lambda: phase.astype(float)
    if (exits := ending.exits) is not None:
        words[events.ExitPhase] = lambda: exits[:, None]
    return Scene(draw, (1, ending.pulls.shape[1]), words)


def _state_words(pulls: Floats, totals: Floats) -> dict[type, Callable[[], Any]]:
    return {
        events.Pulls: lambda: pulls,
        events.Mean: lambda: totals / pulls,
        events.TopMean: lambda: np.fmax.reduce(totals / pulls, axis=0),
    }


def _labels_by_position(draw: Draw) -> Floats:
    return draw.labels.argsort(axis=0).astype(np.float64) + 1
