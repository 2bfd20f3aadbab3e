"""Rules that go from one integer to the next."""

from dataclasses import dataclass

from bandit_theory.prover.kernel.calculus import bind, replace
from bandit_theory.prover.kernel.rules.analysis import Bound, Span, defined
from bandit_theory.prover.kernel.rules.base import (
    Premises,
    Rule,
    require,
    require_sign,
)
from bandit_theory.prover.kernel.rules.logic import sides
from bandit_theory.prover.kernel.sequents import Fact, Sequent
from bandit_theory.prover.kernel.terms import Term, var


@dataclass(frozen=True)
class Induction(Rule):
    """Prove the goal at an integer's least value, and from each value to the next."""

    name: str
    base: Term
    upper: tuple[Bound, ...] = ()

    def premises(self, sequent: Sequent) -> Premises:
        goal, n = sequent.goal, var(self.name)
        require_sign(goal.op)
        require(self.name in sequent.integers, "induction needs an integer")
        span = Span(self.name, (Bound(self.base),), self.upper)
        others = span.others(sequent)
        anywhere = others.given(*span.facts(), integers=[self.name])
        following = {n: n + 1}
        step = anywhere.given(*(each.replace(following) for each in span.facts()[1:]), goal)
        side = (
            span.side(sequent)
            + sides(sequent, Fact(self.base, "integer"))
            + defined(anywhere, goal.term)
        )
        return Premises(
            [others.asking(goal.replace({n: self.base})), step.asking(goal.replace(following))],
            side,
        )


@dataclass(frozen=True)
class Descent(Rule):
    """A sequence that falls from some index on is at least its limit."""

    name: str
    base: Term

    def premises(self, sequent: Sequent) -> Premises:
        goal, n = sequent.goal, var(self.name)
        require_sign(goal.op, (">=", ">"))
        require(self.name in sequent.integers, "descent needs an integer")
        span = Span(self.name, (Bound(self.base),), ())
        others = span.others(sequent)
        anywhere = others.given(*span.facts(), integers=[self.name])
        fall = Fact(goal.term - replace(goal.term, {n: n + 1}), goal.op)
        end = Fact(bind("limit", self.name, goal.term))
        return Premises(
            [anywhere.asking(fall), others.asking(end)],
            span.side(sequent) + defined(anywhere, goal.term),
        )
