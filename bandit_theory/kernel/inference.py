"""The rules of logic. Each turns a sequent into sequents that imply it, the main one last.

A variable is never renamed. A rule that needs one to be arbitrary forgets all that was known of it.
"""

from dataclasses import dataclass
from typing import Any

import sympy

from bandit_theory.formula.relations import Each, Relation, equal
from bandit_theory.formula.substitute import binder
from bandit_theory.kernel.bandits import existence, trivial_range
from bandit_theory.kernel.rules.base import require
from bandit_theory.logic.propositions import (
    And,
    Exists,
    ForAll,
    Or,
    Proposition,
    Quoted,
    conditionals,
    definedness,
    free,
    inner,
    is_integer,
    put,
    quantities,
    require_sorts,
)
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.logic.variables import Variable, variables_in
from bandit_theory.model.quantities import Expectation, SumOverRounds

Assignment = tuple[tuple[Variable, Any], ...]


@dataclass(frozen=True)
class Inference:
    """A step of a proof. Its fields are the search's suggestions, and none is taken on trust."""

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        """Return sequents that imply this one, or raise Rejected or Inadmissible."""
        raise NotImplementedError

    def presumes(self) -> bool:
        """Whether it takes the events that the goal is conditional on to be possible."""
        return False


@dataclass(frozen=True)
class Assumed(Inference):
    """The goal is a hypothesis."""

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        require(sequent.assumes(sequent.goal), "the goal is no hypothesis")
        return []


@dataclass(frozen=True)
class Weaken(Inference):
    """Prove the goal from fewer hypotheses."""

    fewer: AnySequent

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        require(self.fewer.goal == sequent.goal, "that is another goal")
        require(sequent.implies_hypotheses_of(self.fewer), "that is no hypothesis")
        return [self.fewer]


@dataclass(frozen=True)
class Lemmas(Inference):
    """Prove other sequents, and then assume each at all values of its variables."""

    lemmas: tuple[tuple[str, AnySequent], ...]

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        closed = (lemma.closed(name) for name, lemma in self.lemmas)
        return [*(lemma for _, lemma in self.lemmas), sequent.assuming(*closed)]


@dataclass(frozen=True)
class Assert(Inference):
    """Prove a proposition, and then use it."""

    proposition: Proposition

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        return [sequent.asking(self.proposition), sequent.assuming(self.proposition)]


@dataclass(frozen=True)
class Either(Inference):
    """Prove the goal where a relation holds, and where it fails. Its sides must be defined."""

    relation: Relation

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        defined = definedness(self.relation.lhs, self.relation.rhs)
        cases = self.relation, self.relation.negated()
        return [*map(sequent.asking, defined), *map(sequent.assuming, cases)]


@dataclass(frozen=True)
class AllParts(Inference):
    """Prove each part of a conjunction."""

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        require(isinstance(sequent.goal, And | Quoted), "the goal is no conjunction")
        return [sequent.asking(each) for each in inner(sequent.goal)]


@dataclass(frozen=True)
class OnePart(Inference):
    """Prove one part of a disjunction."""

    part: Proposition

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        require(isinstance(sequent.goal, Or) and self.part in sequent.goal.parts, "no such part")
        return [sequent.asking(self.part)]


@dataclass(frozen=True)
class Generalise(Inference):
    """Prove "for all" at values of which nothing is known but the quantifier's own conditions."""

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        goal = sequent.goal
        if not isinstance(goal, Each):
            require(isinstance(goal, ForAll), "the goal does not start with 'for all'")
            assert isinstance(goal, ForAll)
            return [sequent.forgetting(goal.variables).assuming(*goal.given).asking(goal.body)]
        index, first, last = goal.index, goal.first, goal.last
        require(index not in free(goal), "the index stands in the ends of its own range")
        inside = [is_integer(index), Relation(index, ">=", first)]
        inside += [] if last is sympy.oo else [Relation(index, "<=", last)]
        each = sequent.forgetting([index]).assuming(*inside).asking(goal.holds)
        return [*map(sequent.asking, definedness(first, last)), each]


@dataclass(frozen=True)
class Instantiate(Inference):
    """Use a "for all" hypothesis where its conditions hold. A variable with no value stays."""

    hypothesis: ForAll
    values: Assignment = ()

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        values = dict(self.values)
        require(self.hypothesis in sequent.given, "there is no such hypothesis")
        require(values.keys() <= self.hypothesis.variables, "only a bound variable takes a value")
        require_sorts(values)
        # The conditions and the body together, so that neither reads the instance unnoticed.
        *given, body = put(And(inner(self.hypothesis)), values).parts
        require(conditionals(body) <= always_read(sequent.goal), "its event may never happen")
        needs = [*definedness(*values.values()), *given]
        return [*map(sequent.asking, needs), sequent.assuming(body)]

    def presumes(self) -> bool:
        return bool(conditionals(self.hypothesis.body))


def always_read(node: Any) -> set[Any]:
    """Return the parts of a relation without whose values it has none."""
    parts = (node.lhs, node.rhs) if isinstance(node, Relation) else ()
    parts = node.args if isinstance(node, sympy.Add | sympy.Mul | sympy.Pow) else parts
    return {node}.union(*map(always_read, parts))


@dataclass(frozen=True)
class Exhibit(Inference):
    """Prove "there is" with a value, or else with the variables as they stand."""

    value: Any = None

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        goal = sequent.goal
        require(isinstance(goal, Exists), "the goal does not start with 'there is'")
        assert isinstance(goal, Exists)
        values = {} if self.value is None else dict.fromkeys(goal.variables, self.value)
        require_sorts(values)
        parts = put(And(inner(goal)), values).parts
        # "There is" would be empty words at a value for which a quantity has none.
        chosen = sorted(quantities(And(inner(goal))), key=str)
        needs = [x for q in chosen if values.keys() & variables_in(q) for x in existence(q, values)]
        return [sequent.asking(each) for each in (*definedness(self.value), *needs, *parts)]


@dataclass(frozen=True)
class Obtain(Inference):
    """Use a "there is" hypothesis: let its variables, which the goal lacks, be such values."""

    hypothesis: Exists

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        chosen = self.hypothesis.variables
        require(self.hypothesis in sequent.given, "there is no such hypothesis")
        require(chosen.isdisjoint(free(sequent.goal)), "the goal speaks of the chosen variable")
        return [sequent.forgetting(chosen).assuming(*inner(self.hypothesis))]


@dataclass(frozen=True)
class TrivialRange(Inference):
    """Assume a bound on a quantity that holds whatever the policy does."""

    bound: Relation

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        needs = dict(trivial_range(self.bound.lhs, sequent)).get(self.bound)
        require(needs is not None, "that is not the quantity's trivial range")
        return [*map(sequent.asking, needs or ()), sequent.assuming(self.bound)]


@dataclass(frozen=True)
class ByRounds(Inference):
    """Assume that a sum over rounds is the sum of its terms' expectations, as it is defined."""

    total: SumOverRounds
    index: sympy.Symbol

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        total, index = self.total, self.index
        require(type(total) is SumOverRounds, "that is no sum over rounds")
        require(index.is_Symbol and index not in variables_in(total), "the index is not new")
        term = Expectation(total.policy, total.horizon, total.value, index)
        written = binder(sympy.Sum, term, (index, total.first, total.horizon))
        whole = map(is_integer, (total.first, total.horizon))
        return [*map(sequent.asking, whole), sequent.assuming(equal(total, written))]


LOGIC = (
    Assumed,
    Weaken,
    Lemmas,
    Assert,
    Either,
    AllParts,
    OnePart,
    Generalise,
    Instantiate,
    Exhibit,
    Obtain,
    TrivialRange,
    ByRounds,
)
