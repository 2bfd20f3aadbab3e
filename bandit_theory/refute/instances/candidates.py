"""The values that searches try: simple ones first, so that a counterexample shrinks to them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from fractions import Fraction
from typing import Any, TypeAlias

Pick: TypeAlias = Callable[[Sequence[Any]], Any]
"""Chooses one of several options."""


def _fractions(text: str) -> tuple[Fraction, ...]:
    return tuple(map(Fraction, text.split()))


BEST_MEANS = _fractions("1/2 1 9/10 3/5 4/5 7/10 3/10 1/10 99/100 1/100")
GAPS = _fractions("1 4/5 1/2 2/5 3/10 1/5 1/10 1/20 1/50 1/100 1/1000 1/1000000")
SHARES = _fractions("1/2 0 1 1/4 3/4 1/10 9/10 1/3 2/3 1/100 99/100 1/10000 9999/10000")
"""Positions within a bounded range."""
MAGNITUDES = _fractions("1 0 1/2 2 1/4 3/2 3 1/10 5 10 1/100 100 1/10000 1000 1e6 1e9 1e16")
"""Distances of a real variable from its only bound."""
_COUNTS = (*range(9), 10, 13, 16, 20, 25, 32, 40, 50, 70)
_COUNTS += tuple(digit * 10**power for power in range(2, 19) for digit in (1, 3))


@dataclass(frozen=True)
class Size:
    """How far a case's integers may lie above their least values."""

    arms: tuple[int, ...]
    counts: tuple[int, ...]


def _size(arms: int, least: int, most: int) -> Size:
    return Size(
        tuple(each for each in _COUNTS if each <= arms),
        (0, *(each for each in _COUNTS if least <= each <= most)),
    )


SIZES = (
    _size(arms=1, least=1, most=6),
    _size(arms=0, least=1, most=50),
    _size(arms=2, least=1, most=16),
    _size(arms=1, least=50, most=10**5),
    _size(arms=1, least=10**3, most=10**18),
    _size(arms=50, least=1, most=10**18),
)
