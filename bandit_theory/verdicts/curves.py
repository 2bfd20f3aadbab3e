"""Traces a bound and the true value along one variable."""

import math
from collections.abc import Iterator

from bandit_theory.claims.claim import Claim, Values
from bandit_theory.claims.findings import CurvePoint
from bandit_theory.claims.hypotheses import bernoulli_bandit
from bandit_theory.claims.statements import AllOf, Asymptotic, ForAny, Statement, ThereIs, little_o
from bandit_theory.evaluate.point.enclose import Unresolved, bounds, enclose
from bandit_theory.formula.conditions import atoms, readings
from bandit_theory.formula.relations import Relation
from bandit_theory.model.quantities import Quantity
from bandit_theory.runtime.errors import InputError
from bandit_theory.verdicts.budget import Settings
from bandit_theory.verdicts.relations import Task, new_search
from bandit_theory.verdicts.scope import Scope
from bandit_theory.verdicts.substitution import substitute
from bandit_theory.witness.cases import Case
from bandit_theory.witness.existence import needs_prior
from bandit_theory.witness.valuation import Sampling, TooCostly, Valuation, environment_of

_ALPHA = 0.05


def curve(claim: Claim, settings: Settings) -> Iterator[CurvePoint]:
    """Yield a point for each swept value that meets the hypotheses and fits the budget."""
    if claim.sweep is None:
        return
    variable, values = claim.sweep
    # A claim about some instance has no kind of bandit among its hypotheses. The sweep names one.
    scope = Scope.of([bernoulli_bandit, *claim.given] if "means" in values else claim.given)
    search = new_search(_plotted(claim.states, values), Task(scope, settings))
    sides = (each for each in readings(search.relation) if each.lhs.atoms(Quantity))
    relation = next(sides, search.relation)
    if variable not in values:
        raise InputError(f"the sweep of {claim.id} lists no values for {variable}")
    wanted = {"means", "rewards", *search.scope.variables(relation)}
    fixed = {name: value for name, value in values.items() if name in wanted}
    shuffled = needs_prior(relation) or scope.is_shuffled
    budget = settings.budget
    for number, x in enumerate(values[variable]):
        case = Case.of({**fixed, variable: x}, search.scope)
        if not case.meets(search.scope):
            continue
        sampling = Sampling((settings.seed, number), _ALPHA, values.get("runs"))
        environment = environment_of(case.instance, shuffled)
        valuation = Valuation(environment, 4 * budget.total, sampling, 4 * budget.per_case)
        try:
            lower, upper = bounds(enclose(relation.lhs, case.point, atom=valuation.value))
            bound = sum(bounds(enclose(relation.rhs, case.point, atom=valuation.value))) / 2
        except TooCostly:
            continue
        yield CurvePoint(float(x), lower, upper, bound, _trivial(relation, case, valuation))


def _trivial(relation: Relation, case: Case, valuation: Valuation) -> float:
    from_above = relation.op in ("<=", "<")
    if atoms([relation], Quantity):
        try:
            return bounds(enclose(relation.lhs, case.point, atom=valuation.trivial))[from_above]
        except Unresolved:
            pass
    return math.inf if from_above else -math.inf


def _plotted(statement: Statement, values: Values) -> Relation:
    """Return the first relation, with the example, candidate or remainder put in."""
    if isinstance(statement, Relation):
        return statement
    if isinstance(statement, AllOf):
        return _plotted(statement.parts[0], values)
    inner = statement.states
    if isinstance(statement, ForAny):
        inner = substitute(inner, statement.name, values.get(statement.name, statement.examples[0]))
    elif isinstance(statement, ThereIs) and statement.candidate is not None:
        inner = substitute(inner, statement.name, statement.candidate)
    elif isinstance(statement, Asymptotic):
        inner = substitute(inner, little_o, statement.remainder or 0)
    return _plotted(inner, values)
