"""The course of a policy's runs: the regret curve, the pulls of each arm, the stopping time."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np

from bandit_theory.evaluate.simulate.batches import Draw, Floats
from bandit_theory.evaluate.simulate.endings import (
    Ending,
    exploration_length,
    finish,
    recommend,
    start,
)
from bandit_theory.evaluate.simulate.estimates import experiment_for
from bandit_theory.evaluate.simulate.intervals import Estimate, estimate
from bandit_theory.evaluate.simulate.sampling import running_totals
from bandit_theory.evaluate.turns import pulls_in_turn
from bandit_theory.model.instances import BetaPrior, Environment
from bandit_theory.model.policies import CommitAfter, EliminationPolicy, Policy
from bandit_theory.model.quantities import Regret
from bandit_theory.model.ranges import value_range

_POINTS, _ALPHA = 100, 0.05


@dataclass(frozen=True)
class Profile:
    """Estimates from one set of runs. Each interval holds on its own with probability 95%."""

    rounds: tuple[int, ...]
    regret: tuple[Estimate, ...]
    """The pseudo-regret after each of these numbers of pulls."""
    pulls: tuple[Estimate, ...]
    """Each arm's pulls, commitment included: in list order, or under a prior from best to worst."""
    stopping_time: Estimate | None
    """The pulls before the commitment, for a policy that commits."""


def simulate_profile(
    policy: Policy,
    environment: Environment,
    horizon: int,
    *,
    runs: int,
    seed: int,
    jobs: int | None = 1,
    scheduler: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Profile:
    """Simulate a policy's regret curve, pulls and stopping time.

    With the same seed, these are the runs that ``simulate`` makes for the regret. The curve has
    up to 100 points at even steps.

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.library import unif
    >>> profile = simulate_profile(unif, Instance([0, 1]), 3, runs=10, seed=0)
    >>> [each.value for each in profile.regret], [each.value for each in profile.pulls]
    ([1.0, 1.0, 2.0], [2.0, 1.0])
    """
    points = tuple(sorted({-(-horizon * step // _POINTS) for step in range(1, _POINTS + 1)}))
    measure = partial(_measure, policy, horizon, points, isinstance(environment, BetaPrior))
    experiment = experiment_for([Regret(policy, horizon)], environment, measure, runs, seed, _ALPHA)
    (summary,) = deque(running_totals(experiment, jobs, scheduler, progress), maxlen=1)
    widest = float(value_range(Regret(policy, 1), environment)[1])
    highs = [point * widest for point in points] + [horizon] * (environment.arms + 1)
    found = [estimate(each, 0, high, _ALPHA) for each, high in zip(summary, highs, strict=True)]
    commits = isinstance(policy, EliminationPolicy | CommitAfter)
    curve, pulls = tuple(found[: len(points)]), tuple(found[len(points) : -1])
    return Profile(points, curve, pulls, found[-1] if commits else None)


def _measure(
    policy: Policy, horizon: int, points: Sequence[int], by_rank: bool, draw: Draw
) -> Iterator[Floats]:
    gaps, course = draw.gaps, _course(policy, horizon, [*points, horizon], draw)
    for _, (pulls, _) in zip(points, course, strict=False):
        yield (pulls * gaps).sum(axis=0)
    pulls, stopping_time = next(course)
    order = gaps.argsort(axis=0) if by_rank else draw.places
    yield from np.take_along_axis(pulls, order, axis=0)
    yield stopping_time


def _course(
    policy: Policy, horizon: int, points: Sequence[int], draw: Draw
) -> Iterator[tuple[Floats, Floats]]:
    """Yield at each point the pulls of each arm, and how many of them were exploration."""
    if isinstance(policy, EliminationPolicy):
        ending = finish(policy, horizon, draw)
        for point in points:
            yield _with_commitment(pulls_in_turn(ending.pulls, point), ending.commitment, point)
        return
    length = horizon
    explorer: Policy = policy
    if isinstance(policy, CommitAfter):
        length = min(horizon, exploration_length(policy, horizon, draw))
        explorer = policy.explore
    batch, commitment = start(explorer, length, draw), None
    for point in points:
        batch.advance(min(point, length))
        if isinstance(policy, CommitAfter) and point > length:
            commitment = recommend(policy.recommender, Ending(batch.pulls, batch.totals))
        yield _with_commitment(batch.pulls, commitment, point)


def _with_commitment(pulls: Floats, commitment: Floats | None, now: int) -> tuple[Floats, Floats]:
    explored = pulls.sum(axis=0)
    return pulls if commitment is None else pulls + (now - explored) * commitment, explored
