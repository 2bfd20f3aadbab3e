"""Runs a pool's work on a Dask cluster, whose machines need this package installed."""

import pickle
from collections.abc import Callable, Iterable, Iterator
from functools import partial
from typing import Any

from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.messages import Failure, dumps, failure_of

_CONNECT_SECONDS = 10


def on_cluster(
    address: str,
    run: Callable[..., Any],
    function: Callable[[Any], Any],
    items: Iterable[Any],
) -> Iterator[tuple[int, Any]]:
    """Do as ``Pool.as_completed`` does, on the cluster whose scheduler has this address.

    There, ``run(function, item)`` gives a result or a Failure.
    """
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
                future = client.submit(_remote, run, work, dumps(entry[1]), pure=False)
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


def _remote(run: Callable[..., Any], work: bytes, item: bytes) -> Any:
    return run(partial(_apply, _Pickled(work)), item)


class _Pickled:
    """Passes a pickle on unopened, and arrives as what it holds."""

    def __init__(self, data: bytes) -> None:
        self.data = data

    def __reduce__(self) -> tuple[Any, ...]:
        return pickle.loads, (self.data,)


def _apply(function: Any, item: bytes) -> bytes:
    return dumps(function(pickle.loads(item)))
