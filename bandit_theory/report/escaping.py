"""Text, code and verdicts in GitHub's Markdown. Whatever a claim says stays text."""

import html
import re

from bandit_theory.claims.findings import Verdict
from bandit_theory.report.document import MARKS, Line
from bandit_theory.report.text import plain


def escape(text: str) -> str:
    r"""Return text that Markdown shows as it is.

    >>> print(escape("<b>|$x"))
    &lt;b&gt;\|<span>$</span>x
    """
    escaped = re.sub(r"([\\`*_\[\]|~#])", r"\\\1", html.escape(text, quote=False))
    return _without_math(re.sub(r"\s+", " ", escaped))


def _without_math(text: str) -> str:
    # GitHub looks for dollars after it has undone backslashes.
    return text.replace("$", "<span>$</span>")


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def code(text: str) -> str:
    text = plain([text])
    ticks, space = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{space}{text}{space}{ticks}" if text else ""


def fenced(language: str, text: str) -> str:
    return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}"


def badge(verdict: Verdict) -> str:
    return f"{MARKS[verdict]}&nbsp;{verdict}"


def as_html(parts: Line) -> str:
    """Return a line for a place where Markdown is not read, such as a fold's summary."""
    shown = (
        badge(each) if isinstance(each, Verdict) else html.escape(plain([each])) for each in parts
    )
    return _without_math(" ".join(shown))


def diagram_label(text: str) -> str:
    """Return text for a Mermaid node, with all but letters and digits as numbered entities."""
    return "".join(
        c if c.isalnum() or c in " .-" or c in MARKS.values() else f"#{ord(c)};" for c in text
    )
