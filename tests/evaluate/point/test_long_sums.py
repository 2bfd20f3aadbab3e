"""Random terms, on which Taylor blocks and bounds on growth must agree with plain evaluation."""

from random import Random

import sympy
from flint import arb, ctx, fmpq

from bandit_theory.evaluate.point.arithmetic import Undefined, Unresolved
from bandit_theory.evaluate.point.calculus import Quadrature
from bandit_theory.evaluate.point.evaluator import Evaluator
from bandit_theory.evaluate.point.growth import Growth
from bandit_theory.formula.parse import parse_formula

t = sympy.Symbol("t")
_SHAPES = (
    "({0})+({1});({0})-({1});({0})*({1});({0})/({1});({0})/({1});({0})^2;({0})^(-1/3);sqrt({0});"
    "log({0});log(1+{0});exp(-({0}));exp(1/({0}));max({0},{1});min({0},{1});abs({0});ceil({0});"
    "Phi({0});({0})^(1/({1}));kl(1/3,1/(2+({0})^2));1/({0})!;(1/2)^({0})"
)


def random_term(random, depth):
    if depth == 0:
        return random.choice(["t", "t", "t", "1/t", "log(t)", "t/300", "2", "1/2", "90"])
    parts = (random_term(random, random.randrange(depth)) for _ in "ab")
    return random.choice(_SHAPES.split(";")).format(*parts)


def test_a_sum_by_blocks_holds_the_sum_term_by_term(seed=0, count=60):
    random, compared = Random(seed), 0
    with ctx.workprec(64):
        for _ in range(count):
            term = parse_formula(random_term(random, 3))
            adder = Quadrature(term, t, Evaluator({}, None, 100_000), discrete=True)
            try:
                plain = arb(adder.one_by_one(3, 999))
            except (Undefined, Unresolved):
                continue
            if plain.is_finite():
                compared += 1
                assert plain.overlaps(arb(adder.over(fmpq(3), fmpq(1000)))), term
    assert compared > count / 2


def _value_of_terms(terms, at):
    def scale(each):
        if isinstance(each, int):
            return arb(at) if each == 0 else scale(each - 1).log()
        return monomial(each.exponent)

    def monomial(exponent):
        return sum((scale(key) * factor for key, factor in exponent.items()), arb(0)).exp()

    return sum((monomial(exponent) * factor for factor, exponent in terms), arb(0))


def test_a_bound_on_growth_holds_at_each_point_beyond_its_start(seed=0, count=400):
    random, compared = Random(seed), 0
    with ctx.workprec(200):
        for _ in range(count):
            term, start = parse_formula(random_term(random, 4)), random.choice([16, 2000, 10**9])
            growth = Growth(t, start, 1, Evaluator({}, None, 30_000), discrete=False)
            growth.order = random.choice([1, 3])
            try:
                terms = growth.terms(term)
                whole = growth.bounded(terms)
            except (Undefined, Unresolved):
                continue
            compared += 1
            for at in (start, start + 1, 3 * start, start**2, start**9):
                try:
                    plain = arb(Evaluator({t: at}, None, 10_000).value(term))
                except Unresolved:
                    continue
                assert plain.overlaps(_value_of_terms(terms, at)), (term, start, at)
                assert whole is None or plain.overlaps(arb(whole)), (term, start, at)
    assert compared > count / 2
