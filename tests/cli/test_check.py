import json

import pytest

from bandit_theory.api.check import running
from bandit_theory.cli import run


def test_a_refutation_is_one_line_of_json(capsys):
    status = run(["check", "-log(1+h) <= h^2 - h", "--given", "h >= -0.684", "--json"])
    result = json.loads(capsys.readouterr().out)
    assert (status, result["verdict"], result["witness"]) == (1, "refuted", {"h": "-171/250"})


def test_a_proof_is_shown_after_the_echo(capsys):
    assert run(["check", "2n <= n^2 + 1", "--integer", "n", "--proof", "latex"]) == 0
    lines = capsys.readouterr().out.splitlines()
    assert lines[:2] == ["claim:     2*n <= n^2 + 1", "given:     n an integer"]
    assert lines[-1] == r"\end{itemize}"


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["x + * 2 < 1"], "column 5"),
        ([], "give either a claim"),
        (["--jsno"], "no such option"),
        (["x < 1", "--watch"], "needs a file"),
        (["--file", "missing.txt"], "cannot read missing.txt"),
    ],
)
def test_bad_input_gets_one_line_and_status_2(capsys, arguments, message):
    assert run(["check", *arguments]) == 2
    output = capsys.readouterr()
    assert not output.out and message in output.err and output.err.count("\n") == 1


def test_a_claim_that_runs_out_of_time_is_undecided(capsys):
    claim = "Sum(sin(t^2), (t, 1, 10^18)) <= 10^17"
    assert run(["check", claim, "--timeout", "0.2", "--effort", "deep"]) == 3
    assert "no answer within 0.2 s" in capsys.readouterr().out


def test_one_bad_line_does_not_lose_the_others(capsys, tmp_path):
    rows = [
        '{"id": "a", "claim": "x <= x^2", "given": ["x > 0"], "integers": []}',
        '{"id": "b", "claim": ',
        json.dumps({"id": "c", "claim": "x+" * 5_000_000 + "x > 0"}),
        json.dumps({"id": "d", "claim": "(" * 4000 + "x" + ")" * 4000 + " > 0"}),
        '{"id": "e", "claim": "9**9**9 > 0"}',
        '{"id": "f", "claim": "x > 0", "hypotheses": ["x > 1"]}',
        "[" * 100_000,
        '{"id": 7, "claim": "n <= n^2", "integers": "n"}',
    ]
    (path := tmp_path / "steps.jsonl").write_text("\n".join(rows))
    assert run(["check", "--file", str(path), "--json", "--jobs", "1"]) == 2
    output = capsys.readouterr()
    results = [json.loads(each) for each in output.out.splitlines()]
    assert [each["verdict"] for each in results] == ["refuted", *["invalid"] * 6, "proved"]
    assert [each["id"] for each in results[:3]] == ["a", f"{path}:2", "c"]
    assert output.err == "8 steps: 1 proved, 1 refuted, 6 invalid\n"
    assert len(output.out) < 10_000


def test_watching_checks_the_file_again_when_it_is_saved(capsys, tmp_path, monkeypatch):
    (path := tmp_path / "steps.txt").write_text("2 < 1\n")
    pauses = []

    def pause(seconds):
        pauses.append(seconds)
        if len(pauses) == 2:
            path.write_text("1 < 2\n\n2 < 1\n")
        if len(pauses) == 8:
            raise KeyboardInterrupt

    monkeypatch.setattr(running, "sleep", pause)
    assert run(["check", "--file", str(path), "--watch", "--jobs", "1"]) == 130
    unindented = [each for each in capsys.readouterr().out.splitlines() if each[0] != " "]
    assert unindented == [
        f"{path}:1: refuted",
        "1 step: 1 refuted",
        f"{path}:1: proved",
        f"{path}:3: refuted",
        "2 steps: 1 proved, 1 refuted",
    ]
