"""Theorem 1 (Appendix A): the reward of randomized explore-then-commit is concave in h."""

import sympy
from sympy import Derivative, Integral, Sum, ceiling, exp, floor, oo, pi, sqrt, symbols

from bandit_theory.papers.gradband.formulas import etc_error, etc_reward
from bandit_theory.papers.gradband.notation import Delta, h, j, mu_1, n
from bandit_theory.vocabulary import (
    AllOf,
    Argument,
    Bandit,
    Claim,
    Each,
    Erratum,
    Family,
    Gaussian,
    Integers,
    K,
    Mean,
    Phi,
    Probability,
    Relation,
    Reward,
    Step,
    equal,
    links,
    mend,
    policies,
)

x, J = symbols("x J")
q, c = Family("q"), Family("c")

two_gaussian_arms = (
    Bandit(rewards=(Gaussian(),), unique_best=False),
    equal(K, 2),
    Integers(n),
    n >= 2,
)
in_range = (h >= 1, h <= floor(n / 2))

r = Reward(policies.etc(h), n)
wrong_arm = Probability(policies.etc(h), n, Mean(1) < Mean(2))
centred_difference = Mean(1) - Mean(2) - Delta
closed_form = etc_reward(n, h, mu_1, Delta)
loss = etc_error(h, Delta) * (n - 2 * h)
r_below, r_above = r.subs(h, floor(h)), r.subs(h, ceiling(h))

# Two derivatives at one point are all that is used of f and g, so quadratics are general.
f, g = (sum(a * x**power for power, a in enumerate(symbols(f"{name}_0:3"))) for name in ("f", "g"))


def d(formula: sympy.Expr, variable: sympy.Symbol, order: int = 1) -> sympy.Expr:
    """Return a derivative, unevaluated."""
    return Derivative(formula, (variable, order))


def falling_convex(formula: sympy.Expr, variable: sympy.Symbol) -> list[Relation]:
    """Return the relations that make a formula non-negative, decreasing and convex."""
    return [
        Relation(formula, ">=", 0),
        Relation(d(formula, variable), "<=", 0),
        Relation(d(formula, variable, 2), ">=", 0),
    ]


eq_6 = equal(r, mu_1 * n - Delta * (h + wrong_arm * (n - 2 * h)))
closed_form_is_concave = Relation(d(closed_form, h, 2), "<=", 0)
rounding_interpolates = equal(r, (1 - (h - floor(h))) * r_below + (h - floor(h)) * r_above)
over_the_prior = Step(
    "prior",
    Relation(Sum(q[j] * c[j], (j, 1, J)), "<=", 0),
    given=[
        Integers(J),
        J >= 1,
        Each(j, 1, J, Relation(q[j], ">=", 0)),
        Each(j, 1, J, Relation(c[j], "<=", 0)),
    ],
    note="An average of concave functions is concave. Here q is a prior over J instances, and "
    "c is the second difference of the reward on each.",
)

steps = [
    Step("eq-6", eq_6, given=[Integers(h)]),
    Step(
        "normal-difference",
        equal(Probability(policies.etc(h), n, centred_difference < x), Phi(x / sqrt(2 / h))),
        given=[Integers(h)],
    ),
    *links(
        "eq-7",
        wrong_arm,
        "==",
        Probability(policies.etc(h), n, Mean(1) - Mean(2) < 0),
        "==",
        Probability(policies.etc(h), n, centred_difference < -Delta),
        "==",
        etc_error(h, Delta),
        "==",
        Integral(exp(-(x**2) / 2), (x, -oo, -Delta * sqrt(h / 2))) / sqrt(2 * pi),
        given=[Integers(h)],
    ),
    Step("product-rule-1", equal(d(f * g, x), d(f, x) * g + f * d(g, x))),
    Step(
        "product-rule-2",
        equal(d(f * g, x, 2), d(f, x, 2) * g + 2 * d(f, x) * d(g, x) + f * d(g, x, 2)),
    ),
    Step(
        "product",
        AllOf(*falling_convex(f * g, x)),
        given=[falling_convex(f, x), falling_convex(g, x)],
        uses=["product-rule-1", "product-rule-2"],
        note="Only two derivatives at one point matter, so f and g are any quadratics.",
    ),
    Step(
        "error-is-convex",
        AllOf(*falling_convex(etc_error(h, Delta), h)),
        given=[Delta > 0],
        uses=["eq-7.3"],
    ),
    Step("rounds-left-are-convex", AllOf(*falling_convex(n - 2 * h, h))),
    Step(
        "loss-is-convex",
        Relation(d(loss, h, 2), ">=", 0),
        given=[Delta > 0],
        uses=["product", "error-is-convex", "rounds-left-are-convex"],
    ),
    Step(
        "regret-is-convex",
        Relation(d(Delta * (h + loss), h, 2), ">=", 0),
        given=[Delta > 0],
        uses=["loss-is-convex"],
    ),
    Step(
        "reward-is-concave",
        closed_form_is_concave,
        given=[Delta > 0],
        uses=["eq-6", "regret-is-convex"],
    ),
    over_the_prior,
    Step("interpolation", equal(r, (ceiling(h) - h) * r_below + (h - floor(h)) * r_above)),
    Step(
        "interpolant-is-continuous",
        AllOf(
            abs(r - r_below) <= Delta * n * (h - floor(h)),
            abs(r - r_above) <= Delta * n * (ceiling(h) - h),
        ),
        uses=["interpolation"],
        note="Read of the interpolant that the text means, with Δ·n as a Lipschitz constant.",
    ),
    Step(
        "interpolant-is-concave",
        r.subs(h, h + 1) - r <= r - r.subs(h, h - 1),
        given=[Integers(h), n >= 6, h >= 2, h <= floor(n / 2) - 1],
        uses=["reward-is-concave", "prior", "interpolation"],
        note="Its slope does not rise at any integer.",
    ),
]


other, share = symbols("h_2 lambda")

theorem_1a = Claim(
    "gradband/theorem-1a",
    title="Closed form of the explore-then-commit reward, (6) and (7)",
    given=[two_gaussian_arms, Integers(h), in_range],
    states=AllOf(eq_6, equal(wrong_arm, etc_error(h, Delta))),
    cases=[{"means": (0.6, 0.4), n: 200, h: 10}, {"means": (1, 0), n: 11, h: 5}],
)

theorem_1b = Claim(
    "gradband/theorem-1b",
    title="The closed form is concave in h",
    given=[Integers(n), n >= 2, in_range, Delta >= 0],
    states=closed_form_is_concave,
)

printed = Claim(
    "gradband/theorem-1",
    title="The reward of randomized explore-then-commit is concave in h",
    given=[
        two_gaussian_arms,
        [in_range, other >= 1, other <= floor(n / 2), share >= 0, share <= 1],
    ],
    states=Relation(
        share * r + (1 - share) * r.subs(h, other),
        "<=",
        r.subs(h, share * h + (1 - share) * other),
    ),
    proof=steps,
    argument=Argument(
        shows="proved",
        text="At an integer h the reward on one instance is the closed form, because the "
        "difference of the two empirical means is normal. The closed form is concave on the "
        "whole range. Randomized rounding joins its values at the integers by straight lines, "
        "which keeps it concave, and so does averaging over a prior.",
        cites=[
            "A sum of independent normal variables is normal.",
            "The linear interpolant of a concave function is concave.",
        ],
        given=[Integers(n), n >= 2],
        steps=[
            Step(
                "closed-form",
                equal(r, closed_form),
                given=[two_gaussian_arms, Integers(h), in_range],
            ),
            Step("concave", closed_form_is_concave, given=[in_range, Delta >= 0]),
            Step("rounding", rounding_interpolates, given=[two_gaussian_arms, in_range]),
            over_the_prior,
        ],
    ),
    note="Stated for one instance. The Bayes reward is an average over instances, so it is "
    "concave for every prior that has a mean exactly when this holds.",
)

theorem_1 = mend(
    printed,
    errata=[
        Erratum(
            kind="typo",
            step="interpolation",
            printed="The interpolation gives the weight ⌈h⌉ − h to ⌊h⌋, and h − ⌊h⌋ to ⌈h⌉. At "
            "an integer h both weights are zero, and so is the formula.",
            repair="Give ⌊h⌋ the weight 1 − (h − ⌊h⌋).",
            survives=True,
            witness={"means": (1, 0), n: 2, h: 1, other: 1},
        )
    ],
    steps=[Step("interpolation", rounding_interpolates)],
)
