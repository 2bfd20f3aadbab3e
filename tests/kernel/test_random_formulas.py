"""Each trusted computation against mpmath, on seeded random formulas."""

from contextlib import suppress
from fractions import Fraction

import mpmath
from flint import ctx

from bandit_theory.kernel.arithmetic.balls import as_ball, ball
from bandit_theory.kernel.arithmetic.calculus import bind, derivative, expand
from bandit_theory.kernel.arithmetic.knowledge import knowledge
from bandit_theory.kernel.arithmetic.limits import limit
from bandit_theory.kernel.arithmetic.polynomials import factored
from bandit_theory.kernel.arithmetic.simplify import simplify
from bandit_theory.kernel.arithmetic.smt import entails
from bandit_theory.kernel.arithmetic.subgoals import FALSE, Fact, Subgoal, between, smoothness
from bandit_theory.kernel.arithmetic.terms import INFINITY, Rejected, as_term, var

x, y = var("x"), var("y")
BOXES = [(-3, 3), (0, 3), (-3, 0), (1, 2), (0, 1)]


def box(low, high):
    facts = [fact for each in (x, y) for fact in between(each, as_term(low), as_term(high))]
    return knowledge(Subgoal(FALSE, tuple(facts)))


def test_rewriting_keeps_the_value_and_never_shrinks_the_domain(formulas):
    compared = 0
    for number, (tree, term) in enumerate(formulas.draw(500)):
        low, high = BOXES[number % len(BOXES)]
        points = list(formulas.points(tree, 6, low, high))
        forms = [term, expand(term)] if points else []
        with suppress(Rejected):
            forms += [factored(term), simplify(term, box(low, high))] if points else []
        for point, expected in points:
            for form in forms:
                try:
                    found = formulas.value(form, point)
                except formulas.Outside:
                    # The reference gives up near jumps and at great sizes; Arb then decides.
                    value = ball(form, {var(k): as_ball(v) for k, v in point.items()})
                    assert value.is_finite() or "floor" in repr(form) or "ceil" in repr(form), form
                    continue
                assert formulas.close(expected, found), (tree, form, point)
                compared += 1
    assert compared > 5000


def test_ranges_and_balls_hold_the_value(formulas):
    compared = 0
    for number, (tree, term) in enumerate(formulas.draw(1000)):
        low, high = BOXES[number % len(BOXES)]
        span = box(low, high).ranges.of(term)
        for point, value in formulas.points(tree, 6, low, high):
            for sign, end, is_open in (
                (1, span.low, span.low_open),
                (-1, span.high, span.high_open),
            ):
                gap = 1 if isinstance(end, float) else sign * (value - formulas.value(end, {}))
                assert gap > 0 if is_open else gap > -1e-60, (term, point)
            with ctx.workprec(80):
                found = ball(term, {var(k): as_ball(v) for k, v in point.items()})
            assert not found.is_finite() or formulas.close(value, mpmath.mpf(found.mid()), 8)
            compared += 1
    assert compared > 3000


def test_derivatives_match_difference_quotients(formulas):
    compared = 0
    for tree, term in formulas.draw(300, smooth=True):
        for point, _ in formulas.points(tree, 3):
            with suppress(formulas.Outside, Rejected):
                needs = smoothness(term, "x", term.free)
                if all(formulas.value(each.fact.term, point) > 0 for each in needs):
                    step = Fraction(1, 10**30)
                    ends = [
                        formulas.value(tree, {**point, "x": point["x"] + h}) for h in (step, -step)
                    ]
                    slope = formulas.value(derivative(term, "x"), point)
                    assert formulas.close((ends[0] - ends[1]) * 10**30 / 2, slope, 12), term
                    compared += 1
    assert compared > 400


def test_z3_never_shows_a_sign_that_a_point_contradicts(formulas):
    tried = 0
    for number, (tree, term) in enumerate(formulas.draw(130)):
        low, high = BOXES[number % len(BOXES)]
        for _, value in list(formulas.points(tree, 4, low, high))[:1]:
            # This bound misses the value by a little, on one side or the other.
            sign = (-1) ** number
            bound = Fraction(int(mpmath.floor(sign * value * 1000)) + 2, 1000)
            assert not entails(box(low, high).ranges, Fact(term * sign - bound), 2), term
            tried += 1
    assert tried > 80


def test_limits_match_values_far_out(formulas):
    finite = 0
    for tree, term in formulas.draw(500, smooth=True):
        with suppress(formulas.Outside, Rejected):
            if term.free == {"x"}:
                near, far = (
                    formulas.value(tree, {"x": Fraction(10**k), "y": Fraction(1)}) for k in (4, 12)
                )
                found = limit(bind("limit", "x", term), knowledge(Subgoal(FALSE)))
                if found in (INFINITY, -INFINITY):
                    assert (far > near) == (found == INFINITY), term
                else:
                    value = formulas.value(found, {})
                    assert abs(far - value) <= 0.9 * abs(near - value) + 1e-50, term
                    finite += 1
    assert finite > 15
