"""The tables of docs/definitions.md are the papers' own. Run this file to write them again."""

from pathlib import Path

from bandit_theory import catalog
from bandit_theory.report.document import Bullets, Paragraph, Section
from bandit_theory.report.markdown import to_markdown
from bandit_theory.report.outline import definitions_table

PAGE = Path(__file__).parents[1] / "docs" / "definitions.md"
MARK = "<!-- python verification/test_definitions.py writes the rest of this page. -->\n"


def current_page():
    sections = []
    for paper in {entry.paper.id: entry.paper for entry in catalog.select()}.values():
        assumptions = Bullets([[each] for each in paper.assumptions])
        blocks = [Paragraph(["Standing assumptions:"]), assumptions, definitions_table(paper)]
        sections.append(Section(paper.title, blocks))
    (text,) = to_markdown(Section("", sections)).values()
    return PAGE.read_text("utf-8").partition(MARK)[0] + MARK + text.partition("\n")[2]


def test_the_page_of_definitions_is_current():
    assert PAGE.read_text("utf-8") == current_page(), __doc__


if __name__ == "__main__":
    PAGE.write_text(current_page(), "utf-8")
