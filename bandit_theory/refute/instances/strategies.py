"""Hypothesis strategies for users' own tests: instances, horizons and priors."""

from fractions import Fraction
from typing import cast

from hypothesis import strategies as st

from bandit_theory.claims.hypotheses import as_hypotheses, bernoulli_bandit
from bandit_theory.claims.translation import sequent_of
from bandit_theory.formula.relations import Relation
from bandit_theory.logic.propositions import FALSE
from bandit_theory.model.instances import BetaPrior, Instance, Shuffled
from bandit_theory.model.notation import K
from bandit_theory.refute.instances.candidates import SIZES
from bandit_theory.refute.instances.drawing import cases
from bandit_theory.runtime.errors import InputError


def instances(*given: object, max_arms: int = 10) -> st.SearchStrategy[Instance]:
    """Return a strategy for the instances that meet some hypotheses.

    It reaches tiny gaps, means of 0 and 1, and ties among the worse arms.

    Parameters
    ----------
    *given
        Hypotheses, as in a claim. The default kind is Bernoulli with a unique best arm.
    max_arms
        The largest K.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(instances(K >= 3), lambda instance: True).arms
    3
    """
    sequent = sequent_of(
        FALSE, as_hypotheses([bernoulli_bandit, Relation(K, "<=", max_arms), *given])
    )
    return cases(sequent, []).map(lambda case: cast(Instance, case.instance))


def horizons(least: int = 1, most: int = 10**18) -> st.SearchStrategy[int]:
    """Return a strategy for horizons that reaches both ends and every order of magnitude.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(horizons(least=2), lambda n: n > 500)
    1002
    """
    if not 1 <= least <= most:
        raise InputError(f"horizons need 1 <= least <= most, not {least} and {most}")
    steps = sorted({min(most, least + count) for count in SIZES[-1].counts})
    return st.sampled_from(steps)


def priors(*given: object, max_arms: int = 10) -> st.SearchStrategy[Shuffled | BetaPrior]:
    """Return a strategy for shuffled instances that meet some hypotheses, and beta priors.

    A beta prior takes its arms and reward law from the hypotheses. No relation limits its means.

    Examples
    --------
    >>> from hypothesis import find
    >>> find(priors(), lambda prior: isinstance(prior, BetaPrior)).arms
    2
    """
    shapes = st.sampled_from([Fraction(1), Fraction(1, 2), Fraction(2), Fraction(10)])
    drawn = instances(*given, max_arms=max_arms)
    independent = st.builds(
        lambda like, a, b: BetaPrior(like.arms, a, b, like.rewards), drawn, shapes, shapes
    )
    return st.one_of(drawn.map(Shuffled), independent)
