"""The user's hints, as the first steps of a proof."""

from collections.abc import Sequence

import sympy

from bandit_theory.kernel.arithmetic.calculus import fresh
from bandit_theory.kernel.arithmetic.subgoals import Subgoal
from bandit_theory.kernel.arithmetic.terms import Rejected, var
from bandit_theory.kernel.lemmas import LEMMAS
from bandit_theory.kernel.rules.algebra import Cases, Cut, Simplify
from bandit_theory.kernel.rules.base import Rule
from bandit_theory.kernel.translate import Reader
from bandit_theory.logic.hints import Have, Hint, Split, Substitute, Use
from bandit_theory.prove.tactics.lemmas import instances
from bandit_theory.prove.tactics.plans import Plan, chain
from bandit_theory.prove.tactics.samples import is_plausible
from bandit_theory.prove.tactics.variables import changes, named
from bandit_theory.runtime.errors import unknown_name


def require_known_lemmas(hints: Sequence[Hint]) -> None:
    for hint in hints:
        if isinstance(hint, Use) and hint.lemma not in LEMMAS:
            raise unknown_name("lemma", hint.lemma, list(LEMMAS))


def hinted(subgoal: Subgoal, hints: Sequence[Hint], reader: Reader) -> Plan | None:
    """Return the plan that follows the hints in turn, passing over any that does not apply."""
    if not hints:
        return None
    hint, later = hints[0], hints[1:]
    try:
        rules = _rules(subgoal, hint, reader)
        if isinstance(hint, Split):
            cases = rules[0].premises(subgoal).main
            return Plan(rules[0], tuple(hinted(each, later, reader) for each in cases))
        after = subgoal
        for rule in rules:
            after = rule.premises(after).main[-1]
    except Rejected:
        rules, after = [], subgoal
    rest = hinted(after, later, reader)
    return chain(*rules, *([rest] if rest else [])) if rules else rest


def _rules(subgoal: Subgoal, hint: Hint, reader: Reader) -> list[Rule]:
    if isinstance(hint, Split | Have):
        stated = hint.condition if isinstance(hint, Split) else hint.relation
        fact = reader.relation(stated.lhs, stated.op, stated.rhs)
        return [Cases(fact) if isinstance(hint, Split) else Cut(fact)]
    if isinstance(hint, Substitute):
        term, name = reader.term(sympy.S.One * hint.formula), fresh(hint.name.name, subgoal.names)
        reader.names = {**reader.names, hint.name: name}
        if subgoal.goal.replace({term: var(name)}).term.free & term.free:
            for rules, _, _ in changes(subgoal, name, term):
                return [*rules, Simplify(False)]
        return named(subgoal, term, stem=name)
    found = [rule for _, rule in instances(subgoal, hint.lemma)]
    return [rule for rule in found if all(map(is_plausible, rule.premises(subgoal).side))]
