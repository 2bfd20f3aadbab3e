"""The derivative of a softmax policy's reward, and the score-function expression for it."""

from fractions import Fraction
from itertools import product

import numpy as np
import sympy

from bandit_theory.evaluate.exact import arm_symbols, arrays, reachable_states
from bandit_theory.evaluate.exact.arrays import Array, Ball, sum_of_products, times
from bandit_theory.evaluate.exact.distributions import Coin, coins_of, likelihood, supports_of
from bandit_theory.evaluate.exact.plans import Computation, weighted, within_memory
from bandit_theory.evaluate.exact.rounds import Process, formula_process
from bandit_theory.evaluate.exact.rules import ChoiceRule
from bandit_theory.evaluate.point.enclose import Value
from bandit_theory.model import events
from bandit_theory.model.instances import Instance, Ordered
from bandit_theory.model.quantities import RewardGradient, ScoreGradient


def plan_gradient(
    quantity: RewardGradient | ScoreGradient,
    rule: ChoiceRule,
    environment: Ordered,
    horizon: int,
) -> Computation | None:
    process, coins = formula_process(rule, environment, horizon), coins_of(environment)
    if isinstance(quantity, RewardGradient):
        work, states = process.size(horizon, horizon)
        return Computation(work, states, lambda: _reward_gradient(process, horizon))
    work, states = process.size(0, horizon)
    baseline = quantity.baseline
    if baseline == "none":
        return Computation(2 * work, states, lambda: _scored_rewards(rule, coins, horizon))
    if not isinstance(environment, Instance):
        return None
    if baseline == "self":
        size = reachable_states.layer_size(rule, supports_of(coins), horizon)
        pairs = min(size**2, float(4 * rule.arms**2 - 2 * rule.arms) ** min(horizon, 100))
        work, states = within_memory(work + 40 * pairs, 60 * pairs), states + pairs
    else:
        baseline = events.RewardToGo(1) if baseline == "opt" else baseline
        readable = arm_symbols.OF_A_ROUND | {events.RewardToGo}
        if isinstance(baseline, str) or arm_symbols.observed(baseline) - readable:
            return None
        work *= 1 + min(horizon, 5) ** min(len(baseline.atoms(events.RewardToGo)), rule.arms)

    def compute() -> Value:
        if isinstance(baseline, str):
            subtracted = _scored_twin(rule, coins, horizon)
        else:
            subtracted = _scored_baseline(rule, process, baseline, horizon)
        return weighted([(1, _scored_rewards(rule, coins, horizon)), (-1, subtracted)])

    return Computation(2 * work, states, compute)


def _reward_gradient(process: Process, horizon: int) -> Value:
    """Differentiate the law of the last state."""
    layer, coins = process.law(horizon)[0], coins_of(process.environment)
    assert isinstance(layer, reachable_states.Layer) and layer.slope is not None
    odds = likelihood(coins, layer.pulls, layer.totals, horizon)
    if coins[0].mean is None:
        return sum_of_products(layer.slope, odds, arrays.whole(layer.totals.sum(axis=0)))
    # The derivatives of the masses add up to zero, so gaps serve for means, and cancel less.
    means = [coin.mean or Fraction(0) for coin in coins]
    return weighted(
        (mean - max(means), sum_of_products(layer.slope, odds, arrays.whole(pulls)))
        for mean, pulls in zip(means, layer.pulls, strict=True)
    )


def _scored_rewards(rule: ChoiceRule, coins: tuple[Coin, ...], horizon: int) -> Value:
    """Return the sum over rounds of E[reward · the scores up to that round]."""
    terms = []
    for layer in reachable_states.sweep(rule, supports_of(coins), horizon - 1):
        odds = likelihood(coins, layer.pulls, layer.totals, layer.t)
        for arm, coin in enumerate(coins):
            wins = coin.chance(1, layer.pulls[arm], layer.totals[arm])
            terms.append((1, sum_of_products(layer.sloped(arm), odds, wins)))
    return weighted(terms)


def _scored_baseline(
    rule: ChoiceRule, process: Process, baseline: sympy.Expr, horizon: int
) -> Value:
    """Return the sum over rounds of E[score · baseline].

    The rewards to go are independent of the history and of the arm pulled, so they are binomial.
    """
    assert isinstance(process.environment, Instance)
    coins, labels, terms = coins_of(process.environment), process.environment.labels, []
    for layer, mass in process.laws(0, horizon - 1):
        assert isinstance(layer, reachable_states.Layer)
        if rule.forced(layer.t):
            continue
        left = horizon - layer.t
        for label, arm in enumerate(labels, start=1):
            formula = arm_symbols.for_run(baseline, labels, label)
            read = [j for j in labels if formula.has(arm_symbols.of(arm_symbols.reward_to_go, j))]
            more, weight = layer.chance_columns, times(mass, layer.pushes[arm])
            for axis, j in enumerate(read, start=1):
                totals = np.arange(left + 1).reshape(-1, *[1] * axis)
                more[arm_symbols.of(arm_symbols.reward_to_go, j)] = arrays.whole(totals)
                odds = coins[j].table(left)[left, totals]
                weight = times(weight, arrays.near(odds, 2 * left, left * arrays.TINY))
            terms.append(
                (1, sum_of_products(weight, layer.frame(process.scope(None), more).value(formula)))
            )
    return weighted(terms)


def _scored_twin(rule: ChoiceRule, coins: tuple[Coin, ...], horizon: int) -> Value:
    """Return the sum over rounds of E[a second run's reward · the first run's scores so far].

    Both runs read one table of rewards, so the law is that of the pair of their states.
    """
    supports = supports_of(coins)
    layer, terms = reachable_states.first_layer(rule), []
    mine = theirs = np.zeros(1, dtype=np.int64)
    mass, scored = arrays.exactly([1]), arrays.exactly([0])
    for t in range(horizon):
        flows = {}
        for arm, other in product(range(rule.arms), repeat=2):
            if rule.forced(t) and not arm == other == t:
                continue
            chance, push = (arrays.take(each[arm], mine) for each in (layer.chances, layer.pushes))
            twin = arrays.take(layer.chances[other], theirs)
            grown = arrays.add(times(scored, chance), times(mass, push))
            flows[arm, other] = times(times(mass, chance), twin), times(grown, twin)
            terms.append((coins[other].mean or 0, sum_of_products(flows[arm, other][1])))
        if t + 1 == horizon:
            break
        following, moves = reachable_states.advance(layer, supports)
        after = np.full((rule.arms, 2, layer.size), -1)
        after[moves.arms, moves.rewards, moves.sources] = moves.targets
        mine, theirs, mass, scored = _move_pairs(flows, after, mine, theirs, coins)
        layer = following
    return weighted(terms)


def _move_pairs(
    flows: dict[tuple[int, int], tuple[Ball, Ball]],
    after: Array,
    mine: Array,
    theirs: Array,
    coins: tuple[Coin, ...],
) -> tuple[Array, Array, Ball, Ball]:
    ends, masses, scores = [], [], []
    for (arm, other), (mass, scored) in flows.items():
        for y, z in product(coins[arm].rewards, coins[other].rewards):
            if arm == other and y != z:
                continue
            odds = coins[arm].chance(y, None, None)
            if arm != other:
                odds = times(odds, coins[other].chance(z, None, None))
            ends.append((after[arm, y, mine], after[other, z, theirs]))
            masses.append(times(mass, odds))
            scores.append(times(scored, odds))
    mine, theirs = np.concatenate(ends, axis=1)
    first, groups = arrays.distinct_rows([mine, theirs])
    mass, scored = (
        arrays.gather(arrays.join(each), groups, len(first), len(ends)) for each in (masses, scores)
    )
    return mine[first], theirs[first], mass, scored
