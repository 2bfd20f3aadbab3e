"""The choice of an exact method, from the form of the policy, the quantity and the environment."""

import math
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, replace
from fractions import Fraction
from functools import partial

import sympy
from sympy.utilities.iterables import multiset_permutations

from bandit_theory.evaluate.exact import arm_symbols, rules
from bandit_theory.evaluate.exact.binomials import expected_best_mean
from bandit_theory.evaluate.exact.custom import plan_custom
from bandit_theory.evaluate.exact.elimination import plan_elimination
from bandit_theory.evaluate.exact.gradients import plan_gradient
from bandit_theory.evaluate.exact.optimal import plan_optimal
from bandit_theory.evaluate.exact.phases import phases_of
from bandit_theory.evaluate.exact.plans import (
    Computation,
    combined,
    count,
    known,
    point_of,
    weighted,
)
from bandit_theory.evaluate.exact.round_robin import is_round_robin, plan_round_robin
from bandit_theory.evaluate.exact.rounds import formula_process, plan_rounds
from bandit_theory.evaluate.point.enclose import Undefined, Unresolved, Value, as_arb, enclose
from bandit_theory.evaluate.point.rounding import replaced
from bandit_theory.formula.families import Member
from bandit_theory.formula.functions import Indicator
from bandit_theory.model import events, state
from bandit_theory.model.instances import (
    Bernoulli,
    Beta,
    BetaPrior,
    Environment,
    Finite,
    Instance,
    Shuffled,
)
from bandit_theory.model.library import unif
from bandit_theory.model.notation import best_mean, min_gap
from bandit_theory.model.policies import (
    BayesOptimal,
    CommitAfter,
    CustomPolicy,
    EliminationPolicy,
    IndexPolicy,
    Policy,
    Recommender,
    SoftmaxPolicy,
)
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Quantity,
    Regret,
    Reward,
    RewardGradient,
    ScoreGradient,
    SimpleRegret,
    SumOverRounds,
)

_MOST_ORDERS = 720


def plan(quantity: Quantity, environment: Environment) -> Computation | None:
    """Return the cheapest way to a quantity, or None if there is none."""
    joint = _restricted(quantity, environment)
    if joint is None or not isinstance(quantity, Expectation) or quantity.given is None:
        return joint
    event = replace(quantity, value=Indicator(quantity.given), given=None)
    chance = _restricted(event, environment)
    if chance is None:
        return None

    def compute() -> Value:
        below = chance.compute()
        if below == 0:
            raise Undefined(f"the condition {quantity.given} never occurs")
        if not below > 0:
            raise Unresolved(f"the condition {quantity.given} is too rare for floats")
        inverse = 1 / below if isinstance(below, Fraction) else 1 / as_arb(below)
        return weighted([(joint.compute(), inverse)])

    return Computation(joint.work + chance.work, joint.states, compute)


def _restricted(quantity: Quantity, environment: Environment) -> Computation | None:
    """Return the plan for a quantity, with E[value; condition] in place of a conditional."""
    policy = quantity.policy
    if isinstance(policy.explore if isinstance(policy, CommitAfter) else policy, BayesOptimal):
        return plan_optimal(quantity, environment)
    if not isinstance(environment, Shuffled):
        return _ordered(quantity, environment)
    instance = environment.instance
    if _ignores_order(quantity, instance):
        return _ordered(quantity, instance)
    # Arms with one mean differ only in their labels, which only events can see.
    labelled = isinstance(quantity, Expectation | SumOverRounds | ScoreGradient)
    kinds = [
        arm if labelled else instance.means.index(mean) for arm, mean in enumerate(instance.means)
    ]
    orders = math.factorial(instance.arms) // math.prod(
        map(math.factorial, Counter(kinds).values())
    )
    if orders > _MOST_ORDERS or isinstance(instance.rewards, Finite):
        return None
    return combined(
        (Fraction(1, orders), _ordered(quantity, _Reordered(instance, order)))
        for order in multiset_permutations(kinds)
    )


@dataclass(frozen=True, init=False)
class _Reordered(Instance):
    """An instance in another order, whose arms keep their labels."""

    places: tuple[int, ...]

    def __init__(self, instance: Instance, order: list[int]) -> None:
        """``order`` has, for each new position, an old one with the same mean."""
        super().__init__((instance.means[arm] for arm in order), instance.rewards)
        free, places = list(range(instance.arms)), []
        for arm in instance.labels:
            alike = (place for place in free if self.means[place] == instance.means[arm])
            places.append(order.index(arm) if len(set(order)) == len(order) else next(alike))
            free.remove(places[-1])
        object.__setattr__(self, "places", tuple(places))

    @property
    def labels(self) -> tuple[int, ...]:
        return self.places


def _ignores_order(quantity: Quantity, instance: Instance) -> bool:
    policy = quantity.policy
    if not isinstance(quantity, Regret | Reward | SimpleRegret | RewardGradient):
        return False
    if isinstance(policy, SoftmaxPolicy) or (
        isinstance(policy, IndexPolicy) and policy.ties == "random"
    ):
        horizon = count(quantity.horizon, point_of(instance), "the horizon")
        return not policy.each_arm_once or horizon >= instance.arms
    return False


def _ordered(quantity: Quantity, environment: Instance | BetaPrior) -> Computation | None:
    point = point_of(environment)
    if isinstance(environment, BetaPrior) and quantity.free_symbols & {best_mean, min_gap}:
        return None
    arm_symbols.require_closed(quantity, point)
    policy, horizon = quantity.policy, count(quantity.horizon, point, "the horizon")
    point[state.horizon] = Fraction(horizon)
    if isinstance(quantity, CommitRegret) and horizon == 0:
        raise Undefined("Reg divides by the horizon, which is 0")
    if isinstance(policy, CommitAfter):
        made = count(policy.pulls, point, "the number of pulls before the commitment")
        return _commit_after(
            quantity, environment, horizon, policy.explore, policy.recommender, made
        )
    if isinstance(policy, EliminationPolicy):
        return _eliminating(quantity, policy, environment, horizon)
    return _exploring(quantity, environment, horizon)


def _exploring(
    quantity: Quantity,
    environment: Instance | BetaPrior,
    horizon: int,
    recommender: Recommender | None = None,
) -> Computation | None:
    """Return the plan for a policy that pulls until the horizon."""
    policy, point = quantity.policy, point_of(environment, horizon)
    if is_round_robin(policy) and isinstance(environment, Instance):
        found = plan_round_robin(quantity, environment, horizon, recommender)
        if found is not None:
            return found
    # A policy that rounds its rewards acts on every law in [0, 1] as it does on Bernoulli arms.
    rounded = getattr(policy, "rounds_rewards", False) and isinstance(quantity, Regret | Reward)
    if not isinstance(environment.rewards, Bernoulli | Beta | Finite if rounded else Bernoulli):
        return None
    if isinstance(policy, CustomPolicy):
        return plan_custom(quantity, environment, horizon, recommender)
    if not isinstance(policy, IndexPolicy | SoftmaxPolicy) or not rules.is_supported(policy):
        return None
    if isinstance(environment, BetaPrior) and _is_told_the_instance(rules.formulas_of(policy)):
        return None
    if isinstance(quantity, RewardGradient | ScoreGradient):
        if not isinstance(policy, SoftmaxPolicy):
            return None
        score = getattr(quantity, "score", None)
        rule = rules.ChoiceRule.of(policy, environment.arms, point, quantity.parameter, score)
        return plan_gradient(quantity, rule, environment, horizon)
    process = formula_process(
        rules.ChoiceRule.of(policy, environment.arms, point), environment, horizon
    )
    return plan_rounds(quantity, process, horizon, recommender)


def _is_told_the_instance(formulas: Iterable[sympy.Expr]) -> bool:
    return any(formula.has(best_mean, min_gap, Member) for formula in formulas)


def _commit_after(
    quantity: Quantity,
    environment: Instance | BetaPrior,
    horizon: int,
    explore: Policy,
    recommender: Recommender,
    wanted: int,
    phase: int | None = None,
) -> Computation | None:
    """Return the plan for making the pulls wanted and committing, if the horizon allows.

    The policy that explores takes the length of the exploration for its horizon.
    """
    made = min(wanted, horizon)
    if isinstance(quantity, Expectation):
        if quantity.at is not None:
            return None
        ending = {state.horizon: horizon, events.StoppingTime(): made}
        ending |= {} if phase is None else {events.StoppingPhase(): phase}
        ending |= {events.Committed(): 0} if wanted > horizon else {}
        rule = {word: sympy.Integer(number) for word, number in ending.items()}
        value, given = (
            x if x is None else replaced(x, rule) for x in (quantity.value, quantity.given)
        )
        return _exploring(
            Expectation(explore, made, value, None, given), environment, made, recommender
        )
    best = expected_best_mean(environment)
    if best is None or not isinstance(quantity, Regret | Reward | SimpleRegret | CommitRegret):
        return None
    # Each is a·R_N + b·r_N + c·best mean.
    weights: tuple[Value | int, ...] = (1, horizon - made, 0)
    if isinstance(quantity, Reward):
        weights = (-1, made - horizon, horizon)
    elif isinstance(quantity, SimpleRegret):
        weights = (0, int(wanted <= horizon), 0)
    elif isinstance(quantity, CommitRegret):
        gamma = enclose(quantity.gamma, point_of(environment, horizon))
        explored = Fraction(made, horizon)
        cost = weighted([(1, explored), (gamma, -explored)])
        weights = (weighted([(gamma, Fraction(1, horizon))]), 1 - explored, cost)
    parts = (Regret(explore, made), SimpleRegret(explore, made, recommender))
    terms = [
        (weight, _exploring(part, environment, made))
        for weight, part in zip(weights, parts, strict=False)
        if not weight == 0  # noqa: SIM201
    ]
    return combined([*terms, (weights[2], known(best))])


def _eliminating(
    quantity: Quantity, policy: EliminationPolicy, environment: Instance | BetaPrior, horizon: int
) -> Computation | None:
    if (policy.deviation, policy.threshold, policy.last_phase) != (0, 0, policy.first_phase):
        if not isinstance(environment, Instance) or not isinstance(environment.rewards, Bernoulli):
            return None
        return plan_elimination(quantity, phases_of(policy, environment, horizon))
    # One phase that drops no arm is round robin, and then the best mean.
    formula = replaced(policy.target, policy.values)
    if isinstance(environment, BetaPrior) and _is_told_the_instance([formula]):
        return None
    point = point_of(environment, horizon)
    point[state.phase] = Fraction(policy.first_phase)
    fewer = count(sympy.floor(formula, evaluate=False), point, "the target")
    share = weighted([(1, enclose(formula, point)), (-1, fewer)])
    targets = [(weighted([(1, 1), (-1, share)]), fewer), (share, fewer + 1)]
    first, arms = policy.first_phase, environment.arms
    commit = partial(_commit_after, quantity, environment, horizon, unif, Recommender.EBA)
    return combined(
        (weight, commit(arms * pulls, first))
        for weight, pulls in targets
        if not weight == 0  # noqa: SIM201
    )
