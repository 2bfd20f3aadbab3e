"""Claims that a reader of the code aimed at its weak places. Their truth is model-labelled."""

import pytest
import sympy
from sympy import Eq, Limit, Rational, Sum, ceiling, oo

from bandit_theory.runtime.errors import InputError
from bandit_theory.verdicts.claims import check_statement, check_step
from bandit_theory.vocabulary import (
    AllOf,
    AnyPolicy,
    Argument,
    Arm,
    Assumption,
    Asymptotic,
    Bandit,
    Beta,
    Chance,
    Claim,
    CommitAfter,
    CommitRegret,
    Committed,
    CustomPolicy,
    Each,
    EliminationPolicy,
    ExitPhase,
    Expectation,
    Family,
    ForAny,
    Gaussian,
    IndexPolicy,
    Integers,
    K,
    Mean,
    Probability,
    Pulls,
    Recommender,
    Regret,
    Relation,
    Round,
    ScoreGradient,
    SimpleRegret,
    SomeInstance,
    SomeOrdering,
    Step,
    StoppingPhase,
    StoppingTime,
    ThereIs,
    bernoulli_bandit,
    best_mean,
    bounded_bandit,
    equal,
    gaps,
    little_o,
    means,
    min_gap,
    policies,
    state,
)

n, m, x, c, d, j, k, w, T = sympy.symbols("n m x c d j k w T")
U, UN, TS, BO = (policies.ucb1, policies.unif, policies.thompson, policies.bayes_optimal)
B, K2, D, R, E, P = (bernoulli_bandit, equal(K, 2), min_gap, Regret, Expectation, Probability)
pi, f = (AnyPolicy(name="pi"), sympy.Function("f"))


def claim(states, given=(), **more):
    return Claim("c", title="", states=states, given=given, **more)


def inference(premises, goal, given=(), own=()):
    pairs = [p if isinstance(p, tuple) else (p, []) for p in premises]
    steps = [Step(f"p{q}", s, given=g) for q, (s, g) in enumerate(pairs)]
    last = Step("g", goal, given=own, uses=[s.id for s in steps], follows=True)
    return claim(goal, given, proof=[*steps, last])


def against(states, given=()):
    return Argument(shows="refuted", text="", cites=[], given=given, steps=[Step("s", states)])


def flat(z):
    return E(TS, n, z**2) <= E(TS, n, z) ** 2


no_variance = [
    Step("a", flat(x)),
    Step("b", ForAny(flat(T), name=T), uses=["a"], follows=True),
    Step("c", flat(Pulls(2)), uses=["b"], follows=True),
]
total, big = (E(U, n, Sum(Pulls(n), (n, 1, 2))), [B, K2, n >= 10**9])
two, few_pulls = ([B, K2, n >= 2, Integers(n)], D * E(U, n, Pulls(2)) <= D * (n - 1))
soft, rounds = (policies.softelim, ceiling(2 / gaps[2]))
roundsigh = SomeInstance(best_mean >= Rational(9, 10))
pc = IndexPolicy(name="pc", index=state.mean + c / sympy.sqrt(state.pulls))
horizon = state.horizon


def linear(p):
    return equal(
        CommitRegret(p, n, 0) + CommitRegret(p, n, 1), 2 * CommitRegret(p, n, Rational(1, 2))
    )


y = sympy.symbols("y")
a, half, exp3, EBA = Family("a"), Rational(1, 2), policies.exp3(1), Recommender.EBA
exit_phase = E(policies.sec1(), n, ExitPhase(1))
at_least_m = E(U, n, Pulls(2), given=Pulls(2) >= m)
scored = ScoreGradient(soft(1), n, score=c * state.mean)
cube = Sum(1, (k, 1, 3))


def vanishing(**more):
    return Asymptotic(1 / (n * d) <= little_o, variable=n, **more)


def lemma(states, given):
    return Claim("lemma", title="", states=states, given=given)


def universal(states):
    return ThereIs(states, name=c, depends_on=[])


def divisor():
    return ThereIs(c >= 2, name=c, what="a divisor of n")


at_least_c = ForAny(y >= 10, name=y, what="at least c")


e, hole = sympy.symbols("e"), sympy.Symbol("(index)")
infinite = E(UN, 2, sympy.exp(Mean(1) ** 2))
slack = E(U, n, Pulls(2)) <= n - 1 + 2 * D


class Stubborn(CustomPolicy):
    each_arm_once = True

    def start(self, arms, horizon):
        return 0

    def choose(self, state):
        return 0

    def update(self, state, arm, reward):
        return 0


late = E(U, n, Round(), at=m)

exits = Sum(ExitPhase(1), (k, 1, 1))

beta = Bandit(Beta())

slow = EliminationPolicy(name="e", target=1 / (state.phase + 1), deviation=state.pulls)

slow_phase = E(slow, 10, StoppingPhase())

tiny = EliminationPolicy(name="e", target=state.phase, deviation=Rational(1, 10**13))

nothing = R(U, n) * m <= R(U, n) * (n + 1)

FALSE = {
    "two values for a quantity that has none": claim(
        nothing,
        [B, n >= 10**9, Integers(m), m >= 1],
        proof=[
            Step("a", late <= n + 1),
            Step("b", equal(late, m)),
            Step("z", nothing, uses=["a", "b"], follows=True),
        ],
    ),
    "a horizon at which the pulls before the commitment are negative": claim(
        ThereIs(E(CommitAfter(U, EBA, horizon - 5), c, StoppingTime()) < 0, name=c, candidate=1),
        [B],
    ),
    "a sum in an event that binds the best mean": claim(
        equal(
            E(U, n, Sum(means[Arm()], (best_mean, 5, 5)), at=1),
            E(U, n, Sum(x - gaps[Arm()], (x, 5, 5)), at=1),
        ),
        [B],
    ),
    "a Python policy with an attribute each_arm_once": claim(
        E(Stubborn(), n, Pulls(2)) >= 1, [B, K2, n >= 2]
    ),
    "an infinite exit phase as a sum's term": claim(
        P(policies.sec1(), n, exits < exits + 1) >= 1, [B, n >= 10]
    ),
    "a stopping phase with an infinite mean": claim(
        ThereIs(slow_phase <= c, name=c, candidate=slow_phase), [B, K2]
    ),
    "a universal constant beside a chosen instance": inference(
        [SomeInstance(D <= 1)],
        AllOf(SomeInstance(D <= 1), ThereIs(equal(D, c), name=c, depends_on=[], candidate=D)),
        [B],
    ),
    "a conditional expectation that a sum binds": inference(
        [at_least_m >= m], m <= n + Sum(at_least_m, (m, 1, 1)), two
    ),
    "a candidate with an empty range": claim(
        ThereIs(c >= c + 1, name=c, candidate=E(U, -1, Round())), [B]
    ),
    "a candidate at which there is no policy": claim(
        ThereIs(R(soft(c), n) <= n, name=c, what="negative constant", candidate=-n), [B]
    ),
    "an infinite expectation with no exit phase": claim(
        ThereIs(infinite <= c, name=c, candidate=infinite), [Bandit(Gaussian()), K2]
    ),
    "words for each index, at another function": inference(
        [ForAny(Sum(E(U, n, T), (k, 1, 3)) >= 0, name=T)],
        ForAny(Sum(E(U, n, T * (k - 5)), (k, 1, 3)) >= 0, name=T),
        [B, T >= 0, k >= 5],
    ),
    "words on any policy that tie a variable": claim(
        ForAny(
            Asymptotic(1 / (n * d) <= little_o + R(pi, n), variable=n, remainder=1 / (n * d)),
            name=pi,
            what="policy that never errs, where d = 1/(2n)",
        ),
        [B, d > 0],
    ),
    "a symbol with the name of the hole": inference(
        [],
        equal(
            Sum(E(U, n, Pulls(2) * (k + 2 * hole)), (k, 1, 2)),
            Sum(E(U, n, Pulls(2) * (2 * k + hole)), (k, 1, 2)),
        ),
        two,
    ),
    "bound in one part and free in another": claim(
        AllOf(
            ForAny(x**2 >= 0, name=x),
            ThereIs(x <= d, name=d, what="universal constant", candidate=x),
        )
    ),
    "a constant above an infinite expectation": claim(
        ThereIs(exit_phase <= c, name=c, candidate=exit_phase), [B, n >= 10, equal(best_mean, 1)]
    ),
    "an infinite limit in a hypothesis": claim(
        ForAny(Relation(Limit(T, n, oo), "<", oo), name=T), [Limit(T, n, oo) >= 1]
    ),
    "an odd power that sympy does not see": inference(
        [], E(U, n, (Pulls(2) - n) ** cube) >= 0, two
    ),
    "words that tie a variable, and a premise's o(1)": claim(
        vanishing(),
        [Assumption("d = 1/(2n)"), d > 0, n >= 1],
        proof=[
            Step(
                "z",
                vanishing(),
                uses=[lemma(vanishing(remainder=1 / (n * d)), [d > 0, n >= 1])],
                follows=True,
            )
        ],
    ),
    "a premise used where it has no value": inference([at_least_m >= m], m <= n, two),
    "hypotheses that go inside a constant": inference(
        [
            (
                ThereIs(c <= y * x, name=c, what="positive constant", depends_on=[x]),
                [x >= y, y >= 1, c <= x],
            )
        ],
        x > 0,
    ),
    "words on a constant that name a variable": inference(
        [(divisor(), [equal(n, 4)])], divisor(), own=[equal(n, 1)]
    ),
    "words on any number that name a constant": inference(
        [ThereIs(at_least_c, name=c)],
        ThereIs(at_least_c, name=c, what="negative constant", candidate=-1),
    ),
    "a random value for a number": claim(flat(Pulls(2)), [B, n >= 10**7], proof=no_variance),
    "any function for a number": claim(ForAny(flat(T), name=T), [B], proof=no_variance[:2]),
    "a sum that binds the horizon": claim(total <= 3, big),
    "words that ask something of a constant": claim(
        ThereIs(equal(c, 2), name=c, what="a probability", candidate=2)
    ),
    "words on another constant": inference(
        [ThereIs(c > 0, name=c, what="even integer"), ThereIs(equal(d, 7), name=d)],
        ThereIs(equal(d, 7), name=d, what="even integer"),
    ),
    "words on the order of the arms": inference(
        [SomeOrdering(gaps[2] >= gaps[3]), gaps[2] <= gaps[3]],
        SomeOrdering(equal(gaps[2], gaps[3])),
        [B, equal(K, 3), Assumption("the arms are listed by decreasing mean")],
    ),
    "words on the chosen instance": inference(
        [roundsigh], roundsigh, own=[Assumption("all means are below 1/2")]
    ),
    "words that tie a variable to the horizon": claim(
        Asymptotic(1 / (n * d) <= little_o, variable=n, remainder=1 / (n * d)),
        [Assumption("d = 1/(2n)"), d > 0, n >= 1],
    ),
    "a constant that reads a function": claim(
        ThereIs(f(1) <= c, name=c, depends_on=[], candidate=f(1))
    ),
    "hypotheses on a function that clash": claim(
        f(x) > 0, [f(x) > 0, equal(x, 1), f(m) < 0, equal(m, 1)]
    ),
    "the word horizon as a variable": inference(
        [R(CommitAfter(U, Recommender.EBA, m), n) <= m],
        R(CommitAfter(U, Recommender.EBA, horizon), n) <= horizon,
        [B],
        [equal(horizon, 1)],
    ),
    "an infinite expectation": claim(
        Relation(E(policies.sec1(), n, ExitPhase(1)), "<", oo), [B, n >= 10, equal(best_mean, 1)]
    ),
    "a negative phase": inference(
        [],
        E(EliminationPolicy(name="e", target=1, first_phase=-2, last_phase=-2), n, StoppingPhase())
        >= 0,
        [B, n >= 10, K2],
    ),
    "the Bayes-optimal policy as one policy": inference(
        [ForAny(linear(pi), name=pi)], linear(BO), [Bandit(shuffled=True)]
    ),
}

TRUE = {
    "a recommender that is a string": claim(
        P(CommitAfter(U, "mpa", 5), 10, Eq(Committed(), 2) & (Pulls(2) < Pulls(1))) <= 0, [B, K2]
    ),
    "a simulation of an undefined mean": claim(P(U, n, Mean(2) >= 0) >= 1, [beta, K2, n <= 3]),
    "a premise at the round after the last": inference(
        [(E(TS, n, Pulls(2), at=m) <= (m - 1) / 2, [m <= n + 1])], E(TS, n, Pulls(2)) <= n / 2, two
    ),
    "a premise about a run that is not at hand": inference(
        [P(TS, m, Pulls(2) >= 0) <= 2 * D], slack, two
    ),
    "a label that is no arm's": inference(
        [P(policies.etc(1), n, sympy.Ne(Committed(), 2 * j)) <= half + D], slack, two
    ),
    "an argument where a quantity has no value": claim(
        at_least_m >= m, [B, K2], argument=against(at_least_m < m, [B, K2, m > n])
    ),
    "two kinds of which neither is narrower": claim(
        Relation(gaps[2], "!=", gaps[3]), [Bandit(distinct=True), Bandit(shuffled=True), K >= 3]
    ),
    "a condition on two constants in another part": claim(
        ThereIs(
            AllOf(ThereIs(d <= 2, name=d, candidate=1), c <= 1), name=c, what="positive constant"
        ),
        [c <= d],
        argument=against(x**2 >= 0, [d <= -1]),
    ),
    "a label with an end of its own": claim(
        P(TS, n, Eq(Arm(), j), at=1) > 0, [B, Integers(j), j <= n]
    ),
    "any parameter of a policy": inference(
        [ForAny(R(soft(w), n) <= D * (n - 1), name=w)],
        D * E(soft(1), n, Pulls(2)) <= D * (n - 1),
        two,
    ),
    "one policy written in two ways": inference(
        [R(soft(D), n) <= D * (n - 1)], R(soft(gaps[2]), n) <= D * (n - 1), two
    ),
    "a premise at the round of commitment": inference(
        [(R(UN, k) <= D * k / 2, [k >= 2])], R(CommitAfter(UN, EBA, 2), n) <= D * (n - 1), two
    ),
    "a chain through a hypothesis": inference(
        [(R(TS, k) >= k * D, [k >= 2, R(U, k) > D * (k - 1)]), R(TS, k) < k * D],
        R(U, n) <= D * (n - 1),
        two,
    ),
    "an index that is no arm": inference(
        [(R(U, n) <= a[j], [j >= 10, Integers(j), equal(a[j], D * (n - 1))])],
        R(U, n) <= D * (n - 1),
        two,
    ),
    "a chance is set by the history": inference(
        [equal(P(exp3, n, Eq(Arm(), 1), at=1), half)],
        E(exp3, n, Chance(1) ** 2, at=1) <= half / 2,
        two,
    ),
    "a commitment at the horizon": inference(
        [], equal(P(CommitAfter(UN, EBA, n), n, Eq(Committed(), 0)), 0), two
    ),
    "an argument with that sum": claim(total >= 4, big, argument=against(total <= 3, big)),
    "an example that fits at one index": claim(
        ForAny(Sum(T, (k, 1, 3)) >= 0, name=T, examples=[k - 5]), [T >= 0]
    ),
    "a chain through another policy": inference(
        [(R(U, n) <= R(soft(w), n), [w > 0]), (R(soft(w), n) <= D * (n - 1), [w > 0])],
        few_pulls,
        two,
    ),
    "a chain through another horizon": inference(
        [(R(U, n) <= R(U, m) * (n - 1) / m, [m > n]), (R(U, m) <= D * m, [m > n])], few_pulls, two
    ),
    "a horizon that is a formula": inference(
        [(R(U, n) <= D * (n - 1), [n >= 2])], E(U, rounds, Pulls(2)) <= rounds - 1, [B, K2]
    ),
    "a sum over policies": inference(
        [Sum(R(soft(k), n), (k, 1, 1)) <= D * (n - 1)],
        D * E(soft(1), n, Pulls(2)) <= D * (n - 1),
        two,
    ),
    "the label of no arm": inference(
        [(P(policies.etc(1), n, Eq(Committed(), j)) <= 0, [Integers(j), j >= 0, j <= 0])],
        P(policies.etc(1), n, StoppingTime() >= n) <= 0,
        [B, K2, n >= 3],
    ),
    "ties between recommendations": inference(
        [],
        equal(
            SimpleRegret(UN, n),
            D * (P(UN, n, Mean(2) > Mean(1)) + P(UN, n, Eq(Mean(2), Mean(1))) / 2),
        ),
        two,
    ),
    "positive or zero": claim(
        ThereIs(c <= 0, name=c, what="positive or zero", candidate=0), argument=against(x**2 >= 0)
    ),
    "an order beside the Bayes-optimal policy": claim(
        SomeOrdering(R(UN, 1) + R(BO, 1) <= 3 * D / 4), [B, K2]
    ),
    "a policy with no value": claim(
        ForAny(R(pi, n) <= n * best_mean, name=pi, examples=[policies.etc(n / 4)]), [B]
    ),
    "a function with no value": claim(ForAny(Sum(T**2, (k, 1, 3)) >= 0, name=T, examples=[k / x])),
    "two kinds of bandit": claim(
        Relation(gaps[2], "!=", gaps[3]), [Bandit(distinct=True), B, K >= 3]
    ),
    "a mean inside an expectation": claim(
        SomeInstance(E(U, n, means[1]) <= Rational(9, 10)), cases=[{K: 2, n: 3, means[1]: 1}]
    ),
    "no commitment": claim(P(policies.etc(2), n, Eq(Committed(), j)) <= 1, [B, equal(j, 0)]),
    "an order with no quantity": claim(SomeOrdering(gaps[2] <= gaps[3]), [B, K >= 3]),
}

AMBIGUOUS = {
    "a condition on the constants of two parts": claim(
        AllOf(ThereIs(c > 0, name=c, candidate=1), ThereIs(d > 0, name=d, candidate=1)),
        [c <= d],
        argument=against(x**2 >= 0, [d <= -1]),
    ),
    "a derivative in the best arm's mean": claim(
        equal(sympy.Derivative(best_mean, means[1]), 1), [B]
    ),
    "an index with the name of any function": claim(
        ForAny(x + Sum(j**2, (k, 1, 1)) >= 3, name=j, examples=[0]), [Each(j, 1, 3, j <= x)]
    ),
    "a limit in the least gap": claim(Limit(gaps[2], D, 0) > 0, [B, K2]),
    "a constant that may read the gaps alone": claim(
        ThereIs(equal(best_mean, c), name=c, depends_on=[gaps], candidate=best_mean), [B]
    ),
    "a stray symbol in a score": inference([(scored <= 0, [equal(c, 0)])], scored <= 0, [B]),
    "a universal constant inside another": claim(
        ThereIs(ThereIs(equal(c, x + d), name=d, depends_on=[], candidate=0), name=c, candidate=x),
        argument=against(ThereIs(Relation(c, "!=", x + d), name=x, candidate=c - d + 1)),
    ),
    "the same in a premise": inference(
        [ThereIs(AllOf(c >= x, ThereIs(d > 0, name=d, depends_on=[])), name=c)],
        ThereIs(c >= x, name=c, depends_on=[]),
    ),
    "a horizon in one part only": claim(
        AllOf(ForAny(R(U, n) >= 0, name=n), ForAny(n >= 1, name=n)), [B]
    ),
    "a stray symbol in a policy": inference(
        [(R(pc, n) <= n * D / 2, [c >= 1])], R(pc, n) <= n * D / 2, [B]
    ),
}


def verdict(attempt):
    is_step = attempt.proof and attempt.proof[-1].id == "g"
    found = (
        check_step(attempt, "g", effort="quick")
        if is_step
        else check_statement(attempt, effort="quick")
    )
    return found.verdict


@pytest.mark.parametrize("name", FALSE)
def test_a_false_claim_or_an_invalid_inference_is_not_proved(name):
    assert verdict(FALSE[name]) != "proved"


@pytest.mark.parametrize("name", TRUE)
def test_a_true_claim_or_a_valid_inference_is_no_fault(name):
    assert not verdict(TRUE[name]).is_fault


@pytest.mark.parametrize("name", AMBIGUOUS)
def test_a_claim_with_two_readings_is_refused(name):
    with pytest.raises(InputError):
        verdict(AMBIGUOUS[name])


def test_an_open_premise_with_no_free_variable_is_listed():
    attempt = inference([x**2 >= 0, universal(y <= c)], universal(y <= c + x**2))
    assert check_step(attempt, "g", effort="quick").open_premises == ("p1",)


def test_two_lemmas_cannot_share_an_id():
    step = Step("g", x > 0, uses=[lemma(x > y, []), lemma(y > 0, [])], follows=True)
    with pytest.raises(InputError, match="two steps with the id"):
        claim(x > 0, proof=[step])


@pytest.mark.parametrize(
    ("limit", "expected"), [(Relation(K, ">=", c), "proved"), (c <= K, "undecided")]
)
def test_the_left_side_of_a_hypothesis_says_whether_it_limits_the_instance(limit, expected):
    assert verdict(claim(ThereIs(K >= 10, name=c, candidate=10), [B, limit])) == expected


def test_a_condition_on_a_constant_may_range_over_the_arms():
    states = ThereIs(c > 0, name=c, candidate=D)
    assert verdict(claim(states, [B, Each(j, 2, K, c <= gaps[j])])) == "proved"


def test_one_beta_law_narrows_bounded_rewards():
    assert claim(x > 0, [Bandit(Beta(2)), bounded_bandit]).given == (Bandit(Beta(2)),)
