"""The loop that a worker process runs."""

import gc
import os
import pickle
import sys
import threading
from functools import lru_cache
from queue import SimpleQueue
from typing import IO, Any

from bandit_theory.runtime.messages import STARTED, dumps, failure_of, receive, send


def serve() -> None:
    """Answer each (function, item) on standard input, until the parent goes."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    # What the work reads or prints must not get into the messages.
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
    load_function = lru_cache(maxsize=1)(_load)
    try:
        while True:
            function, item = inbox.get(), inbox.get()
            try:
                work: Any = load_function(function)
                send(replies, STARTED)
                reply = dumps(work(pickle.loads(item)))
            except BaseException as error:
                reply = dumps(failure_of(error))
            sys.stdout.flush()
            send(replies, reply)
    except OSError:
        os._exit(0)


def _load(function: bytes) -> Any:
    # Imports make many objects that live for ever, and collecting among them only costs time.
    gc.disable()
    try:
        return pickle.loads(function)
    finally:
        gc.freeze()
        gc.enable()


def _listen(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    while (message := receive(requests)) is not None:
        inbox.put(message)
    # The pipe closes however the parent ends, so no worker outlives it.
    os._exit(0)
