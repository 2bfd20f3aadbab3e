import math
import pickle
from fractions import Fraction

import pytest
import sympy

from bandit_theory import workbench
from bandit_theory.claims.findings import Effort
from bandit_theory.claims.reading import problems
from bandit_theory.formula.numbers import Rounded, as_measured
from bandit_theory.formula.printing import as_text
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.model.library import softelim
from bandit_theory.model.notation import means
from bandit_theory.report.latex import latex
from bandit_theory.verdicts.decide import decide

x, w = sympy.symbols("x w")


@pytest.mark.parametrize(
    ("value", "meant"),
    [
        (0.1 + 0.2, "0.3"),
        (1 - 0.9, "0.1"),
        (1 / 3, "1/3"),
        (0.1 + 0.2 - 0.3, "0"),
        ((0.1 + 0.2 - 0.3) / 3, "0"),
        (1e6 + 0.1 - 1e6, "0.1"),
        (sum([0.1] * 1000), "100"),
        (1e22 / 3, f"{10**22}/3"),
    ],
)
def test_a_rounded_float_holds_the_number_that_was_meant(value, meant):
    number = as_measured(value)
    assert abs(number.centre - Fraction(meant)) <= number.radius <= 1e-7 * max(1, value)


@pytest.mark.parametrize("value", [0.1, -2.5e-30, 0.123456789012, 2**-20, 1e15, 10**30 + 1])
def test_a_short_decimal_is_exact(value):
    assert as_measured(value) == sympy.Rational(repr(value))


def test_means_and_parameters_are_exact():
    assert equal(means[1], 2 / 3).rhs.is_Rational
    assert softelim(1 / 3).values[w].is_Rational


@pytest.mark.parametrize(
    ("claim", "verdict"),
    [
        (0.1 * x + 0.2 * x > 0.3 * x, "undecided"),
        ((1 - 0.9) * x >= 0.1 * x, "undecided"),
        (0.1 * x + 0.2 * x - 0.3 * x > 0, "undecided"),
        (x * sympy.log(2) <= math.log(2) * x, "undecided"),
        (x / 3 <= 1 / 3 * x + 1, "proved"),
        (x <= 2 / 3 * x, "refuted"),
    ],
    ids=str,
)
def test_no_verdict_turns_on_the_last_digits(claim, verdict):
    assert decide(*problems(claim, [x > 0, x < 9]), effort=Effort.QUICK).verdict == verdict


def test_the_workbench_does_not_take_a_rounded_float_for_exact():
    assert workbench.leading_order(1 / 3 * x + 1, x).formula.has(Rounded)


def test_a_rounded_float_prints_and_pickles_as_itself():
    relation = Relation(x, "<=", -1e-9 / 3)
    assert as_text(relation) == "x <= -3.3333333333333337e-10"
    assert r"3.3333333333333337 \cdot 10^{-10}" in latex(relation)
    assert pickle.loads(pickle.dumps(relation)) == relation
