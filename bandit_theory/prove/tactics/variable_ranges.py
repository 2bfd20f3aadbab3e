"""The interval to which the facts confine a variable."""

from functools import lru_cache

from bandit_theory.kernel.arithmetic.knowledge import Knowledge, definedness, knowledge
from bandit_theory.kernel.arithmetic.subgoals import FALSE, Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import Term, var
from bandit_theory.kernel.rules.analysis import Bound, Span
from bandit_theory.prove.tactics.samples import samples, signs
from bandit_theory.prove.tactics.shapes import roots


def is_defined(subgoal: Subgoal, term: Term) -> bool:
    """Return whether a term is plainly defined."""
    return all(knowledge(each).shows(each.goal) for each in definedness(subgoal, term))


def span_of(subgoal: Subgoal, name: str) -> tuple[Span, bool]:
    """Return a variable's bounds, and whether they say all that the facts say of it."""
    return _span_of(subgoal.asking(FALSE), name)


@lru_cache(maxsize=1 << 10)
def _span_of(context: Subgoal, name: str) -> tuple[Span, bool]:
    known, x = knowledge(context), var(name)
    sides: dict[int, list[Bound]] = {1: [], -1: []}
    complete = True
    for fact in (*known.ranges.facts, *known.ranges.bounds(x)):
        if name not in fact.term.free:
            continue
        found = False
        for root in roots(fact.term, x) if fact.op != "!=" else ():
            seen = signs(x - root, samples(context)) - {0} if root.free or root.height else set()
            for sign in seen if len(seen) == 1 else () if seen else (1, -1):
                if is_defined(context, root) and known.shows(Fact((x - root) * sign)):
                    strict = known.ranges.shows(Fact((x - root) * sign, ">")) or (
                        fact.op == ">" and known.shows(Fact((x - root) * sign, ">"))
                    )
                    sides[sign].append(Bound(root, strict))
                    found = True
        complete = complete and (found or fact not in context.facts)
    rest = knowledge(context.without(name))
    lower, upper = (_tightest(sides[sign], sign, rest, known) for sign in (1, -1))
    return Span(name, lower, upper), complete


def _tightest(
    bounds: list[Bound], sign: int, rest: Knowledge, known: Knowledge
) -> tuple[Bound, ...]:
    """Return the bounds that no other plainly implies."""

    def implies(a: Bound, b: Bound) -> bool:
        gap = (a.term - b.term) * sign
        return (rest if gap.free else known).shows(Fact(gap, ">" if b.strict > a.strict else ">="))

    kept: list[Bound] = []
    for bound in dict.fromkeys(bounds):
        if not any(implies(each, bound) for each in kept):
            kept = [*(each for each in kept if not implies(bound, each)), bound]
    return tuple(kept)
