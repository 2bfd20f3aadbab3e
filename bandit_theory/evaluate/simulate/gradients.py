"""Each run's estimate of the reward's gradient, for those who tune a policy."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import sympy

from bandit_theory.evaluate.simulate.batches import Floats, draw_batch
from bandit_theory.evaluate.simulate.compiled import CompiledBatch
from bandit_theory.evaluate.simulate.program import Gradient
from bandit_theory.evaluate.simulate.sampling import batch_sizes
from bandit_theory.evaluate.simulate.work import batch_size
from bandit_theory.model.instances import Environment
from bandit_theory.model.policies import SoftmaxPolicy
from bandit_theory.model.quantities import Regret


@dataclass(frozen=True)
class GradientRuns:
    """What a batch of runs says of a policy."""

    regrets: Floats
    """Each run's pseudo-regret."""
    gradients: Mapping[str, Floats]
    """For each baseline, the estimates of the reward's gradient as (parameter, run)."""


def run_gradients(
    policy: SoftmaxPolicy,
    environment: Environment,
    horizon: int,
    *,
    runs: int,
    seed: int,
    parameters: Sequence[str] | None = None,
    baselines: Sequence[str] = ("self",),
    scores: Sequence[sympy.Expr] | None = None,
) -> GradientRuns:
    """Simulate runs, and return the score-function estimates of each.

    New values of the policy's parameters need no new routine.

    Parameters
    ----------
    parameters
        Their names. By default, all of the policy's, in order.
    baselines
        Among ``none``, ``opt`` and ``self``. All are computed from the same runs.
    scores
        A formula in the policy's words for each parameter. By default, the full score.

    Examples
    --------
    >>> from bandit_theory.model.instances import BetaPrior
    >>> from bandit_theory.model.library import softelim
    >>> run_gradients(softelim(1), BetaPrior(3), 20, runs=5, seed=0).gradients["self"].shape
    (1, 5)
    """
    names = tuple(map(str, policy.values) if parameters is None else parameters)
    asked = Gradient(names, tuple(baselines), None if scores is None else tuple(scores))
    regrets, gradients = [], []
    for index, size in enumerate(
        batch_sizes(runs, batch_size(Regret(policy, horizon), environment))
    ):
        draw = draw_batch(environment, size, seed, index)
        batch = CompiledBatch(policy, horizon, draw, asked)
        batch.advance(horizon)
        regrets.append((batch.pulls * draw.gaps).sum(axis=0))
        gradients.append([batch.gradients(baseline) for baseline in baselines])
    by_baseline = dict(zip(baselines, np.concatenate(gradients, axis=-1), strict=True))
    return GradientRuns(np.concatenate(regrets), by_baseline)
