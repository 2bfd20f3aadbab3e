"""Starts a user's own paper."""

import os
import re
from contextlib import ExitStack
from importlib.resources import files
from pathlib import Path
from string import Template

from bandit_theory import catalog
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.files import staged


def new_paper(folder: str | os.PathLike[str]) -> Path:
    """Write a small working paper and its pytest file into a new folder, and return the folder.

    The folder's name becomes the paper's id.

    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as parent:
    ...     sorted(each.name for each in new_paper(f"{parent}/my-paper").iterdir())
    ['conftest.py', 'paper.py', 'test_my_paper.py']
    """
    path = Path(folder)
    if not re.fullmatch(r"\w[\w.-]*", path.name):
        raise InputError(f"{str(folder)!r} cannot be a paper's id; use letters, digits, - and _")
    if path.name in catalog.bundled_names():
        raise InputError(f"a bundled paper has the id {path.name!r}; choose another name")
    if path.exists() and (not path.is_dir() or any(path.iterdir())):
        raise InputError(f"{folder} exists already; choose another name, or remove it")
    module = re.sub(r"\W", "_", path.name)
    names = {"paper": "paper.py", "conftest": "conftest.py", "test": f"test_{module}.py"}
    with ExitStack() as stack:
        for template, name in names.items():
            text = (files("bandit_theory.api") / "starter" / f"{template}.txt").read_text("utf-8")
            stack.enter_context(staged(path / name, Template(text).substitute(name=path.name)))
    return path
