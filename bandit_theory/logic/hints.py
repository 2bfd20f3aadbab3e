"""Hints to the prover. A wrong hint can cost a proof, and can never yield a false one."""

from dataclasses import dataclass
from typing import TypeAlias

import sympy

from bandit_theory.formula.relations import Relation, as_relation


@dataclass(frozen=True)
class Split:
    """Prove the claim where a condition holds, and then where it does not."""

    condition: Relation

    def __post_init__(self) -> None:
        object.__setattr__(self, "condition", as_relation(self.condition))


@dataclass(frozen=True)
class Substitute:
    """Call a subexpression by a new name, and prove the claim in that variable."""

    name: sympy.Symbol
    formula: sympy.Expr


@dataclass(frozen=True)
class Have:
    """Prove this relation first, and then use it."""

    relation: Relation

    def __post_init__(self) -> None:
        object.__setattr__(self, "relation", as_relation(self.relation))


@dataclass(frozen=True)
class Use:
    """Apply the library's lemma of this name."""

    lemma: str


Hint: TypeAlias = Split | Substitute | Have | Use
