"""From a syntax tree to a formula. Where a tree has two readings, it is refused."""

import re
import unicodedata
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field, replace
from fractions import Fraction
from itertools import pairwise
from typing import Any

import sympy

from bandit_theory.formula.families import Family
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.parse import ambiguities, nodes
from bandit_theory.formula.parse.grammar import (
    ALSO_VARIABLES,
    LOG_WITH_BASE,
    Ambiguous,
    Source,
    read,
)
from bandit_theory.formula.parse.names import (
    Names,
    bracket_of,
    head_of,
    is_node,
    items,
    mentions,
    names_in,
    split,
)
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.substitute import binder
from bandit_theory.formula.tidy import tidy
from bandit_theory.runtime.errors import InputError

_ENCLOSED = {"|": "abs", "⌈": "ceil", "⌊": "floor"}
_SIDES = {"+": "+", "-": "-", "right": "+", "left": "-"}


@dataclass(frozen=True)
class Builder:
    """Builds the formulas of one text."""

    source: Source
    names: Names
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    bound: frozenset[str] = frozenset()
    notes: list[str] = field(default_factory=list)
    """The conventions that were applied, for the user to see."""
    arms: list[tuple[sympy.Expr, ...]] = field(default_factory=list)
    """For each sum over arms: their number, and then the best arm if the sum leaves it out."""

    def formula(self, node: Any) -> sympy.Expr:
        return tidy(self.raw(node))

    def setting(self, node: Any) -> sympy.Expr:
        """Return a formula that may be the value of an option, where ``2e-1`` is one number."""
        if is_node(node, "signed") and node.children[0] == "-":
            return tidy(nodes.negate(self.setting(node.children[1])))
        return self._decimal(node) if is_node(node, "number") else self.formula(node)

    def links(self, node: Any) -> tuple[Relation, ...]:
        if not is_node(node, "chain"):
            raise self.source.error(node, "expected a relation, such as a <= b")
        sides = pairwise(self.formula(each) for each in node.children[::2])
        signs = node.children[1::2]
        return tuple(Relation(a, sign.value, b) for (a, b), sign in zip(sides, signs, strict=True))

    def raw(self, node: Any) -> sympy.Expr:
        """Return the formula of a node, as written."""
        build = getattr(self, f"_{node.data}", None)
        if build is None:
            raise self.source.error(node, "expected a formula, with no relation or range in it")
        return build(node)

    def _placed(self, node: Any, build: Callable[..., Any], *args: Any) -> sympy.Expr:
        try:
            return build(*args)
        except (TypeError, ValueError, NotImplementedError) as error:
            raise self.source.error(node, str(error).strip().partition("\n")[0]) from None

    def _two_readings(self, node: Any, readings: str) -> InputError:
        return self.source.error(node, f"two readings: {readings}", Ambiguous)

    def _refuse(self, node: Any, readings: str) -> None:
        if readings:
            raise self._two_readings(node, readings)

    def _number(self, node: Any) -> sympy.Expr:
        text = node.children[0].replace("−", "-")
        self._refuse(node, ambiguities.of_number(text, self.names))
        if re.fullmatch(r"[2-9][0-9]*[eE][-+][1-9]", text):
            self.notes.append(f"{text} is read as the number {self._decimal(node)}")
        return self._decimal(node)

    def _decimal(self, node: Any) -> sympy.Expr:
        text = node.children[0].replace("_", "").replace("−", "-").lower()
        mantissa, _, scale = text.partition("e")
        if not text.isascii() or text.startswith("-"):
            raise self.source.error(node, "expected a number")
        if len(mantissa) > 1 and mantissa[0] == "0" and mantissa[1] != ".":
            raise self.source.error(
                node, "a number starts with 0; write 1000 and 0.5 without commas"
            )
        if len(scale) > 6 or len(mantissa) + abs(int(scale or 0)) > nodes.MOST_DIGITS:
            raise self.source.error(node, f"a number has over {nodes.MOST_DIGITS:,} digits")
        return sympy.Rational(*Fraction(text).as_integer_ratio())

    def _name(self, node: Any) -> sympy.Expr:
        name = str(node.children[0])
        if name in nodes.CONSTANTS and name not in self.bound:
            if name in self.names.subjects and nodes.CONSTANTS[name].is_finite:
                return sympy.Symbol(name)
            if name == "E":
                self.notes.append("E is read as Euler's number, 2.718…")
            if name == "pi" and name in self.names.assumed:
                self.notes.append("pi is read as the constant 3.141…, also in the hypotheses")
            return nodes.CONSTANTS[name]
        if name not in self.names.indices:
            self._refuse(node, ambiguities.of_name(name, self.names))
        if sum(mentions(each, self.bound) for each in split(name)[1]) > 1:
            raise self.source.error(node, f"{name} has two running indices; a family has one")
        if member := self.names.member(name):
            return Family(member[0])[self._inner(member[1])]
        subscripts = ",".join(split(name)[1]).replace("_", ",")
        if name not in self.bound and mentions(subscripts, self.bound):
            raise self._two_readings(node, f"{name} may vary with its subscript, or be a constant")
        return sympy.Symbol(name)

    def _inner(self, text: str) -> sympy.Expr:
        inner = read(text, "formula", nodes.NAMES)
        return replace(self, source=inner).raw(inner.tree.children[0])

    def _member(self, node: Any) -> sympy.Expr:
        name = str(node.children[0])
        self._refuse(node, ambiguities.of_member(name, node.children[2], self.names))
        return Family(name)[self.raw(node.children[2])]

    def _sum(self, node: Any) -> sympy.Expr:
        terms = [self.raw(each) for each in node.children[::2]]
        signs = ["+", *node.children[1::2]]
        signed = (
            x if sign == "+" else nodes.negate(x) for sign, x in zip(signs, terms, strict=True)
        )
        return self._placed(node, nodes.add, *signed)

    def _product(self, node: Any) -> sympy.Expr:
        factors = [self.raw(node.children[0])]
        for (before, child), sign in zip(
            pairwise(node.children[::2]), node.children[1::2], strict=True
        ):
            last = before.children[-1] if is_node(before, "run") else before
            if sign == "*":
                self._refuse(sign, ambiguities.of_star(before, sign, child))
            elif is_node(last, "applied") and last.children[-1].data != "group":
                self.notes.append("{0} a / b is read as {0}(a)/b".format(last.children[0]))
            inner = child
            while is_node(inner, "signed"):
                inner = inner.children[1]
            if sign == "/" and is_node(inner, "run"):
                raise self._two_readings(sign, "a/b c may be a/(b*c) or (a/b)*c; add brackets")
            factors.append(nodes.invert(self.raw(child)) if sign == "/" else self.raw(child))
        return self._placed(node, nodes.multiply, *factors)

    def _signed(self, node: Any) -> sympy.Expr:
        sign, child = node.children
        return self.raw(child) if sign == "+" else nodes.negate(self.raw(child))

    def _run(self, node: Any) -> sympy.Expr:
        for left, right in pairwise(node.children):
            if is_node(right, "number") and left.data in ("number", "name"):
                raise self.source.error(right, "an operator is missing before this number")
            if self.source.tree.data == "statement":
                self._refuse(left, ambiguities.of_prose(left, right, self.names))
            self._refuse(left, ambiguities.of_factors(left, right, self.names))
            if bracket_of(right) and is_node(left, "name") and head_of(left) not in names_in(right):
                self.notes.append("{0}(…) is read as the product {0}*(…)".format(head_of(left)))
        return self._placed(node, nodes.multiply, *map(self.raw, node.children))

    def _power(self, node: Any) -> sympy.Expr:
        base, _, exponent = node.children
        self._refuse(node, ambiguities.of_raised_call(base))
        return self._placed(node, nodes.power, self.raw(base), self.raw(exponent))

    def _superscript(self, node: Any) -> sympy.Expr:
        self._refuse(node, ambiguities.of_raised_call(node.children[0]))
        exponent = self._inner(unicodedata.normalize("NFKC", node.children[1]))
        return self._placed(node, nodes.power, self.raw(node.children[0]), exponent)

    def _factorial(self, node: Any) -> sympy.Expr:
        if is_node(node.children[0], "factorial"):
            raise self._two_readings(node, "n!! may be a double factorial or (n!)!")
        self._refuse(node, ambiguities.of_raised_call(node.children[0]))
        return self._apply(node, "factorial", [self.raw(node.children[0])])

    def _enclosed(self, node: Any) -> sympy.Expr:
        return self._apply(node, _ENCLOSED[node.children[0]], [self.raw(node.children[1])])

    def _group(self, node: Any) -> sympy.Expr:
        first, *others = items(node)
        if others:
            raise self.source.error(others[0], "a list is not a formula; a decimal point is '.'")
        return self.raw(first)

    def _applied(self, node: Any) -> sympy.Expr:
        name, _, degree, argument = node.children
        args = items(argument) if is_node(argument, "group") else [argument]
        if is_node(argument, "power") and is_node(argument.children[0], "group"):
            listed, _, outer = argument.children
            if degree is not None or len(items(listed)) == 1:
                raise self._two_readings(node, f"the power may be of {name} or of its argument")
            value = self._called(node, str(name), items(listed))
            return self._placed(node, nodes.power, value, self.raw(outer))
        if is_node(argument, "number") and argument.children[0] == "1":
            raise self._two_readings(node, f"{name} 1/x may be {name}(1/x) or {name}(1)/x")
        value = self._called(node, str(name), args)
        if degree is None:
            return value
        plain = len(degree.children) == 1
        exponent = self._number(degree) if plain else self.raw(degree.children[1])
        if exponent == -1:
            raise self._two_readings(node, f"{name}^-1 may be an inverse or a reciprocal")
        return self._placed(node, nodes.power, value, exponent)

    def _call(self, node: Any) -> sympy.Expr:
        return self._called(node, str(node.children[0]), items(node))

    def _called(self, node: Any, name: str, args: list[Any]) -> sympy.Expr:
        if name in self.functions:
            return self._placed(node, self.functions[name], *map(self.formula, args))
        if name in ALSO_VARIABLES & self.names.numbers and len(args) == 1:
            raise self._two_readings(node, f"{name}(…) may be the function, or a product; add *")
        if name == "FirstArm" and len(args) in (1, 2):
            # LaTeX's sums over arms start here: at 1, or at 2 if they leave out the best.
            self.arms.append(tuple(map(self.formula, args)))
            best = ", and the best is arm 1" * (len(args) - 1)
            self.notes.append(f"the arms are numbered 1 to {self.arms[-1][0]}{best}")
            return sympy.Integer(len(args))
        if name in nodes.INDICATORS and args:
            return nodes.multiply(*(Indicator(part) for each in args for part in self._tests(each)))
        if name == "Piecewise":
            return self._piecewise(node, args)
        if name in nodes.BINDERS:
            return self._binder(node, name, args)
        values = [self.raw(each) for each in args]
        if based := LOG_WITH_BASE.fullmatch(name):
            name, values = "log", [*values, self._inner(based.group(based.lastindex or 0))]
        return self._apply(node, name, values)

    def _tests(self, node: Any) -> list[sympy.Basic]:
        if is_node(node, "name") and node.children[0] in ("True", "otherwise"):
            return [sympy.true]
        return [
            sympy.Rel(x.lhs, x.rhs, x.op, evaluate=x.lhs.is_Rational and x.rhs.is_Rational)
            for x in self.links(node)
        ]

    def _piecewise(self, node: Any, args: list[Any]) -> sympy.Expr:
        pairs = [items(each) if is_node(each, "group") else [] for each in args]
        cases = [(self.raw(each[0]), self._tests(each[1])) for each in pairs if len(each) == 2]
        if not cases or len(cases) < len(pairs) or any(len(tests) > 1 for _, tests in cases):
            raise self.source.error(node, "write Piecewise((x, x > 0), (0, True))")
        pieces = [(value, tests[0]) for value, tests in cases]
        if any(test.has(sympy.Piecewise) for _, test in pieces):
            # sympy would simplify such a condition, and lose its domain.
            raise self.source.error(node, "a condition holds a Piecewise; write its cases out")
        return self._placed(node, lambda: sympy.Piecewise(*pieces, evaluate=False))

    def _apply(self, node: Any, name: str, values: list[sympy.Expr]) -> sympy.Expr:
        fewest, most, build = nodes.FUNCTIONS.get(name, (1, 0, None))
        if build is None or not fewest <= len(values) <= most:
            wanted = f"{fewest} argument" + ("s" if fewest > 1 else "")
            extra = "at least " if len(values) < fewest < most else ""
            raise self.source.error(node, f"{name} takes {extra}{wanted}, not {len(values)}")
        return self._placed(node, build, *values)

    def _binder(self, node: Any, name: str, args: list[Any]) -> sympy.Expr:
        kind = nodes.BINDERS[name]
        shape = {sympy.Limit: "f, n, oo", sympy.Derivative: "f, x"}.get(kind, "f, (t, 1, n)")
        misuse = self.source.error(node, f"write {name}({shape})")
        if len(args) < 2:
            raise misuse
        term, *rest = args
        if kind is sympy.Derivative:
            counts = [self.formula(part) for each in rest for part in _parts(each)]
            if counts[0].is_number or any(
                each.is_number and each not in range(1, 9) for each in counts
            ):
                raise self.source.error(
                    node, f"write {name}(f, x), or {name}(f, x, k) for k up to 8"
                )
            inside = replace(self, bound=self.bound | {str(x) for x in counts if x.is_Symbol})
            return self._placed(node, sympy.Derivative, inside.raw(term), *counts)
        flat = kind is sympy.Limit or is_node(rest[0], "name")
        ranges = [rest] if flat else [_parts(each) for each in rest]
        lengths = (2, 3) if kind is sympy.Limit else (3,)
        if not all(len(each) in lengths and is_node(each[0], "name") for each in ranges):
            raise misuse
        scopes = [self]
        for index, *_ in reversed(ranges):
            scopes.insert(0, replace(self, bound=scopes[0].bound | {str(index.children[0])}))
        value = scopes[0].raw(term)
        for (index, *ends), scope in zip(ranges, scopes[1:], strict=True):
            symbol = sympy.Symbol(str(index.children[0]))
            if kind is sympy.Limit:
                side = _SIDES.get(str(ends[1].children[0]).strip("'\"")) if ends[1:] else "+-"
                if side is None:
                    raise self.source.error(ends[1], "the side of a limit is left or right")
                return self._placed(node, sympy.Limit, value, symbol, scope.raw(ends[0]), side)
            limits = [scope.raw(each) for each in ends]
            value = binder(kind, value, (symbol, *limits))
            # sympy evaluates the term whenever it lists the variables, and may fail to.
            self._placed(node, getattr, value, "free_symbols")
        return value


def _parts(node: Any) -> list[Any]:
    """Return the index and the ends of ``(t, 1, n)`` or ``t = 1..n``."""
    if is_node(node, "chain") and len(node.children) == 3 and node.children[1] == "==":
        index, _, span = node.children
        return [index, *span.children[::2]] if is_node(span, "span") else []
    return items(node) if is_node(node, "group") else [node]
