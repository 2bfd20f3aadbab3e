"""What a claim may assume. A variable that no hypothesis limits is any real number."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import TypeAlias

import sympy

from bandit_theory.formula.conditions import Condition
from bandit_theory.formula.relations import as_relation
from bandit_theory.model.instances import BERNOULLI, Beta, Rewards


@dataclass(frozen=True, init=False)
class Integers:
    """These variables are integers."""

    symbols: tuple[sympy.Symbol, ...]

    def __init__(self, *symbols: sympy.Symbol) -> None:
        object.__setattr__(self, "symbols", symbols)


@dataclass(frozen=True)
class Bandit:
    """The claim is about any instance of this kind, with K ≥ 2 arms.

    It gives the symbols of ``model.notation`` their meaning. Relations among the other
    hypotheses narrow it further, as ``K >= 3`` does.
    """

    rewards: tuple[Rewards, ...] = (BERNOULLI,)
    unique_best: bool = True
    distinct: bool = False
    """Whether all the means differ."""
    shuffled: bool = False
    """Whether quantities are averaged over the orders of the arms."""

    def __post_init__(self) -> None:
        laws = (self.rewards,) if isinstance(self.rewards, Rewards) else tuple(self.rewards)
        object.__setattr__(self, "rewards", laws)
        object.__setattr__(self, "unique_best", self.unique_best or self.distinct)


@dataclass(frozen=True)
class Assumption:
    """A hypothesis in words. It is shown, and every case that we can build meets it."""

    text: str


Hypothesis: TypeAlias = Condition | Integers | Bandit | Assumption

bernoulli_bandit = Bandit()
bounded_bandit = Bandit(rewards=(BERNOULLI, Beta()))
"""Rewards in [0, 1] and a unique best arm. Bernoulli and beta rewards are searched."""


def as_hypotheses(given: Iterable[object]) -> tuple[Hypothesis, ...]:
    """Return hypotheses as a flat tuple, with sympy's inequalities made explicit."""
    flat: list[Hypothesis] = []
    for each in given:
        if isinstance(each, list | tuple):
            flat += as_hypotheses(each)
        else:
            flat.append(each if isinstance(each, Hypothesis) else as_relation(each))
    return tuple(dict.fromkeys(flat))
