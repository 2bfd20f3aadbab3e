"""Theorem 6 (Section 7): the cumulative and the simple regret of UCB-poly(δ)."""

from sympy import E

from bandit_theory.claims.claim import Claim
from bandit_theory.claims.statements import Asymptotic, little_o
from bandit_theory.model.library import ucb_poly
from bandit_theory.model.notation import K
from bandit_theory.model.policies import Recommender
from bandit_theory.model.quantities import Regret, SimpleRegret
from bandit_theory.papers.committing.formulas import ucb_constant, ucb_poly_simple_regret_bound
from bandit_theory.papers.committing.lemma_1 import for_some_sigma, polynomial
from bandit_theory.papers.committing.notation import delta, gap_sum, n, sigma, ucb_poly_definition

A_bound = 2 * (E * delta) ** (-4 / delta)
"""Our bound on A^∞(δ), which the paper only calls finite."""

theorem_6a = Claim(
    "committing/theorem-6a",
    title="Cumulative regret of UCB-poly(δ)",
    given=polynomial,
    states=Asymptotic(
        Regret(ucb_poly(delta), n) <= (ucb_constant + little_o) * n**delta,
        variable=n,
        remainder=(1 + 2 * A_bound) * gap_sum / n**delta,
    ),
    cases=[{"means": (1, 0), delta: 0.5, n: 100}, {"means": (0.9, 0.1), delta: 0.5, n: 10_000}],
    sweep=(n, {n: [10, 100, 1000, 10_000, 100_000], delta: 0.5, "means": (0.7, 0.3)}),
    definitions=[ucb_poly_definition],
)

theorem_6b = Claim(
    "committing/theorem-6b",
    title="Simple regret of [UCB-poly(δ), EBA]",
    given=[polynomial, n > K, sigma > 0],
    states=for_some_sigma(
        SimpleRegret(ucb_poly(delta), n, Recommender.EBA)
        <= ucb_poly_simple_regret_bound(n, delta, sigma)
    ),
    cases=[{"means": (0.9, 0.1), delta: 1, n: 40}],
    definitions=[ucb_poly_definition],
)
