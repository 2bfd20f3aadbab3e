"""Exact numbers from Python's: 0.1 means 1/10."""

import math
from fractions import Fraction
from numbers import Integral, Real

import sympy

from bandit_theory.runtime.errors import InputError


def as_fraction(value: object) -> Fraction:
    """Return a number as the fraction that its digits spell.

    >>> as_fraction(0.1)
    Fraction(1, 10)
    """
    if isinstance(value, Fraction):
        return value
    if isinstance(value, sympy.Rational):
        return Fraction(int(value.p), int(value.q))
    if isinstance(value, Integral) and not isinstance(value, bool):
        return Fraction(int(value))
    if isinstance(value, Real) and not isinstance(value, bool) and math.isfinite(value):
        return Fraction(repr(float(value)))
    raise InputError(f"{value!r} is not a finite number; write an integer, a decimal or a fraction")


def as_formula(value: object) -> sympy.Expr:
    """Return a number or a sympy expression as an expression free of floats.

    Text is refused, because sympy would run it as Python.
    """
    if isinstance(value, sympy.Basic):
        floats = value.atoms(sympy.Float)
        return value.xreplace({each: as_formula(float(each)) for each in floats})
    fraction = as_fraction(value)
    return sympy.Rational(fraction.numerator, fraction.denominator)
