"""Result 2: a distribution-free lower bound on the cumulative regret."""

from typing import Any

from sympy import Rational, log

from bandit_theory.claims.claim import Claim
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.claims.statements import SomeInstance, ThereIs
from bandit_theory.model.notation import K
from bandit_theory.model.quantities import Regret
from bandit_theory.papers.committing.notation import c, n
from bandit_theory.papers.committing.rivals import for_any_policy, policy


def for_some_c(states: Any) -> ThereIs:
    """Return the statement that this holds for some universal c > 0.

    The candidate comes from the minimax bound √(K·n)/20, which exceeds K·ln(n/K)/20.
    """
    return ThereIs(
        states, name=c, what="positive constant", candidate=Rational(1, 20), depends_on=[]
    )


result_2 = Claim(
    "committing/result-2",
    title="Distribution-free lower bound on the cumulative regret",
    given=[Integers(K, n), K >= 2, n >= 1, c > 0],
    states=for_some_c(for_any_policy(SomeInstance(Regret(policy, n) >= c * K * (log(n) - log(K))))),
    sweep=(n, {n: [4, 8, 16, 32, 64], "means": (0.75, 0.5)}),
    note="Tested with c = 1/20 and N₀ = 1, and with an instance that may depend on n. That one "
    "instance serves for every n is due to Mannor and Tsitsiklis (2004), and no finite test "
    "reaches it.",
)
