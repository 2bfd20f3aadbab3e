"""The page, in a real browser."""

import shutil
from dataclasses import replace
from itertools import combinations

import pytest

from bandit_theory import catalog, write_report
from bandit_theory.claims.findings import Finding, Verdict
from bandit_theory.report.claims import unchecked_section
from bandit_theory.report.document import Display, Node, walk
from bandit_theory.report.html import HEIGHT, lay_out
from bandit_theory.report.mathml import to_mathml
from bandit_theory.report.results import Verification


@pytest.fixture(scope="module")
def browser():
    playwright = pytest.importorskip("playwright.sync_api")
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    if not chromium:
        pytest.skip("there is no chromium on the PATH")
    with playwright.sync_playwright() as driver:
        yield driver.chromium.launch(executable_path=chromium)


@pytest.fixture(scope="module")
def address(run, tmp_path_factory):
    path = tmp_path_factory.mktemp("html") / "report.html"
    write_report(run, out=path)
    return path.as_uri()


@pytest.fixture
def page(browser, address):
    """The open report. Whatever a test does, there is no console message and no request."""
    page, trouble = browser.new_page(), []
    page.on("console", trouble.append)
    page.on("pageerror", trouble.append)
    page.on("request", lambda to: to.url.startswith((address, "data:")) or trouble.append(to.url))
    page.goto(address)
    yield page
    page.close()
    assert trouble == []


def visible(page, name):
    return page.locator(f'[id="{name}"]').is_visible()


def test_the_filter_keeps_the_row_of_a_result_that_is_argued_false(run, browser, tmp_path):
    argued = Finding(Verdict.ARGUED, "By an argument.", argues=Verdict.REFUTED)
    checked = replace(run.claims[2], result=replace(run.claims[2].result, statement=argued))
    write_report(Verification((checked,)), out=tmp_path / "argued.html")
    page = browser.new_page()
    page.goto((tmp_path / "argued.html").as_uri())
    page.get_by_role("button", name="argued").click()
    assert "argued false" in page.locator("main > .scroll tbody tr:visible").inner_text()


def test_the_filter_keeps_one_verdict_and_the_graph_opens_any_step(page):
    page.get_by_role("button", name="refuted").click()
    assert visible(page, "toy--bound--eq-2")
    assert not visible(page, "toy--bound--eq-1")
    assert not visible(page, "toy--hostile-repaired")
    page.get_by_role("button", name="consistent").click()
    assert page.locator("main > .scroll tbody tr:visible").count() == 1

    graph = page.locator("#toy--bound .graph")
    assert graph.locator("path").count() == 3
    graph.get_by_text("✗ eq-2").click()
    shown = page.locator("#toy--bound--eq-2").inner_text()
    assert "x = 1/2" in shown
    assert "bandit-theory verify toy.py::toy/bound:eq-2 --seed 3" in shown
    graph.get_by_text("✓ eq-1").click()
    assert "a square" in page.locator("#toy--bound--eq-1").inner_text()


def test_mathematics_and_figures_show_and_hostile_text_stays_text(page, hostile):
    assert page.evaluate("document.fonts.load('1em \"Report Math\"').then(all => all.length)") == 1
    above, below = (each.bounding_box() for each in page.locator("#toy--bound mfrac > *").all()[:2])
    assert above["y"] + above["height"] <= below["y"]
    assert page.evaluate("[...document.images].map(each => each.naturalWidth > 0)") == [True] * 3
    assert page.locator("#toy--hostile h3").inner_text() == f"toy/hostile: {hostile}"
    assert (page.locator("b").count(), page.locator("script").count()) == (0, 1)


def test_it_fits_a_phone_and_prints_with_its_steps_open(page):
    page.set_viewport_size({"width": 360, "height": 740})
    page.evaluate("dispatchEvent(new Event('beforeprint'))")
    assert page.evaluate("document.documentElement.scrollWidth") <= 360
    page.emulate_media(media="print")
    assert "x = 1/2" in page.locator("#toy--bound--eq-2").inner_text()
    assert not page.locator("nav").is_visible()


def test_a_notation_cannot_smuggle_in_markup():
    written = to_mathml(r"\href{javascript:a}{x} \text{<img src=b>} \style{color:red}{y}")
    assert "href=" not in written
    assert "<img" not in written
    assert "style=" not in written


def test_every_bundled_formula_is_typeset_with_no_command_left_over():
    sections = [unchecked_section(entry.claim, entry.paper) for entry in catalog.select()]
    displays = [block.math.latex for block in walk(sections) if isinstance(block, Display)]
    assert len(displays) >= len(sections)
    assert [source for source in displays if "\\" in to_mathml(source, display=True)] == []


def test_in_a_graph_arrows_point_right_and_no_boxes_overlap():
    uses = [[f"step-{used}" for used in range(n) if (n * used) % 11 == 3] for n in range(40)]
    layout = lay_out([Node(f"step-{n}", "", "proved", uses[n]) for n in range(40)])
    assert all(used.left + used.width < user.left for used, user in layout.edges)
    for a, b in combinations(sorted(layout.boxes, key=lambda box: box.left), 2):
        assert abs(a.top - b.top) > HEIGHT or a.left + a.width < b.left
