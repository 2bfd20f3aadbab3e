"""Batches of runs, spread over workers and merged in one fixed order."""

import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass
from typing import TypeAlias

from bandit_theory.evaluate.simulate.batches import Draw, Floats, draw_batch
from bandit_theory.evaluate.simulate.intervals import Moments
from bandit_theory.model.instances import Environment
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.workers import count_jobs, run_each, unwrap

Summary: TypeAlias = tuple[Moments, ...]
_RETRIES = 3


@dataclass(frozen=True)
class Experiment:
    """What to measure in each batch. A batch's result depends on nothing but its index."""

    measure: Callable[[Draw], Iterable[Floats]]
    """Returns one sample for each of the things measured."""
    environment: Environment
    batch_size: int
    runs: int
    seed: int
    in_processes: bool = False

    @property
    def batches(self) -> range:
        return _batches(self.runs, self.batch_size)

    def __call__(self, index: int, pause: Callable[[], None] = lambda: None) -> Summary:
        size = min(self.batch_size, self.runs - index * self.batch_size)
        draw = draw_batch(self.environment, size, self.seed, index, pause)
        return tuple(map(Moments.of, self.measure(draw)))


def _batches(runs: int, size: int) -> range:
    if runs < 1:
        raise InputError(f"runs={runs} gives no sample; ask for 1 or more")
    return range(-(-runs // size))


def batch_sizes(runs: int, size: int) -> Iterator[int]:
    """Yield the runs of each batch. The last may have fewer."""
    return (min(size, runs - index * size) for index in _batches(runs, size))


def running_totals(
    experiment: Experiment,
    jobs: int | None,
    scheduler: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> Generator[Summary, None, None]:
    """Yield after each batch the summary of all runs so far."""
    totals: Summary = ()
    with closing(_summaries(experiment, jobs, scheduler)) as summaries:
        for batches, summary in enumerate(summaries, start=1):
            totals = tuple(map(Moments.__add__, totals, summary)) if totals else summary
            if progress:
                progress(min(batches * experiment.batch_size, experiment.runs), experiment.runs)
            yield totals


def _summaries(
    experiment: Experiment, jobs: int | None, scheduler: str | None
) -> Generator[Summary, None, None]:
    batches = experiment.batches
    if scheduler is None and (count_jobs(jobs) == 1 or len(batches) == 1):
        yield from map(experiment, batches)
    elif scheduler is None and not experiment.in_processes:
        yield from _in_threads(experiment, count_jobs(jobs))
    else:
        # The batch of a worker that dies is run again, and gives what it would have given.
        results = run_each(experiment, batches, jobs=jobs, retries=_RETRIES, scheduler=scheduler)
        yield from map(unwrap, results)


def _in_threads(experiment: Experiment, jobs: int) -> Iterator[Summary]:
    unwanted = threading.Event()

    def pause() -> None:
        if unwanted.is_set():
            raise CancelledError

    pool = ThreadPoolExecutor(jobs)
    pending: deque[Future[Summary]] = deque()
    try:
        for index in experiment.batches:
            pending.append(pool.submit(experiment, index, pause))
            if len(pending) > 2 * jobs:
                yield _result(pending.popleft())
        yield from map(_result, pending)
    finally:
        unwanted.set()
        pool.shutdown(cancel_futures=True)


def _result(future: "Future[Summary]") -> Summary:
    # On Windows, Ctrl-C cannot interrupt a wait, so each wait is short.
    while not wait([future], timeout=0.1).done:
        pass
    return future.result()
