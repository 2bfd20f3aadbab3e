"""A repair repeats what a changed step affects, and borrows the rest."""

import pytest
from sympy.abc import x, y

from bandit_theory import InputError
from bandit_theory.claims.claim import Claim, Step
from bandit_theory.claims.repairs import mend
from bandit_theory.verdicts.claims import check_step

PRINTED = Claim(
    "notes/sum",
    title="A sum",
    states=x + y <= 3,
    proof=[
        Step("x", x <= 1),
        Step("y", y <= 2),
        Step("twice", 2 * y <= 4, uses=["y"], follows=True),
        Step("total", x + y <= 3, uses=["x", "y"], follows=True),
    ],
)


@pytest.mark.parametrize(("bound", "verdict"), [(0, "proved"), (2, "refuted")])
def test_what_followed_from_a_changed_step_is_derived_again(bound, verdict):
    repaired = mend(PRINTED, errata=[], steps=[Step("x", x <= bound)]).repaired
    assert [step.id for step in repaired.proof] == ["x", "total"]
    assert check_step(repaired, "total").verdict == verdict


def test_a_step_that_replaces_none_is_refused():
    with pytest.raises(InputError, match="z"):
        mend(PRINTED, errata=[], steps=[Step("z", x <= 0)])
