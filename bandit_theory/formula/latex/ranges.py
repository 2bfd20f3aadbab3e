"""What stands under a sum or a limit. Each reader gives the index and a call's arguments."""

import re
from collections.abc import Callable

from bandit_theory.formula.latex.tokens import Token, Unreadable, spelled
from bandit_theory.formula.latex.vocabulary import RELATIONS

TERM, EMPTY = "\x03", "\x04"
"""Where the term goes, and what stands for a term that is left out: 0, or 1 in a product."""
Respell = Callable[[list[Token]], str]


def approach(below: list[Token], plain: Respell) -> tuple[str, str]:
    r"""Read ``n \to \infty`` or ``x \to 0^+``."""
    if spelled(below[1:2]) not in (r"\to", r"\downarrow", r"\uparrow"):
        raise Unreadable(r"a limit needs a variable and its target, as in n \to \infty")
    index, target = plain(below[:1]), below[2:]
    side = {r"\downarrow": ", right", r"\uparrow": ", left"}.get(below[1].text, "")
    if sign := re.search(r"\^\{?([-+])\}?$", spelled(target)):
        target, side = target[: -len(sign.group())], ", right" if sign[1] == "+" else ", left"
    return index, f"({TERM}, {index}, {plain(target)}{side})"


def index_range(
    below: list[Token], above: list[Token] | None, plain: Respell, arms: str, outer: list[str]
) -> tuple[str, str]:
    r"""Read ``t=1`` with its top, ``1 \le t \le n``, ``t \ge 1``, ``i \in [K]`` or some arms.

    ``outer`` has the indices of the sums around this one.
    """
    cut = next((k for k, each in enumerate(below) if each.text == ":"), len(below))
    below, condition = below[:cut], below[cut + 1 :]
    places = [k for k, each in enumerate(below) if each.text in RELATIONS or each.text == r"\in"]
    signs = [RELATIONS.get(below[k].text, "in") for k in places]
    ends = zip([-1, *places], [*places, len(below)], strict=True)
    parts = [below[start + 1 : stop] for start, stop in ends]
    index = parts[len(parts) // 3]
    if not re.fullmatch(r"\\?[a-zA-Z]+(_\w)?", spelled(index)) or len(index) not in (1, 3):
        raise Unreadable("a sum needs one index, and its range")
    name = plain(index)
    if above is not None and signs == ["=="]:
        first, last = plain(parts[1]), plain(above)
    elif above is not None:
        raise Unreadable("a sum needs one index, and its range")
    elif len(signs) == 2 and set(signs) <= {"<", "<="}:
        first = _first(plain(parts[0]), outer, strict=signs[0] == "<")
        last = _last(plain(parts[2]), outer, strict=signs[1] == "<")
    elif signs in ([">="], [">"]) and name not in "ij":
        first, last = _first(plain(parts[1]), outer, strict=signs == [">"]), "oo"
    elif signs == ["in"] and re.fullmatch(r"\[[^,]+\]", spelled(parts[1])):
        first, last = "1", plain(parts[1][1:-1])
    elif signs == ["!="] and re.fullmatch(r"[a-z]\^\{?(\*|\\star)\}?", spelled(parts[1])):
        first, last = f"FirstArm({arms}, {plain(parts[1])})", arms
    elif not signs and name in "ij":
        first, last = f"FirstArm({arms})", arms
    else:
        raise Unreadable(f"the range of the sum over {name} is not stated")
    term = f"Piecewise(({TERM}, {plain(condition)}), ({EMPTY}, True))" if condition else TERM
    return name, f"({term}, ({name}, {first}, {last}))"


def _is_integer(end: str, outer: list[str]) -> bool:
    # In t > u, u may be any real. Only the letters that always count are taken for integers.
    counter = "|".join(["[i-nKMNT]", *map(re.escape, outer)])
    return bool(re.fullmatch(rf"[0-9]+|({counter})( [-+] [0-9]+)?|oo", end))


def _first(end: str, outer: list[str], *, strict: bool) -> str:
    if _is_integer(end, outer):
        return f"{end} + 1" if strict else end
    return f"floor({end}) + 1" if strict else f"ceil({end})"


def _last(end: str, outer: list[str], *, strict: bool) -> str:
    if _is_integer(end, outer):
        return f"{end} - 1" if strict and end != "oo" else end
    return f"ceil({end}) - 1" if strict else f"floor({end})"
