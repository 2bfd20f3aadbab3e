"""The value of a quantity without sampling, as an enclosure that certainly holds it."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np
from flint import ctx

from bandit_theory.evaluate.exact import arrays, two_arms
from bandit_theory.evaluate.exact.distributions import Supports, coins_of, supports_of
from bandit_theory.evaluate.exact.methods import plan
from bandit_theory.evaluate.exact.plans import point_of
from bandit_theory.evaluate.exact.reachable_states import Layer
from bandit_theory.evaluate.exact.round_robin import is_round_robin
from bandit_theory.evaluate.exact.rounds import layers_at, mass_of, mean_of, regret_or_reward
from bandit_theory.evaluate.exact.rules import ChoiceRule
from bandit_theory.evaluate.point.enclose import Undefined, Value
from bandit_theory.model.instances import Environment, Instance, Shuffled
from bandit_theory.model.policies import FormulaPolicy, Policy
from bandit_theory.model.quantities import Quantity, Regret
from bandit_theory.runtime.errors import InputError

_POINTS = 20
"""``two_arms`` has no layer after one pull. With so few points, its runs never ask for that."""


def exact_work(quantity: Quantity, environment: Environment) -> float | None:
    """Return a quick estimate of the work of ``exact``, or None if no method applies.

    The unit is about 10 ns. The estimate does not depend on what was computed before. What would
    need more than 2 GB gets a work of at least 1e13.

    Examples
    --------
    >>> from bandit_theory.model.instances import Beta, Instance
    >>> from bandit_theory.model.library import ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> exact_work(Regret(ucb1, 10), Instance([0.6, 0.4], Beta())) is None
    True
    """
    return None if (found := plan(quantity, environment)) is None else found.work


def exact_states(quantity: Quantity, environment: Environment) -> float | None:
    """Return about how many states ``exact`` would visit, or None if no method applies.

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.library import ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> exact_states(Regret(ucb1, 1000), Instance([0.7, 0.5, 0.2])) > 1e15
    True
    """
    return None if (found := plan(quantity, environment)) is None else found.states


def exact(quantity: Quantity, environment: Environment) -> Value:
    """Return a fraction, or an Arb ball that certainly holds the quantity.

    The error is relative, down to values near 1e-260, and an impossible event gives exactly 0.
    Nothing limits the time, so ask ``exact_work`` first.

    Raises
    ------
    Undefined
        The quantity has no value, as when its condition never occurs.
    Unresolved
        A tie could not be decided, or a value is beyond the range of floats.
    InputError
        No exact method applies.

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.library import ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> exact(Regret(ucb1, 10), Instance([0.6, 0.4])).str(10, radius=False)
    '0.8350511104'
    """
    with np.errstate(all="ignore"), ctx.workprec(128):
        found = plan(quantity, environment)
        if found is None:
            raise InputError(
                f"no exact method gives {quantity} on {environment.rewards} rewards; simulate it"
            )
        return found.compute()


@dataclass(frozen=True)
class Curve:
    """The expected pseudo-regret after each of these numbers of pulls."""

    rounds: tuple[int, ...]
    regret: tuple[Value, ...]
    pulls: tuple[Value, ...] | None
    """Each arm's expected pulls at the last of them, on a fixed instance."""


def exact_curve(policy: Policy, environment: Environment, horizon: int) -> Curve | None:
    """Return a regret curve, or None unless an index or softmax policy's states give one.

    It has up to 20 points at even steps, and takes about twice the work of the regret at the
    horizon.

    Examples
    --------
    >>> from bandit_theory.model.library import ucb1
    >>> exact_curve(ucb1, Instance([0, 1]), 3).regret
    (Fraction(1, 1), Fraction(1, 1), Fraction(1, 1))
    """
    times = tuple(sorted({-(-horizon * step // _POINTS) for step in range(1, _POINTS + 1)}))
    if not isinstance(policy, FormulaPolicy) or is_round_robin(policy):
        return None
    base = environment.instance if isinstance(environment, Shuffled) else environment
    with np.errstate(all="ignore"), ctx.workprec(128):
        if plan(Regret(policy, horizon), environment) is None:
            return None
        if base is not environment and getattr(policy, "ties", "random") != "random":
            return None
        rule = ChoiceRule.of(policy, base.arms, point_of(base, horizon))
        coins = coins_of(base)
        regrets: list[Value] = []
        for layer in _layers(rule, supports_of(coins), times):
            mass = mass_of(layer, coins)
            if isinstance(environment, Shuffled) and rule.forced(layer.t):
                # Only among the opening pulls does the order of the arms matter.
                regrets.append(layer.t * sum(environment.instance.gaps, Fraction(0)) / base.arms)
            else:
                regrets.append(regret_or_reward(layer, mass, base, regret=True))
        pulls = tuple(mean_of(mass, arrays.whole(each)) for each in layer.pulls)
    return Curve(times, tuple(regrets), pulls if isinstance(environment, Instance) else None)


def _layers(rule: ChoiceRule, supports: Supports, times: Sequence[int]) -> Iterator[Layer]:
    if two_arms.applies(rule, supports, times[-1]):
        # A grid also holds states that no run reaches, where the formula may have no value.
        with suppress(Undefined):
            return two_arms.layers_at(rule, times)
    return layers_at(rule, supports, times)
