"""From a syntax tree to a formula. Where a tree has two readings, it is refused."""

import re
import unicodedata
from fractions import Fraction
from itertools import pairwise
from typing import Any

import sympy

from bandit_theory.formula.families import Family
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.glossary import among
from bandit_theory.formula.orders import ORDER_TERMS, up_to_a_constant
from bandit_theory.formula.parse import ambiguities, binders, events, nodes, vectors
from bandit_theory.formula.parse.context import Context
from bandit_theory.formula.parse.ellipses import filled
from bandit_theory.formula.parse.grammar import ALSO_VARIABLES, AVERAGES, LOG_WITH_BASE
from bandit_theory.formula.parse.trees import (
    bound_by,
    bracket_of,
    head_of,
    is_binder,
    is_node,
    items,
    mentions,
    name_of,
    names_in,
    split,
)
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.tidy import tidy

_ENCLOSED = {"|": "abs", "⌈": "ceil", "⌊": "floor"}


class Builder(Context):
    """Builds the formulas of one text."""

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
        return tuple(self._link(a, sign, b) for (a, b), sign in zip(sides, signs, strict=True))

    def _link(self, lhs: sympy.Expr, sign: Any, rhs: sympy.Expr) -> Relation:
        if sign in ("≲", "≳", "≍"):
            return up_to_a_constant(lhs, sign, rhs)
        if sign not in events.COMPARISONS:
            raise self.unsupported(sign, f"'{sign}' in this place")
        return Relation(lhs, sign.value, rhs)

    def _refuse(self, node: Any, readings: str) -> None:
        if readings:
            raise self.two_readings(node, readings)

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
        if name in nodes.CONSTANTS and name not in self.bound | self.names.glossary.own:
            if name in self.names.subjects and nodes.CONSTANTS[name].is_finite:
                return sympy.Symbol(name)
            if name == "E":
                self.notes.append("E is read as Euler's number, 2.718…")
            if name == "pi" and name in self.names.assumed:
                self.notes.append("pi is read as the constant 3.141…, also in the hypotheses")
            return nodes.CONSTANTS[name]
        if name not in self.names.indices and not self.names.glossary.tolerant:
            self._refuse(node, ambiguities.of_name(name, self.names))
        return self._named(node, name, None)

    def _named(self, node: Any, name: str, arguments: list[sympy.Expr] | None) -> sympy.Expr:
        """Return a number, a member of a family, or an unknown function's value."""
        called = arguments is not None
        family, places = self.names.member(name, called=called) or (name, [])
        if name not in self.bound and mentions(",".join(split(family)[1]), self.bound):
            raise self.two_readings(node, f"{name} may vary with its subscript, or be a constant")
        indices = tuple(map(self.inner, places))
        if arguments is not None:
            return Family(family)(*indices, *arguments)
        return Family(family)[indices] if indices else sympy.Symbol(name)

    def _value(self, node: Any) -> sympy.Expr:
        if node.children[0] == nodes.ENTRY and self.names.glossary.tolerant:
            return self.unread(node)
        return self._named(node, str(node.children[0]), [*map(self.raw, self.arguments(node))])

    def _unread(self, node: Any) -> sympy.Expr:
        return self.unread(node)

    def _member(self, node: Any) -> sympy.Expr:
        name, indices = str(node.children[0]), self.arguments(node)
        self._refuse(node, ambiguities.of_member(name, indices[0], self.names))
        found = self.names.member(f"{name}_{{{','.join('i' * len(indices))}}}")
        family = found[0] if found and "_" not in name else name
        return Family(family)[tuple(map(self.raw, indices))]

    def _part(self, node: Any) -> Any:
        return None if is_node(node, "ellipsis") else self.raw(node)

    def _sum(self, node: Any) -> sympy.Expr:
        terms = [self._part(each) for each in node.children[::2]]
        signs = ["+", *node.children[1::2]]
        signed = [
            x if sign == "+" or x is None else nodes.negate(x)
            for sign, x in zip(signs, terms, strict=True)
        ]
        return self.placed(node, nodes.add, *filled(self, node, sympy.Sum, signed))

    def _side(self, node: Any) -> sympy.Expr:
        signs, parts = set(node.children[1::2]), node.children[::2]
        if not signs <= {"∧", "∨"}:
            raise self.source.error(node, "expected a number; an event belongs in P(…)")
        if len(signs) > 1 or any(is_node(each, "sum") for each in parts):
            raise self.two_readings(node, "a ∧ b + c may be (a ∧ b) + c or a ∧ (b + c)")
        return self._apply(node, "min" if "∧" in signs else "max", [*map(self.raw, parts)])

    def _marked(self, node: Any) -> sympy.Expr:
        base, mark = node.children
        if mark == "ᵀ":
            raise self.unsupported(node, "a transpose that is not in x^T y or x^T A y")
        self.notes.extend(["x^+ is read as max(x, 0)"] * is_node(base, "name"))
        return nodes.positive_part(self.raw(base))

    def _count(self, node: Any) -> sympy.Expr:
        return binders.build(self, node.__class__("call", node.children))

    def _product(self, node: Any) -> sympy.Expr:
        factors = [self._part(node.children[0])]
        for (before, child), sign in zip(
            pairwise(node.children[::2]), node.children[1::2], strict=True
        ):
            last = before.children[-1] if is_node(before, "run") else before
            if sign == "*":
                self._refuse(sign, ambiguities.of_star(before, sign, child))
            elif is_node(last, "applied") and last.children[-1].data != "group":
                if [*last.children[-1].children] == ["1"]:
                    readings = "{0} 1/x may be {0}(1/x) or {0}(1)/x"
                    raise self.two_readings(last, readings.format(last.children[0]))
                self.notes.append("{0} a / b is read as {0}(a)/b".format(last.children[0]))
            inner = child
            while is_node(inner, "signed"):
                inner = inner.children[1]
            if sign == "/" and is_node(inner, "run"):
                raise self.two_readings(sign, "a/b c may be a/(b*c) or (a/b)*c; add brackets")
            factors.append(nodes.invert(self.raw(child)) if sign == "/" else self._part(child))
        return self.placed(node, nodes.multiply, *filled(self, node, sympy.Product, factors))

    def _signed(self, node: Any) -> sympy.Expr:
        sign, child = node.children
        return self.raw(child) if sign == "+" else nodes.negate(self.raw(child))

    def _run(self, node: Any) -> sympy.Expr:
        factors = vectors.with_inner_products(self, self._with_indicators(node.children))
        for left, right in pairwise(factors):
            if isinstance(left, sympy.Expr) or isinstance(right, sympy.Expr):
                continue
            if is_node(right, "number") and left.data in ("number", "name"):
                raise self.source.error(right, "an operator is missing before this number")
            if self.source.tree.data == "statement" and not self.names.glossary.tolerant:
                self._refuse(left, ambiguities.of_prose(left, right, self.names))
            self._refuse(left, ambiguities.of_factors(left, right, self.names))
            if bracket_of(right) and is_node(left, "name") and head_of(left) not in names_in(right):
                self.notes.append("{0}(…) is read as the product {0}*(…)".format(head_of(left)))
        parts = [x if isinstance(x, sympy.Expr) else self._part(x) for x in factors]
        return self.placed(node, nodes.multiply, *filled(self, node, sympy.Product, parts))

    def _with_indicators(self, factors: list[Any]) -> list[Any]:
        """Read ``1{x > 0}``, ``I(x > 0)`` and ``1{A}`` as indicators."""
        found: list[Any] = []
        for each in factors:
            sign = found and is_node(found[-1], "number", "name") and found[-1].children[0]
            named = sign == "1" and is_node(each, "group") and each.children[0] in ("{", "⦃")
            if sign in ("1", "I") and is_node(each, "group") and (events.is_event(each) or named):
                found[-1] = self._indicator([each])
            else:
                found.append(each)
        return found

    def _indicator(self, args: list[Any]) -> sympy.Expr:
        parts = (events.conjuncts(events.condition(self, each)) for each in args)
        return nodes.multiply(*(Indicator(x) for each in parts for x in each))

    def _power(self, node: Any) -> sympy.Expr:
        base, _, exponent = node.children
        self._refuse(node, ambiguities.of_raised_call(base))
        return self.placed(node, nodes.power, self.raw(base), self.raw(exponent))

    def _superscript(self, node: Any) -> sympy.Expr:
        self._refuse(node, ambiguities.of_raised_call(node.children[0]))
        exponent = self.inner(unicodedata.normalize("NFKC", node.children[1]))
        return self.placed(node, nodes.power, self.raw(node.children[0]), exponent)

    def _factorial(self, node: Any) -> sympy.Expr:
        if is_node(node.children[0], "factorial"):
            raise self.two_readings(node, "n!! may be a double factorial or (n!)!")
        self._refuse(node, ambiguities.of_raised_call(node.children[0]))
        return self._apply(node, "factorial", [self.raw(node.children[0])])

    def _enclosed(self, node: Any) -> sympy.Expr:
        bar, inside, _ = node.children
        is_set = among(name_of(inside), self.names.sets)
        if bar == "|" and (is_set or (is_node(inside, "group") and bound_by(inside))):
            return binders.count(self, inside)
        if bar == "|" and re.fullmatch("[A-Z]cal.*", name_of(inside)):
            self.doubts.append(f"|{name_of(inside)}| may be the size of a set")
        return self._apply(node, _ENCLOSED[bar], [self.raw(inside)])

    def _group(self, node: Any) -> sympy.Expr:
        first, *others = self.arguments(node)
        if others:
            raise self.source.error(others[0], "a list is not a formula; a decimal point is '.'")
        return self.raw(first)

    def _applied(self, node: Any) -> sympy.Expr:
        name, _, degree, argument = node.children
        args = self.arguments(argument) if is_node(argument, "group") else [argument]
        if is_node(argument, "power") and is_node(argument.children[0], "group"):
            listed, _, outer = argument.children
            if degree is not None or len(items(listed)) == 1:
                raise self.two_readings(node, f"the power may be of {name} or of its argument")
            value = self._called(node, str(name), self.arguments(listed))
            return self.placed(node, nodes.power, value, self.raw(outer))
        value = self._called(node, str(name), args)
        if degree is None:
            return value
        plain = len(degree.children) == 1
        exponent = self._number(degree) if plain else self.raw(degree.children[1])
        if exponent == -1:
            raise self.two_readings(node, f"{name}^-1 may be an inverse or a reciprocal")
        return self.placed(node, nodes.power, value, exponent)

    def _call(self, node: Any) -> sympy.Expr:
        name = str(node.children[0])
        if name in self.functions:
            return self._called(node, name, self.arguments(node))
        if split(name)[0] in AVERAGES:
            return events.average(self, node)
        if name in ("Union", "Intersection"):
            raise self.source.error(node, "expected a number; an event belongs in P(…)")
        if is_binder(node) and (len(items(node)) != 1 or name not in self.names.numbers):
            return binders.build(self, node)
        return self._called(node, name, self.arguments(node))

    def _called(self, node: Any, name: str, args: list[Any]) -> sympy.Expr:
        if name in self.functions:
            return self.placed(node, self.functions[name], *map(self.formula, args))
        if name in ALSO_VARIABLES & self.names.numbers and len(args) == 1:
            raise self.two_readings(node, f"{name}(…) may be the function, or a product; add *")
        if name in nodes.INDICATORS and args:
            return self._indicator(args)
        if name == "Piecewise":
            return self._piecewise(node, args)
        if name in ("norm", "inner"):
            return vectors.build(self, node, name, args)
        if name in ORDER_TERMS and len(args) == 1:
            return ORDER_TERMS[name](self.formula(args[0]))
        if name.lower() == "kl" and any(name_of(each)[:1].isupper() for each in args):
            self.doubts.append(f"{name} may be between two laws, or between two Bernoulli means")
        values = [self.raw(each) for each in args]
        if based := LOG_WITH_BASE.fullmatch(name):
            name, values = "log", [*values, self.inner(based.group(based.lastindex or 0))]
        return self._apply(node, name, values)

    def _piecewise(self, node: Any, args: list[Any]) -> sympy.Expr:
        pairs = [self.arguments(each) if is_node(each, "group") else [] for each in args]
        if not pairs or any(len(each) != 2 for each in pairs):
            raise self.source.error(node, "write Piecewise((x, x > 0), (0, True))")
        pieces = [(self.raw(value), events.condition(self, test)) for value, test in pairs]
        return binders.piecewise(self, node, pieces)

    def _apply(self, node: Any, name: str, values: list[sympy.Expr]) -> sympy.Expr:
        fewest, most, build = nodes.FUNCTIONS.get(name, (1, 0, None))
        if build is None or not fewest <= len(values) <= most:
            wanted = f"{fewest} argument" + ("s" if fewest > 1 else "")
            extra = "at least " if len(values) < fewest < most else ""
            raise self.source.error(node, f"{name} takes {extra}{wanted}, not {len(values)}")
        return self.placed(node, build, *values)
