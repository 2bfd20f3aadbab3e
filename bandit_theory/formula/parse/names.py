"""What the names of some texts mean, read together: which are families, which plain numbers."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import lark
import sympy

from bandit_theory.formula.parse.grammar import Source
from bandit_theory.formula.parse.nodes import BINDERS, CONSTANTS

_OVER_INDICES = (sympy.Sum, sympy.Product, sympy.Limit)
_LETTER = r"(?:[0-9]*(?:[a-zA-Z](?:_star)?|ell|tau)'*|[0-9]+)"
_WORD = re.compile(r"[^\W\d_]\w*'*")
_INDEX = re.compile(rf"{_LETTER}(?:[-+*]{_LETTER})*")


@dataclass(frozen=True)
class Names:
    """The families, and the names that stand somewhere as a number."""

    families: frozenset[str]
    numbers: frozenset[str]
    indices: frozenset[str] = frozenset()
    """The names that some sum, limit or hypothesis runs over."""
    brackets: Mapping[str, frozenset[Any]] = field(default_factory=dict)
    """The brackets that follow each name, and do not hold it."""
    once: frozenset[str] = frozenset()
    """The names that are written only once."""
    subjects: frozenset[str] = frozenset()
    """The names that a hypothesis is about. A constant among them is used as a variable."""
    defined: frozenset[str] = frozenset()
    """Those of them that an equation defines."""
    assumed: frozenset[str] = frozenset()
    """All the names in hypotheses."""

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
    return not set(_WORD.findall(subscript)).isdisjoint(indices)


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


def survey(
    sources: Sequence[Source], numbers: Iterable[str] = (), hypotheses: Sequence[Source] = ()
) -> Names:
    """Return the meaning of the names in some texts, of which some may be hypotheses.

    ``Delta_i`` is a member of a family if some sum or hypothesis runs over its subscript, or if
    ``Delta[i]`` is written somewhere. Otherwise it is one number with a long name.
    """
    families, plain = set(), set(numbers)
    counts = Counter(plain)
    indices: set[str] = set()
    brackets: dict[str, frozenset[Any]] = {}
    stack: list[tuple[Any, frozenset[str], Any]] = [(x.tree, frozenset(), None) for x in sources]
    while stack:
        node, bound, after = stack.pop()
        if is_node(node, "member"):
            families.add(_family(str(node.children[0]), [""], 0))
        if (head := head_of(node)) and bracket_of(after) and head not in names_in(after):
            brackets[head] = brackets.get(head, frozenset()) | {after}
        if is_node(node, "name"):
            name = str(node.children[0])
            counts[name] += 1
            if "_{(" in name:
                # From LaTeX, this is the value of an unknown function.
                called = name.partition("_{(")[0]
                brackets[called] = brackets.get(called, frozenset()) | {node}
            if not bracket_of(after):
                plain.add(name)
            families |= _families(name, bound)
        bound |= frozenset(_bound_by(node))
        indices |= bound
        for child, following in zip(node.children, [*node.children[1:], None], strict=True):
            if isinstance(child, lark.Tree):
                stack.append((child, bound, following if is_node(node, "run") else None))
    stated = [each for source in hypotheses for each in _subjects(source.tree)]
    written = [names_in(each.tree) for each in hypotheses]
    names = Names(
        frozenset(families),
        frozenset(plain),
        frozenset(indices),
        brackets,
        frozenset(name for name, count in counts.items() if count == 1),
        frozenset(name for name, _ in stated),
        frozenset(name for name, sign in stated if sign == "=="),
        frozenset().union(*written),
    )
    return _with_companions(names, written)


def _families(name: str, indices: Iterable[str]) -> set[str]:
    stem, subscripts = split(name)
    return {_family(stem, subscripts, k) for k, x in enumerate(subscripts) if mentions(x, indices)}


def _with_companions(names: Names, hypotheses: list[set[str]]) -> Names:
    """In ``a_i <= b_i``, b is a family if a is."""
    found = set(names.families)
    for written in hypotheses:
        places = " ".join(member[1] for member in map(names.member, written) if member)
        found.update(*(_families(each, _WORD.findall(places)) for each in written))
    if found == names.families:
        return names
    return _with_companions(replace(names, families=frozenset(found)), hypotheses)


def _subjects(statement: Any) -> Iterator[tuple[str, str]]:
    """Yield each name that a hypothesis is about, and the sign that follows it."""
    for clause in statement.children[:-1:2]:
        if not is_node(clause, "chain"):
            yield from ((str(x), "") for x in tokens_of(clause)[:2] if x.type == "NAME")
            continue
        sides, signs = clause.children[::2], [*clause.children[1::2], ""]
        for place, (side, sign) in enumerate(zip(sides, signs, strict=True)):
            name = str(side.children[0]) if is_node(side, "name") else ""
            # A constant may be a bound, as in e <= n, x < pi and pi < x < 2pi.
            below = place == 0 and sign[0] == "<" and (name == "e" or len(sides) > 2)
            if name and not (name in CONSTANTS and (below or not sign)):
                yield name, sign
            if is_node(side, "sum") and sign == "==":
                terms = (str(x.children[0]) for x in side.children[::2] if is_node(x, "name"))
                yield from ((each, "") for each in terms if each in CONSTANTS)
        for left, right in pairwise(sides):
            if (written := names_in(left) | names_in(right)) <= CONSTANTS.keys():
                yield from ((name, "") for name in written)


def tokens_of(node: Any) -> list[lark.Token]:
    return list(node.scan_values(lambda each: each is not None))


def names_in(node: Any) -> set[str]:
    return {str(each) for each in tokens_of(node) if each.type == "NAME"}


def head_of(node: Any) -> str:
    """Return the name that a factor consists of, but for any power or index."""
    if is_node(node, "power") or is_node(node, "superscript"):
        node = node.children[0]
    return str(node.children[0]) if is_node(node, "name") or is_node(node, "member") else ""


def bracket_of(node: Any) -> str:
    """Return the round or square bracket that a factor starts with, as an argument would."""
    while isinstance(node, lark.Tree):
        node = node.children[0]
    return str(node) if node in ("(", "[") else ""
