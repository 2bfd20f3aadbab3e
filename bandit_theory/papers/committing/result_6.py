"""Result 6: upper bounds on the simple regret."""

from sympy import log

from bandit_theory.claims.claim import Claim
from bandit_theory.claims.hypotheses import bernoulli_bandit
from bandit_theory.model.library import ucb1, unif
from bandit_theory.model.notation import K
from bandit_theory.model.policies import Recommender
from bandit_theory.model.quantities import SimpleRegret
from bandit_theory.papers.committing.formulas import (
    ucb_simple_regret_bound,
    unif_simple_regret_bound,
)
from bandit_theory.papers.committing.notation import Delta, conventions_definition, n

result_6a = Claim(
    "committing/result-6a",
    title="Simple regret of [Unif, EBA]",
    given=[bernoulli_bandit, n >= K],
    states=SimpleRegret(unif, n, Recommender.EBA) <= unif_simple_regret_bound(n),
    sweep=(n, {n: [2, 4, 10, 20, 40, 70, 100], "means": (0.6, 0.4)}),
    definitions=[conventions_definition],
)

result_6b = Claim(
    "committing/result-6b",
    title="Simple regret of [UCB, MPA]",
    given=[bernoulli_bandit, n >= K * (K + 2), n >= K + 4 * K * log(n) / Delta**2],
    states=SimpleRegret(ucb1, n, Recommender.MPA) <= ucb_simple_regret_bound(n),
    cases=[{"means": (0.9, 0.1), n: 52}, {"means": (0.8, 0.2), n: 106}],
    sweep=(n, {n: [52, 60, 70, 80, 100], "means": (0.9, 0.1)}),
    definitions=[conventions_definition],
)
