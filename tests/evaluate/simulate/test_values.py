"""Simulated quantities against published values, closed forms and a plain loop."""

import math
import random
from statistics import NormalDist, fmean, stdev

import pytest
import sympy
from sympy import Eq, Rational, exp, sqrt

from bandit_theory.evaluate.point.enclose import Undefined
from bandit_theory.evaluate.simulate import simulate, simulation_work
from bandit_theory.formula.functions import Indicator
from bandit_theory.model import library
from bandit_theory.model.events import (
    Arm,
    Chance,
    Committed,
    Mean,
    Pulls,
    RewardToGo,
    Round,
    StoppingTime,
    TopMean,
)
from bandit_theory.model.instances import (
    Bernoulli,
    Beta,
    BetaPrior,
    Finite,
    Gaussian,
    Instance,
    Shuffled,
)
from bandit_theory.model.library import etc, exp3, softelim, ucb1, unif
from bandit_theory.model.notation import K, gaps, means
from bandit_theory.model.policies import CommitAfter, CustomPolicy, Recommender
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Probability,
    Regret,
    Reward,
    RewardGradient,
    ScoreGradient,
    SimpleRegret,
    SumOverRounds,
)
from bandit_theory.runtime.errors import InputError

TWO = Instance([0.6, 0.4])
THREE = Instance([0.5, 0.7, 0.2])


def assert_near(quantity, environment, expected, runs=100_000, slack=0.0):
    result = simulate(quantity, environment, runs=runs, seed=1)
    assert result.value == pytest.approx(expected, abs=4 * math.hypot(result.stderr, slack) + 1e-12)
    return result


@pytest.mark.parametrize(
    ("quantity", "environment", "expected"),
    [
        (Regret(ucb1, 50), TWO, 3.42978861775245),
        (Regret(ucb1, 200), Shuffled(TWO), 9.9817365398),
        (Regret(softelim(1), 200), TWO, 7.2086092931),
        (Regret(softelim(sqrt(8)), 50), TWO, 4.54460929005342),
        (Regret(library.thompson, 200), TWO, 5.4567732521),
        (Regret(library.thompson, 50), Instance([0.6, 0.4], Beta(4)), 2.74864126966566),
        (Regret(library.ucbv, 200), TWO, 15.9237),
        (
            Regret(ucb1, 50),
            Instance([0.6, 0.4], Finite([1, 0], [[0.6, 0.4], [0.4, 0.6]])),
            3.429788618,
        ),
        (Reward(softelim(1), 20), TWO, 12 - 1.55519724744695),
        (SimpleRegret(unif, 20), TWO, 0.03721840428308234),
        (SimpleRegret(unif, 30), THREE, 0.03784631054835174),
        (SimpleRegret(ucb1, 50, "edp"), TWO, 3.42978861775245 / 50),
        (SimpleRegret(unif, 4, "mpa"), THREE, 0.2),
        (Reward(etc(10.5), 200), Instance([0.6, 0.4], Gaussian()), 106.320057112327),
        (CommitRegret(library.unif_eba, 100, 0.75), Instance([0.7, 0.3]), 0.188629582636712),
        (CommitRegret(library.sec1(), 200, 0.75), Instance([0.8, 0.5, 0.2]), 0.2687832362304),
        (CommitRegret(library.sc_ucb, 100, 0.75), Instance([0.7, 0.3]), 0.2832907450076),
        (RewardGradient(softelim(1), 20), TWO, -0.432357378259288),
    ],
    ids=lambda value: str(value)[:40],
)
def test_reference_values(quantity, environment, expected):
    result = assert_near(quantity, environment, expected)
    assert result.lower <= expected <= result.upper


@pytest.mark.parametrize(
    ("environment", "printed", "error"), [(Shuffled(TWO), 3.89, 0.07), (BetaPrior(2), 2.26, 0.04)]
)
def test_gittins_has_the_regret_that_boutilier_et_al_print(environment, printed, error):
    assert_near(Regret(library.gittins, 200), environment, printed, runs=20_000, slack=error / 2)


def test_finite_rewards_follow_their_arms_through_a_shuffle():
    law = Finite([0, 0.25, 1], [[0.5, 0, 0.5], [0, 1, 0], [0.2, 0.4, 0.4]])
    shuffled = Shuffled(Instance(law.means, law))
    for policy in unif, RoundRobin():
        assert_near(Probability(policy, 3, Eq(Mean(2), Rational(1, 4))), shuffled, 1, runs=99)
        assert_near(Probability(policy, 3, Eq(Mean(3), Rational(1, 4))), shuffled, 0.4, runs=9999)


class RoundRobin(CustomPolicy):
    def start(self, arms, horizon):
        return 0, arms

    def choose(self, state):
        return state[0] % state[1]

    def update(self, state, arm, reward):
        return state[0] + 1, state[1]


def plain_regret(weights, environment, horizon, generator):
    """One run, with no vector, no formula and no cache."""
    arms = environment.arms
    mus = getattr(environment, "means", None) or [generator.random() for _ in range(arms)]
    mus, pulls, totals, weighted = [float(mu) for mu in mus], [0] * arms, [0] * arms, [0] * arms
    for t in range(horizon):
        chances = weights(t, pulls, totals, weighted)
        (arm,) = generator.choices(range(arms), chances)
        reward = {
            Bernoulli: lambda mu: generator.random() < mu,
            Gaussian: lambda mu: generator.gauss(mu, 1),
            Beta: lambda mu: generator.betavariate(4 * mu, 4 - 4 * mu),
        }[type(environment.rewards)](mus[arm])
        pulls[arm] += 1
        totals[arm] += reward
        weighted[arm] += reward * sum(chances) / chances[arm]
    return sum(count * (max(mus) - mu) for count, mu in zip(pulls, mus, strict=True))


def plain_ucb_poly(t, pulls, totals, _):
    if t < len(pulls):
        return [arm == t for arm in range(len(pulls))]
    indices = [s / n + math.sqrt(2 * t**0.1 / n) for n, s in zip(pulls, totals, strict=True)]
    return [index == max(indices) for index in indices]


def plain_softelim(t, pulls, totals, _):
    if t < len(pulls):
        return [arm == t for arm in range(len(pulls))]
    top = max(s / n for n, s in zip(pulls, totals, strict=True))
    return [math.exp(-8 * (top - s / n) ** 2 * n) for n, s in zip(pulls, totals, strict=True)]


def plain_exp3(t, pulls, _, weighted):
    weights = [math.exp(0.5 * s / len(pulls)) for s in weighted]
    return [0.5 * weight / sum(weights) + 0.5 / len(pulls) for weight in weights]


@pytest.mark.parametrize(
    "environment",
    [
        Instance([0.3, 0.8], Gaussian()),
        Instance([0.1, 0.9, 0.5], Beta(4)),
        Instance([0.2, 0.2, 0.9, 0.4, 0.0]),
        BetaPrior(4),
    ],
    ids=["gaussian", "beta", "five arms", "prior"],
)
@pytest.mark.parametrize(
    ("policy", "plain"),
    [
        (library.ucb_poly(0.1), plain_ucb_poly),
        (softelim(0.5), plain_softelim),
        (exp3(0.5), plain_exp3),
    ],
    ids=["ucb_poly", "softelim", "exp3"],
)
def test_routines_agree_with_a_plain_loop(policy, plain, environment):
    generator = random.Random(0)
    regrets = [plain_regret(plain, environment, 20, generator) for _ in range(1500)]
    slack = stdev(regrets) / math.sqrt(len(regrets))
    assert_near(Regret(policy, 20), environment, fmean(regrets), runs=20_000, slack=slack)


@pytest.mark.parametrize(("baseline", "spread"), [("none", 898), ("opt", 48), ("self", 46)])
def test_each_baseline_keeps_the_gradient_and_has_its_own_variance(baseline, spread):
    quantity = ScoreGradient(softelim(1), 200, baseline=baseline)
    result = assert_near(quantity, Shuffled(TWO), -6.9859350375, runs=50_000)
    assert result.stderr * math.sqrt(result.runs) == pytest.approx(spread, rel=0.06)
    assert result.asymptotic


def test_a_baseline_may_read_the_rewards_to_come_but_not_the_pull():
    def gradient(baseline):
        return ScoreGradient(softelim(1), 10, baseline=baseline)

    assert_near(gradient(RewardToGo(1) + Pulls(2)), TWO, -0.152084811958232)
    cheat = simulate(gradient(Indicator(Eq(Arm(), 1))), TWO, runs=100_000, seed=0, alpha=1e-9)
    assert cheat.lower > -0.152084811958232


def test_exp3s_full_score_has_the_sign_that_holding_its_statistic_fixed_gets_wrong():
    policy = exp3(0.25)
    (w,) = policy.values
    fixed = sympy.log(policy.probability).diff(w)
    full = ScoreGradient(policy, 200, baseline="self")
    assert_near(full, TWO, -1.28, slack=0.04)
    assert_near(ScoreGradient(policy, 200, baseline="self", score=fixed), TWO, 4.04, slack=0.06)


def test_events_speak_of_arms_by_label_and_of_the_state_before_the_pull():
    assert_near(Probability(unif, 9, Eq(Arm(), 1), at=2), THREE, 1, runs=10)
    assert_near(Expectation(unif, 9, Pulls(1) + 10 * Round(), at=2), THREE, 20, runs=10)
    assert_near(Expectation(unif, 9, Mean(2)), Shuffled(THREE), 0.5)
    assert_near(Expectation(unif, 3, means[1]), BetaPrior(3), 0.75)
    assert_near(Expectation(unif, 2, TopMean()), TWO, 1 - 0.4 * 0.6)


def test_an_event_on_its_boundary_is_decided_as_with_fractions():
    event = Mean(1) >= means[1] - gaps[2] / 2 - Rational(1, 10) - Rational(1, 10)  # 3/10
    tail = 1 - sum(math.comb(10, k) * 0.6**k * 0.4 ** (10 - k) for k in range(3))
    assert_near(Probability(unif, 20, event), TWO, tail)


def test_a_condition_keeps_only_the_runs_that_meet_it():
    given = Probability(unif, 2, Eq(Mean(1), 1), given=Eq(TopMean(), 1))
    assert assert_near(given, TWO, 0.6 / 0.76).runs == pytest.approx(76_000, rel=0.01)
    never = simulate(Probability(unif, 2, Mean(1) > 0, given=Pulls(1) > 1), TWO, runs=99, seed=0)
    assert (never.runs, never.lower, never.upper) == (0, 0, 1)


@pytest.mark.parametrize("policy", [softelim(1), ucb1], ids=str)
@pytest.mark.parametrize("environment", [THREE, BetaPrior(5)], ids=["three", "prior"])
def test_the_gaps_summed_over_rounds_are_the_regret(policy, environment):
    j = sympy.Symbol("j")
    regret = simulate(Regret(policy, 30), environment, runs=10_000, seed=1)
    for gap in gaps[Arm()], sympy.Sum(Chance(j) * gaps[j], (j, 2, K)):
        total = SumOverRounds(policy, 30, gap)
        assert_near(total, environment, regret.value, runs=10_000, slack=regret.stderr)


def test_the_mean_of_an_unpulled_arm_is_undefined_unless_it_is_guarded():
    with pytest.raises(Undefined):
        simulate(SumOverRounds(unif, 4, exp(Mean(2))), TWO, runs=10, seed=0)
    assert_near(SumOverRounds(unif, 4, Mean(2) * Indicator(Pulls(2) > 0)), TWO, 0.8)
    assert_near(SumOverRounds(unif, 4, Mean(2), first=3), TWO, 0.8)


def test_committing_after_round_robin_is_explore_then_commit():
    policy, instance = CommitAfter(unif, Recommender.EBA, 20), Instance([0.6, 0.4], Gaussian())
    wrong = NormalDist().cdf(-0.2 * math.sqrt(5))
    assert_near(Reward(policy, 200), instance, 106.215024771666)
    assert_near(Probability(policy, 200, Eq(Committed(), 2)), instance, wrong)
    assert_near(Expectation(policy, 200, StoppingTime()), instance, 20, runs=10)
    reg = (0.75 * 2 + 0.25 * 0.6 * 20 + 180 * 0.2 * wrong) / 200
    assert_near(CommitRegret(policy, 200, 0.75), instance, reg)


class StayOnWin(CustomPolicy):
    def start(self, arms, horizon):
        return None

    def choose(self, state):
        return [0.5, 0.5] if state is None else state

    def update(self, state, arm, reward):
        return arm if reward else 1 - arm


def test_a_python_policy_follows_its_markov_chain():
    on_worse, regret = 0.5, 0.0
    for _ in range(10):
        regret += 0.2 * on_worse
        on_worse = 0.4 * on_worse + 0.4 * (1 - on_worse)
    assert_near(Regret(StayOnWin(), 10), TWO, regret, runs=10_000)
    assert_near(Expectation(StayOnWin(), 10, Chance(2), at=1), TWO, 0.5, runs=10)
    with pytest.raises(InputError, match="3 probabilities"):
        simulate(Regret(StayOnWin(), 10), THREE, runs=1, seed=0)


def test_what_cannot_be_simulated_has_no_work():
    assert simulation_work(CommitRegret(ucb1, 10, 0.5), TWO) is None
    assert simulation_work(ScoreGradient(ucb1, 10), TWO) is None
    assert simulation_work(SumOverRounds(etc(2), 10, Pulls(1)), TWO) is None
