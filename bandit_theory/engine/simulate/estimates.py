"""From a quantity to its estimate."""

import math
from collections.abc import Callable
from contextlib import closing
from functools import partial

from bandit_theory.engine.ranges import value_range
from bandit_theory.engine.simulate.batches import Draw, Floats, draw_batch
from bandit_theory.engine.simulate.intervals import Estimate, estimate
from bandit_theory.engine.simulate.observe import Scene
from bandit_theory.engine.simulate.sampling import Experiment, running_totals
from bandit_theory.engine.simulate.values import run_values
from bandit_theory.engine.simulate.work import batch_size, is_interpreted, simulation_work
from bandit_theory.model.instances import Environment
from bandit_theory.model.quantities import Quantity
from bandit_theory.runtime.errors import InputError


def simulate(
    quantity: Quantity,
    environment: Environment,
    *,
    runs: int,
    seed: int,
    alpha: float = 0.05,
    jobs: int | None = 1,
    until: Callable[[Estimate], bool] | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Estimate:
    """Estimate a quantity by simulation.

    Parameters
    ----------
    quantity
        Its free symbols are bound, but for those that the instance gives.
    runs
        How many runs to make, unless ``until`` ends them sooner.
    seed
        The result depends on the seed, and not on ``jobs``.
    alpha
        The chance that the interval misses the value. It holds however sampling is stopped.
    until
        Is given the estimate after each batch, and stops the sampling by returning True.
    progress
        Is given the runs done and the runs asked for.

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.library import ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> result = simulate(Regret(ucb1, 200), Instance([0.6, 0.4]), runs=10_000, seed=0)
    >>> result.lower < 9.9817 < result.upper
    True
    """
    if not 0 < alpha < 1:
        raise InputError(f"alpha={alpha} is no error probability; give one between 0 and 1")
    if simulation_work(quantity, environment) is None:
        raise InputError(f"{quantity} cannot be simulated; evaluate it exactly")
    low, high = numeric_range(quantity, environment)
    experiment = Experiment(
        partial(_measure, quantity),
        environment,
        batch_size(quantity, environment),
        runs,
        seed,
        is_interpreted(quantity.policy),
    )
    with closing(running_totals(experiment, jobs)) as totals:
        for done, (moments,) in totals:
            if progress:
                progress(done, runs)
            if until and until(estimate(moments, low, high, alpha)):
                break
    return estimate(moments, low, high, alpha)


def _measure(quantity: Quantity, draw: Draw) -> list[Floats]:
    return [run_values(quantity, draw)]


def numeric_range(quantity: Quantity, environment: Environment) -> tuple[float, float]:
    """Return floats between which every run's value lies."""
    scene = Scene(draw_batch(environment, 1, 0, 0, lambda: None), (1, 1), {})
    low, high = (float(scene.read(end)[0, 0]) for end in value_range(quantity, environment))
    return -math.inf if math.isnan(low) else low, math.inf if math.isnan(high) else high
