"""Refuses a formula in which print does not show how far a sum, a product or a group reaches."""

import re

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.tokens import Stream, Unreadable

_BINDERS = (r"\sum", r"\prod", r"\lim")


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
