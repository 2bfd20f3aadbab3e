"""Theorem 7 (Section 8): the best δ when the length of experimentation is imposed."""

import sympy
from sympy import Derivative, Limit, Rational, exp, log, oo, sqrt

from bandit_theory.claims.claim import Argument, Claim, Erratum, Step
from bandit_theory.claims.statements import ForAny
from bandit_theory.papers.committing.formulas import best_exploration, projected, trade_off
from bandit_theory.papers.committing.notation import C1, C2, C3, N, T, delta
from bandit_theory.symbolic.relations import equal

y = sympy.Symbol("y")
constants = [C1 > 0, C2 > 0, C3 > 0]
exponent = [delta >= 0, delta <= 1]
at_finite_N = [N > 1, T > N]


def F(delta: sympy.Expr) -> sympy.Expr:
    return trade_off(N**delta, N, T, C1, C2, C3)


growth = log(log(T - N)) / log(N)
delta_star = projected(Limit(growth, N, oo), 0, 1)
half = Rational(1, 2)
slow_decay = {T: N + exp(sqrt(N)), C1: 1, C2: 1, C3: half}

diverges = Argument(
    shows="refuted",
    text="Take T = N + e^√N, C₁ = C₂ = 1 and C₃ = 1/2. Then δ* = 1/2, but T·F_½ is about "
    "e^(√N/2) and T·F_1 is about N, so their ratio grows without bound.",
    steps=[
        Step("delta-star", equal(Limit(growth.xreplace(slow_decay), N, oo), half)),
        Step("ratio", equal(Limit((F(1) / F(half)).xreplace(slow_decay), N, oo), 0)),
    ],
    cites=(),
)

y_star = best_exploration(N, T, C1, C2, C3)

theorem_7 = Claim(
    "committing/theorem-7",
    title="The best δ in the limit",
    given=[constants, exponent],
    states=ForAny(
        Limit(F(delta_star) / F(delta), N, oo) <= 1,
        name=T,
        what="continuous function of N for which the limit in δ* exists",
        examples=[N + exp(sqrt(N))],
    ),
    errata=[
        Erratum(
            kind="false",
            printed="The minimiser δ*_N tends to δ*, but F is too steep in δ for F at δ* to stay "
            "near its minimum.",
            repair="Use δ*_N, which minimises F at each N.",
            survives=False,
            witness=diverges,
        )
    ],
    repaired=Claim(
        "committing/theorem-7-repaired",
        title="The best δ at each N",
        given=[constants, at_finite_N, y >= 1, y <= N],
        states=trade_off(y_star, N, T, C1, C2, C3) <= trade_off(y, N, T, C1, C2, C3),
        proof=[Step("convex", Derivative(trade_off(y, N, T, C1, C2, C3), y, 2) > 0)],
    ),
    note="The paper has a limit superior. In each example the limit exists.",
)
