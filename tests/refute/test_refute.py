from fractions import Fraction

import pytest
import sympy

from bandit_theory.claims.findings import Finding, Verdict
from bandit_theory.evaluate.point.enclose import holds
from bandit_theory.formula.families import Family
from bandit_theory.formula.parse import parse_chain
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.logic.sequents import Problem
from bandit_theory.refute import points
from bandit_theory.verdicts.verdict import finding_on


def refute(stated, **options):
    return finding_on(stated, points.refute(stated, **options) or Finding(Verdict.UNDECIDED, ""))


def problem(claim, given="", integers=""):
    hypotheses = tuple(link for each in given.split(";") if each for link in parse_chain(each))
    return Problem(parse_chain(claim)[0], hypotheses, frozenset(map(sympy.Symbol, integers)))


def point_of(finding):
    return {sympy.Symbol(name): Fraction(each) for name, each in finding.witness.values.items()}


@pytest.mark.parametrize(
    ("claim", "given", "integers"),
    [
        ("log(x) <= 0.36787944117144*x", "x > 0", ""),
        ("log(t) <= 36*t^(1/100)", "t >= 1", ""),
        ("kl(p, q) >= 2.00001*(p - q)^2", "0 <= p <= 1; 0 < q < 1", ""),
        ("x <= a^2 + 1.99*b", "a >= 0; b >= 0; 0 <= x <= a*sqrt(x) + b", ""),
        ("x^2 - 6*x/7 + 9/49 > 0", "", ""),
        ("ceil(x) <= x + 0.999999", "x > 0", ""),
        ("Sum(1/t, (t, 1, n)) <= 30", "n >= 1", "n"),
        ("Sum(exp(-a*t), (t, 1, oo)) <= 0.9999/a", "a > 0", ""),
        ("m <= 8*log(n)/d^2 + 1/2", "m == ceil(8*log(n)/d^2); 0 < d < 1; n >= 2", "nm"),
    ],
)
def test_a_false_claim_gets_a_rational_witness_that_meets_the_hypotheses(claim, given, integers):
    stated = problem(claim, given, integers)
    finding = refute(stated, work=400_000)
    assert finding.verdict == "refuted"
    point = point_of(finding)
    assert all(holds(each, point) for each in stated.given)
    assert all(point[each].denominator == 1 for each in stated.integers)
    assert holds(stated.goal, point) is False


@pytest.mark.parametrize(
    ("claim", "given", "integers", "values"),
    [
        ("log(n)^7 <= 750.974*n", "n >= 1", "n", {"n": "1097"}),
        ("log(1 + x) >= x - x^2", "x >= -0.684", "", {"x": "-171/250"}),
        ("x*w <= 2", "w == sqrt(8); 0 <= x <= 1", "", {"w": "2*sqrt(2)", "x": "1"}),
        ("Limit(n^2*kl(1/2, 1/2 + 1/n), n, oo) == 4", "", "", None),
        ("Limit(log(n)^0.1/log(log(n)), n, oo) == 0", "", "", None),
        ("Limit((1 - a/n)^n, n, oo) == exp(a)", "a > 0", "", {"a": "1"}),
    ],
)
def test_the_witness_is_simple(claim, given, integers, values):
    finding = refute(problem(claim, given, integers), work=100_000)
    assert (finding.verdict, finding.witness and finding.witness.values) == ("refuted", values)


@pytest.mark.parametrize(
    ("claim", "given", "integers"),
    [
        ("log(1 + x) <= x", "x > -1", ""),
        ("log(x) < x - 1", "x > 1", ""),
        ("log(n)^2 <= 0.541*n", "n >= 1", "n"),
        ("2*sqrt(2*log(t)/s) <= d", "t > 1; d > 0; s >= 8*log(t)/d^2", ""),
        ("x <= 0", "x > 1; x < 0", ""),
        ("log(x) >= 0", "log(x) >= 1", ""),
        ("Limit((exp(x) - 1 - x)/x^2, x, 0) == 1/2", "", ""),
        ("Limit(n^2*kl(p, p + (1 - p)/(2*n)), n, oo) == (1 - p)/(8*p)", "0 < p < 1", ""),
    ],
)
def test_a_true_claim_is_not_refuted(claim, given, integers):
    assert refute(problem(claim, given, integers), work=30_000).verdict == "undecided"


@pytest.mark.parametrize(
    ("claim", "given", "values"),
    [("x/x == 1", "", {"x": "0"}), ("log(1 + x) <= x", "x >= -1", {"x": "-1"})],
)
def test_an_undefined_side_is_ill_posed_at_its_point(claim, given, values):
    finding = refute(problem(claim, given), work=20_000)
    assert (finding.verdict, finding.witness.values) == ("ill-posed", values)


def test_a_family_is_written_out_or_made_equal():
    i, K = sympy.symbols("i K")
    gap = Family("Delta")[i]
    given = (Relation(K, ">=", 2), Each(i, 1, K, gap > 0), Each(i, 1, K, gap <= 1))

    def witness(text):
        finding = refute(Problem(parse_chain(text)[0], given, frozenset({K})), work=50_000)
        return finding.witness and {k: Fraction(v) for k, v in finding.witness.values.items()}

    small = witness("Sum(1/Delta_i, (i, 1, K)) <= K^2/Sum(Delta_i, (i, 1, K))")
    assert small["K"] == 2 and small["Delta[1]"] != small["Delta[2]"]
    large = witness("Sum(Delta_i, (i, 1, K)) <= 100*sqrt(K)")
    assert large["K"] * large["Delta[*]"] ** 2 > 10_000
    assert witness("Sum(Delta_i^2, (i, 1, K)) <= Sum(Delta_i, (i, 1, K))") is None


def test_the_same_seed_gives_the_same_finding():
    stated = problem("kl(p, q) >= 2.001*(p - q)^2", "0 <= p <= 1; 0 < q < 1")
    assert refute(stated, work=50_000, seed=3) == refute(stated, work=50_000, seed=3)


@pytest.mark.parametrize(
    "claim",
    [
        "Sum(max(i, 1/(k - 1)), (i, 1, 3)) + a[k]^2 >= 0",
        "Sum(Indicator(i < 1/(k - 1)), (i, 1, 3)) + a[k]^2 >= 0",
        "Sum(i*k/k, (i, 1, 3)) == 6",
    ],
)
def test_a_term_that_sympy_would_simplify_or_reject_keeps_its_pole(claim):
    assert refute(problem(claim, integers="k"), work=20_000).verdict == "ill-posed"
