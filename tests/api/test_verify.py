from dataclasses import replace

import pytest
import sympy

from bandit_theory import InputError, catalog, verify, write_report
from bandit_theory.report.summary import describe_run
from bandit_theory.testing import assert_claim
from bandit_theory.verdicts.claims import check_step
from bandit_theory.vocabulary import (
    Bandit,
    Cited,
    Claim,
    Erratum,
    K,
    Mean,
    Probability,
    Pulls,
    Step,
    equal,
    means,
    mend,
    policies,
)

x, y = sympy.symbols("x y")
QUOTED = Cited(y >= x, source="A book")
SLIP = Erratum(kind="false", printed="Too much.", repair="Less.", survives=False)

square = Claim("square", title="", states=x**2 >= 0, proof=[Step("unused", QUOTED)])
leaning = Claim(
    "leaning",
    title="",
    states=QUOTED,
    proof=[Step("book", QUOTED), Step("shift", y + 1 >= x, uses=["book"], follows=True)],
)
false = Claim("false", title="", states=x**2 > 0, errata=[SLIP])


def repaired_by(states):
    return replace(false, repaired=Claim("false-repaired", title="", states=states))


def step_of(claim, step):
    return replace(catalog.select([claim])[0], step=step)


def test_a_theorem_passes_although_a_step_that_it_does_not_need_is_open():
    run = assert_claim(square, require="proved")
    assert (run.to_json()["require"], run.to_json()["unproved"]) == ("proved", [])


@pytest.mark.parametrize(
    ("target", "said"),
    [
        (leaning, "leaning must be proved, and is cited. Open premises: book."),
        (step_of(leaning, "book"), "leaning:book must be proved, and is cited."),
        (
            step_of(leaning, "shift"),
            "shift must be proved, and only follows from open premises: book",
        ),
        (repaired_by(QUOTED), "false-repaired must be proved, and is cited."),
    ],
)
def test_what_is_not_a_theorem_fails_only_if_proofs_are_required(target, said):
    assert "must be proved" not in describe_run(assert_claim(target))
    with pytest.raises(AssertionError, match=said):
        assert_claim(target, require="proved")


def test_an_erratum_passes_and_brings_in_its_repair():
    assert repr(assert_claim(false, require="proved")) == "<Verification false: refuted>"
    run = assert_claim(step_of(repaired_by(x**2 >= 0), None), require="proved")
    assert repr(run) == "<Verification false: refuted, false-repaired: proved>"
    with pytest.raises(AssertionError, match="false-repaired must be proved"):
        assert_claim(step_of(repaired_by(QUOTED), None), require="proved")


def test_a_faulty_step_brings_in_the_step_that_mends_it():
    printed = replace(square, proof=[Step("a", x**2 > 0)])
    claim = mend(printed, errata=[replace(SLIP, step="a")], steps=[Step("a", x**2 >= 0)])
    run = assert_claim(step_of(claim, "a"), require="proved")
    assert repr(run) == "<Verification square:a: refuted, square-repaired:a: proved>"


def test_the_requirement_and_the_snapshot_must_both_hold():
    cited = Claim("cited", title="", states=QUOTED)
    assert_claim(cited, expected={"statement": "cited"})
    with pytest.raises(AssertionError, match="must be proved"):
        assert_claim(cited, expected={"statement": "cited"}, require="proved")
    with pytest.raises(AssertionError, match="in the snapshot refuted"):
        assert_claim(square, expected={"statement": "refuted"}, require="proved")


@pytest.mark.parametrize("value", ["consistent", "", True])
def test_nothing_but_a_proof_can_be_required(value):
    with pytest.raises(InputError, match="require 'proved'"):
        verify(square, require=value)


def on_a_run(name, states):
    """Return a claim whose last step is said to follow from a line that states the same."""
    steps = [Step("first", states), Step("again", states, uses=["first"], follows=True)]
    return Claim(name, title="", given=[Bandit(), equal(K, 2)], states=x**2 >= 0, proof=steps)


def test_a_report_tests_a_derived_step_and_says_loudly_if_it_is_false(tmp_path):
    def plant():
        from bandit_theory.kernel.probability.laws import Hoeffding

        Hoeffding.bound = lambda rule, bandit: sympy.Rational(1, 1000)
        return ""

    class Planted:
        """Breaks a trusted rule in the worker that receives it, and in no other process."""

        def __reduce__(self):
            return plant, ()

        def __bool__(self):
            return False

    tail = Probability(policies.etc(1), 3, Mean(1) >= means[1] + sympy.S.Half)
    wrong = replace(on_a_run("wrong", tail <= sympy.Rational(1, 1000)), note=Planted())
    once, twice = (Probability(policies.ucb1, 5, Pulls(2) > k) for k in (1, 2))
    right = on_a_run("right", twice <= once)
    untested = assert_claim(step_of(right, "again"), effort="quick")["right:again"].statement
    assert (untested.verdict, untested.evidence) == ("proved", ("symbolic",))
    run = write_report(right, wrong, out=tmp_path / "report.md", effort="quick", jobs=1)
    kept, caught = (run[each].steps["again"] for each in ("right", "wrong"))
    assert (kept.verdict, kept.evidence) == ("proved", ("symbolic", "exact"))
    assert 0 < kept.tightness.ratio <= 1
    assert (caught.verdict, run.exit_status) == ("error", 4)
    assert "THE CHECKERS DISAGREE" in caught.summary


def test_deep_effort_tests_a_derived_step_unasked():
    tail = Probability(policies.ucb1, 3, Mean(1) > Mean(2))
    claim = on_a_run("fixed", tail <= Probability(policies.ucb1, 3, Mean(1) >= Mean(2)))
    claim = replace(claim, given=[claim.given, equal(means[1], 0.75), equal(means[2], 0.5)])
    found = check_step(claim, "again", effort="deep")
    assert (found.verdict, found.evidence) == ("proved", ("symbolic", "exact"))
