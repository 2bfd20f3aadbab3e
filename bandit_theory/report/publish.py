"""Puts a report on disk, so that a kill or a full disk leaves the old one whole."""

import os
import re
from contextlib import ExitStack
from pathlib import Path
from urllib.parse import quote

from bandit_theory.report.document import Section
from bandit_theory.report.markdown import folder_of, to_markdown
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.files import require_writable, staged, write_atomically

_MARKDOWN, _HTML = (".md", ".markdown"), (".html", ".htm")


def require_report_path(out: str | os.PathLike[str]) -> None:
    """Refuse a path that no report can be written to. Call it before the long work."""
    if Path(out).suffix.lower() not in (*_MARKDOWN, *_HTML):
        raise InputError(f"cannot tell the format of {out}; end its name with .md or .html")
    require_writable(out)


def publish(document: Section, out: str | os.PathLike[str]) -> None:
    """Write a document as HTML, or as Markdown with a folder of proofs and figures."""
    path = Path(out)
    if path.suffix.lower() in _HTML:
        from bandit_theory.report.html import to_html

        write_atomically(path, to_html(document))
        return
    files = to_markdown(document, path.name)
    stale = _linked_files(path) - files.keys()
    # Nothing moves until the disk holds every file, and the report itself moves last.
    with ExitStack() as stack:
        for name, text in files.items():
            stack.enter_context(staged(path.parent / name, text))
    for name in stale:
        (path.parent / name).unlink(missing_ok=True)


def _linked_files(report: Path) -> set[str]:
    """Return the files of its own folder that an earlier report links to, and no others."""
    if not report.is_file():
        return set()
    folder = folder_of(report.name)
    link = rf"\]\({re.escape(quote(folder))}/([a-z0-9_.-]+\.(?:md|svg))[#)]"
    return {f"{folder}/{name}" for name in re.findall(link, report.read_text("utf-8", "replace"))}
