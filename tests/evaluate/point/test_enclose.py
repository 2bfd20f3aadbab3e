import math
from fractions import Fraction
from random import Random

import mpmath
import pytest
import sympy
from flint import arb, ctx

from bandit_theory.evaluate.point.enclose import (
    Undefined,
    Unresolved,
    as_arb,
    bounds,
    enclose,
    holds,
    show,
)
from bandit_theory.formula.families import Family
from bandit_theory.formula.parse import parse_chain, parse_formula
from bandit_theory.formula.relations import Each, Relation

x, i, K = sympy.symbols("x i K")


def value(text, **options):
    return enclose(parse_formula(text), {x: Fraction(2)}, **options)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("ceil(log(2**31 + 1)/log(x))", 32),
        ("ceil(log(2**31)/log(x))", 31),
        ("floor(sqrt(x)*sqrt(8))", 4),
        ("(x - 2)**(x - 2)", 1),
        ("(x + 6)**(2/3)", 4),
        ("Sum(1/t, (t, 1, x + 1))", Fraction(11, 6)),
        ("Sum(t, (t, 5, x))", 0),
        ("Sum(x, (t, 1, 10**18))", 2 * 10**18),
        ("Product(t, (t, 1, 2*x))", 24),
        ("binomial(x, 3) + binomial(5, x)", 10),
        ("kl(1/x, 1/2) + Phi(x - 2)", Fraction(1, 2)),
        ("max(x, 3) + min(x, pi) + |1 - x|", 6),
        ("Indicator(1 < x <= 2)", 1),
    ],
)
def test_a_rational_value_is_exact(text, expected):
    assert value(text) == expected
    assert isinstance(value(text), Fraction)


@pytest.mark.parametrize(
    "text",
    [
        "(x - 2)/(x - 2)",
        "log(x - 2)",
        "0*log(-x)",
        "sqrt(1 - x)**2",
        "(-x)**(1/3)",
        "kl(1/2, x - 1)",
        "kl(x, 1/2)",
        "0*kl(2, 3)",
        "atanh(1)",
        "factorial(-x)",
        "1/(log(4) - x*log(2))",
        "Sum(1/(t - x), (t, 1, 3))",
        "Sum(1/(t - 5000*x), (t, 1, 10**9))",
        "Sum(t, (t, 1, 1/x))",
    ],
)
def test_a_formula_outside_its_domain_is_undefined(text):
    with pytest.raises(Undefined):
        value(text)


# Each reference is a closed form, which Arb evaluates without any sum or integral.
@pytest.mark.parametrize(
    ("text", "closed"),
    [
        ("Sum(1/t^2, (t, 1, oo))", "pi^2/6"),
        ("Sum(1/t - 1/(t + 1), (t, 1, oo))", "1"),
        ("Sum(x^t/t!, (t, 0, oo))", "e^2"),
        ("Sum(t/x^t, (t, 1, oo))", "2"),
        ("Sum(x^t, (t, -oo, 3))", "16"),
        ("Sum(log(1 + 1/t^2), (t, 1, oo))", "log(sinh(pi)/pi)"),
        ("Sum(exp(-t/10^16), (t, 1, oo))", "1/(exp(1e-16) - 1)"),
        ("Sum(exp(-t/10^8), (t, 1, 10^9))", "(1 - exp(-10))/(exp(1e-8) - 1)"),
        ("Sum(t^3, (t, -7, 10^18))", "(10^18*(10^18 + 1)/2)^2 - 784"),
        ("Sum(log(t), (t, 1, 50000))", "log(50000!)"),
        ("Sum(min(t, 5000), (t, 1, 10^6))", "5000*5001/2 + 5000*(10^6 - 5000)"),
        ("Sum(floor(t/10^5), (t, 0, 10^6 - 1))", "45*10^5"),
        ("Product(1 - 1/t^2, (t, 2, oo))", "1/2"),
        ("Integral(exp(-u^2/2), (u, -oo, -sqrt(x)))", "sqrt(2*pi)*Phi(-sqrt(2))"),
        ("Integral(1/(1 + u^2), (u, -oo, oo))", "pi"),
        ("Integral(|u|, (u, 1, -x))", "-5/2"),
        ("Integral(1/u, (u, pi, 10^9))", "log(10^9/pi)"),
        ("Derivative(x^x, x, 2)", "4*(1 + log(2))^2 + 2"),
        ("Derivative(Sum(exp(t*x), (t, 1, 2)), x)", "e^2 + 2*e^4"),
        ("Derivative(Integral(exp(-u^2), (u, 0, x)), x)", "exp(-4)"),
    ],
)
def test_sums_integrals_and_derivatives_enclose_their_closed_forms(text, closed):
    ball, reference = as_arb(value(text)), as_arb(value(closed, precision=256))
    assert ball.overlaps(reference)
    assert ball.rel_accuracy_bits() > 40


def test_a_slow_series_gets_the_value_that_extrapolation_misses():
    assert show(value("Sum(1/(t*log(t)^2), (t, 2, oo))"), 6) == "2.10974"


def test_a_polylog_series_is_a_derivative_of_zeta():
    low, high = bounds(value("Sum(log(t)^2/t^1.1, (t, 1, oo))"))
    assert low - 1e-9 < mpmath.zeta(1.1, derivative=2) < high + 1e-9 < low + 1e-6


@pytest.mark.parametrize("term", ["1/t", "1/(t*log(t))", "t^(-1/2) - 9/t^2", "log(t)"])
def test_a_divergent_series_is_infinite(term):
    assert show(value(f"Sum({term}, (t, 2, oo))")) == "oo"


def test_an_alternating_series_is_not_called_undefined():
    ball = value("Sum((-1)^t/t^2, (t, 1, oo))", work=20_000)
    assert ball.overlaps(-(arb.pi() ** 2) / 12)


@pytest.mark.parametrize("text", ["Derivative(|x - 2|, x)", "Sum((-1)^t, (t, 1, oo))", "x + y"])
def test_what_has_no_certain_value_is_unresolved(text):
    with pytest.raises(Unresolved):
        value(text, work=20_000)


def test_a_ball_around_zero_has_a_square():
    square = enclose(x**2, {x: arb(0, 1)})
    assert square.contains(0) and square.contains(1) and square < 1.01


def test_tiny_values_keep_their_sign_and_their_bounds():
    tiny = value("exp(-10^16*x)")
    assert tiny > 0
    assert bounds(tiny) == (0.0, math.ulp(0.0))


@pytest.mark.parametrize(
    ("text", "truth"),
    [
        ("exp(-2*log(x)) <= x^-2", True),
        ("log(6*x) < log(3) + 2*log(2)", False),
        ("sqrt(x)*sqrt(3) == sqrt(6)", True),
        ("log(1 + 10^-90*x) < 10^-90*x", True),
        ("log(x) + 10^-1000 > log(x) + 10^-1001", None),
    ],
)
def test_holds_raises_the_precision_and_knows_exact_ties(text, truth):
    assert holds(parse_chain(text)[0], {x: Fraction(2)}) is truth


def test_a_hypothesis_on_a_family_is_tested_at_each_index():
    gaps = Family("Delta")
    point = {K: Fraction(3), gaps[1]: Fraction(0), gaps[2]: Fraction(1, 2), gaps[3]: Fraction(1)}
    assert holds(Each(i, 2, K, Relation(gaps[i], ">", 0)), point) is True
    assert holds(Each(i, 1, K, Relation(gaps[i], ">", 0)), point) is False


def test_an_unknown_node_goes_to_the_caller_with_the_bound_index():
    unknown = sympy.Function("unknown")(i)
    assert enclose(sympy.Sum(unknown, (i, 1, 3)), {}, atom=lambda _, at: at[i] ** 2) == 14


def test_the_global_settings_are_put_back_even_after_an_error():
    before = ctx.prec, ctx.cap
    with pytest.raises(Undefined):
        value("Derivative(x^3, x) + log(-x)", precision=999)
    assert (ctx.prec, ctx.cap) == before


_SHAPES = {
    "({0})+({1})": lambda a, b: a + b,
    "({0})-({1})": lambda a, b: a - b,
    "({0})*({1})": lambda a, b: a * b,
    "({0})/({1})": lambda a, b: a / b,
    "({0})^2": lambda a, b: a * a,
    "max({0},{1})": max,
    "abs({0})": lambda a, b: abs(a),
    "exp(min({0},9))": lambda a, b: mpmath.exp(min(a, 9)),
    "log({0})": lambda a, b: mpmath.log(a),
    "sqrt({0})": lambda a, b: mpmath.sqrt(a),
    "Phi({0})": lambda a, b: mpmath.ncdf(a),
}


def _random_formula(random, depth):
    """Return a text and its value at x = 3/8 by mpmath alone, or None where it has none."""
    if depth == 0:
        text = random.choice(["x", "x", "2", "-3", "0.25", "0"])
        return text, mpmath.mpf("0.375" if text == "x" else text)
    shape = random.choice(list(_SHAPES))
    (first, a), (second, b) = (_random_formula(random, random.randrange(depth)) for _ in "ab")
    text = shape.format(first, second)
    if a is None or (b is None and "{1}" in shape):
        return text, None
    try:
        result = _SHAPES[shape](a, b)
    except ZeroDivisionError:
        return text, None
    return text, result if isinstance(result, mpmath.mpf | int) and mpmath.isfinite(
        result
    ) else None


def test_random_texts_get_the_value_and_the_domain_that_mpmath_gives():
    random, defined = Random(1), 0
    with mpmath.workdps(60):
        for _ in range(600):
            text, expected = _random_formula(random, 5)
            try:
                low, high = bounds(enclose(parse_formula(text), {x: Fraction(3, 8)}))
            except Undefined:
                assert expected is None, text
                continue
            defined += 1
            assert expected is not None, text
            assert low - 1e-40 <= expected <= high + 1e-40, text
    assert 300 < defined < 600
