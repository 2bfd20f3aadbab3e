"""What the prover is asked about one relation, and what it answers. Neither holds a place."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from bandit_theory.claims.findings import ProofLine
from bandit_theory.document import plain
from bandit_theory.formula.glossary import Glossary

_DIMENSION = re.compile(r" in (?:.* \^\{([^{}]*)\}|Delta_\{(\w+)\})$")


@dataclass(frozen=True)
class Fact:
    """A hypothesis or an earlier line, in plain text."""

    text: str
    conditions: tuple[str, ...] = ()
    variables: frozenset[str] = frozenset()
    """The names for all of whose values it holds, where they meet the conditions."""
    indices: frozenset[str] = frozenset()
    """Subscripts that nothing fixes. It holds for all their values that meet the guards."""
    guards: tuple[str, ...] = ()
    is_sure: bool = True
    """Whether it holds at every outcome, and not only in a case or on an event."""

    @property
    def every_variable(self) -> frozenset[str]:
        return self.variables | self.indices

    @property
    def every_condition(self) -> tuple[str, ...]:
        return (*self.conditions, *self.guards)


@dataclass(frozen=True)
class Question:
    claim: str
    glossary: Glossary
    hypotheses: tuple[Fact, ...] = ()
    premises: tuple[Fact, ...] = ()
    """Other lines of the paper, the likeliest first."""
    perhaps: tuple[str, ...] = ()
    """What may still be assumed. A proof does not use it, and a counterexample must meet it."""
    doubt: str = ""
    """Why a counterexample would say nothing against the paper."""
    is_closed: bool = False
    """Whether every passage in scope that mentions its symbols was read."""
    introduced: frozenset[str] = frozenset()
    """The stems that its hypotheses choose."""
    hedge: str = ""
    """Why it is no slip even if one change makes it true."""
    has_dual: bool = False
    """Whether its section speaks of other norms than the Euclidean one."""
    converse: tuple[str, ...] = ()
    """The hypotheses to which it is said to be equivalent."""
    signed: frozenset[str] = frozenset()
    """The stems that words such as "Gaussian" describe."""
    is_definition: bool = False
    """If so, it is only asked whether it makes sense."""

    @property
    def reals(self) -> frozenset[str]:
        """The stems that are said to be any real number."""
        stated = (x.text for x in self.hypotheses if re.search(r" in R( for|$)", x.text))
        return self.signed.union(plain.stem(x) for text in stated for x in plain.free_names(text))

    @property
    def dimensions(self) -> set[str]:
        """The lengths that vectors are said to have."""
        found = (_DIMENSION.search(x.text) for x in self.hypotheses)
        return {x[1] or x[2] for x in found if x}


@dataclass(frozen=True)
class Answer:
    verdict: str
    summary: str
    read_as: str = ""
    used: tuple[Fact, ...] = ()
    conditions: tuple[str, ...] = ()
    witness: Mapping[str, str] | None = None
    repair: str | None = None
    notes: tuple[str, ...] = ()
    proof: tuple[ProofLine, ...] = ()
    is_crash: bool = False

    @classmethod
    def holding(
        cls, used: tuple[Fact, ...], conditions: tuple[str, ...], proof: tuple[ProofLine, ...]
    ) -> "Answer":
        source = "what is listed" if used else "algebra"
        summary = (
            f"It holds if {' and '.join(conditions)}."
            if conditions
            else f"It follows from {source}."
        )
        return cls(
            "conditional" if conditions else "proved", summary, "", used, conditions, proof=proof
        )
