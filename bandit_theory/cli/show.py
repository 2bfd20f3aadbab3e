"""``bandit-theory show``."""

from typing import Annotated

import typer

from bandit_theory.cli.options import complete_target


def show(
    target: Annotated[
        str,
        typer.Argument(
            metavar="ID", help="A claim, ID:STEP, or PATH::ID.", autocompletion=complete_target
        ),
    ],
) -> None:
    """Show a claim's statement, steps and errata, without checking it."""
    from bandit_theory.api import browse

    print(browse.show(target))
