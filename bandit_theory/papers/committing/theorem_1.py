"""Theorem 1 (Section 2): lower bounds when the length of experimentation is chosen in advance."""

from sympy import Max, log

from bandit_theory.claims.claim import Claim, Erratum
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.claims.statements import Asymptotic, Cited, SomeInstance, SomeOrdering, little_o
from bandit_theory.model.notation import K
from bandit_theory.model.policies import CommitAfter, Recommender
from bandit_theory.model.quantities import CommitRegret
from bandit_theory.papers.committing.formulas import lai_robbins_constant
from bandit_theory.papers.committing.inconsistency import cheap_commitment, consistent
from bandit_theory.papers.committing.notation import (
    N,
    T,
    c,
    discounted,
    distinct_means,
    gamma,
    reg_definition,
    regimes_definition,
    theta_star,
    xi,
)
from bandit_theory.papers.committing.result_1 import LAI_AND_ROBBINS
from bandit_theory.papers.committing.result_2 import for_some_c
from bandit_theory.papers.committing.result_3 import for_some_xi
from bandit_theory.papers.committing.rivals import for_any_policy, policy

Reg = CommitRegret(CommitAfter(policy, Recommender.EBA, N), T, gamma)
in_regime_1 = [discounted, Integers(N), N >= 1, N <= T]

constant = Max((1 - gamma) * theta_star / xi, lai_robbins_constant, evaluate=False)
dependent_bound = for_some_xi(
    for_any_policy(SomeOrdering(Asymptotic(Reg >= (constant + little_o) * log(T) / T, variable=T)))
)

theorem_1a = Claim(
    "committing/theorem-1a",
    title="Distribution-dependent lower bound in Regime 1",
    given=[distinct_means, in_regime_1],
    states=dependent_bound,
    errata=[
        Erratum(
            kind="missing hypothesis",
            printed="The bound is stated for any algorithm, and inherits the gap in Result 1.",
            repair="Assume that the algorithm is consistent.",
            survives=False,
            witness=cheap_commitment,
        )
    ],
    repaired=Claim(
        "committing/theorem-1a-repaired",
        title="The same, for consistent algorithms",
        given=[distinct_means, in_regime_1, consistent],
        states=Cited(dependent_bound, source=LAI_AND_ROBBINS),
    ),
    definitions=[reg_definition, regimes_definition],
)

theorem_1b = Claim(
    "committing/theorem-1b",
    title="Distribution-free lower bound in Regime 1",
    given=[Integers(K), K >= 2, in_regime_1, c > 0],
    states=for_some_c(
        for_any_policy(SomeInstance(Reg >= c * K * (1 - log(K) / log(T)) * log(T) / T))
    ),
    definitions=[reg_definition, regimes_definition],
)
