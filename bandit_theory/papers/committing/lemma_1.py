"""Lemma 1 (Section 7): UCB-poly(δ) pulls every arm at least σ·n^δ times."""

from typing import Any

from bandit_theory.claims.claim import Claim
from bandit_theory.claims.hypotheses import bernoulli_bandit
from bandit_theory.claims.statements import ThereIs
from bandit_theory.model.events import Pulls
from bandit_theory.model.library import ucb_poly
from bandit_theory.model.notation import K
from bandit_theory.model.quantities import Probability
from bandit_theory.papers.committing.formulas import pull_share
from bandit_theory.papers.committing.notation import (
    any_arm,
    delta,
    i,
    n,
    sigma,
    ucb_poly_definition,
)
from bandit_theory.symbolic.relations import equal

polynomial = [bernoulli_bandit, delta > 0, delta <= 1]


def for_some_sigma(states: Any) -> ThereIs:
    """Return the statement that this holds for some σ > 0."""
    return ThereIs(states, name=sigma, what="positive constant", candidate=pull_share(delta))


lemma_1 = Claim(
    "committing/lemma-1",
    title="UCB-poly(δ) pulls every arm often",
    given=[polynomial, any_arm, n > K, sigma > 0],
    states=for_some_sigma(equal(Probability(ucb_poly(delta), n, Pulls(i) >= sigma * n**delta), 1)),
    cases=[{"means": (1, 0), delta: 1, i: 2, n: 100}],
    definitions=[ucb_poly_definition],
)
