"""What a user or a document says about its names. It needs no sympy."""

from dataclasses import dataclass

UNREAD = "⟦"
"""A subterm that is not understood stands in plain text as ``⟦its source⟧``."""


@dataclass(frozen=True)
class Glossary:
    """Each set holds names, such as ``muhat_1``, or stems, such as ``muhat``."""

    tolerant: bool = False
    """Whether a subterm that is not understood becomes an unknown, and is not refused."""
    functions: frozenset[str] = frozenset()
    numbers: frozenset[str] = frozenset()
    """A bracket after one of these is a factor."""
    random: frozenset[str] = frozenset()
    constant: frozenset[str] = frozenset()
    vectors: frozenset[str] = frozenset()
    matrices: frozenset[str] = frozenset()
    arms: str = "K"
    """The number of arms, which ends a sum over i that has no range."""
    own: frozenset[str] = frozenset()
    """Names such as ``Phi``, ``e`` and ``O`` that lose their usual meaning."""
    labels: frozenset[str] = frozenset()
    """Superscripts that are indices, and no powers. ``p^t`` is one of the stem p alone."""
    labelled: frozenset[str] = frozenset()
    """Stems that take no power, so that each of their superscripts is an index."""


NO_GLOSSARY = Glossary()


def is_unread(name: object) -> bool:
    """Return whether a symbol or a family stands for a subterm that was not understood."""
    return str(name).startswith(UNREAD)


def among(name: str, names: frozenset[str] | set[str]) -> bool:
    """Return whether a name or its stem is one of some names.

    >>> among("X_1", {"X"}), among("X", {"X_1"})
    (True, False)
    """
    return name in names or name.partition("_")[0] in names
