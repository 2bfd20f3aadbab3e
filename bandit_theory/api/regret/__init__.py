"""A policy's regret: exact where that fits, and otherwise simulated."""

import math
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

from bandit_theory.api.inputs import Number, Numbers, read_count, read_environment
from bandit_theory.api.regret.quantities import read_quantity
from bandit_theory.api.regret.question import Question
from bandit_theory.api.regret.result import RegretResult
from bandit_theory.evaluate.point.enclose import Undefined, Unresolved
from bandit_theory.model.instances import Rewards
from bandit_theory.model.policies import Policy
from bandit_theory.model.spelling import parse_policy
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.workers import count_jobs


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
        Whether to add the regret curve, the pulls of each arm and the stopping time. They are
        simulated, unless ``exact`` is set for an index or softmax policy on fixed means.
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
    question = Question(names[0] + " difference" * (against is not None), quantities, environment)
    how: dict[str, Any] = {"seed": seed, "jobs": jobs, "scheduler": scheduler, "progress": progress}
    try:
        result = question.exactly(exact) if runs is None and tolerance is None else None
        result = result or question.sampled(runs, tolerance, how)
        course = question.profile(exact, result.runs, how) if profile else None
    except (Undefined, Unresolved) as error:
        raise InputError(
            f"the {question.name} has no value: {error}; change the question"
        ) from None
    return replace(result, profile=course)
