"""Proves a relation between policy gradients, round by round."""

from contextlib import suppress
from functools import partial
from itertools import permutations

from bandit_theory.formula.conditions import atoms
from bandit_theory.formula.substitute import peeled
from bandit_theory.kernel.inference import Assert, Generalise
from bandit_theory.kernel.probability.gradients import ByScores, ScoreIsCentred
from bandit_theory.kernel.probability.outcomes import TermByTerm, goal_of
from bandit_theory.kernel.theorems import Theorem
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.model.quantities import RewardGradient, ScoreGradient
from bandit_theory.model.random_variables import Expected
from bandit_theory.prove.certificates import Unproved
from bandit_theory.prove.premises import FAILURES, Chain
from bandit_theory.prove.probability.basics import algebra, by, condition


def by_scores(sequent: AnySequent) -> Theorem:
    """Write each gradient in scores, and drop the terms in which a score meets the past."""
    goal, chain = goal_of(sequent), Chain(sequent, condition)
    rules = [ByScores(x) for kind in (RewardGradient, ScoreGradient) for x in atoms([goal], kind)]
    if not rules:
        raise Unproved("there is no gradient")
    for each in rules:
        chain.apply(each)
    in_scores = goal.replace({each.gradient: each.value for each in rules})
    each_round = partial(by, Generalise(), main=_in_one_round)
    chain.apply(
        Assert(in_scores), partial(by, TermByTerm(peeled(rules[0].value)[1]), main=each_round)
    )
    return chain.closed_by(algebra(chain.sequent))


def _in_one_round(sequent: AnySequent) -> Theorem:
    chain = Chain(sequent, condition)
    for each in atoms([goal_of(sequent)], Expected):
        for score, past in permutations(each.value.args, 2):
            with suppress(*FAILURES):
                chain.apply(ScoreIsCentred(score, past))
    return chain.closed_by(algebra(chain.sequent))
