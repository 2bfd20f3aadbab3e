"""The Bayes-optimal policy's regret, by backward induction over pulls and totals.

Costs are weighted by each history's prior probability rather than divided by it. So only sums,
products and minima of non-negative numbers occur, and a count of roundings bounds the error.
The priors treat all arms alike, so one block of totals serves every order of its pulls.
"""

import math
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from fractions import Fraction
from functools import lru_cache, reduce

import numpy as np

from bandit_theory.evaluate.exact import arrays, plans
from bandit_theory.evaluate.exact.arrays import Array
from bandit_theory.evaluate.exact.distributions import FAINT, expected_best_mean
from bandit_theory.evaluate.point.enclose import Undefined, Value, enclose
from bandit_theory.model import state
from bandit_theory.model.instances import Bernoulli, BetaPrior, Environment, Instance, Shuffled
from bandit_theory.model.policies import CommitAfter
from bandit_theory.model.quantities import CommitRegret, Payoff, Quantity, Reward, SimpleRegret

_MOST_AXES = 24
_MOST_COUNTED = 1e10


@dataclass(frozen=True)
class _Game:
    """A pull costs a·gap + b·best mean. A commitment costs the gap, once for each round left."""

    a: Value
    b: Value
    pulls: int
    rounds: int
    may_stop: bool = False


def plan_optimal(quantity: Quantity, environment: Environment) -> plans.Computation | None:
    """Return the plan for the best value of a quantity that any policy reaches.

    The recommendation is optimal too, whichever recommender the quantity names.
    """
    if not isinstance(quantity, Payoff):
        return None
    base = environment.instance if isinstance(environment, Shuffled) else environment
    best = expected_best_mean(base)
    if best is None or not isinstance(base.rewards, Bernoulli):
        return None
    point, policy = plans.point_of(base), quantity.policy
    horizon = pulls = plans.count(quantity.horizon, point, "the horizon")
    point[state.horizon] = Fraction(horizon)
    if isinstance(policy, CommitAfter):
        pulls = min(plans.count(policy.pulls, point, "the number of pulls"), horizon)
    zero, one, scale, offset = Fraction(0), Fraction(1), Fraction(1), Fraction(0)
    if isinstance(quantity, SimpleRegret):
        game = _Game(zero, zero, pulls, pulls + 1)
    elif isinstance(quantity, CommitRegret):
        gamma, scale = enclose(quantity.gamma, point), Fraction(1, max(horizon, 1))
        if not (horizon and gamma >= 0 and gamma <= 1):
            raise Undefined("the least Reg needs a positive horizon, and gamma from 0 to 1")
        may_stop = not isinstance(policy, CommitAfter)
        game = _Game(gamma, enclose(1 - quantity.gamma, point), pulls, horizon, may_stop)
    else:
        game = _Game(one, zero, pulls, horizon)
    if isinstance(environment, BetaPrior):
        # The induction measures gaps from 1, since the best mean is not known.
        charged = 1 if isinstance(quantity, SimpleRegret) else horizon
        offset = (best - 1) * charged * scale
    if isinstance(quantity, Reward):
        scale, offset = -scale, horizon * best - offset
    if isinstance(environment, Instance):
        # A policy that knows the instance pays only for the pulls that it is made to take.
        return plans.known(
            plans.weighted([(game.b, scale * best * pulls * (not game.may_stop)), (1, offset)])
        )
    return plans.Computation(
        *_size(environment, pulls),
        lambda: plans.weighted([(scale, _least_cost(environment, game)), (1, offset)]),
    )


def _size(prior: Shuffled | BetaPrior, pulls: int) -> tuple[float, float]:
    axes = min(prior.arms, pulls + 1)
    if axes > _MOST_AXES:
        return 1e30, 1e30
    kinds = len(set(prior.instance.means)) if isinstance(prior, Shuffled) else 2
    orders = math.factorial(axes)
    blocks = float(min(2 * math.comb(pulls + axes, axes) // orders + pulls, 10**100))
    states = float(min(math.comb(pulls + 2 * axes, 2 * axes) // orders, 10**100)) + blocks
    # Those quotients are too small where many arms have the same pulls.
    if axes > 2 and states < _MOST_COUNTED:
        blocks, states = _count(axes, pulls, 0), _count(axes, pulls, 1)
    core = float(kinds) ** axes
    work = axes * (states / 3 + blocks * (1500 + core)) + 200 * core + 3e4
    return plans.within_memory(work, 40 * axes * states / (pulls + 1) + 24 * axes * core), states


@lru_cache(maxsize=256)
def _count(axes: int, pulls: int, power: int) -> float:
    """Sum a power of each block's size, over the falling sequences of at most so many pulls."""
    ways = np.zeros((axes + 1, pulls + 1))
    ways[0, 0] = 1
    for n in range(1, pulls + 1):
        for used in range(axes):
            ways[used + 1, n:] += (n + 1) ** power * ways[used, :-n]
    return float(ways.sum())


def _partitions(total: int, parts: int, most: int) -> Iterator[tuple[int, ...]]:
    """Yield the falling sequences with that sum."""
    if parts == 1:
        yield (total,)
        return
    for first in range(-(-total // parts), min(total, most) + 1):
        for rest in _partitions(total - first, parts - 1, first):
            yield (first, *rest)


def _shuffled(prior: Shuffled, axes: int, pulls: int) -> tuple[Array, Array, Array, float]:
    """Return the likelihoods by [pulls, kind, total], then the prior's weights by each axis's kind.

    The weights come times each axis's gap, and then times the best mean. Last is a bound on the
    smallest factor that one reward adds.
    """
    stock, arms = Counter(prior.instance.means), prior.arms
    kinds, best = list(stock), max(stock)
    weights = np.zeros([len(kinds)] * axes)
    for drawn in np.ndindex(weights.shape):
        ways = math.prod(math.perm(stock[kinds[kind]], n) for kind, n in Counter(drawn).items())
        weights[drawn] = ways / math.perm(arms, axes)
    wins, losses = (np.array([float(abs(y - mean)) for mean in kinds])[:, None] for y in (0, 1))
    table = np.zeros((pulls + 1, len(kinds), pulls + 1))
    table[0, :, 0] = 1
    for n in range(pulls):
        table[n + 1, :, :1], table[n + 1, :, 1:] = table[n, :, :1] * losses, table[n, :, :-1] * wins
    gaps = np.array([float(best - mean) for mean in kinds])
    by_axis = np.array([weights * each for each in np.ix_(*[gaps] * axes)])
    factors = [abs(y - mean) for mean in kinds for y in (0, 1, best)]
    return table, by_axis, weights * float(best), float(min(each for each in factors if each))


def _beta(prior: BetaPrior, axes: int, pulls: int) -> tuple[Array, Array, Array, float]:
    """Return the same for a beta prior. An arm of the second kind is weighted by 1 − its mean."""
    wins, losses, both = (
        np.array([float(start + k) for k in range(pulls + 2)])
        for start in (prior.a, prior.b, prior.a + prior.b)
    )
    marginal = np.zeros((pulls + 2, pulls + 2))
    marginal[0, 0] = 1
    for n in range(pulls + 1):
        marginal[n + 1, : n + 1] = marginal[n, : n + 1] * losses[n::-1] / both[n]
        marginal[n + 1, n + 1] = marginal[n, n] * wins[n] / both[n]
    by_axis, plain = np.zeros((axes, *[2] * axes)), np.zeros([2] * axes)
    plain.flat[0] = 1
    for axis in range(axes):
        by_axis[(axis, *(int(other == axis) for other in range(axes)))] = 1
    return np.stack([marginal[:-1], marginal[1:]], axis=1), by_axis, plain, 0.0


def _contract(cores: Array, table: Array, pulls: tuple[int, ...]) -> Array:
    """Return each core's sum over the kinds, by [core, each axis's total]."""
    result, done = cores, 1
    for n in reversed(pulls):
        factors = table[n, :, : n + 1]
        rows = result.reshape(-1, len(factors), done)
        result = rows[:, :, 0] @ factors if done == 1 else factors.T @ rows
        done *= n + 1
    return result.reshape(len(cores), *(n + 1 for n in pulls))


def _least_cost(prior: Shuffled | BetaPrior, game: _Game) -> Value:
    axes = min(prior.arms, game.pulls + 1)
    if isinstance(prior, Shuffled):
        table, gaps, best, least = _shuffled(prior, axes, game.pulls)
    else:
        table, gaps, best, least = _beta(prior, axes, game.pulls)
    costs = float(game.a) * gaps + float(game.b) * best
    later: dict[tuple[int, ...], Array] = {}
    for t in range(game.pulls, -1, -1):
        values = {}
        for pulls in _partitions(t, axes, t):
            options = []
            if t == game.pulls or game.may_stop:
                options.append(_contract(gaps, table, pulls).min(axis=0) * float(game.rounds - t))
            for axis, cost in enumerate(_contract(costs, table, pulls) if t < game.pulls else ()):
                twin = pulls.index(pulls[axis])
                after = later[(*pulls[:twin], pulls[twin] + 1, *pulls[twin + 1 :])]
                after, lead = after.swapaxes(twin, axis), (slice(None),) * axis
                cost += after[(*lead, slice(1, None))]
                cost += after[(*lead, slice(None, -1))]
                options.append(cost)
            values[pulls] = reduce(np.minimum, options)
        later = values
    roundings = 3 * game.pulls + axes * (table.shape[1] + 4) + 8
    safe = least > 0 and (game.pulls + 1) * math.log(least) > math.log(FAINT) / 2
    underflow = 0 if safe else 2.0 ** min(game.pulls + 100 - 1020, 1000) * game.rounds
    return arrays.to_value(arrays.near(later[(0,) * axes].item(), roundings, underflow))
