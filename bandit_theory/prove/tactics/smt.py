"""Tactics that hand a goal to z3, when its axioms stand a chance.

z3 knows exp, log and Phi only by a few axioms. If the goal fails for impostors that obey those
axioms too, then z3 cannot prove it, and a few evaluations show that sooner than z3 does.
"""

from collections.abc import Callable, Iterator, Mapping

from flint import arb, ctx

from bandit_theory.kernel.arithmetic.balls import compares
from bandit_theory.kernel.arithmetic.knowledge import knowledge
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import subterms
from bandit_theory.kernel.rules.algebra import Algebra, Cut
from bandit_theory.prove.tactics.plans import Move, move
from bandit_theory.prove.tactics.samples import PRECISION, samples, value
from bandit_theory.prove.tactics.shapes import is_algebraic

Impostors = Mapping[str, Callable[[arb], arb]]


def _in_base(ratio: float) -> Impostors:
    return {
        "exp": lambda x: (x / ratio).exp(),
        "log": lambda x: x.log() * ratio,
        "Phi": lambda x: (-x * ratio).erfc() / 2,
    }


_MONOTONE = tuple(map(_in_base, (0.125, 0.625, 1.5, 8.0)))
_TANGENT: tuple[Impostors, ...] = (
    {**_in_base(0.25), "exp": lambda x: 1 + x, "log": lambda x: x - 1},
    {**_in_base(2.0), "exp": lambda x: 1 / (1 - x), "log": lambda x: 1 - 1 / x},
)


def _survives(subgoal: Subgoal, trials: tuple[Impostors, ...]) -> bool:
    ranges = knowledge(subgoal).ranges
    found = [each for each in subterms(*subgoal.terms) if each.op in trials[0] and each.free]
    facts = [fact for each in found for fact in ranges.bounds(each)]
    facts += [each for each in subgoal.facts if not is_algebraic(each.term)]
    with ctx.workprec(PRECISION):
        for sample in samples(subgoal)[:6]:
            for impostors in trials:
                point = dict(sample)
                for each in found:
                    point[each] = impostors[each.op](value(each.args[0], point))
                if compares(value(subgoal.goal.term, point), subgoal.goal.op) is False and all(
                    compares(value(each.term, point), each.op) for each in facts
                ):
                    return False
    return True


def plain_equation(subgoal: Subgoal) -> Iterator[Move]:
    """Close an equation that the facts state in another form, before they rewrite it."""
    goal = subgoal.goal
    stated = is_algebraic(goal.term) or any(each.op == "==" for each in subgoal.facts)
    if goal.op == "==" and stated and knowledge(subgoal).shows(goal):
        yield from (move(Algebra(level), cost=0) for level in (0, 1))


def polynomial(subgoal: Subgoal) -> Iterator[Move]:
    if all(map(is_algebraic, subgoal.terms)):
        yield move(Algebra(0), cost=0)
        return
    if _survives(subgoal, _MONOTONE):
        yield move(Algebra(1), cost=0)
    curved = any(each.op in ("exp", "log") and each.free for each in subterms(*subgoal.terms))
    if curved and _survives(subgoal, _TANGENT):
        yield move(Algebra(2), cost=0)


def last_resort(subgoal: Subgoal) -> Iterator[Move]:
    goal = subgoal.goal
    if goal.op == "==":
        yield move(Cut(Fact(goal.term)), Cut(Fact(-goal.term)), Algebra(0), cost=2)
    yield move(Algebra(3), cost=2) if is_algebraic(goal.term) else move(Algebra(2), cost=2)
