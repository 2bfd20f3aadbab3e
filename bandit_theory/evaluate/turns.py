"""Round robin over arms that drop out."""

from typing import Any

import numpy as np
from numpy.typing import NDArray


def pulls_in_turn(final: NDArray[Any], now: int) -> NDArray[Any]:
    """Return the pulls at a time, if the arms are pulled in turn until each has its final count.

    Counts go by [arm, run].

    >>> pulls_in_turn(np.array([[1], [5], [5]]), 6).ravel()
    array([1, 3, 2])
    """
    ordered, arms = np.sort(final, axis=0), len(final)
    # If the j smallest counts are complete, the others share what is left. The true j gives most.
    complete = ordered.cumsum(axis=0) - ordered
    level = ((now - complete) // np.arange(arms, 0, -1)[:, None]).max(axis=0)
    pulls, going = np.minimum(final, level), final > level
    last_turn = going & (going.cumsum(axis=0) <= now - pulls.sum(axis=0))
    return np.asarray(pulls + last_turn)
