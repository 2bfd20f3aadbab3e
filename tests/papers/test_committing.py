"""The results of Committing Bandits get their verdicts, and faults planted in them are caught."""

from dataclasses import replace
from fractions import Fraction

import pytest

from bandit_theory.checkers import check_statement
from bandit_theory.claims.findings import Effort, Evidence, Verdict
from bandit_theory.papers.committing import paper

CLAIMS = {claim.id.removeprefix("committing/"): claim for claim in paper.all_claims()}


def check(claim, **options):
    return check_statement(claim, effort=Effort.STANDARD, seed=0, **options)


def test_theorem_2_holds_and_is_tight():
    found = check(CLAIMS["theorem-2"])
    assert found.verdict == Verdict.CONSISTENT
    assert 0.99 < found.tightness.ratio < 1


def test_theorem_2_scaled_by_nine_tenths_is_refuted():
    claim = CLAIMS["theorem-2"]
    scaled = replace(claim.states, rhs=0.9 * claim.states.rhs)
    assert check(replace(claim, states=scaled)).verdict == Verdict.REFUTED


def test_the_search_alone_refutes_theorem_5_at_a_gap_below_the_repaired_range():
    found = check(CLAIMS["theorem-5"], stored_witnesses=False)
    assert found.verdict == Verdict.REFUTED
    means = sorted(map(Fraction, found.witness.values["means"].split(",")))
    assert int(found.witness.values["T"]) * (means[-1] - means[-2]) ** 2 < 1


def test_theorem_7_is_refuted_by_a_limit():
    found = check(CLAIMS["theorem-7"])
    assert found.verdict == Verdict.REFUTED
    assert not {Evidence.EXACT, Evidence.SIMULATED} & set(found.evidence)


def test_result_4_is_refuted_where_its_bound_exceeds_one():
    found = check(CLAIMS["result-4"])
    assert found.verdict == Verdict.REFUTED
    assert int(found.witness.values["K"]) > 400 * int(found.witness.values["n"])


def test_theorem_4_turns_on_what_sec1_does_with_no_arm_left():
    claim = CLAIMS["theorem-4"]
    found = check(claim)
    assert found.verdict == Verdict.REFUTED
    assert float(found.witness.lhs) == pytest.approx(6.59549388927339e-7, rel=1e-5)
    assert check(claim, variant="fallback=best").verdict == Verdict.CONSISTENT
