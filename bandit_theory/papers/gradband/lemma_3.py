"""Lemma 3 (Appendix B): the derivative of Exp3's log-probability, with S held fixed."""

import sympy
from sympy import Derivative, Sum, exp, log

from bandit_theory.claims.claim import Claim, links
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.formula.families import Family
from bandit_theory.formula.relations import equal
from bandit_theory.model.notation import K
from bandit_theory.papers.gradband.notation import exp3_definition, i, j, w

S = Family("S")
setting = (Integers(K, i), K >= 2, i >= 1, i <= K, w > 0, w <= 1)

V_i, V_j = exp(w * S[i] / K), exp(w * S[j] / K)
V = Sum(V_j, (j, 1, K))
pi_i = (1 - w) * V_i / V + w / K


def printed_score(softmax: sympy.Expr, centred: sympy.Expr) -> sympy.Expr:
    """Return the lemma's right side, from V_i/V and the inner bracket."""
    return (softmax * ((1 - w) * centred - 1) + 1 / K) / ((1 - w) * softmax + w / K)


centred = S[i] / K - Sum(V_j * S[j] / K, (j, 1, K)) / V

lemma_3 = Claim(
    "gradband/lemma-3",
    title="Derivative of Exp3's log-probability, with S held fixed",
    given=setting,
    states=equal(Derivative(log(pi_i), w), printed_score(V_i / V, centred)),
    proof=[
        *links(
            "log-derivative",
            Derivative(log(pi_i), w),
            "==",
            Derivative(pi_i, w) / pi_i,
            "==",
            ((1 - w) * Derivative(V_i / V, w) - V_i / V + 1 / K) / pi_i,
        ),
        *links(
            "quotient",
            Derivative(V_i / V, w),
            "==",
            Derivative(V_i, w) / V + V_i * Derivative(1 / V, w),
            "==",
            V_i * S[i] / (V * K) - V_i / V**2 * Sum(V_j * S[j] / K, (j, 1, K)),
            "==",
            V_i / V * centred,
        ),
    ],
    definitions=[exp3_definition],
    note="S is any vector that does not depend on w. Exp3's own S does: see "
    "gradband/lemma-3-score.",
)
