"""What the names of some texts mean, read together: which are families, which plain numbers."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import lark
import sympy

from bandit_theory.formula.parse.grammar import Source
from bandit_theory.formula.parse.nodes import BINDERS

_OVER_INDICES = (sympy.Sum, sympy.Product, sympy.Limit)
_LETTER = r"(?:[0-9]*(?:[a-zA-Z]|ell|tau)'*|[0-9]+)"
_INDEX = re.compile(rf"{_LETTER}(?:[-+*]{_LETTER})*")


@dataclass(frozen=True)
class Names:
    """The families, and the names that stand somewhere as a number."""

    families: frozenset[str]
    numbers: frozenset[str]
    indices: frozenset[str] = frozenset()
    """The names that some sum, limit or hypothesis runs over."""

    def member(self, name: str) -> tuple[str, str] | None:
        """Return the family and the text of the index, if a subscripted name is a member."""
        stem, subscripts = split(name)
        for position, subscript in enumerate(subscripts):
            family = _family(stem, subscripts, position)
            is_index = _INDEX.fullmatch(subscript) or mentions(subscript, self.indices)
            if family in self.families and is_index:
                return family, subscript
        return None


def split(name: str) -> tuple[str, list[str]]:
    """Return the stem of a name, with any final primes, and its subscripts.

    >>> split("S_{j,t-1}"), split("x_t'")
    (('S', ['j', 't-1']), ("x'", ['t']))
    """
    bare = name.rstrip("'")
    stem, _, rest = bare.partition("_")
    stem += name.removeprefix(bare)
    parts = re.findall(r"\{([^}]*)\}|([^_{}]+)", rest)
    return stem, [each for braced, bare in parts for each in (braced or bare).split(",")]


def mentions(subscript: str, indices: Iterable[str]) -> bool:
    """Return whether a subscript such as ``t-1`` uses any of some indices."""
    return not set(re.findall(r"[^\W\d_]\w*'*", subscript)).isdisjoint(indices)


def _family(stem: str, subscripts: list[str], position: int) -> str:
    """Return the family's name. A dot stands for its index if it has other subscripts."""
    marked = [*subscripts[:position], ".", *subscripts[position + 1 :]]
    return stem if len(marked) == 1 else f"{stem}_{{{','.join(marked)}}}"


def is_node(node: Any, kind: str) -> bool:
    return isinstance(node, lark.Tree) and node.data == kind


def items(node: Any) -> list[Any]:
    """Return the arguments of a call, or the contents of a bracket."""
    listed = next((each for each in node.children if is_node(each, "items")), None)
    return [] if listed is None else listed.children[::2]


def _bound_by(node: Any) -> Iterator[str]:
    if is_node(node, "statement") and node.children[-1] is not None:
        yield str(node.children[-1].children[1])
    if is_node(node, "call") and BINDERS.get(node.children[0]) in _OVER_INDICES:
        for each in items(node)[1:]:
            first = each.children[0] if is_node(each, "chain") else each
            first = items(each)[0] if is_node(each, "group") else first
            if is_node(first, "name"):
                yield str(first.children[0])
            if is_node(each, "name"):
                return


def survey(sources: Iterable[Source], numbers: Iterable[str] = ()) -> Names:
    """Return the meaning of the names in some texts.

    ``Delta_i`` is a member of a family if some sum or hypothesis runs over its subscript, or if
    ``Delta[i]`` is written somewhere. Otherwise it is one number with a long name.
    """
    families, plain = set(), set(numbers)
    indices: set[str] = set()
    stack: list[tuple[Any, frozenset[str], bool]] = [
        (each.tree, frozenset(), False) for each in sources
    ]
    while stack:
        node, bound, before_bracket = stack.pop()
        if is_node(node, "member"):
            families.add(_family(str(node.children[0]), [""], 0))
        if is_node(node, "name"):
            name = str(node.children[0])
            if not before_bracket:
                plain.add(name)
            stem, subscripts = split(name)
            for position, subscript in enumerate(subscripts):
                if mentions(subscript, bound):
                    families.add(_family(stem, subscripts, position))
        bound |= frozenset(_bound_by(node))
        indices |= bound
        for child, following in zip(node.children, [*node.children[1:], None], strict=True):
            if isinstance(child, lark.Tree):
                stack.append((child, bound, is_node(node, "run") and opens_bracket(following)))
    return Names(frozenset(families), frozenset(plain), frozenset(indices))


def opens_bracket(node: Any) -> bool:
    """Return whether a factor starts with a round bracket, as a function's argument would."""
    while isinstance(node, lark.Tree):
        node = node.children[0]
    return node is not None and node.type == "LPAR"
