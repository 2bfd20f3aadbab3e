"""Theorem 2 (Appendix B): the policy-gradient identity, with any baseline."""

from sympy import Symbol

from bandit_theory.claims.claim import Claim, Erratum, Step
from bandit_theory.claims.repairs import mend
from bandit_theory.claims.statements import ForAny, Statement
from bandit_theory.formula.relations import equal
from bandit_theory.model.events import Pulls, RewardToGo
from bandit_theory.model.library import exp3, softelim
from bandit_theory.model.notation import K
from bandit_theory.model.policies import AnyPolicy
from bandit_theory.model.quantities import RewardGradient, ScoreGradient
from bandit_theory.papers.gradband import histories, theorem_2_proof
from bandit_theory.papers.gradband.notation import (
    baselines_definition,
    exp3_definition,
    mu_1,
    mu_2,
    n,
    softelim_definition,
    standing,
    w,
)
from bandit_theory.vocabulary import Bandit

pi_w, b = AnyPolicy(name="pi_w"), Symbol("b")
policies = (softelim(w), exp3(w))
baselines = ("none", "opt", "self", Pulls(1) * RewardToGo(2))
setting = (Bandit(), standing, w > 0, w <= 1)
short_runs = [
    {"means": (0.6, 0.4), n: 3, w: 0.5},
    {"means": (0.3, 0.8), n: 5, w: 0.25},
    {"means": (0.7, 0.5, 0.2), n: 4, w: 0.75},
]


def for_any_policy(states: Statement) -> ForAny:
    """Return the statement that this holds for any policy in place of ``pi_w``."""
    what = (
        "policy whose probabilities are positive, and smooth enough in w to differentiate under E"
    )
    return ForAny(states, name=pi_w, what=what, examples=policies)


printed = Claim(
    "gradband/theorem-2",
    title="The reward gradient is the expected score times the reward to go, less any baseline",
    given=setting,
    states=for_any_policy(
        ForAny(
            equal(RewardGradient(pi_w, n), ScoreGradient(pi_w, n, baseline=b)),
            name=b,
            what="baseline that sees only the earlier arms and the table of rewards",
            examples=baselines,
        ),
    ),
    proof=[
        Step(
            "eq-8",
            for_any_policy(equal(RewardGradient(pi_w, n), ScoreGradient(pi_w, n))),
            cases=short_runs,
        ),
        *theorem_2_proof.steps,
    ],
    cases=short_runs,
    definitions=[softelim_definition, exp3_definition, baselines_definition],
    note="The theorem is printed for any w, any prior and any rewards in [0, 1]. It is tested on "
    "Bernoulli instances and 0 < w ≤ 1, where Exp3 is defined; Theorem 2a has no such limit. "
    "The standing assumption of smoothness is needed. Let n = 2, let arm 1 pay y ~ U[0, 1] "
    "and arm 2 nothing, and pull arm 1 again with probability 1/2 + (y/w)·exp(−y²/w²). At w = 0 "
    "the reward has derivative 1/4, while the formula gives 0.",
)

theorem_2 = mend(
    printed,
    errata=[
        Erratum(
            kind="missing hypothesis",
            step="score-function",
            printed="The score-function identity is stated for every non-negative f, but log f "
            "has no derivative where f is zero.",
            repair="State it for positive f. Histories of probability zero add nothing to the sum.",
            survives=True,
        )
    ],
    steps=[Step("score-function", theorem_2_proof.score_function, given=[theorem_2_proof.f > 0])],
)

theorem_2a = Claim(
    "gradband/theorem-2a",
    title="The identity on every history of three rounds with two arms",
    given=histories.positive_probabilities(3),
    states=equal(histories.reward_gradient(3), histories.score_gradient(histories.baseline, 3)),
    note="For any policy, baseline and rewards. After the arms in its subscript, the policy "
    "pulls arm 1 with probability a + c·w and the baseline is b. Y_it is arm i's reward in "
    "round t. With every b at zero this is (8).",
)

theorem_2b = Claim(
    "gradband/theorem-2b",
    title="The identity for SoftElim over 200 rounds",
    given=[setting, equal(n, 200), equal(w, 1), equal(K, 2), equal(mu_1, 0.6), equal(mu_2, 0.4)],
    states=equal(RewardGradient(softelim(w), n), ScoreGradient(softelim(w), n, baseline="self")),
    cases=[{"means": (0.6, 0.4), n: 200, w: 1}],
    definitions=[softelim_definition, baselines_definition],
    note="The left side is computed exactly, and the right side is simulated.",
)
