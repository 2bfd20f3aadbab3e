"""Theorem 5 (Section 6): the regret of SC-UCB."""

from sympy import E, sqrt

from bandit_theory.claims.claim import Claim, Erratum
from bandit_theory.claims.hypotheses import Assumption
from bandit_theory.model.library import sc_ucb
from bandit_theory.model.notation import K, gap
from bandit_theory.model.quantities import CommitRegret
from bandit_theory.papers.committing.formulas import sc_ucb_bound
from bandit_theory.papers.committing.notation import (
    Delta,
    T,
    gamma,
    i,
    reg_definition,
    sc_ucb_definition,
    sc_ucb_ending_definition,
    standing,
)
from bandit_theory.symbolic.relations import Each, Relation

Reg = CommitRegret(sc_ucb, T, gamma)
lam = sqrt(E / T)
definitions = [reg_definition, sc_ucb_definition, sc_ucb_ending_definition]

defined = [
    Each(i, 2, K, Relation(T * gap**2, "!=", 1)),
    Assumption("Where T·Δ_i² = 1 the bound divides 0 by 0, a singularity that cancels."),
]

theorem_5 = Claim(
    "committing/theorem-5",
    title="Regret of SC-UCB",
    given=[standing, defined],
    states=Reg <= sc_ucb_bound(T, gamma),
    errata=[
        Erratum(
            kind="false",
            printed="The bound is negative when T·Δ_i² is below about 0.05.",
            repair="Assume that every gap exceeds √(e/T).",
            survives=False,
            witness={"means": (0.5, 0.49), T: 100, gamma: 0.75},
        )
    ],
    repaired=Claim(
        "committing/theorem-5-repaired",
        title="Regret of SC-UCB when every gap exceeds √(e/T)",
        given=[standing, Delta > lam],
        states=Reg <= sc_ucb_bound(T, gamma),
        sweep=(T, {T: [10**k for k in range(2, 8)], gamma: 0.75, "means": (0.7, 0.3)}),
        definitions=definitions,
    ),
    sweep=(T, {T: [30, 100, 300, 1000, 3000, 10**5, 10**7], gamma: 0.75, "means": (0.5, 0.49)}),
    definitions=definitions,
)
