"""The arguments and options that several commands share."""

from typing import Annotated, Literal

import typer


def complete_target(incomplete: str) -> list[str]:
    """Return the bundled papers, ids and steps that begin with what has been typed."""
    from bandit_theory import catalog

    paper = incomplete.partition("/")[0]
    if paper not in catalog.bundled_names():
        return [name for name in catalog.bundled_names() if name.startswith(incomplete)]
    claims = [entry.claim for entry in catalog.select([paper])]
    names = [claim.id for claim in claims]
    if ":" in incomplete:
        names = [f"{claim.id}:{step.id}" for claim in claims for step in claim.proof]
    return [name for name in names if name.startswith(incomplete)]


Targets = Annotated[
    list[str] | None,
    typer.Argument(
        metavar="[ID | ID:STEP | PAPER | PATH | PATH::ID]...",
        help="The claims. By default, those of the bundled papers. A Python file runs as code.",
        autocompletion=complete_target,
        show_default=False,
    ),
]
Effort = Annotated[
    Literal["quick", "standard", "deep"], typer.Option(help="How much work each check may do.")
]
Seed = Annotated[int, typer.Option(help="The same seed gives the same result.")]
Jobs = Annotated[int | None, typer.Option(help="Worker processes. By default, one per core.")]
Scheduler = Annotated[
    str | None, typer.Option(metavar="ADDRESS", help="Work on the Dask cluster of this scheduler.")
]
Timeout = Annotated[
    float | None, typer.Option(help="Seconds for each statement or step, before it is undecided.")
]
StoredWitnesses = Annotated[
    bool, typer.Option(help="Try each erratum's stored witness, or leave it to the search.")
]
Json = Annotated[bool, typer.Option("--json", help="Print JSON.")]
