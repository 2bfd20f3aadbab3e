"""The rule that applies a lemma of the library."""

from dataclasses import dataclass
from functools import cache

from bandit_theory.kernel.arithmetic.knowledge import definedness
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import Term, var
from bandit_theory.kernel.lemmas import LEMMAS
from bandit_theory.kernel.rules.algebra import sides
from bandit_theory.kernel.rules.base import Premises, Rule, require
from bandit_theory.kernel.statements import read


@cache
def statement(name: str) -> Subgoal:
    """Return a lemma as a subgoal. Its goal is defined wherever its facts hold."""
    require(name in LEMMAS, f"the library has no lemma {name}")
    problem = LEMMAS[name].problem()
    reading, _ = read(problem.goal, problem.given, problem.integers)
    require(not reading.ignored, f"the lemma {name} cannot be read")
    return reading.claim


@dataclass(frozen=True)
class UseLemma(Rule):
    """Check a lemma's hypotheses at some values of its variables, and then use it there."""

    name: str
    values: tuple[tuple[str, Term], ...]

    def premises(self, subgoal: Subgoal) -> Premises:
        lemma, values = statement(self.name), {var(name): term for name, term in self.values}
        require(set(values) == set(map(var, lemma.names)), "each variable needs a value")
        whole = [Fact(values[var(name)], "integer") for name in sorted(lemma.integers)]
        hypotheses = [each.replace(values) for each in lemma.facts]
        side = definedness(subgoal, *values.values(), *(each.term for each in hypotheses))
        return Premises(
            [subgoal.given(lemma.goal.replace(values))], side + sides(subgoal, *whole, *hypotheses)
        )
