"""The score function of a randomized formula policy."""

from typing import Any

import sympy

from bandit_theory.claims.findings import Finding, Verdict
from bandit_theory.evaluate.simulate.scores import full_score, softmax
from bandit_theory.formula.families import Family
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.logic.sequents import Problem
from bandit_theory.model import state
from bandit_theory.model.notation import K
from bandit_theory.model.policies import Parameter, SoftmaxPolicy
from bandit_theory.model.spelling import parse_policy
from bandit_theory.model.state import ArmMax, ArmSum
from bandit_theory.runtime.errors import InputError, unknown_name
from bandit_theory.workbench.answers import Answer, confirm
from bandit_theory.workbench.inputs import Context

_ARM, _OTHER = sympy.symbols("i j")


def score(policy: Any, parameter: str | None = None) -> Answer:
    """Return the derivative of the log-probability of a pull, in a parameter of the policy.

    The history is held fixed. A statistic that depends on the parameter, as Exp3's does through
    its importance weights, brings in its own derivative.

    Parameters
    ----------
    policy
        A softmax policy, or its spelling.
    parameter
        The parameter's name, if the policy has several.

    Returns
    -------
    Answer
        The score in the policy's own words, read at the pulled arm. The prover checks it for
        any number of arms.

    Examples
    --------
    >>> answer = score("softelim(w=1)")
    >>> answer.checked, sorted(map(str, answer.formula.free_symbols))
    (True, ['mean', 'pulls', 'w'])
    """
    policy = parse_policy(policy) if isinstance(policy, str) else policy
    if not isinstance(policy, SoftmaxPolicy) or not policy.parameters:
        raise InputError(f"{policy} has no score; give a softmax policy with a parameter")
    names = {each.symbol.name: each.symbol for each in policy.parameters}
    if parameter is None and len(names) > 1:
        raise InputError(f"{policy} has several parameters; name one of {', '.join(names)}")
    if parameter is not None and parameter not in names:
        raise unknown_name(f"parameter of {policy.name}", parameter, names)
    variable = names[parameter or next(iter(names))]
    derivative, slopes = full_score(policy, variable)
    weight = sympy.exp(policy.logit)
    formula = derivative.xreplace(
        {softmax: weight / ArmSum(weight), state.chance: policy.probability}
    )
    remark = " ".join(f"{each.symbol} grows by {each.increment} at a pull." for each in slopes)
    if any(each.has(variable, *(s.symbol for s in slopes)) for each in formula.atoms(ArmMax)):
        unsure = Finding(Verdict.UNDECIDED, "A maximum over the arms depends on the parameter.")
        return Answer(formula, (), (), unsure, remark)
    return confirm(formula, [_identity(policy, variable, formula)], remark)


def _identity(policy: SoftmaxPolicy, variable: sympy.Symbol, formula: sympy.Expr) -> Problem:
    """Return the claim that the formula is the score, with a family for each word of the state.

    A statistic becomes an affine function of the parameter, which can have any value and slope.
    """
    words = [state.pulls, state.total, state.mean, *(each.symbol for each in policy.statistics)]
    maxima = sorted(formula.atoms(ArmMax) | policy.logit.atoms(ArmMax), key=str)
    constants = {each: sympy.Symbol(f"max_{number}") for number, each in enumerate(maxima, 1)}

    def at(expr: sympy.Expr, arm: sympy.Symbol, depth: int = 0) -> sympy.Expr:
        other = sympy.Symbol(f"j_{depth}") if depth else _OTHER
        values = dict(constants)
        for word in words:
            values[word] = Family(word.name)[arm]
            slope = sympy.Symbol(f"d({word})/d({variable})")
            if slope in formula.free_symbols:
                values[slope] = Family(f"{word}_slope")[arm]
                values[word] += values[slope] * variable
        for each in expr.atoms(ArmSum):
            values[each] = sympy.Sum(at(each.args[0], other, depth + 1), (other, 1, K))
        return expr.xreplace(values)

    given = [Relation(K, ">=", 2), Relation(_ARM, ">=", 1), Relation(_ARM, "<=", K)]
    given += [limit for each in policy.parameters for limit in _limits(each)]
    pulled = Each(_OTHER, 1, K, Relation(Family("pulls")[_OTHER], ">=", 1))
    context = Context(tuple(given), frozenset({K, _ARM}))
    if policy.each_arm_once:
        context = context.assuming(Relation(state.t, ">=", K), pulled)
    logarithm = sympy.log(at(policy.probability, _ARM))
    return context.problem(sympy.Derivative(logarithm, variable), "==", at(formula, _ARM))


def _limits(parameter: Parameter) -> list[Relation]:
    domain, symbol = parameter.domain, parameter.symbol
    ends = [
        Relation(symbol, ">" if domain.left_open else ">=", domain.start),
        Relation(symbol, "<" if domain.right_open else "<=", domain.end),
    ]
    return [each for each in ends if each.rhs.is_finite]
