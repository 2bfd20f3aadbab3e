"""Theorem 1 (Section 2), second part: the distribution-free lower bound in Regime 1."""

from sympy import log

from bandit_theory.claims.claim import Claim, Step
from bandit_theory.claims.hypotheses import Integers, bernoulli_bandit
from bandit_theory.claims.statements import SomeInstance
from bandit_theory.formula.relations import equal
from bandit_theory.model.library import ucb1
from bandit_theory.model.notation import K
from bandit_theory.model.policies import CommitAfter, Recommender
from bandit_theory.model.quantities import CommitRegret, Regret, SimpleRegret
from bandit_theory.papers.committing.notation import (
    N,
    T,
    c,
    discounted,
    gamma,
    reg_definition,
    regimes_definition,
    theta_star,
)
from bandit_theory.papers.committing.result_2 import for_some_c
from bandit_theory.papers.committing.rivals import for_any_policy, policy, stay_while_ahead

strategy = CommitAfter(policy, Recommender.EBA, N)
Reg, mean_R, mean_r = CommitRegret(strategy, T, gamma), Regret(policy, N), SimpleRegret(policy, N)
in_regime_1 = [discounted, Integers(N), N >= 1, N <= T]
definitions = [reg_definition, regimes_definition]
two_policies = (ucb1, stay_while_ahead)

decomposed = gamma * mean_R / T + (T - N) / T * mean_r + (1 - gamma) * N / T * theta_star
undiscounted = (mean_R + (T - N) * mean_r) / T

# The paper prints these lines once in each part.
reduction = [
    Step("split.1", for_any_policy(equal(Reg, decomposed), two_policies), given=[bernoulli_bandit]),
    Step(
        "split.2",
        for_any_policy(decomposed >= undiscounted, two_policies),
        given=[bernoulli_bandit],
        follows=True,
        note="By the trivial range E[R_N] ≤ θ*·N.",
    ),
    Step(
        "usual",
        for_any_policy(equal(undiscounted, Regret(strategy, T) / T), two_policies),
        given=[bernoulli_bandit],
        note="The right side is the regret of a strategy for the usual problem.",
    ),
]

free_bound = c * K * (1 - log(K) / log(T)) * log(T) / T

theorem_1b = Claim(
    "committing/theorem-1b",
    title="Distribution-free lower bound in Regime 1",
    given=[Integers(K), K >= 2, in_regime_1, c > 0],
    states=for_some_c(for_any_policy(SomeInstance(Reg >= free_bound))),
    sweep=(T, {T: [8, 16, 32, 64], N: 4, gamma: 0.75, "means": (0.75, 0.5)}),
    proof=[
        *reduction,
        Step(
            "reduced",
            for_any_policy(Reg >= Regret(strategy, T) / T, two_policies),
            given=[bernoulli_bandit],
            uses=["split.1", "split.2", "usual"],
        ),
        Step(
            "result-2",
            for_some_c(
                for_any_policy(
                    SomeInstance(Regret(strategy, T) >= c * K * (log(T) - log(K))), two_policies
                )
            ),
            uses=["committing/result-2"],
        ),
        Step(
            "total",
            for_some_c(
                for_any_policy(SomeInstance(Reg >= c * K / T * (log(T) - log(K))), two_policies)
            ),
            given=[bernoulli_bandit],
            uses=["reduced", "result-2"],
            follows=True,
        ),
        Step("rewritten", equal(c * K / T * (log(T) - log(K)), free_bound)),
    ],
    definitions=definitions,
    note="The policies tried commit to the empirical best arm. The Bayes-optimal one covers "
    "every recommendation policy.",
)
