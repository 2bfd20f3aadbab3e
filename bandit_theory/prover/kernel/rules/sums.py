"""Rules for sums, and for induction over the integers."""

from dataclasses import dataclass

from bandit_theory.prover.kernel.calculus import bind, body_at, replace
from bandit_theory.prover.kernel.knowledge import definedness, within
from bandit_theory.prover.kernel.rules.analysis import Bound, Span, defined
from bandit_theory.prover.kernel.rules.base import (
    Premises,
    Rule,
    require,
    require_new,
    require_sign,
)
from bandit_theory.prover.kernel.rules.logic import occurs, sides
from bandit_theory.prover.kernel.sequents import Fact, Sequent, between
from bandit_theory.prover.kernel.terms import INFINITY, Term, var


def _ends(total: Term, sequent: Sequent, ops: tuple[str, ...] = ("sum",)) -> tuple[Term, Term]:
    require(total.op in ops and occurs(total, sequent), "the sum is not in the sequent")
    return total.args[1], total.args[2]


@dataclass(frozen=True)
class Termwise(Rule):
    """Compare two sums over one range term by term, or two integrals point by point."""

    index: str
    larger: Term
    smaller: Term
    first: Term
    last: Term
    op: str = ">="
    binder: str = "sum"

    def premises(self, sequent: Sequent) -> Premises:
        require_sign(self.op, (">=", ">", "=="))
        require(self.binder in ("sum", "integral"), "only sums and integrals are compared")
        require_new(self.index, sequent.given(Fact(self.first), Fact(self.last)))
        ends, bodies = (self.first, self.last), (self.larger, self.smaller)
        larger, smaller = (bind(self.binder, self.index, each, *ends) for each in bodies)
        side = definedness(sequent, larger, smaller)
        if self.binder == "sum":
            inside = within(sequent, self.index, *ends)
            filled = between(self.first, *ends)
        else:
            inside = sequent.given(*between(var(self.index), *ends, ">"))
            require_sign(self.op, (">=", "=="))
        if self.op == ">":
            side += sides(sequent, *filled)
        each = inside.asking(Fact(self.larger - self.smaller, self.op))
        return Premises([each, sequent.given(Fact(larger - smaller, self.op))], side)


@dataclass(frozen=True)
class Multiple(Rule):
    """If each term of one sum is a fixed multiple of another's, so is the whole."""

    total: Term
    other: Term
    factor: Term
    index: str

    def premises(self, sequent: Sequent) -> Premises:
        ends, t = _ends(self.total, sequent), var(self.index)
        require(ends == _ends(self.other, sequent), "the sums have different ranges")
        require_new(self.index, sequent.given(Fact(self.factor)))
        gap = body_at(self.total, t) - self.factor * body_at(self.other, t)
        each = within(sequent, self.index, *ends).asking(Fact(gap, "=="))
        whole = sequent.replace({self.total: self.factor * self.other})
        return Premises([each, whole], definedness(sequent, self.factor))


@dataclass(frozen=True)
class Telescope(Rule):
    """Compare each term of a sum with a difference F(t + 1) - F(t)."""

    total: Term
    index: str
    primitive: Term
    sign: int
    """1 if the differences are at least the terms, -1 if at most, and 0 if they are equal."""

    def premises(self, sequent: Sequent) -> Premises:
        first, last = _ends(self.total, sequent)
        require_new(self.index, sequent)
        require(self.sign in (-1, 0, 1), "the sign is not a sign")
        t, sign, op = var(self.index), self.sign or 1, ">=" if self.sign else "=="
        start = replace(self.primitive, {t: first})
        if last == INFINITY:
            stop = bind("limit", self.index, self.primitive)
            side = [sequent.asking(Fact(stop, "finite"))] if stop.op == "limit" else []
        else:
            stop = replace(self.primitive, {t: last + 1})
            side = sides(sequent, Fact(last + 1 - first))
        side += defined(
            within(sequent, self.index, first, last if last == INFINITY else last + 1),
            self.primitive,
        )
        step = replace(self.primitive, {t: t + 1}) - self.primitive - body_at(self.total, t)
        each = within(sequent, self.index, first, last).asking(Fact(step * sign, op))
        return Premises([each, sequent.given(Fact((stop - start - self.total) * sign, op))], side)


@dataclass(frozen=True)
class SplitRange(Rule):
    """Write a sum or a product as one up to some index, and one after it."""

    total: Term
    middle: Term

    def premises(self, sequent: Sequent) -> Premises:
        first, last = _ends(self.total, sequent, ("sum", "product"))
        op, body, index = self.total.op, self.total.args[0], self.total.data
        head = Term(op, (body, first, self.middle), index)
        tail = Term(op, (body, self.middle + 1, last), index)
        inside = (Fact(self.middle, "integer"), *between(self.middle, first - 1, last))
        side = definedness(sequent, self.middle) + sides(sequent, *inside)
        return Premises(
            [sequent.replace({self.total: head + tail if op == "sum" else head * tail})], side
        )


@dataclass(frozen=True)
class Reindex(Rule):
    """Shift the index of a sum by an integer."""

    total: Term
    index: str
    shift: Term

    def premises(self, sequent: Sequent) -> Premises:
        first, last = _ends(self.total, sequent)
        require_new(self.index, sequent.given(Fact(self.shift)))
        body = body_at(self.total, var(self.index) - self.shift)
        moved = bind(
            "sum",
            self.index,
            body,
            first + self.shift,
            last if last == INFINITY else last + self.shift,
        )
        side = definedness(sequent, self.shift) + sides(sequent, Fact(self.shift, "integer"))
        return Premises([sequent.replace({self.total: moved})], side)


@dataclass(frozen=True)
class OneTerm(Rule):
    """A sum of nonnegative terms is at least any one of them."""

    total: Term
    index: str
    at: Term

    def premises(self, sequent: Sequent) -> Premises:
        first, last = _ends(self.total, sequent)
        require_new(self.index, sequent)
        each = within(sequent, self.index, first, last).asking(
            Fact(body_at(self.total, var(self.index)))
        )
        inside = (Fact(self.at, "integer"), *between(self.at, first, last))
        side = definedness(sequent, self.at) + sides(sequent, *inside)
        return Premises(
            [each, sequent.given(Fact(self.total - body_at(self.total, self.at)))], side
        )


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
