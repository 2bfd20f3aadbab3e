"""Lemma 3 as the paper uses it: as the score of Exp3, in Theorem 2."""

from sympy import Derivative, Sum, exp, log

from bandit_theory.claims.claim import Claim, Erratum
from bandit_theory.claims.hypotheses import Bandit
from bandit_theory.model.library import exp3, weighted_total
from bandit_theory.model.notation import K
from bandit_theory.model.quantities import RewardGradient, ScoreGradient
from bandit_theory.model.state import ArmSum
from bandit_theory.papers.gradband.lemma_3 import printed_score, setting
from bandit_theory.papers.gradband.notation import exp3_definition, i, j, n, standing, w
from bandit_theory.symbolic.families import Family
from bandit_theory.symbolic.relations import equal

# The lemma in the policy's own words, read at the pulled arm.
V = exp(w * weighted_total / K)
lemma_as_score = printed_score(
    V / ArmSum(V), weighted_total / K - ArmSum(V * weighted_total / K) / ArmSum(V)
)

# Only S and dS/dw at one w matter, so an affine S is as general as a differentiable one.
a, c = Family("a"), Family("c")
S_j, S_i = a[j] + c[j] * w, a[i] + c[i] * w
V_j, V_i = exp(w * S_j / K), exp(w * S_i / K)
V_all = Sum(V_j, (j, 1, K))

repaired = Claim(
    "gradband/lemma-3-score-repaired",
    title="Exp3's score, with S + w·dS/dw in the inner bracket",
    given=setting,
    states=equal(
        Derivative(log((1 - w) * V_i / V_all + w / K), w),
        printed_score(
            V_i / V_all,
            (S_i + w * c[i]) / K - Sum(V_j * (S_j + w * c[j]) / K, (j, 1, K)) / V_all,
        ),
    ),
    definitions=[exp3_definition],
    note="Here S_j = a_j + c_j·w, so that S_j and its derivative c_j are arbitrary.",
)

lemma_3_score = Claim(
    "gradband/lemma-3-score",
    title="Lemma 3 as the score of Exp3",
    given=[Bandit(), standing, w > 0, w <= 1],
    states=equal(RewardGradient(exp3(w), n), ScoreGradient(exp3(w), n, score=lemma_as_score)),
    errata=[
        Erratum(
            kind="false",
            printed="The lemma is offered as the score of Exp3, but it holds S fixed. S divides "
            "each reward by the probability of its pull, so it depends on w. From the third round "
            "on, Theorem 2 with this score misses the derivative of the reward.",
            repair="Put S + w·dS/dw for S in the inner bracket.",
            survives=False,
            witness={"means": (0.6, 0.4), n: 3, w: 0.5},
        )
    ],
    repaired=repaired,
    definitions=[exp3_definition],
)
