"""How a batch of runs ends, for every kind of policy."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import sympy

from bandit_theory.evaluate import committing
from bandit_theory.evaluate.simulate.batches import Batch, Draw, Floats, Integers
from bandit_theory.evaluate.simulate.compiled import CompiledBatch
from bandit_theory.evaluate.simulate.interpreted import InterpretedBatch
from bandit_theory.evaluate.translate import TIE, evaluate
from bandit_theory.model import state
from bandit_theory.model.instances import Beta
from bandit_theory.model.policies import (
    CommitAfter,
    CustomPolicy,
    EliminationPolicy,
    FormulaPolicy,
    Policy,
    Recommender,
)
from bandit_theory.runtime.errors import InputError


@dataclass(frozen=True)
class Ending:
    """The runs when exploration is over. Arrays are (arm, run) or (run,)."""

    pulls: Floats
    totals: Floats
    commitment: Floats | None = None
    """The chance of committing to each arm, given the run. All 0 if the horizon came first."""
    phase: Integers | None = None
    exits: Floats | None = None
    unseen: Floats | None = None
    """An infinite exit may stand for this phase or any later one."""


def start(policy: Policy, horizon: int, draw: Draw, records: bool = False) -> Batch:
    """Return runs, not yet begun, of a policy that chooses one pull at a time."""
    if isinstance(policy, CustomPolicy):
        return InterpretedBatch(policy, horizon, draw)
    if isinstance(policy, FormulaPolicy):
        return CompiledBatch(policy, horizon, draw, records=records)
    raise InputError(f"{policy} cannot be followed round by round; use a formula or a class")


def finish(policy: Policy, horizon: int, draw: Draw, exits: bool = False) -> Ending:
    """Play until the policy commits or the horizon comes."""
    if isinstance(policy, EliminationPolicy):
        draw.pause()
        means, generator = np.ascontiguousarray(draw.means.T), draw.generator("rewards")
        runs = committing.sample_commitments(
            policy, means, draw.rewards, horizon, generator, exits=exits
        )
        chosen = np.arange(len(draw.means))[:, None] == runs.committed
        return Ending(
            runs.pulls.T.astype(float),
            runs.totals.T,
            chosen.astype(float),
            runs.phase,
            None if runs.exits is None else runs.exits.T,
            runs.unseen,
        )
    if not isinstance(policy, CommitAfter):
        batch = start(policy, horizon, draw)
        batch.advance(horizon)
        return Ending(batch.pulls, batch.totals)
    pulls = exploration_length(policy, horizon, draw)
    explored = finish(policy.explore, min(pulls, horizon), draw)
    commitment = recommend(policy.recommender, explored) * (pulls <= horizon)
    return Ending(explored.pulls, explored.totals, commitment)


def exploration_length(policy: CommitAfter, horizon: int, draw: Draw) -> int:
    """Return the pulls that a policy means to make before it commits, the same in every run."""

    def leaf(node: sympy.Basic) -> Any:
        return np.float64(horizon) if node == state.horizon else draw.constant(node)

    pulls = float(np.ravel(evaluate(policy.pulls, leaf))[0])
    if not (pulls >= 1 and pulls.is_integer()):
        raise InputError(f"{policy} would explore for {pulls:g} pulls; give a positive integer")
    return int(pulls)


def recommend(recommender: Recommender, ending: Ending) -> Floats:
    """Return the chance that each arm is recommended. Averaging over ties saves variance."""
    weights = ending.pulls
    if recommender is not Recommender.EDP:
        merit = ending.pulls
        if recommender is Recommender.EBA:
            merit = np.where(merit > 0, ending.totals / np.maximum(merit, 1), -np.inf)
        weights = (merit == merit.max(axis=0)).astype(float)
    chances: Floats = weights / weights.sum(axis=0)
    return chances


def is_close_call(ending: Ending, draw: Draw) -> Any:
    """Return the runs in which rounding may have chosen the best empirical mean.

    Beta rewards never tie, but with a small shape their floats do, at 0 and at 1.
    """
    if not isinstance(draw.rewards, Beta):
        return np.False_
    means = np.where(ending.pulls > 0, ending.totals / np.maximum(ending.pulls, 1), -1)
    leaders = means >= means.max(axis=0) * (1 - TIE)
    return (leaders.sum(axis=0) > 1) & (leaders & draw.is_continuous).any(axis=0)


def count(formula: sympy.Expr, name: str, least: int = 1) -> int:
    """Return a closed formula, such as a horizon, as an integer."""
    if not (formula.is_number and formula.is_integer and formula >= least):
        raise InputError(f"the {name} is {formula}; give an integer of at least {least}")
    return int(formula)
