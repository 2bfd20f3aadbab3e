"""Lets sympy suggest an answer. Nothing from here is trusted until the prover has checked it."""

from collections.abc import Callable
from typing import Any

import sympy

from bandit_theory.formula.families import Member
from bandit_theory.formula.functions import Phi, kl
from bandit_theory.formula.relations import Relation
from bandit_theory.workbench.inputs import Context

_ELEMENTARY = (sympy.exp, sympy.log, sympy.floor, sympy.ceiling, sympy.Abs, Phi, kl)
_UNEVALUATED = (sympy.Sum, sympy.Integral, sympy.Limit, sympy.Order, sympy.AccumBounds)


def in_signs(
    formula: sympy.Expr, context: Context, suggest: Callable[..., Any], **known: Any
) -> Any:
    """Apply a function of sympy's, after telling it which variables the hypotheses keep positive.

    Keyword arguments are symbols that ``suggest`` receives by that name, translated likewise.
    """
    members = {each for each in formula.atoms(Member) if each.free_symbols <= formula.free_symbols}
    forth = {}
    for name in sorted(formula.free_symbols | members, key=str):
        sign = "positive" if context.proves(Relation(name, ">", 0)) else "real"
        forth[name] = sympy.Dummy(str(name), **{sign: True})
    arguments = {key: forth.get(value, value) for key, value in known.items()}
    result = suggest(formula.xreplace(forth), **arguments)
    back = {new: old for old, new in forth.items()}
    return (
        [each.xreplace(back) for each in result] if type(result) is list else result.xreplace(back)
    )


def is_elementary(formula: sympy.Expr) -> bool:
    """Whether a formula is finite, real and in functions that the prover knows."""
    return not formula.has(
        *_UNEVALUATED, sympy.oo, -sympy.oo, sympy.zoo, sympy.nan, sympy.I
    ) and all(isinstance(each, _ELEMENTARY) for each in formula.atoms(sympy.Function))
