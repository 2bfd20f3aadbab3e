"""A policy's regret: exact where that fits, and otherwise simulated."""

import math
from collections.abc import Callable, Iterable
from dataclasses import asdict, dataclass
from fractions import Fraction
from typing import Any, Literal, TypeAlias

from bandit_theory.engine.exact import exact as exact_value
from bandit_theory.engine.exact import exact_work
from bandit_theory.engine.simulate import simulate, simulation_work
from bandit_theory.model.instances import BetaPrior, Environment, Instance, Rewards, Shuffled
from bandit_theory.model.notation import min_gap
from bandit_theory.model.policies import CommitAfter, EliminationPolicy, Policy, Recommender
from bandit_theory.model.quantities import CommitRegret, Quantity, Regret, SimpleRegret
from bandit_theory.model.spelling import parse_number, parse_policy, parse_prior, parse_rewards
from bandit_theory.runtime.errors import InputError, unknown_name
from bandit_theory.symbolic.enclose import Undefined, Unresolved, bounds
from bandit_theory.symbolic.numbers import as_fraction

Number: TypeAlias = int | float | Fraction | str

_EXACT_BY_DEFAULT = 5e8
_EXACT_ON_REQUEST = 2e10
_DEFAULT_SAMPLING_WORK = 2e8


@dataclass(frozen=True)
class RegretResult:
    """A value, with a rigorous enclosure if it is exact, and else a 95% confidence interval."""

    quantity: str
    value: float
    lower: float
    upper: float
    method: Literal["exact", "monte-carlo"]
    stderr: float
    runs: int

    def to_json(self) -> dict[str, Any]:
        return {"format": 1, **asdict(self)}

    def __str__(self) -> str:
        if self.method == "exact":
            error = (self.upper - self.lower) / 2
            return f"{self.quantity} = {self.value:.12g} (exact, error at most {error:.1g})"
        return (
            f"{self.quantity} = {self.value:.6g} ± {self.stderr:.2g} "
            f"(95% interval [{self.lower:.6g}, {self.upper:.6g}], {self.runs:,} runs)"
        )


def regret(
    policy: Policy | str,
    *,
    horizon: Number,
    means: Iterable[Number] | str | None = None,
    shuffle: bool = False,
    prior: str | None = None,
    arms: int | None = None,
    rewards: Rewards | str = "bernoulli",
    recommend: str | None = None,
    gamma: Number | None = None,
    exact: bool = False,
    runs: Number | None = None,
    tolerance: float | None = None,
    seed: int = 0,
    jobs: int | None = None,
    progress: Callable[[float, float], None] | None = None,
) -> RegretResult:
    """Return a policy's expected pseudo-regret.

    Examples
    --------
    >>> round(regret("ucb1", means=[0.6, 0.4], horizon=10).value, 10)
    0.8350511104
    """
    policy = parse_policy(policy) if isinstance(policy, str) else policy
    environment = _environment(means, shuffle, prior, arms, rewards)
    _require_gap(policy, environment)
    name, quantity = _quantity(policy, _count(horizon, "horizon"), recommend, gamma)
    if exact + (runs is not None) + (tolerance is not None) > 1:
        raise InputError("exact, runs and tolerance exclude each other; give one of them")
    sampling = simulation_work(quantity, environment)
    if runs is None and tolerance is None:
        work = exact_work(quantity, environment)
        limit = _EXACT_ON_REQUEST if exact or sampling is None else _EXACT_BY_DEFAULT
        if work is not None and work <= limit:
            try:
                low, high = bounds(exact_value(quantity, environment))
            except (Undefined, Unresolved) as error:
                raise InputError(f"{quantity} has no exact value: {error}; try --runs") from None
            return RegretResult(name, (low + high) / 2, low, high, "exact", 0.0, 0)
        if exact:
            cause = "no exact method applies" if work is None else f"it has about {work:.1e} states"
            raise InputError(f"cannot evaluate {quantity} exactly: {cause}; simulate with --runs")
    if tolerance is not None and not 0 < tolerance < math.inf:
        raise InputError(f"a tolerance of {tolerance} cannot be reached; give a positive number")
    if runs is None:
        runs = (
            10**15
            if tolerance
            else max(8, min(10**6, int(_DEFAULT_SAMPLING_WORK / (sampling or 1))))
        )
    found = simulate(
        quantity,
        environment,
        runs=_count(runs, "runs"),
        seed=seed,
        jobs=jobs,
        until=(lambda so_far: so_far.upper - so_far.lower <= tolerance) if tolerance else None,
        progress=progress,
    )
    return RegretResult(
        name, found.value, found.lower, found.upper, "monte-carlo", found.stderr, found.runs
    )


def _environment(
    means: Iterable[Number] | str | None,
    shuffle: bool,
    prior: str | None,
    arms: int | None,
    rewards: Rewards | str,
) -> Environment:
    law = parse_rewards(rewards) if isinstance(rewards, str) else rewards
    if means is not None and prior is None:
        instance = Instance(
            map(_number, means.split(",") if isinstance(means, str) else means), law
        )
        if arms not in (None, instance.arms):
            raise InputError(f"{instance.arms} means are given for {arms} arms; drop --arms")
        return Shuffled(instance) if shuffle else instance
    if means is None and prior is not None and arms is not None:
        return parse_prior(prior, arms, law)
    raise InputError("name one bandit: give --means 0.6,0.4, or --prior uniform with --arms 10")


def _require_gap(policy: Policy, environment: Environment) -> None:
    if not isinstance(policy, EliminationPolicy) or isinstance(environment, BetaPrior):
        return
    instance = environment.instance if isinstance(environment, Shuffled) else environment
    if instance.gaps.count(0) > 1 and (policy.target.has(min_gap) or policy.threshold.has(min_gap)):
        raise InputError(f"{policy} needs a positive gap, but two arms are best; lower one mean")


def _quantity(
    policy: Policy, horizon: int, recommend: str | None, gamma: Number | None
) -> tuple[str, Quantity]:
    if recommend is not None and recommend not in list(Recommender):
        raise unknown_name("recommender", recommend, map(str, Recommender))
    if gamma is None:
        if recommend is None:
            return "regret", Regret(policy, horizon)
        return "simple regret", SimpleRegret(policy, horizon, Recommender(recommend))
    if recommend is not None:
        raise InputError("recommend and gamma ask for different values; give one of them")
    if not isinstance(policy, EliminationPolicy | CommitAfter):
        raise InputError(f"{policy} never commits, so it has no Reg; drop --gamma")
    if not 0 <= _number(gamma) <= 1:
        raise InputError(f"gamma={gamma} is outside [0, 1]; give one such as 0.75")
    return "Reg", CommitRegret(policy, horizon, _number(gamma))


def _number(value: Number) -> Fraction:
    return parse_number(value) if isinstance(value, str) else as_fraction(value)


def _count(value: Number, name: str) -> int:
    number = _number(value)
    if number.denominator != 1 or number < 1:
        raise InputError(f"{name}={value} is not a positive integer; give one such as 200 or 1e6")
    return int(number)
