"""A policy's regret: exact where that fits, and otherwise simulated."""

import math
from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from typing import Any

from bandit_theory.api.regret_inputs import (
    Number,
    Numbers,
    read_count,
    read_environment,
    read_quantity,
)
from bandit_theory.api.regret_result import RegretResult
from bandit_theory.engine.exact import exact as exact_value
from bandit_theory.engine.exact import exact_states, exact_work
from bandit_theory.engine.simulate import Estimate, simulate, simulate_profile, simulation_work
from bandit_theory.model.instances import Environment, Rewards
from bandit_theory.model.policies import Policy
from bandit_theory.model.quantities import Quantity, Regret
from bandit_theory.model.spelling import parse_policy
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.workers import count_jobs
from bandit_theory.symbolic.enclose import Undefined, Unresolved, as_arb, bounds

# Budgets of work, of which 1e8 is about a second.
_EXACT_BY_DEFAULT = 5e8
_EXACT_ON_REQUEST = 2e10
_SAMPLING_BY_DEFAULT = 2e8
_SAMPLING_UNLESS_INSISTED = 1e12
_FEWEST_RUNS, _MOST_RUNS = 16, 10**6


def regret(
    policy: Policy | str,
    *,
    horizon: Number,
    means: Numbers | None = None,
    shuffle: bool = False,
    prior: str | None = None,
    arms: int | None = None,
    rewards: Rewards | str = "bernoulli",
    support: Numbers | None = None,
    probabilities: Sequence[Numbers] = (),
    recommend: str | None = None,
    gamma: Number | None = None,
    commit_after: Number | None = None,
    event: str | Sequence[str] = (),
    at: Number | None = None,
    gradient: str | None = None,
    against: Policy | str | None = None,
    profile: bool = False,
    exact: bool = False,
    runs: Number | None = None,
    tolerance: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> RegretResult:
    """Return a policy's expected pseudo-regret, or another value of its runs.

    Parameters
    ----------
    policy
        A spelling such as ``"softelim(w=1)"`` or ``"index(mean + 1/pulls)"``, or a policy.
    means, shuffle, prior, arms, rewards
        The bandit: fixed means, perhaps in random order, or a prior over this many arms.
    support, probabilities
        Finite rewards in place of means: their values, and one row of chances for each arm.
    recommend
        ``edp``, ``eba`` or ``mpa``. The value is then the simple regret.
    gamma
        The value is then a committing policy's Reg.
    commit_after
        Makes the policy commit after so many pulls, to the arm that ``recommend`` picks.
    event, at
        The value is then the probability that these relations hold, at the end or at a round.
    gradient
        The value is then the derivative of the expected reward in this parameter.
    against
        A second policy, whose value is subtracted on common random numbers.
    profile
        Whether to simulate the regret curve, the pulls of each arm and the stopping time too.
    exact, runs, tolerance
        At most one: an exact value or a refusal, a number of runs, or a width of the interval.
    seed, jobs, scheduler
        The result depends on the seed alone, not on the workers or a Dask scheduler's address.

    Examples
    --------
    >>> round(regret("ucb1", means=[0.6, 0.4], horizon=10).value, 10)
    0.8350511104
    >>> regret("thompson", prior="uniform", arms=10, horizon=100, runs=1000).method
    'monte-carlo'
    """
    if exact + (runs is not None) + (tolerance is not None) > 1:
        raise InputError("--exact, --runs and --tolerance exclude each other; give one of them")
    if tolerance is not None and not 0 < tolerance < math.inf:
        raise InputError(f"a tolerance of {tolerance} cannot be reached; give a positive number")
    if profile and against is not None:
        raise InputError("a profile is that of one policy; drop --against")
    count_jobs(jobs)
    environment = read_environment(means, shuffle, prior, arms, rewards, support, probabilities)
    length = read_count(horizon, "horizon")
    names, quantities = zip(
        *(
            read_quantity(
                parse_policy(each) if isinstance(each, str) else each,
                environment,
                length,
                recommend=recommend,
                gamma=gamma,
                commit_after=commit_after,
                events=[event] if isinstance(event, str) else event,
                at=at,
                gradient=gradient,
            )
            for each in ([policy] if against is None else [policy, against])
        ),
        strict=True,
    )
    question = _Question(names[0] + " difference" * (against is not None), quantities, environment)
    how: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler, "progress": progress}
    try:
        result = question.exactly(exact) if runs is None and tolerance is None else None
        result = result or question.sampled(runs, tolerance, how)
    except (Undefined, Unresolved) as error:
        raise InputError(
            f"the {question.name} has no value: {error}; change the question"
        ) from None
    if not profile:
        return result
    subject = quantities[0].policy
    count = result.runs or _Question("profile", (Regret(subject, length),), environment).runs()
    return replace(
        result, profile=simulate_profile(subject, environment, length, runs=count, **how)
    )


@dataclass(frozen=True)
class _Question:
    """One quantity, or two of which the second is subtracted."""

    name: str
    quantities: tuple[Quantity, ...]
    environment: Environment

    def exactly(self, insisted: bool) -> RegretResult | None:
        """Return the exact value, or None if it does not fit and simulation may stand in."""
        is_only_way = insisted or math.isinf(self._total(simulation_work))
        if self._total(exact_work) > (_EXACT_ON_REQUEST if is_only_way else _EXACT_BY_DEFAULT):
            if is_only_way:
                raise self._refusal()
            return None
        try:
            first, *second = (exact_value(each, self.environment) for each in self.quantities)
        except Unresolved:
            if is_only_way:
                raise
            return None
        low, high = bounds(as_arb(first) - as_arb(*second) if second else first)
        return RegretResult(self.name, self._policies, (low + high) / 2, low, high, "exact")

    def sampled(
        self, runs: Number | None, tolerance: float | None, how: dict[str, Any]
    ) -> RegretResult:
        """Return the simulated value."""
        progress, work = how["progress"], self._total(simulation_work)

        def is_narrow(so_far: Estimate) -> bool:
            assert tolerance
            # The width falls no faster than that of a normal interval, nor than 1/runs.
            ratio = (so_far.upper - so_far.lower) / tolerance
            spread = min(4 * so_far.stderr / tolerance, 1e100)
            needed = so_far.runs * max(spread**2, ratio if ratio < math.inf else 0)
            if needed * work > _SAMPLING_UNLESS_INSISTED:
                raise InputError(
                    f"a tolerance of {tolerance:g} needs over {needed:.0e} runs, which would take "
                    "hours; give a larger one, or --runs"
                )
            if progress and ratio < 1e100:
                progress(so_far.runs, so_far.runs * max(ratio, 1) ** 2)
            return ratio <= 1

        if tolerance:
            how = {**how, "runs": 2**62, "until": is_narrow, "progress": None}
        else:
            how = {**how, "runs": self.runs() if runs is None else read_count(runs, "runs")}
        first, minus, *_ = *self.quantities, None
        found = simulate(first, self.environment, minus=minus, **how)
        return RegretResult(self.name, self._policies, method="monte-carlo", **asdict(found))

    def runs(self) -> int:
        """Return the runs that about two seconds allow."""
        work = self._total(simulation_work)
        if _SAMPLING_UNLESS_INSISTED < _FEWEST_RUNS * work < math.inf:
            raise InputError(
                f"a simulation of {self._policies} at this size would take hours; "
                "give a shorter horizon, or insist with --runs"
            )
        runs = max(_FEWEST_RUNS, min(_MOST_RUNS, int(_SAMPLING_BY_DEFAULT / work)))
        return round(runs, 2 - len(str(runs)))

    @property
    def _policies(self) -> str:
        return " against ".join(str(each.policy) for each in self.quantities)

    def _total(self, measure: Callable[[Quantity, Environment], float | None]) -> float:
        amounts = (measure(each, self.environment) for each in self.quantities)
        return sum(math.inf if amount is None else amount for amount in amounts)

    def _refusal(self) -> InputError:
        states, rewards = self._total(exact_states), self.environment.rewards
        cause = f"it would take about {states:.1e} states"
        if math.isinf(states):
            cause = f"no exact method covers it with {rewards} rewards on this bandit"
        way_out = "simulate it with --runs or --tolerance"
        if math.isinf(self._total(simulation_work)):
            way_out = "it cannot be simulated either, so ask about a smaller or simpler case"
        return InputError(f"no exact {self.name} for {self._policies}: {cause}; {way_out}")
