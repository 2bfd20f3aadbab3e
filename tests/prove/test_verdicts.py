"""What `prove` says when a claim is neither plainly true nor well posed."""

import pytest
import sympy

from bandit_theory.claims.findings import Effort, Verdict
from bandit_theory.claims.reading import problems
from bandit_theory.formula.families import Family
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.logic.hints import Use
from bandit_theory.logic.sequents import Problem
from bandit_theory.runtime.errors import InputError
from bandit_theory.verdicts.decide import prove

TWO_RATES = "Limit((a*exp(-a*x) + b*exp(-b*x))*exp(b*x), x, oo)"
LOG_SQUARED = "Sum(1/(n*log(n)**2), (n, 2, oo))"


def finding(claim, *given, integers=(), hints=(), effort=Effort.QUICK):
    (problem,) = problems(claim, given, integers, hints)
    return prove(problem, effort)


# What a library gets wrong, as the true claim and the one that its answer would prove.
TRAPS = [
    ("exp(3.4585) > 31.769286826", "exp(3.4585) < 31.7692", []),
    (f"{LOG_SQUARED} > 2.1097", f"{LOG_SQUARED} < 2.02", []),
    ("ceil(log(2**31 + 1)/log(2)) == 32", "ceil(log(2**31 + 1)/log(2)) == 31", []),
    (f"{TWO_RATES} == b", f"{TWO_RATES} == oo", ["a > b > 0"]),
    ("x*exp(-x) >= 0", "x*exp(-x) > 0", ["x >= 0"]),
    ("x**2*exp(x) <= 3", "x**2*exp(x) > 0", ["-1 <= x <= 1"]),
]


@pytest.mark.parametrize(("right", "wrong", "given"), TRAPS)
def test_a_library_trap_gets_the_right_answer(right, wrong, given):
    assert finding(right, *given).verdict is Verdict.PROVED
    assert finding(wrong, *given).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    "claim",
    [
        "x/x == 1",
        "sqrt(x)**2 == x",
        "exp(log(x)) == x",
        "kl(x, x) == 0",
        "Derivative(sqrt(x**4), x) == 2*x + 0/x",
        "Sum(1/t, (t, 1, oo)) >= 0",
        "Sum(1/t**2, (t, 0, 3)) >= 0",
        "Integral(1/t**2, (t, -1, 1)) == -2",
        "Limit(sqrt(1 - n)**2/n, n, oo) == -1",
        "Limit(n, n, oo) - Limit(n, n, oo) == 0",
        "Limit(n - floor(n), n, oo) == 0",
        "Limit(n - floor(n), n, oo) < oo",
        "Limit(floor(n) - n, n, oo) != -oo",
    ],
)
def test_a_side_that_may_be_undefined_is_never_proved(claim):
    assert finding(claim).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    ("claim", "holds"),
    [
        ("Limit(a + 1/n, n, oo) < oo", True),
        ("Limit(-n, n, oo) < oo", True),
        ("Limit(-n, n, oo) > -oo", False),
        ("Limit(-n, n, oo) <= -oo", True),
        ("Limit(n, n, oo) >= -oo", True),
        ("Limit(n, n, oo) > oo", False),
        ("-oo < x", True),
        ("x >= oo", False),
    ],
)
def test_a_side_is_compared_with_infinity(claim, holds):
    assert finding(claim).verdict is (Verdict.PROVED if holds else Verdict.REFUTED)


def test_an_integral_over_an_interval_that_may_be_empty_does_not_cancel():
    claim = "Integral(1/(b - a), (t, a, b)) == 1"
    assert finding(claim, "b > a").verdict is Verdict.PROVED
    assert finding(claim, "b >= a").verdict is not Verdict.PROVED


def test_a_limit_is_taken_from_the_side_that_is_asked_for():
    x = sympy.Symbol("x")
    verdicts = [
        prove(Problem(equal(sympy.Limit(abs(x) / x, x, 0, side), 1))).verdict
        for side in ("+", "-", "+-")
    ]
    assert verdicts == [Verdict.PROVED, Verdict.REFUTED, Verdict.UNDECIDED]


def test_an_infinite_limit_refutes_a_bound_without_a_witness():
    found = finding("Limit((N + exp(sqrt(N)/2))/(N + exp(sqrt(N) - N/2)), N, oo) <= 1")
    assert (found.verdict, found.witness) == (Verdict.REFUTED, None)
    assert found.proof


def test_a_limit_that_fails_for_some_parameters_is_refuted_at_one_of_them():
    found = finding(f"{TWO_RATES} == b", "a > 0", "b > 0", effort=Effort.STANDARD)
    assert found.verdict is Verdict.REFUTED
    assert sympy.Rational(found.witness.values["a"]) <= sympy.Rational(found.witness.values["b"])


@pytest.mark.parametrize(
    ("clash", "integers"),
    [
        (["x > 1", "x < 0"], ""),
        (["x > 0", "x < 1"], "x"),
        (["exp(x) < 1 + x"], ""),
        (["x >= e", "x <= 2.718281828459045235360287"], ""),
    ],
)
def test_clashing_hypotheses_are_never_proved(clash, integers):
    found = finding("y >= 0", "y >= 1", *clash, integers=integers)
    assert found.verdict is Verdict.ILL_POSED
    assert "y" not in found.summary.partition(":")[2]


def test_hypotheses_on_a_family_can_clash():
    found = finding("K >= 1", "K >= 2", "x_i >= 1 for i = 1..K", "Sum(x_i, (i, 1, K)) <= 1")
    assert found.verdict is Verdict.ILL_POSED


def test_a_claim_is_not_proved_while_its_hypotheses_may_clash():
    found = finding("a >= 1", "a >= 1", "b >= 1", "a**2 == 2*b**2", integers="a b")
    assert found.verdict in (Verdict.UNDECIDED, Verdict.ILL_POSED)


@pytest.mark.parametrize(
    "never", ["Sum(1/t**2, (t, 1, oo)) < 1", "exp(log(x)) < 0", "x_i > x_i for i = 1..3"]
)
def test_a_claim_is_not_proved_from_a_hypothesis_that_is_never_met(never):
    assert finding("y >= 0", "y >= 1", never).verdict is not Verdict.PROVED


@pytest.mark.parametrize(
    "given",
    [
        ["x**2 == 2", "z**2 == x"],
        ["exp(x) == 3"],
        ["x == Limit(1 + 1/n, n, oo)"],
        ["x >= Sum(1/t**2, (t, 1, oo))"],
        ["x > 0", "t*x > 0 for t = 1..oo"],
    ],
)
def test_hypotheses_are_met_at_a_point_that_is_hard_to_find(given):
    assert finding("y >= 0", "y >= 1", *given).verdict is Verdict.PROVED


def test_hypotheses_on_an_unknown_function_are_met_by_a_function():
    (x, y), f = sympy.symbols("x y"), sympy.Function("f")
    given = (Relation(f(x), ">", f(y)), Relation(sympy.Derivative(f(x), x), "<", 0))
    goal = Relation(f(x), ">=", f(y))
    assert prove(Problem(goal, given)).verdict is Verdict.PROVED
    assert prove(Problem(goal, (*given, equal(x, y)))).verdict is not Verdict.PROVED


def test_a_true_limit_is_not_refuted_at_a_point_outside_the_hypotheses():
    # The series is 1.202..., so no a that meets the hypothesis breaks the claim.
    found = finding("Limit(a + 1/n, n, oo) >= 1.2", "a >= Sum(1/t**3, (t, 1, oo))")
    assert found.verdict is not Verdict.REFUTED


def test_a_hypothesis_on_some_members_says_nothing_of_the_others():
    given = ("K >= 2", "x_i >= 0 for i = 2..K")
    assert finding("Sum(x_i, (i, 2, K)) >= 0", *given).verdict is Verdict.PROVED
    assert finding("Sum(x_i, (i, 1, K)) >= 0", *given).verdict is Verdict.UNDECIDED


def test_a_softmax_is_differentiated_for_any_number_of_arms():
    w, i, j, arms = sympy.symbols("w i j K")
    score = Family("S")
    total = sympy.Sum(sympy.exp(w * score[j]), (j, 1, arms))
    slope = sympy.Derivative(sympy.log(sympy.exp(w * score[i]) / total), w)
    mean = sympy.Sum(score[j] * sympy.exp(w * score[j]) / total, (j, 1, arms))
    given, whole = (Relation(arms, ">=", 1),), frozenset([i, arms])
    assert prove(Problem(equal(slope, score[i] - mean), given, whole)).verdict is Verdict.PROVED
    wrong = prove(Problem(equal(slope, score[i] + mean), given, whole), Effort.QUICK)
    assert wrong.verdict is Verdict.UNDECIDED


def test_an_undecided_claim_names_the_region_that_is_left():
    found = finding("max(x, 0) >= x**2*exp(-x)*10**-40", hints="split x >= 0")
    assert found.verdict is Verdict.UNDECIDED
    assert "x < 0" in found.summary


@pytest.mark.parametrize(
    ("hint", "trace"),
    [
        ("split x < 1", "x < 1"),
        ("have log(1 + x) <= x", "x >= log(x + 1)"),
        ("let u = 1 + x", "u"),
        ("use log-upper", "log-upper"),
    ],
)
def test_a_hint_shapes_the_proof(hint, trace):
    found = finding("log(1 + x) <= x + x**2", "x >= 0", hints=hint)
    assert found.verdict is Verdict.PROVED
    assert any(trace in f"{line.reason} {line.formula}" for line in found.proof)


def test_a_false_hint_proves_nothing_and_spoils_nothing():
    assert finding("x <= 1", "x >= 0", hints="have x <= 1/2").verdict is Verdict.UNDECIDED
    assert finding("x >= -1", "x >= 0", hints="have x <= 1/2").verdict is Verdict.PROVED


def test_a_mistyped_lemma_gets_the_nearest_name():
    with pytest.raises(InputError, match="pinsker"):
        prove(Problem(Relation(0, "<=", 1), hints=(Use("pinskr"),)))


def test_a_function_with_no_rule_is_named():
    found = finding("sin(x) <= 1")
    assert found.verdict is Verdict.UNDECIDED
    assert "sin" in found.summary
