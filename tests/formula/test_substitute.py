import pytest
import sympy

from bandit_theory.evaluate.point.enclose import enclose
from bandit_theory.formula.parse import parse_formula
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.substitute import substitute

s, t = sympy.symbols("s t")


def test_a_value_is_not_captured_by_an_index_of_the_same_name():
    total = substitute(parse_formula("Sum(s*t, (t, 1, 3))"), {s: 2 * t})
    assert enclose(total, {t: 5}) == 60


def test_an_index_is_replaced_only_where_it_is_free():
    total = substitute(parse_formula("t + Sum(Sum(t, (s, 1, t)), (t, 1, t))"), {t: sympy.S(3)})
    assert enclose(total, {}) == 3 + 1 + 4 + 9


def test_nothing_cancels():
    assert str(substitute(s / t, {s: t})) == "t/t"


@pytest.mark.parametrize(
    ("values", "expected"),
    [({s: t}, 2 * 5 * 5), ({t: s}, 2 * 3 * 3), ({s: t, t: s}, 2 * 5 * 3), ({t: s + 1}, 2 * 3 * 4)],
)
def test_a_derivative_is_taken_before_its_variables_are_replaced(values, expected):
    slope = substitute(parse_formula("Derivative(s*t^2, t)"), values)
    assert enclose(slope, {s: 3, t: 5}) == expected


def test_a_derivative_can_be_moved_twice():
    moved = substitute(parse_formula("Derivative(s*t^2, t)"), {t: t + 1})
    assert enclose(substitute(moved, {s: t, t: sympy.S(3)}), {t: 5}) == 2 * 5 * 4


def test_a_relation_rounds_with_certainty_when_it_gets_a_value():
    relation = Relation(sympy.ceiling(sympy.log(t, 2)), "<=", 31)
    assert enclose(relation.replace({t: sympy.S(2**31 + 1)}).lhs, {}) == (2**31).bit_length()
