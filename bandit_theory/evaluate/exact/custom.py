"""The law of a policy written in Python, as a Markov chain on its own hashable states."""

import math
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from bandit_theory.evaluate.exact import arm_symbols, arrays, plans
from bandit_theory.evaluate.exact.arrays import Array, Ball, Numbers
from bandit_theory.evaluate.exact.distributions import Coin, coins_of
from bandit_theory.evaluate.exact.formulas import Constants
from bandit_theory.evaluate.exact.reachable_states import States
from bandit_theory.evaluate.exact.rounds import Process, plan_rounds
from bandit_theory.evaluate.point.enclose import Value
from bandit_theory.formula.numbers import as_fraction
from bandit_theory.model import events
from bandit_theory.model.instances import BetaPrior, Instance, Ordered
from bandit_theory.model.policies import CustomPolicy, Recommender, checked_choice
from bandit_theory.model.quantities import Quantity, Regret, Reward, SimpleRegret

_PROBED_ROUNDS, _PROBED_STATES = 32, 1000


class _Automaton:
    """The policy's states, numbered as they are met. The policy is asked once about each."""

    def __init__(self, policy: CustomPolicy, coins: tuple[Coin, ...], horizon: int) -> None:
        self.policy, self.coins = policy, coins
        self.states: list[Hashable] = [policy.start(len(coins), horizon)]
        self._numbers = {self.states[0]: 0}
        self._asked: Array = np.zeros(1, dtype=bool)
        self.chance: Array = np.zeros((1, len(coins)))
        self.after: Array = np.zeros((1, len(coins), 2), dtype=np.int64)

    def ask(self, numbers: Array) -> None:
        """Fill in the chances and the successors of these states."""
        if len(self._asked) < len(self.states):
            self._asked, self.chance, self.after = (
                np.concatenate([each, np.zeros((len(self.states), *each.shape[1:]), each.dtype)])
                for each in (self._asked, self.chance, self.after)
            )
        for number in set(numbers[~self._asked[numbers]].tolist()):
            self._asked[number] = True
            for arm, chance in self._choice(self.states[number]).items():
                self.chance[number, arm] = max(float(chance), arrays.TINY)
                for reward in self.coins[arm].rewards:
                    following = self.policy.update(self.states[number], arm, reward)
                    index = self._numbers.setdefault(following, len(self.states))
                    if index == len(self.states):
                        self.states.append(following)
                    self.after[number, arm, reward] = index

    def _choice(self, memory: Hashable) -> dict[int, Fraction]:
        choice = checked_choice(self.policy, memory, len(self.coins))
        if isinstance(choice, int):
            return {choice: Fraction(1)}
        shares = [as_fraction(each) for each in choice]
        whole = sum(shares)
        return {arm: share / whole for arm, share in enumerate(shares) if share}


@dataclass(frozen=True, eq=False)
class _Chain(States):
    """The counts that the quantity does not read are left at zero."""

    chance: Array

    @property
    def chances(self) -> list[Numbers]:
        if ((self.chance == 0) | (self.chance == 1)).all():
            return [arrays.whole(each, 1) for each in self.chance.T]
        return [arrays.near(each, 1, arrays.TINY * (each > 0)) for each in self.chance.T]


def _laws(machine: _Automaton, kept: int, first: int, last: int) -> Iterator[tuple[States, Ball]]:
    """Yield the laws. ``kept`` is 0 for the policy's state alone, 1 with pulls, 2 with totals."""
    coins, arms = machine.coins, len(machine.coins)
    numbers, counts = np.zeros(1, dtype=np.int64), np.zeros((kept * arms, 1), dtype=np.int32)
    mass = arrays.exactly([1])
    for t in range(last + 1):
        machine.ask(numbers)
        chance = machine.chance[numbers]
        if t >= first:
            padded = np.concatenate([counts, np.zeros(((2 - kept) * arms, len(numbers)), np.int32)])
            yield _Chain(t, padded[:arms], padded[arms:], chance), mass
        if t == last:
            return
        source, arm = np.nonzero(chance)
        possible = np.array([[y in coin.rewards for y in (0, 1)] for coin in coins])
        pull, reward = np.nonzero(possible[arm])
        source, arm, moves = source[pull], arm[pull], np.arange(len(pull))
        counts = counts[:, source]
        odds = chance[source, arm] * _reward_odds(coins, arm, reward, counts, moves)
        flow = arrays.times(arrays.take(mass, source), arrays.near(odds, 4, 2 * arrays.TINY))
        for level in range(kept):
            counts[level * arms + arm, moves] += reward if level else 1
        numbers = machine.after[numbers[source], arm, reward]
        rows, groups = arrays.distinct_rows([numbers, *counts])
        mass = arrays.gather(flow, groups, len(rows))
        numbers, counts = numbers[rows], counts[:, rows]


def _reward_odds(
    coins: tuple[Coin, ...], arm: Array, reward: Array, counts: Array, moves: Array
) -> Array:
    if coins[0].mean is not None:
        means = [coin.mean or Fraction(0) for coin in coins]
        return np.array([[float(1 - mean), float(mean)] for mean in means])[arm, reward]
    a, b = coins[0].a, coins[0].b
    pulls, totals = counts[arm, moves], counts[len(coins) + arm, moves]
    return np.where(reward, totals + float(a), pulls - totals + float(b)) / (pulls + float(a + b))


def _size(machine: _Automaton, kept: int, last: int) -> tuple[float, float]:
    """Return the work and the states, extrapolated from the growth over the first rounds."""
    sizes: list[int] = []
    for _, mass in _laws(machine, kept, 0, min(last, _PROBED_ROUNDS)):
        sizes.append(len(mass.lo))
        if sizes[-1] > _PROBED_STATES:
            break
    t, states = len(sizes) - 1, float(sum(sizes))
    if t < last:
        if sizes[-1] >= 1.95 * sizes[-2]:
            growth = (last - t) * math.log(sizes[-1] / sizes[-2])
        else:
            degree = max(math.log(sizes[-1] / sizes[t // 2]) / math.log(t / max(t // 2, 1)), 0)
            growth = (degree + 1) * math.log(last / t)
        states *= math.exp(min(growth, 600))
    # The policy is asked once about each of its own states, in Python.
    asked = min(states, len(machine.states) * (last / max(t, 1)) ** 2)
    work = (15 + 10 * kept) * states + 400 * asked + 2e4 * last
    return plans.within_memory(work, 2000 * states / (last + 1) + 300 * asked), states


def plan_custom(
    quantity: Quantity,
    environment: Ordered,
    horizon: int,
    recommender: Recommender | None = None,
) -> plans.Computation | None:
    """Return the plan for a quantity. ``Committed`` is the recommender's arm at the horizon."""
    assert isinstance(quantity.policy, CustomPolicy)
    machine = _Automaton(quantity.policy, coins_of(environment), horizon)
    picker = quantity.recommender if isinstance(quantity, SimpleRegret) else recommender
    read = arm_symbols.read_by(quantity)
    if isinstance(environment, Instance):
        if isinstance(quantity, Regret | Reward):
            worth = environment.gaps if isinstance(quantity, Regret) else environment.means
            work, states = _size(machine, 0, horizon)
            return plans.Computation(work, states, lambda: _summed(machine, worth, horizon))
        if isinstance(quantity, SimpleRegret) and picker is Recommender.EDP and horizon:
            regret = plan_custom(Regret(quantity.policy, horizon), environment, horizon)
            return plans.combined([(Fraction(1, horizon), regret)])
    if not isinstance(quantity, SimpleRegret) and events.Committed not in read:
        picker = None
    reads_totals = picker is Recommender.EBA or read & {events.Mean, events.TopMean}
    reads_pulls = picker is not None or events.Pulls in read
    kept = 2 if reads_totals or isinstance(environment, BetaPrior) else int(reads_pulls)
    point = plans.point_of(environment, horizon)
    scope = Constants(point, arm_symbols.standard_definitions(environment.arms))
    process = Process(
        environment,
        lambda first, last: _laws(machine, kept, first, last),
        lambda _, last: _size(machine, kept, last),
        lambda _: scope,
    )
    return plan_rounds(quantity, process, horizon, recommender)


def _summed(machine: _Automaton, worth: tuple[Fraction, ...], horizon: int) -> Value:
    """Return the sum over rounds of the expected worth of the arm pulled."""
    floats, terms = np.array([float(each) for each in worth]), []
    for chain, mass in _laws(machine, 0, 0, horizon - 1):
        assert isinstance(chain, _Chain)
        underflow = len(worth) * arrays.TINY * ((chain.chance > 0) @ (floats > 0))
        each = arrays.near(chain.chance @ floats, len(worth) + 2, underflow)
        terms.append((1, arrays.sum_of_products(mass, each)))
    return plans.weighted(terms)
