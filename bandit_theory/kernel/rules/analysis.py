"""Rules that remove a variable by calculus, take a limit, or show convergence."""

from dataclasses import dataclass

from bandit_theory.kernel.arithmetic.calculus import bind, body_at, derivative, fresh, replace
from bandit_theory.kernel.arithmetic.knowledge import definedness, knowledge, obligations
from bandit_theory.kernel.arithmetic.limits import converges, limit
from bandit_theory.kernel.arithmetic.subgoals import (
    Fact,
    Subgoal,
    between,
    conditions,
    smoothness,
)
from bandit_theory.kernel.arithmetic.terms import INFINITY, ONE, ZERO, Term, subterms, var
from bandit_theory.kernel.rules.algebra import sides
from bandit_theory.kernel.rules.base import Premises, Rule, require, require_sign


@dataclass(frozen=True)
class Bound:
    """An end of a variable's range, free of that variable."""

    term: Term
    strict: bool = False
    by_limit: bool = False
    """Whether a function's value at this end is to be found as a limit."""


@dataclass(frozen=True)
class Span:
    """A variable with bounds on either side. With the others fixed, it has an interval."""

    name: str
    lower: tuple[Bound, ...]
    upper: tuple[Bound, ...]

    def facts(self, inside: bool = False) -> list[Fact]:
        x = var(self.name)
        gaps = [(x - b.term, b.strict) for b in self.lower] + [
            (b.term - x, b.strict) for b in self.upper
        ]
        return [Fact(gap, ">" if strict or inside else ">=") for gap, strict in gaps]

    def side(self, subgoal: Subgoal) -> list[Subgoal]:
        """Return what puts the variable in the interval."""
        ends = [each.term for each in (*self.lower, *self.upper)]
        require(not any(self.name in each.free for each in ends), "a bound holds its variable")
        return definedness(subgoal, *ends) + sides(subgoal, *self.facts())

    def others(self, subgoal: Subgoal) -> Subgoal:
        """Return what is still known of the other variables, once this one is gone."""
        gaps = [
            Fact(high.term - low.term, ">" if low.strict or high.strict else ">=")
            for low in self.lower
            for high in self.upper
        ]
        rest, ranges = subgoal.without(self.name), knowledge(subgoal).ranges
        for name in sorted(subgoal.goal.term.free - {self.name}):
            gaps += ranges.bounds(var(name))
        return rest.given(*(each for each in gaps if not knowledge(rest).ranges.shows(each)))


def defined(subgoal: Subgoal, term: Term, at: dict[Term, Term] | None = None) -> list[Subgoal]:
    """Return what makes a term defined, perhaps at a point, with nothing taken from the goal."""
    taken = subgoal.names.union(term.free, *(each.free for each in (at or {}).values()))
    moved = frozenset().union(*(each.free for each in at or ()))
    needs = conditions(term, subgoal.integers - moved, taken, frozenset())
    return obligations(subgoal, (each.replace(at or {}) for each in needs))


def smooth(subgoal: Subgoal, term: Term, name: str) -> list[Subgoal]:
    """Return what makes a term differentiable in a variable."""
    return defined(subgoal, term) + obligations(
        subgoal, smoothness(term, name, subgoal.names | term.free)
    )


def end_value(
    subgoal: Subgoal, term: Term, name: str, end: Bound | None, side: int
) -> tuple[Term, list[Subgoal]]:
    """Return a function's value at an end, or its limit coming from the given side.

    Each function that has a derivative here is continuous wherever it is defined, except for a
    power of zero whose exponent moves.
    """
    x = var(name)
    require(end is None or end.strict or not end.by_limit, "a limit needs an open end")
    if end is not None and not end.by_limit:
        return replace(term, {x: end.term}), defined(subgoal, term, {x: end.term})
    path = -side * x if end is None else end.term + side / x
    return bind("limit", name, replace(term, {x: path})), []


def require_continuous(term: Term, name: str) -> None:
    """Refuse the one function with a derivative that may jump inside its domain."""
    require(
        term.op != "power" or name not in term.args[1].free,
        "a power must first be written as an exponential",
    )
    for each in term.args:
        require_continuous(each, name)


@dataclass(frozen=True)
class Monotone(Rule):
    """The goal's term grows away from one end of an interval, and the goal holds at that end.

    This is the mean value theorem. The end is the first bound on its side, and no other bound may
    stand there; with none, it is at infinity. At an infinite end, the limit is taken.
    """

    span: Span
    rising: bool
    """Whether the end is the lower one."""
    strictly: bool = False
    """Whether a strict goal owes its strictness to the slope, and not to the end."""

    def premises(self, subgoal: Subgoal) -> Premises:
        goal, span, name = subgoal.goal, self.span, self.span.name
        require_sign(goal.op, (">",) if self.strictly else (">=", ">", "=="))
        require_continuous(goal.term, name)
        near, sign = (span.lower, 1) if self.rising else (span.upper, -1)
        require(len(near) <= 1, "the end is not unique")
        side, others = span.side(subgoal), span.others(subgoal)
        inside = others.given(*span.facts(inside=True))
        value, needs = end_value(others, goal.term, name, near[0] if near else None, sign)
        if self.strictly and near:
            side += sides(subgoal, Fact((var(name) - near[0].term) * sign, ">"))
        weak = "==" if goal.op == "==" else ">="
        slope = Fact(derivative(goal.term, name) * sign, ">" if self.strictly else weak)
        start = Fact(value, weak if self.strictly else goal.op)
        side += smooth(inside, goal.term, name) + needs
        return Premises([inside.asking(slope), others.asking(start)], side)


@dataclass(frozen=True)
class Concave(Rule):
    """The goal's term is concave on an interval, so it is least at an end."""

    span: Span

    def premises(self, subgoal: Subgoal) -> Premises:
        goal, span, name = subgoal.goal, self.span, self.span.name
        require_sign(goal.op, (">=", ">"))
        require_continuous(goal.term, name)
        require(len(span.lower) == len(span.upper) == 1, "the interval needs two ends")
        side, others = span.side(subgoal), span.others(subgoal)
        inside = others.given(*span.facts(inside=True))
        bend = derivative(derivative(goal.term, name), name)
        main = [inside.asking(Fact(-bend))]
        side += smooth(inside, goal.term, name)
        for end, sign in ((span.lower[0], 1), (span.upper[0], -1)):
            value, needs = end_value(others, goal.term, name, end, sign)
            main.append(others.asking(Fact(value, goal.op)))
            side += needs
        return Premises(main, side)


@dataclass(frozen=True)
class TakeLimit(Rule):
    """Replace a limit in the goal by its value, from an asymptotic expansion.

    A limit is known to exist only once this rule has found it. So the goals that hold one
    without that knowledge hold it once, as a summand, where no proof can avoid this rule.
    """

    limit: Term

    def premises(self, subgoal: Subgoal) -> Premises:
        goal = subgoal.goal
        require(self.limit in set(subterms(goal.term)), "the limit is not in the goal")
        value = limit(self.limit, knowledge(subgoal))
        if value not in (INFINITY, -INFINITY):
            if goal == Fact(self.limit, "finite"):
                return Premises()
            return Premises([subgoal.replace({self.limit: value})])
        slope = replace(goal.term, {self.limit: ONE}) - replace(goal.term, {self.limit: ZERO})
        rest = goal.term - slope * self.limit
        require(slope.op == "num" and rest == replace(rest, {self.limit: ZERO}), "it is infinite")
        upward = slope.data * (1 if value == INFINITY else -1)
        require(
            (goal.op == "!=" and upward) or (goal.op in (">", ">=") and upward > 0),
            "it is infinite",
        )
        return Premises()


@dataclass(frozen=True)
class Converges(Rule):
    """A series converges, by the size of its terms; an integral, as its integrand is continuous."""

    def premises(self, subgoal: Subgoal) -> Premises:
        whole = subgoal.goal.term
        require_sign(subgoal.goal.op, ("finite",))
        if whole.op == "sum" and whole.args[2] == INFINITY:
            require(converges(whole, knowledge(subgoal)), "the terms are too large")
            return Premises()
        require(whole.op == "integral" and not {INFINITY, -INFINITY} & set(whole.args), "no test")
        name = fresh("x", subgoal.names)
        body = body_at(whole, var(name))
        derivative(body, name)
        require_continuous(body, name)
        return Premises(
            [], defined(subgoal.given(*between(var(name), whole.args[1], whole.args[2])), body)
        )
