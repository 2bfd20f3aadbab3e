"""Theorem 3 (Section 4), second part: the distribution-free lower bound in Regime 2."""

import sympy
from sympy import Eq, log

from bandit_theory.claims.claim import Claim, Step
from bandit_theory.claims.hypotheses import Integers, bernoulli_bandit
from bandit_theory.claims.statements import SomeInstance
from bandit_theory.formula.relations import equal
from bandit_theory.model.library import sc_ucb
from bandit_theory.model.notation import K
from bandit_theory.model.quantities import CommitRegret, Expectation, Regret
from bandit_theory.papers.committing.notation import (
    R_N,
    N,
    T,
    c,
    discounted,
    gamma,
    r_N,
    stop,
    theta_star,
)
from bandit_theory.papers.committing.result_2 import for_some_c
from bandit_theory.papers.committing.rivals import algorithm, for_any_algorithm, settles_early
from bandit_theory.papers.committing.theorem_1b import definitions, free_bound

Reg = CommitRegret(algorithm, T, gamma)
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
