"""Why the asymptotic lower bounds fail without consistency: a policy with bounded regret.

The policy is ``StayWhileAhead``, on the means 0.9, 0.5 and 0.1 in any order.
"""

from itertools import permutations

from sympy import Limit, Rational, exp, log, oo

from bandit_theory.papers.committing.notation import Delta, N, T, n, theta_star
from bandit_theory.papers.committing.rivals import stay_while_ahead
from bandit_theory.vocabulary import (
    AllOf,
    Argument,
    Assumption,
    Bandit,
    Erratum,
    K,
    Regret,
    Relation,
    Step,
    equal,
    gaps,
    kl,
)

consistent = Assumption(
    "The policy is consistent: on every instance, its regret is o(n^a) for every a > 0."
)
consistent_algorithm = Assumption("The algorithm, as a policy for all T rounds, is consistent.")

best, middle, worst = Rational(9, 10), Rational(1, 2), Rational(1, 10)
orders = list(permutations((best, middle, worst)))
these_means = [
    Bandit(distinct=True),
    equal(K, 3),
    equal(theta_star, best),
    equal(Delta, best - middle),
    equal(gaps[2] + gaps[3], 2 * best - middle - worst),
]
claimed = sum((best - mean) / kl(mean, best) for mean in (middle, worst))

r = Rational(2, 5)
"""Bounds the chance that a visit to the best arm ends."""
cost_of_a_tour = sum((best - mean) * 2 / (2 - 3 * mean) for mean in (middle, worst))
most_regret = Rational(17, 4)

_BOUNDED = (
    "Take the means 0.9, 0.5 and 0.1, in any order. Stay on an arm while its lead, wins less "
    "twice the losses on this visit, is at least 0; then move to the next arm. On an arm of mean "
    "θ < 2/3 the lead drifts by 3θ − 2 and stops at −2 or above, so by Wald's identity a visit "
    "lasts at most 2/(2 − 3θ) pulls on average. On the best arm r^lead is a supermartingale for "
    "r = 2/5, so a visit ends with probability at most r. Each worse arm is therefore visited at "
    "most 1/(1 − r) times on average, and the regret is below 17/4 for all n. "
)
_bounded_steps = [
    Step(
        "escape",
        Relation(best * r + (1 - best) / r**2, "<=", 1),
        note="r^lead is a supermartingale on the best arm.",
    ),
    Step("tours", Relation(cost_of_a_tour / (1 - r), "<=", most_regret)),
    Step(
        "bounded",
        Regret(stay_while_ahead, n) <= most_regret,
        given=[equal(n, 40)],
        cases=[{"means": order, n: 40} for order in orders],
        note="What the argument gives for all n, tested at one in every order.",
    ),
]
_CITES = ("Wald's identity", "Ville's inequality for nonnegative supermartingales")

bounded_regret = Argument(
    shows="refuted",
    text=_BOUNDED + "So E[R_n]/ln n tends to 0, and the claimed constant is positive.",
    given=these_means,
    steps=[
        *_bounded_steps,
        Step("limit", equal(Limit(most_regret / log(n), n, oo), 0)),
        Step("claimed", Relation(claimed, ">", 1)),
    ],
    cites=_CITES,
)

discount = Rational(99, 100)
z, w = Rational(11, 10), exp(Rational(1, 27))
most_loss = most_regret + (1 - discount) * best * (54 * log(T) + 1) + 4
"""Bounds T·Reg: the regret of experimenting, the discount, and the cost of a wrong choice."""

cheap_commitment = Argument(
    shows="refuted",
    text=_BOUNDED
    + "Let γ = 0.99, experiment for N = ⌈54 ln T⌉ pulls, and commit to the most pulled arm. On a "
    "worse arm w^pulls·z^lead is a supermartingale for z = 1.1 and w = e^(1/27), so a visit of "
    "length τ has E[w^τ] ≤ z². The pulls B of both worse arms then have E[w^B] ≤ z⁴/(1 − r·z⁴) "
    "≤ 4. A wrong choice needs B ≥ N/2, which has probability at most 4·w^(−N/2) ≤ 4/T. So "
    "T·Reg/ln T ends below 0.49 in every order, and the claimed constant exceeds 1.",
    given=these_means,
    steps=[
        *_bounded_steps,
        Step(
            "visits",
            AllOf(*(Relation(w * (m * z + (1 - m) / z**2), "<=", 1) for m in (middle, worst))),
            note="w^pulls·z^lead is a supermartingale on both worse arms.",
        ),
        Step("moment", AllOf(Relation(r * z**4, "<", 1), Relation(z**4 / (1 - r * z**4), "<=", 4))),
        Step("markov", 4 * w ** (-N / 2) <= 4 / T, given=[T >= 3, 54 * log(T) <= N]),
        Step("limit", Limit(most_loss / log(T), T, oo) <= Rational(49, 100)),
        Step("claimed", Relation(claimed, ">", 1)),
    ],
    cites=(*_CITES, "Markov's inequality"),
)

inherited_gap = Erratum(
    kind="missing hypothesis",
    printed="The bound is stated for any algorithm, and so inherits the gap in Result 1: an "
    "algorithm that settles on the first arm that looks good does better. We hold only the "
    "supplement, so Reg is inferred from the proofs, and the main paper may well exclude such "
    "algorithms.",
    repair="Assume that the algorithm is consistent.",
    survives=False,
    witness=cheap_commitment,
)
"""The erratum of the first parts of Theorems 1 and 3."""
