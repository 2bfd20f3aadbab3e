"""What the sampler will cost, from the run in which every reward equals its mean."""

import numpy as np

from bandit_theory.evaluate.committing import skipping_ahead
from bandit_theory.evaluate.committing.schedule import known_in, schedule_of
from bandit_theory.evaluate.exact.arrays import Array
from bandit_theory.model.instances import Beta, Gaussian, Rewards
from bandit_theory.model.policies import EliminationPolicy

_STEP_OVERHEAD = 4e4
"""The work of one step of a batch, however few runs it has."""
_BATCH_WORK = 2**24


def sampling_work(
    policy: EliminationPolicy, means: Array, rewards: Rewards, horizon: int, *, exits: bool = False
) -> float:
    """Return an estimate of one run's work, in units of about 10 ns, in a batch of the best size.

    Examples
    --------
    >>> from bandit_theory.model.instances import Bernoulli
    >>> from bandit_theory.model.library import unif_eba
    >>> sampling_work(unif_eba, np.array([0.6, 0.4]), Bernoulli(), 10**16) < 100
    True
    """
    each, shared = _costs(policy, means, rewards, horizon, exits)
    return each + shared / _batch(each, shared, len(means))


def sampling_batch(
    policy: EliminationPolicy, means: Array, rewards: Rewards, horizon: int, *, exits: bool = False
) -> int:
    """Return how many runs to sample at once.

    Examples
    --------
    >>> from bandit_theory.model.instances import Bernoulli
    >>> from bandit_theory.model.library import etc
    >>> sampling_batch(etc(10), np.array([0.6, 0.4]), Bernoulli(), 200)
    65536
    """
    return _batch(*_costs(policy, means, rewards, horizon, exits), len(means))


def _batch(each: float, shared: float, arms: int) -> int:
    return max(16, min(2**17 // arms, int(max(_BATCH_WORK, shared / 4) / each)))


def _costs(
    policy: EliminationPolicy, means: Array, rewards: Rewards, horizon: int, exits: bool
) -> tuple[float, float]:
    """Return the work of each run, and the work that a batch shares."""
    schedule, means = schedule_of(policy), np.asarray(means, dtype=float)[None, :]
    with np.errstate(all="ignore"):
        known, first = known_in(means, horizon), policy.first_phase
        last = min(float(np.max(schedule.last_phase(*known))), horizon + first)
        phases = (
            np.unique(np.geomspace(1, max(last - first + 1, 1), 300).round())[:, None] + first - 1
        )
        pulls = np.clip(schedule.target(*known, phases) * np.ones_like(phases), 0, horizon)
        arguments = (*known, phases, pulls, pulls * means, np.True_)
        slack = schedule.threshold(*arguments) - schedule.deviation(*arguments) + 0 * pulls * means
        alive = np.logical_and.accumulate(np.vstack([np.isfinite(means), ~(slack < 0)]))[:-1]
        made = (np.diff(pulls, axis=0, prepend=0) * alive).sum(axis=1)
        going = (alive.sum(axis=1) > 1) & (np.cumsum(made) - made <= horizon)
        going = alive.any(axis=1) if exits else going
        counts, crossings = np.diff(phases[:, 0], prepend=first - 1), 0
        if schedule.growth is not None and not isinstance(rewards, Gaussian):
            nearest = np.where(alive & (slack >= 0), slack, np.inf).min(axis=1)
            counts = counts / (1 + np.maximum(nearest, np.sqrt(pulls[:, 0]) / 2))
            crossings = 10 * means.size
        steps = float(counts[going].sum()) + crossings
        if not exits and skipping_ahead.constants_for(schedule, known, rewards, means.size):
            return steps * (15 + means.size), 2 * float(phases[going].max(initial=0)) + 2e5
    draws = float(made[going].sum()) if isinstance(rewards, Beta) else 0
    # The slowest run of a batch takes about twice the steps of this one.
    return max(steps, 1) * (20 + 8 * means.size) + 8 * draws, 2 * steps * _STEP_OVERHEAD
