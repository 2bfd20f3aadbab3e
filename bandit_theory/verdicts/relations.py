"""Checks one relation: by a stored witness, a proof, and then a search."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bandit_theory.claims.claim import Values
from bandit_theory.claims.findings import Finding, Verdict
from bandit_theory.formula.conditions import atoms
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Relation
from bandit_theory.logic.hints import Hint
from bandit_theory.model.notation import K, best_mean, min_gap
from bandit_theory.model.quantities import Quantity
from bandit_theory.refute.instances.search import Judge, Search
from bandit_theory.runtime.errors import InputError
from bandit_theory.verdicts.algebra import check_formula
from bandit_theory.verdicts.budget import Settings
from bandit_theory.verdicts.inference import check_derivation
from bandit_theory.verdicts.scope import Scope, is_rounded
from bandit_theory.verdicts.summaries import finding_of
from bandit_theory.witness.existence import judge_some_instance
from bandit_theory.witness.outcomes import Status, judge


@dataclass(frozen=True)
class Task:
    """All that a check needs besides its statement."""

    scope: Scope
    settings: Settings
    hints: Sequence[Hint] = ()
    cases: Sequence[Values] = ()
    judge: Judge = judge


def check_relation(relation: Relation, task: Task) -> Finding:
    """Return the strongest finding on a relation that the budget allows."""
    task = replace(task, scope=task.scope.labelling_arms(relation))
    search = new_search(relation, task)
    search.try_named(task.cases)
    if search.fault:
        return finding_of(search)
    left_open = ""
    if not atoms([relation], Quantity) and task.judge is judge:
        finding = check_formula(relation, task.scope, task.hints, task.settings)
        if finding.verdict is not Verdict.UNDECIDED:
            return finding
        left_open = f" Not proved: {finding.summary}"
    search.explore()
    finding = finding_of(search)
    if finding.verdict is Verdict.UNDECIDED and task.judge is judge and _is_trivial(search):
        search.evaluate_vacuous()
        if search.fault:
            return finding_of(search)
        derived = check_derivation(relation, [], task.scope, task.hints, task.settings)
        if derived.verdict is Verdict.PROVED:
            return derived
    return finding if search.fault else replace(finding, summary=finding.summary + left_open)


def new_search(relation: Relation, task: Task) -> Search:
    """Return a search whose variables all take rational values."""
    scope = task.scope.counting_rounds(relation)
    if task.judge is judge_some_instance:
        if relation.free_symbols & {best_mean, min_gap} or atoms([relation], Member):
            raise InputError("a bound that holds for some instance may use K, and not its means")
        scope = Scope(None, scope.integers | {K}, scope.conditions).assuming(Relation(K, ">=", 2))
    elif atoms([relation], Quantity) or task.judge is not judge:
        scope.require_bandit()
    scope, relation = scope.writing_out(
        relation, lambda _, value: not (value.is_Rational or is_rounded(value))
    )
    linked = [relation, Relation(K, ">=", 2)] if task.judge is not judge else [relation]
    return Search(relation, scope.concerning(linked), task.judge, task.settings)


def _is_trivial(search: Search) -> bool:
    return any(each.status is Status.VACUOUS for each in search.outcomes.values())
