"""Values of terms in Arb. A ball that is not finite says nothing, not even "undefined"."""

import math
from collections.abc import Mapping
from fractions import Fraction

from flint import arb, fmpq

from bandit_theory.prover.kernel.terms import BINDERS, Term, var

MOST_TERMS = 20_000
UNKNOWN = arb("nan")


def as_ball(number: Fraction | int) -> arb:
    return arb(fmpq(number.numerator, number.denominator))


def as_fraction(point: arb) -> Fraction:
    """Return the value of a ball with no radius."""
    mantissa, exponent = point.man_exp()
    return int(mantissa) * Fraction(2) ** int(exponent)


def ball(term: Term, values: Mapping[Term, arb], terms: int = MOST_TERMS) -> arb:
    """Return a ball around all values of a term, at the current precision.

    It is finite only if the term is defined all over the given balls. Sums may have so many terms.
    """
    known = dict(values)

    def value(each: Term) -> arb:
        found = known.get(each)
        if found is None:
            if each.op in BINDERS:
                found = _loop(each, [value(end) for end in each.args[1:]], values, terms)
            elif each.op == "if":
                holds = compares(value(each.args[0]), each.data)
                found = UNKNOWN if holds is None else value(each.args[1 if holds else 2])
            else:
                found = apply(each, [value(part) for part in each.args])
            known[each] = found
        return found

    return value(term)


def compares(value: arb, op: str) -> bool | None:
    """Return whether all of a ball stands so to zero, or none of it does; else None."""
    if not value.is_finite():
        return None
    if op in ("==", "!="):
        return op == "==" if value == 0 else op == "!=" if value != 0 else None
    if op == ">":
        return True if value > 0 else False if value <= 0 else None
    if op == ">=":
        return True if value >= 0 else False if value < 0 else None
    return None


def _loop(term: Term, ends: list[arb], values: Mapping[Term, arb], terms: int) -> arb:
    if term.op not in ("sum", "product") or not all(end.is_integer() for end in ends):
        return UNKNOWN
    if not all(abs(end) < 2**62 for end in ends):
        return UNKNOWN
    first, last = (int(as_fraction(end)) for end in ends)
    if last - first >= terms:
        return UNKNOWN
    inner = terms // max(last - first + 1, 1)
    index = var(term.data)
    parts = [ball(term.args[0], {**values, index: arb(at)}, inner) for at in range(first, last + 1)]
    return arb(sum(parts) if term.op == "sum" else math.prod(parts))  # type: ignore[arg-type]


def _whole_power(base: arb, exponent: int) -> arb:
    # Arb's own power of a ball that holds zero is nan.
    if exponent < 0:
        return 1 / _whole_power(base, -exponent)
    if base != 0:
        return base**exponent
    size = base.abs_upper() ** exponent
    return size.union(-size if exponent % 2 else arb(0)) if exponent else arb(1)


def _power(base: arb, exponent: arb) -> arb:
    if exponent.is_integer() and abs(exponent) < 2**62:
        return _whole_power(base, int(as_fraction(exponent)))
    return base if base == 0 and exponent > 0 else (exponent * base.log()).exp()


def _entropy(p: arb, q: arb) -> arb:
    return p if p == 0 and q > 0 else p * (p.log() - q.log())


def apply(term: Term, args: list[arb]) -> arb:
    """Return a ball around the term's function of these balls."""
    if not all(each.is_finite() for each in args):
        return UNKNOWN
    match term.op:
        case "num":
            return as_ball(term.data)
        case "add":
            return sum(args[1:], args[0])
        case "mul":
            return math.prod(args, start=as_ball(term.data))  # type: ignore[call-overload,no-any-return]
        case "pow":
            return _power(args[0], as_ball(term.data))
        case "power":
            return _power(args[0], args[1])
        case "exp":
            return args[0].exp()
        case "log":
            return args[0].log()
        case "Phi":
            return (-args[0] / arb(2).sqrt()).erfc() / 2
        case "kl":
            return _entropy(args[0], args[1]) + _entropy(1 - args[0], 1 - args[1])
        case "abs":
            return abs(args[0])
        case "max":
            return args[0].max(args[1])
        case "min":
            return args[0].min(args[1])
        case "floor":
            return args[0].floor()
        case "ceil":
            return args[0].ceil()
        case "factorial" if args[0].is_integer() and args[0] >= 0:
            return (args[0] + 1).gamma()
        case "binomial" if args[0].is_integer() and args[1].is_integer() and args[0] >= 0:
            top, bottom = args
            return (top + 1).gamma() * (bottom + 1).rgamma() * (top - bottom + 1).rgamma()
        case "const" if term.data != "oo":
            return arb.pi() if term.data == "pi" else arb.const_euler()
    return UNKNOWN
