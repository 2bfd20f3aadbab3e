import pytest
import sympy
from sympy import Eq, exp, log

from bandit_theory.claims.hypotheses import Integers, as_hypotheses, bernoulli_bandit
from bandit_theory.claims.statements import (
    AllOf,
    Asymptotic,
    Cited,
    ForAny,
    SomeInstance,
    SomeOrdering,
    ThereIs,
    as_statement,
    little_o,
)
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.relations import Each
from bandit_theory.model.events import Arm, Committed, Mean, Pulls
from bandit_theory.model.library import sec1, softelim, ucb1
from bandit_theory.model.notation import K, gaps, means
from bandit_theory.model.policies import AnyPolicy
from bandit_theory.model.quantities import (
    CommitRegret,
    Expectation,
    Probability,
    Regret,
    SimpleRegret,
    SumOverRounds,
)
from bandit_theory.model.spelling import parse_policy
from bandit_theory.report.latex import latex
from bandit_theory.report.statements import describe
from bandit_theory.report.text import to_text

c, i, n, t, w = sympy.symbols("c i n t w")


@pytest.mark.parametrize(
    ("value", "expected"),
    [
        (Regret(softelim(w), n), r"R_n(\mathrm{softelim}(w))"),
        (SimpleRegret(ucb1, n, "mpa"), r"r_n(\mathrm{ucb1}, \mathrm{MPA})"),
        (CommitRegret(sec1(), n, c), r"\mathrm{Reg}_{n, c}(\mathrm{sec1})"),
        (Probability(sec1(), n, Eq(Committed(), i)), r"\mathbb P(J = i)"),
        (Expectation(sec1(), n, Pulls(i)), r"\mathbb E[T_i(N)]"),
        (
            Expectation(ucb1, n, Mean(1) ** 2, at=t, given=Pulls(1) < c),
            r"\mathbb E[(\hat\mu_1(t - 1))^2 \mid T_1(t - 1) \lt c]",
        ),
        (
            SumOverRounds(ucb1, t, Indicator(Eq(Arm(), i)), K + 1),
            r"\sum_{s=K + 1}^t \mathbb P(I_s = i)",
        ),
        (Each(i, 2, K, gaps[i] > 0), r"\Delta_i \gt 0 \quad (i = 2, \dots, K)"),
        (
            Regret(parse_policy("index(mean - 1/pulls)"), n),
            r"R_n(\mathrm{index}\left[\mathrm{mean} - \frac{1}{\mathrm{pulls}}\right])",
        ),
        (sympy.Symbol("f(a+b)") - sympy.Symbol("f(a-b)"), r"\mathrm{f(a+b)} - \mathrm{f(a-b)}"),
        (exp(w / c) / (1 + 1 / n), r"\frac{\exp\left(\frac w c \right)}{1 + \frac 1 n }"),
        (w - c, "w - c"),
        (-(w + c) * n, "n (- c - w)"),
        (sympy.Mul(-1, w + c, evaluate=False), "- (c + w)"),
        (sympy.Mul(2, 3, w, 1 / w, evaluate=False), r"\frac{2 \cdot 3 w}{w}"),
        (K * (1 + 1 / n) * log(n) / w**2, r"\frac{K \log(n)}{w^2} \left(1 + \frac 1 n \right)"),
        (log(n) ** 2, r"(\log(n))^2"),
        (sympy.Pow(exp(w), c, evaluate=False), "(e^w)^c"),
        (sympy.Pow(-1, n), "(-1)^n"),
        (Indicator(w > 0) ** 2, r"(\mathbb 1\lbrace w \gt 0\rbrace )^2"),
    ],
    ids=str,
)
def test_formulas_are_typeset(value, expected):
    assert latex(value, runs=False) == expected


def test_a_papers_notation_replaces_the_defaults():
    notation = {"mu": r"\theta", "n": "T", "log": r"\ln", "Regret": r"\rho^{$policy}_{$horizon}"}
    assert latex(means[1] * log(n), notation) == r"\theta_1 \ln(T)"
    assert latex(Regret(ucb1, n) ** 2, notation) == r"(\rho^{\mathrm{ucb1}}_T)^2"


def test_an_abbreviation_is_used_and_spelt_out():
    short = sympy.ceiling(log(n) / c)
    statement = as_statement(Regret(ucb1, short) <= 2 * short)
    words, display, glossary = describe(statement, as_hypotheses([c > 0, c <= 1]), {short: "m"})
    assert words.parts[1].latex == r"0 \lt c \le 1"
    assert display.math.latex == r"R_m(\mathrm{ucb1}) \le 2 m"
    assert glossary.entries[0].latex.startswith(r"m = \left\lceil")


def test_two_runs_in_one_relation_are_told_apart():
    first, second = (Expectation(policy, n, Pulls(2)) for policy in (ucb1, softelim(w)))
    display, implied = describe(as_statement(first <= second), (), {})
    assert to_text([implied]) == "Implied: an integer n; n >= 1."
    assert "ucb1" in display.math.latex
    assert "softelim" in display.math.latex


def test_quantifiers_are_read_out_in_their_order():
    policy = AnyPolicy(name="pi")
    inner = Asymptotic(Regret(policy, n) >= (c + little_o) * log(n), variable=n, remainder=1 / n)
    statement = ForAny(
        ThereIs(SomeInstance(SomeOrdering(inner)), name=c, what="a constant"),
        name=policy,
        what="policy",
        examples=[ucb1],
    )
    given = as_hypotheses([bernoulli_bandit, Integers(n), n >= K])
    text = " ".join(
        to_text(describe(AllOf(statement, Cited(c > 0, source="X")), given, {})).split()
    )
    phrases = ["unique best", "integer n", "n >= K", "any pi", "some c", "some instance"]
    phrases += ["some order", "n -> oo", "o(1) == 1/n", "Regret(pi, n) >=", "cited from X", "c > 0"]
    places = [text.index(phrase) for phrase in phrases]
    assert places == sorted(places)
