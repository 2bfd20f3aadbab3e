"""Narrows a problem to cases with a few numbers each: small families, and special points."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import islice, product

import sympy

from bandit_theory.evaluate.point.enclose import Undefined, Unresolved, enclose, holds
from bandit_theory.formula.families import Family, Member
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.formula.substitute import on_sides, peeled, rebuilt, substitute
from bandit_theory.logic.sequents import Problem

_SIZES = (1, 2, 3, 0, 4, 5, 6, 10, 20)
_TERMS_PER_CASE = 120
"""Writing out costs no counted work, so it has a budget of its own, which all cases share."""


@dataclass(frozen=True)
class Reduced:
    """A problem with no families, any of whose counterexamples is one of the original."""

    goal: Relation
    given: tuple[Relation, ...]
    fixed: Mapping[sympy.Symbol, sympy.Expr] = field(default_factory=dict)
    """What was put in place of some of the original variables."""
    members: Mapping[sympy.Symbol, Member | Family] = field(default_factory=dict)
    """The member, or the whole family, that each new variable stands for."""


class _Unsuited(Exception):
    """The case cannot be written without families."""


def reductions(problem: Problem, most: int) -> list[Reduced]:
    """Return cases with small families written out, and one with all members equal."""
    plain = tuple(each for each in problem.given if isinstance(each, Relation))
    if len(plain) == len(problem.given) and not any(
        side.has(Member) for each in (problem.goal, *plain) for side in (each.lhs, each.rhs)
    ):
        return [Reduced(problem.goal, plain)]
    return [
        *islice(_written_out(problem, _Writer(most * _TERMS_PER_CASE)), most),
        *_all_equal(problem),
    ]


def size_variables(problem: Problem) -> list[sympy.Symbol]:
    """Return the variables that decide which members occur."""
    found: set[sympy.Symbol] = set()
    for hypothesis in (problem.goal, *problem.given):
        relation = hypothesis.holds if isinstance(hypothesis, Each) else hypothesis
        deciding = [hypothesis.first, hypothesis.last] if isinstance(hypothesis, Each) else []
        for side in (relation.lhs, relation.rhs):
            deciding += [each.index for each in side.atoms(Member)]
            for total in side.atoms(sympy.Sum, sympy.Product):
                if total.has(Member):
                    deciding += [end for limits in total.limits for end in limits[1:]]
        found.update(*(each.free_symbols & hypothesis.free_symbols for each in deciding))
    return sorted(found, key=str)


def _written_out(problem: Problem, writer: "_Writer") -> Iterator[Reduced]:
    sizes = size_variables(problem)
    tests = [x for x in problem.given if isinstance(x, Relation) and x.free_symbols <= {*sizes}]
    options = _SIZES if len(sizes) < 4 else _SIZES[:4]
    choices = sorted(
        islice(product(options, repeat=len(sizes)), 5000),
        key=lambda each: sorted(map(_SIZES.index, each))[::-1],
    )
    for choice in choices:
        fixed = dict(zip(sizes, choice, strict=True))
        try:
            if any(holds(each, fixed) is False for each in tests):
                continue
            writer.spend(1)
            values = {symbol: sympy.Integer(each) for symbol, each in fixed.items()}
            given = [each for one in problem.given for each in writer.hypothesis(one, values)]
            goal = writer.relation(problem.goal, values)
            yield Reduced(goal, tuple(given), values, writer.members)
        except (_Unsuited, Undefined, Unresolved):
            continue


def _integer(expr: sympy.Expr) -> int:
    value = enclose(expr, {})
    if not isinstance(value, Fraction) or value.denominator != 1:
        raise _Unsuited
    return int(value)


class _Writer:
    def __init__(self, terms: int) -> None:
        self.terms = terms
        self.members: dict[sympy.Symbol, Member] = {}

    def spend(self, terms: int) -> None:
        if terms > self.terms:
            raise _Unsuited
        self.terms -= terms

    def indices(self, first: sympy.Expr, last: sympy.Expr) -> Iterator[sympy.Integer]:
        low, high = _integer(first), _integer(last)
        if high - low > 2 * max(_SIZES):
            raise _Unsuited
        self.spend(max(high - low + 1, 0))
        return map(sympy.Integer, range(low, high + 1))

    def hypothesis(
        self, hypothesis: Relation | Each, values: Mapping[sympy.Symbol, sympy.Expr]
    ) -> list[Relation]:
        if isinstance(hypothesis, Relation):
            return [self.relation(hypothesis, values)]
        ends = (substitute(each, values) for each in (hypothesis.first, hypothesis.last))
        return [
            self.relation(hypothesis.holds, {**values, hypothesis.index: index})
            for index in self.indices(*ends)
        ]

    def relation(self, relation: Relation, values: Mapping[sympy.Symbol, sympy.Expr]) -> Relation:
        return on_sides(relation, lambda side: self.formula(substitute(side, values)))

    def formula(self, expr: sympy.Basic) -> sympy.Basic:
        if not expr.has(Member):
            return expr
        if isinstance(expr, Member):
            member = expr.family[_integer(expr.index)]
            self.members[sympy.Symbol(str(member))] = member
            return sympy.Symbol(str(member))
        if isinstance(expr, sympy.Sum | sympy.Product):
            term, (index, first, last) = peeled(expr)
            terms = [self.formula(substitute(term, {index: k})) for k in self.indices(first, last)]
            return (sympy.Add if isinstance(expr, sympy.Sum) else sympy.Mul)(*terms, evaluate=False)
        return rebuilt(expr, [self.formula(each) for each in expr.args])


def _all_equal(problem: Problem) -> Iterator[Reduced]:
    def levelled(expr: sympy.Basic) -> sympy.Basic:
        if isinstance(expr, sympy.Derivative) and any(type(x) is Member for x in expr.variables):
            raise _Unsuited
        if isinstance(expr, Member):
            families[symbol := sympy.Symbol(f"{expr.family}[*]")] = expr.family
            return symbol
        return rebuilt(expr, [levelled(each) for each in expr.args])

    given = []
    families: dict[sympy.Symbol, Family] = {}
    try:
        for hypothesis in problem.given:
            inner = hypothesis.holds if isinstance(hypothesis, Each) else hypothesis
            given.append(on_sides(inner, levelled))
            if isinstance(hypothesis, Each) and hypothesis.index in given[-1].free_symbols:
                return
        yield Reduced(on_sides(problem.goal, levelled), tuple(given), members=families)
    except _Unsuited:
        return


def special_cases(case: Reduced, integers: frozenset[sympy.Symbol]) -> Iterator[Reduced]:
    """Yield cases that try poles, irrational points of equality, and very large values.

    A search over rationals would miss them. Each counterexample is one of the given case.
    """
    symbols = case.goal.free_symbols
    for side in (case.goal.lhs, case.goal.rhs):
        for node in sympy.preorder_traversal(side):
            if isinstance(node, sympy.log) or (node.is_Pow and node.exp.is_negative):
                inside = node.args[0]
                if inside.is_Add and inside.free_symbols and inside.free_symbols <= symbols:
                    yield replace(case, given=(*case.given, Relation(inside, "==", 0)))
    for each in case.given:
        for symbol, edge in ((each.lhs, each.rhs), (each.rhs, each.lhs)):
            alone = symbol in symbols - integers and symbol not in edge.free_symbols
            if alone and each.op in ("<=", ">=", "==") and not edge.is_Rational:
                yield _with(case, symbol, edge)
    for symbol in sorted(symbols, key=str):
        y = sympy.Dummy("y")
        if symbol in integers:
            yield _with(case, symbol, sympy.ceiling(sympy.exp(y)))
        else:
            yield from (_with(case, symbol, f(y)) for f in (sympy.exp, sympy.sqrt, sympy.log))


def _with(case: Reduced, symbol: sympy.Symbol, value: sympy.Expr) -> Reduced:
    def put(relation: Relation) -> Relation:
        return on_sides(relation, lambda side: substitute(side, {symbol: value}))

    # The first hypothesis says that the new value is defined.
    given = (Relation(value, "==", value), *map(put, case.given))
    return Reduced(put(case.goal), given, {**case.fixed, symbol: value}, case.members)
