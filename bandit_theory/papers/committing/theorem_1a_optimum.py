"""The proof of Theorem 1, from F₀ to (2) and its consequences: the best length N*.

As in the paper, N and T are real here. A = (1 − γ)θ*, c₂ = Δ/2 and c₃ = ξ enter only as positive
numbers.
"""

import sympy
from sympy import Derivative, exp, log

from bandit_theory.claims.claim import Step
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.logic.hints import Have, Substitute

N, N_star, M, x, T, A, c2, c3 = sympy.symbols("N_real N_star M x T_real A c_2 c_3")
positive = [A > 0, c2 > 0, c3 > 0]
any_N = [positive, N >= 0, N <= T]


def F0(N: sympy.Expr) -> sympy.Expr:
    return A * N + (T - N) * c2 * exp(-c3 * N)


def slope(N: sympy.Expr) -> sympy.Expr:
    return A - c2 * exp(-c3 * N) * (1 + c3 * (T - N))


def least_N(logarithm: sympy.Expr) -> sympy.Expr:
    return (log(T) + logarithm) / c3


def least_F0(logarithm: sympy.Expr) -> sympy.Expr:
    return A * (log(T) / c3 + logarithm / c3 + 1 / c3 - 2 / (c3**2 * T))


first_term = A / (c2 * c3) * exp(c3 * N_star)
horizon = first_term + N_star - 1 / c3
"""The left side of (2), which equals T."""
large_T = 4 * c2 / (A * c3) <= T
"""Large enough for the first term of (2) to dominate: otherwise T < 2N* < 4c₂/(A·c₃)."""
dominated = Relation(T, "<=", 2 * first_term)
in_range = [positive, T > 0, dominated]
offset = log(c2 * c3 / (2 * A))
at_optimum = A * (N_star + 1 / c3 - c2 / (c3 * A) * exp(-c3 * N_star))

tangent = Have(exp(-c3 * N) >= exp(-c3 * N_star) * (1 - c3 * (N - N_star)))

steps = [
    Step("convex", Derivative(F0(N), N, 2) >= 0, given=any_N, note="From here on, A = (1 − γ)θ*."),
    Step("slope", equal(Derivative(F0(N), N), slope(N)), given=any_N),
    Step(
        "eq-2",
        equal(horizon - T, slope(N_star) * exp(c3 * N_star) / (c2 * c3)),
        given=positive,
        uses=["slope"],
        note="So (2) holds just where the slope is 0.",
    ),
    Step(
        "grows",
        horizon < horizon.xreplace({N_star: M}),
        given=[positive, N_star < M],
        uses=["eq-2"],
        note="By (2), T stays bounded while N* does. So N* grows without bound.",
    ),
    Step(
        "dominates",
        horizon <= 2 * first_term,
        given=[positive, N_star >= 2 * c2 / (A * c3)],
        uses=["grows"],
        hints=[Have(exp(c3 * N_star) >= (c3 * N_star) ** 2 / 2), Substitute(x, exp(c3 * N_star))],
    ),
    Step("length", N_star >= least_N(-offset), given=in_range, uses=["dominates"]),
    Step(
        "minimum.1",
        (F0(N) - F0(N_star)).xreplace({T: horizon}) >= 0,
        given=[positive, N >= 0, horizon >= N],
        uses=["convex", "eq-2"],
        hints=[tangent],
        note="With T taken from (2).",
    ),
    Step(
        "minimum.2",
        equal(F0(N_star).xreplace({T: horizon}), at_optimum),
        given=positive,
        uses=["eq-2"],
    ),
    Step("minimum.3", at_optimum >= least_F0(-offset), given=in_range, uses=["length"]),
]

mended = [
    Step("length", N_star >= least_N(offset), given=in_range),
    Step("minimum.3", at_optimum >= least_F0(offset), given=in_range, uses=["length"]),
]
