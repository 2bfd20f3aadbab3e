"""What one batch of runs says of a policy's regret, and of the gradient of its reward."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

import sympy

from bandit_theory.evaluate.simulate import run_gradients, simulate
from bandit_theory.evaluate.simulate.scores import full_score
from bandit_theory.model.instances import Environment
from bandit_theory.model.policies import EliminationPolicy, Policy, SoftmaxPolicy
from bandit_theory.model.quantities import Regret
from bandit_theory.runtime.errors import unknown_name

BASELINES = ("none", "opt", "self")
SCORES = ("full", "printed")


@dataclass(frozen=True)
class Iterate:
    """The tuned parameters' values, and what a batch found there."""

    values: tuple[float, ...]
    regret: float
    stderr: float
    gradient: tuple[float, ...]
    """Of the reward."""


def score_formulas(
    policy: SoftmaxPolicy, names: Sequence[str], score: str
) -> list[sympy.Expr] | None:
    """Return the scores that `run_gradients` should use, or None for its own, the ``full`` ones.

    The ``printed`` score holds the policy's statistics fixed, as GradBand's authors do for Exp3.
    It is biased if a statistic depends on the parameter, as an importance-weighted total does.
    """
    if score not in SCORES:
        raise unknown_name("score", score, SCORES)
    if score == "full":
        return None
    symbols = {str(symbol): symbol for symbol in policy.values}
    return [full_score(replace(policy, statistics=()), symbols[name])[0] for name in names]


def by_score(
    policy: SoftmaxPolicy,
    seed: int,
    *,
    environment: Environment,
    horizon: int,
    runs: int,
    names: Sequence[str],
    baseline: str,
    scores: Sequence[sympy.Expr] | None,
) -> Iterate:
    """Average the sum over rounds of score · (reward to go − baseline)."""
    found = run_gradients(
        policy,
        environment,
        horizon,
        runs=runs,
        seed=seed,
        parameters=names,
        baselines=(baseline,),
        scores=scores,
    )
    values = {str(symbol): float(value) for symbol, value in policy.values.items()}
    return Iterate(
        tuple(values[name] for name in names),
        float(found.regrets.mean()),
        float(found.regrets.std(ddof=1)) / math.sqrt(runs),
        tuple(found.gradients[baseline].mean(axis=1).tolist()),
    )


def explores_once(policy: Policy) -> bool:
    """Return whether a policy pulls each arm as often as its one parameter says, and commits."""
    return (
        isinstance(policy, EliminationPolicy)
        and [policy.target] == list(policy.values)
        and policy.last_phase == policy.first_phase
    )


def by_rounding(
    policy: EliminationPolicy, seed: int, *, environment: Environment, horizon: int, runs: int
) -> Iterate:
    """Estimate the slope for a policy that `explores_once`.

    Its length is rounded at random, so its reward is linear between integers. The slope is the
    difference of the two ends, which is the score-function estimate averaged over the rounding.
    """
    (length,) = policy.parameters
    below = min(sympy.floor(length.value), length.domain.end - 1)
    shorter, longer = (
        Regret(replace(policy, parameters=(replace(length, value=value),)), horizon)
        for value in (below, below + 1)
    )
    slope = simulate(shorter, environment, minus=longer, runs=runs, seed=seed)
    regret = simulate(Regret(policy, horizon), environment, runs=runs, seed=seed)
    return Iterate((float(length.value),), regret.value, regret.stderr, (slope.value,))
