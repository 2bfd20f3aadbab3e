"""Rules for sums, events and induction, for goals that have random variables in them."""

from dataclasses import dataclass
from typing import Any

import sympy

from bandit_theory.formula.conditions import readings
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.relations import Each, Relation, as_relation
from bandit_theory.formula.substitute import (
    Compound,
    on_sides,
    peeled,
    rebuilt,
    substitute,
    variables,
)
from bandit_theory.kernel.inference import Inference
from bandit_theory.kernel.probability.facts import whole
from bandit_theory.kernel.rules.base import require
from bandit_theory.logic.propositions import definedness, free, is_integer, put
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.logic.variables import World
from bandit_theory.model.random_variables import Expected, Random

_BOUND = (sympy.Product, sympy.Integral, sympy.Limit, sympy.Derivative, sympy.Subs)


def goal_of(sequent: AnySequent) -> Relation:
    require(isinstance(sequent.goal, Relation), "the goal is no relation")
    assert isinstance(sequent.goal, Relation)
    return sequent.goal


def decided(node: sympy.Basic, relation: Relation, truth: bool) -> Any:
    """Return a formula where a relation is known to hold, or to fail."""
    if isinstance(node, sympy.Rel):
        for known, value in ((relation, truth), (relation.negated(), not truth)):
            if as_relation(node) in readings(known):
                return sympy.true if value else sympy.false
    captures = isinstance(node, sympy.Sum) and relation.free_symbols & {*node.variables}
    if captures or isinstance(node, _BOUND):
        return node
    args = [decided(each, relation, truth) for each in node.args]
    if isinstance(node, Indicator) and args[0] in (sympy.true, sympy.false):
        return sympy.Integer(bool(args[0]))
    if isinstance(node, sympy.Mul | sympy.Add) and args != [*node.args]:
        kept = [each for each in args if each != node.identity]
        return (
            sympy.S.Zero
            if 0 in kept
            else node.func(*kept, evaluate=all(x.is_Rational for x in kept))
        )
    is_logic = isinstance(node, sympy.And | sympy.Or | sympy.Not) and args != [*node.args]
    return node.func(*args) if is_logic else rebuilt(node, args)


@dataclass(frozen=True)
class OnEvent(Inference):
    """Prove the goal in the outcomes of an event, and in the others, with its indicator known."""

    event: Relation

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        goal, event = goal_of(sequent), self.event
        # A factor beside a zero is dropped unread. We speak of a quantity where it is defined.
        require(World.OUTCOME in free(goal) & free(event), "that is no event of the goal")
        cases = (
            sequent.assuming(known).asking(on_sides(goal, lambda x, t=truth: decided(x, event, t)))  # type: ignore[misc]
            for known, truth in ((event, True), (event.negated(), False))
        )
        return [*map(sequent.asking, definedness(event.lhs, event.rhs)), *cases]


@dataclass(frozen=True)
class Rewrite(Inference):
    """Put an equal value for a random variable or an expectation."""

    old: Compound
    new: sympy.Expr

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        goal = goal_of(sequent)
        require(isinstance(self.old, Random | Expected), "that is no unknown")
        # Equal values may have different derivatives.
        require(not sympy.Tuple(goal.lhs, goal.rhs).has(sympy.Derivative), "a derivative")
        moved = on_sides(goal, lambda side: substitute(side, {self.old: self.new}))
        return [sequent.asking(Relation(self.old, "==", self.new)), sequent.asking(moved)]


@dataclass(frozen=True)
class TermByTerm(Inference):
    """Compare multiples of finite sums over one range by their terms."""

    limits: tuple[sympy.Symbol, sympy.Expr, sympy.Expr]

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        goal, (index, *ends) = goal_of(sequent), self.limits
        require(goal.op in ("<=", ">=", "==") and index not in free(goal), "no such comparison")
        needs = [*map(is_integer, ends)]

        def term(side: sympy.Expr) -> sympy.Expr:
            if isinstance(side, sympy.Add) or side == 0:
                return rebuilt(side, [*map(term, side.args)])
            if isinstance(side, sympy.Sum):
                inside, (own, *others) = peeled(side)
                require(others == ends and sympy.oo not in ends, "the sums have different ranges")
                return substitute(inside, {own: index})
            sums = [each for each in side.args if each.has(sympy.Sum)]
            require(isinstance(side, sympy.Mul) and len(sums) == 1, f"{side} is no sum")
            needs.extend(definedness(*(each for each in side.args if each not in sums)))
            return rebuilt(side, [term(each) if each in sums else each for each in side.args])

        each = Each(*self.limits, on_sides(goal, term))
        return [*map(sequent.asking, needs), sequent.asking(each)]


@dataclass(frozen=True)
class AtLeastOneTerm(Inference):
    """A sum of terms that are not negative is at least 0, and at least any one, even at random."""

    at: sympy.Expr | None

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        goal = goal_of(sequent)
        require(goal.op == "<=" and isinstance(goal.rhs, sympy.Sum), "the larger side is no sum")
        term, (index, first, last) = peeled(goal.rhs)
        require(last is not sympy.oo and index not in variables(first + last), "no finite range")
        signs = Each(index, first, last, Relation(term, ">=", 0))
        needs: list[Any] = [is_integer(first), is_integer(last), signs]
        one = sympy.S.Zero
        if self.at is not None:
            needs += whole(self.at, first, last)
            one = put(signs.holds, {index: self.at}).lhs
        return [*map(sequent.asking, needs), sequent.asking(Relation(goal.lhs, "<=", one))]


@dataclass(frozen=True)
class ByInduction(Inference):
    """Prove the goal at an integer, from a base and a step. What bounds it above is kept."""

    index: sympy.Symbol
    first: sympy.Expr
    last: sympy.Expr

    def premises(self, sequent: AnySequent) -> list[AnySequent]:
        goal, k = goal_of(sequent), self.index
        require(k not in free(Relation(self.first, "<=", self.last)), "the ends read the index")
        others = sequent.forgetting([k])
        step = others.assuming(*whole(k, self.first, self.last - 1), goal)
        needs = is_integer(self.first), *whole(k, self.first, self.last)
        cases = others.asking(put(goal, {k: self.first})), step.asking(put(goal, {k: k + 1}))
        return [*map(sequent.asking, needs), *cases]
