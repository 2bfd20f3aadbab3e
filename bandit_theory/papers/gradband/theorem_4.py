"""Theorem 4 (Appendix C.2): the regret of SoftElim."""

from sympy import sqrt

from bandit_theory.claims.claim import Claim
from bandit_theory.claims.hypotheses import bounded_bandit
from bandit_theory.model.library import softelim
from bandit_theory.model.quantities import Regret
from bandit_theory.papers.gradband.formulas import softelim_bound
from bandit_theory.papers.gradband.notation import n, softelim_definition, standing

theorem_4 = Claim(
    "gradband/theorem-4",
    title="Regret of SoftElim",
    given=[bounded_bandit, standing],
    states=Regret(softelim(w=sqrt(8)), n) <= softelim_bound(n),
    # The bound says nothing until n is in the thousands, even at the widest gap.
    cases=[
        {"means": (0.9, 0.1), n: 10_000, "runs": 400},
        {"means": (0.6, 0.4), n: 30_000, "runs": 400},
        {"means": (0.9, 0.2, 0.1), n: 10_000, "runs": 400},
    ],
    sweep=(n, {n: [100, 300, 1000, 3000, 10_000, 30_000, 100_000], "means": (0.6, 0.4)}),
    definitions=[softelim_definition],
)
