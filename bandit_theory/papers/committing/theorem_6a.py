"""Theorem 6 (Section 7), first part: the cumulative regret of UCB-poly(δ)."""

import sympy
from sympy import E, Sum, ceiling, exp, oo

from bandit_theory.claims.claim import Claim, Step, links
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.claims.statements import Asymptotic, little_o
from bandit_theory.formula.relations import equal
from bandit_theory.model.events import Pulls
from bandit_theory.model.notation import SumOverGaps, gap
from bandit_theory.model.quantities import Expectation, Regret
from bandit_theory.papers.committing.formulas import ucb_constant
from bandit_theory.papers.committing.lemma_1 import polynomial, run
from bandit_theory.papers.committing.notation import (
    delta,
    gap_sum,
    i,
    n,
    suboptimal,
    ucb_poly_definition,
)

t, s, s_i = sympy.symbols("t s s_i")
pulls = Expectation(run, n, Pulls(i))
leading = 8 * n**delta / gap**2
term = t**2 * exp(-4 * t**delta)
A_infinity = Sum(term, (t, 1, oo))
peak = (E * delta) ** (-4 / delta)
"""The largest value of t²·term. The paper only calls A^∞(δ) finite: 2·peak is our bound on it."""

theorem_6a = Claim(
    "committing/theorem-6a",
    title="Cumulative regret of UCB-poly(δ)",
    given=[polynomial, Integers(n), n >= 1],
    states=Asymptotic(
        Regret(run, n) <= (ucb_constant + little_o) * n**delta,
        variable=n,
        remainder=(1 + 4 * peak) * gap_sum / n**delta,
    ),
    proof=[
        *links(
            "pulls",
            pulls,
            "<=",
            ceiling(leading) + Sum(2 * exp(-4 * t**delta), (s_i, 1, t), (s, 1, t), (t, 1, n)),
            "<=",
            leading + 1 + 2 * Sum(term, (t, 1, n)),
            "<=",
            leading + 1 + 2 * A_infinity,
            given=suboptimal,
        ),
        Step("term", term <= peak / t**2, given=[t >= 1]),
        Step("finite.1", A_infinity <= Sum(peak / t**2, (t, 1, oo)), uses=["term"], follows=True),
        Step("finite.2", Sum(peak / t**2, (t, 1, oo)) <= 2 * peak),
        Step("regret", equal(Regret(run, n), SumOverGaps(gap * pulls))),
        Step(
            "each-arm",
            pulls <= leading + 1 + 4 * peak,
            given=suboptimal,
            uses=["pulls.1", "pulls.2", "pulls.3", "finite.1", "finite.2"],
            follows=True,
        ),
        Step(
            "total",
            Regret(run, n) <= ucb_constant * n**delta + (1 + 4 * peak) * gap_sum,
            uses=["regret", "each-arm"],
            follows=True,
        ),
    ],
    cases=[{"means": (1, 0), delta: 0.5, n: 100}, {"means": (0.9, 0.1), delta: 0.5, n: 10_000}],
    sweep=(n, {n: [10, 100, 1000, 10_000, 100_000], delta: 0.5, "means": (0.7, 0.3)}),
    definitions=[ucb_poly_definition],
)
