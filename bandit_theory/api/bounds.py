"""Reads a policy and a bound on its regret as a claim."""

from collections.abc import Sequence
from typing import Any

import sympy

from bandit_theory.claims.claim import Claim
from bandit_theory.claims.hypotheses import as_hypotheses, bernoulli_bandit
from bandit_theory.formula.conditions import Condition, free_symbols
from bandit_theory.formula.numbers import as_formula
from bandit_theory.formula.parse import parse_chain, parse_formula
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.substitute import substitute
from bandit_theory.model.instances import Bandit
from bandit_theory.model.notation import K, SumOverGaps, best_mean, gap, min_gap
from bandit_theory.model.policies import Policy
from bandit_theory.model.quantities import Regret
from bandit_theory.model.spelling import parse_policy
from bandit_theory.runtime.errors import InputError, unknown_name

_HORIZON = sympy.Symbol("n")
_WORDS = {"n": _HORIZON, "K": K, "gap": gap, "min_gap": min_gap, "best_mean": best_mean}
_FUNCTIONS = {"sum_over_gaps": lambda term: SumOverGaps(_with_words(term))}


def regret_bound(policy: Policy | str, bound: sympy.Expr | str, given: Sequence[Any]) -> Claim:
    """Return the claim that ``testing.assert_regret_bound`` checks."""
    policy = parse_policy(policy) if isinstance(policy, str) else policy
    if isinstance(bound, str):
        bound = _with_words(parse_formula(bound, functions=_FUNCTIONS))
    hypotheses = as_hypotheses([_read(each) if isinstance(each, str) else each for each in given])
    relation = Relation(Regret(policy, _HORIZON), "<=", bound)
    known = {_HORIZON, K, min_gap, best_mean, *policy.free_symbols}
    known |= free_symbols(each for each in hypotheses if isinstance(each, Condition))
    for stray in sorted(map(str, as_formula(bound).free_symbols - known)):
        if stray == str(gap.index):
            raise InputError("a bound uses gap outside a sum; write sum_over_gaps(...) around it")
        raise unknown_name("variable of a bound", stray, _WORDS)
    bandit = [] if any(isinstance(each, Bandit) for each in hypotheses) else [bernoulli_bandit]
    setting = [bandit, _HORIZON >= K, hypotheses]
    return Claim("regret-bound", title=f"Regret of {policy}", given=setting, states=relation)


def _with_words(formula: sympy.Expr) -> sympy.Expr:
    return substitute(formula, {sympy.Symbol(word): value for word, value in _WORDS.items()})


def _read(text: str) -> list[Relation]:
    links = parse_chain(text, functions=_FUNCTIONS)
    return [Relation(_with_words(each.lhs), each.op, _with_words(each.rhs)) for each in links]
