"""Checks a statement by taking its quantifiers apart."""

from collections.abc import Iterable
from dataclasses import replace
from typing import Any

import sympy

from bandit_theory.claims.findings import Evidence, Finding, Verdict
from bandit_theory.claims.statements import (
    AllOf,
    Asymptotic,
    Cited,
    ForAny,
    SomeInstance,
    SomeOrdering,
    Statement,
    ThereIs,
    little_o,
    opened,
    relations_of,
)
from bandit_theory.formula.conditions import Condition, bound_symbols, free_symbols, readings
from bandit_theory.formula.numbers import as_formula
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.runtime.errors import InputError
from bandit_theory.verdicts.algebra import check_formula
from bandit_theory.verdicts.combining import conjunction, labelled
from bandit_theory.verdicts.premises import implies
from bandit_theory.verdicts.relations import Task, check_relation
from bandit_theory.verdicts.scope import Scope, is_rounded
from bandit_theory.verdicts.substitution import binding, substitute
from bandit_theory.witness.existence import judge_some_instance, judge_some_ordering


def check(statement: Statement, task: Task) -> Finding:
    """Return the finding on a statement."""
    match statement:
        case Relation():
            return check_relation(statement, task)
        case AllOf(parts=parts):
            return _all_of(parts, task)
        case ForAny():
            return _for_any(statement, task)
        case ThereIs():
            return _there_is(statement, task)
        case Asymptotic():
            return _asymptotic(statement, task)
        case SomeOrdering() if task.judge is judge_some_instance:
            return check(statement.states, task)
        case SomeOrdering():
            return check(statement.states, replace(task, judge=judge_some_ordering))
        case SomeInstance():
            return check(statement.states, replace(task, judge=judge_some_instance))
        case Cited(source=source):
            summary = f"Taken from {source}. Nothing finite can test it."
            return Finding(Verdict.CITED, summary, (Evidence.CITATION,), rests_on=(source,))


def _until_fault(parts: Iterable[tuple[str, Finding]]) -> Finding:
    found = []
    for part in parts:
        found.append(part)
        if part[1].verdict.is_fault:
            break
    return conjunction(found)


def _all_of(parts: tuple[Statement, ...], task: Task) -> Finding:
    task = replace(task, settings=task.settings.shared_among(len(parts)))
    return _until_fault((f"Part {k}", check(part, task)) for k, part in enumerate(parts, start=1))


def _for_any(statement: ForAny, task: Task) -> Finding:
    name = statement.name
    stored = [case[name] for case in task.cases if name in case]
    examples = list(dict.fromkeys([*stored, *statement.examples]))
    if not examples:
        return Finding(Verdict.UNDECIDED, f"No example of {statement.what} is given to try.")
    task = replace(task, settings=task.settings.shared_among(len(examples)))

    def tried(example: Any) -> tuple[str, Finding]:
        cases = [
            {key: value for key, value in case.items() if key != name}
            for case in task.cases
            if case.get(name, example) == example
        ]
        finding = _with_value(statement.states, name, example, replace(task, cases=cases))
        if finding.verdict.is_fault and not _is_example(example, name, finding, task.scope):
            summary = f"This example need not meet the hypotheses on {name}."
            finding = Finding(Verdict.UNDECIDED, summary)
        return f"For {example}", labelled(finding, str(name), str(example))

    finding = _until_fault(map(tried, examples))
    if finding.verdict is not Verdict.PROVED:
        return finding
    summary = f"Proved for each example tried, which does not cover all. {finding.summary}"
    return replace(finding, verdict=Verdict.CONSISTENT, summary=summary)


def _is_example(example: Any, name: Any, fault: Finding, scope: Scope) -> bool:
    """Whether the hypotheses on a name allow the example at which a fault was found."""
    if name in scope.integers and not _is_whole(as_formula(example), scope):
        return False
    return fault.witness is not None or name not in free_symbols(scope.conditions)


def _is_whole(value: sympy.Expr, scope: Scope) -> bool:
    whole = {each: sympy.Dummy(integer=True) for each in scope.integers}
    return is_rounded(value) or bool(value.xreplace(whole).is_integer)


def _require_fixed(value: sympy.Expr, what: str, inside: Statement) -> None:
    """Refuse a value that reads a variable which is bound only after the value is chosen."""
    later = bound_symbols(relations_of(inside))
    for around, _ in opened(inside):
        later |= {each.name for each in around if isinstance(each, ForAny | ThereIs)}
    for name in value.free_symbols & later:
        raise InputError(
            f"{what} varies with {name}, which a sum, a limit or an inner quantifier runs over; "
            "give one value that serves throughout"
        )


def _there_is(statement: ThereIs, task: Task) -> Finding:
    name = statement.name
    if statement.candidate is None:
        if isinstance(statement.states, Cited):
            return check(statement.states, task)
        return Finding(Verdict.UNDECIDED, f"No candidate for {name} is given to try.")
    candidate = as_formula(statement.candidate)
    _require_fixed(candidate, f"the candidate for {name}", statement.states)
    if name in task.scope.integers and not _is_whole(candidate, task.scope):
        return Finding(Verdict.UNDECIDED, f"{name} is an integer, and {candidate} need not be one.")
    # Left among the hypotheses, "c > 0" would excuse the cases in which the candidate is not.
    required = [each for each in task.scope.conditions if name in each.free_symbols]
    scope = replace(
        task.scope, conditions=tuple(c for c in task.scope.conditions if c not in required)
    )
    sole = [each for each in required if isinstance(each, Relation) and _limits(each, name, scope)]
    scope = scope.assuming(*(each for each in required if each not in sole))
    finding = _with_value(statement.states, name, candidate, replace(task, scope=scope))
    for each in sole:
        admissible = check_relation(each.replace({name: candidate}), Task(scope, task.settings))
        if admissible.verdict is not Verdict.PROVED:
            parts = [("The statement", finding), (f"The condition {each}", admissible)]
            finding = conjunction(parts)
    return _of_candidate(finding, f"With {name} = {candidate}")


def _limits(condition: Relation, name: sympy.Symbol, scope: Scope) -> bool:
    """Whether a hypothesis limits the constant, as c <= 1/K does, and not a variable by it."""
    return all(map(scope.is_instance_value, condition.free_symbols - {name}))


def _asymptotic(statement: Asymptotic, task: Task) -> Finding:
    variable = statement.variable
    if statement.remainder is None:
        summary = "No finite computation settles an o(1), and no explicit remainder is given."
        return Finding(Verdict.UNDECIDED, summary)
    remainder = as_formula(statement.remainder)
    _require_fixed(remainder, "the remainder", statement.states)
    finite = _with_value(statement.states, little_o, remainder, task)
    vanishes = equal(sympy.Limit(remainder, variable, sympy.oo), 0)
    limit = check_formula(vanishes, _without(variable, task.scope), (), task.settings)
    if tie := tie_to(variable, vanishes, task.scope):
        summary = f"The limit keeps the other variables fixed, which {tie} may not allow."
        limit = Finding(Verdict.UNDECIDED, summary)
    finding = conjunction([("The finite bound", finite), ("The remainder's limit is 0", limit)])
    return _of_candidate(finding, "With the explicit remainder for o(1)")


def tie_to(variable: sympy.Symbol, relation: Relation, scope: Scope) -> Condition | None:
    """Return a hypothesis that may move a relation's other variables as this one grows."""
    fixed = _without(variable, scope)
    held = fixed.concerning([relation]).variables(relation) - {variable}
    for each in scope.conditions:
        is_shared = variable in each.free_symbols and each.free_symbols & held
        if is_shared and not _holds_in_the_end(each, variable, fixed):
            return each
    return None


def _without(variable: sympy.Symbol, scope: Scope) -> Scope:
    kept = tuple(each for each in scope.conditions if variable not in each.free_symbols)
    return replace(scope, conditions=kept)


def _holds_in_the_end(condition: Condition, variable: sympy.Symbol, fixed: Scope) -> bool:
    """Whether a hypothesis is proved to hold for large values, as n >= 4 K log(n) does."""
    return any(
        (each.lhs == variable and variable not in each.rhs.free_symbols)
        or implies(fixed, equal(sympy.Limit(each.lhs - each.rhs, variable, sympy.oo), sympy.oo))
        for each in readings(condition)
        if each.op in (">", ">=")
    )


def _with_value(statement: Statement, name: Any, value: Any, task: Task) -> Finding:
    scope = task.scope.replace(binding(name, value))
    return check(substitute(statement, name, value), replace(task, scope=scope))


def _of_candidate(finding: Finding, opening: str) -> Finding:
    """Return the finding on "some value will do", from the finding on one value."""
    if not finding.verdict.is_fault:
        return replace(finding, summary=f"{opening}. {finding.summary}")
    values = finding.witness.values if finding.witness else {}
    where = " at " + "; ".join(f"{k} = {v}" for k, v in values.items()) if values else ""
    return Finding(Verdict.UNDECIDED, f"{opening}, it fails{where}. Another choice might do.")
