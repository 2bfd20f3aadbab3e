"""The array arithmetic holds the true value, as Arb computes it."""

import random
from fractions import Fraction

import numpy as np
import pytest
import sympy

from bandit_theory.evaluate.exact import arrays
from bandit_theory.evaluate.exact.distributions import binomial_window
from bandit_theory.evaluate.exact.formulas import Constants, Frame
from bandit_theory.evaluate.point.enclose import Undefined, Unresolved, as_arb, bounds, enclose
from bandit_theory.formula.functions import Indicator

x, y = sympy.symbols("x y")


def random_formula(draw, depth):
    if depth == 0:
        return draw.choice(
            [x, y, x, y, sympy.Rational(draw.randint(-9, 9), 7), sympy.Integer(10) ** 9]
        )
    a, b = random_formula(draw, depth - 1), random_formula(draw, depth - 1)
    return draw.choice(
        [
            lambda: a + b,
            lambda: a - b,
            lambda: a * b,
            lambda: sympy.Pow(
                a, draw.choice([-1, 2, 3, sympy.S.Half, sympy.Rational(1, 3)]), evaluate=False
            ),
            lambda: draw.choice([sympy.exp, sympy.log, sympy.Abs, sympy.floor, sympy.ceiling])(
                a, evaluate=False
            ),
            lambda: sympy.Max(a + x, b + y, evaluate=False),
            lambda: Indicator(sympy.Le(a, b, evaluate=False)),
        ]
    )()


@pytest.mark.parametrize("seed", range(4))
def test_random_formulas_are_enclosed(seed):
    draw, checked = random.Random(seed), 0
    xs, ys = [-700, -3, 0, 1, 2, 90], [5, -3, 4, 0, 6, -(2**40)]
    columns = {x: arrays.whole(xs), y: arrays.divide(arrays.whole(ys), arrays.whole(3))}
    for _ in range(60):
        formula = random_formula(draw, 3)
        with np.errstate(all="ignore"):
            value = arrays.ball(Frame(Constants({}, {}), columns, settles=False).rough(formula))
        for a, b, lo, hi in np.broadcast(xs, ys, value.lo, value.hi):
            try:
                truth = as_arb(enclose(formula, {x: Fraction(int(a)), y: Fraction(int(b), 3)}))
            except (Undefined, Unresolved):
                continue
            assert not truth < float(lo) and not truth > float(hi), (formula, a, b)
            checked += bool(np.isfinite(hi - lo))
    assert checked > 100


def test_a_product_that_underflows_is_not_taken_for_zero():
    faint = arrays.Ball(np.array([1e-200, 0]), np.array([1e-200, 0]))
    with np.errstate(all="ignore"):
        assert (arrays.times(faint, faint).hi > 0).tolist() == [True, False]


def test_long_sums_hold_the_true_sum():
    values = np.random.default_rng(0).random(5000)
    truth, ball = sum(map(Fraction, values)), arrays.Ball(values, values)
    for total in (arrays.total(ball), arrays.take(arrays.running_total(ball), -1)):
        assert Fraction(total.lo) <= truth <= Fraction(total.hi) < truth * (1 + Fraction(1, 10**12))


def test_a_binomial_window_holds_its_far_tail():
    window, mean = binomial_window(10**4, Fraction(3, 10)), Fraction(3, 10)
    for total in (1600, 3000, 4500):
        low, high = bounds(
            int(sympy.binomial(10**4, total)) * mean**total * (1 - mean) ** (10**4 - total)
        )
        held = arrays.take(window.mass, total - window.first)
        assert held.lo <= low <= high <= held.hi < low * (1 + 1e-10)
    assert 0 < window.outside < 1e-280
