"""Compiled runs for many Bernoulli arms, when each phase is a round.

With many arms some arm is always near the threshold, so the rounds that all can skip together are
few. Here each arm has its own clock: its rewards are drawn only when the worst that they could be
would matter. The threshold comes as a table, so one compiled function serves every policy.
"""

import shutil
from collections.abc import Callable
from functools import cache
from typing import Any

import numpy as np

from bandit_theory.evaluate.committing.schedule import KNOWN, TIE, Schedule
from bandit_theory.evaluate.exact.arrays import Array
from bandit_theory.model.instances import Bernoulli, Rewards
from bandit_theory.runtime.files import cache_folder

_FEWEST_ARMS = 8
"""With fewer arms, the sampler that needs no compiling is as fast."""
_MOST_PHASES = 10**7
"""Beyond about this many, the tables cost more than they save."""
_TABLE = 2**16
_GOING, _ENDED, _CUT = 0, 1, 2


def _play_table(
    generator: np.random.Generator,
    means: Array,
    pace: float,
    horizon: int,
    start: int,
    threshold: Array,
    least: Array,
    tie: float,
    drawn: Array,
    wins: Array,
    exits: Array,
    progress: Array,
) -> None:
    """Play one run through the phases of a table, which begins after phase ``start``.

    A total is measured against pace·phase on both sides, or with a negative pace, against the
    largest total. ``least`` bounds the thresholds as far ahead as a skip can go. ``progress``
    holds the last phase played, the pulls so far and the status.
    """
    alive = np.flatnonzero(exits == 0)
    count, phase, made = len(alive), progress[0], progress[1]
    end, step = start + len(threshold), 1
    while phase < end:
        step = min(step, end - phase)
        if step > (horizon - made) // count:
            progress[2] = _CUT
            break
        phase, made = phase + step, made + step * count
        limit = threshold[phase - start - 1]
        centre = pace * phase
        if pace < 0:
            for at in range(count):
                centre = max(centre, wins[alive[at]])
        # The first pass settles the largest total, and the second tests each arm.
        worst, kept = 0.0, 0
        for testing in range(0 if pace < 0 else 1, 2):
            for at in range(count):
                arm = alive[at]
                owed = phase - drawn[arm]
                deviation = max(centre - wins[arm], wins[arm] + owed - centre)
                near = deviation + owed > limit if testing else wins[arm] + 2 * owed > centre
                if owed and near:
                    wins[arm] += generator.binomial(owed, means[arm])
                    drawn[arm] = phase
                    deviation = abs(centre - wins[arm])
                if not testing:
                    centre = max(centre, wins[arm])
                elif deviation - limit > tie * (1 + abs(limit)):
                    exits[arm] = phase
                else:
                    alive[kept], kept, worst = arm, kept + 1, max(worst, deviation)
        count = kept
        if count <= 1:
            progress[2] = _ENDED
            break
        # A round moves a deviation by at most 1.
        step = 1 + int(max(least[phase - start - 1] - worst, 0.0))
    progress[0], progress[1] = phase, made


@cache
def _compiled() -> Callable[..., Any]:
    """Return the compiled function, which is kept in the user's cache and not in the package."""
    import numba

    real, whole = numba.float64, numba.int64
    table, counts = real[::1], whole[::1]
    source = numba.typeof(np.random.default_rng())
    signature = (source, table, real, whole, whole, table, table, real, *[counts] * 4)
    folder, previous = cache_folder("leaps"), numba.config.CACHE_DIR
    numba.config.CACHE_DIR = str(folder)
    compiled: Callable[..., Any]
    try:
        compiled = numba.njit(signature, nogil=True, cache=True)(_play_table)
    except Exception:
        # A damaged cache fails in many ways. Any other fault shows again here.
        shutil.rmtree(folder, ignore_errors=True)
        compiled = numba.njit(signature, nogil=True)(_play_table)
    finally:
        numba.config.CACHE_DIR = previous
    return compiled


def constants_for(
    schedule: Schedule, known: tuple[Array, ...], rewards: Rewards, arms: int
) -> tuple[float, ...] | None:
    """Return what the threshold reads, if all runs share it and this sampler suits them."""
    if schedule.pace is None or arms < _FEWEST_ARMS or not isinstance(rewards, Bernoulli):
        return None
    for word, values in zip(KNOWN, known, strict=True):
        if (
            schedule.threshold_formula.has(word)
            and np.ptp(values) > TIE / 10 * np.abs(values).max()
        ):
            return None
    shared = tuple(values[0, 0] for values in known)
    _, horizon, _, gap = shared
    far = np.float64(_MOST_PHASES)
    soon = (
        horizon <= 2 * far or schedule.threshold(*shared, far, far, None, None) < 0.75 * gap * far
    )
    return shared if soon else None


def skip_ahead(
    schedule: Schedule,
    shared: tuple[float, ...],
    means: Array,
    paces: Array,
    horizon: int,
    generator: np.random.Generator,
) -> tuple[Array, Array, Array, Array, Array]:
    """Return the pulls, the totals, the exit phases or 0, the last phase, and where it was cut."""
    from scipy.ndimage import minimum_filter1d

    drawn, wins, exits = np.zeros((3, *means.shape), dtype=np.int64)
    progress, start, play = np.zeros((len(means), 3), dtype=np.int64), 0, _compiled()
    while len(going := np.flatnonzero(progress[:, 2] == _GOING)):
        phases = np.arange(start + 1.0, start + _TABLE + 1)
        threshold = schedule.threshold(*shared, phases, phases, None, None) + 0 * phases
        schedule.require_numbers(threshold, phases)
        reach = int(np.clip(threshold.max(), 0, _TABLE)) + 1
        least = minimum_filter1d(threshold, 2 * reach + 1, mode="nearest", origin=-reach)
        for run in going:
            state = (drawn[run], wins[run], exits[run], progress[run])
            play(generator, means[run], paces[run], horizon, start, threshold, least, TIE, *state)
        start += _TABLE
    (phase, made, status), alive = progress.T[:, :, None], exits == 0
    rounds, odd = np.divmod(
        (horizon - made) * (status == _CUT), alive.sum(axis=1, keepdims=True).clip(1)
    )
    pulls = np.where(alive, phase + rounds + (np.cumsum(alive, axis=1) <= odd), exits)
    totals = wins + generator.binomial(pulls - drawn, means)
    return pulls, totals.astype(float), exits, pulls.max(axis=1), status[:, 0] == _CUT
