"""A proof prints as lines that say what was shown."""

import pytest

from bandit_theory.claims.reading import problems
from bandit_theory.kernel.arithmetic.polynomials import is_zero
from bandit_theory.kernel.statements import read
from bandit_theory.prove.term_printing import as_latex, as_text
from bandit_theory.verdicts.decide import prove


def fact(claim):
    (problem,) = problems(claim)
    return read(problem.goal, (), problem.integers)[0].claim.goal


@pytest.mark.parametrize(
    "claim",
    [
        "(1 + u)*log(1 + u) - u >= u**2/(2 + 2*u/3)",
        "(-x)**(2/3)/(a*b) < (1/2)**n - (x**y)**z + (-2)**n",
        "Sum(exp(-a*t)/(t + k), (t, 1, oo)) != 1/sqrt(2*pi) - e",
        "max(x, -y) - abs(1 - x)**3 == ceil(x/2)*Phi(-x) - kl(p, q)/factorial(n)",
        "Integral(-t/(1 + t), (t, 0, x)) - Piecewise((x, x < 1), (-2, True)) > 0",
    ],
)
def test_a_printed_fact_reads_back_as_itself(claim):
    stated = fact(claim)
    again = fact(as_text(stated))
    assert again.op == stated.op
    assert is_zero(again.term - stated.term) or (
        stated.op in "!==" and is_zero(again.term + stated.term)
    )


def test_latex_has_fractions_sums_and_greek_letters():
    stated = fact("Sum(1/t**2, (t, 1, oo)) <= sqrt(gamma)/2")
    assert as_latex(stated) == (
        r"\frac{\sqrt{\gamma}}{2} \geq \sum_{k=1}^{\infty} \frac{1}{{k}^{2}}"
    )


def test_a_proof_by_monotonicity_shows_the_slope_and_the_end():
    (problem,) = problems("log(1 + x) >= 2*x/(2 + x)", ["x >= 0"])
    claim, slope, *_, end = prove(problem).proof
    assert claim.formula == "log(x + 1) >= 2*x/(x + 2)"
    assert "rises in x" in slope.reason
    assert "at x = 0" in end.reason
    assert slope.depth == end.depth == claim.depth + 1
