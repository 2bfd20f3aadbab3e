"""What the names of some texts mean, read together: which are families, which plain numbers."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise
from typing import Any

import lark
import sympy

from bandit_theory.formula.glossary import NO_GLOSSARY, Glossary
from bandit_theory.formula.parse.grammar import Source
from bandit_theory.formula.parse.nodes import BINDERS, CONSTANTS
from bandit_theory.formula.parse.trees import (
    bound_by,
    bracket_of,
    head_of,
    is_node,
    items,
    mentions,
    name_of,
    names_in,
    split,
    subscripts_in,
    tokens_of,
    unbracketed,
    words_of,
)

_LETTER = r"(?:[0-9]*(?:[a-zA-Z](?:hat|bar|tilde|_star)?|ell|tau)'*|[0-9]+)"
_INDEX = re.compile(rf"{_LETTER}(?:[-+*]{_LETTER})*|[a-zA-Z]+_.+")
_PULLED = re.compile("[AIJ](_.+)?")
"""The usual names of the arm that is pulled. As a subscript it picks a member."""
Shape = tuple[str, tuple[str, ...], bool]
"""A family's stem, its subscripts with a dot for each index, and whether it is a function."""


@dataclass(frozen=True)
class Names:
    """The families, and the names that stand somewhere as a number."""

    families: frozenset[Shape]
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
    fixed: frozenset[str] = frozenset()
    """The letters that stand somewhere outside every sum over them."""
    horizons: frozenset[str] = frozenset()
    """The names that stand somewhere but as the whole of an exponent with a factor after it."""
    sets: frozenset[str] = frozenset()
    """The stems of the sets of indices."""
    ranges: frozenset[str] = frozenset()
    """The stems of all that something is said to be in."""
    called: frozenset[str] = frozenset()
    """The stems of the unknown functions."""
    glossary: Glossary = NO_GLOSSARY
    widely: bool = False
    """Whether a word is taken in its strongest sense, as a counterexample needs."""

    def member(self, name: str, *, called: bool = False) -> tuple[str, list[str]] | None:
        """Return the family and the texts of the indices, if a subscripted name is a member."""
        stem, subscripts = split(name)
        kin = sorted(each for each in self.families if each[0] == stem)
        for _, pattern, is_function in kin:
            pairs = list(zip(pattern, subscripts, strict=False))
            fits = all(x == y or (x == _dot(y) and self._is_index(y)) for x, y in pairs)
            if fits and len(pattern) == len(subscripts) and is_function == called:
                indices = [y.lstrip("^") for x, y in pairs if x == _dot(y)]
                shared = len(kin) > 1 or (stem in self.called and not called)
                plain = set(pattern) == {"."} and (not shared or (len(pattern) == 1 and not called))
                return stem if plain else f"{stem}_{{{','.join(pattern)}}}", indices
        return None

    def _is_index(self, subscript: str) -> bool:
        return bool(_INDEX.fullmatch(subscript.lstrip("^"))) or mentions(subscript, self.indices)


def survey(
    sources: Sequence[Source],
    numbers: Iterable[str] = (),
    hypotheses: Sequence[Source] = (),
    glossary: Glossary = NO_GLOSSARY,
) -> Names:
    """Return the meaning of the names in some texts, of which some may be hypotheses.

    ``Delta_i`` is a member of a family if some sum or hypothesis runs over its subscript, or if
    ``Delta[i]`` is written somewhere. Otherwise it is one number with a long name.
    """
    plain = set(numbers)
    counts, raised = Counter(plain), Counter[str]()
    indices: set[str] = set()
    fixed: set[str] = set()
    sets: set[str] = set()
    ranges: set[str] = set()
    brackets: dict[str, frozenset[Any]] = {}
    uses: list[tuple[str, frozenset[str], bool]] = []
    premises = set(map(id, hypotheses))
    for source in sources:
        for node, bound, after in _walk(source.tree):
            indices |= bound
            sets |= _sets(node)
            if is_node(node, "chain") and node.children[1] == "in":
                ranges.add(split(tokens_of(node.children[2])[0])[0])
            if is_node(node, "power") and after is not None:
                raised[name_of(unbracketed(node.children[2]))] += 1
            if (head := head_of(node)) and bracket_of(after) and head not in names_in(after):
                brackets[head] = brackets.get(head, frozenset()) | {after}
            name = str(node.children[0]) if is_node(node, "name", "value", "member") else ""
            if is_node(node, "member"):
                uses.append(
                    (f"{name}_{{{','.join('i' * len(items(node)))}}}", frozenset("i"), False)
                )
            elif name:
                uses += [
                    (each, bound, each == name and node.data == "value") for each in _nested(name)
                ]
                fixed |= (words_of(name) if id(source) not in premises else {name}) - bound
            if is_node(node, "name"):
                counts[name] += 1
                plain.update([] if bracket_of(after) else [name])
    stated = [each for source in hypotheses for each in _subjects(source.tree)]
    written = [names_in(each.tree) for each in hypotheses]
    names = Names(
        _shapes(uses),
        frozenset(plain),
        frozenset(indices),
        brackets,
        frozenset(name for name, count in counts.items() if count == 1),
        frozenset(name for name, _ in stated),
        frozenset(name for name, sign in stated if sign == "=="),
        frozenset().union(*written),
        frozenset(fixed),
        frozenset(counts - raised),
        frozenset(sets),
        frozenset(ranges),
        frozenset(split(name)[0] for name, _, called in uses if called),
        glossary,
    )
    while True:
        # In a_i <= b_i, b is a family if a is.
        for each in written:
            places = (x for member in map(names.member, each) if member for x in member[1])
            running = frozenset(words_of(" ".join(places)))
            uses += [(x, running, False) for name in each for x in _nested(name) if running]
        if (families := _shapes(uses)) == names.families:
            return names
        names = replace(names, families=families)


def _walk(tree: Any) -> Iterator[tuple[Any, frozenset[str], Any]]:
    """Yield each node, the indices that run there, and the factor that follows it."""
    stack: list[tuple[Any, frozenset[str], Any]] = [(tree, frozenset(), None)]
    while stack:
        node, bound, after = stack.pop()
        real = is_node(node, "call") and BINDERS.get(node.children[0]) in _OVER_REALS
        bound |= frozenset(() if real else bound_by(node))
        for before, each in pairwise([x for x in node.children if isinstance(x, lark.Tree)]):
            bound |= subscripts_in(each) if is_node(before, "ellipsis") else frozenset()
        if is_node(node, "described"):
            bound |= subscripts_in(node) if re.search("creasing", str(node)) else frozenset()
        yield node, bound, after
        for child, following in zip(node.children, [*node.children[1:], None], strict=True):
            if isinstance(child, lark.Tree):
                stack.append((child, bound, following if is_node(node, "run") else None))


_OVER_REALS = (sympy.Integral, sympy.Derivative)


def _nested(name: str) -> Iterator[str]:
    """Yield a name, and those with subscripts of their own that stand in its subscripts."""
    yield name
    for subscript in split(name)[1]:
        for each in re.findall(r"[^\W\d_]+_(?:\{.*\}|\w+)", subscript):
            yield from _nested(each)


def _shapes(uses: Iterable[tuple[str, frozenset[str], bool]]) -> frozenset[Shape]:
    """Return the families. A place is an index if it runs, or differs between two members."""
    kinds = defaultdict(list)
    for name, bound, called in set(uses):
        stem, subscripts = split(name)
        runs = [mentions(x, bound) or bool(_PULLED.fullmatch(x)) for x in subscripts]
        labels = tuple(
            _dot(x) if moves or _INDEX.fullmatch(x.lstrip("^")) else x
            for x, moves in zip(subscripts, runs, strict=True)
        )
        kinds[stem, labels, called].append((subscripts, runs))
    found = set()
    for (stem, labels, called), members in kinds.items():
        if not (called or any(any(runs) for _, runs in members)):
            continue
        pattern = tuple(
            label if called or any(r[k] or x[k] != first for x, r in members) else first
            for k, (label, first) in enumerate(zip(labels, members[0][0], strict=True))
        )
        if {".", "^."} & {*pattern}:
            found.add((stem, pattern, called))
    return frozenset(found)


def _dot(subscript: str) -> str:
    """Return what stands for an index in a family's name. One from a superscript keeps its ^."""
    return "^." if subscript.startswith("^") else "."


def _sets(node: Any) -> set[str]:
    """Return the stems that a relation uses as sets of indices."""
    if not is_node(node, "chain"):
        return set()
    left, sign, right, *_ = node.children
    within = sign == "subset" and bracket_of(right) and not any(right.find_data("chain"))
    named = [left] if within else [right] if sign in ("in", "not in") else []
    parts = (x for each in named for x in (each.children if is_node(each, "side") else [each]))
    return {split(name_of(each))[0] for each in parts} - {"", "R", "N", "Z"}


def _subjects(statement: Any) -> Iterator[tuple[str, str]]:
    """Yield each name that a hypothesis is about, and the sign that follows it."""
    for clause in statement.children[:-1:2]:
        if not is_node(clause, "chain") or clause.children[1] == "in":
            yield from ((str(x), "") for x in tokens_of(clause)[:2] if x.type == "NAME")
            continue
        sides, signs = clause.children[::2], [*clause.children[1::2], ""]
        for place, (side, sign) in enumerate(zip(sides, signs, strict=True)):
            name = name_of(side)
            # A constant may be a bound, as in e <= n, x < pi and pi < x < 2pi.
            below = place == 0 and sign[0] == "<" and (name == "e" or len(sides) > 2)
            if name and not (name in CONSTANTS and (below or not sign)):
                yield name, sign
            if is_node(side, "sum") and sign == "==":
                terms = map(name_of, side.children[::2])
                yield from ((each, "") for each in terms if each in CONSTANTS)
        for left, right in pairwise(sides):
            written = names_in(left) | names_in(right)
            if written <= CONSTANTS.keys():
                yield from ((name, "") for name in written)
