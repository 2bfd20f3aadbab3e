"""The verdicts on whole papers, and each way of getting them."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest

from bandit_theory import InputError, cli, testing
from bandit_theory.api.check.running import Options
from bandit_theory.api.referee import Referee
from bandit_theory.document.files import open_paper
from bandit_theory.document.judging import answer
from bandit_theory.document.notes import read_notes
from bandit_theory.document.page import to_page
from bandit_theory.document.review import Paper
from bandit_theory.runtime.workers import Pool

CASES = Path(__file__).with_name("cases")
RIGHT = {
    "true": {"proved", "conditional"},
    "false": {"refuted", "suspect"},
    "not-a-claim": {"given"},
}
E, TOTAL = r"\mathbb{E}", r"\[ \sum_{i=1}^K N_i \le K m. \]"
SUBOPTIMAL = r"For each suboptimal arm $i$, $N_i \le 8/\Delta_i$. Hence "
SLIP = r"The cost is \[ (a + b)^2 = a^2 + 3ab + b^2. \]"


def reviewed(path, text=None, notes=(), only=()):
    """Return a paper and its verdicts, found in this process."""
    if text is not None:
        (path := path / "main.tex").write_text(text)
    paper = Paper(open_paper(path), notes, only)
    return paper, paper.review(lambda questions: {each: answer(each) for each in questions})


def verdicts(path, text, **options):
    return " ".join(each.verdict for each in reviewed(path, text, **options)[1] if each.display)


def test_no_labelled_line_gets_a_wrong_verdict_and_most_get_the_right_one():
    labels, right = json.loads((CASES / "expected.json").read_text()), Counter()
    for root in sorted(CASES.glob("*.tex")):
        for line in (each for each in reviewed(root)[1] if each.display):
            label = labels[line.file][str(line.line)]
            assert line.verdict in {*RIGHT[label], "undecided", "skipped"}, line.text()
            right[line.verdict in RIGHT[label]] += 1
    assert right.total() == sum(map(len, labels.values()))
    assert right[True] >= 0.9 * right.total()


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        # Hypotheses that clash prove nothing.
        (r"Let $x > 1$. Suppose that $x < 0$. Then \[ x^2 < x - 5. \]", "undecided"),
        # An equivalence holds both ways, and neither side is claimed.
        (r"Let $x > 0$. Then $2x \le 2$ if and only if \[ x \le 1. \]", "proved"),
        (r"Let $x > 0$. We have \[ x \le 1 \iff x \le 2. \]", "undecided undecided"),
        (r"Let $x > 0$. We have \[ x \le 1 \iff 2x \le 2. \]", "undecided proved"),
        # What is said of one index, or of some, is not said of each.
        (
            r"Fix a round $t$ with $w_t \le 1$. Then \[ \max_{1 \le t \le T} w_t \le 1. \]",
            "undecided",
        ),
        (SUBOPTIMAL + r"\[ \sum_{i=1}^K N_i \le \sum_{i=1}^K 8/\Delta_i. \]", "undecided"),
        (
            SUBOPTIMAL + r"\[ \sum_{i: \Delta_i > 0} \Delta_i N_i \le \sum_{i: \Delta_i > 0} 8. \]",
            "proved",
        ),
        # No condition contradicts the text.
        (r"Let $i \notin S$. Then \[ \max_{j \in S} \mu_j \ge \mu_i. \]", "undecided"),
        (rf"Let $X$ be standard normal. Then \[ {E}[|X|] = {E}[X]. \]", "undecided"),
        # A slip in a range, an argmin for a min, and a correction that says nothing.
        (r"Clearly \[ \max_i \sum_{t=2}^T 2x_{t,i} = 2 \max_i \sum_{t=1}^T x_{t,i}. \]", "suspect"),
        (r"Define \[ R = f(x_1) - \arg\min_{x \in S} f(x). \]", "suspect"),
        (r"Define \[ d = x_1 - \arg\min_{x \in S} f(x). \]", "given"),
        (r"Thus \[ \sum_{t=1}^T r_t = \sum_{t=2}^T r_t. \]", "undecided"),
        # A wrong line is no premise.
        (r"Let $x > 0$. Then \[ x^2 \ge x. \] Hence \[ 2x^2 \ge 2x. \]", "refuted refuted"),
        # An unread subterm may have any property.
        (r"Let $x > 0$. Then \[ x \le x \cdot \unheard{x}. \]", "undecided"),
        (r"Let $n \ge 1$. For $n$ large enough, \[ 100 \le n. \]", "undecided"),
        (r"Let $x > 0$. It is wrong that \[ x/x = 2. \]", "undecided"),
        (r"Let $x > 0$. A wrong arm costs \[ x/x = 2. \]", "refuted"),
        # No usual domain overrides a stated one.
        (r"For real $y$, \[ |y| \le y. \]", "refuted"),
        (r"Let $x = -1$. Then \[ \sqrt{x^2} = x. \]", "refuted"),
        # A name that was never introduced may have any value.
        (r"Let $x > 0$. Then \[ R \le x. \]", "undecided"),
        # What may be random stays in its expectation.
        (rf"Let $T$ be a stopping time. Then \[ {E}[T X] = T {E}[X]. \]", "undecided"),
        (rf"Let $c = \sum_{{t=1}}^n A_t$. Then \[ {E}[c Y] = c {E}[Y]. \]", "undecided"),
        (rf"Let $c = 2n$. Then \[ {E}[c Y] = c {E}[Y]. \]", "proved"),
        # What holds on an event says nothing of an expectation.
        (rf"With high probability, $X \le c$. So \[ {E}[X] \le c. \]", "undecided"),
        (rf"Assume the good event. Then $X \le 2Y$. So \[ {E}[X] \le 2{E}[Y]. \]", "undecided"),
        (rf"Clearly $X \le 2Y$. So \[ {E}[X] \le 2{E}[Y]. \]", "proved"),
        # What holds for some arms is not added up over all.
        (rf"For each active arm $i$ we have $N_i \le m$. So {TOTAL}", "undecided"),
        (rf"There is an arm $i$ with $N_i \le m$. So {TOTAL}", "undecided"),
        (rf"For each arm $i$ we have $N_i \le m$. So {TOTAL}", "conditional"),
        (rf"For a suboptimal arm $i$, we have $N_i \le m$. So {TOTAL}", "undecided"),
        (rf"Let $N_i = m$ for all arms except the best. So {TOTAL}", "undecided"),
        (
            r"Let $\Delta_1 = 0$. Then \[ \sum_{i=1}^K \Delta_i = \sum_{i=2}^K \Delta_i. \]",
            "conditional",
        ),
        # A definition keeps its condition, and a name its own meaning.
        (r"Define $f(x) = x^2$ for $|x| \le 1$. Then \[ f(3) = 9. \]", "undecided"),
        (r"Define $f(x) = x^2$ for $|x| \le 4$. Then \[ f(3) = 9. \]", "proved"),
        (r"All logarithms are to base 2. Then \[ \log 4 = 2. \]", "skipped"),
        (r"Let $\pi$ be a weight. Then \[ \pi \ge 3. \]", "undecided"),
        (r"Let $c = 1$. We update $c \leftarrow c/2$. Then \[ 4c = 2. \]", "undecided"),
        # What is not claimed is no premise.
        (r"Either $p \le 1$ or $q \le 1$. Hence \[ p + q \le 2. \]", "undecided"),
        # Matrices do not commute, and not every norm is Euclidean.
        (r"Let $A, B \in \mathbb{R}^{d \times d}$. Then \[ AB = BA. \]", "undecided"),
        (r"Take any norm. Then \[ \langle g, u \rangle \le \|g\| \|u\|. \]", "undecided"),
        # A reason in words may be all that a line needs.
        (r"Since the losses are binary, \[ 2\ell^2 + 1 = \ell + \ell + 1. \]", "undecided"),
        (r"We have \[ 2\ell^2 + 1 = \ell + \ell + 1. \]", "suspect"),
        # Half of a claim is no proof of it.
        (r"Let $x > 0$. Then \[ x \in [0, 1]. \]", "proved refuted"),
        # A lemma on x_t says nothing of x_t at another t.
        (
            r"\begin{lemma}\label{a} For all $t \ge 1$, $\unheard{t} \ge \log t$. \end{lemma}"
            r"By \ref{a}, \[ \unheard{t} \ge \log(t^2 + 9). \]",
            "undecided",
        ),
        (
            r"Of $u$ and $v$ we have \[ u = 1 + x, \quad v = 1 - x. \] So \[ 2u + v = 3 - x. \]",
            "undecided undecided suspect",
        ),
        (r"Clearly \[ 2f(1) + f(0) = 2(f(0) + f(1)) - f(1). \]", "suspect"),
        # Two sides that only a change makes one text may be equal for a reason that was not read.
        (r"Clearly \[ f(x) + 1 = f(-x) + 1. \]", "undecided"),
        ("% skip\n" + SLIP, "skipped"),
    ],
)
def test_the_guards_on_a_verdict(tmp_path, text, expected):
    assert verdicts(tmp_path, text) == expected


def test_a_line_lists_the_undecided_lines_under_it_at_any_depth(tmp_path):
    text = "Clearly \\[ R \\le c. \\]\nSo \\[ 2R \\le 2c. \\]\nSo \\[ 2R + u^2 \\le 2c + u^2. \\]"
    first, *later = reviewed(tmp_path, text)[1]
    assert first.verdict == "undecided"
    assert [(x.verdict, [y.line for y in x.open_premises]) for x in later] == [("proved", [1])] * 2


def test_notes_state_a_fact_and_dismiss_a_suspect_after_an_edit(tmp_path):
    text = SLIP + r" Also \[ \sqrt{g^2} = g. \]"
    review = reviewed(tmp_path, text)[1]
    assert [each.verdict for each in review] == ["suspect", "conditional"]
    assert review.suggestions == ["g >= 0 would prove 1 line"]
    (tmp_path / "notes.toml").write_text(
        f"format = 1\n[[given]]\nfact = 'g > 0'\n[[dismiss]]\nid = '{review.lines[0].id}'\n"
        "[[dismiss]]\nid = 'gone'"
    )
    review = reviewed(tmp_path, f"A new paragraph.\n\n{text}", read_notes(tmp_path / "notes.toml"))[
        1
    ]
    assert [each.verdict for each in review] == ["undecided", "proved"]
    assert [each.line for each in (*review.lines[1].given, *review.warnings)] == [2, 6]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("[[given]]\nfact = 'x > 0'", "no format"),
        ("format = 2", "format 2"),
        ('format = 1\n[[given]]\nfact = "\\Delta > 0"', "single quotes"),
        ("format = 1\n[[given]]\nfacts = 'x > 0'", "notes.toml:2"),
        ("format = 1\n[[given]]\nfact = 'x >'", "notes.toml:2"),
    ],
)
def test_bad_notes_are_refused(tmp_path, text, cause):
    (tmp_path / "notes.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        reviewed(tmp_path, SLIP, read_notes(tmp_path / "notes.toml"))


def test_only_one_file_is_checked_under_the_hypotheses_of_all(tmp_path, capsys):
    (tmp_path / "main.tex").write_text(SLIP + r" Let $x > 1$. \input{part}")
    (tmp_path / "part.tex").write_text("Then\n\\[ x\n< x^2. \\]")
    arguments = ["referee", str(tmp_path / "main.tex"), "--json", "--jobs", "1", "--only"]
    assert cli.run([*arguments, "part.tex"]) == 0
    line = json.loads(capsys.readouterr().out)
    assert (line["file"], line["line"], line["verdict"]) == ("part.tex", 3, "proved")
    assert line["given"] == [{"text": "x > 1", "file": "main.tex", "line": 1}]
    assert cli.run([*arguments, "other.tex"]) == 2


def test_pytest_fails_on_a_slip(tmp_path):
    (tmp_path / "main.tex").write_text(SLIP)
    with pytest.raises(AssertionError, match=r"(?s)main.tex:1: suspect.*2 in place of 3"):
        testing.assert_paper(tmp_path, jobs=1)


def test_a_save_of_an_included_file_is_seen_and_only_its_change_is_asked(tmp_path):
    (tmp_path / "main.tex").write_text(r"\[ 1 < 2 \] \input{part}")
    totals = []
    with Pool(1) as pool:
        checks = Referee(pool, Options("quick"), tmp_path / "main.tex")
        assert len(checks.run().warnings) == 1
        (tmp_path / "part.tex").write_text(r"\[ 3 < 2 \]")
        next(checks.saves())
        review = checks.run(lambda _, total: totals.append(total))
    assert ([each.verdict for each in review], totals) == (["proved", "refuted"], [1])


def test_a_save_that_breaks_a_premise_asks_again_only_what_rested_on_it(tmp_path):
    text = r"Let $x > 1$. Then \[ x > 0. \] Hence \[ x + 1 > 2. \] Also \[ x \le g(x). \]"
    (path := tmp_path / "main.tex").write_text(text)
    totals = []
    with Pool(1) as pool:
        checks = Referee(pool, Options("quick"), path)
        checks.run()
        path.write_text(text.replace("x > 0", "x < 0"))
        review = checks.run(lambda _, total: totals.append(total))
    assert [x.verdict for x in review if x.display] == ["refuted", "proved", "undecided"]
    assert totals == [1]


def test_the_page_in_a_browser(tmp_path):
    playwright = pytest.importorskip("playwright.sync_api")
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("there is no chromium on the PATH")
    hostile = "<script>alert(1)</script><img src=x>"
    text = rf"\section{{{hostile}}} Let $x > 1$. {hostile} Then \[ x < x^2, \] \[ \href{{//h}}{{y}}"
    text += rf" \text{{{hostile}}} < 1. \] \section{{B}} {SLIP}"
    (tmp_path / "page.html").write_text(to_page(*reviewed(tmp_path, text)), "utf-8")
    address, trouble = (tmp_path / "page.html").as_uri(), []
    with playwright.sync_playwright() as driver:
        page = driver.chromium.launch(executable_path=chromium).new_page()
        page.on("console", trouble.append)
        page.on("request", lambda to: to.url.startswith((address, "data:")) or trouble.append(to))
        page.goto(address)
        assert "suspect" in page.locator("details").first.get_attribute("class")
        assert hostile in page.inner_text("main") and not page.locator("script, img").count()
        proved = page.locator("main details.proved")
        assert not proved.locator("dl").is_visible()
        proved.locator("summary").click()
        proved.get_by_role("link", name="main.tex:1").click()
        assert page.locator(":target details").get_attribute("class") == "given"
    assert trouble == []


def test_an_undecided_line_is_listed_and_says_what_kept_it_from_a_search(tmp_path):
    review = reviewed(tmp_path, "Let $n \\ge 1$.\nFor $n$ large,\n\\[ 100 \\le n. \\]")[1]
    assert "undecided: main.tex at 3;" in review.text()
    assert "the word 'large'" in review.lines[-1].summary


@pytest.mark.parametrize(
    ("display", "read_as"),
    [
        # The index under a maximum is no second number.
        (r"\max_x f(x) \ge c", "Supremum(f(x), x) >= c"),
        # Neither w_t nor a new sum over i carries on a binder.
        (r"\min_{w \in W} f(w) + g(w_t) \le c", "g(w_t) + Infimum(f(w), w in W) <= c"),
        (r"Regret_T \le \log 1/\delta", "Regret_T <= log(1/delta)"),
    ],
)
def test_notation_is_read_as_its_author_means_it(tmp_path, display, read_as):
    (line,) = reviewed(tmp_path, rf"\begin{{lemma}} We have \[ {display} \] \end{{lemma}}")[1]
    assert sorted(line.read_as) == sorted(read_as)


def test_a_row_whose_brackets_do_not_match_costs_no_other_row(tmp_path):
    rows = r"a + a &= 2(a)) \\ &= 2a \\ &= 3a - a"
    found = verdicts(tmp_path, rf"So \begin{{align}} {rows} \end{{align}}")
    assert found == "skipped skipped proved"
