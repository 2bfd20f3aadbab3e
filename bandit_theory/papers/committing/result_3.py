"""Result 3: a small cumulative regret forces a large simple regret."""

from typing import Any

import sympy
from sympy import exp, log

from bandit_theory.claims.claim import Claim, Erratum, Step
from bandit_theory.claims.hypotheses import bernoulli_bandit
from bandit_theory.claims.statements import AllOf, Cited, SomeOrdering, ThereIs
from bandit_theory.formula.relations import equal
from bandit_theory.model.library import unif
from bandit_theory.model.notation import K, means
from bandit_theory.model.policies import Recommender
from bandit_theory.model.quantities import Regret, SimpleRegret
from bandit_theory.papers.committing.notation import Delta, distinct_means, n, theta_star, xi
from bandit_theory.papers.committing.rivals import (
    RotatingFavourite,
    for_any_policy,
    policy,
    stay_while_ahead,
)

PURE_EXPLORATION = "Bubeck, Munos and Stoltz (2011)"

D, f = sympy.Symbol("D"), sympy.Function("f")

our_xi = -log(1 - theta_star)
"""The paper names no ξ. In every order, n rewards are all 0 with probability at least e^(−ξn),
and a recommendation made on those is wrong at least half the time in some order."""


def for_some_xi(states: Any) -> ThereIs:
    """Return the statement that this holds for some ξ that depends on the means alone."""
    return ThereIs(states, name=xi, candidate=our_xi, depends_on=[means])


in_general = Cited(
    ThereIs(
        SomeOrdering(SimpleRegret(policy, n) >= Delta / 2 * exp(-D * f(n))),
        name=D,
        what="constant that depends on C and the means, where E[R_n] ≤ C·f(n) on every instance",
    ),
    source=PURE_EXPLORATION,
)
in_particular = for_some_xi(
    for_any_policy(SomeOrdering(SimpleRegret(policy, n) >= Delta / 2 * exp(-xi * n)))
)

rotating = [SimpleRegret(RotatingFavourite(), time, Recommender.MPA) for time in (1, 3, 7)]

result_3 = Claim(
    "committing/result-3",
    title="Distribution-dependent lower bound on the simple regret",
    given=distinct_means,
    states=AllOf(in_general, in_particular),
    proof=[
        Step(
            "linear-regret",
            for_any_policy(Regret(policy, n) <= theta_star * n, [unif, stay_while_ahead]),
            given=[bernoulli_bandit],
            note="The remark that opens Section 1.3.",
        ),
        Step(
            "one-ordering",
            SomeOrdering(sympy.Mul(*rotating) > 0),
            given=[equal(K, 3)],
            note="If one ordering served for every n, this policy would err at n = 1, 3 and 7.",
        ),
    ],
    errata=[
        Erratum(
            kind="gap",
            step="one-ordering",
            printed="The text does not say whether the ordering may depend on n. It must: a pair "
            "whose recommendation goes round the arms is, in any one ordering, right at some n.",
            repair="Say that the ordering may depend on n, and in Theorem 1 on T. We read it so.",
            survives=True,
            witness={"means": (0.9, 0.5, 0.1)},
        )
    ],
    repaired=Claim(
        "committing/result-3-repaired",
        title="The case f(n) = n, with ξ = −ln(1 − θ*) and an ordering for each n",
        given=distinct_means,
        states=in_particular,
        sweep=(n, {n: [3, 6, 9, 15, 21, 30], policy: unif, "means": (0.3, 0.2, 0.1)}),
    ),
    note="On our reading, the ordering may depend on n. "
    "The bound for a general f is cited. Its case f(n) = n, which Theorem 1 uses, is tested. "
    "The Bayes-optimal pair covers every recommendation policy.",
)
