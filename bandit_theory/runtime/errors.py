"""The error that bad input raises."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Bad input. The message is one line: the input, the cause and the way out."""


def unknown_name(kind: str, name: str, known: Iterable[str]) -> InputError:
    """Return the error for a mistyped name, with the nearest known one.

    >>> print(unknown_name("policy", "ucb2", ["ucb1", "unif"]))
    unknown policy 'ucb2'; did you mean 'ucb1'?
    """
    names = sorted(known)
    nearest = get_close_matches(name, names, n=1, cutoff=0.5)
    way_out = f"did you mean {nearest[0]!r}?" if nearest else f"choose from {', '.join(names)}"
    return InputError(f"unknown {kind} {name!r}; {way_out}")
