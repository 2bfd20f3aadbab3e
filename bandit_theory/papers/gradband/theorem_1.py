"""Theorem 1 (Appendix A): the reward of randomized explore-then-commit is concave in h."""

from sympy import Derivative, Sum, floor, symbols

from bandit_theory.claims.claim import Argument, Claim, Step
from bandit_theory.claims.hypotheses import Bandit, Integers
from bandit_theory.claims.statements import AllOf
from bandit_theory.model.events import Mean
from bandit_theory.model.instances import Gaussian
from bandit_theory.model.library import etc
from bandit_theory.model.notation import K
from bandit_theory.model.quantities import Probability, Reward
from bandit_theory.papers.gradband.formulas import etc_error, etc_reward
from bandit_theory.papers.gradband.notation import Delta, expectations_exist, h, j, mu_1, n
from bandit_theory.symbolic.families import Family
from bandit_theory.symbolic.relations import Each, Relation, equal

h_0, h_1, share, J = symbols("h_0 h_1 lambda J")
weight, bend = Family("q"), Family("c")

gaussian_bandit = Bandit(rewards=(Gaussian(),), unique_best=False)
two_gaussian_arms = (gaussian_bandit, equal(K, 2), Integers(n), n >= 2)
in_range = (h >= 1, h <= floor(n / 2))

r = Reward(etc(h), n)
wrong_arm = Probability(etc(h), n, Mean(1) < Mean(2))
closed_form = etc_reward(n, h, mu_1, Delta)
fraction = h - floor(h)

eq_6 = equal(r, mu_1 * n - Delta * (h + wrong_arm * (n - 2 * h)))
eq_7 = equal(wrong_arm, etc_error(h, Delta))
closed_form_is_concave = Relation(Derivative(closed_form, (h, 2)), "<=", 0)
rounding_interpolates = equal(
    r, (1 - fraction) * r.subs(h, floor(h)) + fraction * r.subs(h, floor(h) + 1)
)

theorem_1a = Claim(
    "gradband/theorem-1a",
    title="Closed form of the explore-then-commit reward, (6) and (7)",
    given=[two_gaussian_arms, Integers(h), in_range],
    states=AllOf(eq_6, eq_7),
    cases=[{"means": (0.6, 0.4), n: 200, h: 10}, {"means": (1, 0), n: 11, h: 5}],
)

theorem_1b = Claim(
    "gradband/theorem-1b",
    title="The closed form is concave in h",
    given=[Integers(n), n >= 2, in_range, Delta >= 0],
    states=closed_form_is_concave,
)

theorem_1 = Claim(
    "gradband/theorem-1",
    title="The reward of randomized explore-then-commit is concave in h",
    given=[
        two_gaussian_arms,
        expectations_exist,
        [h_0 >= 1, h_0 <= floor(n / 2), h_1 >= 1, h_1 <= floor(n / 2), share >= 0, share <= 1],
    ],
    states=Relation(
        share * r.subs(h, h_0) + (1 - share) * r.subs(h, h_1),
        "<=",
        r.subs(h, share * h_0 + (1 - share) * h_1),
    ),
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
            Step(
                "rounding",
                rounding_interpolates,
                given=[two_gaussian_arms, n >= 4, h >= 1, h < floor(n / 2)],
            ),
            Step(
                "prior",
                Relation(Sum(weight[j] * bend[j], (j, 1, J)), "<=", 0),
                given=[
                    Integers(J),
                    J >= 1,
                    Each(j, 1, J, weight[j] >= 0),
                    Each(j, 1, J, bend[j] <= 0),
                ],
                note="q is the prior, and c the second difference of the reward on an instance.",
            ),
        ],
    ),
    note="Stated for one instance. The Bayes reward is an average over instances, so it is "
    "concave for every prior exactly when this holds.",
)
