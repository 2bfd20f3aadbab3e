"""The best δ for UCB-poly(δ) when the length N of experimentation is imposed (Section 8)."""

import sympy
from sympy import log

from bandit_theory.claims.findings import Effort, Verdict
from bandit_theory.formula.numbers import as_formula
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.papers.committing.formulas import best_exploration
from bandit_theory.runtime.errors import InputError


def optimal_delta(
    N: sympy.Expr, T: sympy.Expr, C1: sympy.Expr = 1, C2: sympy.Expr = 1, C3: sympy.Expr = 1
) -> sympy.Expr:
    """Return the δ in [0, 1] that minimises Theorem 7's F at this N.

    This is (10), with the projection made before the logarithm so that it is always defined.

    Parameters
    ----------
    N, T
        The length of experimentation and the horizon, with 1 < N < T. Numbers or formulas.
    C1, C2, C3
        The positive constants of F.

    Examples
    --------
    >>> round(float(optimal_delta(1000, 10**9)), 4)
    0.4388
    """
    N, T, C1, C2, C3 = map(as_formula, (N, T, C1, C2, C3))
    margins = {"N > 1": N - 1, "T > N": T - N, "C1 > 0": C1, "C2 > 0": C2, "C3 > 0": C3}
    for need, margin in margins.items():
        if margin.is_positive is False:
            values = f"N={N}, T={T}, C1={C1}, C2={C2}, C3={C3}"
            raise InputError(f"the optimal delta needs {need}, which fails at {values}")
    return log(best_exploration(N, T, C1, C2, C3)) / log(N)


def limiting_delta(T: sympy.Expr, N: sympy.Symbol) -> sympy.Expr:
    """Return δ*, the limit of the optimal δ as N grows, once the prover has proved it.

    It does not depend on the constants of F. F at δ* itself can be far above its minimum, so
    use ``optimal_delta`` to run a policy.

    Parameters
    ----------
    T
        The horizon, as a formula in N alone.
    N
        Its variable.

    Examples
    --------
    >>> N = sympy.Symbol("N")
    >>> limiting_delta(sympy.exp(sympy.sqrt(N)), N), limiting_delta(N**2, N)
    (1/2, 0)
    """
    # The prover is slow to import, and the paper's other formulas do not need it.
    from bandit_theory.logic.sequents import Problem
    from bandit_theory.verdicts.decide import prove

    T = as_formula(T)
    if T.free_symbols != {N}:
        raise InputError(f"T = {T} must be a formula in {N} alone; put in numbers for the rest")

    def proved(relation: Relation) -> bool:
        return prove(Problem(relation), Effort.STANDARD).verdict is Verdict.PROVED

    # Max(e, ·) takes the place of the projection on 0, and keeps both logarithms defined.
    growth = log(log(sympy.Max(sympy.E, T - N, evaluate=False))) / log(N)
    if not proved(Relation(sympy.Limit(sympy.Min(T - N, 1, evaluate=False), N, sympy.oo), ">", 0)):
        raise InputError(f"T = {T} was not shown to stay above {N}; a horizon must exceed {N}")
    guess = _suggested_limit(log(log(sympy.E + T - N)) / log(N), N)
    capped = sympy.Limit(sympy.Min(1, growth, evaluate=False), N, sympy.oo)
    if guess is None or not proved(equal(capped, guess)):
        raise InputError(f"no limit of delta was proved for T = {T}; use optimal_delta at your N")
    return guess


def _suggested_limit(growth: sympy.Expr, N: sympy.Symbol) -> sympy.Expr | None:
    """Return sympy's value of the limit, capped at 1. It is only a candidate for a proof."""
    try:
        value = sympy.limit(growth, N, sympy.oo)
    except (NotImplementedError, sympy.PoleError):
        return None
    return sympy.Min(1, value) if value.is_comparable else None
