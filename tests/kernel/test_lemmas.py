"""Each lemma of the library is proved, or else tested on numbers."""

import itertools
from fractions import Fraction

import pytest
import sympy

from bandit_theory.claims.findings import Verdict
from bandit_theory.claims.reading import problems
from bandit_theory.evaluate.point.enclose import bounds, enclose, holds
from bandit_theory.kernel.lemmas import LEMMAS
from bandit_theory.verdicts.decide import prove


@pytest.mark.parametrize("name", [name for name, each in LEMMAS.items() if each.elementary])
def test_an_elementary_lemma_follows_from_the_rules(name):
    assert prove(LEMMAS[name].problem(), library=False).verdict is Verdict.PROVED


@pytest.mark.parametrize("name", [name for name, each in LEMMAS.items() if not each.elementary])
def test_a_cited_lemma_holds_on_a_grid(name):
    problem = LEMMAS[name].problem()
    goal, symbols = problem.goal, sorted(problem.goal.free_symbols, key=str)
    grids = [(0, 1, 2, 3, 7, 20) if each in problem.integers else (-2, 0, 1) for each in symbols]
    points = [
        dict(zip(symbols, map(Fraction, row), strict=True)) for row in itertools.product(*grids)
    ]
    points = [each for each in points if all(holds(given, each) for given in problem.given)]
    assert points
    for point in points:
        if goal.op == "==":
            total = goal.lhs.subs(sympy.oo, 60) if goal.lhs.has(sympy.factorial) else goal.lhs
            left, right = (bounds(enclose(side, point))[0] for side in (total, goal.rhs))
            assert left == pytest.approx(right, rel=1e-10)
        else:
            assert holds(goal, point)


def test_a_proof_cites_the_lemma_that_it_uses():
    (problem,) = problems("Sum(3/t**2, (t, 2, oo)) == pi**2/2 - 3")
    (cited,) = prove(problem).rests_on
    assert "zeta-2" in cited
    assert LEMMAS["zeta-2"].source in cited
