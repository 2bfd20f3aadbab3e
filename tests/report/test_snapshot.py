import pytest

from bandit_theory.report.snapshot import changes


def verdicts(statement, **steps):
    return {"statement": statement, "steps": steps}


@pytest.mark.parametrize(
    ("stored", "found"),
    [
        (verdicts("consistent", a="undecided"), verdicts("proved", a="proved")),
        (verdicts("proved", a="refuted"), verdicts("argued true", a="argued false")),
        (verdicts("consistent"), verdicts("consistent", added="proved")),
    ],
    ids=["a better prover", "an argument", "an added step"],
)
def test_a_users_snapshot_accepts_what_ours_does_not(stored, found):
    assert not changes(stored, found)
    assert changes(stored, found, exact=True)


@pytest.mark.parametrize(
    ("stored", "found"),
    [
        (verdicts("proved"), verdicts("consistent")),
        (verdicts("consistent"), verdicts("refuted")),
        (verdicts("refuted"), verdicts("proved")),
        (verdicts("proved"), verdicts("argued false")),
        (verdicts("proved", a="proved"), verdicts("proved")),
    ],
)
def test_a_weaker_or_opposite_verdict_and_a_lost_step_are_changes(stored, found):
    assert len(changes(stored, found)) == 1
