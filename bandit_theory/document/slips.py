"""The lines that differ from a false one by one slip of the pen."""

import re
from collections import Counter
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import replace
from itertools import combinations

import sympy
from sympy.concrete.expr_with_limits import ExprWithLimits

from bandit_theory.document.domains import name_of, unknowns
from bandit_theory.document.reasoning.outlines import shown
from bandit_theory.formula.families import Member
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.glossary import is_unread
from bandit_theory.formula.optima import Optimum
from bandit_theory.formula.parse.nodes import negate
from bandit_theory.formula.parse.vectors import ANY, DUAL
from bandit_theory.formula.relations import Operator, Relation
from bandit_theory.formula.spaces import Average
from bandit_theory.formula.substitute import rebuilt, substitute, variables

_TURNED: dict[Operator, Operator] = {"<=": ">=", ">=": "<=", "<": ">", ">": "<"}
_FACTORS = tuple(map(sympy.Rational, ("2", "1/2", "4", "1/4")))
_GAP = re.compile("Delta|mu")
_COUNTS = frozenset("tTnNkK")
_IDLE = r" [-+] 0\b|\^1\b|\b1\*|[()]"
Changes = Iterator[tuple[str, sympy.Basic]]


def corrections(line: Relation) -> Iterator[tuple[str, Relation]]:
    """Yield a description and the corrected line, for one sign, constant, name or direction.

    The likeliest come first. A subterm that the other side has too is left alone.

    >>> x = sympy.Symbol("x")
    >>> [f"{how}: {mended}" for how, mended in corrections(Relation(x, "<=", 1 - x))][:2]
    ['the sign of 1 changed: x <= -x - 1', 'the sign of -x changed: x <= x + 1']
    """
    whole = sympy.Tuple(line.lhs, line.rhs)
    numbers = sorted({abs(each) for each in whole.atoms(sympy.Rational)})
    bound = sorted({each.variables[-1] for each in whole.atoms(sympy.Sum)}, key=str)
    running = {each.variables[-1] for each in whole.atoms(ExprWithLimits)}
    names = [x for x in dict.fromkeys(unknowns(whole)) if x.is_Symbol and x not in (ANY, DUAL)]
    # A slip of a letter shows in a letter that only one side has.
    stray = ({*unknowns(line.lhs)} ^ {*unknowns(line.rhs)}) & {*names} - running
    is_equation = line.op == "=="
    # Nearly any count bounds a probability.
    names = [x for x in names if is_equation or not whole.has(Average) or x.name in _COUNTS]

    def letters(node: sympy.Basic) -> Changes:
        for each in names if node in names and len(stray) <= 1 + is_equation else ():
            # In an inequality, a letter of one side alone may well be bounded by another.
            if each != node and (each in stray or (node in stray and is_equation)):
                yield f"{shown(each)} in place of {shown(node)}", each
        for place, index in enumerate(node.args if isinstance(node, Member) else ()):
            # An index that has escaped from its sum.
            is_loose = is_equation and variables(index) & variables(whole) & {*bound}
            for each in (x for x in bound if is_loose and x != index):
                yield f"{each} in place of the subscript {shown(index)}", _with(node, place, each)
            for step in (1, -1) if place and bound and is_equation else ():
                yield (
                    f"{shown(index + step)} in place of the subscript {shown(index)}",
                    _with(node, place, index + step),
                )

    def nearby(size: sympy.Rational) -> list[sympy.Expr]:
        below = [sympy.Rational(size.p, size.q + k) for k in (-1, 1) if size.q > 1]
        above = (sympy.Rational(size.p + k, size.q) for k in (-1, 1))
        # An inequality with a term less says something else.
        return [x for x in dict.fromkeys([*above, *below, 2 * size, size / 2]) if x or is_equation]

    def further(size: sympy.Rational) -> list[sympy.Expr]:
        halves = (size + sympy.S.Half, size - sympy.S.Half) if size.q == 1 else ()
        others = {*(size * each for each in _FACTORS), *halves, size**2, sympy.sqrt(size), *numbers}
        new = (x for x in others - {*nearby(size)} if x.is_Rational and x > 0)
        return sorted(new, key=lambda x: (max(x / size, size / x), x))

    for first, second in combinations(dict.fromkeys(unknowns(line.lhs)), 2):
        if is_equation and name_of(first) == name_of(second):
            swapped = substitute(line.lhs, {first: second, second: first})
            yield f"{shown(first)} and {shown(second)} swapped", replace(line, lhs=swapped)
    parts = [{x for x in sympy.preorder_traversal(side) if x.args} for side in whole]
    shared = {x for x in parts[0] & parts[1] if not isinstance(x, Member | sympy.Tuple)}
    # A subterm that a side has twice may be right in one place only.
    counts = Counter(sympy.preorder_traversal(whole))
    shared = {x for x in shared if counts[x] == 2}
    arms = "aijk" * any(_GAP.match(name_of(x)) for x in unknowns(whole))
    for change in (
        _signs,
        letters,
        _constants(nearby),
        _factors(line),
        _squares,
        _constants(further),
    ):
        for side in ("rhs", "lhs"):
            for how, new in _anywhere(getattr(line, side), change, shared, arms):
                yield how, replace(line, **{side: new})
    # A maximum, a union or a longer sum is often said to be attained, for a reason in words.
    ranges = {x.limits for x in whole.atoms(sympy.Sum)}
    if line.op in _TURNED and len(ranges) < 2 and not whole.has(Optimum, Indicator):
        yield "the inequality turned round", replace(line, op=_TURNED[line.op])


def echoing(line: Relation, others: Iterable[Relation]) -> Callable[[Relation], int]:
    """Return a measure of how many more of a correction's subterms are also written elsewhere."""

    def subterms(relation: Relation) -> list[sympy.Basic]:
        sides = (relation.lhs, relation.rhs)
        return [x for side in sides for x in sympy.preorder_traversal(side) if x.args]

    stated = {x for each in others for x in subterms(each)}

    def lone(relation: Relation) -> int:
        return len({*subterms(relation)} - stated)

    before = lone(line)
    return lambda corrected: before - lone(corrected)


def is_copy(line: Relation) -> bool:
    """Return whether the two sides are one text. f(x) = f(-x) is no slip for f(x) = f(x)."""
    left, right = (re.sub(_IDLE, "", shown(each)) for each in (line.lhs, line.rhs))
    return left == right


def _signs(node: sympy.Basic) -> Changes:
    for place, term in enumerate(node.args if node.is_Add else ()):
        yield f"the sign of {shown(term)} changed", _with(node, place, negate(term))


def _squares(node: sympy.Basic) -> Changes:
    for place, factor in enumerate(node.args if node.is_Mul else ()):
        if factor.is_Symbol:
            yield f"{factor} squared", _with(node, place, sympy.Pow(factor, 2))


def _constants(
    others: Callable[[sympy.Rational], list[sympy.Expr]],
) -> Callable[[sympy.Basic], Changes]:
    def change(node: sympy.Basic) -> Changes:
        size = abs(node) if node.is_Rational else None
        for each in (x for x in others(size) if x != size) if size else ():
            yield f"{each} in place of {size}", sympy.sign(node) * each

    return change


def _factors(line: Relation) -> Callable[[sympy.Basic], Changes]:
    """A whole side, a term of it or an exponent may lack its sign or a factor."""
    sides = sympy.Tuple(line.lhs, line.rhs)
    places = {*sides, *(x for each in sides for x in sympy.Add.make_args(each))}
    places |= {each.args[0] for each in sides.atoms(sympy.exp)}

    def change(node: sympy.Basic) -> Changes:
        # Nearly any inequality holds with one side negated.
        sign = [sympy.S.NegativeOne] * (line.op == "==" or node not in sides)
        for factor in (*sign, *_FACTORS) if node in places - {0} else ():
            scaled = sympy.Mul(factor, node, evaluate=False)
            yield f"a factor {factor} before {shown(node)}", scaled

    return change


def _with(node: sympy.Basic, place: int, new: sympy.Basic) -> sympy.Basic:
    return rebuilt(node, [*node.args[:place], new, *node.args[place + 1 :]])


def _anywhere(
    node: sympy.Basic,
    change: Callable[[sympy.Basic], Changes],
    kept: Collection[sympy.Basic],
    arms: str,
) -> Changes:
    yield from () if node in kept and node.is_Add else change(node)
    is_closed = (
        node in kept
        or isinstance(node, Member)
        or (node.is_Relational and is_unread(name_of(node.lhs)))
    )
    for place, part in enumerate(() if is_closed else node.args):
        # The exponents of a quotient and of a root, and a minus sign, are no constants of the text.
        is_silent = part == -1 and not node.is_Add
        is_silent |= node.is_Pow and place == 1 and part == sympy.S.Half
        # A sum over the arms may leave out the best, whose gap is 0.
        is_silent |= isinstance(node, sympy.Limit) and place % 2 == 1
        is_range = type(node) is sympy.Tuple
        is_silent |= is_range and (place == 0 or (place == 1 and str(node[0]) in arms))
        for how, new in () if is_silent else _anywhere(part, change, kept, arms):
            yield how, _with(node, place, new)


def remainder(line: Relation, test: Callable[[sympy.Expr], object] = lambda term: True) -> Relation:
    """Return a line without the terms that its sides share, and that pass a test."""
    left, right = ([*sympy.Add.make_args(side)] for side in (line.lhs, line.rhs))
    for term in [*left]:
        if term in right and test(term):
            left.remove(term)
            right.remove(term)
    if len(left) == len(sympy.Add.make_args(line.lhs)):
        return line
    return Relation(sympy.Add(*left, evaluate=False), line.op, sympy.Add(*right, evaluate=False))
