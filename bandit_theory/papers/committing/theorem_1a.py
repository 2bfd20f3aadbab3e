"""Theorem 1 (Section 2), first part: the distribution-dependent lower bound in Regime 1."""

import sympy
from sympy import Max, Min, exp, log

from bandit_theory.claims.claim import Claim, Erratum, Step
from bandit_theory.claims.statements import Asymptotic, Cited, ForAny, SomeOrdering, little_o
from bandit_theory.formula.relations import equal
from bandit_theory.model.library import bayes_optimal, unif
from bandit_theory.model.policies import CommitAfter, Recommender
from bandit_theory.model.quantities import CommitRegret
from bandit_theory.papers.committing import theorem_1a_optimum as optimum
from bandit_theory.papers.committing.formulas import lai_robbins_constant
from bandit_theory.papers.committing.inconsistency import (
    cheap_commitment,
    consistent_algorithm,
    inherited_gap,
)
from bandit_theory.papers.committing.notation import (
    Delta,
    N,
    T,
    distinct_means,
    gamma,
    theta_star,
    xi,
)
from bandit_theory.papers.committing.result_1 import LAI_AND_ROBBINS
from bandit_theory.papers.committing.result_3 import for_some_xi, our_xi
from bandit_theory.papers.committing.rivals import (
    algorithm,
    for_any_policy,
    settles_early,
    stay_while_ahead,
)
from bandit_theory.papers.committing.theorem_1b import (
    Reg,
    decomposed,
    definitions,
    in_regime_1,
    mean_r,
    reduction,
    theorem_1b,
    two_policies,
)


def in_the_limit(
    constant: sympy.Expr, remainder: sympy.Expr | None = None, regret: sympy.Expr = Reg
) -> SomeOrdering:
    """Return the lower bound (constant + o(1))·ln T/T, in some ordering of the arms."""
    bound = regret >= (constant + little_o) * log(T) / T
    return SomeOrdering(Asymptotic(bound, variable=T, remainder=remainder))


def for_any_schedule(constant: sympy.Expr) -> ForAny:
    """Return the bound for any algorithm in Regime 1, whose N may grow with T."""
    states = in_the_limit(constant, regret=CommitRegret(algorithm, T, gamma))
    return ForAny(states, name=algorithm, what="algorithm in Regime 1", examples=[settles_early])


c1, A = lai_robbins_constant, (1 - gamma) * theta_star
our_constants = {optimum.T: T, optimum.A: A, optimum.c2: Delta / 2, optimum.c3: our_xi}
rest = optimum.F0(N).xreplace(our_constants) / T
remainder_3 = (A / optimum.c3 * (optimum.offset + 1 - 2 / (optimum.c3 * T)) / log(T)).xreplace(
    our_constants
)
worst, a, b, o_a, o_b = sympy.symbols("x a b epsilon_a epsilon_b")

dependent_bound = for_some_xi(for_any_schedule(Max(A / xi, c1, evaluate=False)))
given = [distinct_means, in_regime_1]

proof = [
    Step(
        "combined.1",
        for_any_policy(SomeOrdering(Reg >= gamma * c1 * log(N) / T + rest), two_policies),
        uses=["committing/result-1", "committing/result-3"],
        note="With ξ = −ln(1 − θ*). The first term alone can exceed 1, whatever ξ is.",
    ),
    Step("combined.2", gamma * c1 * log(N) / T + rest >= rest),
    *optimum.steps,
    Step(
        "eq-3",
        for_any_policy(in_the_limit(A / our_xi, remainder_3), [bayes_optimal, stay_while_ahead]),
        given=[optimum.large_T.xreplace(our_constants)],
        uses=["combined.1", "combined.2", "minimum.1", "minimum.2", "minimum.3"],
    ),
    *(
        Step(step.id, step.states, uses=[theorem_1b.step(step.id)], follows=True)
        for step in reduction
    ),
    Step("eq-4", for_any_schedule(c1), uses=["split.1", "split.2", "usual", "committing/result-1"]),
    Step(
        "either",
        worst >= (Max(a, b) + Min(o_a, o_b)) * log(T) / T,
        given=[worst >= (a + o_a) * log(T) / T, worst >= (b + o_b) * log(T) / T],
        uses=["eq-3", "eq-4"],
        note="Combining (3) and (4), where x is the largest E[Reg] over the orderings.",
    ),
]

wrong_sign = {
    optimum.A: 0.45,
    optimum.c2: 0.2,
    optimum.c3: 2.5,
    optimum.N_star: 3,
    optimum.T: 1630,
}

errata = [
    inherited_gap,
    Erratum(
        kind="false",
        step="combined.1",
        printed="Result 1 is applied at a finite N without its o(1). For close means the term "
        "γ·c₁·ln N/T exceeds 1.",
        repair="Leave that term out, as the next line does.",
        survives=True,
        witness={"means": (0.5, 0.49, 0.1), N: 3, T: 3, gamma: 0.75},
    ),
    Erratum(
        kind="typo",
        step="length",
        printed="The bound on N* subtracts the logarithm of c₂c₃/(2(1 − γ)θ*), where solving the "
        "line above it adds that logarithm.",
        repair="Change the sign. The term ends in the o(1) either way.",
        survives=True,
        witness=wrong_sign,
    ),
    Erratum(
        kind="typo",
        step="minimum.3",
        printed="The same sign is carried into the bound on F₀.",
        repair="Change it there too.",
        survives=True,
        witness=wrong_sign,
    ),
    Erratum(
        kind="missing hypothesis",
        step="eq-4",
        printed="(4) applies Result 1 to any algorithm, though that result needs a consistent one.",
        repair="Assume that the algorithm is consistent.",
        survives=False,
        witness=cheap_commitment,
    ),
]

theorem_1a = Claim(
    "committing/theorem-1a",
    title="Distribution-dependent lower bound in Regime 1",
    given=given,
    states=dependent_bound,
    proof=proof,
    errata=errata,
    note="On our reading, the ordering may depend on T.",
    sweep=(
        T,
        {
            T: [30, 100, 300, 1000],
            N: 30,
            gamma: 0.75,
            algorithm: CommitAfter(unif, Recommender.EBA, 30),
            "means": (0.9, 0.5, 0.1),
        },
    ),
    repaired=Claim(
        "committing/theorem-1a-repaired",
        title="The same, for consistent algorithms",
        given=[given, consistent_algorithm],
        states=Cited(dependent_bound, source=f"(3), and for (4) from {LAI_AND_ROBBINS}"),
        proof=[
            Step(
                "result-3",
                for_any_policy(
                    SomeOrdering(mean_r >= Delta / 2 * exp(-our_xi * N)), [stay_while_ahead]
                ),
                uses=["committing/result-3-repaired"],
            ),
            Step(
                "combined.1",
                for_any_policy(SomeOrdering(decomposed >= rest), two_policies),
                uses=["result-3"],
                follows=True,
                note="The left side is E[Reg], by the step split.1.",
            ),
            *optimum.mended,
            Step(
                "eq-3",
                equal(
                    optimum.least_F0(optimum.offset).xreplace(our_constants) / T,
                    (A / our_xi + remainder_3) * log(T) / T,
                ),
                uses=["combined.1", "minimum.3"],
                note="The bound on F₀ is (3), with the remainder that was tested there.",
            ),
            Step(
                "eq-4",
                Cited(for_any_schedule(c1), source=LAI_AND_ROBBINS),
                uses=["committing/theorem-1a:usual", "committing/result-1-repaired"],
            ),
        ],
        definitions=definitions,
    ),
    definitions=definitions,
)
