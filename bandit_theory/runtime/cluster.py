"""Runs a pool's work on a Dask cluster, whose machines need this package installed."""

import pickle
import threading
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.messages import Failure, dumps, failure_of
from bandit_theory.runtime.workers import Pool

_CONNECT_SECONDS = 10
_pools = threading.local()


def on_cluster(
    address: str,
    function: Callable[[Any], Any],
    items: Iterable[Any],
    *,
    timeout: float | None,
    retries: int,
) -> Iterator[tuple[int, Any]]:
    """Do as ``Pool.as_completed`` does, on the cluster whose scheduler has this address."""
    try:
        import distributed
    except ImportError as error:
        raise InputError("a scheduler needs Dask; pip install 'bandit-theory[cluster]'") from error
    try:
        client = distributed.Client(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(
            f"cannot reach a Dask scheduler at {address!r}; start one with 'dask scheduler', "
            "and give the address that it prints"
        ) from error
    work, waiting = dumps(function), enumerate(items)
    places: dict[Any, int] = {}
    # Closing the client cancels whatever is left.
    with client:
        running = distributed.as_completed(loop=client.loop)
        window = 2 * max(1, sum(client.nthreads().values()))
        while True:
            while len(places) < window and (entry := next(waiting, None)):
                future = client.submit(_remote, work, dumps(entry[1]), timeout, retries, pure=False)
                places[future] = entry[0]
                running.add(future)
            if not places:
                return
            future = next(running)
            try:
                result = future.result()
                result = result if isinstance(result, Failure) else pickle.loads(result)
            except Exception as error:
                result = failure_of(error)
            yield places.pop(future), result


def _remote(work: bytes, item: bytes, timeout: float | None, retries: int) -> bytes | Failure:
    # Each of Dask's threads hands its items to a worker of our own kind, so the hash seed, the
    # timeouts and hence the results are those of a local run.
    if not hasattr(_pools, "pool"):
        _pools.pool = Pool(1)
    function = partial(_apply, _Pickled(work))
    ((_, result),) = _pools.pool.as_completed(function, [item], timeout=timeout, retries=retries)
    return result  # type: ignore[no-any-return]


class _Pickled:
    """Passes a pickle on unopened, and arrives as what it holds."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.data,)


def _apply(function: Any, item: bytes) -> bytes:
    return dumps(function(pickle.loads(item)))
