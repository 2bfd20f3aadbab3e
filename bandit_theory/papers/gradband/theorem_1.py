"""Theorem 1 (Appendix A): the reward of randomized explore-then-commit is concave in h."""

from sympy import floor, symbols

from bandit_theory.claims.claim import Argument, Claim, Erratum, Step
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.claims.repairs import mend
from bandit_theory.claims.statements import AllOf
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.papers.gradband.formulas import etc_error
from bandit_theory.papers.gradband.notation import Delta, h, n
from bandit_theory.papers.gradband.theorem_1_proof import (
    closed_form,
    closed_form_is_concave,
    eq_6,
    in_range,
    over_the_prior,
    r,
    rounding_interpolates,
    steps,
    two_gaussian_arms,
    wrong_arm,
)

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
