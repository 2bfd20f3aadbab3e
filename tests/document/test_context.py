"""Which hypotheses and premises a line gets. Nothing is proved here."""

import pytest

from bandit_theory.document.context import Context
from bandit_theory.document.premises import Premises
from bandit_theory.document.source import contents
from bandit_theory.document.structure import outline


def asked(source):
    """Return the question on the line that starts ``x + 7``."""
    context = Context(outline(contents(source.replace("LINE", r"\[ x + 7 \le x^2 \]")))).read()
    (claim,) = (x for x in context.said if x.text.startswith("x + 7") and not x.is_inline)
    assert claim.mood.is_claim
    return Premises(context).question(claim, ())[0]


def lemma(statement, proof="", label="a"):
    proved = rf"\begin{{proof}} {proof} \end{{proof}}" * bool(proof)
    return rf"\begin{{lemma}}\label{{{label}}} {statement} \end{{lemma}} {proved} "


@pytest.mark.parametrize(
    "source",
    [
        "Let $x > 9$. We have LINE",
        "For all $x > 9$, LINE",
        "We have LINE for $x > 9$.",
        "Hence LINE where $x > 9$.",
        "If $x > 9$, all is well. Then LINE",
        r"Suppose that \[ x > 9. \] Rearranging, LINE",
        lemma("If $x > 9$ then $x > 2$.", "Clearly LINE"),
        lemma("We have $x > 2$ for $x > 9$.") + r"\section{Proof of \ref{a}} Clearly LINE",
        lemma("Let $x > 9$.") + lemma("Let $x < 0$.", "", "b") + r"\begin{proof}[Of \ref{a}] LINE",
        r"\section{A} Throughout, we assume $x > 9$. \section{B} Clearly LINE",
        r"Assume that: \begin{itemize} \item $x > 9$ \end{itemize} Then LINE",
        "% given: x > 9\n\\section{A} Clearly LINE",
    ],
)
def test_a_hypothesis_holds_in_its_scope(source):
    assert [each.text for each in asked(source).hypotheses] == ["x > 9"]


@pytest.mark.parametrize(
    "source",
    [
        lemma("Let $x > 9$. Then $x > 2$.") + "Clearly LINE",
        lemma("Let $x > 9$.", "Easy.") + lemma("We have LINE"),
        lemma("It holds.", "Suppose $x > 9$. This is a contradiction. Hence LINE"),
        lemma("It holds.", "Case 1: suppose $x > 9$. Done. Case 2: the rest. Then LINE"),
        lemma("It holds.", "Suppose $x > 9$. Done. Now assume $x < 1$. Hence LINE"),
        lemma("It holds.", "For $x < 1$, it is easy. For $x > 9$, it is too. Hence LINE"),
        lemma("If $x < 1$ then $x < 2$. If $x > 9$ then $x > 2$.", "Clearly LINE"),
        lemma("It holds.", r"\begin{itemize} \item Let $x > 9$. \item Also LINE \end{itemize}"),
        lemma("It holds.", "Assume for contradiction that $x > 9$. That is absurd. Hence LINE"),
        lemma("It holds.", "Suppose that $x > 9$. Done. If this fails, then LINE"),
        r"\section{A} Let $x > 9$. \section{B} Clearly LINE",
        "Suppose that $x > 9$. \n\n Clearly LINE",
        "Let $x > 9$. For all real $x$, LINE",
        "If $x > 9$, all is well. In general, LINE",
        "If $x > 9$ then $x > 2$, and if $y > 1$ then LINE",
        "We have $x > 2$ for $x > 9$, and always LINE",
        "Since $x > 9$, we have LINE",
        r"\begin{example} Let $x > 9$. \end{example} Clearly LINE",
        r"Clearly\footnote{Let $x > 9$.} LINE",
        "We have LINE Now let $x > 9$.",
    ],
)
def test_a_hypothesis_does_not_leak(source):
    assert "x > 9" not in [each.text for each in asked(source).hypotheses]


@pytest.mark.parametrize(
    ("source", "premises"),
    [
        (lemma("We have $x > 9$.", "Clearly LINE"), []),
        (lemma("We have $x > 9$.", r"By Lemma~\ref{a}, LINE"), []),
        (lemma("It holds.", "We need to show that $x > 9$. Clearly LINE"), []),
        (lemma("We have LINE", "Clearly $x > 9$."), [("x > 9", ())]),
        ("We have LINE where we used $x > 9$.", [("x > 9", ())]),
        (lemma("If $x > 10$ then $x > 9$.") + r"By \ref{a}, LINE", [("x > 9", ("x > 10",))]),
        (lemma("It holds.", "If $y > 1$ then $x > 9$. Also, LINE"), [("x > 9", ("y > 1",))]),
        (lemma("It holds.", "Clearly $x > 9$.") + lemma("It holds.", "Clearly LINE", "b"), []),
        (r"By \ref{a}, LINE" + lemma("We have $x > 9$."), [("x > 9", ())]),
        (lemma("Let $y > 1$. Then $x > 9$.") + "Hence LINE", [("x > 9", ("y > 1",))]),
        (r"Note that \[ y > 1 \implies x > 9. \] Hence LINE", [("x > 9", ("y > 1",))]),
        (lemma("If for all $t$, $y_t < 1$, then $x > 9$.") + r"By \ref{a}, LINE", []),
        (lemma("We have $x > 9$.") + r"\section{Another policy} Clearly LINE", []),
        (lemma("We have $x > 9$.", r"Use \ref{b}.") + lemma("It holds.", "Clearly LINE", "b"), []),
        ("The phase lasts until $x > 9$. Hence LINE", []),
        ("We have $x > 9$ if and only if $x > y$. Hence LINE", []),
        ("On $G$, we have $x > 9$. On the complement, LINE", []),
    ],
)
def test_a_premise_keeps_its_hypotheses_and_is_never_the_statement_being_proved(source, premises):
    assert [(each.text, each.conditions) for each in asked(source).premises] == premises


@pytest.mark.parametrize(
    "source",
    [
        lemma("It holds.", "It holds with equality at $x = 0$. Clearly LINE"),
        "Say that we pick $x = 0$.\n\n Clearly LINE",
        r"\chapter{A} Define $x_t = 2t$. \chapter{B} Clearly \[ x + 7 \le x_s \]",
    ],
)
def test_a_value_that_was_tried_or_defined_elsewhere_is_not_assumed(source):
    assert not asked(source).hypotheses


@pytest.mark.parametrize(
    ("words", "general"),
    [
        ("For all $t$, we have", {"t"}),
        ("Clearly", {"t"}),
        ("For some $t$, we have", set()),
        ("For all large $t$, we have", set()),
        ("After the first phase,", set()),
        ("Since $t$ is an exploration round,", set()),
    ],
)
def test_a_line_holds_at_each_index_unless_words_single_one_out(words, general):
    (premise,) = asked(f"{words} $y_t < x$. Hence LINE").premises
    assert premise.every_variable == general


def test_a_constant_that_exists_is_not_any_constant():
    source = lemma(r"There is a constant $C$ such that $x \le \sqrt{C}$.") + r"By \ref{a}, LINE"
    assert [each.every_variable for each in asked(source).premises] == [set()]


def test_a_function_that_a_lemma_introduces_keeps_its_meaning_in_the_proof():
    stated = lemma(r"We have $y > 1$. The function $f(x) = 2x$ grows.", r"So \[ x + 7 \le f(x) \]")
    found = asked("Define $f(x) = x$. " + stated).hypotheses
    assert [each.text for each in found] == ["f (x) == 2 x"]


def test_a_definition_made_for_one_round_is_not_about_every_round():
    defined = asked("For $t > 1$, let $x = 2t$. Then LINE").hypotheses[0]
    assert (defined.text, defined.every_variable) == ("x == 2 t", frozenset())


def test_a_word_after_one_name_says_nothing_of_the_next():
    found = asked("Let $n$ be a positive integer and $x = n/2$. Then LINE").hypotheses
    assert sorted(each.text for each in found) == ["n > 0", "n in Z", "x == n / 2"]


@pytest.mark.parametrize(
    "words",
    [
        "When $S$ is finite,",
        "If the first event does not occur we have",
        "We get the cost from case a:",
    ],
)
def test_a_display_after_a_finished_condition_is_claimed(words):
    assert asked(f"{words} LINE").claim == "x + 7 <= x ^{2}"


def test_a_martingale_is_not_taken_to_be_positive():
    assert asked(r"We have \[ x + 7 \le x_t. \] Here $x_t$ is a martingale.").reals == {"x"}


def test_a_setting_sets_nothing():
    source = lemma(r"In the stochastic setting, \[ R_n = n a. \]")
    assert Context(outline(contents(source))).read().said[-1].mood.is_claim


def test_two_lines_never_rest_on_each_other():
    context = Context(outline(contents(r"We have \[ x < y \] since $2x < 2y$."))).read()
    chosen = Premises(context).chosen
    assert [[each.text for each in chosen[x]] for x in context.said] == [["2 x < 2 y"], []]


@pytest.mark.parametrize(
    ("source", "is_closed"),
    [
        ("Let $x > 0$. Then LINE", True),
        ("Then LINE", False),
        ("Let $x > 0$ be the number of arms. Then LINE", False),
        ("Let $x > 0$. Assume that all is large. Then LINE", False),
        ("Let $x > 0$. Then LINE Here $x$ is the horizon.", False),
    ],
)
def test_a_line_can_be_refuted_only_if_all_about_its_symbols_was_read(source, is_closed):
    assert asked(source).is_closed == is_closed
