"""Theorem 3 (Section 4): lower bounds when the length of experimentation is a stopping time."""

import sympy
from sympy import Eq, log

from bandit_theory.claims.claim import Claim, Erratum, Step
from bandit_theory.claims.hypotheses import Integers, bernoulli_bandit
from bandit_theory.claims.statements import Asymptotic, Cited, SomeInstance, SomeOrdering, little_o
from bandit_theory.model.library import sc_ucb
from bandit_theory.model.notation import K
from bandit_theory.model.quantities import CommitRegret, Expectation, Regret
from bandit_theory.papers.committing.formulas import lai_robbins_constant
from bandit_theory.papers.committing.inconsistency import (
    bounded_regret,
    cheap_commitment,
    consistent,
)
from bandit_theory.papers.committing.notation import (
    R_N,
    N,
    T,
    c,
    discounted,
    distinct_means,
    gamma,
    r_N,
    reg_definition,
    regimes_definition,
    stop,
    theta_star,
)
from bandit_theory.papers.committing.result_1 import LAI_AND_ROBBINS
from bandit_theory.papers.committing.result_2 import for_some_c
from bandit_theory.papers.committing.rivals import algorithm, for_any_algorithm, settles_early
from bandit_theory.papers.committing.theorem_1 import free_bound
from bandit_theory.symbolic.relations import equal

Reg = CommitRegret(algorithm, T, gamma)
definitions = [reg_definition, regimes_definition]
two_algorithms = (sc_ucb, settles_early)


def given_N(value: sympy.Expr) -> Expectation:
    return Expectation(algorithm, T, value, given=Eq(stop, N))


one_run = (gamma * R_N + (1 - gamma) * theta_star * stop + (T - stop) * r_N) / T
decomposed = (
    gamma * given_N(R_N) / T + (T - N) / T * given_N(r_N) + (1 - gamma) * N / T * theta_star
)
a_length = [bernoulli_bandit, Integers(N), N >= 1, N <= T]
lengths = [{"means": (0.8, 0.2), T: 100, N: length, gamma: 0.75} for length in (20, 52)]

free = for_some_c(for_any_algorithm(SomeInstance(Reg >= free_bound)))

theorem_3b = Claim(
    "committing/theorem-3b",
    title="Distribution-free lower bound in Regime 2",
    given=[Integers(K), K >= 2, discounted, c > 0],
    states=free,
    sweep=(T, {T: [8, 16, 32, 64], gamma: 0.75, "means": (0.75, 0.5)}),
    proof=[
        Step(
            "split.1",
            for_any_algorithm(equal(given_N(one_run), decomposed), [sc_ucb]),
            given=a_length,
            cases=lengths,
        ),
        Step(
            "trivial",
            for_any_algorithm(given_N(R_N) <= theta_star * N, [sc_ucb]),
            given=a_length,
            cases=lengths,
        ),
        Step(
            "split.2",
            for_any_algorithm(decomposed >= (given_N(R_N) + (T - N) * given_N(r_N)) / T, [sc_ucb]),
            given=a_length,
            uses=["trivial"],
            follows=True,
        ),
        Step(
            "usual",
            for_any_algorithm(Reg >= Regret(algorithm, T) / T, two_algorithms),
            given=[bernoulli_bandit],
            uses=["split.1", "split.2"],
            note="The expectation over N. It must come first: Results 1 and 2 say nothing given N.",
        ),
        Step(
            "result-2",
            for_some_c(
                for_any_algorithm(
                    SomeInstance(Regret(algorithm, T) >= c * K * (log(T) - log(K))), two_algorithms
                )
            ),
            uses=["committing/result-2"],
        ),
        Step("total", free, given=[bernoulli_bandit], uses=["usual", "result-2"], follows=True),
    ],
    definitions=definitions,
    note="Both parts share the first four steps.",
)

in_the_limit = (lai_robbins_constant + little_o) * log(T)
result_1 = for_any_algorithm(
    SomeOrdering(Asymptotic(Regret(algorithm, T) >= in_the_limit, variable=T))
)
dependent = for_any_algorithm(SomeOrdering(Asymptotic(Reg >= in_the_limit / T, variable=T)))
total = Step("total", dependent, uses=[theorem_3b.step("usual"), "result-1"], follows=True)

theorem_3a = Claim(
    "committing/theorem-3a",
    title="Distribution-dependent lower bound in Regime 2",
    given=[distinct_means, discounted],
    states=dependent,
    proof=[Step("result-1", result_1, uses=["committing/result-1"]), total],
    sweep=(T, {T: [10, 100, 1000], gamma: 0.75, algorithm: sc_ucb, "means": (0.9, 0.5, 0.1)}),
    errata=[
        Erratum(
            kind="missing hypothesis",
            printed="The bound is stated for any algorithm, and inherits the gap in Result 1.",
            repair="Assume that the algorithm is consistent.",
            survives=False,
            witness=cheap_commitment,
        ),
        Erratum(
            kind="missing hypothesis",
            step="result-1",
            printed="Result 1 is applied to any algorithm, even one that never commits.",
            repair="Assume that the algorithm is consistent.",
            survives=False,
            witness=bounded_regret,
        ),
    ],
    repaired=Claim(
        "committing/theorem-3a-repaired",
        title="The same, for consistent algorithms",
        given=[distinct_means, discounted, consistent],
        states=Cited(dependent, source=LAI_AND_ROBBINS),
        proof=[
            Step(
                "result-1",
                Cited(result_1, source=LAI_AND_ROBBINS),
                uses=["committing/result-1-repaired"],
            ),
            total,
        ],
        definitions=definitions,
    ),
    definitions=definitions,
)
