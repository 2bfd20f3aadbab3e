"""Result 5: the cumulative regret of UCB."""

from sympy import Symbol, exp, log, pi

from bandit_theory.claims.claim import Claim, Step
from bandit_theory.claims.hypotheses import bernoulli_bandit
from bandit_theory.claims.statements import Asymptotic, Cited, SomeOrdering, ThereIs, little_o
from bandit_theory.formula.relations import equal
from bandit_theory.model.library import ucb1
from bandit_theory.model.notation import means
from bandit_theory.model.quantities import Regret, SimpleRegret
from bandit_theory.papers.committing.formulas import ucb_constant
from bandit_theory.papers.committing.notation import (
    Delta,
    conventions_definition,
    distinct_means,
    gap_sum,
    n,
)
from bandit_theory.papers.committing.result_3 import PURE_EXPLORATION

rho = Symbol("rho")

result_5 = Claim(
    "committing/result-5",
    title="Cumulative regret of UCB",
    given=[bernoulli_bandit, n >= 2],
    states=Asymptotic(
        Regret(ucb1, n) <= (ucb_constant + little_o) * log(n),
        variable=n,
        remainder=(1 + pi**2 / 3) * gap_sum / log(n),
    ),
    proof=[
        Step("power", equal(Delta / 2 * exp(-rho * log(n)), Delta / 2 * n**-rho)),
        Step(
            "simple",
            Cited(
                ThereIs(
                    SomeOrdering(SimpleRegret(ucb1, n) >= Delta / 2 * n**-rho),
                    name=rho,
                    depends_on=[means],
                ),
                source=PURE_EXPLORATION,
            ),
            given=distinct_means,
            uses=["power", "committing/result-3"],
            note="Result 3 with f(n) = ln n, under its hypotheses, for any recommendation policy.",
        ),
    ],
    cases=[{"means": (1, 0), n: 100}, {"means": (0.9, 0.1), n: 10_000}],
    sweep=(n, {n: [10, 30, 100, 300, 1000, 3000, 10_000, 30_000], "means": (0.7, 0.3)}),
    definitions=[conventions_definition],
    note="The o(1) is tested in the finite form of Auer, Cesa-Bianchi and Fischer (2002).",
)
