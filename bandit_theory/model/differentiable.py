"""The two hypotheses of a policy gradient, and the policies and baselines that meet them."""

from typing import Any

import sympy

from bandit_theory.formula.substitute import Compound
from bandit_theory.model import events, state
from bandit_theory.model.policies import SoftmaxPolicy

smooth_policy = "policy whose probabilities are positive, and smooth in its parameters"
"""A ``what`` for ``ForAny`` that the kernel reads. Pulls that a policy must make do not count."""
past_baseline = "baseline that sees only the earlier arms and the table of rewards"
"""Likewise."""


def is_smooth(policy: Any) -> bool:
    """Whether a policy is a softmax that is smooth, by its form, wherever it is defined."""
    if not isinstance(policy, SoftmaxPolicy):
        return False
    moving = {*policy.values, state.chance, *(each.symbol for each in policy.statistics)}

    def smooth(node: sympy.Basic) -> bool:
        if node.is_Symbol or node.free_symbols.isdisjoint(moving):
            return not isinstance(node, state.BetaDraw)
        is_power = isinstance(node, sympy.Pow) and node.exp.is_Integer
        is_plain = isinstance(node, sympy.Add | sympy.Mul | sympy.exp | sympy.log | state.ArmSum)
        return (is_power or is_plain) and all(map(smooth, node.args))

    formulas = policy.logit, policy.uniform_share, *(x.increment for x in policy.statistics)
    return all(smooth(each) and not each.has(state.BetaDraw) for each in formulas)


def is_past(baseline: Any) -> bool:
    """Whether a baseline, by its form, does not see the arm of its own round or a later one."""
    if isinstance(baseline, str):
        return baseline in ("none", "opt", "self")
    if not isinstance(baseline, sympy.Expr) or baseline.is_Symbol:
        return False
    past = (events.Round, events.Pulls, events.Mean, events.TopMean, events.Chance)
    words = baseline.atoms(events.Observable, Compound)
    return all(isinstance(each, (*past, events.RewardToGo)) for each in words)


FORMAL = {smooth_policy: is_smooth, past_baseline: is_past}
