"""A counterexample cannot be built unless it is one, and a verdict needs its certificate."""

from fractions import Fraction

import pytest
from sympy import And, Eq, Rational, symbols

from bandit_theory.claims.findings import Finding, Verdict
from bandit_theory.claims.translation import sequent_of
from bandit_theory.logic.propositions import FALSE
from bandit_theory.prove.proofs import prove
from bandit_theory.verdicts.claims import check_step
from bandit_theory.verdicts.verdict import finding_on
from bandit_theory.vocabulary import (
    AllOf,
    Arm,
    Assumption,
    Claim,
    Expectation,
    Instance,
    Integers,
    K,
    Probability,
    Pulls,
    Regret,
    Step,
    bernoulli_bandit,
    equal,
    policies,
)
from bandit_theory.witness.cases import Case
from bandit_theory.witness.counterexamples import (
    AtPoint,
    ByNegation,
    Counterexample,
    InSpecialCase,
    InTwoParts,
)
from bandit_theory.witness.gaps import Gap
from bandit_theory.witness.points import NotCertified
from bandit_theory.witness.runs import Run, Space, player

x, y, n = symbols("x y n")
ucb1, HALF = policies.ucb1, Rational(1, 2)
SQUARE = sequent_of(x**2 >= x, [])
FOUND = AtPoint(SQUARE, {x: HALF})


def meeting(*given):
    return AtPoint(sequent_of(FALSE, given), {x: HALF, y: HALF})


@pytest.mark.parametrize(
    "forged",
    [
        pytest.param(lambda: Counterexample(SQUARE), id="no values"),
        pytest.param(lambda: AtPoint(SQUARE, {x: Rational(2)}), id="the goal holds"),
        pytest.param(lambda: meeting(x > 1), id="a hypothesis fails"),
        pytest.param(lambda: meeting(1 / (2 * x - 1) > 0), id="a hypothesis is undefined"),
        pytest.param(lambda: meeting(x > 0, Integers(x)), id="no integer"),
        pytest.param(lambda: meeting(x > 0, Assumption("x is large")), id="words"),
        pytest.param(
            lambda: InTwoParts(sequent_of(x**2 >= x, [y > 1]), FOUND, meeting(y > 0)),
            id="other hypotheses",
        ),
        pytest.param(
            lambda: InSpecialCase(sequent_of(AllOf(x**2 >= 0, x**2 >= -1), []), 0, FOUND),
            id="another part",
        ),
        pytest.param(
            lambda: ByNegation(
                sequent_of(x >= 0, [x > 0]), prove(sequent_of(x < 0, [x < -1])), FOUND
            ),
            id="the negation elsewhere",
        ),
        pytest.param(
            lambda: ByNegation(SQUARE, prove(sequent_of(x**2 >= 0, [])), FOUND),
            id="no negation",
        ),
    ],
)
def test_a_counterexample_cannot_be_forged(forged):
    with pytest.raises(NotCertified):
        forged()


def test_no_other_module_defines_a_kind_of_counterexample():
    with pytest.raises(TypeError):
        type("Wishful", (Counterexample,), {"__module__": __name__})


@pytest.mark.parametrize(
    "grounds",
    [
        Finding(Verdict.PROVED, ""),
        Finding(Verdict.REFUTED, ""),
        FOUND,
        prove(SQUARE.asking(FALSE.negated())),
    ],
    ids=["said to be proved", "said to be refuted", "another's point", "another's theorem"],
)
def test_a_verdict_needs_a_certificate_of_that_very_sequent(grounds):
    with pytest.raises(ValueError, match="certificate"):
        finding_on(sequent_of(x**2 >= 2 * x, []), grounds)


A, B = Eq(Arm(), 2), Pulls(2) >= 2


def chance(event):
    return Probability(ucb1, n, event, at=n)


def inferred(conclusion, *premises):
    steps = [Step(f"p{number}", each) for number, each in enumerate(premises)]
    last = Step("last", conclusion, uses=[each.id for each in steps], follows=True)
    given = [bernoulli_bandit, equal(K, 2), n >= 5]
    claim = Claim("gap", title="", states=conclusion, given=given, proof=[*steps, last])
    return check_step(claim, "last", effort="quick")


@pytest.mark.parametrize(
    ("conclusion", "premise"),
    [
        (chance(And(A, B)) <= 1 - 1 / n**2, chance(A) <= 1 - 1 / n**2),
        (Expectation(ucb1, n, Pulls(2)) <= n - 1, Expectation(ucb1, n, Pulls(1)) >= 1),
    ],
    ids=["an event and a part of it", "pulls add up"],
)
def test_values_that_cannot_occur_together_are_no_gap(conclusion, premise):
    assert not inferred(conclusion, premise).is_fault


def test_a_part_of_an_event_does_not_bound_the_whole():
    found = inferred(chance(A) <= 1 - 1 / n**2, chance(And(A, B)) <= 1 - 1 / n**2)
    assert found.verdict is Verdict.REFUTED
    assert "need not make the line false" in found.summary


def test_a_gap_must_meet_its_premises_and_refutes_no_statement():
    def gap(premise):
        line = sequent_of(Regret(ucb1, n) <= 1, [bernoulli_bandit])
        sequent = line.assuming(sequent_of(premise, [bernoulli_bandit]).closed("p"))
        instance, always_wrong = Instance([1, 0]), Run(((2, 9, 0),), 9, 2)
        space = Space(instance, (player(ucb1),), ((Fraction(1), (always_wrong,)),))
        return Gap(sequent, Case(((n, Fraction(3)),), instance), space, ())

    found = gap(Regret(ucb1, n) <= 3)
    assert found.found.sides == ("3", "1")
    with pytest.raises(ValueError, match="no statement"):
        finding_on(found.sequent, found)
    with pytest.raises(NotCertified):
        gap(Regret(ucb1, n) <= 2)
