"""Says of a vector's entries what a paper says of the vector: that it is in a box or a simplex."""

import re
from collections.abc import Iterator

from bandit_theory.document import plain

_SCRIPT = r"(?:\w|\\[a-zA-Z]+|\{(?:[^{}]|\{[^{}]*\})*\})"
_BOX = re.compile(rf"(?:\\left)?\[([^\[\],]+),([^\[\],]+?)(?:\\right)?\] ?\^{_SCRIPT}")
_BINARY = re.compile(rf"\\\{{ ?0 ?, ?1 ?\\\}} ?\^{_SCRIPT}")
_SIMPLEX = re.compile(
    r"\\(?:Delta|triangle)(?:(?:_|\^(?=\{\w-1\})|(?=\())[{(\[]*([a-zA-Z])(?:-1)?[})\]]*"
    rf"|[_^]{_SCRIPT}|\([^()]*\))?"
)
_VECTOR = re.compile(r"([a-zA-Z]+)(?:([_^])\{?([a-z])\}?)?")
_ENTRY = r"\{? ?[aijk]\b ?\}?"


def of_entries(vector: str, space: str, spelt: str) -> tuple[str, list[str]]:
    r"""Return an index, and LaTeX for what holds at each of its values.

    ``spelt`` has the paper's formulas, which show how it writes an entry.

    >>> of_entries("p_t", r"\Delta_N", "p_t(i) + x")
    ('k', ['p_t(k) \\ge 0', '\\sum_{k=1}^{N} p_t(k) = 1', '\\|p_t\\|_1 = 1'])
    """
    name = _VECTOR.fullmatch(plain.spelling(vector).replace(" ", ""))
    taken = plain.free_names(plain.spelling(f"{vector} {space}"))
    index = next((each for each in "kji" if each not in taken), "")
    if not (name and index) or r"\times" in space:
        return "", []
    entries = [*_entries(vector, name, index, spelt)]
    if box := _BOX.fullmatch("[0,1]^N" if _BINARY.fullmatch(space) else space):
        bounds = [rf"{box[1]} \le {each} \le {box[2]}" for each in entries]
        is_unit = re.fullmatch(r"(0|-1),\+?1", f"{box[1]},{box[2]}".replace(" ", ""))
        return index, bounds + [rf"\|{vector}\|_\infty \le 1"] * bool(is_unit)
    if not (simplex := _SIMPLEX.fullmatch(space.replace(" ", ""))):
        return "", []
    sums = [rf"\sum_{{{index}=1}}^{{{simplex[1]}}} {x} = 1" for x in entries if simplex[1]]
    return index, [*(rf"{each} \ge 0" for each in entries), *sums, rf"\|{vector}\|_1 = 1"]


def _entries(vector: str, name: re.Match[str], index: str, spelt: str) -> Iterator[str]:
    """Yield each way in which the paper writes an entry of a vector."""
    stem, sign, time = name.groups()
    own = rf"\{sign}\{{? ?{time} ?\}}?" if sign else ""
    other = "^" if sign == "_" else "_"
    head = vector[: vector.rindex(sign)] if sign else vector
    ways = {
        f"{vector}({index})": rf"{own}\( ?[aijk]\b",
        f"{vector}{other}{index}": rf"({own}\{other}{_ENTRY}|\{other}{_ENTRY}{own})",
    }
    pairs = {
        f"{head}_{{{time},{index}}}": rf"_\{{ ?{time} ?,? ?[aijk] ?\}}",
        f"{head}_{{{index},{time}}}": rf"_\{{ ?[aijk] ?,? ?{time} ?\}}",
    }
    found = [x for x, form in (ways | pairs).items() if re.search(rf"\b{stem}{form}", spelt)]
    # With both orders of the subscripts in use, neither tells which is the entry's.
    is_unclear = sign != "_" or pairs.keys() <= {*found}
    yield from (each for each in found if not (is_unclear and each in pairs))
