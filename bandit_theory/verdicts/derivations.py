"""Checks a step that claims to follow from the steps that it uses, quantifiers included."""

from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, replace

import sympy

from bandit_theory.claims.claim import Step
from bandit_theory.claims.findings import Finding, Verdict
from bandit_theory.claims.statements import (
    Asymptotic,
    Cited,
    ForAny,
    Quantifier,
    SomeInstance,
    SomeOrdering,
    Statement,
    ThereIs,
    opened,
    relations_of,
)
from bandit_theory.formula.conditions import Condition, atoms, bound_symbols, free_symbols
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Relation
from bandit_theory.model.notation import best_mean, min_gap
from bandit_theory.verdicts.combining import conjunction
from bandit_theory.verdicts.inference import check_derivation
from bandit_theory.verdicts.premises import Premise
from bandit_theory.verdicts.quantifiers import check, tie_to
from bandit_theory.verdicts.relations import Task
from bandit_theory.verdicts.scope import Scope


@dataclass(frozen=True)
class _Choice:
    """A constant, an ordering, an instance or an o(1) that a statement may pick."""

    of: Hashable
    by: Quantifier
    knowing: frozenset[Hashable]
    """The policies and functions that are fixed before it is made."""


def check_follows(statement: Statement, used: Sequence[Step], task: Task) -> Finding:
    """Return whether a statement follows from steps, each given with all its hypotheses.

    Where the prover cannot tell, the statement is checked on its own.
    """
    finding = derive(statement, used, task)
    if finding.verdict is not Verdict.UNDECIDED:
        return finding
    direct = check(statement, task)
    summary = f"{direct.summary} Not derived from the steps used: {finding.summary}"
    return direct if direct.verdict is Verdict.PROVED else replace(direct, summary=summary)


def derive(statement: Statement, used: Sequence[Step], task: Task) -> Finding:
    """Return the prover's finding on whether a statement follows from steps."""
    if obstacle := _choices_clash(statement, used, task.scope) or _binds_function(statement, used):
        return Finding(Verdict.UNDECIDED, f"{obstacle}.")
    premises = [
        Premise(step.id, each, _scope_of(step, each), any(_choices(around)))
        for step in used
        for around, each in opened(step.states)
    ]
    findings = [
        check_derivation(goal, premises, task.scope, task.hints, task.settings)
        for goal in relations_of(statement)
    ]
    parts = [(f"Part {number}", each) for number, each in enumerate(findings, start=1)]
    finding = conjunction(parts) if len(parts) > 1 else findings[0]
    if finding.verdict.is_fault and any(_all_choices(statement)):
        return Finding(Verdict.UNDECIDED, "the same ordering, constant or o(1) does not do.")
    return finding


def _scope_of(step: Step, relation: Relation) -> Scope:
    return Scope.of(step.given).labelling_arms(relation).counting_rounds(relation)


def _choices(around: Sequence[Quantifier]) -> Iterator[_Choice]:
    knowing: frozenset[Hashable] = frozenset()
    for each in around:
        if isinstance(each, ForAny):
            knowing |= {each.name}
        elif isinstance(each, ThereIs):
            yield _Choice(each.name, each, knowing)
        elif not isinstance(each, Cited):
            variable = each.variable if isinstance(each, Asymptotic) else None
            yield _Choice((type(each).__name__, variable), each, knowing)


def _all_choices(statement: Statement) -> Iterator[_Choice]:
    return (choice for around, _ in opened(statement) for choice in _choices(around))


def _choices_clash(statement: Statement, used: Sequence[Step], scope: Scope) -> str | None:
    """Say why the conclusion cannot simply make each choice as the steps used make it."""
    made: dict[Hashable, Quantifier] = {}
    chosen = {choice.of for step in used for choice in _all_choices(step.states)}
    for step in used:
        own_scope, outside = Scope.of(step.given), _free_variables(step)
        for choice in _all_choices(step.states):
            if made.setdefault(choice.of, choice.by) != choice.by:
                return "the steps used choose a constant, an ordering or an o(1) apart"
            if outside & chosen:
                return f"{step.id} makes its choice knowing a constant that another step chooses"
            # "For any policy there is an ordering" gives no one ordering for all policies.
            knowing = choice.knowing | (outside & _names(statement, ForAny))
            if not all(
                any(own.of == choice.of and own.knowing >= knowing for own in _choices(each))
                for each, _ in opened(statement)
            ):
                return f"{step.id} holds only for a choice that this line is not free to make"
            if not _limits(choice, scope) <= _limits(choice, own_scope):
                return f"what {step.id} chooses need not meet this line's hypotheses"
            if tie := _moves(choice, scope, own_scope):
                return f"the o(1) of {step.id} is for fixed variables, which {tie} may not allow"
    return None


def _names(statement: Statement, kind: type[ForAny] | type[ThereIs]) -> set[Hashable]:
    arounds = (around for around, _ in opened(statement))
    return {each.name for around in arounds for each in around if isinstance(each, kind)}


def _free_variables(step: Step) -> set[Hashable]:
    """Return the variables that are fixed before a step's own quantifiers."""
    relations = relations_of(step.states)
    symbols = free_symbols([*relations, *Scope.of(step.given).concerning(relations).conditions])
    return symbols - _names(step.states, ForAny) - _names(step.states, ThereIs)


def _limits(choice: _Choice, scope: Scope) -> set[Hashable]:
    """Return the hypotheses that a choice might break."""
    is_instance = isinstance(choice.by, SomeInstance)
    names = {best_mean, min_gap} if is_instance else {choice.of}
    moves_arms = is_instance or isinstance(choice.by, SomeOrdering)
    return set(scope.integers & names) | {
        each
        for each in scope.conditions
        if names & each.free_symbols
        or (moves_arms and any(map(scope.is_instance_value, atoms([each], Member))))
    }


def _moves(choice: _Choice, scope: Scope, own: Scope) -> Condition | None:
    """Return a hypothesis, new to an asymptotic step, under which its o(1) may not vanish."""
    if not isinstance(choice.by, Asymptotic):
        return None
    new = replace(scope, conditions=tuple(c for c in scope.conditions if c not in own.conditions))
    ties = (tie_to(choice.by.variable, each, new) for each in relations_of(choice.by))
    return next(filter(None, ties), None)


def _binds_function(statement: Statement, used: Sequence[Step]) -> str | None:
    lines = [line for each in (statement, *(step.states for step in used)) for line in opened(each)]
    names = (each.name for around, _ in lines for each in around if isinstance(each, ForAny))
    has_function = any(isinstance(name, sympy.Symbol) for name in names)
    if has_function and bound_symbols([relation for _, relation in lines]):
        return "a function cannot stand as a number under a limit"
    return None
