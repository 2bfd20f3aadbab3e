"""Tactics that close a goal by algebra, or give it a better form."""

from collections.abc import Iterator
from fractions import Fraction

from bandit_theory.kernel.arithmetic.calculus import expand
from bandit_theory.kernel.arithmetic.knowledge import Knowledge, knowledge
from bandit_theory.kernel.arithmetic.polynomials import factored, factorisation, is_zero
from bandit_theory.kernel.arithmetic.simplify import simplify
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import ONE, Term, add, split_number, subterms, summands
from bandit_theory.kernel.rules.algebra import (
    Algebra,
    Cases,
    Divide,
    Immediate,
    Increasing,
    Simplify,
)
from bandit_theory.prove.tactics.plans import Move, Plan, move
from bandit_theory.prove.tactics.samples import samples, signs
from bandit_theory.prove.tactics.shapes import (
    ALGEBRAIC,
    atoms,
    is_algebraic,
    linear,
    signed_parts,
    stripped,
    tidy,
)


def normalise(subgoal: Subgoal) -> Iterator[Move]:
    if Simplify(False).premises(subgoal).main[0] != subgoal:
        yield move(Simplify(False), cost=0, final=True)


def identity(subgoal: Subgoal) -> Iterator[Move]:
    if subgoal.goal.op in ("==", ">=") and is_zero(simplify(subgoal.goal.term, knowledge(subgoal))):
        yield move(Simplify(True), Immediate(), cost=0)


def spell_out(subgoal: Subgoal) -> Iterator[Move]:
    if simplify(subgoal.goal.term, knowledge(subgoal)) != subgoal.goal.term:
        yield move(Simplify(True), cost=0, final=True)


def _weight(term: Term) -> tuple[int, int]:
    """Return how many variables a term has, and how many functions of them."""
    return len(term.free), sum(each.op not in ALGEBRAIC for each in subterms(term) if each.free)


def strip(subgoal: Subgoal) -> Iterator[Move]:
    """Divide by the factors whose sign is plain, where that removes a variable or a function."""
    goal = subgoal.goal
    factor, rest = stripped(goal.term, knowledge(subgoal), goal.op)
    if rest == ONE and len(factorisation(factor)[1]) == 1:
        yield move(Algebra(1), cost=0)
    elif _weight(rest) < _weight(goal.term) or (is_algebraic(rest) and factor.op != "num"):
        yield move(Divide(factor, rest), cost=0, final=True)


def _collected(term: Term) -> Term:
    """Return the term as a sum over its products of functions, with tidy coefficients."""
    groups: dict[Term, list[Term]] = {}
    for each in summands(expand(term)):
        key = ONE
        for factor in each.args if each.op == "mul" else (each,):
            key = key if is_algebraic(factor) else key * factor
        groups.setdefault(key, []).append(each / key)
    return add(key * tidy(add(parts)) for key, parts in groups.items())


def reshape(subgoal: Subgoal) -> Iterator[Move]:
    """Put the goal in a form in which a derivative, or z3, gets rid of a function."""
    goal, known = subgoal.goal, knowledge(subgoal)
    if is_algebraic(goal.term):
        return
    outer = _outer(goal.term)
    yield from _logarithms(subgoal, outer)
    for atom in [each for each in outer[::-1] if each.op in ("Phi", "log")][:4]:
        pair = linear(goal.term, atom)
        if pair and pair[0].free & atom.free:
            yield from _divided(subgoal, pair[0], known)
    yield from _exponentiated(subgoal)
    factor, rest = stripped(goal.term, known, goal.op)
    if factor.free:
        # Derivatives wear down a polynomial in x and exp(x), once nothing multiplies all of it.
        plain = len(rest.free) == 1 and all(x.op == "exp" and x.args[0].size < 3 for x in outer)
        yield Move(Plan(Divide(factor, rest), reshapes=True), cost=int(not plain))
    for atom in [each for each in outer if each.op == "exp"][:2]:
        yield Move(Plan(Divide(atom, _collected(goal.term / atom)), reshapes=True))


def _outer(term: Term) -> list[Term]:
    """Return the functions of variables that stand inside no other function."""
    if term.op in ("add", "mul", "pow"):
        return list(dict.fromkeys(each for part in term.args for each in _outer(part)))
    return [term] if term.free and term.op != "var" else []


def unroot(subgoal: Subgoal) -> Iterator[Move]:
    """Raise both sides to a power, to free a function from under a root."""
    term = subgoal.goal.term
    radicals = [each for each in atoms(term, "pow") if each.data.denominator > 1]
    for root in [each for each in radicals[::-1] if not is_algebraic(each)][:2]:
        pair = linear(term, root)
        if pair and (ordered := _ordered(pair[0] * root, pair[1], subgoal)):
            crowded = len(summands(pair[1])) > 1 and not is_algebraic(pair[1])
            yield move(Increasing(Fraction(root.data.denominator), *ordered), cost=int(crowded))


def _divided(subgoal: Subgoal, coefficient: Term, known: Knowledge) -> Iterator[Move]:
    goal = subgoal.goal
    seen = signs(coefficient, samples(subgoal))
    if {1, -1} <= seen:
        yield move(Cases(Fact(stripped(coefficient, known, ">")[1], ">")))
        return
    size = -coefficient if -1 in seen else coefficient
    plan = Plan(Divide(size, _collected(goal.term / size)), reshapes=True)
    if not known.shows(Fact(size, ">")) and is_algebraic(size):
        plan = Plan(Cases(Fact(stripped(size, known, ">")[1], "==")), (None, plan))
    yield Move(plan, cost=0)


def _ordered(a: Term, b: Term, subgoal: Subgoal) -> tuple[Term, Term] | None:
    """Return the sum a + b as a difference of two terms that seem to be nonnegative."""
    points = samples(subgoal)
    left, right = signs(a, points) - {0}, signs(b, points) - {0}
    if (left, right) == ({1}, {-1}):
        return a, -b
    return (b, -a) if (left, right) == ({-1}, {1}) else None


def _logarithms(subgoal: Subgoal, outer: list[Term]) -> Iterator[Move]:
    """Take logarithms, where the goal sets an exponential against the rest."""
    term, known = subgoal.goal.term, knowledge(subgoal)
    moving = [each for each in outer[::-1] if each.op in ("exp", "factorial")]
    if (not moving and len(summands(term)) != 2) or any(each.op == "Phi" for each in outer):
        return
    splits = [(pair[0] * each, pair[1]) for each in moving[:3] if (pair := linear(term, each))]
    positive, negative = signed_parts(term)
    # An exponential that stands alone on its side leaves the simplest logarithms.
    splits.sort(key=lambda x: len(_bases(x[0])) + (x[0].op == "mul" and len(x[0].args) > 1))
    for a, b in splits or [(positive, -negative)]:
        crowded = any(each.op == "add" and not is_algebraic(each) for each in _bases(a) + _bases(b))
        if ordered := _ordered(a, b, subgoal):
            plan = Plan(Increasing("log", *ordered))
            for side in ordered:
                rest = stripped(side, known, ">")[1]
                if not known.shows(Fact(rest, ">")) and is_algebraic(rest):
                    plan = Plan(Cases(Fact(rest, ">")), (plan, None))
            alone = any(len(_bases(side)) == 1 and _bases(side)[0].op == "exp" for side in (a, b))
            # No number of derivatives wears down the exponential of a square.
            exponent = _bases(a)[0].args[0] if alone and _bases(a)[0].op == "exp" else ONE
            curved = any(each.data > 1 for each in atoms(exponent, "pow"))
            cost = int(crowded or not moving) + int(crowded and not alone)
            yield Move(plan, 0 if curved else cost)
        elif not crowded:
            for rest in (stripped(side, known, ">")[1] for side in (a, b)):
                if is_algebraic(rest) and {1, -1} <= signs(rest, samples(subgoal)):
                    yield move(Cases(Fact(rest, ">")), cost=1)
                    return


def _bases(term: Term) -> list[Term]:
    whole = factored(term)
    parts = whole.args if whole.op == "mul" else (whole,)
    return [each.args[0] if each.op == "pow" else each for each in parts]


def _exponentiated(subgoal: Subgoal) -> Iterator[Move]:
    """Exponentiate a goal that is a combination of logarithms with small rational weights."""
    term = subgoal.goal.term
    parts = [split_number(each) for each in summands(term)]
    if all(rest.op == "log" or not rest.free for _, rest in parts) and atoms(term, "log"):
        unit = min((abs(number) for number, rest in parts if rest.op == "log"), default=Fraction(1))
        left, right = signed_parts(term / unit)
        if all((number / unit).denominator <= 4 for number, rest in parts if rest.op == "log"):
            yield move(Divide(ONE * unit, term / unit), Increasing("exp", left, right))
