import re
from importlib import import_module
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text("utf-8")


@pytest.mark.parametrize(
    "name",
    [
        "bandit_theory",
        "bandit_theory.vocabulary",
        "bandit_theory.testing",
        "bandit_theory.workbench",
    ],
)
def test_each_public_name_exists_and_is_in_the_manual(name):
    module = import_module(name)
    section = PAGE.partition(f"## `{name}`")[2].partition("\n## ")[0]
    assert all(getattr(module, each) is not None for each in module.__all__)
    assert set(module.__all__) <= set(re.findall(r"`(\w+)`", section))
