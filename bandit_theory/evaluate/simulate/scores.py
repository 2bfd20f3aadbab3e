"""The score function of a softmax policy, by differentiating its formula."""

from collections.abc import Mapping

import sympy

from bandit_theory.formula.functions import Indicator
from bandit_theory.model import state
from bandit_theory.model.notation import K
from bandit_theory.model.policies import SoftmaxPolicy, Statistic
from bandit_theory.model.state import ArmMax, ArmSum
from bandit_theory.runtime.errors import InputError

softmax = sympy.Symbol("softmax()")
"""An arm's share of the softmax, before it is mixed with the uniform law."""


def score_symbol(parameter: sympy.Symbol) -> sympy.Symbol:
    """Return the symbol that stands for the score of the pull in a statistic's increment."""
    return sympy.Symbol(f"score({parameter})")


def full_score(
    policy: SoftmaxPolicy, parameter: sympy.Symbol
) -> tuple[sympy.Expr, tuple[Statistic, ...]]:
    """Return the derivative of log(chance) for a fixed history, and the statistics that it needs.

    A statistic may depend on the parameter, as an importance-weighted total does through the
    past chances. Its derivative is then one more statistic.
    """
    rates = {parameter: sympy.S.One, state.chance: state.chance * score_symbol(parameter)}
    moving: list[Statistic] = []
    while found := [
        each
        for each in policy.statistics
        if each not in moving and each.increment.free_symbols & rates.keys()
    ]:
        moving += found
        rates |= {each.symbol: sympy.Symbol(f"d({each.symbol})/d({parameter})") for each in found}
    derivatives = tuple(
        Statistic(rates[each.symbol], _differentiate(each.increment, rates)) for each in moving
    )
    logit_rate, share = _differentiate(policy.logit, rates), policy.uniform_share
    centred = logit_rate - ArmSum(softmax * logit_rate)
    if share == 0:
        return centred, derivatives
    change = (1 - share) * softmax * centred + _differentiate(share, rates) * (1 / K - softmax)
    return change / state.chance, derivatives


def _differentiate(formula: sympy.Expr, rates: Mapping[sympy.Symbol, sympy.Expr]) -> sympy.Expr:
    """Apply the chain rule, given the derivative of each symbol that has one."""
    if not formula.free_symbols & rates.keys():
        return sympy.S.Zero
    if formula in rates:
        return rates[formula]
    if isinstance(formula, ArmSum):
        return ArmSum(_differentiate(formula.args[0], rates))
    if isinstance(formula, ArmMax):
        attains = Indicator(sympy.Ge(formula.args[0], formula, evaluate=False))
        return ArmSum(attains * _differentiate(formula.args[0], rates)) / ArmSum(attains)
    if isinstance(formula, sympy.Piecewise):
        return sympy.Piecewise(*((_differentiate(e, rates), c) for e, c in formula.args))
    derivative = sympy.S.Zero
    for position, part in enumerate(formula.args):
        if not part.free_symbols & rates.keys():
            continue
        stand_in, parts = sympy.Dummy(real=True), list(formula.args)
        parts[position] = stand_in
        is_smooth = isinstance(part, sympy.Expr)
        if not is_smooth or (partial := formula.func(*parts).diff(stand_in)).has(sympy.Derivative):
            raise InputError(f"{formula} has no derivative in the parameter; use a smooth formula")
        derivative += partial.xreplace({stand_in: part}) * _differentiate(part, rates)
    return derivative
