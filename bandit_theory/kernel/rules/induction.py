"""Rules that go from one integer to the next."""

from dataclasses import dataclass

from bandit_theory.kernel.arithmetic.calculus import bind, replace
from bandit_theory.kernel.arithmetic.knowledge import definedness, within
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import Term, var
from bandit_theory.kernel.rules.algebra import sides
from bandit_theory.kernel.rules.analysis import Bound, Span, defined
from bandit_theory.kernel.rules.base import (
    Premises,
    Rule,
    require,
    require_new,
    require_sign,
)


@dataclass(frozen=True)
class Induction(Rule):
    """Prove the goal at an integer's least value, and from each value to the next.

    The facts on the integer need not hold at the values before it, so only its bounds are kept.
    The step assumes the goal, which must therefore be defined at each value.
    """

    name: str
    base: Term
    upper: tuple[Bound, ...] = ()

    def premises(self, subgoal: Subgoal) -> Premises:
        goal, n = subgoal.goal, var(self.name)
        require_sign(goal.op)
        require(self.name in subgoal.integers, "induction needs an integer")
        span = Span(self.name, (Bound(self.base),), self.upper)
        others = span.others(subgoal)
        anywhere = others.given(*span.facts(), integers=[self.name])
        following = {n: n + 1}
        step = anywhere.given(*(each.replace(following) for each in span.facts()[1:]), goal)
        side = (
            span.side(subgoal)
            + sides(subgoal, Fact(self.base, "integer"))
            + defined(anywhere, goal.term)
        )
        return Premises(
            [others.asking(goal.replace({n: self.base})), step.asking(goal.replace(following))],
            side,
        )


@dataclass(frozen=True)
class InductionUpTo(Rule):
    """Prove the goal with a counter in place of an integer, for each value up to that integer.

    All that is known of the integer stays, and so do hypotheses on the members up to it.
    """

    name: str
    base: Term
    counter: str

    def premises(self, subgoal: Subgoal) -> Premises:
        n, m = var(self.name), var(self.counter)
        require_sign(subgoal.goal.op)
        require_new(self.counter, subgoal.given(Fact(self.base)))
        goal = subgoal.goal.replace({n: m})
        ends = (Fact(n, "integer"), Fact(self.base, "integer"), Fact(n - self.base))
        side = definedness(subgoal, self.base) + sides(subgoal, *ends)
        side += defined(within(subgoal, self.counter, self.base, n), goal.term)
        step = within(subgoal, self.counter, self.base, n - 1).given(goal)
        return Premises(
            [subgoal.asking(goal.replace({m: self.base})), step.asking(goal.replace({m: m + 1}))],
            side,
        )


@dataclass(frozen=True)
class Descent(Rule):
    """A sequence that falls from some index on is at least its limit."""

    name: str
    base: Term

    def premises(self, subgoal: Subgoal) -> Premises:
        goal, n = subgoal.goal, var(self.name)
        require_sign(goal.op, (">=", ">"))
        require(self.name in subgoal.integers, "descent needs an integer")
        span = Span(self.name, (Bound(self.base),), ())
        others = span.others(subgoal)
        anywhere = others.given(*span.facts(), integers=[self.name])
        fall = Fact(goal.term - replace(goal.term, {n: n + 1}), goal.op)
        end = Fact(bind("limit", self.name, goal.term))
        return Premises(
            [anywhere.asking(fall), others.asking(end)],
            span.side(subgoal) + defined(anywhere, goal.term),
        )
