"""Writes a document as plain text, for a terminal."""

import textwrap
from collections.abc import Iterable, Iterator

from bandit_theory.claims.findings import Verdict
from bandit_theory.report import document as doc
from bandit_theory.report.document import Block, Line

_WIDTH = 100


def to_text(blocks: Iterable[Block]) -> str:
    """Return blocks as text, with every fold open and no figure.

    >>> print(to_text([doc.Section("Title", [doc.Paragraph([Verdict.PROVED, "."])])]))
    Title
      proved.
    """
    return "\n".join(_lines(blocks, "")).strip("\n")


def plain(line: Line) -> str:
    """Return a line's text, on one line and free of control characters."""
    text = "".join(part if isinstance(part, str | Verdict) else part.text for part in line)
    return "".join(c if c.isprintable() else "?" for c in " ".join(text.split()))


def _wrapped(line: Line, first: str, rest: str) -> list[str]:
    return textwrap.wrap(
        plain(line),
        _WIDTH,
        initial_indent=first,
        subsequent_indent=rest,
        break_long_words=False,
        break_on_hyphens=False,
    )


def _lines(blocks: Iterable[Block], indent: str) -> Iterator[str]:
    for block in blocks:
        match block:
            case doc.Section(title=title, blocks=inside):
                yield from ["", *_wrapped([title], indent, indent), *_lines(inside, indent + "  ")]
            case doc.Fold(summary=title, blocks=inside):
                yield from [*_wrapped(title, indent, indent), *_lines(inside, indent + "  ")]
            case doc.Annex(blocks=inside):
                yield from _lines(inside, indent)
            case doc.Paragraph(parts):
                yield from _wrapped(parts, indent, indent)
            case doc.Display(math):
                yield from _wrapped([math], indent + "    ", indent + "      ")
            case doc.Command(text):
                yield f"{indent}$ {plain([text])}"
            case doc.Bullets(items):
                for item in items:
                    yield from _wrapped(item, f"{indent}- ", f"{indent}  ")
            case doc.Derivation(lines):
                for depth, line in lines:
                    yield from _wrapped(line, indent + "  " * depth, indent + "  " * (depth + 2))
            case doc.Table(header, rows):
                cells = [header, *([plain(cell) for cell in row] for row in rows)]
                widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
                for row in cells:
                    yield (indent + "  ".join(map(str.ljust, row, widths))).rstrip()
                yield ""
