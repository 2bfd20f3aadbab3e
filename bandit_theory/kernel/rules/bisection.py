"""Branch and bound over a box, in Arb."""

import math
from collections import deque
from dataclasses import dataclass
from fractions import Fraction
from typing import TypeAlias

from flint import ctx

from bandit_theory.kernel.arithmetic.balls import as_ball, ball, compares
from bandit_theory.kernel.arithmetic.calculus import derivative
from bandit_theory.kernel.arithmetic.knowledge import knowledge
from bandit_theory.kernel.arithmetic.polynomials import is_zero
from bandit_theory.kernel.arithmetic.ranges import Ranges
from bandit_theory.kernel.arithmetic.simplify import simplify
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal, between
from bandit_theory.kernel.arithmetic.terms import Rejected, Term, as_term, var
from bandit_theory.kernel.rules.base import Premises, Rule, require, require_sign

Box: TypeAlias = dict[Term, tuple[Fraction, Fraction]]


@dataclass(frozen=True)
class Bisect(Rule):
    """Cover the variables' ranges by boxes, on each of which the goal holds or a fact fails."""

    boxes: int
    """The most boxes to look at."""

    def premises(self, subgoal: Subgoal) -> Premises:
        require_sign(subgoal.goal.op, (">=", ">", "!="))
        ranges, box = knowledge(subgoal).ranges, {}
        for name in sorted(subgoal.goal.term.free):
            low, high, *_ = ranges.of(var(name))
            require(not isinstance(low, float) and not isinstance(high, float), "it is unbounded")
            box[var(name)] = (Fraction(low), Fraction(high))
        cover = _Cover(subgoal)
        waiting = deque([(box, 0)])
        with ctx.workprec(160):
            for _ in range(self.boxes):
                box, depth = waiting.pop()
                if not cover.settles(box):
                    require(depth < 100, "the boxes shrink to a point")
                    waiting += [(half, depth + 1) for half in cover.halves(box, depth)]
                if not waiting:
                    return Premises()
        raise Rejected("too many boxes")


class _Cover:
    def __init__(self, subgoal: Subgoal) -> None:
        self.subgoal, self.goal = subgoal, subgoal.goal
        self.facts = [each for each in subgoal.facts if each.term.free <= self.goal.term.free]
        try:
            self.slopes = {
                var(name): derivative(self.goal.term, name) for name in self.goal.term.free
            }
        except Rejected:
            self.slopes = {}

    def settles(self, box: Box) -> bool:
        goal = self.goal
        balls = {x: as_ball(low).union(as_ball(high)) for x, (low, high) in box.items()}
        value = ball(goal.term, balls)
        if compares(value, goal.op) or any(
            compares(ball(f.term, balls), f.op) is False for f in self.facts
        ):
            return True
        middle = {x: as_ball((low + high) / 2) for x, (low, high) in box.items()}
        if all(low == high for low, high in box.values()):
            return self._exactly(box)
        if value.is_finite() and self.slopes:
            # The mean value theorem: the term is defined on all of the box, and so are its slopes.
            spread = [
                ball(slope, balls) * (balls[x] - middle[x]) for x, slope in self.slopes.items()
            ]
            if compares(sum(spread, ball(goal.term, middle)), goal.op):
                return True
            if all(each.is_finite() for each in spread):
                return False
        inside = [
            f for x, (low, high) in box.items() for f in between(x, as_term(low), as_term(high))
        ]
        return Ranges([*self.facts, *inside], self.subgoal.integers).shows(goal)

    def _exactly(self, box: Box) -> bool:
        values = {x: as_term(low) for x, (low, _) in box.items()}
        known = knowledge(Subgoal(self.goal))
        if any(known.ranges.shows(each.replace(values).negated()) for each in self.facts):
            return True
        term = simplify(self.goal.replace(values).term, known)
        return known.ranges.shows(Fact(term, self.goal.op)) or (
            self.goal.op == ">=" and is_zero(term)
        )

    def halves(self, box: Box, depth: int) -> list[Box]:
        wide = [x for x, (low, high) in box.items() if low < high]
        require(wide, "the goal is not shown at a point")
        x = wide[depth % len(wide)]
        low, high = box[x]
        middle = (low + high) / 2
        if low > 0 and high > 16 * low:
            middle = low * 2 ** (int(high / low).bit_length() // 2)
        if x.data in self.subgoal.integers:
            middle = Fraction(math.floor(middle))
            return [{**box, x: (middle + 1, high)}, {**box, x: (low, middle)}]
        return [{**box, x: (middle, high)}, {**box, x: (low, middle)}]
