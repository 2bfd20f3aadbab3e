from random import Random

import pytest
import sympy
from sympy import Abs, Max, Rational, Sum, ceiling, exp, factorial, log, oo, pi, sqrt

from bandit_theory.formula.families import Family
from bandit_theory.formula.parse import parse_call, parse_chain, parse_formula
from bandit_theory.formula.parse.grammar import Ambiguous
from bandit_theory.runtime.errors import InputError

x, y, n, t, i, K, Delta = sympy.symbols("x y n t i K Delta")
gaps = Family("Delta")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("2x^2", 2 * x**2),
        ("-x**2", -(x**2)),
        ("2^3^2", 512),
        ("2^-n", 2**-n),
        ("x - y - 1", x - y - 1),
        ("x/y/2", x / y / 2),
        ("0.1 + 1e-3", Rational(101, 1000)),
        ("1_000", 1000),
        ("ln n / Δ²", log(n) / Delta**2),
        ("2πn − ½", 2 * pi * n - Rational(1, 2)),
        ("x(1 - x)(1 + y)", x * (1 - x) * (1 + y)),
        ("log log n", log(log(n))),
        ("log^2 n + log(n)^2 + log²(n)", 3 * log(n) ** 2),
        ("log n log t", log(n) * log(t)),
        ("log2(n) + log_2(n) + log(n, 2)", 3 * log(n) / log(2)),
        ("e^{-x} · √y", exp(-x) * sqrt(y)),
        ("|x - |y|| + 2|x|", Abs(x - Abs(y)) + 2 * Abs(x)),
        ("⌈x⌉ + n!", ceiling(x) + factorial(n)),
        ("max{x, y}", Max(x, y)),
        ("sum(1/t, t=1..∞)", Sum(1 / t, (t, 1, oo))),
        ("Sum(Δ_i, (i, 2, K)) + Delta_1", Sum(gaps[i], (i, 2, K)) + gaps[1]),
        ("Sum(Delta_{i+1}, i, 2, K)", Sum(gaps[i + 1], (i, 2, K))),
        ("Delta_i + mu_star", sympy.Symbol("Delta_i") + sympy.Symbol("mu_star")),
        ("x\u00a0+\u200b\ty", x + y),
        (
            "gamma*lambda + I + S",
            sympy.Add(*sympy.symbols("I S"), sympy.prod(sympy.symbols("gamma lambda"))),
        ),
    ],
)
def test_peoples_spellings_are_read(text, expected):
    assert parse_formula(text) == expected


@pytest.mark.parametrize("text", ["1/2x", "e^2x", "log 2 n", "f(x)", "T(n)", "n!!", "sin^(-1) x"])
def test_a_formula_with_two_readings_is_refused(text):
    with pytest.raises(Ambiguous, match="two readings"):
        parse_formula(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("x + * y <= 1", "column 5: unexpected '\\*'"),
        ("log(1 + x <= x", "column 15: .* not closed"),
        ("x $ y <= 1", "column 3: .*dollar"),
        ("x <= sqr(x)", "column 6: .*did you mean 'sqrt'"),
        ("kl(x) <= 1", "kl takes 2 arguments"),
        ("x <= max(1,000)", "without commas"),
        ("Limit(x, x, 2x) > 0", "column 1: Limits approaching a variable"),
        ("x + 1", "expected a relation"),
        ("", "empty"),
        ("9**9**9 > 1", "over 4,000 digits"),
        ("1e999999999 > 1", "over 4,000 digits"),
        ("(10^9)! > 1", "too large"),
        pytest.param("(" * 4000 + "x" + ")" * 4000 + " > 1", "nested over 50", id="brackets"),
        pytest.param("-" * 5000 + "x > 1", "nested over 100", id="signs"),
        pytest.param("x+" * 5_000_000 + "x > 1", "limit is 10,000", id="long"),
    ],
)
def test_bad_text_gets_one_line_with_the_cause(text, message):
    with pytest.raises(InputError, match=message) as caught:
        parse_chain(text)
    assert "\n" not in str(caught.value) and len(str(caught.value)) < 250


def test_python_is_never_run(tmp_path):
    target = tmp_path / "touched"
    for text in (f"open({str(target)!r}, 'w')", "__import__('os')", "x.__class__", "exit()"):
        with pytest.raises(InputError):
            parse_formula(text)
    assert not target.exists()


def test_a_spelling_gives_its_name_and_arguments():
    largest = sympy.Function("largest")
    assert parse_call("sec1(fallback=best)") == ("sec1", (), {"fallback": sympy.Symbol("best")})
    assert parse_call("index(top(x) + 1)", functions={"top": largest})[1] == (largest(x) + 1,)
    with pytest.raises(InputError, match="given twice"):
        parse_call("etc(h=1, h=2)")


_PIECES = (
    "x y n 0 1 2 0.5 1e3 e pi oo + - * / ^ ( ) ( ) [ ] { } | ! , <= = .. log sqrt( Sum( Limit( "
    "max( diff( Integral( kl( ceil( Indicator( ,(t,1,n)) ,x) ,x,0) Δ_t a[ _ ' ² ⁻ √ ⌈ ⌉ for in "
    "\\ \0 é ٣"
)


def test_fuzzed_text_is_read_or_refused_and_never_crashes():
    random, pieces, read = Random(0), _PIECES.split(" "), 0
    for _ in range(6000):
        text = random.choice(["", " "]).join(random.choices(pieces, k=random.randint(1, 7)))
        try:
            str(parse_formula(text))
            read += 1
        except InputError:
            continue
    assert read > 100
