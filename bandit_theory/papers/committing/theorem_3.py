"""Theorem 3 (Section 4): lower bounds when the length of experimentation is a stopping time."""

from sympy import log

from bandit_theory.claims.claim import Claim, Erratum
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.claims.statements import Asymptotic, Cited, SomeInstance, SomeOrdering, little_o
from bandit_theory.model.notation import K
from bandit_theory.model.quantities import CommitRegret
from bandit_theory.papers.committing.formulas import lai_robbins_constant
from bandit_theory.papers.committing.inconsistency import cheap_commitment, consistent
from bandit_theory.papers.committing.notation import (
    T,
    c,
    discounted,
    distinct_means,
    gamma,
    reg_definition,
    regimes_definition,
)
from bandit_theory.papers.committing.result_1 import LAI_AND_ROBBINS
from bandit_theory.papers.committing.result_2 import for_some_c
from bandit_theory.papers.committing.rivals import algorithm, for_any_algorithm

Reg = CommitRegret(algorithm, T, gamma)

dependent_bound = for_any_algorithm(
    SomeOrdering(Asymptotic(Reg >= (lai_robbins_constant + little_o) * log(T) / T, variable=T))
)

theorem_3a = Claim(
    "committing/theorem-3a",
    title="Distribution-dependent lower bound in Regime 2",
    given=[distinct_means, discounted],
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
        "committing/theorem-3a-repaired",
        title="The same, for consistent algorithms",
        given=[distinct_means, discounted, consistent],
        states=Cited(dependent_bound, source=LAI_AND_ROBBINS),
    ),
    definitions=[reg_definition, regimes_definition],
)

theorem_3b = Claim(
    "committing/theorem-3b",
    title="Distribution-free lower bound in Regime 2",
    given=[Integers(K), K >= 2, discounted, c > 0],
    states=for_some_c(
        for_any_algorithm(SomeInstance(Reg >= c * K * (1 - log(K) / log(T)) * log(T) / T))
    ),
    definitions=[reg_definition, regimes_definition],
)
