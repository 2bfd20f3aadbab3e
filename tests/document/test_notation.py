"""What a paper's notation and layout are read as."""

import pytest

from bandit_theory.document.context import Context
from bandit_theory.document.judging import answer
from bandit_theory.document.premises import Premises
from bandit_theory.document.reasoning.reading import Line
from bandit_theory.document.source import contents
from bandit_theory.document.structure import outline


def read(source):
    is_prose = "$" in source.replace(r"($", "") or r"\[" in source
    text = source if is_prose else rf"We have \begin{{align}} {source} \end{{align}}"
    context = Context(outline(contents(text))).read()
    return context, [x for x in context.said if x.is_relation and not x.is_inline]


def claims(source):
    return [x.text.replace(" ", "") for x in read(source)[1] if x.mood.is_claim]


def asked(source):
    context, displayed = read(source)
    return Premises(context).question(displayed[-1], ())[0]


def hypotheses(source):
    return [each.text.replace(" ", "") for each in asked(source).hypotheses]


@pytest.mark.parametrize(
    "rows",
    [
        r"a &\le b \\ (Markov) &\le c",
        r"a &\le b \\ (\text{by the union bound}) &\le c",
        r"a &\le b \\ \textmd{(Lemma 2)} &\le c",
        r"a &\le b \\ (x \le 1) &\le c",
        r"a &\le b && \text{applying the bound to } k \\ &\le c",
        r"a &\le b && \text{definition} \\ &\le c",
        r"a &\le b \quad (u = v + w) \\ &\le c",
        r"a &\le b \\ &\vdots \\ &\le c \\ .",
        r"We have \[ a \le b \text{ ($u$ and $v$ are apart)} \le c \]",
    ],
)
def test_a_remark_does_not_break_a_chain(rows):
    assert claims(rows) == ["a<=b", "b<=c"]
    assert not any(each.is_qualified for each in read(rows)[1])


@pytest.mark.parametrize(
    ("rows", "last"),
    [
        (r"a &\le b \\ (x + y) &\le c", "(x+y)<=c"),
        (r"a &\le b \\ (\text{Reg} + y) &\le c", "(Reg+y)<=c"),
        (r"a &\le b \\ (\sum_{t=1}^n x_t) &\le c", "(Sum(x_{t},t==1..(n)))<=c"),
        (r"a &\le b \quad (u + v) \\ &\le c", ""),
    ],
)
def test_a_formula_in_brackets_is_no_remark(rows, last):
    assert claims(rows)[-1] == last


@pytest.mark.parametrize(
    "rows",
    [
        r"a \le b \quad \text{with probability } \ge 1 - \delta",
        r"a \le b && \text{on the good event}",
        r"a \le b \quad \text{(with high probability)}",
        r"a \le b && \text{in most rounds}",
        r"We have \[ c \le a. \] That is \[ \le b \]",
    ],
)
def test_a_line_that_may_mean_less_than_it_says_is_read_with_a_doubt(rows):
    said = read(rows)[1][-1]
    assert (said.text, said.is_qualified) == ("a <= b", True)


def test_a_side_of_an_equivalence_is_checked_from_the_one_before():
    first, second = read(r"a &\le b \\ \iff 2a &\le 2b")[1]
    assert first.is_qualified
    assert [each.text for each in second.own] == ["a <= b"]
    assert read(r"a \le b \impliedby 2a \le 2b")[1][0].skipped


def test_a_displayed_interval_is_two_bounds():
    assert claims(r"x/2 \in [a - 1, b]") == ["x/2>=a-1", "x/2<=b"]
    assert claims(r"x \in [a, b]^n") == ["xin[a,b]^{n}"]


def test_a_constraint_is_neither_claimed_nor_assumed():
    problem = r"\[ \text{maximize} \quad x \quad \text{subject to} \quad x \le 3 \]"
    assert claims(problem) == []
    assert not hypotheses(problem + r" Hence \[ x \le 4 \]")


@pytest.mark.parametrize(
    ("label", "later", "text"),
    [
        ("{(i)}", r"(i) \le 1", "(u+v)<=1"),
        (r"\text{(a)}", r"2 + (a) \le f(a)", "2+(u+v)<=f(a)"),
        (r"{\text{bias term}}", r"\textrm{bias term} \le 1", "(u+v)<=1"),
        ("{(i)}", r"(j) \le 1", "(j)<=1"),
    ],
)
def test_a_tag_under_a_brace_stands_for_its_term(label, later, text):
    assert claims(rf"So \[ 0 \le \underbrace{{u+v}}_{label}. \] Now \[ {later} \]")[-1] == text


@pytest.mark.parametrize(
    ("label", "defined"), [("{=: Z}", ["Z==u+v"]), ("Z", ["Z==u+v"]), ("w", []), ("{= Z}", [])]
)
def test_only_a_new_name_under_a_brace_is_defined(label, defined):
    source = rf"Take $w$. So \[ 0 \le \underbrace{{u+v}}_{label}. \] Hence \[ Z + w \le 1 \]"
    assert hypotheses(source) == defined


@pytest.mark.parametrize(
    "sign",
    [
        r"\overset{.}{=}",
        r"\mathrel{\stackrel{\text{def}}{=}}",
        r"\mathrel{\stackon[1pt]{=}{\Delta}}",
    ],
)
def test_a_marked_sign_defines_in_running_text_too(sign):
    (fact,) = asked(rf"Let $h(x) {sign} 2x$. Then \[ h(y) \le 1 \]").hypotheses
    assert (fact.text, fact.variables) == ("h (x) == 2 x", {"x"})


def test_a_glossary_entry_is_what_it_prints():
    entry = r"\newglossaryentry{rate}{name={$\eta$}, description={the rate, or step}}"
    assert claims(entry + r"So \[ \gls{rate}\xspace \le R^{\gls{hedge}} \]") == ["eta<=R_{^hedge}"]


@pytest.mark.parametrize(
    ("habit", "term", "text"),
    [
        ("q_i^t", "q^{T+1}", "q_{^T+1}"),
        ("q_i^t", "q^2", "q^{2}"),
        ("q_i^t", "q^n", "q^{n}"),
        ("q^1", "q^2", "q_{^2}"),
        (r"q \int_0^1 x dx", "q^2", "q^{2}"),
        (r"q \sum_{s=1}^t x_s", "q^t", "q^{t}"),
        ("x", "q_t^{a_t}", "q_{t}_{^a_{t}}"),
        ("x", r"q_{k^\star}", "q_{k_star}"),
    ],
)
def test_a_superscript_is_settled_by_the_whole_file(habit, term, text):
    assert claims(rf"So \[ {term} \le 1. \] See ${habit}$.") == [f"{text}<=1"]


@pytest.mark.parametrize(
    "term",
    [
        r"\max_{k=1,2,\dots,K} |y_k|",
        r"\sum_{k=1 \dots K, y_k > 0} y_k",
        r"\sum_{n_k=1}^t y_{n_k}",
        r"\sup_{x \in [0,1], j = 0,\dots,M} f_j(x)",
        r"\prod_K(x) + \nabla_t(i) + \nabla_x f(w) + \Upsilon",
        r"\langle \mathbb{1}/N, p \rangle",
        r"P(\exists i \in [n]. A_i)",
        r"\mathbb{E}[X | Y_1, \dots, Y_t]",
        r"\hat\mu_{s+1:n}",
    ],
)
def test_notation_is_read_in_full(term):
    assert "⟦" not in Line(asked(rf"{term} \le 1")).text


@pytest.mark.parametrize(
    ("source", "holds"),
    [
        (r"(u + 2v)_i = (u)_i + 2(v)_i", True),
        (r"(u + v)_i = (u + v)_j", False),
        (r"Let $z = 2y$. Then \[ g(z)_i = g(2y)_i \]", True),
        (r"\sum_{(h,i) \in L} 2y_{h,i} = 2\sum_{(h,i) \in L} y_{h,i}", True),
        (r"\sum_{(h,i) \in L} y_{h,i} = \sum_{(h,i) \in L} y_{i,h}", False),
        (r"\sum_{n_k=1}^t y_{n_k} = t y_{n_k}", False),
        (r"\sup_{x,y \in K} f(x,y) = \sup_{x \in L, y \in K} f(x,y)", False),
        (r"\sum_{x \in S} 2 = 2|S|", True),
        (r"\sum_{h=1}^H \sum_{i \in S_h} 1 = H |S_h|", False),
        (r"\mathbb{E}^\pi_b[X + Y | Z] = \mathbb{E}^\pi_b[X | Z] + \mathbb{E}^\pi_b[Y | Z]", True),
        (r"\mathbb{E}^\pi_b[X | Z] = \mathbb{E}^\pi_b[X]", False),
        (r"\hat{\mathbb{E}}[X] = \mathbb{E}[X]", False),
        (r"\mathbb{E}_{j \sim p}[y_j] = y_j", False),
        (r"2f(x_1, \dots, x_n) = f(x_1, \dots, x_n) + f(x_1, \dots, x_n)", True),
        (r"Let $x_1=y_1$ and $x_n=y_n$. So \[ f(x_1, \dots, x_n) = f(y_1, \dots, y_n) \]", False),
        (r"Define $J(X|Y) = h(X) - h(Y)$. Then \[ J(U|V) + J(V|U) = 0 \]", True),
        (r"J(X; Y, Z) = J(X, Y; Z)", False),
        (r"Let $p \in \Delta_N$. Then \[ \sum_{i=1}^N 2p_i = 2 \]", True),
        (r"Let $p \in \Delta_N$. Then \[ \sum_{i=1}^M 2p_i = 2 \]", False),
        (r"Let $p \in \Delta_N - \Delta_N$. Then \[ \sum_{i=1}^N p_i = 1 \]", False),
        (r"Let $c_t \in [0,1]^N$. Then \[ c_t(a)^2 \le c_t(a) \]", True),
        (r"Let $c_t \in [-1,1]^N$. Then \[ c_t(a)^2 \le c_t(a) \]", False),
    ],
)
def test_a_line_is_proved_and_its_near_miss_is_not(source, holds):
    assert (answer(asked(source)).verdict in ("proved", "conditional")) == holds


@pytest.mark.parametrize(
    ("source", "held"),
    [
        (r"Let $\|x_1\|, \dots, \|x_n\| \le 1$.", ["norm(x_{i})<=1fori=1..n"]),
        (r"We use $x_t$ a lot. Here $x_t$ is the step \[ x_t = 2t. \]", ["x_{t}==2t"]),
        (r"We use $x_t$ a lot. Here $x_t$ is the step, hence \[ x_t = 2t. \]", []),
        (r"\section{A} We use $x_t$. For example, let $x_t = 2t$. \section{B}", []),
        (r"\section{A} We use $x_t$. Let $x_t = 2t$. \section{B}", ["x_{t}==2t"]),
    ],
)
def test_what_the_prose_sets(source, held):
    assert hypotheses(source + r" Clearly \[ x_t + 7 \le 9 \]") == held


@pytest.mark.parametrize(
    ("steps", "is_held"),
    [
        (r"\For{$t = 1, \dots, T$} \State $x_{t+1} \gets x_t/2$ \EndFor", True),
        (r"\If{$y > 0$} \State Stop \EndIf \State Set $x_{t+1} = x_t/2$", True),
        (r"\If{$y > 0$} \State $x_{t+1} = x_t/2$ \EndIf", False),
        (r"\If{it rains} \State Stop \Else \State $x_{t+1} = x_t/2$ \EndIf", False),
        (r"\State If it rains \State $x_{t+1} = x_t/2$", False),
        (r"\State $x_{t+1} = x_t/2$ \If{it rains} \State $x_{t+1} = x_t$ \EndIf", False),
        (r"\State $x_t \gets x_{t}/2$", False),
        (r"\State $x_t = x_t + 1$", False),
        (r"\State $x_{t+1} = x_t/2$ \State $x_{t+1} \gets x_{t+1} + 1$", False),
    ],
)
def test_a_step_of_an_algorithm_holds_later_if_it_is_always_taken(steps, is_held):
    source = rf"\section{{A}} \begin{{algorithm}} {steps} \end{{algorithm}} \section{{B}}"
    assert hypotheses(source + r" So \[ x_t + 7 \le 9 \]") == ["x_{t+1}==x_{t}/2"] * is_held


def test_a_line_that_goes_on_with_a_case_keeps_its_condition():
    proof = r"If $y = 0$ then $x < y + 1$. This gives $x < 1$." + "\n\n" + r"Clearly \[ x < 2 \]"
    premises = asked(rf"\begin{{proof}} {proof} \end{{proof}}").premises
    assert [x.conditions for x in premises if x.text == "x < 1"] == [("y == 0",)]
