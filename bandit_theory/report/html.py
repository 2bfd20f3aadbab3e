"""Writes a document as one HTML file that needs no network."""

import base64
from collections.abc import Sequence
from importlib.resources import files

import jinja2
from markupsafe import Markup

from bandit_theory.claims.findings import Verdict
from bandit_theory.report import graph
from bandit_theory.report.document import MARKS, Figure, Line, Math, Section, anchor, names
from bandit_theory.report.figures import draw
from bandit_theory.report.mathml import math_font, to_mathml

_FONT = "/* the font goes here */"


def to_html(document: Section) -> str:
    """Return a document as a page, with its styles, script, font and figures inside."""
    folder = files("bandit_theory.report") / "page"
    environment = jinja2.Environment(
        autoescape=True, trim_blocks=True, lstrip_blocks=True, undefined=jinja2.StrictUndefined
    )
    environment.filters |= {
        "anchor": anchor,
        "image": _image,
        "kind": lambda value: type(value).__name__,
        "lay_out": graph.lay_out,
        "typeset": _typeset,
        "verdicts": _verdicts,
    }
    page = environment.from_string((folder / "report.html").read_text("utf-8")).render(
        document=document,
        names=names([document]),
        marks=MARKS,
        box_height=graph.HEIGHT,
        style=Markup(_FONT + (folder / "report.css").read_text("utf-8")),
        script=Markup((folder / "report.js").read_text("utf-8")),
    )
    source = f"url(data:font/woff;base64,{math_font(page)})"
    head, _, rest = page.partition(f"<style>{_FONT}")
    return f'{head}<style>@font-face {{ font-family: "Report Math"; src: {source}; }}\n{rest}'


def _typeset(math: Math, display: bool = False) -> Markup:
    try:
        return Markup(to_mathml(math.latex, display=display))
    except Exception:
        # latex2mathml's errors share no class. Bad LaTeX in a notation must not cost the report.
        return Markup('<code class="untypeset" title="Its LaTeX is malformed">{}</code>').format(
            math.text
        )


def _image(figure: Figure) -> str:
    return f"data:image/svg+xml;base64,{base64.b64encode(draw(figure.exhibit)).decode()}"


def _verdicts(lines: Sequence[Line]) -> str:
    """Return the verdicts in a table's row, but for those in a remark."""
    alone = (line[0] for line in lines if len(line) == 1)
    return " ".join(part for part in alone if isinstance(part, Verdict))
