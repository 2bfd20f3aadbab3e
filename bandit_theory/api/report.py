"""Checks claims, and writes the report on them."""

import os
from pathlib import Path
from typing import Any

from bandit_theory.api.verify import verify
from bandit_theory.catalog import Target
from bandit_theory.report.markdown import to_markdown
from bandit_theory.report.outline import outline
from bandit_theory.report.results import Verification
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.files import write_atomically


def write_report(
    *targets: Target | Verification, out: str | os.PathLike[str] = "REPORT.md", **options: Any
) -> Verification:
    """Check claims as ``verify`` does, write the report, and return what was found."""
    if Path(out).suffix != ".md":
        raise InputError(f"cannot tell the format of {out}; end its name with .md")
    match targets:
        case [Verification() as run]:
            pass
        case _:
            run = verify(*targets, curves=True, **options)  # type: ignore[arg-type]
    write_atomically(out, to_markdown(outline(run)))
    return run
