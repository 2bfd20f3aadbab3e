"""What every part of the formula builder needs: the text, the meaning of its names, and errors."""

import re
import zlib
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Self

import sympy

from bandit_theory.formula.families import Family
from bandit_theory.formula.glossary import UNREAD
from bandit_theory.formula.parse import nodes
from bandit_theory.formula.parse.grammar import Ambiguous, Source, Unsupported, read
from bandit_theory.formula.parse.names import Names
from bandit_theory.formula.parse.trees import listing, tokens_of, words_of
from bandit_theory.formula.relations import Relation
from bandit_theory.formula.tidy import tidy
from bandit_theory.runtime.errors import InputError

_VARIES = re.compile(
    r"(?<!,)(?<!, )(\\dots|[…⋯])|(?<![a-zA-Z])(O|o|Ocal|Otilde|Omega|Theta)\W*[(\[]"
)
"""What may stand for another number each time that it is written. The dots of a list do not."""


@dataclass(frozen=True)
class Context:
    """A place in a text. A subclass builds each kind of node by a method ``_kind``."""

    source: Source
    names: Names
    functions: Mapping[str, Callable[..., Any]] = field(default_factory=dict)
    bound: frozenset[str] = frozenset()
    reals: frozenset[str] = frozenset()
    """Those of the bound variables that are no integers."""
    notes: list[str] = field(default_factory=list)
    """The conventions that were applied, for the user to see."""
    assumed: list[Relation] = field(default_factory=list)
    """What the notation takes for granted."""
    doubts: list[str] = field(default_factory=list)
    """Parts with two readings. A proof covers both, and a counterexample may fit only one."""

    def formula(self, node: Any) -> sympy.Expr:
        return tidy(self.raw(node))

    def raw(self, node: Any) -> sympy.Expr:
        """Return the formula of a node, as written."""
        try:
            build = getattr(self, f"_{node.data}", None)
            if build is None:
                raise self.source.error(node, "expected a formula, with no relation or range in it")
            return build(node)
        except InputError:
            if not self.names.glossary.tolerant:
                raise
            return self.unread(node)

    def wording(self, node: Any) -> tuple[str, str]:
        """Return a node's text, and a mark of its place if it may mean something else elsewhere."""
        first, *_ = tokens = tokens_of(node)
        text = self.source.text[first.start_pos : tokens[-1].end_pos]
        text = re.sub(r"\s+", " ", re.sub("[⟦⟧]", "", text).translate(_BRACES)).strip()
        mark = f"{zlib.crc32(self.source.text.encode()) % 10_000}.{first.start_pos}"
        return text, mark * bool(_VARIES.search(text))

    def unread(self, node: Any) -> sympy.Expr:
        """Return an unknown that is named by a node's text, and varies with the indices in it."""
        text, mark = self.wording(node)
        indices = self.names.indices | self.bound
        stems = words_of(text) | set(re.findall("[a-zA-Z]+", text))
        used = [x for x in indices if x in stems or re.split("['_]", x)[0] in stems & self.bound]
        used.sort(key=lambda each: (_place(each, text), each))
        for number, index in enumerate(used, start=1):
            text = re.sub(_whole(index), f"#{number}", text)
        name, arguments = f"{UNREAD}{text}⟧{mark}", tuple(map(sympy.Symbol, used))
        if not used:
            return sympy.Symbol(name)
        counts = all(re.match("[aijkmnst](?![a-z])", x) and x not in self.reals for x in used)
        return Family(name)[arguments] if counts else Family(name)(*arguments)

    def inner(self, text: str) -> sympy.Expr:
        """Return the formula of a text that stands in a name, such as a subscript."""
        # In a subscript, A(t) is no product.
        calls = [each.start() for each in re.finditer(r"\b[A-Za-z](?=(_\w)?\(\w)", text)]
        source = read(text, "formula", nodes.NAMES, calls)
        return replace(self, source=source).raw(source.tree.children[0])

    def binding(self, names: Iterable[str], *, real: bool = False) -> Self:
        """Return the context inside a sum or an integral over some variables."""
        more = frozenset(names)
        reals = self.reals | more if real else self.reals - more
        return replace(self, bound=self.bound | more, reals=reals)

    def arguments(self, node: Any) -> list[Any]:
        """Return the contents of a bracket, which only commas may separate."""
        for sign in listing(node)[1::2]:
            if sign != ",":
                raise self.source.error(sign, f"unexpected '{sign}'")
        return listing(node)[::2]

    def placed(self, node: Any, build: Callable[..., Any], *args: Any) -> Any:
        """Call one of sympy's constructors, and report its complaint at a node."""
        try:
            return build(*args)
        except (TypeError, ValueError, NotImplementedError) as error:
            raise self.source.error(node, str(error).strip().partition("\n")[0]) from None

    def two_readings(self, node: Any, readings: str) -> InputError:
        return self.source.error(node, f"two readings: {readings}", Ambiguous)

    def unsupported(self, node: Any, what: str) -> InputError:
        return self.source.error(node, f"unsupported: {what}", Unsupported)


_BRACES = str.maketrans("⦃⦄∣", "{}|")


def _whole(index: str) -> str:
    return rf"(?<![a-zA-Z])\\?{re.escape(index)}(?![a-zA-Z'_^])"


def _place(index: str, text: str) -> int:
    found = re.search(_whole(index), text)
    return found.start() if found else len(text)
