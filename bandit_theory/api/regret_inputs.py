"""From the options of ``regret`` to an environment and a quantity."""

from collections.abc import Iterable, Sequence
from fractions import Fraction
from typing import TypeAlias

from bandit_theory.model.events import Arm, Chance
from bandit_theory.model.instances import (
    BetaPrior,
    Environment,
    Finite,
    Instance,
    Rewards,
    Shuffled,
)
from bandit_theory.model.notation import min_gap
from bandit_theory.model.policies import (
    CommitAfter,
    CustomPolicy,
    EliminationPolicy,
    FormulaPolicy,
    Policy,
    Recommender,
    SoftmaxPolicy,
)
from bandit_theory.model.quantities import (
    CommitRegret,
    Probability,
    Quantity,
    Regret,
    RewardGradient,
    SimpleRegret,
)
from bandit_theory.model.spelling import parse_event, parse_number, parse_prior, parse_rewards
from bandit_theory.runtime.errors import InputError, unknown_name
from bandit_theory.symbolic.numbers import as_fraction

Number: TypeAlias = int | float | Fraction | str
Numbers: TypeAlias = Iterable[Number] | str

_MOST_ARMS = 100_000
_LARGEST_COUNT = 10**18


def read_environment(
    means: Numbers | None = None,
    shuffle: bool = False,
    prior: str | None = None,
    arms: int | None = None,
    rewards: Rewards | str = "bernoulli",
    support: Numbers | None = None,
    probabilities: Sequence[Numbers] = (),
) -> Environment:
    """Return the instance or the prior that the options name.

    >>> read_environment(means="0.5,1/3").means
    (Fraction(1, 2), Fraction(1, 3))
    """
    if support is not None or probabilities:
        if support is None or rewards != "bernoulli":
            raise InputError("give --support with --probabilities for each arm, and no --rewards")
        rewards = Finite(_numbers(support), map(_numbers, probabilities))
    law = parse_rewards(rewards) if isinstance(rewards, str) else rewards
    if isinstance(law, Finite) and means is None:
        means = law.means
    if means is not None and prior is None:
        instance = Instance(_numbers(means), law)
        if arms not in (None, instance.arms):
            raise InputError(f"{instance.arms} means are given for {arms} arms; drop --arms")
        return Shuffled(instance) if shuffle else instance
    if means is not None or prior is None or arms is None:
        raise InputError("name one bandit: give --means 0.6,0.4, or --prior uniform with --arms 10")
    if arms > _MOST_ARMS:
        raise InputError(f"{arms} arms would not fit in memory; give at most {_MOST_ARMS:,}")
    return parse_prior(prior, arms, law)


def read_quantity(
    policy: Policy,
    environment: Environment,
    horizon: int,
    *,
    recommend: str | None,
    gamma: Number | None,
    commit_after: Number | None,
    events: Sequence[str],
    at: Number | None,
    gradient: str | None,
) -> tuple[str, Quantity]:
    """Return the name of what the options ask for, and the quantity."""
    _require_gap(policy, environment)
    if recommend is not None and recommend not in list(Recommender):
        raise unknown_name("recommender", recommend, map(str, Recommender))
    if commit_after is not None:
        if not isinstance(policy, FormulaPolicy | CustomPolicy):
            raise InputError(f"{policy} cannot explore for a set time; drop --commit-after")
        pulls = read_count(commit_after, "commit-after")
        policy, recommend = CommitAfter(policy, Recommender(recommend or "eba"), pulls), None
    if sum(each is not None for each in (recommend, gamma, events or None, gradient)) > 1:
        raise InputError("--recommend, --gamma, --event and --gradient differ; give one of them")
    if events:
        when = None if at is None else read_count(at, "at")
        event = parse_event(events, environment.arms)
        if when is None and event.has(Arm, Chance):
            raise InputError("arm and chance belong to a round; name it with --at")
        if when is not None and when > horizon:
            raise InputError(f"round {when} is past the horizon {horizon}; give an earlier one")
        return "probability", Probability(policy, horizon, event, when)
    if at is not None:
        raise InputError("--at names the round of an event; add --event, or drop it")
    if recommend is not None:
        return "simple regret", SimpleRegret(policy, horizon, Recommender(recommend))
    if gradient is not None:
        if not isinstance(policy, SoftmaxPolicy) or not policy.parameters:
            raise InputError(f"{policy} has no gradient; use a softmax policy with a parameter")
        if gradient not in map(str, policy.values):
            raise unknown_name("parameter", gradient, map(str, policy.values))
        return f"d reward/d {gradient}", RewardGradient(policy, horizon, gradient)
    if gamma is None:
        return "regret", Regret(policy, horizon)
    if not isinstance(policy, EliminationPolicy | CommitAfter):
        raise InputError(f"{policy} never commits, so it has no Reg; add --commit-after N")
    if not 0 <= _number(gamma) <= 1:
        raise InputError(f"gamma={gamma} is outside [0, 1]; give one such as 0.75")
    return "Reg", CommitRegret(policy, horizon, _number(gamma))


def read_count(value: Number, name: str) -> int:
    """Return a positive integer, however it is written.

    >>> read_count("1e3", "horizon")
    1000
    """
    number = _number(value)
    if number.denominator != 1 or number < 1:
        raise InputError(f"{name}={value} is not a positive integer; give one such as 200 or 1e6")
    if number > _LARGEST_COUNT:
        raise InputError(f"{name}={value} is too large; give at most {_LARGEST_COUNT:.0e}")
    return int(number)


def _require_gap(policy: Policy, environment: Environment) -> None:
    if not isinstance(policy, EliminationPolicy) or isinstance(environment, BetaPrior):
        return
    instance = environment.instance if isinstance(environment, Shuffled) else environment
    if instance.gaps.count(0) > 1 and (policy.target.has(min_gap) or policy.threshold.has(min_gap)):
        raise InputError(f"{policy} needs a positive gap, but two arms are best; lower one mean")


def _number(value: Number) -> Fraction:
    return parse_number(value) if isinstance(value, str) else as_fraction(value)


def _numbers(values: Numbers) -> list[Fraction]:
    if not isinstance(values, str):
        return [_number(value) for value in values]
    if not all(each.strip() for each in values.split(",")):
        raise InputError(f"{values!r} has an empty entry; write a list such as 0.6,0.4")
    return [_number(value) for value in values.split(",")]
