import re
from html import escape

import pytest
from markdown_it import MarkdownIt

from bandit_theory.report.document import Display, Math, Section
from bandit_theory.report.markdown import PAGE_BUDGET, to_markdown
from bandit_theory.report.outline import outline


def rendered(text):
    page = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render(text)
    return page.replace("<span>$</span>", "$")


@pytest.fixture(scope="module")
def report(run):
    return to_markdown(outline(run))


def test_the_table_comes_first_then_the_errata_then_the_results(report):
    marks = ["| Result | Verdict | Evidence | Tightness |", "Errata", r"\sum_{i=2}^K"]
    marks.append("bandit-theory verify toy.py::toy/bound --seed 3")
    places = [report.index(mark) for mark in marks]
    assert places == sorted(places)
    assert report[: places[0]].count("\n") <= 6


def test_the_table_says_whether_each_fault_matters(report):
    rows = re.findall(r"<tr>\n<td>(.*?)</tr>", rendered(report), re.DOTALL)
    bound, wrong = (re.sub("<.*?>", "", row) for row in rows[:2])
    assert "0.25" in bound
    assert "no (typo)" in bound
    assert re.search(r"yes \(false\); repair ✓.proved", wrong)


def test_hostile_text_stays_text(report, hostile):
    page = rendered(report)
    assert f"</a> {escape(hostile)}</td>" in page
    assert f"# {escape(hostile)} *a* [b](c) `d` $e$ ![f](g) &amp;amp; &lt;!--" in page
    assert not re.search(r"</script|<b>|<em>|<!--", page)


def test_every_link_leads_somewhere(report):
    links = set(re.findall(r"\]\(#(.*?)\)", report))
    assert len(links) > 5
    assert links <= set(re.findall(r'<a name="(.*?)"', report))


def test_formulas_beyond_githubs_budget_stay_readable_as_text():
    half = Display(Math(r"\frac{1}{2}", "1/2"))
    page = to_markdown(Section("Many", [half] * PAGE_BUDGET))
    assert page.count("```math") == PAGE_BUDGET // 3
    assert page.count("```math") + page.count("```text\n1/2") == PAGE_BUDGET
