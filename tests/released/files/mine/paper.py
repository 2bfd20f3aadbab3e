"""The claims of mine. Put your own in their place."""

from sympy import Symbol, ceiling, log, sqrt

from bandit_theory.vocabulary import (
    Claim,
    Erratum,
    Expectation,
    Integers,
    K,
    Paper,
    Pulls,
    Regret,
    Step,
    SumOverGaps,
    arm,
    bernoulli_bandit,
    equal,
    gap,
    policy,
)

n, x = Symbol("n"), Symbol("x")
round_robin = policy("unif")
pulls = Expectation(round_robin, n, Pulls(arm))

# A bound on a policy is tested on instances. Its steps get verdicts of their own.
theorem_1 = Claim(
    "mine/theorem-1",
    title="Regret of round robin",
    given=[bernoulli_bandit, n >= K],
    states=Regret(round_robin, n) <= SumOverGaps(gap * (n / K + 1)),
    proof=[
        Step("eq-1", equal(Regret(round_robin, n), SumOverGaps(gap * pulls))),
        Step("eq-2", pulls <= ceiling(n / K), given=[Integers(arm), arm >= 2, arm <= K]),
        Step("eq-3", ceiling(n / K) <= n / K + 1),
        Step(
            "total",
            Regret(round_robin, n) <= SumOverGaps(gap * (n / K + 1)),
            uses=["eq-1", "eq-2", "eq-3"],
            follows=True,
        ),
    ],
)

# A relation between formulas goes to the prover. This one is false, and its erratum says so.
lemma_1 = Claim(
    "mine/lemma-1",
    title="The logarithm against the square root",
    given=[x > 0],
    states=log(x) <= sqrt(x) / 2,
    errata=[
        Erratum(
            kind="false",
            printed="The constant 1/2 is too small.",
            repair="The constant 1 will do.",
            survives=False,
        )
    ],
    repaired=Claim(
        "mine/lemma-1-repaired",
        title="The logarithm against the square root, with the constant 1",
        given=[x > 0],
        states=log(x) <= sqrt(x),
    ),
)

paper = Paper("mine", title="mine", claims=[theorem_1, lemma_1])
