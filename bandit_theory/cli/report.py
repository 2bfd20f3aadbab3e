"""``bandit-theory report``."""

from pathlib import Path
from typing import Annotated

import typer

from bandit_theory.cli import options
from bandit_theory.cli.progress import progress_bar
from bandit_theory.cli.verify import finish


def report(
    targets: options.Targets = None,
    out: Annotated[
        list[Path] | None,
        typer.Option(
            help="The file to write, .md or .html. It may be given twice.", show_default="REPORT.md"
        ),
    ] = None,
    effort: options.Effort = "standard",
    seed: options.Seed = 0,
    jobs: options.Jobs = None,
    scheduler: options.Scheduler = None,
    timeout: options.Timeout = None,
    stored_witnesses: options.StoredWitnesses = True,
    snapshot: Annotated[
        Path | None, typer.Option(help="Also write the verdicts here, for pytest to compare with.")
    ] = None,
) -> None:
    """Check claims, and write a referee's report. The exit status is that of verify."""
    out = out or [Path("REPORT.md")]
    with progress_bar("Checking") as progress:
        from bandit_theory.api.report import write_report
        from bandit_theory.report.snapshot import write_snapshot
        from bandit_theory.report.summary import headline
        from bandit_theory.report.text import to_text
        from bandit_theory.runtime.files import require_writable

        if snapshot:
            require_writable(snapshot)
        run = write_report(
            *targets or (),
            out=out,
            effort=effort,
            seed=seed,
            jobs=jobs,
            scheduler=scheduler,
            timeout=timeout,
            stored_witnesses=stored_witnesses,
            progress=progress,
        )
    if snapshot:
        write_snapshot(run, snapshot)
    print(f"{to_text([headline(run)])}\nWrote {' and '.join(map(str, out))}.")
    finish(run)
