"""Sums over sets, optima, unknown functions, expectations, vectors and growth, as they are read."""

from fractions import Fraction
from random import Random

import pytest
import sympy

from bandit_theory import InputError, check
from bandit_theory.api.check import one_step
from bandit_theory.api.check.files import read_steps
from bandit_theory.api.check.solving import solve
from bandit_theory.claims.reading import read_claim
from bandit_theory.evaluate.point.enclose import enclose
from bandit_theory.formula.families import Family
from bandit_theory.formula.glossary import Glossary
from bandit_theory.formula.latex.links import inline_text
from bandit_theory.formula.printing import as_text


def reading(line, **options):
    claim, *given = line.split(" ; ")
    step = one_step(claim, given, (), ())
    return read_claim(step.claim, step.given, **options)


def echo(line, **options):
    found = reading(line, **options)
    problem = found.problems[0]
    return " ; ".join(as_text(each, found.events) for each in (problem.goal, *problem.given))


X = {1: 3, 2: -1, 3: 4, 4: -2}
PAIRS = [(i, j) for i in X for j in X]


@pytest.mark.parametrize(
    ("latex", "value"),
    [
        (r"\sum_{i \ne j} x_i x_j", sum(X[i] * X[j] for i, j in PAIRS if i != j)),
        (r"\sum_{1 \le i < j \le K} i x_j", sum(i * X[j] for i, j in PAIRS if i < j)),
        (r"\sum_{i,j=1}^K x_i j", sum(X[i] * j for i, j in PAIRS)),
        (r"\sum_{\substack{i=1 \\ i \ne 2}}^K x_i", sum(X[i] for i in X if i != 2)),
        (r"\sum_{i : 0 < x_i < 4} x_i", sum(x for x in X.values() if 0 < x < 4)),
        (r"\prod_{i \in [K] \setminus \{3\}} x_i", X[1] * X[2] * X[4]),
        (r"|\{ i \in [K] : x_i > 0 \}|", sum(x > 0 for x in X.values())),
        (r"\sum_{i < K} x_i \sum_{i \le K} x_i^2", 6 * sum(x * x for x in X.values())),
        (r"\max_i x_i \cdot \min_i x_i", max(X.values()) * min(X.values())),
        (r"\max_{i : x_i < 0} x_i", max(x for x in X.values() if x < 0)),
        (r"\min\{x_1, \dots, x_K\}", min(X.values())),
        (r"1 + 3 + \cdots + 3^K", sum(3**k for k in range(5))),
        (r"7 + 2 + 4 + \dots + 2K", 7 + sum(range(2, 9, 2))),
        (r"x_1 x_2 \cdots x_K", X[1] * X[2] * X[3] * X[4]),
        (r"(1 - K)^+ + 1 \cdot (2 \wedge K) + {K \over 8} + K^\frac12", Fraction(9, 2)),
        (r"\begin{cases} 1 & \text{if } K < 2 \\ 5, & \text{otherwise} \end{cases}", 5),
        ("∑_{i=1}^K x_i^2 - max_i x_i", sum(x * x for x in X.values()) - max(X.values())),
    ],
)
def test_a_formula_has_the_value_that_a_plain_loop_gives(latex, value):
    point = {sympy.Symbol("K"): Fraction(4), **{Family("x")[i]: Fraction(x) for i, x in X.items()}}
    assert enclose(reading(f"{latex} = 0").problems[0].goal.lhs, point) == value


SAME = r"""
\mathbb{P}(A \cap B^c) \le \Pr[\overline{A \cup B}] :: P(A and not B) <= P(not (A or B))
\mathbb{P}(\exists t \le n : X_t > 1) \le 1 :: P(Union(X_t > 1, t = 1..n)) <= 1
\mathbb{P}(X_t > 1, \forall t \in [n]) \le 1 :: P(Intersection(X_t > 1, t in [n])) <= 1
\mathbb{E}\big[ |X| \,\big|\, Y \big] \ge \mathbb{E} X^2 :: E[abs(X) | Y] >= E[X^2]
\mathbb{E}[XY] = \mathbb{V}[X] ; X \perp Y :: E[XY] = Var(X) ; X and Y are independent
\{X > 2\} \subseteq \{X > 1\} \cup G :: 1{X > 2} <= Indicator(X > 1 or G)
\langle x, y \rangle \le \|x\|_{A}^2 \lVert y \rVert_{A^{-1}} :: x^T y <= norm(x, A)^2 norm(y, A^-1)
x^\top y \le ||x||_1 \Vert y \Vert_\infty :: ⟨x, y⟩ <= ‖x‖_1 ‖y‖_∞
\hat\mu - \Delta \le \mu^* + \mathrm{KL}(p \| q). :: μ̂ - ∆ <= mu^* + KL(p||q).
\boxed{\textcolor{red}{x} \le \mathcal{G}} :: x <= Gcal
\log n \in \mathcal{O}(n) \text{ as } n \to \infty :: log n = O(n) for large n
\sup_{0 < x \le 1} x \le \underset{i \le K}{\max}\, y_i :: sup(x, x in (0, 1]) <= max(y_i, i in [K])
K = O(n) ; K \ge 2 ; constants depend on K :: K = O(n) given K >= 2, constants depend on K
f(x) \le 1 ; \forall y > 0, f(y) \le 1 :: f(x) <= 1 ; f(y) <= 1 for all y > 0
"""


@pytest.mark.parametrize("row", SAME.strip().splitlines())
def test_latex_and_plain_text_mean_the_same_and_so_does_the_echo(row):
    latex, text = row.split(" :: ")
    assert reading(latex).problems == reading(text).problems == reading(echo(text)).problems


RANGES = r"""
\sum_{t=1}^n \sum_{i=1}^K p_{t,i} > 0 ; p_{t,i} > 0 :: p[t, i] > 0 for t = 1..n, i = 1..K
\sum_{t=1}^n x_{A_t} > 0 ; x_i > 0 :: x[A[t]] > 0 for t = 1..n ; A[t] integer for t = 1..n
\sum_{t=1}^n N_i(t) > 0 ; N_i(t) \ge 1 :: N(i, t) >= 1 for t = 1..n
\sum_{t=1}^n a_t > 0 ; a_t \text{ is decreasing} :: a[t] >= a[t + 1] for t = 1..n
\sum_{t=1}^n a_t > 0 ; a_t > 0 \text{ for } t \ge 2 :: a[t] > 0 for t = 2..n
\sum_{t=1}^n a_t > 0 ; a_1 \le \dots \le a_n \le 1 :: a[n] <= 1 ; a[i] <= a[i + 1] for i = 1..n - 1
S_n > S_0 + \sum_{t=1}^n x_t ; S_t = S_{t-1} + x_t :: S[t] == S[t - 1] + x[t] for t = 1..n
\int_0^1 f(x) dx \le 1 ; f(x) \le 1 :: f(x) <= 1 for all x with x >= 0, x <= 1
f(a) \le f(b) ; f \text{ increasing} :: f(x) <= f(y) for all x, y with x <= y
x_j > 0 ; j \in \arg\min_{i \in [K]} x_i :: j >= 1 ; j <= K ; x[i] >= x[j] for i = 1..K
\max_i x_i > 0 :: K >= 1
|S| \le \sum_{i \in T} 1 ; S \subseteq [K] :: S[i] != 1 for i = K + 1..M ; M >= K
\mathbb{E}[X_A] = 0 ; \mathbb{E}[X_i] = 0 :: E[X[i]] == 0 for i = -oo..oo ; A integer
"""


@pytest.mark.parametrize("row", RANGES.strip().splitlines())
def test_a_hypothesis_gets_the_range_that_the_claim_uses(row):
    line, expected = row.split(" :: ")
    assert echo(line).partition(" ; ")[2] == expected


def test_the_arm_that_a_sum_leaves_out_may_be_an_exception():
    line = r"\sum_{i \ne i^*} \Delta_i > \Delta_{i^*} ; \Delta_i > 0 ; \Delta_{i^*} = 0"
    for widely in (False, True):
        assert "Delta[i] > 0 for i = 1..K with i != i_star ; Delta[i_star] == 0" in echo(
            line, widely=widely
        )


@pytest.mark.parametrize(
    ("line", "for_a_proof", "for_a_counterexample"),
    [
        ("X = E[X]", "X", "X"),
        ("T = E[T]", "T", "T"),
        ("E[X] <= Y ; X <= Y", "X Y", "X Y"),
        ("P(X >= a) <= E[X]/a", "X", "X"),
        ("Var(X + c) = Var(X)", "X c", "X"),
        ("Var(X + c) = Var(X) ; c constant", "X", "X"),
        ("E[c X] = c E[X] ; c random", "X c", "X c"),
        ("E[c X] = c E[X] ; c = X + 1", "X c", "X c"),
        ("E[N X] = N E[X]", "N X", "X"),
        ("E[r_t X] = r_t E[X]", "X r_t", "X"),
        ("E[x^2] <= E[x]^2", "x", "x"),
        ("E[Sum(X_t, t = 1..n)] = 0 ; E[X_t] = 0", "X", "X"),
        ("E[Sum(X_t, t = 1..tau)] = 0 ; E[X_t] = 0", "X tau", "X"),
        ("E[Delta_A X] = Delta_A E[X]", "A X", "X"),
    ],
)
def test_a_doubtful_name_is_random_for_a_proof_only(line, for_a_proof, for_a_counterexample):
    assert " ".join(reading(line).random) == for_a_proof
    assert " ".join(reading(line, widely=True).random) == for_a_counterexample


def test_a_counterexample_meets_a_definition_at_each_argument_of_the_claim():
    line = "N_i(t) <= N_i(t+1) ; N_i(t) = Sum(1{A_s = i}, s = 1..t)"
    assert "N(i, t + 1) ==" in echo(line, widely=True) and "N(i, t + 1) ==" not in echo(line)


def test_an_inverse_function_is_no_quotient():
    found = tolerantly(r"f_T^{-1}(\ln x) \le 1")
    assert isinstance(found.problems[0].goal.lhs, type(Family("f")(1)))


def test_a_verdict_that_turns_on_what_is_random_asks_for_it():
    result = check("Var(X + c) = Var(X)", effort="quick")
    assert result.verdict == "undecided" and "--constant c" in result.summary
    assert check("Var(X + c) = Var(X)", constant="c")
    assert check("Var(X + c) = Var(X)", random=["c"]).verdict == "refuted"
    assert (
        "random: X; constant: c; expectations are taken to be finite"
        in check("E[c X] = c E[X]").notes
    )


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("a.txt", "constant a, λ\nrandom c\nE[a + c + λ] >= 0"),
        (
            "a.tex",
            "% constant: a, \\lambda\n% random c\n\\[ \\mathbb{E}[a + c + \\lambda] \\ge 0 \\]",
        ),
        ("a.jsonl", '{"claim": "E[a + c + λ] >= 0", "random": "c", "constant": ["a", "λ"]}'),
    ],
)
def test_a_file_may_say_what_is_random(tmp_path, name, text):
    (tmp_path / name).write_text(text, "utf-8")
    (step,) = read_steps(tmp_path / name)
    found = read_claim(step.claim, step.given, standing=step.standing)
    assert (found.random, found.constant) == (("c",), ("a", "lambda"))


@pytest.mark.parametrize(
    ("line", "message"),
    [
        (r"x^\top A x \ge 0", "unsupported: A, which may be any matrix"),
        (r"\|x\| \le x", "unsupported: x as a number"),
        (r"\|x\|_p \ge 0", "unsupported: this norm"),
        (r"\det V \ge 0", "unsupported: a determinant"),
        (r"\mathbb{E}_\nu[X] \ge 0", "unsupported: .* named law"),
        (r"x > 0 ; X \sim \mathcal{N}(0, 1)", r"unsupported: the relation \\sim"),
        (r"\mathbb{P}(X \in B) \le 1", "unsupported: this set"),
        (r"\sum_{x \in S} x \ge 0", "unsupported: a named set of numbers"),
        (r"1 + \dots + n^2 \ge 0", "unsupported: dots"),
        (r"\sup_{n \ge 1} a_n \ge 0", "unsupported: an optimum over infinitely many"),
        ("E[X] > 0 ; X random ; X constant", "both random and constant"),
    ],
)
def test_what_is_outside_the_language_is_named(line, message):
    with pytest.raises(InputError, match=message):
        reading(line)


@pytest.mark.parametrize(
    "line",
    [
        "T(n) <= n",
        "d(p, q) >= 0",
        r"\|x\|_1 \le d \|x\|_\infty",
        r"\|x - y\|_1 \ge x_1 - y_1",
        "E[X_1] = E[X_2] ; X_1, X_2 iid",
        "E[E[X | F_1] | F_2] = E[X | F_1]",
    ],
)
def test_what_the_author_may_know_and_we_do_not_casts_doubt_on_a_counterexample(line):
    assert reading(line).doubts


def test_sympy_may_state_members_and_calls_but_no_matrix():
    x, f, i = sympy.IndexedBase("x"), sympy.Function("f"), sympy.Symbol("i")
    assert read_claim(f(x[i, 2]) >= 0).problems[0].goal.lhs == Family("f")(Family("x")[i, 2])
    with pytest.raises(InputError, match="unsupported: sympy's MatrixSymbol"):
        check(sympy.MatrixSymbol("A", 2, 2)[0, 0] >= 0)


def test_a_step_counts_only_the_standing_hypotheses_that_bear_on_it(tmp_path):
    lines = [f"assume y_{k} > {k}" for k in range(250)]
    (path := tmp_path / "steps.txt").write_text("\n".join([*lines, "y_7 > 6", "y_7 > 8"]))
    results = [solve(each, "quick", 0) for each in read_steps(path)]
    assert [(x.verdict, x.given) for x in results] == [
        ("proved", ("y_7 > 7",)),
        ("refuted", ("y_7 > 7",)),
    ]


def tolerantly(latex, *given, **names):
    glossary = Glossary(tolerant=True, **{k: frozenset(v.split()) for k, v in names.items()})
    return read_claim(inline_text(latex, {}, glossary), given, glossary=glossary)


def test_an_unread_subterm_keeps_its_indices_and_its_randomness():
    found = tolerantly(r"\sum_{t=1}^n 2 \det V_t \le \mathbb{E}\Big[\sum_{s=1}^n \det V_s\Big]")
    goal = found.problems[0].goal
    assert as_text(goal) == r"Sum(2*⟦\det V_t⟧, (t, 1, n)) <= E[Sum(⟦\det V_s⟧, (s, 1, n))]"
    members = sympy.Tuple(goal.lhs, goal.rhs).atoms(type(Family("x")[1]))
    assert len(members) == 2 and len({each.family for each in members}) == 1
    assert type(goal.rhs.value.function).__name__ == "RandomVariable"


@pytest.mark.parametrize(
    ("latex", "unread"),
    [
        (r"a + b \otimes c \le 1", [r"a+b\otimes c"]),
        (r"\log 1/2 + 1 \le 2", ["log 1 / 2"]),
        (r"2 \int f \, d\mu + 1 \le 1/2x", [r"\int f d\mu", "1 / 2 x"]),
        (r"\mathbb{E}^\pi[N] \Delta \le 1", [r"law ^{\pi}"]),
        (
            r"\mathop{{}\mathbb{E}}_{a \sim p}(X_a + 1) \le \operatorname{\mathbb{E}}[Y]",
            [r"law a\sim p"],
        ),
        (r"{\tr}(a + b) \le 2 \operatorname{diam} S", [r"\tr(a+b)", "2diam S"]),
        (r"\ln c \prod_{t=1}^n a_t \le 1", ["ln c Product(a_{t}, t == 1 .. (n))"]),
    ],
)
def test_an_unknown_covers_all_that_the_unread_part_may_reach(latex, unread):
    assert list(tolerantly(latex).unread) == unread


def test_each_unread_ellipsis_is_a_new_unknown_and_a_bad_hypothesis_is_reported():
    found = tolerantly(r"(a + \dots) \le (a + \dots)", "a >* 0", "a > 0")
    assert found.problems[0].goal.lhs != found.problems[0].goal.rhs
    assert found.dropped == ("a >* 0",) and [*found.origins.values()] == ["a > 0"]


def test_a_document_may_settle_a_name():
    found = tolerantly(r"\Phi(e) + \nu^1 \le \nu^j", own="Phi e", functions="Phi", labelled="nu")
    assert as_text(found.problems[0].goal) == "nu_{^1} + Phi(e) <= nu_{^j}" and not found.doubts
    assert found.problems[0].goal.lhs.has(Family("Phi")(sympy.Symbol("e")))


PIECES = (
    r"x X A S f i t n 1 2 , : | + - ^ _ ( ) [ ] \{ \} { } = \le \in \ne \dots \mid \cup \wedge "
    r"\mathbb{E} \mathbb{P} \mathbb{1} \sum_i \sum_{i\in S} \max_{t\le n} \sup_x \| \|x\| ^\top ^c "
    r"\exists \forall x_i x_{t,i} f(x) O( \arg\max_i \hat \nabla \langle \rangle \over \subseteq"
)


def test_fuzzed_lines_are_read_or_refused_and_never_crash():
    random, read = Random(0), 0
    for _ in range(400):
        claim, given = (
            " ".join(random.choices(PIECES.split(), k=random.randint(1, 5))) for _ in "ab"
        )
        claim = random.choice(["{} ", r"\mathbb{{E}}[{}]", r"\sum_{{{}}} x_i"]).format(claim)
        glossary = Glossary(tolerant=random.random() < 0.5)
        try:
            texts = [inline_text(rf"{each} \le 1", {}, glossary) for each in (claim, given)]
            found = read_claim(texts[0], texts[1:] * (random.random() < 0.5), glossary=glossary)
        except InputError:
            continue
        read += bool(as_text(found.problems[0].goal))
    assert read > 60
