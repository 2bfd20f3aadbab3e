"""The range of a sum or a limit, and how far it reaches. What print leaves unclear is refused."""

import re
from collections.abc import Callable

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.source import Stream, Token, Unreadable, spelled

TERM, EMPTY = "\x03", "\x04"
"""Where the term goes, and what stands for a term that is left out: 0, or 1 in a product."""
Respell = Callable[[list[Token]], str]
_BINDERS = (r"\sum", r"\prod", r"\lim")


def approach(below: list[Token], plain: Respell) -> tuple[str, str]:
    r"""Return a limit's variable and arguments, from ``n \to \infty`` or ``x \to 0^+``."""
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

    Return the index and the call's arguments. ``outer`` has the indices of the enclosing sums.
    """
    cut = next((k for k, each in enumerate(below) if each.text == ":"), len(below))
    below, condition = below[:cut], below[cut + 1 :]
    places = [
        k for k, each in enumerate(below) if each.text in words.RELATIONS or each.text == r"\in"
    ]
    signs = [words.RELATIONS.get(below[k].text, "in") for k in places]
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


def require_scope(command: str, index: str, stream: Stream) -> None:
    """Refuse a sum whose index comes up again in a later term, unless it is bound anew."""
    ahead, depth, header = 0, 0, None
    while (text := stream.peek(ahead)) and not (depth == 0 and text in words.CLOSERS):
        starred = re.match(
            r"\^\{?(\*|\\star)", "".join(map(stream.peek, range(ahead + 1, ahead + 4)))
        )
        if text.lstrip("\\") == index and not starred:
            if header is not None:
                return
            raise Unreadable(
                f"two readings: the terms after {command} use {index}, and may be inside it or "
                "outside; add brackets"
            )
        depth += (text in words.BRACKETS and text != "|") - (text in words.CLOSERS)
        # Under another binder, this counts the braces that are open.
        if text in _BINDERS:
            header = 0
        elif header is not None and text != "_":
            header = header + (text == "{") - (text == "}") or None
        ahead += 1


def require_factors(index: str, factors: list[str]) -> None:
    """Refuse a product whose last factors are set apart, and do not use its index."""
    for place, factor in enumerate(factors[1:], start=1):
        binds = factor.startswith(("Sum(", "Product("))
        used = index in re.findall(r"[^\W\d_]+(?:_\d)?", " ".join(factors[place:]))
        if (binds and f", ({index}, " in factor) or ((binds or factor in ("*", "/")) and not used):
            raise Unreadable(
                r"two readings: the last factors may be inside \prod or outside; add brackets"
            )


def require_seen(inside: str, following: str, *, alone: bool, after_a_factor: bool) -> None:
    """Refuse braces that group what print, which does not show them, leaves apart."""
    count = 1
    while count:
        inside, count = re.subn(r"\([^(){}]*\)|\{[^(){}]*\}|\[[^][]*\]", "x", inside)
    terms = re.search(r"[\w!] [-+] ", inside) or (after_a_factor and inside[0] in "+-")
    raised = following in ("^", "!") and " " in inside.replace(" ^x", "")
    if raised or (terms and not alone):
        raise Unreadable("two readings: braces are not printed, so they may group or not; use ( )")
