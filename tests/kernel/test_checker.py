"""The checker rejects whatever is not a proof."""

import dataclasses

import pytest

from bandit_theory.claims.reading import problems
from bandit_theory.kernel.arithmetic.calculus import bind
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import ONE, Rejected, Term, function, var
from bandit_theory.kernel.checker import Certificate, Proof, check, replay
from bandit_theory.kernel.rules.algebra import Cases, Immediate
from bandit_theory.kernel.rules.analysis import Monotone, TakeLimit
from bandit_theory.kernel.rules.base import Premises, Rule
from bandit_theory.kernel.rules.induction import Induction
from bandit_theory.kernel.rules.sums import Telescope
from bandit_theory.kernel.statements import read
from bandit_theory.prove.certificates import certify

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


def test_a_hypothesis_does_not_vouch_for_its_own_definedness():
    # It holds at n = -1 and k = 1, where the rules that make a binomial nonnegative do not.
    (condition,) = reading("n >= 5", ["binomial(n, k) < 0"], ["n", "k"])[1].conditions
    assert (condition.goal, condition.facts) == (Fact(var("n")), ())


def test_a_rule_from_outside_is_rejected():
    class Wishful(Rule):
        def premises(self, subgoal):
            return Premises()

    with pytest.raises(Rejected, match="not a rule"):
        replay(Subgoal(Fact(-ONE)), Proof(Wishful()))


def test_a_fact_about_a_bound_variables_name_says_nothing_of_a_sum():
    # Both sums are 0. Were the cases about the index, each would make one of the sums positive.
    n, t = var("n"), var("t")
    sums = bind("sum", "t", t, -n, n), bind("sum", "t", 1 - t, 1 - n, 1 + n)
    false = Subgoal(Fact(function("max", *sums), ">"), (Fact(n - 1),), frozenset("n"))
    cases = Cases(Fact(var(sums[0].data), ">"))
    with pytest.raises(Rejected, match="bound variable"):
        replay(false, Proof(cases, (Proof(Immediate()), Proof(Immediate()))))
