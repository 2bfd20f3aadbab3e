"""From a quantity to its estimate."""

import math
from collections.abc import Callable, Iterable, Sequence
from contextlib import closing
from dataclasses import replace
from functools import partial

import numpy as np

from bandit_theory.evaluate.point.enclose import Unresolved
from bandit_theory.evaluate.simulate.batches import Draw, Floats, draw_batch
from bandit_theory.evaluate.simulate.intervals import Estimate, Moments, estimate
from bandit_theory.evaluate.simulate.observe import Scene
from bandit_theory.evaluate.simulate.sampling import Experiment, running_totals
from bandit_theory.evaluate.simulate.values import run_values
from bandit_theory.evaluate.simulate.work import batch_size, needs_processes, simulation_work
from bandit_theory.model.instances import Environment
from bandit_theory.model.quantities import Quantity
from bandit_theory.model.ranges import value_range
from bandit_theory.runtime.errors import InputError

_MOST_DOUBT, _MOST_DOUBT_UNBOUNDED = 1e-2, 1e-5
"""The share of runs that may be in doubt. With no known range, they cannot widen the interval."""


def simulate(
    quantity: Quantity,
    environment: Environment,
    *,
    runs: int,
    seed: int,
    alpha: float = 0.05,
    jobs: int | None = 1,
    scheduler: str | None = None,
    minus: Quantity | None = None,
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
    scheduler
        The address of a Dask scheduler, whose workers then make the runs.
    minus
        Another quantity, to subtract run by run. Both meet the same instances and, between
        formula policies, the same random numbers, which narrows the interval.
    until
        Is given the estimate after each batch, and stops the sampling by returning True.
    progress
        Is given the runs done and the runs asked for.

    Raises
    ------
    Unresolved
        Too many runs have a value that floats cannot tell.

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.library import ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> result = simulate(Regret(ucb1, 200), Instance([0.6, 0.4]), runs=10_000, seed=0)
    >>> result.lower < 9.9817 < result.upper
    True
    """
    quantities = [quantity] if minus is None else [quantity, minus]
    if minus is not None and any(getattr(each, "given", None) is not None for each in quantities):
        raise InputError("conditional quantities keep different runs; simulate each on its own")
    measure = partial(_measure, quantity, minus)
    experiment = experiment_for(quantities, environment, measure, runs, seed, alpha)
    low, high = _numeric_range(quantity, environment)
    if minus is not None:
        least, most = _numeric_range(minus, environment)
        low, high = low - most, high - least
    with closing(running_totals(experiment, jobs, scheduler, progress)) as totals:
        for known, doubtful in totals:
            found = partial(_estimate, quantity, known, doubtful.count, low, high, alpha)
            if until and until(found()):
                break
    return found()


def _estimate(
    quantity: Quantity, known: Moments, doubtful: int, low: float, high: float, alpha: float
) -> Estimate:
    """Return an estimate whose interval holds whatever the values of the doubtful runs are."""
    found, bounded = estimate(known, low, high, alpha), math.isfinite(high - low)
    if doubtful > known.count * (_MOST_DOUBT if bounded else _MOST_DOUBT_UNBOUNDED):
        raise Unresolved(
            f"in {doubtful:,} of {known.count + doubtful:,} runs, {quantity} turns on the rounding "
            "of a float or on a phase after the horizon; ask about a less extreme case"
        )
    if not doubtful:
        return found
    least, most = (
        estimate(known + Moments(doubtful, end), low, high, alpha) if math.isfinite(end) else found
        for end in (low, high)
    )
    return replace(found, lower=min(least.lower, found.lower), upper=max(most.upper, found.upper))


def experiment_for(
    quantities: Sequence[Quantity],
    environment: Environment,
    measure: Callable[[Draw], Iterable[Floats]],
    runs: int,
    seed: int,
    alpha: float,
) -> Experiment:
    """Return the experiment whose batches suit all of the quantities."""
    if not 0 < alpha < 1:
        raise InputError(f"alpha={alpha} is no error probability; give one between 0 and 1")
    work = 0.0
    for each in quantities:
        if (more := simulation_work(each, environment)) is None:
            raise InputError(f"no simulation gives {each}; try its exact value")
        work += more
    size = min(batch_size(each, environment) for each in quantities)
    slow = any(needs_processes(each, size * work) for each in quantities)
    return Experiment(measure, environment, size, runs, seed, slow)


def _measure(quantity: Quantity, minus: Quantity | None, draw: Draw) -> list[Floats]:
    values = run_values(quantity, draw)
    values = values if minus is None else values - run_values(minus, draw)
    doubt = np.isnan(values)
    return [values[~doubt], np.zeros(doubt.sum())]


def _numeric_range(quantity: Quantity, environment: Environment) -> tuple[float, float]:
    """Return floats between which every run's value lies."""
    scene = Scene(draw_batch(environment, 1, 0, 0), (1, 1), {})
    low, high = (scene.read(end)[0, 0] for end in value_range(quantity, environment))
    return -_rounded_up(-float(low)), _rounded_up(float(high))


def _rounded_up(end: float) -> float:
    """Allow for rounding, since a value that attains its bound gets an interval that ends there."""
    if math.isnan(end):
        return math.inf
    return end if end in (-1, 0, 1) else end + abs(end) * 1e-12
