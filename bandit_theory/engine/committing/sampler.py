"""Many runs of an elimination policy at once, with one draw for each arm and phase.

Where each phase is one round, the phases in which no arm can reach the threshold are drawn as one.
"""

from dataclasses import dataclass

import numpy as np

from bandit_theory.engine.committing.schedule import TIE, Schedule, schedule_of
from bandit_theory.engine.exact.arrays import Array
from bandit_theory.model.instances import Bernoulli, Beta, Gaussian, Rewards
from bandit_theory.model.policies import EliminationPolicy
from bandit_theory.runtime.errors import InputError

LONGEST_HORIZON = 10**18
_DRAWS_AT_ONCE = 2**20


@dataclass(frozen=True)
class Commitments:
    """How runs ended. There is one row for each run, and arms go by list position."""

    pulls: Array
    """Before the commitment."""
    totals: Array
    committed: Array
    """The arm committed to, or −1 where the horizon cut the run off."""
    phase: Array
    exits: Array | None = None


def sample_commitments(
    policy: EliminationPolicy,
    means: Array,
    rewards: Rewards,
    horizon: int,
    generator: np.random.Generator,
    *,
    exits: bool = False,
) -> Commitments:
    """Return one run for each row of means.

    Parameters
    ----------
    policy
        It reads ``best_mean`` and ``min_gap`` from each row.
    means
        By [run, arm].
    rewards
        Beta rewards cost one draw for each pull, and the other laws one for each phase.
    horizon
        At most 1e18.
    generator
        The source of all randomness.
    exits
        Whether to follow each arm beyond the commitment, until it would leave.

    Examples
    --------
    >>> from bandit_theory.model.library import etc
    >>> means, generator = np.array([[0.0, 1.0]]), np.random.default_rng(0)
    >>> run = sample_commitments(etc(3), means, Bernoulli(), 100, generator)
    >>> run.pulls, run.committed
    (array([[3, 3]]), array([1]))
    """
    if not 0 <= horizon <= LONGEST_HORIZON:
        raise InputError(f"the horizon {horizon} is outside the range from 0 to 1e18")
    with np.errstate(all="ignore"):
        return _Runs(policy, np.asarray(means, dtype=float), rewards, horizon, generator).finish(
            exits
        )


def _known(means: Array, horizon: int) -> tuple[Array, ...]:
    second, best = np.partition(means, -2, axis=1)[:, -2:].T[:, :, None]
    return np.full_like(best, means.shape[1]), np.full_like(best, horizon), best, best - second


def _draw_totals(
    pulls: Array, means: Array, rewards: Rewards, generator: np.random.Generator
) -> Array:
    """Return the sum of so many rewards, for each entry."""
    if isinstance(rewards, Gaussian):
        return pulls * means + np.sqrt(pulls) * generator.standard_normal(means.shape)
    if isinstance(rewards, Bernoulli):
        return generator.binomial(pulls, means)
    if not isinstance(rewards, Beta):
        return rewards.draw_totals(pulls, means, generator)
    sure = (means == 0) | (means == 1)
    totals, left = np.where(sure, pulls * means, 0).ravel(), np.where(sure, 0, pulls).ravel()
    wins, losses = (float(rewards.v) * each.ravel() for each in (means, 1 - means))
    while len(entries := np.flatnonzero(left)):
        now = np.minimum(left[entries], max(_DRAWS_AT_ONCE // len(entries), 1))
        owners = np.repeat(entries, now)
        totals += np.bincount(owners, generator.beta(wins[owners], losses[owners]), len(totals))
        left[entries] -= now
    return totals.reshape(means.shape)


class _Runs:
    """The runs that are still exploring. What is one number for a run is a column."""

    def __init__(
        self,
        policy: EliminationPolicy,
        means: Array,
        rewards: Rewards,
        horizon: int,
        generator: np.random.Generator,
    ) -> None:
        self.policy, self.rewards, self.horizon, self.generator = (
            policy,
            rewards,
            horizon,
            generator,
        )
        self.schedule: Schedule = schedule_of(policy)
        self.skips = self.schedule.growth is not None and not isinstance(rewards, Gaussian)
        self.means, self.known = means, _known(means, horizon)
        self.last = self.schedule.last_phase(*self.known) * np.ones((len(means), 1))

    def finish(self, exits: bool) -> Commitments:
        shape = self.means.shape
        pulls, totals, alive = np.zeros(shape, np.int64), np.zeros(shape), np.ones(shape, bool)
        ended = Commitments(
            pulls.copy(),
            totals.copy(),
            np.full(shape[0], -1),
            np.zeros(shape[0], np.int64),
            np.full(shape, np.inf) if exits else None,
        )
        runs, phase = np.arange(shape[0]), np.full((shape[0], 1), float(self.policy.first_phase))
        stopped = np.zeros(shape[0], bool)
        while len(runs):
            known, last = tuple(each[runs] for each in self.known), self.last[runs]
            made = np.where(alive, pulls, 0).max(axis=1, keepdims=True)
            more = np.where(phase <= last, np.maximum(self._target(known, phase) - made, 0), 0)
            wanted = more * alive
            allowed, cut, reached = self._allowed(pulls, wanted, alive, more, phase)
            allowed = np.where(stopped[:, None], wanted * (made + more <= self.horizon), allowed)
            totals += _draw_totals(allowed, self.means[runs], self.rewards, self.generator)
            pulls += allowed
            ruled = ~cut | stopped
            ending = (runs[~ruled], pulls[~ruled], totals[~ruled])
            ended.pulls[ending[0]], ended.totals[ending[0]] = ending[1:]
            ended.phase[ending[0]] = reached[~ruled]
            if exits and not ruled.all():
                rest = (wanted - allowed) * (made + more <= self.horizon)
                totals += _draw_totals(rest, self.means[runs], self.rewards, self.generator)
                pulls += rest
            stopped |= cut
            in_reach = ((made + more <= self.horizon) & (phase <= last))[:, 0]
            staying, worst, limit = self._test(known, phase, made + more, totals, alive, in_reach)
            if ended.exits is not None:
                ended.exits[runs] = np.where(alive & ~staying, phase, ended.exits[runs])
            final = (phase >= last)[:, 0]
            commits = ~stopped & (final | (staying.sum(axis=1) <= 1))
            if commits.any():
                done = runs[commits]
                ended.pulls[done], ended.totals[done] = pulls[commits], totals[commits]
                ended.phase[done] = phase[commits, 0]
                ended.committed[done] = self._choose(
                    totals[commits], alive[commits], staying[commits]
                )
            stopped |= commits
            on = in_reach & ~final & staying.any(axis=1) if exits else ~stopped
            runs, pulls, totals, alive, stopped = (
                x[on] for x in (runs, pulls, totals, staying, stopped)
            )
            phase = phase[on]
            if self.skips and len(runs):
                known = tuple(each[on] for each in known)
                phase += self.schedule.quiet_phases(known, phase, worst[on], limit[on])
                phase = np.minimum(phase, max(self.horizon - 1, 0)) if exits else phase
            phase = np.minimum(phase + 1, last[on])
            if exits and self.skips:
                phase = np.maximum(phase, pulls.max(axis=1, keepdims=True, initial=0) + 1)
        return ended

    def _target(self, known: tuple[Array, ...], phase: Array) -> Array:
        target = self.schedule.target(*known, phase) * np.ones_like(phase)
        if np.isnan(target).any():
            raise InputError(
                f"{self.policy} has no target in phase {phase[np.isnan(target)][0]:.0f}"
            )
        target = np.clip(target, 0, 2.0 * self.horizon + 1)
        whole = np.floor(target)
        if (whole < target).any():
            whole += self.generator.random(target.shape) < target - whole
        return whole.astype(np.int64)

    def _allowed(
        self, pulls: Array, wanted: Array, alive: Array, more: Array, phase: Array
    ) -> tuple[Array, Array, Array]:
        """Return the pulls that the horizon allows, where it cuts, and the last pull's phase."""
        left = np.maximum(self.horizon - pulls.sum(axis=1, keepdims=True), 0)
        rounds, odd = np.divmod(left, np.maximum(alive.sum(axis=1, keepdims=True), 1))
        cut = more > rounds
        if not cut.any():
            return wanted, cut[:, 0], phase[:, 0]
        partial = (rounds + (np.cumsum(alive, axis=1) <= odd)) * alive
        unreached = more - rounds - (odd > 0) if self.skips else left == 0
        return np.where(cut, partial, wanted), cut[:, 0], (phase - unreached)[:, 0]

    def _test(
        self,
        known: tuple[Array, ...],
        phase: Array,
        made: Array,
        totals: Array,
        alive: Array,
        applies: Array,
    ) -> tuple[Array, Array, Array]:
        """Return the arms that stay, their largest deviation, and the threshold."""
        arguments = (*known, phase, made.astype(float), totals, alive)
        deviation = self.schedule.deviation(*arguments)
        limit = self.schedule.threshold(*arguments) * np.ones_like(phase)
        excess, tested = deviation - limit, alive & applies[:, None]
        if (np.isnan(excess) & tested).any():
            at = phase[(np.isnan(excess) & tested).any(axis=1)][0, 0]
            raise InputError(f"{self.policy} has no deviation or no threshold in phase {at:.0f}")
        staying = alive & ~(tested & (excess > TIE * (1 + np.abs(limit))))
        worst = (
            np.where(staying, deviation, -np.inf).max(axis=1, keepdims=True)
            if self.skips
            else limit
        )
        return staying, worst, limit

    def _choose(self, totals: Array, alive: Array, staying: Array) -> Array:
        nobody = ~staying.any(axis=1, keepdims=True)
        scores = np.where(staying | (nobody & alive), totals, -np.inf)
        leaders = scores == scores.max(axis=1, keepdims=True)
        if self.policy.fallback == "random":
            leaders |= nobody
        chosen, tied = leaders.argmax(axis=1), np.flatnonzero(leaders.sum(axis=1) > 1)
        lots = self.generator.random((len(tied), totals.shape[1]))
        chosen[tied] = np.where(leaders[tied], lots, -1).argmax(axis=1)
        return chosen


def sampling_work(policy: EliminationPolicy, means: Array, rewards: Rewards, horizon: int) -> float:
    """Return an estimate of the work of one run in a large batch, in units of about 10 ns.

    It follows the run in which every reward equals its mean.

    Examples
    --------
    >>> from bandit_theory.model.library import unif_eba
    >>> sampling_work(unif_eba, np.array([0.6, 0.4]), Bernoulli(), 10**16) < 100
    True
    """
    schedule, means = schedule_of(policy), np.asarray(means, dtype=float)[None, :]
    with np.errstate(all="ignore"):
        known = _known(means, horizon)
        last = min(float(np.max(schedule.last_phase(*known))), horizon + policy.first_phase)
        span = np.geomspace(1, max(last - policy.first_phase + 1, 1), 200).round()
        phases = np.unique(span)[:, None] + policy.first_phase - 1
        pulls = np.clip(schedule.target(*known, phases) * np.ones_like(phases), 0, horizon)
        arguments = (*known, phases, pulls, pulls * means, np.True_)
        slack = (
            schedule.threshold(*arguments) - schedule.deviation(*arguments)
        ) + 0 * pulls * means
        alive = np.logical_and.accumulate(np.vstack([means == means, ~(slack < 0)]))[:-1]
        made = (np.diff(pulls, axis=0, prepend=0) * alive).sum(axis=1)
        going = (alive.sum(axis=1) > 1) & (np.cumsum(made) - made <= horizon)
        steps = np.diff(phases[:, 0], prepend=policy.first_phase - 1)
        if schedule.growth is not None and not isinstance(rewards, Gaussian):
            nearest = np.where(alive & (slack >= 0), slack, np.inf).min(axis=1)
            steps = steps / (1 + nearest / 2) + 0.2
    draws = min(made[going].sum(), horizon) if isinstance(rewards, Beta) else 0
    return float(steps[going].sum() * (10 + 8 * means.size) + 8 * draws)
