"""Result 3: a small cumulative regret forces a large simple regret."""

from typing import Any

import sympy
from sympy import exp, log

from bandit_theory.claims.claim import Claim, Step
from bandit_theory.claims.hypotheses import Assumption, bernoulli_bandit
from bandit_theory.claims.statements import AllOf, Cited, SomeOrdering, ThereIs
from bandit_theory.model.policies import Recommender
from bandit_theory.model.quantities import Regret, SimpleRegret
from bandit_theory.papers.committing.notation import Delta, distinct_means, n, theta_star, xi
from bandit_theory.papers.committing.rivals import for_any_policy, policy

PURE_EXPLORATION = "Bubeck, Munos and Stoltz (2011), Theorem 1"

D = sympy.Symbol("D")
f = sympy.Function("f")

our_xi = -log(1 - theta_star)
"""The paper names no ξ. In every order, n rewards are all 0 with probability at least e^(−ξn)."""


def for_some_xi(states: Any) -> ThereIs:
    """Return the statement that this holds for some ξ that depends on the means alone."""
    return ThereIs(states, name=xi, what="constant that depends on the means", candidate=our_xi)


in_general = Cited(
    ThereIs(
        SomeOrdering(SimpleRegret(policy, n) >= Delta / 2 * exp(-D * f(n))),
        name=D,
        what="constant that depends on C and the means, where E[R_n] ≤ C·f(n) on every instance",
    ),
    source=PURE_EXPLORATION,
)
in_particular = for_some_xi(
    for_any_policy(
        *(
            SomeOrdering(SimpleRegret(policy, n, recommender) >= Delta / 2 * exp(-xi * n))
            for recommender in Recommender
        )
    )
)

result_3 = Claim(
    "committing/result-3",
    title="Distribution-dependent lower bound on the simple regret",
    given=[distinct_means, Assumption("The ordering may depend on n.")],
    states=AllOf(in_general, in_particular),
    proof=[
        Step(
            "linear-regret",
            for_any_policy(Regret(policy, n) <= theta_star * n, bayes=False),
            given=[bernoulli_bandit],
            note="The remark that opens Section 1.3.",
        )
    ],
    note="The bound for a general f is cited. Its case f(n) = n, which Theorem 1 uses, is tested.",
)
