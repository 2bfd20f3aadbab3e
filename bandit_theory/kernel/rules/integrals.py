"""Rules for integrals, which may be improper at either end."""

from dataclasses import dataclass

from bandit_theory.kernel.arithmetic.calculus import body_at, derivative
from bandit_theory.kernel.arithmetic.knowledge import definedness, knowledge
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal, between
from bandit_theory.kernel.arithmetic.terms import INFINITY, Rejected, Term, var
from bandit_theory.kernel.rules.algebra import occurs, sides
from bandit_theory.kernel.rules.analysis import (
    Bound,
    defined,
    end_value,
    require_continuous,
    smooth,
)
from bandit_theory.kernel.rules.base import Premises, Rule, require, require_new


@dataclass(frozen=True)
class Antiderivative(Rule):
    """Evaluate an integral by the fundamental theorem of calculus, with limits at its ends.

    The primitive is smooth inside the interval, and continuous at an end where it is defined.
    """

    integral: Term
    name: str
    primitive: Term

    def premises(self, subgoal: Subgoal) -> Premises:
        asked = subgoal.goal == Fact(self.integral, "finite")
        require(
            self.integral.op == "integral" and (asked or occurs(self.integral, subgoal)),
            "no such integral",
        )
        require_new(self.name, subgoal)
        require_continuous(self.primitive, self.name)
        x, (_, first, last) = var(self.name), self.integral.args
        inside = subgoal.given(*between(x, first, last, ">"))
        slope = derivative(self.primitive, self.name) - body_at(self.integral, x)
        side, values = smooth(inside, self.primitive, self.name), []
        for end, sign in ((first, 1), (last, -1)):
            infinite = end == INFINITY * -sign
            by_limit = infinite or not self._is_plain_at(subgoal, end)
            bound = None if infinite else Bound(end, True, by_limit)
            value, _ = end_value(subgoal, self.primitive, self.name, bound, sign)
            values.append(value)
            if by_limit and value.op == "limit":
                side.append(subgoal.asking(Fact(value, "finite")))
            if by_limit and not {INFINITY, -INFINITY} & {first, last}:
                # The limit is taken from inside the interval, so there must be an inside.
                side += sides(subgoal, Fact(last - first, ">"))
        main = [inside.asking(Fact(slope, "=="))]
        if not asked:
            main.append(subgoal.replace({self.integral: values[1] - values[0]}))
        return Premises(main, side)

    def _is_plain_at(self, subgoal: Subgoal, end: Term) -> bool:
        try:
            needs = defined(subgoal, self.primitive, {var(self.name): end})
        except Rejected:
            return False
        return all(knowledge(each).shows(each.goal) for each in needs)


@dataclass(frozen=True)
class SplitIntegral(Rule):
    """Write an integral as one up to a point of its interval, and one from there on."""

    integral: Term
    middle: Term

    def premises(self, subgoal: Subgoal) -> Premises:
        whole, asked = self.integral, subgoal.goal == Fact(self.integral, "finite")
        require(whole.op == "integral" and (asked or occurs(whole, subgoal)), "no such integral")
        body, first, last = whole.args
        head, tail = (
            Term("integral", (body, *ends), whole.data)
            for ends in ((first, self.middle), (self.middle, last))
        )
        side = definedness(subgoal, self.middle) + sides(
            subgoal, *between(self.middle, first, last)
        )
        if asked:
            return Premises([subgoal.asking(Fact(each, "finite")) for each in (head, tail)], side)
        return Premises([subgoal.replace({whole: head + tail})], side)
