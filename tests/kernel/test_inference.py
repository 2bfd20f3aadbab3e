"""Each rule of logic is offered a false sequent. It must refuse, or ask for what is false."""

from dataclasses import replace

import pytest
from sympy import Derivative, Eq, Rational, Sum, log, symbols

from bandit_theory.formula.relations import Each, Relation, equal
from bandit_theory.kernel import inference
from bandit_theory.kernel.arithmetic.terms import Rejected
from bandit_theory.kernel.inference import (
    AllParts,
    Assert,
    Assumed,
    ByRounds,
    Either,
    Exhibit,
    Generalise,
    Instantiate,
    Lemmas,
    Obtain,
    OnePart,
    TrivialRange,
    Weaken,
)
from bandit_theory.kernel.theorems import Theorem
from bandit_theory.logic.propositions import (
    FALSE,
    And,
    Exists,
    ForAll,
    Inadmissible,
    Or,
    Words,
    is_integer,
)
from bandit_theory.logic.sequents import Sequent
from bandit_theory.logic.variables import INSTANCE
from bandit_theory.prove.certificates import Unproved, certify
from bandit_theory.prove.proofs import prove
from bandit_theory.vocabulary import (
    Arm,
    Bandit,
    CommitRegret,
    Gaussian,
    Indicator,
    K,
    Pulls,
    Regret,
    SumOverRounds,
    policies,
)

x, y, n, i = symbols("x y n i")
R = Relation
regret = Regret(policies.ucb1, n)
rounds = SumOverRounds(policies.ucb1, n, Indicator(Eq(Arm(), i)))
BERNOULLI, GAUSSIAN = Bandit(), Bandit(rewards=Gaussian())


def each(names, body, *given):
    return ForAll(frozenset(names), given, body)


def some(name, body, *given):
    return Exists(frozenset({name}), given, body)


def under(goal, *given):
    return Sequent(goal).assuming(*given)


SQUARE = each([x], R(x**2, ">=", 0))
ABOVE = each([x], some(y, R(y, ">", x)))
NEXT = each([x], R(x, ">=", 1), is_integer(x), R(x, ">", 0))
BY_K = each([*INSTANCE, n], R(regret, "<=", K), BERNOULLI)
LARGE = Words("x is large", ((x, x),))
IF_LARGE = each([x], R(x, ">=", 9), LARGE)
HUGE = some(x, R(x, ">", 9))

REFUSED = {
    "not assumed": (Assumed(), under(R(x, ">", 0), R(x, ">=", 0))),
    "a wider kind of bandit": (Assumed(), under(BERNOULLI, GAUSSIAN)),
    "other words": (Assumed(), under(LARGE, Words("x is small", ((x, x),)))),
    "words at another value": (Assumed(), under(replace(LARGE, about=((x, x - 9),)), LARGE)),
    "a real for an integer": (Assumed(), under(is_integer(x), is_integer(y))),
    "a new hypothesis": (Weaken(under(R(x, ">", 0), R(x, ">", 1))), under(R(x, ">", 0))),
    "a new integer": (Weaken(under(R(x, ">=", 1), is_integer(x))), under(R(x, ">=", 1))),
    "another goal": (Weaken(under(R(1, ">", 0))), under(FALSE)),
    "a disjunction by all parts": (AllParts(), under(Or(()))),
    "a conjunction by one part": (OnePart(R(1, ">", 0)), under(And((R(1, ">", 0), FALSE)))),
    "a part that is not there": (OnePart(R(1, ">", 0)), under(Or((FALSE,)))),
    "there is, as for all": (Generalise(), under(some(x, FALSE, FALSE))),
    "an index in its own range": (Generalise(), under(Each(i, 1, i - 1, R(i, "<", 0)))),
    "a premise that is not there": (Instantiate(each([x], FALSE)), under(FALSE)),
    "a free variable": (Instantiate(each([], R(x, ">", 0)), ((x, y),)), under(FALSE, SQUARE)),
    "capture": (Instantiate(ABOVE, ((x, y),)), under(some(y, R(y, ">", y)), ABOVE)),
    "a random value": (Instantiate(SQUARE, ((x, Pulls(1)),)), under(FALSE, SQUARE)),
    "another K": (
        Instantiate(BY_K, ((K, Rational(2)),)),
        under(R(regret, "<=", 2), BERNOULLI, BY_K),
    ),
    "for all, by an example": (Exhibit(Rational(1)), under(each([x], R(x, ">", 0)))),
    "a constant that varies": (Exhibit(x), under(some(y, each([x], R(x, "<=", y))))),
    "a choice that the goal reads": (Obtain(HUGE), under(R(x, ">", 9), HUGE)),
    "a choice that is not offered": (Obtain(some(x, FALSE)), under(FALSE)),
    "a narrower range": (TrivialRange(R(regret, "<=", 1)), under(FALSE, BERNOULLI)),
    "no kind of bandit": (TrivialRange(R(regret, ">=", 0)), under(FALSE)),
    "a round that the term reads": (ByRounds(rounds, i), under(FALSE, BERNOULLI)),
    "the horizon as the round": (ByRounds(rounds, n), under(FALSE, BERNOULLI)),
    "no sum over rounds": (ByRounds(regret, x), under(FALSE, BERNOULLI)),
}

weighted = CommitRegret(policies.unif_eba, n, x)
PASSED_ON = {
    "a lemma": (Lemmas((("a", under(R(x, ">", 0))),)), under(FALSE)),
    "a lemma under the goal's hypotheses": (
        Lemmas((("a", under(R(x, ">", 0))),)),
        under(FALSE, R(x, ">", 0)),
    ),
    "an assertion": (Assert(R(x, ">", 0)), under(R(x, ">=", 0))),
    "cases on an undefined side": (Either(R(log(x), ">", 0)), under(R(x, ">", 0))),
    "each part": (AllParts(), under(And((R(1, ">", 0), FALSE)))),
    "what was known of the variable": (Generalise(), under(each([x], R(x, ">", 0)), R(x, ">", 0))),
    "that it was an integer": (
        Generalise(),
        under(each([x], R(x, ">=", 1), R(x, ">", 0)), is_integer(x)),
    ),
    "what was known of the index": (Generalise(), under(Each(i, 1, 3, R(i, ">", 2)), R(i, ">", 2))),
    "an integer": (Instantiate(NEXT, ((x, y),)), under(R(y, ">=", 1), R(y, ">", 0), NEXT)),
    "an undefined value": (Instantiate(SQUARE, ((x, log(y)),)), under(R(y, ">", 0), SQUARE)),
    "words": (Instantiate(IF_LARGE, ((x, y),)), under(R(y, ">=", 9), LARGE, IF_LARGE)),
    "a kind of bandit": (Instantiate(BY_K), under(R(regret, "<=", K), GAUSSIAN, BY_K)),
    "the constant's conditions": (
        Exhibit(Rational(0)),
        under(some(x, R(x, "<=", 0), R(x, ">", 0))),
    ),
    "an undefined constant": (Exhibit(1 / y), under(some(x, R(1, ">", 0)))),
    "what was known of the choice": (Obtain(HUGE), under(FALSE, R(x, "<", 0), HUGE)),
    "a weight above one": (
        TrivialRange(R(weighted, ">=", 0)),
        under(R(weighted, ">=", 0), BERNOULLI),
    ),
}


@pytest.mark.parametrize(("rule", "sequent"), REFUSED.values(), ids=REFUSED)
def test_a_misused_rule_is_refused(rule, sequent):
    with pytest.raises((Rejected, Inadmissible)):
        rule.premises(sequent)


@pytest.mark.parametrize(("rule", "sequent"), PASSED_ON.values(), ids=PASSED_ON)
def test_a_rule_asks_for_what_cannot_be_shown(rule, sequent):
    premises = rule.premises(sequent)
    with pytest.raises(Unproved):
        for premise in premises:
            prove(premise, "quick", from_falsehood=True)


def test_every_rule_is_misused():
    misused = {type(rule) for rule, _ in (*REFUSED.values(), *PASSED_ON.values())}
    assert misused == set(inference.LOGIC)


def test_gaussian_regret_has_no_upper_range():
    bound = R(regret, "<=", n * symbols("mu_star"))
    assert TrivialRange(bound).premises(under(bound, BERNOULLI))
    with pytest.raises(Rejected):
        TrivialRange(bound).premises(under(bound, GAUSSIAN))


class Wishful(Assumed):
    def premises(self, sequent):
        return []


TRUE = under(R(x**2, ">=", 0))


@pytest.mark.parametrize(
    "forged",
    [
        lambda: Theorem(under(FALSE), Wishful()),
        lambda: Theorem(under(FALSE), Assert(FALSE)),
        lambda: Theorem(under(And((FALSE,))), AllParts(), (prove(TRUE),)),
        lambda: Theorem(under(R(x, ">=", 0)), certify(TRUE)),
        lambda: replace(prove(TRUE), sequent=under(R(x**2, ">", 0))),
    ],
    ids=["a new rule", "no premise", "another premise", "another certificate", "an edited copy"],
)
def test_a_theorem_cannot_be_forged(forged):
    with pytest.raises(Rejected):
        forged()


@pytest.mark.parametrize(
    "goal",
    [
        equal(Derivative(Regret(policies.softelim(x), n), x), 0),
        equal(Sum(Regret(policies.ucb1, i), (i, 1, 2)), 2 * Regret(policies.ucb1, i)),
        equal(Regret(policies.ucb1, n), Regret(policies.unif, n)),
    ],
    ids=["under a derivative", "under a sum", "of two policies"],
)
def test_a_quantity_is_not_taken_for_one_constant(goal):
    with pytest.raises(Unproved):
        prove(under(goal, BERNOULLI, R(x, ">", 0)), "quick")
