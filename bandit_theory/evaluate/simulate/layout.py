"""The arrays that a routine and its caller share. The last axis has one run for each lane.

``runs``     (block, run field)
``arms``     (block, arm column, arm)
``trace``    (``TRACED`` and then ``TRACED_FOR_ARMS`` for each arm, round, block)
``table``    (round, tabulated formula), the same for all lanes
``indices``  the Gittins indices, the same for all lanes
"""

from typing import Any

import sympy

from bandit_theory.evaluate.simulate.choices import LEVEL, WEIGHT
from bandit_theory.evaluate.simulate.native.draws import STATE_WORDS
from bandit_theory.evaluate.simulate.program import Program, true_total
from bandit_theory.model import state
from bandit_theory.model.notation import best_mean, min_gap

STREAMS = ("rewards", "policy")
"""With rewards on a stream of their own, two policies can meet the same random numbers."""
TRACED = ("arm", "reward", "score")
TRACED_FOR_ARMS = ("pulls", "total", "chance")


def players(program: Program) -> tuple[str, ...]:
    """Return the runs that share one table of rewards. The ``self`` baseline needs a second."""
    return ("main", "twin") if "self" in program.baselines else ("main",)


def random_fields() -> list[Any]:
    """Return the first of a run's fields, which hold 32 random bits in each lane."""
    return [*((stream, word) for stream in STREAMS for word in range(STATE_WORDS)), "coins"]


def run_fields(program: Program) -> list[Any]:
    """Return what a routine keeps for each run."""
    sums = ("so far", *program.baselines)
    return [
        *random_fields(),
        "undefined",
        *(["best arm"] if "opt" in program.baselines else []),
        *(each for each in (best_mean, min_gap) if each in program.symbols),
        *((score, each) for score, _ in program.scores for each in sums),
    ]


def law_columns(program: Program) -> list[Any]:
    """Return what describes an arm's rewards: its mean, or its distribution function."""
    return [("at most", value) for value in program.support[:-1]] or ["mean"]


def own_columns(program: Program) -> list[Any]:
    """Return what the players keep for each arm."""
    return [(name, column) for name in players(program) for column in program.columns]


def arm_columns(program: Program) -> list[Any]:
    """Return what a routine keeps for each arm of each run."""
    return [*law_columns(program), *own_columns(program), WEIGHT, LEVEL]


def reward_total(program: Program) -> sympy.Symbol:
    return true_total if program.rounds_rewards else state.total
