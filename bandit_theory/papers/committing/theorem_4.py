"""Theorem 4 (Section 5): the regret of SEC1."""

from bandit_theory.claims.claim import Claim, Erratum
from bandit_theory.model.library import sec1
from bandit_theory.model.quantities import CommitRegret
from bandit_theory.papers.committing.formulas import sec1_bound
from bandit_theory.papers.committing.notation import (
    T,
    best_fallback_definition,
    gamma,
    random_fallback_definition,
    reg_definition,
    sec1_definition,
    standing,
)

sweep = (T, {T: [10**k for k in range(2, 17, 2)], gamma: 0.75, "means": (0.5, 0)})
with_best_fallback = CommitRegret(sec1("best"), T, gamma) <= sec1_bound(T, gamma)

theorem_4 = Claim(
    "committing/theorem-4",
    title="Regret of SEC1",
    given=standing,
    states=CommitRegret(sec1("random"), T, gamma) <= sec1_bound(T, gamma),
    variants={"fallback=best": with_best_fallback},
    errata=[
        Erratum(
            kind="false",
            printed="The threshold halves at round ln T/Δ², where every arm can leave at once "
            "with probability of order T^(−1/2). The proof omits that case. If SEC1 then commits "
            "at random, its regret is of that order too, and passes the bound at very large T.",
            repair="With no arm left, commit to the best empirical mean of the last round.",
            survives=False,
            witness={"means": (0.5, 0), T: 10**9, gamma: 0.75},
        )
    ],
    repaired=Claim(
        "committing/theorem-4-repaired",
        title="Regret of SEC1 that falls back on the best empirical mean",
        given=standing,
        states=with_best_fallback,
        sweep=sweep,
        definitions=[reg_definition, sec1_definition, best_fallback_definition],
    ),
    sweep=sweep,
    definitions=[reg_definition, sec1_definition, random_fallback_definition],
)
