"""Finds the number at which a family of claims turns from false to true.

Counterexamples locate it and the prover confirms it, so both sides of the answer are certified.
"""

import math
from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from fractions import Fraction

import sympy

from bandit_theory.claims.findings import Effort, Finding, Verdict
from bandit_theory.evaluate.point.enclose import bounds, enclose
from bandit_theory.formula.numbers import as_formula
from bandit_theory.logic.sequents import Problem
from bandit_theory.refute.points import has_point, refute
from bandit_theory.verdicts.decide import decide

_SMALLEST, _LARGEST = -12, 40
"""The powers of ten between which a boundary is sought."""
_SHARPNESS = Fraction(1, 10**7)
"""A closed form is sharp if the claim turns within this share of it."""
_MOST_SEARCHES = 3
_LARGEST_SIMPLE = 32
"""The largest numerator or denominator in a closed form."""
_PROBE_WORK = {Effort.QUICK: 12_000, Effort.STANDARD: 40_000, Effort.DEEP: 300_000}
_UNITS = (
    *(1, sympy.E, 1 / sympy.E, sympy.log(2), 1 / sympy.log(2), sympy.sqrt(2), sympy.pi**2),
    *(sympy.pi, 1 / sympy.pi, 1 / sympy.sqrt(2 * sympy.pi), sympy.sqrt(3), sympy.E**2),
)


@dataclass(frozen=True)
class Boundary:
    """A value at which a claim holds, and the nearest one at which it was seen to fail."""

    safe: sympy.Expr
    broken: Fraction
    problem: Problem
    finding: Finding


@dataclass(frozen=True)
class _Grid:
    """The numbers of so many significant digits, in order, with 0 at index 0."""

    digits: int

    @property
    def decade(self) -> int:
        """How many of them lie between two powers of ten."""
        return int(9 * 10 ** (self.digits - 1))

    def value(self, index: int) -> Fraction:
        if index <= 0:
            return -self.value(-index) if index else Fraction(0)
        power, place = divmod(index - 1, self.decade)
        return (1 + Fraction(9 * place, self.decade)) * Fraction(10) ** (power + _SMALLEST)

    def behind(self, value: Fraction, direction: int) -> int:
        """Return the index of the nearest number that is not past a value."""
        inner = range(1 - self.end, self.end)
        return direction * (bisect_right(inner, direction * value, key=self.value) - self.end)

    @property
    def end(self) -> int:
        return self.decade * (_LARGEST - _SMALLEST)


@dataclass
class ClaimFamily:
    """Claims that differ in one number, with what has been learned of each."""

    at: Callable[[sympy.Expr], Problem | None]
    """The claim at a value, or None for a value that is not allowed."""
    whole: bool = False
    effort: Effort = Effort.STANDARD
    seed: int = 0
    _fails: dict[Fraction, bool] = field(default_factory=dict)

    def fails(self, value: Fraction) -> bool:
        """Whether a short search finds a counterexample at this value."""
        if value not in self._fails:
            problem, work = self.at(as_formula(value)), _PROBE_WORK[self.effort]
            self._fails[value] = (
                problem is None or refute(problem, work=work, seed=self.seed) is not None
            )
        return self._fails[value]

    def boundary(self, broken: Fraction, direction: int, digits: int) -> Boundary | None:
        """Return the first value past a broken one, in a direction, at which the claim holds."""
        unproved = None
        for _ in range(_MOST_SEARCHES):
            bracket = self._bracket(broken, direction, _Grid(digits))
            if bracket is None:
                return unproved
            broken, safe = bracket
            for value in self._candidates(broken, safe, direction, digits):
                problem = self.at(value)
                if problem is None or not is_satisfiable(problem):
                    continue
                finding = decide(problem, effort=self.effort, seed=self.seed)
                found = Boundary(value, broken, problem, finding)
                if finding.verdict is Verdict.PROVED:
                    return found
                if value.is_Rational and finding.verdict.is_fault:
                    # The deep search saw what the short one missed, so look again from there.
                    broken, unproved = Fraction(value.p, value.q), None
                    break
                if unproved is None and finding.verdict is Verdict.UNDECIDED:
                    unproved = found
            else:
                return unproved
        return unproved

    def _bracket(
        self, start: Fraction, direction: int, grid: _Grid
    ) -> tuple[Fraction, Fraction] | None:
        """Return neighbours on the grid: one that fails, and one that was not seen to."""

        def value(index: int) -> Fraction:
            return self._rounded(grid.value(index), direction)

        def fails(index: int) -> bool:
            return direction * value(index) <= direction * start or self.fails(value(index))

        bad, stride = grid.behind(start, direction), grid.decade // 2
        while fails(good := max(-grid.end, min(grid.end, bad + direction * stride))):
            if abs(good) == grid.end:
                return None
            bad, stride = good, 2 * stride
        while abs(good - bad) > 1:
            middle = (good + bad) // 2
            bad, good = (middle, good) if fails(middle) else (bad, middle)
        return max(start, value(bad), key=lambda each: direction * each), value(good)

    def _rounded(self, value: Fraction, direction: int) -> Fraction:
        return Fraction(direction * math.ceil(direction * value)) if self.whole else value

    def _candidates(
        self, broken: Fraction, safe: Fraction, direction: int, digits: int
    ) -> Iterator[sympy.Expr]:
        """Yield a closed form if one is sharp, the safe value, and then rounder ones."""
        for form in () if self.whole else _closed_forms(*sorted((broken, safe))):
            near = Fraction(bounds(enclose(form, {}))[0]).limit_denominator(10**15)
            nudge = direction * _SHARPNESS * abs(near)
            if form != safe and not self.fails(near + nudge) and self.fails(near - nudge):
                yield form
                break
        # A proof is often easier with some room to spare.
        grids = [_Grid(each) for each in (digits, 2) if each <= digits]
        rounder = (grid.value(grid.behind(safe, -direction)) for grid in grids)
        yield from map(as_formula, dict.fromkeys(self._rounded(r, direction) for r in rounder))


def is_satisfiable(problem: Problem) -> bool:
    """Whether a point is found that meets the hypotheses: a claim about no point is no repair."""
    return has_point(problem, _PROBE_WORK[Effort.STANDARD])


def _closed_forms(low: Fraction, high: Fraction) -> Iterator[sympy.Expr]:
    """Yield the simple multiples of familiar constants that lie in a range."""
    for unit in _UNITS:
        ratio = Fraction(float(low + high) / 2 / float(unit)).limit_denominator(_LARGEST_SIMPLE)
        simple = unit == 1 or abs(ratio.numerator) <= _LARGEST_SIMPLE
        if ratio and simple and low <= ratio * Fraction(float(unit)) <= high:
            yield as_formula(ratio) * unit
