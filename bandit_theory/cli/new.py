"""``bandit-theory new``."""

import shlex
from typing import Annotated

import typer


def new(
    name: Annotated[
        str, typer.Argument(metavar="NAME", help="The new folder, and the paper's id.")
    ],
) -> None:
    """Write a small working paper, with its pytest file, to start your own from."""
    from bandit_theory.api.new import new_paper

    folder = new_paper(name)
    commands = ("bandit-theory verify", "bandit-theory report", "pytest")
    print(f"Wrote {folder / 'paper.py'} and its tests. Edit it, and check it with any of:")
    print(*(f"  {command} {shlex.quote(str(folder))}" for command in commands), sep="\n")
