"""The checker's terms as sympy formulas, for printing and for sympy's suggestions."""

import sympy

from bandit_theory.prover.kernel.calculus import body_at, fresh
from bandit_theory.prover.kernel.sequents import Fact
from bandit_theory.prover.kernel.terms import BINDERS as BINDER_OPS
from bandit_theory.prover.kernel.terms import Term, add, split_number, summands, var
from bandit_theory.prover.kernel.translate import BINDERS, FUNCTIONS, Reader
from bandit_theory.symbolic.families import Family

_CONSTANTS = {"pi": sympy.pi, "euler_gamma": sympy.EulerGamma, "oo": sympy.oo}
_INERT = {"log": sympy.log, "max": sympy.Max, "min": sympy.Min, "exp": sympy.exp}
_INERT |= {name: kind for kind, name in FUNCTIONS.items()}
_LATEX = {">=": r"\geq", "<=": r"\leq", "==": "=", "!=": r"\neq"}


def as_sympy(term: Term) -> sympy.Expr:
    """Return a term as a formula, with no function evaluated."""
    if term.op in BINDER_OPS:
        index = fresh("t" if term.op in ("limit", "integral") else "k", term.free)
        body, symbol = as_sympy(body_at(term, var(index))), sympy.Symbol(index)
        if term.op == "limit":
            return sympy.Limit(body, symbol, sympy.oo)
        kind = next(kind for kind, op in BINDERS.items() if op == term.op)
        return kind(body, (symbol, *map(as_sympy, term.args[1:])))
    args = [as_sympy(each) for each in term.args]
    match term.op:
        case "num":
            return sympy.Rational(term.data.numerator, term.data.denominator)
        case "var":
            return sympy.Symbol(term.data)
        case "const":
            return _CONSTANTS[term.data]
        case "add":
            return sympy.Add(*args)
        case "mul":
            return sympy.Mul(sympy.Rational(term.data.numerator, term.data.denominator), *args)
        case "pow":
            return args[0] ** sympy.Rational(term.data.numerator, term.data.denominator)
        case "power":
            return sympy.Pow(*args, evaluate=False)
        case "member":
            return Family(term.data)[args[0]]
        case "call":
            return sympy.Function(term.data[0] + "'" * term.data[1])(*args)
        case "if":
            test = sympy.Rel(args[0], 0, term.data, evaluate=False)
            return sympy.Piecewise((args[1], test), (args[2], True), evaluate=False)
    return sympy.E if term.op == "exp" and args[0] == 1 else _INERT[term.op](*args, evaluate=False)


def from_sympy(formula: sympy.Expr) -> Term:
    return Reader(formula.free_symbols, ()).term(formula)


def _sides(fact: Fact) -> tuple[sympy.Expr, str, sympy.Expr]:
    """Return a fact with what is subtracted moved across, and a lone number on the right."""
    right = -add(each for each in summands(fact.term) if split_number(each)[0] < 0)
    left = fact.term + right
    if left.op == "num" and right.op != "num":
        return as_sympy(right), fact.op.replace(">", "<"), as_sympy(left)
    if right.op == "num" and left.op == "add":
        shift = add(each for each in left.args if each.op == "num")
        left, right = left - shift, right - shift
    return as_sympy(left), fact.op, as_sympy(right)


def as_relation(fact: Fact) -> str:
    """Return a fact as text.

    >>> as_relation(Fact(1 - var("x"), ">"))
    'x < 1'
    """
    if fact.op in ("integer", "finite"):
        return f"{as_sympy(fact.term)} to be {'an integer' if fact.op == 'integer' else 'finite'}"
    return "{} {} {}".format(*_sides(fact))


def as_latex(fact: Fact) -> str:
    if fact.op in ("integer", "finite"):
        return rf"{sympy.latex(as_sympy(fact.term))} \in \mathbb{{{'Z' if fact.op == 'integer' else 'R'}}}"
    left, op, right = _sides(fact)
    return f"{sympy.latex(left)} {_LATEX.get(op, op)} {sympy.latex(right)}"
