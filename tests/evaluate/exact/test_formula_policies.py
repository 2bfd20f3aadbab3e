"""Index and softmax policies, against reference values and a plain enumeration of histories."""

import math
from fractions import Fraction
from functools import cache
from itertools import permutations, product

import pytest
import sympy
from sympy import Eq, Rational, sqrt

from bandit_theory.evaluate.exact import exact, exact_curve, exact_work
from bandit_theory.evaluate.point.enclose import Undefined, bounds
from bandit_theory.formula.functions import Indicator, kl
from bandit_theory.model import state
from bandit_theory.model.events import Arm, Chance, Mean, Pulls, RewardToGo, Round, TopMean
from bandit_theory.model.instances import Beta, BetaPrior, Instance, Shuffled
from bandit_theory.model.library import (
    exp3,
    gittins,
    softelim,
    thompson,
    ucb1,
    ucb_poly,
    ucbv,
    unif,
    weighted_total,
)
from bandit_theory.model.notation import K, gaps, means
from bandit_theory.model.policies import AnyPolicy, IndexPolicy, SoftmaxPolicy
from bandit_theory.model.quantities import (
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

TWO, THREE = Instance([0.6, 0.4]), Instance([0.3, 0.7, 0.5])


def close(quantity, environment, expected, digits=10):
    low, high = bounds(exact(quantity, environment))
    return (low, high) == pytest.approx((expected, expected), rel=10.0**-digits, abs=0)


def counts(history, arms):
    pulls = [sum(a == arm for a, _ in history) for arm in range(arms)]
    return pulls, [sum(y for a, y in history if a == arm) for arm in range(arms)]


def softmax(logits):
    weights = [math.exp(each) for each in logits]
    return [each / sum(weights) for each in weights]


def leaders(scores):
    best = [each > max(scores) - 1e-12 for each in scores]
    return [each / sum(best) for each in best]


def after_each_arm_once(rule):
    def chances(history, arms):
        if len(history) < arms:
            return [arm == len(history) for arm in range(arms)]
        pulls, totals = counts(history, arms)
        return rule(len(history), pulls, [s / n for s, n in zip(totals, pulls, strict=True)])

    return chances


def plain_softelim(w):
    return after_each_arm_once(
        lambda t, n, m: softmax(
            [-2 * (max(m) - x) ** 2 * k / w**2 for x, k in zip(m, n, strict=True)]
        )
    )


def plain_ucb(bonus):
    return after_each_arm_once(
        lambda t, n, m: leaders(
            [x + math.sqrt(2 * bonus(t) / k) for x, k in zip(m, n, strict=True)]
        )
    )


def plain_exp3(w):
    def chances(history, arms):
        sums = [0.0] * arms
        for step in range(len(history) + 1):
            law = [(1 - w) * p + w / arms for p in softmax([w * s / arms for s in sums])]
            if step < len(history):
                sums[history[step][0]] += history[step][1] / law[history[step][0]]
        return law

    return chances


def histories(chances, instance, rounds):
    found = [((), 1.0)]
    for _ in range(rounds):
        found = [
            ((*history, (arm, y)), p * chance * float(mean if y else 1 - mean))
            for history, p in found
            for arm, (chance, mean) in enumerate(
                zip(chances(history, instance.arms), instance.means, strict=True)
            )
            for y in (0, 1)
            if chance
        ]
    return found


def plain_regret(chances, instance, rounds):
    runs = histories(chances, instance, rounds)
    return sum(p * float(instance.gaps[arm]) for history, p in runs for arm, _ in history)


@pytest.mark.parametrize(
    ("policy", "values"),
    [
        (softelim(sqrt(8)), (0.966825809177946, 1.89642427704740, 4.54460929005342)),
        (softelim(1), (0.851936479190198, 1.55519724744695, 3.20230939288122)),
        (thompson, (0.816372977167579, 1.43225528229431, 2.74864126966566)),
        (ucb1, (0.8350511104, 1.55233600847136, 3.42978861775245)),
    ],
    ids=str,
)
def test_regret_matches_the_reference_values(policy, values):
    for n, value in zip((10, 20, 50), values, strict=True):
        assert close(Regret(policy, n), TWO, value)


@pytest.mark.parametrize(
    ("policy", "plain"),
    [
        (softelim(0.5), plain_softelim(0.5)),
        (exp3(0.3), plain_exp3(0.3)),
        (ucb1, plain_ucb(math.log)),
        (ucb_poly(0), plain_ucb(lambda t: 1)),
        (ucb_poly(0.5), plain_ucb(math.sqrt)),
    ],
    ids=lambda each: getattr(each, "name", ""),
)
@pytest.mark.parametrize(("instance", "n"), [(THREE, 5), (Instance([1, 0.5]), 6)])
def test_regret_matches_an_enumeration_of_histories(policy, plain, instance, n):
    assert close(Regret(policy, n), instance, plain_regret(plain, instance, n))


def test_a_statistic_of_the_rewards_alone_follows_from_the_totals():
    bound = math.log(3 * 9**2)
    plain = after_each_arm_once(
        lambda t, n, m: leaders(
            [
                x + math.sqrt(2 * x * (1 - x) * bound / k) + 3 * bound / k
                for x, k in zip(m, n, strict=True)
            ]
        )
    )
    assert close(Regret(ucbv, 9), TWO, plain_regret(plain, TWO, 9))


def test_the_gittins_index_matches_a_bisection():
    def worth(wins, losses, rounds, charge):
        p = (wins + 1) / (wins + losses + 2)
        won, lost = (
            worth(wins + y, losses + 1 - y, rounds - 1, charge) if rounds > 1 else 0 for y in (1, 0)
        )
        return max(0, p - charge + p * won + (1 - p) * lost)

    @cache
    def index(*position):
        low, high = 0, 1
        for _ in range(50):
            middle = (low + high) / 2
            low, high = (middle, high) if worth(*position, middle) > 0 else (low, middle)
        return low

    def plain(history, arms):
        pairs = zip(*counts(history, arms), strict=True)
        return leaders([index(wins, pulls - wins, 7 - len(history)) for pulls, wins in pairs])

    assert close(Regret(gittins, 7), THREE, plain_regret(plain, THREE, 7))


@pytest.mark.parametrize(
    ("policy", "n"),
    [
        (ucb_poly(1), 61),
        (thompson, 32),
        (softelim(0.01), 31),
        (SoftmaxPolicy(name="cooling", logit=state.mean * sqrt(state.t)), 33),
    ],
    ids=str,
)
def test_dense_grids_agree_with_the_sum_over_rounds(policy, n):
    by_rounds = float(exact(SumOverRounds(policy, n, gaps[Arm()]), Instance([0.2, 0.9])))
    assert close(Regret(policy, n), Instance([0.2, 0.9]), by_rounds)


def test_arms_in_different_states_can_tie():
    # With delta = 0, a mean of 1/2 over 8 pulls ties with a mean of 0 over 2.
    plain = plain_ucb(lambda t: 1)
    assert close(Regret(ucb_poly(0), 12), TWO, plain_regret(plain, TWO, 12))


def test_an_index_that_is_larger_by_less_than_a_float_wins():
    nudged = IndexPolicy(name="nudged", index=sympy.log(state.t) + state.total / 10**30)
    greedy = IndexPolicy(name="greedy", index=state.total)
    assert close(Regret(nudged, 6), TWO, float(exact(Regret(greedy, 6), TWO)))


@pytest.mark.parametrize("recommender", ["edp", "eba", "mpa"])
@pytest.mark.parametrize("n", [2, 7])
def test_simple_regret_matches_an_enumeration(recommender, n):
    expected = 0
    for history, p in histories(plain_ucb(math.log), THREE, n):
        pulls, totals = counts(history, 3)
        law = {
            "edp": [k / n for k in pulls],
            "mpa": leaders(pulls),
            "eba": leaders([s / k if k else -1 for s, k in zip(totals, pulls, strict=True)]),
        }[recommender]
        expected += p * sum(x * float(gap) for x, gap in zip(law, THREE.gaps, strict=True))
    assert close(SimpleRegret(ucb1, n, recommender), THREE, expected)


def test_events_speak_of_arms_by_label():
    value = Indicator(Eq(Arm(), 3) & (Mean(1) <= means[1] - gaps[3])) * (Chance(1) + TopMean())
    plain, expected = plain_softelim(1), 0
    for history, p in histories(plain, THREE, 5):
        (pulls, totals), law = counts(history, 3), plain(history, 3)
        top = max(s / k for s, k in zip(totals, pulls, strict=True))
        expected += p * law[2] * (2 * totals[1] <= pulls[1]) * (law[1] + top)
    assert close(Expectation(softelim(1), 9, value, at=6), THREE, expected)


def test_sums_over_rounds_and_over_arms_give_the_regret():
    regret, j = float(exact(Regret(softelim(1), 8), THREE)), sympy.Symbol("j")
    assert close(SumOverRounds(softelim(1), 8, gaps[Arm()]), THREE, regret)
    assert close(
        Expectation(softelim(1), 8, sympy.Sum(gaps[j] * Pulls(j), (j, 2, K))), THREE, regret
    )
    assert close(Reward(softelim(1), 8), THREE, 8 * 0.7 - regret)
    assert exact(SumOverRounds(ucb1, 8, Round(), first=3), THREE) == 33


def test_a_function_without_an_array_form_is_still_enclosed():
    expected = sum(
        math.comb(3, s)
        * 0.6**s
        * 0.4 ** (3 - s)
        * sum(x * math.log(2 * x) for x in (s / 3, 1 - s / 3) if x)
        for s in range(4)
    )
    assert close(Expectation(unif, 6, kl(Mean(1), Rational(1, 2))), TWO, expected)


def test_impossible_and_sure_events_are_exact():
    trails = (Chance(1) < Rational(1, 2)) & (Mean(1) >= Mean(2))
    assert exact(Probability(softelim(1), 12, trails, at=9), TWO) == Fraction(0)
    assert exact(Probability(ucb1, 12, Pulls(2) >= 2), TWO) == Fraction(1)
    assert exact(Probability(ucb1, 12, Mean(2) > 0), Instance([0.5, 0])) == Fraction(0)


def test_a_rare_event_keeps_its_digits():
    all_wins = Probability(ucb1, 20, Eq(Mean(1), 1) & Eq(Mean(2), 1))
    assert close(all_wins, Instance([0.02, 0.01]), 0.02**10 * 0.01**10)


def test_a_conditional_is_a_ratio_and_needs_a_possible_condition():
    event, given = Mean(1) <= 0.5, Eq(Pulls(1), 4)
    both, below = (
        float(exact(Probability(ucb1, 10, each), TWO)) for each in (event & given, given)
    )
    assert close(Probability(ucb1, 10, event, given=given), TWO, both / below)
    with pytest.raises(Undefined, match="never occurs"):
        exact(Probability(ucb1, 10, event, given=Pulls(1) > 9), TWO)


def test_the_mean_of_an_unpulled_arm_is_undefined_unless_guarded():
    with pytest.raises(Undefined):
        exact(Expectation(exp3(1), 3, Mean(1)), TWO)
    assert close(Probability(exp3(1), 1, (Pulls(1) > 0) & (Mean(1) > 0)), TWO, 0.3)


def test_priors_average_over_instances():
    orders = [Instance(order) for order in permutations(THREE.means)]
    for quantity in (Regret(ucb1, 2), Regret(ucb1, 7), SimpleRegret(unif, 4)):
        assert close(quantity, Shuffled(THREE), sum(float(exact(quantity, x)) for x in orders) / 6)
    # Two-point Gauss quadrature is exact for the reward over three rounds, a cubic in each mean.
    nodes = [0.5 - math.sqrt(1 / 12), 0.5 + math.sqrt(1 / 12)]
    reward = sum(float(exact(Reward(ucb1, 4), Instance(x))) for x in product(nodes, repeat=2)) / 4
    assert close(Reward(ucb1, 4), BetaPrior(2), reward)
    assert close(Regret(ucb1, 4), BetaPrior(2), 4 * 2 / 3 - reward)


@pytest.mark.parametrize("listed", [(0.3, 0.7, 0.5), (0.5, 0.5, 0.5)])
def test_labels_follow_the_arms_through_a_shuffle(listed):
    prior = Shuffled(Instance(listed))
    assert exact(Probability(ucb1, 5, Eq(Arm(), 2), at=1), prior) == Fraction(1, 3)
    assert close(Expectation(ucb1, 3, Mean(2)), prior, listed[0])


def test_the_gradient_matches_the_reference_and_a_difference_quotient():
    assert close(RewardGradient(softelim(1), 20), TWO, -0.432357378259288)
    assert close(RewardGradient(softelim(1), 50), TWO, -1.55407739423684, 8)
    assert close(RewardGradient(exp3(0.5), 3), TWO, -5.2576322372271e-4, 9)
    below, above = (plain_regret(plain_exp3(0.4 + h), THREE, 4) for h in (-1e-4, 1e-4))
    assert close(RewardGradient(exp3(0.4), 4), THREE, (below - above) / 2e-4, 5)


def test_a_score_that_holds_the_statistic_fixed_gives_another_gradient():
    w = sympy.Symbol("w")
    score = sympy.log(exp3(w).probability).diff(w)
    assert score.has(weighted_total)
    assert close(ScoreGradient(exp3(0.5), 3, score=score), TWO, -5.30213238146644e-4, 9)


@pytest.mark.parametrize(
    "baseline", ["none", "opt", "self", RewardToGo(Arm()) * (1 + Pulls(2))], ids=str
)
def test_the_score_expression_matches_an_enumeration_of_reward_tables(baseline):
    """The stand-in score has no zero mean, so every baseline changes the value."""
    n, plain, expected = 3, plain_exp3(0.5), 0
    for cells in product((0, 1), repeat=2 * n):
        table = (cells[:n], cells[n:])
        odds = math.prod(
            m if y else 1 - m for m, row in zip((0.6, 0.4), table, strict=True) for y in row
        )
        runs = []
        for arms in product((0, 1), repeat=n):
            run = [(arm, table[arm][t]) for t, arm in enumerate(arms)]
            runs.append((run, math.prod(plain(run[:t], 2)[arms[t]] for t in range(n))))
        for (run, p), t in product(runs, range(n)):
            (pulls, totals), arm = counts(run[:t], 2), run[t][0]
            subtracted = {
                "none": 0,
                "opt": sum(table[0][t:]),
                "self": sum(q * y for other, q in runs for _, y in other[t:]),
            }.get(baseline, sum(table[arm][t:]) * (1 + pulls[1]))
            expected += odds * p * totals[arm] * (sum(y for _, y in run[t:]) - subtracted)
    quantity = ScoreGradient(exp3(0.5), n, baseline=baseline, score=state.total)
    assert close(quantity, TWO, expected, 9)


def test_a_policy_that_rounds_its_rewards_does_not_see_their_law():
    assert close(Regret(thompson, 10), Instance([0.6, 0.4], Beta()), 0.816372977167579)


@pytest.mark.parametrize(
    ("environment", "n"),
    [(TWO, 35), (Shuffled(THREE), 6), (BetaPrior(2), 33)],
    ids=["fixed", "shuffled", "prior"],
)
def test_a_curve_holds_the_regret_of_each_round(environment, n):
    curve = exact_curve(softelim(1), environment, n)
    points = list(zip(curve.rounds, curve.regret, strict=True))
    for t, regret in points[:3] + points[-2:]:
        assert float(regret) == pytest.approx(
            float(exact(Regret(softelim(1), t), environment)), rel=1e-10
        )


def test_a_curve_needs_no_value_in_states_that_no_run_reaches():
    # The arms take turns, so neither gets 40 pulls.
    policy = IndexPolicy(name="turns", index=sqrt(40 - state.pulls))
    curve = exact_curve(policy, TWO, 62)
    assert float(curve.regret[-1]) == pytest.approx(31 * 0.2)


def test_what_would_not_fit_in_memory_is_beyond_any_budget():
    assert exact_work(Regret(ucb1, 300), TWO) < 2e9
    assert exact_work(Regret(ucb1, 600), TWO) > 1e13


def test_what_no_method_reaches_is_refused():
    assert exact_work(Regret(AnyPolicy(name="any"), 5), TWO) is None
    assert exact_work(Regret(ucb1, 10**9), THREE) > 1e30
    with pytest.raises(InputError, match="simulate"):
        exact(Regret(ucb1, 5), Instance([0.6, 0.4], Beta()))
    with pytest.raises(InputError, match="no value for w"):
        exact(Regret(softelim(sympy.Symbol("w")), 5), TWO)
    with pytest.raises(InputError, match="unknown parameter"):
        exact(RewardGradient(softelim(1), 5, "v"), TWO)
