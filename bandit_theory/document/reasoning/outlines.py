"""Builds the outline of a formula, which keeps more of a paper's notation than a claim can hold.

Each subscript is an argument, a sum may run over any set, and a norm may be of any kind.
"""

import re
from dataclasses import replace
from typing import Any

import sympy

from bandit_theory.formula.families import Call, Family, Member
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.optima import (
    ArgMax,
    ArgMin,
    Infimum,
    Maximum,
    Minimum,
    Optimum,
    Supremum,
)
from bandit_theory.formula.parse import binders, events, nodes
from bandit_theory.formula.parse.formulas import Builder
from bandit_theory.formula.parse.grammar import GREEK
from bandit_theory.formula.parse.trees import (
    bound_by,
    is_binder,
    is_index,
    is_node,
    items,
    listing,
    name_of,
    names_in,
    split,
    subscripts_in,
    tokens_of,
    words_of,
)
from bandit_theory.formula.printing import as_text
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.spaces import Average, Norm, occurs
from bandit_theory.formula.substitute import binder, on_sides, peeled, rebuilt
from bandit_theory.runtime.errors import InputError

_LETTER = re.compile(r"(?<![^\W\d_])\\?([^\W\d_]+'*)(_?)")
_LABEL = re.compile(r"\^?(?!(?:\w|\w\w\w+)(?:hat|bar|tilde|bf|cal)$)[^\W\d_]{3,}")
_OVER_INTEGERS: Any = {Supremum: Maximum, Infimum: Minimum}


class ArgSup(Optimum):
    """A place, which need be no integer, at which the term is largest."""


class ArgInf(Optimum):
    sign = -1


class Outliner(Builder):
    def formula(self, node: Any) -> sympy.Expr:
        return self.raw(node)

    def unread(self, node: Any) -> sympy.Expr:
        """Return an unknown function of the letters in a text, so that it varies as they do."""
        text, mark = self.wording(node)
        args: list[str] = []

        def hole(found: re.Match[str]) -> str:
            word = found[1].rstrip("'")
            is_letter = (len(word) == 1 or word in GREEK) and word.islower() and not found[2]
            if not (is_letter or (found[1] in self.bound and not found[2])):
                return found[0]
            args.append(found[1])
            return "□"

        shape = _LETTER.sub(hole, text.replace("□", ""))
        words = {each[1].rstrip("'") for each in _LETTER.finditer(shape)} | {*args}
        args += sorted(x for x in self.bound - {*args} if re.split("['_]", x)[0] in words)
        return Family(f"⟦{shape}⟧{mark}")(*map(sympy.Symbol, args))

    def _named(self, node: Any, name: str, arguments: list[sympy.Expr] | None) -> sympy.Expr:
        if name in self.bound and arguments is None:
            return sympy.Symbol(name)
        stem, subscripts = split(name)
        spans = [x for x in subscripts if re.fullmatch(r"[\w+-]+:[\w+-]+", x)]
        subscripts = [y for x in subscripts for y in (re.split("(?=:)", x) if x in spans else [x])]
        labels = [bool(_LABEL.fullmatch(x)) and x.lstrip("^") not in GREEK for x in subscripts]
        pairs = [*zip(subscripts, labels, strict=True)]
        shape = [x if is_label else x[0] * (x[0] in "^:") + "·" for x, is_label in pairs]
        indices = [self.inner(x.lstrip("^:")) for x, is_label in pairs if not is_label]
        head = f"{stem}_{{{','.join(shape)}}}" if len(shape) > 1 else "_".join([stem, *shape])
        head = head.replace(",:", ":")
        if arguments is not None:
            return Family(head)(*indices, *arguments)
        return Family(head)[tuple(indices)] if indices else sympy.Symbol(head)

    def _member(self, node: Any) -> sympy.Expr:
        return self._named(node, str(node.children[0]), [*map(self.raw, self.arguments(node))])

    def _value(self, node: Any) -> sympy.Expr:
        listed, signs, values = items(node), listing(node)[1::2], []
        for place, each in enumerate(listed):
            # The dots of a list are told by their neighbours.
            is_inside = is_node(each, "ellipsis") and 0 < place < len(listed) - 1
            around = node.__class__("items", listed[place - 1 : place + 2])
            values.append(self.unread(around) if is_inside else self.raw(each))
        if node.children[0] == nodes.ENTRY:
            return _entry(values[0], values[1:])
        value: Any = self._named(node, str(node.children[0]), values)
        if {*signs} <= {","}:
            return value
        # In H(X | Y), the bar is part of the function's name.
        return Family(f"⟦{value.family}(□{'□'.join(signs)}□)⟧")(*value.arguments)

    def _enclosed(self, node: Any) -> sympy.Expr:
        """Return the size of a set as the sum of 1 over it."""
        bar, inside, _ = node.children
        first, *_ = tokens = tokens_of(inside)
        if bar == "|" and first == "⦃" and (names := bound_by(inside)):
            return self._nested(inside, sympy.Sum, sympy.S.One, listing(inside), names)
        is_named = is_node(inside, "name", "value") and split(first)[0] in self.names.ranges
        if bar != "|" or not is_named:
            return super()._enclosed(node)
        text = self.source.text[first.start_pos : tokens[-1].end_pos]
        index = next((x for x in "ijkuv" if x not in self.bound | words_of(text)), "v''")
        return self.inner(f"Sum(1, {index} in {text})")

    def _group(self, node: Any) -> sympy.Expr:
        if node.children[0] == "⦃" and len(listing(node)) > 1:
            raise self.unsupported(node, "a set")
        return super()._group(node)

    def _called(self, node: Any, name: str, args: list[Any]) -> sympy.Expr:
        if name == "norm" and len(args) == 2 and name_of(args[1]) not in ("any", "dual"):
            kind = self.raw(args[1])
            if kind.is_number and not kind >= 1:
                raise self.unsupported(node, "a norm with p < 1")
            return Norm(self.raw(args[0]), sympy.Symbol("sup") if kind is sympy.oo else kind)
        return super()._called(node, name, args)

    def _count(self, node: Any) -> sympy.Expr:
        return self._call(node.__class__("call", node.children), counts=True)

    def _call(self, node: Any, counts: bool = False) -> sympy.Expr:
        """Return a call. A union ``counts`` its events that occur, an intersection the others."""
        name = str(node.children[0])
        kind: Any = nodes.BINDERS[name] if is_binder(node) else object
        if issubclass(kind, sympy.Derivative):
            raise self.unsupported(node, "a derivative")
        if not (counts or issubclass(kind, sympy.Sum | sympy.Product | Optimum)):
            return super()._call(node)
        if len(listing(node)) < 3:
            raise self.unsupported(node, "a sum with no range")
        term, _, *header = listing(node)
        names = _variables(node)
        if names[:2] == ["s", "t"] and names[2:] and is_node(header[0], "chain"):
            names.remove("t")
        # The first clause may have two variables, as in i < j, of which one may be fixed.
        is_pair = (
            is_node(header[0], "chain") and len({*map(name_of, header[0].children)} & {*names}) > 1
        )
        is_place = kind in (ArgMax, ArgMin) and len(names) > 1
        if not names or is_pair or is_place or is_node(header[0], "group"):
            return super()._count(node) if counts else super()._call(node)
        inside = self.binding(names)
        if not counts:
            return self._nested(node, kind, inside.raw(term), header, names)
        event = events.condition(inside, term)
        value = Indicator(event if kind is sympy.Or else events.opposite(event))
        return self._nested(node, sympy.Sum, value, header, names)

    def _nested(
        self, node: Any, kind: Any, value: sympy.Expr, header: list[Any], names: list[str]
    ) -> sympy.Expr:
        """Return a sum or an optimum over each name. A clause goes with the last name in it."""
        inside, subscripts, clauses = self.binding(names), subscripts_in(node), header[::2]
        for name in reversed(names):
            own = [x for x in clauses if name == names[0] or _mentions(x, name)]
            clauses = [x for x in clauses if not any(x is y for y in own)]
            span = inside._range(own, name, subscripts)
            value = inside._over(node, kind, value, span, name in subscripts)
        return value

    def _over(
        self, node: Any, kind: Any, value: sympy.Expr, span: binders.Range, is_subscript: bool
    ) -> sympy.Expr:
        first, last = span.first, span.last
        if kind in (sympy.Sum, sympy.Product) or span.integer:
            if span.is_interval and not is_subscript:
                raise self.unsupported(node, "a sum over an interval of real numbers")
            kind = _OVER_INTEGERS.get(kind, kind)
            first, last = span.integer_ends(self)
        else:
            span.conditions += span.open_ends()
            reals: Any = {ArgMax: ArgSup, ArgMin: ArgInf}
            kind = reals.get(kind, Supremum if kind.sign > 0 else Infimum)
        if span.conditions:
            others = [] if issubclass(kind, Optimum) else [(kind is sympy.Product, True)]
            pieces = [(value, events.both(*span.conditions))]
            pieces += [(sympy.Integer(x), test) for x, test in others]
            value = binders.piecewise(self, node, pieces)
        ends = (-sympy.oo if first is None else first, sympy.oo if last is None else last)
        return binder(kind, value, (span.index, *ends))

    def _range(self, clauses: list[Any], name: str, subscripts: set[str]) -> binders.Range:
        """Return a variable's range. Membership of a set is one more condition that is not read."""
        whole = binders.Range(sympy.Symbol(name), -sympy.oo, sympy.oo)
        try:
            (span,) = binders.ranges(self, [x for each in clauses for x in (each, ":")], [name])
        except InputError:
            tests = [events.condition(self, x) for x in clauses if name_of(x) != name]
            return replace(whole, conditions=tests)
        is_paired = not clauses or is_node(clauses[0].children[0], "group")
        if is_paired and span.first is span.last is None:
            # The pair (h, i) is in L, and nothing else is said of either.
            return replace(whole, conditions=span.conditions)
        is_counted = span.first is None and span.last is not None and name in subscripts
        span.first = sympy.S.One if is_counted else span.first
        if span.first is None or span.last is None:
            span.conditions.append(occurs(Family(f"⟦□ is a usual {name}⟧")(span.index)))
        return span


def _mentions(node: Any, name: str) -> bool:
    written = re.sub("[{}]", "", " ".join(tokens_of(node)))
    return bool(re.search(rf"(?<![^\W_]){re.escape(re.sub('[{}]', '', name))}(?![^\W_])", written))


def _variables(node: Any) -> list[str]:
    """Return what a call runs over, which may be a pair, or a name with a subscript."""
    term, _, first, *_ = listing(node)
    if not is_node(first, "chain") or len(first.children) > 3:
        middle = first.children[2] if is_node(first, "chain") else first
        found = bound_by(node)
        return found or [name_of(middle)] * (name_of(middle) in names_in(term))
    left, sign, right = first.children
    if sign == "in" and is_node(left, "group") and all(map(name_of, items(left))):
        return [*map(name_of, items(left))]
    is_ranged = sign == "in" or is_node(right, "span")
    if is_ranged and name_of(left) and not is_index(name_of(left)):
        # With no x_t in it, the term may depend on x_t in a way that is not written.
        return [name_of(left)] * _mentions(term, name_of(left))
    return bound_by(node)


def _entry(vector: sympy.Expr, indices: list[sympy.Expr]) -> sympy.Expr:
    """Return an entry of a vector. That of a sum or of a mean is the sum or the mean of entries."""
    number, rest = vector.as_coeff_Mul()
    if vector.is_Add:
        return nodes.add(*(_entry(each, indices) for each in vector.args))
    if number != 1 and rest != 1:
        return nodes.multiply(number, _entry(rest, indices))
    if isinstance(vector, Average):
        return Average(_entry(vector.value, indices), *vector.args[1:])
    if isinstance(vector, sympy.Sum) and not vector.has(sympy.Piecewise):
        term, limits = peeled(vector)
        if not sympy.Tuple(*indices).has(limits[0]):
            return binder(sympy.Sum, _entry(term, indices), limits)
    return Family(f"⟦(□)_{{{','.join('□' * len(indices))}}}⟧")(vector, *indices)


def shown(formula: Relation | sympy.Basic) -> str:
    """Return an outline as text, with each subscript in its place."""

    def plain(node: sympy.Basic) -> sympy.Basic:
        args = [plain(each) for each in node.args]
        if isinstance(node, sympy.Sum | sympy.Product | Optimum) and node.limits[0][1] is -sympy.oo:
            term, (index, _, last) = args[:2]
            is_guarded = isinstance(term, sympy.Piecewise)
            value, guard = term.args[0] if is_guarded else (term, sympy.true)
            places = [f"{index} <= {as_text(last)}"] * (last is not sympy.oo)
            places += [
                x
                for x in map(as_text, events.conjuncts(guard))
                if " usual " not in x and x != "True"
            ]
            text = re.sub("⟦([^⟧]* in [^⟧]*)⟧ == 1", r"\1", " and ".join(places)) or index
            return sympy.Symbol(f"{type(node).__name__}({as_text(value)}, {text})")
        if not isinstance(node, Member | Call):
            return rebuilt(node, args)
        return sympy.Symbol(with_arguments(node.family.name, [*map(as_text, args[1:])]))

    return as_text(on_sides(formula, plain) if isinstance(formula, Relation) else plain(formula))


def with_arguments(head: str, texts: list[str]) -> str:
    """Return a name with texts in the places that it keeps for them, and the others after it.

    >>> with_arguments("N_·", ["k", "t - 1"]), with_arguments("⟦□ mod K⟧", ["t"])
    ('N_k(t - 1)', '⟦t mod K⟧')
    """
    first, *pieces = re.split("[·□]", head)
    is_braced = head[0] == "⟦" or "{" in head
    inside = (x if is_braced or x.isalnum() else f"{{{x}}}" for x in texts)
    name = first + "".join(x.replace(" ", "") + y for x, y in zip(inside, pieces, strict=False))
    others = [] if head[0] == "⟦" else texts[len(pieces) :]
    return f"{name}({', '.join(others)})" if others else name
