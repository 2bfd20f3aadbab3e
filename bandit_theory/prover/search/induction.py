"""Tactics that go from one integer to the next."""

from collections.abc import Iterator

from bandit_theory.prover.kernel.calculus import replace
from bandit_theory.prover.kernel.knowledge import knowledge
from bandit_theory.prover.kernel.rules.induction import Descent, Induction
from bandit_theory.prover.kernel.rules.logic import Algebra, Cases, Cut, Forget
from bandit_theory.prover.kernel.sequents import Fact, Sequent
from bandit_theory.prover.kernel.terms import ONE, Term, log, subterms, var
from bandit_theory.prover.search.plans import Move, Plan, chain, move
from bandit_theory.prover.search.samples import holds_on, is_plausible, samples, unknowns
from bandit_theory.prover.search.shapes import atoms, linear, tidy
from bandit_theory.prover.search.spans import span_of


def _stepped(term: Term, name: str) -> list[Term]:
    """Return the parts of a term that have no derivative in an integer, but a recurrence."""
    return [
        each
        for each in subterms(term)
        if (each.op in ("sum", "product") and name in each.args[1].free | each.args[2].free)
        or (each.op in ("factorial", "binomial") and name in each.free)
    ]


def induction(sequent: Sequent) -> Iterator[Move]:
    goal, known = sequent.goal, knowledge(sequent)
    if goal.op == "!=":
        return
    for name in sorted(goal.term.free & sequent.integers):
        parts, n = _stepped(goal.term, name), var(name)
        if not parts or any(
            each.op == "factorial" and log(each) not in atoms(goal.term, "log") for each in parts
        ):
            continue
        span = span_of(sequent, name)[0]
        following = replace(goal.term, {n: n + 1})
        ratios = [ONE]
        if len(parts) == 1 and (pair := linear(goal.term, parts[0])) and name in pair[0].free:
            ratios = [tidy(replace(pair[0], {n: n + 1}) / pair[0])]
        for low in span.lower:
            base = low.term + int(low.strict)
            if not known.shows(Fact(base, "integer")):
                continue
            for ratio in ratios:
                step = Fact(following - goal.term * ratio, "==" if goal.op == "==" else ">=")
                inner = sequent.given(
                    *(each.replace({n: n + 1}) for each in span.facts()[len(span.lower) :])
                )
                if is_plausible(inner.asking(step)):
                    shown = Plan(Cut(step), (Plan(Forget((goal,))), Plan(Algebra(0))))
                    yield Move(Plan(Induction(name, base, span.upper), (None, shown)), cost=0)
                elif (
                    goal.op != "=="
                    and not span.upper
                    and holds_on(Fact(-step.term), samples(sequent))
                ):
                    yield move(Descent(name, base), cost=0)
                elif base.op == "num":
                    for start in (1, 2, 4, 10, 30):
                        later = Fact(n - base - start)
                        if is_plausible(inner.given(later).asking(step)):
                            yield move(Cases(later), cost=0)
                            break
            if any(each.op != "var" for each in unknowns(goal.term)):
                yield Move(chain(Induction(name, base, span.upper)), cost=2)
