"""The value that each run gives to a quantity. The quantity is their expectation."""

from typing import Any

import numpy as np
import sympy

from bandit_theory.evaluate.point.enclose import Undefined
from bandit_theory.evaluate.simulate.batches import Draw, Floats, Trace
from bandit_theory.evaluate.simulate.compiled import CompiledBatch
from bandit_theory.evaluate.simulate.endings import (
    Ending,
    count,
    exploration_length,
    finish,
    is_close_call,
    recommend,
    start,
)
from bandit_theory.evaluate.simulate.observe import after, during, reads
from bandit_theory.evaluate.simulate.program import Gradient
from bandit_theory.model.events import Committed, ExitPhase
from bandit_theory.model.policies import CommitAfter, EliminationPolicy, Recommender, SoftmaxPolicy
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
    """Return one value for each run, or for each run that may meet a quantity's condition.

    It is NaN where the run does not tell: see ``Scene.observe``.
    """
    horizon, doubt = count(quantity.horizon, "horizon"), np.False_
    match quantity:
        case Regret() | Reward() | SimpleRegret() | CommitRegret():
            ending = finish(quantity.policy, horizon, draw)
            values, doubt = (
                _cost(quantity, horizon, ending, draw),
                _chose_blindly(quantity, ending, draw),
            )
        case Expectation():
            values, doubt = _observation(quantity, horizon, draw)
        case SumOverRounds():
            values, doubt = _sum_over_rounds(quantity, horizon, draw)
        case RewardGradient():
            # Any baseline gives the same expectation, and this one a small variance.
            same = ScoreGradient(quantity.policy, horizon, quantity.parameter, "opt")
            values = _gradient(same, horizon, draw)
        case ScoreGradient():
            values = _gradient(quantity, horizon, draw)
        case _:
            raise InputError(f"{quantity} cannot be simulated")
    if not (np.isfinite(values) | doubt).all():
        raise Undefined(f"{quantity} is undefined or infinite in some runs")
    return np.where(doubt, np.nan, values)


def _chose_blindly(quantity: Quantity, ending: Ending, draw: Draw) -> Any:
    """Return the runs in which rounding may have picked the arm that is recommended."""
    policy = quantity.policy
    recommender = getattr(
        policy if isinstance(policy, CommitAfter) else quantity, "recommender", None
    )
    if isinstance(policy, EliminationPolicy) or recommender is Recommender.EBA:
        return is_close_call(ending, draw)
    return np.False_


def _cost(quantity: Quantity, horizon: int, ending: Ending, draw: Draw) -> Floats:
    gaps = draw.gaps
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


def _observation(quantity: Expectation, horizon: int, draw: Draw) -> tuple[Floats, Any]:
    policy, condition = quantity.policy, quantity.given
    blind: Any = False
    at = None if quantity.at is None else count(quantity.at, "round")
    if at is None or (at == horizon + 1 and not isinstance(policy, CommitAfter)):
        ending = finish(policy, horizon, draw, reads(quantity, ExitPhase))
        scene = after(ending, draw)
        blind = reads(quantity, Committed) and _chose_blindly(quantity, ending, draw)
    else:
        if isinstance(policy, CommitAfter):
            horizon = min(horizon, exploration_length(policy, horizon, draw))
            policy = policy.explore
        if at > horizon:
            raise InputError(f"{quantity} asks for round {at} of {horizon}; ask for an earlier one")
        batch = start(policy, horizon, draw, records=True)
        batch.advance(at - 1)
        scene = during(batch.record(at), draw, policy)
    (values,), (doubt,) = scene.observe(quantity.value)
    (meets,), (unsure,) = scene.observe(sympy.true if condition is None else condition)
    kept = meets | unsure | blind
    return values[kept], (doubt | unsure | blind)[kept]


def _sum_over_rounds(quantity: SumOverRounds, horizon: int, draw: Draw) -> tuple[Floats, Any]:
    batch = start(quantity.policy, horizon, draw, records=True)
    total, doubt = np.zeros(draw.means.shape[1]), np.False_
    batch.advance(min(horizon, count(quantity.first, "first round") - 1))
    for trace in batch.stretches(horizon):
        values, unsure = during(trace, draw, quantity.policy).observe(quantity.value)
        total, doubt = total + values.sum(axis=0), doubt | unsure.any(axis=0)
    return total, doubt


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
    scene = during(trace, draw, policy, lambda: table[:, ::-1].cumsum(axis=1)[:, ::-1])
    correction = np.where(trace.score == 0, 0, trace.score * scene.read(baseline)).sum(axis=0)
    values: Floats = batch.gradients(named)[0] - correction
    return values


def _reward_table(trace: Trace, draw: Draw) -> Floats:
    """Return every arm's reward in every round. Those of arms not pulled are drawn now."""
    arms = np.broadcast_to(np.arange(len(draw.means))[:, None, None], trace.pulls.shape)
    table = draw.pull(arms, draw.generator("unseen rewards"))
    np.put_along_axis(table, trace.arm[None], trace.reward[None], axis=0)
    return table
