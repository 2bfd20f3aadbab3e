"""Result 1: the lower bound of Lai and Robbins on the cumulative regret."""

import sympy
from sympy import log

from bandit_theory.claims.claim import Claim, Erratum, Step
from bandit_theory.claims.hypotheses import bernoulli_bandit
from bandit_theory.claims.statements import Asymptotic, Cited, SomeOrdering, little_o
from bandit_theory.formula.functions import kl
from bandit_theory.formula.relations import equal
from bandit_theory.model.quantities import Regret
from bandit_theory.papers.committing.formulas import lai_robbins_constant
from bandit_theory.papers.committing.inconsistency import bounded_regret, consistent
from bandit_theory.papers.committing.notation import n, theta_star
from bandit_theory.papers.committing.rivals import for_any_policy, policy, stay_while_ahead

LAI_AND_ROBBINS = "Lai and Robbins (1985), Theorem 2"
finite_divergence = theta_star < 1
p_i, p_star = sympy.symbols("p_i p_star")
two_means = [p_i > 0, p_i < p_star, p_star < 1]

lower_bound = for_any_policy(
    SomeOrdering(
        Asymptotic(Regret(policy, n) >= (lai_robbins_constant + little_o) * log(n), variable=n)
    )
)

result_1 = Claim(
    "committing/result-1",
    title="Distribution-dependent lower bound on the cumulative regret",
    given=[bernoulli_bandit, finite_divergence],
    states=lower_bound,
    proof=[
        Step(
            "divergence",
            equal(kl(p_i, p_star), p_i * log(p_i / p_star) + p_star * log(p_star / p_i)),
            given=two_means,
            note="The formula given for D. Every other result is read with the true divergence.",
        )
    ],
    note="We take θ* < 1: with θ* = 1 each divergence is infinite and the constant is 0.",
    sweep=(n, {n: [3, 10, 30, 100, 200], policy: stay_while_ahead, "means": (0.5, 0.1, 0.9)}),
    errata=[
        Erratum(
            kind="missing hypothesis",
            printed="The bound is stated for any allocation policy. A policy that settles on the "
            "first arm that looks good has bounded regret on some instances, in every order. We "
            "hold only the supplement, and the main paper may well exclude such policies.",
            repair="Assume that the policy is consistent, as Lai and Robbins do.",
            survives=False,
            witness=bounded_regret,
        ),
        Erratum(
            kind="typo",
            step="divergence",
            printed="The second term of D is printed as p*·log(p*/p_i), so D is not the divergence "
            "that the text names.",
            repair="Read (1 − p_i)·log((1 − p_i)/(1 − p*)).",
            survives=True,
            witness={p_i: 0.8, p_star: 0.9},
        ),
    ],
    repaired=Claim(
        "committing/result-1-repaired",
        title="The same, for consistent policies",
        given=[bernoulli_bandit, finite_divergence, consistent],
        states=Cited(lower_bound, source=LAI_AND_ROBBINS),
        proof=[
            Step(
                "divergence",
                equal(
                    kl(p_i, p_star),
                    p_i * log(p_i / p_star) + (1 - p_i) * log((1 - p_i) / (1 - p_star)),
                ),
                given=two_means,
            )
        ],
    ),
)
