import sympy

from bandit_theory.symbolic.enclose import enclose
from bandit_theory.symbolic.parse import parse_formula
from bandit_theory.symbolic.substitute import substitute

s, t = sympy.symbols("s t")


def test_a_value_is_not_captured_by_an_index_of_the_same_name():
    total = substitute(parse_formula("Sum(s*t, (t, 1, 3))"), {s: 2 * t})
    assert enclose(total, {t: 5}) == 60


def test_an_index_is_replaced_only_where_it_is_free():
    total = substitute(parse_formula("t + Sum(Sum(t, (s, 1, t)), (t, 1, t))"), {t: sympy.S(3)})
    assert enclose(total, {}) == 3 + 1 + 4 + 9


def test_nothing_cancels():
    assert str(substitute(s / t, {s: t})) == "t/t"
