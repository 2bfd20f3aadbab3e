"""A program written against the release keeps working: later code may add, and never remove."""

import json
import runpy
from pathlib import Path

import pytest

HERE = Path(__file__).parent
RELEASED = json.loads((HERE / "surface.json").read_text("utf-8"))


@pytest.fixture(scope="module")
def present():
    return runpy.run_path(HERE / "surface.py")["describe"]()


def breaks(old, new):
    """Return the parameters on which a call that suited the old ones may now go wrong."""
    if old is None or new is None:
        return old or []
    (old, new) = ([word.partition("=")[::2] for word in each] for each in (old, new))
    names = [name for name, _ in old]
    lost = [name for name, default in old if name not in dict(new)]
    changed = [name for name, default in old if default and dict(new).get(name, default) != default]
    required = [name for name, default in new if not default and name not in names]
    moved = [
        name for k, name in enumerate(names) if name[0] in "/ *" and new[k:] and new[k][0] != name
    ]
    return [*lost, *changed, *(name for name in required if name[0] not in "*%"), *moved]


@pytest.mark.parametrize(
    ("new", "broken"),
    [
        (" a, b=1,:c=2", False),
        (" a=0, b=1, d=3,:e=4,:c=2,%rest", False),
        (" a, b=1", True),
        (" a, b=2,:c=2", True),
        (" a, b,:c=2", True),
        (" a,:b=1,:c=2", True),
        (" a, d=3, b=1,:c=2", True),
        (" a, b=1,:c=2,:d", True),
    ],
)
def test_only_an_optional_addition_to_a_signature_passes(new, broken):
    assert bool(breaks([" a", " b=1", ":c=2"], new.split(","))) == broken


@pytest.mark.parametrize("part", ["names", "flags"])
def test_each_released_name_takes_the_arguments_that_it_took(present, part):
    old, new = RELEASED[part], present[part]
    assert [name for name in old if name not in new] == []
    assert {name: found for name in old if (found := breaks(old[name], new[name]))} == {}


@pytest.mark.parametrize("part", ["ids", "json"])
def test_no_claim_step_or_json_field_is_gone(present, part):
    old, new = RELEASED[part], present[part]
    assert [name for name in old if name not in new] == []
    assert [(name, each) for name in old for each in old[name] if each not in new[name]] == []


def test_exit_statuses_and_the_step_files_verdicts_are_as_released(present):
    assert {name: present["statuses"][name] for name in RELEASED["statuses"]} == RELEASED[
        "statuses"
    ]
