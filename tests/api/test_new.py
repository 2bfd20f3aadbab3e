import pytest

from bandit_theory import InputError, new_paper


@pytest.mark.parametrize(
    ("name", "cause"), [("taken", "exists"), ("gradband", "bundled"), ('a"b', "letters")]
)
def test_a_name_that_will_not_do_is_refused_and_nothing_is_written(tmp_path, name, cause):
    (tmp_path / "taken").mkdir()
    (tmp_path / "taken" / "paper.py").write_text("mine")
    with pytest.raises(InputError, match=cause):
        new_paper(tmp_path / name)
    assert [path.read_text() for path in tmp_path.rglob("*.py")] == ["mine"]
