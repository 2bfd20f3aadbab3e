"""Checks a step that claims to follow from the steps that it uses."""

from collections.abc import Sequence
from dataclasses import replace

import sympy

from bandit_theory.checkers.algebra import check_derivation
from bandit_theory.checkers.combining import conjunction
from bandit_theory.checkers.premises import Premise
from bandit_theory.checkers.quantifiers import check
from bandit_theory.checkers.relations import Task
from bandit_theory.checkers.scope import Scope, bound_symbols
from bandit_theory.claims.claim import Step
from bandit_theory.claims.findings import Finding, Verdict
from bandit_theory.claims.statements import AllOf, Asymptotic, Cited, ForAny, Statement, ThereIs
from bandit_theory.symbolic.relations import Relation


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
    goals, choices = _opened(statement)
    premises, chosen = [], []
    for step in used:
        relations, own = _opened(step.states)
        chosen += own
        scope = Scope.of(step.given)
        premises += [Premise(step.id, each, scope.counting_rounds(each)) for each in relations]
    # A choice that a premise makes (an ordering, an o(1)) can serve the conclusion, if the
    # conclusion is free to make it and no other premise wants it made differently.
    if len(set(chosen)) < len(chosen) or not set(chosen) <= _open_to_all(statement):
        return Finding(Verdict.UNDECIDED, "the steps used choose an ordering or an o(1) apart.")
    # What holds for some constant does not hold for every value of a variable of that name.
    if any(_constants(step.states) - _constants(statement) for step in used):
        return Finding(Verdict.UNDECIDED, "a step used holds only for some value of a constant.")
    functions = _function_names(statement).union(*(_function_names(s.states) for s in used))
    if functions and bound_symbols([*goals, *(each.relation for each in premises)]):
        return Finding(Verdict.UNDECIDED, "a function cannot stand as a number under a limit.")
    findings = [check_derivation(g, premises, task.scope, task.hints, task.settings) for g in goals]
    parts = [(f"Part {number}", each) for number, each in enumerate(findings, start=1)]
    finding = conjunction(parts) if len(parts) > 1 else findings[0]
    if finding.verdict.is_fault and (choices or _constants(statement)):
        return Finding(Verdict.UNDECIDED, "the same ordering, constant or o(1) does not do.")
    return finding


def relations_of(statement: Statement) -> list[Relation]:
    """Return the relations under a statement's quantifiers."""
    return _opened(statement)[0]


def _opened(statement: Statement) -> tuple[list[Relation], list[str]]:
    """Return the relations under a statement's quantifiers, and the choices that those make."""
    if isinstance(statement, Relation):
        return [statement], []
    if isinstance(statement, AllOf):
        parts = [_opened(part) for part in statement.parts]
        return [r for each, _ in parts for r in each], [c for _, each in parts for c in each]
    relations, choices = _opened(statement.states)
    if isinstance(statement, ForAny | Cited | ThereIs):
        return relations, choices
    variable = statement.variable if isinstance(statement, Asymptotic) else ""
    return relations, [f"{type(statement).__name__} {variable}", *choices]


def _open_to_all(statement: Statement) -> set[str]:
    """Return the choices that every relation of a statement is free to make."""
    if isinstance(statement, Relation):
        return set()
    if isinstance(statement, AllOf):
        return set.intersection(*map(_open_to_all, statement.parts))
    own = set(_opened(replace(statement, states=AllOf()))[1])
    return own | _open_to_all(statement.states)


def _within(statement: Statement) -> list[Statement]:
    if isinstance(statement, Relation):
        return [statement]
    inner = statement.parts if isinstance(statement, AllOf) else [statement.states]
    return [statement, *(each for part in inner for each in _within(part))]


def _function_names(statement: Statement) -> set[sympy.Symbol]:
    names = (each.name for each in _within(statement) if isinstance(each, ForAny))
    return {name for name in names if isinstance(name, sympy.Symbol)}


def _constants(statement: Statement) -> set[sympy.Symbol]:
    return {each.name for each in _within(statement) if isinstance(each, ThereIs)}
