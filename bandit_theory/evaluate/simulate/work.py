"""What one run costs, in units of about 10 ns, and how many runs make a batch.

The costs are rough. They only steer budgets, and no interval rests on them.
"""

import sympy

from bandit_theory.evaluate import committing
from bandit_theory.evaluate.simulate.batches import Draw, draw_batch
from bandit_theory.evaluate.simulate.endings import count, exploration_length
from bandit_theory.evaluate.simulate.observe import reads
from bandit_theory.model import events
from bandit_theory.model.instances import Bernoulli, BetaPrior, Environment
from bandit_theory.model.notation import best_mean, min_gap
from bandit_theory.model.policies import (
    CommitAfter,
    CustomPolicy,
    EliminationPolicy,
    FormulaPolicy,
    IndexPolicy,
    Policy,
    SoftmaxPolicy,
)
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Quantity,
    RewardGradient,
    ScoreGradient,
    SumOverRounds,
)
from bandit_theory.model.state import BetaDraw


def simulation_work(quantity: Quantity, environment: Environment) -> float | None:
    """Return the work of one run, in units of about 10 ns, or None if it cannot be simulated.

    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.library import bayes_optimal, ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> simulation_work(Regret(ucb1, 200), Instance([0.6, 0.4])) < 1000
    True
    >>> simulation_work(Regret(bayes_optimal, 200), Instance([0.6, 0.4])) is None
    True
    """
    policy, horizon = quantity.policy, count(quantity.horizon, "horizon")
    if horizon > committing.LONGEST_HORIZON or not _is_observable(quantity):
        return None
    work = _run_work(policy, horizon, environment, _reads_exits(quantity))
    if work is None:
        return None
    if isinstance(quantity, RewardGradient | ScoreGradient):
        work *= 3
    if isinstance(quantity, SumOverRounds) or _is_recorded_whole(quantity):
        formula = quantity.value if isinstance(quantity, SumOverRounds) else quantity.baseline
        work += horizon * (
            2 * environment.arms + 0.3 * len(list(sympy.preorder_traversal(formula)))
        )
    return work + 3 * environment.arms


def batch_size(quantity: Quantity, environment: Environment) -> int:
    """Return the runs of a batch.

    Results depend on it, so it depends on neither the machine nor the number of jobs. It is the
    same for all formula policies, which therefore meet the same instances and rewards.
    """
    policy, arms, horizon = quantity.policy, environment.arms, count(quantity.horizon, "horizon")
    if isinstance(policy, EliminationPolicy):
        means, exits = _typical(environment).means[:, 0], _reads_exits(quantity)
        return committing.sampling_batch(policy, means, environment.rewards, horizon, exits=exits)
    if _is_recorded_whole(quantity):
        return max(1, 2**18 // (arms * horizon))
    budget = 2**19 if _is_interpreted(policy) else 2**24
    return 64 * max(1, min(budget // (arms * horizon), 2**15 // arms) // 64)


def needs_processes(quantity: Quantity, batch_work: float) -> bool:
    """Return whether threads will not do: they would take turns, or be too slow to interrupt."""
    if isinstance(quantity.policy, EliminationPolicy):
        return batch_work > 5e7
    return _is_interpreted(quantity.policy)


def _reads_exits(quantity: Quantity) -> bool:
    return isinstance(quantity, Expectation) and reads(quantity, events.ExitPhase)


def _typical(environment: Environment) -> Draw:
    return draw_batch(environment, 1, 0, 0)


def _is_interpreted(policy: Policy) -> bool:
    return isinstance(policy.explore if isinstance(policy, CommitAfter) else policy, CustomPolicy)


def _run_work(
    policy: Policy, horizon: int, environment: Environment, exits: bool = False
) -> float | None:
    arms = environment.arms
    if isinstance(policy, CustomPolicy):
        return 300.0 * horizon
    if isinstance(policy, FormulaPolicy):
        per_arm = 0.8 if _has_draws(policy) else 0.1 if isinstance(policy, IndexPolicy) else 0.15
        per_round = 0.2 if isinstance(environment.rewards, Bernoulli) else 1
        return horizon * (arms * per_arm + per_round)
    if isinstance(policy, EliminationPolicy):
        means = _typical(environment).means[:, 0]
        return committing.sampling_work(policy, means, environment.rewards, horizon, exits=exits)
    if not (
        isinstance(policy, CommitAfter) and isinstance(policy.explore, FormulaPolicy | CustomPolicy)
    ):
        return None
    if isinstance(environment, BetaPrior) and policy.pulls.has(best_mean, min_gap):
        return None
    pulls = min(horizon, exploration_length(policy, horizon, _typical(environment)))
    return _run_work(policy.explore, pulls, environment)


def _is_observable(quantity: Quantity) -> bool:
    policy = quantity.policy
    commits = isinstance(policy, EliminationPolicy | CommitAfter)
    match quantity:
        case CommitRegret():
            return commits
        case RewardGradient() | ScoreGradient():
            return isinstance(policy, SoftmaxPolicy) and not _has_draws(policy)
        case SumOverRounds():
            return not commits and not (quantity.value.has(events.Chance) and _has_draws(policy))
        case Expectation():
            if isinstance(policy, EliminationPolicy):
                return quantity.at is None
            return not (reads(quantity, events.Chance) and _has_draws(policy))
    return True


def _is_recorded_whole(quantity: Quantity) -> bool:
    return isinstance(quantity, ScoreGradient) and not isinstance(quantity.baseline, str)


def _has_draws(policy: Policy) -> bool:
    """Return whether the formula draws at random, so that a routine does not know the chances."""
    if isinstance(policy, CommitAfter):
        return _has_draws(policy.explore)
    if isinstance(policy, IndexPolicy):
        return bool(policy.index.has(BetaDraw))
    return isinstance(policy, SoftmaxPolicy) and bool(policy.logit.has(BetaDraw))
