"""What sympy's functions, constants and relations mean on rationals and balls."""

from collections.abc import Callable, Mapping

import sympy
from flint import arb

from bandit_theory.evaluate.point import arithmetic as real
from bandit_theory.evaluate.point.arithmetic import ONE, ZERO, Number
from bandit_theory.formula.functions import Phi, kl


def _entire(name: str, at_zero: Number) -> Callable[[Number], Number]:
    return lambda x: at_zero if x == 0 else getattr(arb(x), name)()


FUNCTIONS: Mapping[type, Callable[..., Number]] = {
    sympy.exp: real.exp,
    sympy.Abs: abs,
    sympy.Max: lambda *values: real.largest(values),
    sympy.Min: lambda *values: real.smallest(values),
    Phi: real.normal_distribution,
    kl: real.divergence,
    sympy.factorial: lambda x: real.gamma(x + 1),
    sympy.gamma: real.gamma,
    sympy.loggamma: real.log_gamma,
    sympy.binomial: real.binomial,
    sympy.tan: real.tangent,
    sympy.atanh: real.inverse_tanh,
    sympy.erf: _entire("erf", ZERO),
    sympy.erfc: _entire("erfc", ONE),
    sympy.sin: _entire("sin", ZERO),
    sympy.cos: _entire("cos", ONE),
    sympy.atan: _entire("atan", ZERO),
    sympy.sinh: _entire("sinh", ZERO),
    sympy.cosh: _entire("cosh", ONE),
    sympy.tanh: _entire("tanh", ZERO),
}
OF_ONE_ARGUMENT = {
    sympy.harmonic: real.harmonic,
    sympy.LambertW: real.lambert,
    sympy.zeta: real.zeta,
}
CONSTANTS: Mapping[sympy.Expr, Callable[[], Number]] = {
    sympy.pi: arb.pi,
    sympy.E: arb.const_e,
    sympy.EulerGamma: arb.const_euler,
    sympy.oo: arb.pos_inf,
    -sympy.oo: arb.neg_inf,
}


def compare(left: Number, op: str, right: Number) -> bool | None:
    """Return whether a relation between two numbers holds, or None if the balls cannot tell."""
    if type(left) is not type(right):
        left, right = arb(left), arb(right)
    if op in (">", ">="):
        left, right = right, left
    if op in ("<", ">"):
        holds, fails = left < right, left >= right
    elif op in ("<=", ">="):
        holds, fails = left <= right, left > right
    else:
        holds, fails = left == right, left != right
        if op == "!=":
            holds, fails = fails, holds
    return True if holds else False if fails else None
