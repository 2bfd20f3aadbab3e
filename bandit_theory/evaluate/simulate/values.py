"""The value that each run gives to a quantity. The quantity is their expectation."""

import numpy as np
import sympy

from bandit_theory.evaluate.point.enclose import Undefined
from bandit_theory.evaluate.simulate.batches import Draw, Floats, Trace
from bandit_theory.evaluate.simulate.compiled import CompiledBatch
from bandit_theory.evaluate.simulate.endings import (
    count,
    exploration_length,
    finish,
    recommend,
    start,
)
from bandit_theory.evaluate.simulate.observe import after, during, reads
from bandit_theory.evaluate.simulate.program import Gradient
from bandit_theory.model.events import ExitPhase
from bandit_theory.model.policies import CommitAfter, SoftmaxPolicy
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Quantity,
    Regret,
    Reward,
    RewardGradient,
    ScoreGradient,
    SimpleRegret,
    SumOverRounds,
)
from bandit_theory.runtime.errors import InputError


def run_values(quantity: Quantity, draw: Draw) -> Floats:
    """Return one value for each run, or for each run that meets a quantity's condition."""
    horizon = count(quantity.horizon, "horizon")
    match quantity:
        case Regret() | Reward() | SimpleRegret() | CommitRegret():
            values = _cost(quantity, horizon, draw)
        case Expectation():
            values = _observation(quantity, horizon, draw)
        case SumOverRounds():
            values = _sum_over_rounds(quantity, horizon, draw)
        case RewardGradient():
            # Any baseline gives the same expectation, and this one a small variance.
            same = ScoreGradient(quantity.policy, horizon, quantity.parameter, "opt")
            values = _gradient(same, horizon, draw)
        case ScoreGradient():
            values = _gradient(quantity, horizon, draw)
        case _:
            raise InputError(f"{quantity} cannot be simulated")
    if not np.isfinite(values).all():
        raise Undefined(f"{quantity} is undefined or infinite in some runs")
    return values


def _cost(quantity: Quantity, horizon: int, draw: Draw) -> Floats:
    ending, gaps = finish(quantity.policy, horizon, draw), draw.gaps
    exploring: Floats = (ending.pulls * gaps).sum(axis=0)
    if ending.commitment is not None:
        simple: Floats = (ending.commitment * gaps).sum(axis=0)
        stopping_time = ending.pulls.sum(axis=0)
        afterwards = (horizon - stopping_time) * simple
    elif isinstance(quantity, SimpleRegret):
        simple = (recommend(quantity.recommender, ending) * gaps).sum(axis=0)
    elif isinstance(quantity, CommitRegret):
        raise InputError(f"{quantity.policy} never commits, so it has no Reg; drop gamma")
    else:
        afterwards = 0.0
    if isinstance(quantity, SimpleRegret):
        return simple
    if isinstance(quantity, CommitRegret):
        gamma = float(quantity.gamma)
        discount: Floats = (1 - gamma) * draw.means.max(axis=0) * stopping_time
        reg: Floats = (gamma * exploring + discount + afterwards) / horizon
        return reg
    regret: Floats = exploring + afterwards
    if isinstance(quantity, Regret):
        return regret
    reward: Floats = horizon * draw.means.max(axis=0) - regret
    return reward


def _observation(quantity: Expectation, horizon: int, draw: Draw) -> Floats:
    policy, condition = quantity.policy, quantity.given
    at = None if quantity.at is None else count(quantity.at, "round")
    if at is None or (at == horizon + 1 and not isinstance(policy, CommitAfter)):
        scene = after(finish(policy, horizon, draw, reads(quantity, ExitPhase)), draw)
    else:
        if isinstance(policy, CommitAfter):
            horizon = min(horizon, exploration_length(policy, horizon, draw))
            policy = policy.explore
        if at > horizon:
            raise InputError(f"{quantity} asks for round {at} of {horizon}; ask for an earlier one")
        batch = start(policy, horizon, draw, records=True)
        batch.advance(at - 1)
        scene = during(batch.record(at), draw)
    values: Floats = scene.read(quantity.value)[0]
    return values if condition is None else values[scene.read(condition)[0]]


def _sum_over_rounds(quantity: SumOverRounds, horizon: int, draw: Draw) -> Floats:
    batch = start(quantity.policy, horizon, draw, records=True)
    total = np.zeros(draw.means.shape[1])
    batch.advance(min(horizon, count(quantity.first, "first round") - 1))
    for trace in batch.stretches(horizon):
        total += during(trace, draw).read(quantity.value).sum(axis=0)
    return total


def _gradient(quantity: ScoreGradient, horizon: int, draw: Draw) -> Floats:
    policy, baseline = quantity.policy, quantity.baseline
    if not isinstance(policy, SoftmaxPolicy):
        raise InputError(f"{policy} has no score function; use a softmax policy")
    named = baseline if isinstance(baseline, str) else "none"
    scores = None if quantity.score is None else (quantity.score,)
    asked = Gradient((quantity.parameter,), (named,), scores)
    batch = CompiledBatch(policy, horizon, draw, asked, records=not isinstance(baseline, str))
    if not isinstance(baseline, sympy.Basic):
        batch.advance(horizon)
        return batch.gradients(named).ravel()
    # A formula may read rewards that are still to come, so the whole run is recorded.
    trace = batch.record(horizon)
    table = _reward_table(trace, draw)
    scene = during(trace, draw, lambda: table[:, ::-1].cumsum(axis=1)[:, ::-1])
    correction = np.where(trace.score == 0, 0, trace.score * scene.read(baseline)).sum(axis=0)
    values: Floats = batch.gradients(named)[0] - correction
    return values


def _reward_table(trace: Trace, draw: Draw) -> Floats:
    """Return every arm's reward in every round. Those of arms not pulled are drawn now."""
    arms = np.broadcast_to(np.arange(len(draw.means))[:, None, None], trace.pulls.shape)
    table = draw.pull(arms, draw.generator("unseen rewards"))
    np.put_along_axis(table, trace.arm[None], trace.reward[None], axis=0)
    return table
