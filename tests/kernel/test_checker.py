"""The checker rejects whatever is not a proof."""

import dataclasses
from fractions import Fraction

import pytest

from bandit_theory.claims.reading import problems
from bandit_theory.kernel.arithmetic.calculus import bind
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import (
    INFINITY,
    ONE,
    ZERO,
    Rejected,
    Term,
    exp,
    function,
    log,
    var,
)
from bandit_theory.kernel.checker import Certificate, Proof, check, replay
from bandit_theory.kernel.rules.algebra import Cut, Divide, Immediate, Increasing, Let, Replace
from bandit_theory.kernel.rules.analysis import Bound, Concave, Monotone, Span, TakeLimit
from bandit_theory.kernel.rules.base import Premises, Rule
from bandit_theory.kernel.rules.bisection import Bisect
from bandit_theory.kernel.rules.induction import Induction
from bandit_theory.kernel.rules.library import UseLemma
from bandit_theory.kernel.rules.sums import IntegralTest, SplitRange, Telescope, Termwise
from bandit_theory.kernel.statements import read
from bandit_theory.prove.certificates import certify
from bandit_theory.prove.search import Search
from bandit_theory.prove.tactics.order import moves
from bandit_theory.prove.tactics.plans import Plan, chain

# A true claim, a false one of the same shape, and their hypotheses and integers.
TWINS = [
    ("log(1+x) >= x - x**2", "log(1+x) >= x - x**2*3/4", ["x >= -1/2"], []),
    ("kl(p, q) >= 2*(p-q)**2", "kl(p, q) >= 2.001*(p-q)**2", ["0 < p < 1", "0 < q < 1"], []),
    (
        "1 - Phi(x) <= exp(-x**2/2)/(x*sqrt(2*pi))",
        "1 - Phi(x) <= exp(-x**2/2)/(x*sqrt(2*pi + 1/100))",
        ["x > 0"],
        [],
    ),
    (
        "Sum(1/sqrt(t), (t, 1, n)) <= 2*sqrt(n) - 1",
        "Sum(1/sqrt(t), (t, 1, n)) <= 2*sqrt(n) - 1.01",
        ["n >= 1"],
        ["n"],
    ),
    ("Sum(exp(-a*t), (t, 1, oo)) <= 1/a", "Sum(exp(-a*t), (t, 1, oo)) <= 0.999/a", ["a > 0"], []),
    ("Limit(n*log(1 + 1/n), n, oo) == 1", "Limit(n*log(1 + 1/n), n, oo) == 2", [], []),
]


def reading(claim, given, integers):
    (problem,) = problems(claim, given, integers)
    return problem, read(problem.goal, problem.given, problem.integers)[0]


def altered_values(value):
    if isinstance(value, bool):
        yield not value
    elif isinstance(value, Term):
        yield from (value + 1, -value - 1)
    elif isinstance(value, tuple) and value:
        yield from ((each, *value[1:]) for each in altered_values(value[0]))
    elif dataclasses.is_dataclass(value):
        for field in dataclasses.fields(value):
            for each in altered_values(getattr(value, field.name)):
                yield dataclasses.replace(value, **{field.name: each})


def alterations(proof, change):
    """Yield the proof with one of its steps changed."""
    yield from change(proof)
    for kind in ("main", "side"):
        parts = getattr(proof, kind)
        for place, part in enumerate(parts):
            for other in alterations(part, change):
                yield dataclasses.replace(
                    proof, **{kind: (*parts[:place], other, *parts[place + 1 :])}
                )


def broken(step):
    if isinstance(step.rule, Monotone | Induction | Telescope | TakeLimit):
        yield Proof(Immediate())
    if step.main:
        yield Proof(step.rule, step.main[:-1], step.side)
    if step.side:
        yield Proof(step.rule, step.main, ())
    if isinstance(step.rule, Monotone):
        yield dataclasses.replace(
            step, rule=dataclasses.replace(step.rule, rising=not step.rule.rising)
        )


def tampered(step):
    yield from (dataclasses.replace(step, rule=rule) for rule in altered_values(step.rule))


@pytest.mark.parametrize(("true", "false", "given", "integers"), TWINS)
def test_a_certificate_with_one_step_altered_is_rejected(true, false, given, integers):
    problem, stated = reading(true, given, integers)
    certificate = certify(problem)
    check(stated, certificate)
    for proof in alterations(certificate.proof, broken):
        with pytest.raises(Rejected):
            check(stated, Certificate(certificate.conditions, proof))
    # Another split or bound may still prove the true claim, but none proves its false twin.
    twin = reading(false, given, integers)[1]
    for proof in (certificate.proof, *alterations(certificate.proof, tampered)):
        with pytest.raises(Rejected):
            check(twin, Certificate(certificate.conditions, proof))


def test_equal_sums_do_not_share_what_is_known_of_their_terms():
    given = ["x_i >= 0 for i = 1..2", "Sum(x_i, (i, 1, 2)) == Sum(y_i, (i, 1, 2))"]
    stated = reading("y[1] >= 0", given, [])[1].claim
    of_x, of_y = (bind("sum", "t", function("member", t, data=f), ONE, 2 * ONE) for f in "xy")
    assert [each.over for each in stated.families] == [of_x]
    _, replaced = Replace(of_x, of_y).premises(stated).main
    assert of_y not in [each.over for each in replaced.families]


def test_a_hypothesis_does_not_vouch_for_its_own_definedness():
    # It holds at n = -1 and k = 1, where the rules that make a binomial nonnegative do not.
    (condition,) = reading("n >= 5", ["binomial(n, k) < 0"], ["n", "k"])[1].conditions
    assert (condition.goal, condition.facts) == (Fact(n), ())


def test_a_rule_from_outside_is_rejected():
    class Wishful(Rule):
        def premises(self, subgoal):
            return Premises()

    with pytest.raises(Rejected, match="not a rule"):
        replay(Subgoal(Fact(-ONE)), Proof(Wishful()))


x, n, t = var("x"), var("n"), var("t")
HALF = Fraction(1, 2)
HARMONIC = bind("sum", "t", 1 / t, ONE, n)
UNBOUNDED = bind("limit", "t", t)


def claim(term, *facts, op=">="):
    return Subgoal(Fact(term, op), tuple(map(Fact, facts)), frozenset("n"))


def span(low, high, **options):
    return Span("x", (Bound(low * ONE, **options),), (Bound(high * ONE),))


# Each is a false claim, with a first step that would prove it but for one side condition.
FALLACIES = {
    "a pole inside the interval": (claim(-1 / x - 1, x + 1, 1 - x), Monotone(span(-1, 1), True)),
    "a kink inside the interval": (claim((x**2) ** HALF - 1, x + 1, 1 - x), Concave(span(-1, 1))),
    "a jump inside the interval": (
        claim(x - 2 * function("floor", x), x, 2 - x),
        Monotone(span(0, 2), True),
    ),
    "a power that jumps at the end": (claim(ZERO**x - 1, x, 1 - x), Monotone(span(0, 1), True)),
    "an end that is no bound": (claim(x - 1, x, 2 - x), Monotone(span(1, 2), True)),
    "a limit at a closed end": (
        claim(x, x, 1 - x, op=">"),
        Monotone(span(0, 1, by_limit=True), True, True),
    ),
    "strictness at the end itself": (claim(x, x, 1 - x, op=">"), Monotone(span(0, 1), True, True)),
    "a factor of either sign": (claim(x * exp(x)), Divide(x, exp(x))),
    "a factor that may be zero": (claim(x**2 * exp(x), op=">"), Divide(x**2, exp(x))),
    "the square of a negative side": (claim(x - 1, -x - 2), Increasing(Fraction(2), x, ONE)),
    "a name that is taken": (claim(x - log(n), n - 1), Let("x", log(n), False)),
    "a lemma without its hypothesis": (
        claim(1 + x + x**2 - exp(x)),
        UseLemma("exp-quadratic", (("x", x),)),
    ),
    "an undefined term": (claim(x - 1, x + 1), Cut(Fact(exp((x - 1) ** HALF), ">"))),
    "an infinite limit as a number": (
        claim(-UNBOUNDED),
        chain(Let("u", UNBOUNDED), Cut(Fact(UNBOUNDED - var("u"), ">"))),
    ),
    "an infinite limit on the wrong side": (claim(1 - UNBOUNDED), TakeLimit(UNBOUNDED)),
    "induction from above the least value": (claim(2 * n - 4, n - 1), Induction("n", 2 * ONE)),
    "induction over the reals": (claim(x**2 - x, x), Induction("x", ZERO)),
    "a strict sum that may be empty": (
        claim(HARMONIC, n, op=">"),
        Termwise("t", 1 / t, ZERO, ONE, n, ">"),
    ),
    "a strict sum with no integer in its range": (
        claim(-ONE),
        Termwise("t", ZERO, ZERO, ONE / 2, ONE / 2, ">"),
    ),
    "a range that runs backward": (
        claim(bind("sum", "t", t, ONE, n) - n * (n + 1) / 2, op="=="),
        Telescope(bind("sum", "t", t, ONE, n), "t", t * (t - 1) / 2, 0),
    ),
    "a split beyond the range": (
        claim(HARMONIC - 3 * ONE / 2, n - 1),
        SplitRange(HARMONIC, 2 * ONE),
    ),
    "an integral on the wrong side": (
        claim(log(n + 1) - HARMONIC, n - 1),
        IntegralTest(HARMONIC, "t", log(t), 1, Fraction(0)),
    ),
    "a divergent series": (
        claim(bind("sum", "t", 1 / t, ONE, INFINITY), op="finite"),
        Termwise("k", 1 / var("k"), ZERO, ONE, INFINITY),
    ),
    "a box that misses a sliver": (
        claim((x - HALF) ** 2 * exp(x) - Fraction(1, 10**20), x, 1 - x),
        Bisect(500),
    ),
}


@pytest.mark.parametrize("name", FALLACIES)
def test_a_fallacy_is_no_proof(name, monkeypatch):
    # With no samples to warn it off, the search leaves the whole decision to the rules.
    monkeypatch.setattr("bandit_theory.prove.search.is_plausible", lambda _: True)
    subgoal, first = FALLACIES[name]
    plan = first if isinstance(first, Plan) else Plan(first)
    assert Search(moves, 150).prove(subgoal, plan, depths=[1]) is None
