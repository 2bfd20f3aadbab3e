"""Writes a document as Markdown that GitHub renders."""

import html
import re
from collections.abc import Iterable, Iterator

from bandit_theory.claims.findings import Verdict
from bandit_theory.report.document import (
    MARKS,
    Block,
    Bullets,
    Code,
    Command,
    Derivation,
    Display,
    Fold,
    Glossary,
    Inline,
    Line,
    Link,
    Math,
    Paragraph,
    Section,
    Strong,
    Table,
    anchor,
    walk,
)
from bandit_theory.report.text import plain

PAGE_BUDGET, FORMULA_BUDGET = 2000, 1000
"""GitHub typesets no formula once a page's formulas and their braces number more than this."""


def to_markdown(document: Section) -> str:
    """Return a document as one page."""
    names = {each.name for each in walk([document]) if isinstance(each, Section | Fold)}
    return "\n\n".join(_Page(names).blocks([document], level=1, folded=False)) + "\n"


def escape(text: str) -> str:
    r"""Return text that Markdown shows as it is.

    >>> print(escape("<b>|$x"))
    &lt;b&gt;\|<span>$</span>x
    """
    escaped = re.sub(r"([\\`*_\[\]|~#])", r"\\\1", html.escape(text, quote=False))
    # GitHub looks for dollars after it has undone backslashes.
    return re.sub(r"\s+", " ", escaped).replace("$", "<span>$</span>")


def _ticks(text: str, least: int) -> str:
    return "`" * max([least, *(len(run) + 1 for run in re.findall("`+", text))])


def _code(text: str) -> str:
    text = plain([text])
    ticks, space = _ticks(text, 1), " " if "`" in text else ""
    return f"{ticks}{space}{text}{space}{ticks}" if text else ""


def _fenced(language: str, text: str) -> str:
    return f"{_ticks(text, 3)}{language}\n{text}\n{_ticks(text, 3)}"


def _verdict(verdict: Verdict) -> str:
    return f"{MARKS[verdict]}&nbsp;{verdict}"


class _Page:
    def __init__(self, names: set[str]) -> None:
        self.names, self.budget = names, PAGE_BUDGET

    def affords(self, math: Math, folded: bool) -> bool:
        # Folds get text, as GitHub does not typeset displays there.
        cost = math.latex.count("{") + 1
        if folded or cost > min(self.budget, FORMULA_BUDGET) or "`" in math.latex:
            return False
        self.budget -= cost
        return True

    def inline(self, part: Inline, folded: bool) -> str:
        match part:
            case Verdict():
                return f"**{_verdict(part)}**" if part.is_fault else _verdict(part)
            case Math() if self.affords(part, folded):
                return f"$`{part.latex}`$"
            case Math(text=text) | Code(text):
                return _code(text)
            case Strong(text):
                return f"**{escape(text)}**"
            case Link(text, target):
                return (
                    f"[{escape(text)}](#{anchor(target)})" if target in self.names else escape(text)
                )
        return escape(part)

    def line(self, parts: Line, folded: bool) -> str:
        text = "".join(self.inline(part, folded) for part in parts).strip()
        # At the start of a line these would begin a list.
        return re.sub(r"^(\d*)([-+.)])(?=[\s-]|$)", r"\1\\\2", text)

    def blocks(self, blocks: Iterable[Block], level: int, folded: bool) -> Iterator[str]:
        for block in blocks:
            match block:
                case Section(title, inside, name):
                    yield f"{'#' * level} {_target(name)}{escape(title)}"
                    yield from self.blocks(inside, level + 1, folded)
                case Fold(summary, inside, name):
                    yield f"<details><summary>{_target(name)}{_summary(summary)}</summary>"
                    yield from self.blocks(inside, level, True)
                    yield "</details>"
                case Paragraph(parts):
                    yield self.line(parts, folded)
                case Glossary() if not folded:
                    yield self.line(block.parts, folded)
                case Display(math) if self.affords(math, folded):
                    yield _fenced("math", math.latex)
                case Display(math):
                    yield _fenced("text", math.text)
                case Command(text):
                    yield _fenced("sh", text)
                case Bullets(items):
                    yield "\n".join(f"- {self.line(item, folded)}" for item in items)
                case Derivation(lines):
                    yield _fenced("text", "\n".join("  " * at + plain(line) for at, line in lines))
                case Table():
                    yield self.table(block, folded)

    def table(self, table: Table, folded: bool) -> str:
        rows = [[escape(title) for title in table.header], ["---"] * len(table.header)]
        rows += [[self.line(cell, folded) for cell in row] for row in table.rows]
        cells = ([re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in row] for row in rows)
        return "\n".join(f"| {' | '.join(row)} |" for row in cells)


def _target(name: str) -> str:
    return f'<a name="{anchor(name)}"></a>' if name else ""


def _summary(parts: Line) -> str:
    shown = (
        _verdict(part) if isinstance(part, Verdict) else html.escape(plain([part]))
        for part in parts
    )
    return " ".join(shown).replace("$", "<span>$</span>")
