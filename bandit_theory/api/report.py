"""Checks claims, and writes the report on them."""

import os
from collections.abc import Sequence
from typing import Any

from bandit_theory.api.verify import verify
from bandit_theory.report.outline import outline
from bandit_theory.report.publish import publish, require_report_path
from bandit_theory.report.results import Verification

File = str | os.PathLike[str]


def write_report(
    *targets: Any, out: File | Sequence[File] = "REPORT.md", **options: Any
) -> Verification:
    """Check claims as ``verify`` does, write the report, and return what was found.

    Parameters
    ----------
    *targets
        What ``verify`` takes, or one result of it, which is then not checked again.
    out
        A file that ends in ``.md`` or ``.html``, or several. Markdown comes with a folder of
        proofs and figures, such as ``REPORT-files``.
    **options
        Those of ``verify``.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_report("gradband/theorem-1b", out=f"{folder}/REPORT.md")
    <Verification gradband/theorem-1b: proved>
    """
    files = [out] if isinstance(out, str | os.PathLike) else out
    for file in files:
        require_report_path(file)
    match targets:
        case [Verification() as run]:
            pass
        case _:
            run = verify(*targets, **{"curves": True, **options})
    document = outline(run)
    for file in files:
        publish(document, file)
    return run
