"""Derivatives and infinite limits on which sympy's rules go wrong. Each value is found by hand."""

import pytest
import sympy

from bandit_theory.evaluate.point.enclose import Undefined, Unresolved, as_arb, enclose
from bandit_theory.formula.families import Family
from bandit_theory.formula.parse import parse_formula

x, y, i, n = sympy.symbols("x y i n")
a = Family("a")
_POINT = {x: 0, y: 1, i: 1, n: 2, a[1]: 3, a[2]: 5}


def value(text):
    return as_arb(enclose(parse_formula(text), _POINT, work=50_000))


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Derivative(Sum(a[i]^2, (i, 1, 2)), a[i])", 6),
        ("Derivative(a[1]^2*a[2]^2, a[1], a[2])", 60),
        ("Derivative(Integral(exp(u), (u, -oo, x)), x)", 1),
    ],
)
def test_a_derivative_has_its_value(text, expected):
    assert value(text).contains(expected) and value(text).rad() < 1e-9


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Derivative(y*Sum(a[t]^2, (t, 1, 2)), a[1], y)", 6),
        ("Derivative(y*a[i], a[1], y)", 1),
        ("Derivative(x^n*y, x, y)", 0),
        ("Derivative(Sum(x*2^t, (t, -oo, 0)), x)", 2),
        ("Derivative(Integral(x^3*exp(-x^2*u), (u, 0, oo)), x)", 1),
        ("Integral(exp(-|u|), (u, 0, oo + 1))", 1),
        ("Sum(2^-t, (t, 1, oo + 1))", 1),
        ("(-1/2)^oo", 0),
    ],
)
def test_a_hard_value_is_right_or_left_open(text, expected):
    try:
        assert value(text).contains(expected)
    except Unresolved:
        return


@pytest.mark.parametrize("step", ["Indicator(u > 0)", "sign(u)"])
def test_the_integral_of_a_step_has_no_derivative_there(step):
    with pytest.raises(Unresolved):
        value(f"Derivative(Integral({step}, (u, -1, x)), x)")


def test_an_integral_up_to_no_number_is_undefined():
    with pytest.raises(Undefined):
        value("Integral(exp(-u^2), (u, 0, 1/0))")
