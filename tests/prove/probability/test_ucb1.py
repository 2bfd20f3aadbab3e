"""The example's proof, its valid variants and the slips that a simulation cannot see."""

from dataclasses import replace
from pathlib import Path

import pytest

from bandit_theory.claims.findings import Effort
from bandit_theory.claims.translation import sequent_of
from bandit_theory.verdicts.claims import check_step
from bandit_theory.verdicts.proofs import Proof

SOURCE = (Path(__file__).parents[3] / "examples" / "ucb1.py").read_text("utf-8")


def edited(*changes):
    text, names = SOURCE, {}
    for old, new in changes:
        assert old in text
        text = text.replace(old, new)
    exec(text, names)
    return names["paper"].claims[0]


def is_theorem(claim, step=None, effort=Effort.STANDARD):
    proof = Proof.of(claim, effort)
    if step:
        return proof.lines[step].status.theorem is not None
    return proof.reach(claim.states, sequent_of(claim.states, claim.given)).theorem is not None


WIDER = [("sqrt(2*log(t)", "sqrt(3*log(t)"), ("sqrt(2 * log(pulls", "sqrt(3 * log(pulls")]


def test_the_proof_holds_with_other_valid_constants():
    claim = edited(*WIDER, ("8 * log(n)", "12 * log(n)"), ("u**-4", "u**-6"), ("** -3", "** -5"))
    assert is_theorem(claim)


@pytest.mark.parametrize(
    ("changes", "step"),
    [
        ([("** -3", "** -4")], "union"),
        (
            [
                ("bounded_bandit,\n    equal", "Bandit, Gaussian,\n    equal"),
                ("[bounded_bandit", "[Bandit(Gaussian())"),
            ],
            "union",
        ),
        ([("<= ell + late_pulls", "<= ell - 1 + late_pulls")], "early-pulls"),
    ],
    ids=["no union bound", "Gaussian rewards", "one pull less"],
)
def test_a_slip_is_not_proved(changes, step):
    assert is_theorem(edited(), step, Effort.QUICK)
    assert not is_theorem(edited(*changes), step, Effort.QUICK)


def test_hoeffding_at_a_random_count_is_a_gap_and_the_finding_gives_the_right_bound():
    claim = edited(("** -3", "** -4"))
    proof = [replace(x, by="Hoeffding") if x.id == "union" else x for x in claim.proof]
    found = check_step(replace(claim, proof=proof), "union", effort="quick")
    assert found.verdict == "refuted"
    assert "fixed number of samples, and Pulls(1) is random" in found.summary
    assert "A union bound gives (t - 1)**(-3)." in found.summary
