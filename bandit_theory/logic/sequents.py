"""What the prover is asked."""

from dataclasses import dataclass

import sympy

from bandit_theory.formula.relations import Each, Relation
from bandit_theory.logic.hints import Hint


@dataclass(frozen=True)
class Problem:
    """Does the goal hold at all real values that meet the hypotheses?"""

    goal: Relation
    given: tuple[Relation | Each, ...] = ()
    integers: frozenset[sympy.Symbol] = frozenset()
    hints: tuple[Hint, ...] = ()
