from fractions import Fraction
from random import Random

import pytest
import sympy

from bandit_theory.evaluate.point.enclose import Undefined, as_arb, enclose
from bandit_theory.formula.parse import parse_formula
from bandit_theory.formula.printing import as_text

_SHAPES = (
    "({0})+({1});({0})-({1});({0})*({1});({0})/({1});-({0});({0})^2;({0})^-1;sqrt({0});log({0})"
)


def _text(random, depth):
    if depth == 0:
        return random.choice(["x", "x", "e", "2", "-1", "1/3", "x/x"])
    parts = (_text(random, random.randrange(depth)) for _ in "ab")
    return random.choice(_SHAPES.split(";")).format(*parts)


def _value(formula):
    try:
        return as_arb(enclose(formula, {sympy.Symbol("x"): Fraction(5, 7)}))
    except Undefined:
        return None


def test_the_echo_of_a_formula_has_its_value():
    random = Random(0)
    for _ in range(300):
        formula = parse_formula(text := _text(random, 4))
        before, after = _value(formula), _value(parse_formula(as_text(formula)))
        assert before is after is None or before.overlaps(after), (text, as_text(formula))


@pytest.mark.parametrize(
    "text", ["Limit(1/x, x, 0, left)", "Limit(x, x, 1)", "Derivative(x^y, x, 2, y)", "x/x"]
)
def test_the_echo_is_read_back_as_the_same_formula(text):
    assert as_text(parse_formula(text)) == text
