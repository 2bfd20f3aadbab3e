"""Trades a witness for the simplest one nearby. Each trade is certified again."""

import math
from collections.abc import Iterator, Sequence
from fractions import Fraction

from flint import arb, ctx, fmpq

from bandit_theory.evaluate.point.arithmetic import Number, Undefined, Unresolved
from bandit_theory.evaluate.point.evaluator import Evaluator, exported, imported
from bandit_theory.refute.points.probe import Failure, Probe
from bandit_theory.refute.points.space import Coordinate, Outside

_SPELLED = "1 0 2 1/2 -1 3 1/4 3/4 -1/2 4 1/3 10 1/10 -2 3/2 2/3 5 9/10 100 1/100 -9/10 -10 1000"
SIMPLE = tuple(fmpq(each) for each in _SPELLED.split())
_WORK = 400_000
_DIGITS = (1, 2, 3, 4, 5, 6, 8, 10, 13, 16, 24, 40, 80, 160)


def _size(value: Number) -> float:
    """Return how hard a number is to read. Zeros at its end count for little."""
    parts = [str(abs(value.p)), str(value.q)]
    length = sum(0.8 * len(each.rstrip("0")) + 0.2 * len(each) for each in parts)
    tie_break = min(abs(int(value.p)) + int(value.q), 999) / 1e4
    return length + int(value.q > 1) / 2 + int(value < 0) / 4 + tie_break


def length(probe: Probe, failure: Failure) -> float:
    """Return about how many characters a witness takes."""
    return sum(_size(failure.point[axis.symbol]) for axis in probe.space.free)


def _decade(value: Number) -> int:
    return math.floor(float(arb(abs(value)).log_base(10)))


def _to_digits(value: Number, digits: int) -> Number:
    if value == 0:
        return value
    unit = fmpq(10) ** (_decade(value) + 1 - digits)
    return (value / unit + fmpq(1, 2)).floor() * unit


def _to_fraction(value: Number, largest: int) -> Number:
    exact: Fraction = exported(value)
    return imported(exact.limit_denominator(largest))


def roundings(probe: Probe, coordinates: Sequence[Coordinate]) -> Iterator[list[Number]]:
    """Yield the point with all of its values rounded, the coarsest first."""
    evaluator = Evaluator({}, None, probe.most_per_point)
    try:
        with ctx.workprec(128):
            probe.space.place(coordinates, evaluator)
    except (Outside, Undefined, Unresolved):
        return
    values = [evaluator.point[axis.symbol] for axis in probe.space.free]
    for largest in (4, 30, 1000):
        yield [_to_fraction(each, largest) for each in values]
    for digits in _DIGITS:
        yield [_to_digits(each, digits) for each in values]


def _neighbours(value: Number, integer: bool) -> list[Number]:
    near = {*SIMPLE, *map(fmpq, range(13))}
    near |= {_to_fraction(value, largest) for largest in (1, 2, 5, 10, 30, 100, 1000)}
    near |= {_to_digits(value * scale, 1) for scale in (fmpq(1, 2), fmpq(1, 10), 2, 10)}
    # Smaller steps away from zero, and from the simple number that the value hugs.
    for anchor in (fmpq(0), _to_fraction(value, 100)):
        if value != anchor:
            decade, side = _decade(value - anchor), 1 if value > anchor else -1
            powers = {int(decade * share / 12) for share in range(13)} | {decade - 1, decade + 1}
            near |= {anchor + side * fmpq(10) ** each for each in powers}
    for digits in _DIGITS:
        rounded = _to_digits(value, digits)
        near |= {rounded, _to_digits(2 * value - rounded, digits)}
        near |= {
            _to_digits(value * (1 + fmpq(side, 10 ** (digits - 1) * 4)), digits) for side in (-1, 1)
        }
    simpler = (each for each in near if _size(each) < _size(value) and (each.q == 1 or not integer))
    return sorted(simpler, key=lambda each: (_size(each), abs(each), each))


def simplest(probe: Probe, failure: Failure) -> Failure:
    """Return a failure of the same kind whose values are as short as we can make them."""
    axes = probe.space.free
    probe.work = _WORK

    def values(of: Failure) -> list[Number]:
        return [of.point[axis.symbol] for axis in axes]

    def improved(candidates: Iterator[list[Number]], best: Failure) -> Failure:
        size = sum(map(_size, values(best)))
        for candidate in candidates:
            if probe.work < 0:
                break
            other = probe.certify(candidate)
            alike = other and (other.sides is None) == (best.sides is None)
            if other and alike and sum(map(_size, values(other))) < size:
                return other
        return best

    best = improved(roundings(probe, values(failure)), failure) if axes else failure
    for _ in range(8):
        before = best
        for position, axis in enumerate(axes):
            now = values(best)
            options = _neighbours(now[position], axis.integer)
            best = improved(([*now[:position], x, *now[position + 1 :]] for x in options), best)
        if best is before:
            break
    return best
