"""Guesses at antiderivatives and at the closed forms of sums. The checker tests each."""

import math
from fractions import Fraction

import sympy

from bandit_theory.kernel.arithmetic.calculus import derivative, expand, fresh, replace
from bandit_theory.kernel.arithmetic.knowledge import Knowledge
from bandit_theory.kernel.arithmetic.polynomials import factored
from bandit_theory.kernel.arithmetic.simplify import separated, simplify
from bandit_theory.kernel.arithmetic.subgoals import Fact
from bandit_theory.kernel.arithmetic.terms import (
    ONE,
    PI,
    ZERO,
    Rejected,
    Term,
    add,
    exp,
    factors,
    function,
    log,
    split_power,
    subterms,
    summands,
    var,
)
from bandit_theory.kernel.translate import Reader
from bandit_theory.prove.tactics.shapes import atoms, coefficients, tidy

HALF = Fraction(1, 2)


def antiderivative(term: Term, x: Term, known: Knowledge, parts: int = 4) -> Term | None:
    """Return a primitive found by substitution, or by parts so many times over."""
    whole = _by_substitution(term, x, known)
    if whole is not None:
        return whole
    powers = [power for each in atoms(term, "exp") for power in atoms(each, "pow")]
    order = math.lcm(*(each.data.denominator for each in powers if each.args[0] == x))
    if order > 1:
        # With x = u**order, the root under an exponential is gone.
        u = var(fresh("u", term.free | known.context.names))
        positive = known.given(Fact(u, ">"))
        changed = simplify(replace(term, {x: u**order}) * order * u ** (order - 1), positive)
        inner = antiderivative(changed, u, positive, parts + order)
        return inner and replace(inner, {u: x ** Fraction(1, order)})
    found = []
    for each in summands(expand(term)):
        one = (
            _by_substitution(each, x, known)
            or _by_parts(each, x, known, parts)
            or _by_fractions(each, x, known)
        )
        if one is None:
            return None
        found.append(one)
    return add(found)


def _by_substitution(term: Term, x: Term, known: Knowledge) -> Term | None:
    """Try each function of a part of the term, whose derivative might be a multiple of the term."""
    if x.data not in term.free:
        return term * x
    guesses = [term * x]
    for each in factors(factored(term)) + factors(term):
        base, _ = split_power(each)
        if x.data in each.free:
            positive = base if base.op == "exp" or not known.shows(Fact(-base)) else -base
            guesses += [each, each * base, log(positive), log(positive) ** 2]
    for each in atoms(term, "exp"):
        guesses.append(each)
        quadratic = coefficients(each.args[0], x)
        if quadratic and max(quadratic) == 2:
            width = (-2 * quadratic[2]) ** HALF
            guesses.append(function("Phi", width * x - quadratic.get(1, ZERO) / width))
        guesses += [exp(part) for part in summands(each.args[0]) if x.data in part.free]
    guesses += [term * each for each in subterms(term) if each.op in ("add", "log")]
    guesses += [term * x * each for each in atoms(term, "log")]
    for guess in dict.fromkeys(guesses):
        try:
            ratio = factored(simplify(term / derivative(guess, x.data), known))
        except Rejected:
            continue
        if x.data not in ratio.free:
            return guess * ratio
    return None


def _by_parts(term: Term, x: Term, known: Knowledge, parts: int) -> Term | None:
    options = [(each, *split_power(each)) for each in factors(term) if x.data in each.free]
    lowered = [each for each, base, k in options if base.op in ("log", "Phi") and k > 0]
    if atoms(term, "exp") and not lowered:
        powers = [k for _, base, k in options if base == x]
        lowered = [x ** (k - j) for k in powers for j in (0, 1) if k.denominator == 1 and k > j]
    for factor in lowered if parts else ():
        inner = _by_substitution(term / factor, x, known)
        rest = inner and antiderivative(inner * derivative(factor, x.data), x, known, parts - 1)
        if inner and rest:
            return inner * factor - rest
    return None


def as_sympy(term: Term) -> sympy.Expr:
    """Return a term of arithmetic, exp and log as a formula."""
    if term.op == "var":
        return sympy.Symbol(term.data)
    if term == PI:
        return sympy.pi
    args = [as_sympy(each) for each in term.args]
    if kind := {"add": sympy.Add, "exp": sympy.exp, "log": sympy.log}.get(term.op):
        return kind(*args)
    if term.op not in ("num", "mul", "pow"):
        raise Rejected(f"{term.op} is not written as a formula")
    number = sympy.Rational(*term.data.as_integer_ratio())
    return args[0] ** number if term.op == "pow" else sympy.Mul(number, *args)


def _from_sympy(formula: sympy.Expr) -> Term:
    return Reader(formula.free_symbols, ()).term(formula)


def _is_rational(term: Term) -> bool:
    return term.size < 40 and all(
        each.op in ("num", "var", "add", "mul") or (each.op == "pow" and each.data.denominator == 1)
        for each in subterms(term)
    )


def _by_fractions(term: Term, x: Term, known: Knowledge) -> Term | None:
    constant, varying = separated(term, x.data)
    if not _is_rational(varying) or len(varying.free) > 3:
        return None
    pieces = summands(_from_sympy(sympy.apart(as_sympy(varying), as_sympy(x))))
    found = [_by_substitution(each, x, known) for each in pieces]
    return None if None in found else constant * add(each for each in found if each)


def antidifference(term: Term, t: Term) -> Term | None:
    """Return an F with F(t + 1) - F(t) equal to the term."""
    found = [_geometric(each, t) for each in summands(expand(term))]
    if None not in found:
        return add(each for each in found if each)
    for part in summands(term):
        for guess in (-part, replace(part, {t: t - 1}), -part - replace(part, {t: t + 1})):
            if factored(replace(guess, {t: t + 1}) - guess - term) == ZERO:
                return guess
    constant, varying = separated(factored(term), t.data)
    if not _is_rational(varying) or len(varying.free) > 2:
        return None
    from sympy.concrete.gosper import gosper_term

    ratio = gosper_term(as_sympy(varying), as_sympy(t))
    return None if ratio is None else constant * tidy(_from_sympy(ratio) * varying)


def _geometric(term: Term, t: Term) -> Term | None:
    """Sum a polynomial times a geometric sequence, by matching coefficients from the top."""
    growth = next((each for each in factors(term) if each.op == "exp"), ONE)
    ratio = exp(expand(replace(log(growth), {t: t + 1}) - log(growth)))
    left, answer = term / growth, ZERO
    for _ in range(8):
        polynomial = coefficients(left, t)
        if polynomial is None or any(t.data in c.free for c in (ratio, *polynomial.values())):
            return None
        if not polynomial:
            return answer * growth
        degree = max(polynomial)
        lead = t ** (degree + 1) / (degree + 1) if ratio == ONE else t**degree / (ratio - 1)
        guess = polynomial[degree] * lead
        left, answer = left - ratio * replace(guess, {t: t + 1}) + guess, answer + guess
    return None
