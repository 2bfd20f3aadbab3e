"""What a tactic proposes: rules to try, and how to go on from their premises."""

from dataclasses import dataclass

from bandit_theory.kernel.arithmetic.subgoals import Fact
from bandit_theory.kernel.rules.algebra import Algebra, Cut, Forget
from bandit_theory.kernel.rules.base import Rule


@dataclass(frozen=True)
class Plan:
    """A rule, with a plan for each main premise. Where there is none, the search goes on freely."""

    rule: Rule
    then: tuple["Plan | None", ...] = ()
    """Plans for the last main premises."""
    reshapes: bool = False
    """Whether the goal has just been given its form, so that no other form is to be tried."""


@dataclass(frozen=True)
class Move:
    """A plan, and how much of the search's depth it uses up."""

    plan: Plan
    cost: int = 1
    final: bool = False
    """Whether it loses nothing, so that no later move is worth trying if it fails."""


PAID = Move(Plan(Rule()), cost=1)
"""Stands before the moves that are not worth even listing while no depth is left."""


def chain(*steps: Rule | Plan) -> Plan:
    """Return the plan that applies each rule to the last premise of the one before."""
    first, *rest = steps
    plan = first if isinstance(first, Plan) else Plan(first)
    if not rest:
        return plan
    following = plan.then[-1:] and plan.then[-1]
    last = chain(following, *rest) if following else chain(*rest)
    return Plan(plan.rule, (*plan.then[:-1], last))


def by_way_of(step: Fact, known: Fact) -> Plan:
    """Return the plan that proves a step without a known fact, and the goal from the two."""
    return Plan(Cut(step), (Plan(Forget((known,))), Plan(Algebra(0))))


def move(*steps: Rule | Plan, cost: int = 1, final: bool = False) -> Move:
    return Move(chain(*steps), cost, final)
