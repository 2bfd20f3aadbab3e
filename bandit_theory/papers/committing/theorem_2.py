"""Theorem 2 (Section 3): the regret of Non-adaptive Unif-EBA."""

from bandit_theory.claims.claim import Claim
from bandit_theory.model.library import unif_eba
from bandit_theory.model.quantities import CommitRegret
from bandit_theory.papers.committing.formulas import unif_eba_bound
from bandit_theory.papers.committing.notation import (
    T,
    gamma,
    reg_definition,
    standing,
    unif_eba_definition,
)

Reg = CommitRegret(unif_eba, T, gamma)

theorem_2 = Claim(
    "committing/theorem-2",
    title="Regret of Non-adaptive Unif-EBA",
    given=standing,
    states=Reg <= unif_eba_bound(T, gamma),
    sweep=(T, {T: [10**k for k in range(1, 10)], gamma: 0.75, "means": (0.6, 0.4)}),
    definitions=[reg_definition, unif_eba_definition],
)
