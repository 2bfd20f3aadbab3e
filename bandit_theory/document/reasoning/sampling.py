"""Evaluates goals at many points in floats.

That guides the search, and shows that a proof's hypotheses can be met. A rounding error could pass
a line that holds vacuously, and no other.
"""

import math
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import lru_cache, reduce
from typing import Any

import numpy as np

from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import Sign
from bandit_theory.document.reasoning.terms import Atom, Poly

POINTS = 768
_TOLERANCE, _ROUNDING = 1e-9, 1e-15
_PLENTY, _MOST_MOVES, _LARGEST_VALUE = 64, 6, 150


def _each(scalar: Callable[[float], float], low: float, high: float) -> Callable[[Any], Any]:
    def on_array(x: Any) -> Any:
        inside = (x > low) & (x < high)
        found = np.full(POINTS, np.nan)
        found[inside] = [*map(scalar, x[inside].tolist())]
        return found

    return on_array


_gamma = _each(math.gamma, 1e-9, 60)
_FUNCTIONS: dict[str, Callable[..., Any]] = {
    **{x: getattr(np, x) for x in ("log", "floor", "sign", "sin", "cos", "tan")},
    **{x: getattr(np, x) for x in ("sinh", "cosh", "tanh")},
    "group": lambda x: x,
    "exp": lambda x: np.where(abs(x) < 200, np.exp(x), np.nan),
    "Pow": lambda x, y: np.where(abs(y * np.log(abs(x) + (x == 0))) < 200, x**y, np.nan),
    "Abs": np.abs,
    "ceiling": np.ceil,
    "Max": lambda *x: reduce(np.maximum, x),
    "Min": lambda *x: reduce(np.minimum, x),
    "gamma": _gamma,
    "factorial": lambda x: _gamma(x + 1),
    "binomial": lambda n, k: _gamma(n + 1) / _gamma(k + 1) / _gamma(n - k + 1),
    "kl": lambda p, q: p * np.log(p / q) + (1 - p) * np.log((1 - p) / (1 - q)),
    "erf": _each(math.erf, -5, 5),
    "erfc": _each(math.erfc, -5, 20),
    "Phi": _each(lambda x: math.erfc(-x / math.sqrt(2)) / 2, -20, 5),
    "atan": np.arctan,
    "atanh": np.arctanh,
    "pi": lambda: np.full(POINTS, math.pi),
    "EulerGamma": lambda: np.full(POINTS, np.euler_gamma),
}


@lru_cache(maxsize=1 << 11)
def _drawn(atom: str, is_whole: bool) -> Any:
    """Return values of every size, with round ones. In half of the points all are positive."""
    random = np.random.default_rng(zlib.crc32(atom.encode()))
    spread = np.resize([0.3, 1, 1, 2.5], POINTS)
    values = 10 ** (spread * random.uniform(-1.2, 1.2, POINTS))
    values = np.where(random.random(POINTS) < 0.12, random.choice([0, 0.5, 1, 2], POINTS), values)
    values[POINTS // 2 :] *= random.choice([1, 1, -1], POINTS // 2)
    return np.round(values * random.choice([1, 4], POINTS)) if is_whole else values


@lru_cache(maxsize=1 << 12)
def _linear(value: Poly) -> dict[Atom, Poly]:
    """Return the unknowns in which a value is linear, each with its coefficient."""
    inside = {y for x in value.atoms if not x.is_opaque for z in x.args for y in z.visible}
    raised = {atom for factors, _ in value.terms for atom, power in factors if power != 1}
    return {
        x: value.coefficient(x) for x in value.atoms if x.is_opaque and x not in inside | raised
    }


_seen_as = lru_cache(maxsize=1 << 12)(terms.seen_as)


class Sample:
    """Points that meet some equations. Those that are ``alive`` meet the ``signs`` too."""

    def __init__(self, integers: Iterable[Atom] = (), equations: Iterable[Sign] = ()) -> None:
        self.values: dict[Atom, Any] = {}
        self.solved: dict[Atom, Poly] = {}
        self.signs: list[Sign] = []
        self.alive = np.ones(POINTS, dtype=bool)
        whole = frozenset(integers)
        for each in equations:
            with suppress(ZeroDivisionError):
                self._solve(self.reduced(each.value), whole)
        self.integers = whole.difference(self.solved)

    def _solve(self, value: Poly, integers: frozenset[Atom]) -> None:
        linear = _linear(value)
        if linear and value.size < _LARGEST_VALUE:
            atom = min(linear, key=lambda x: (x in integers, linear[x].size))
            rest = linear[atom] * atom.poly - value
            self.solved[atom] = rest * terms.raised(linear[atom], -1)

    def reduced(self, value: Poly) -> Poly:
        for atom, new in self.solved.items():
            value = _seen_as(value, atom, new) if atom in value.visible else value
        return value

    def rules_out(self, sign: Sign) -> bool:
        """Return whether the equations alone make a sign false, or leave it undefined."""
        try:
            return not terms.test(self.reduced(sign.value), sign.op)
        except ZeroDivisionError:
            return True

    def restrict(self, sign: Sign, fewest: int = 1) -> bool:
        """Keep the points that meet a sign, or can be moved to, unless too few would be left."""
        try:
            sign = Sign(self.reduced(sign.value), sign.op)
        except ZeroDivisionError:
            return False
        meets = self.alive & self._surely(sign)
        if meets.sum() < _PLENTY and sign.op != "==":
            placed = {x for each in self.signs for x in each.value.visible if x.is_opaque}
            sources = np.resize(np.flatnonzero(self.alive), POINTS)
            sources = np.where(self.alive, np.arange(POINTS), sources)
            self._put({x: self._atom(x)[sources] for x in placed})
            self.alive, meets = np.ones(POINTS, dtype=bool), self._surely(sign)
            atoms = [x for x in sign.value.visible if x.is_opaque]
            atoms.sort(key=lambda x: (x in placed, x not in _linear(sign.value)))
            for attempt, atom in enumerate((atoms * 2)[:_MOST_MOVES]):
                if meets.sum() < _PLENTY:
                    meets = self._move(atom, sign, meets, f"{attempt} {len(self.signs)}")
        if meets.sum() >= fewest:
            self.alive, self.signs = meets, [*self.signs, sign]
        return bool(meets.sum() >= fewest)

    @np.errstate(all="ignore")
    def _move(self, atom: Atom, sign: Sign, meets: Any, seed: str) -> Any:
        """Give an atom other values where that meets a sign, and breaks no earlier one."""
        old, noise = self._atom(atom), _drawn(seed, False)
        if atom in _linear(sign.value):
            (value, scale), slope = self.of(sign.value), self.of(_linear(sign.value)[atom])[0]
            new = old + (abs(noise) * (scale + (scale == 0)) / 10 - value) / slope
        else:
            slope, new = 1, np.where(np.arange(POINTS) % 2, noise, old * noise)
        if atom in self.integers:
            new = np.where(slope > 0, np.ceil(new), np.floor(new))
        self._put({atom: new})
        bearing = (x for x in (sign, *self.signs) if atom in x.value.visible)
        is_better = reduce(np.logical_and, map(self._surely, bearing), ~meets)
        self._put({atom: np.where(is_better, new, old)})
        return meets | is_better

    def _surely(self, sign: Sign) -> Any:
        """Return where a sign holds, and its opposite does not even within the tolerance."""
        if sign.op in ("==", "!="):
            return self.meets(sign)
        value, scale = self.of(sign.value)
        with np.errstate(all="ignore"):
            return value > _TOLERANCE * scale if sign.op == ">" else value >= -_ROUNDING * scale

    def _put(self, values: dict[Atom, Any]) -> None:
        kept = (x for x in self.values.items() if x[0].is_opaque or x[0].below.isdisjoint(values))
        self.values = dict(kept) | values

    def _atom(self, atom: Atom) -> Any:
        if atom not in self.values:
            if atom.sort == terms.TEST:
                value = self.meets(Sign(atom.args[0], atom.head)).astype(float)
            elif atom.sort == terms.FUNCTION and atom.head in _FUNCTIONS:
                value = _FUNCTIONS[atom.head](*(self.of(each)[0] for each in atom.args))
                value = np.where(np.isfinite(value), value, np.nan)
            else:
                value = _drawn(atom, atom in self.integers)
            self.values[atom] = value
        return self.values[atom]

    @np.errstate(all="ignore")
    def of(self, value: Poly) -> tuple[Any, Any]:
        """Return a value at each point, and the sum of the sizes of its terms."""
        total, scale = np.zeros(POINTS), np.zeros(POINTS)
        try:
            value = self.reduced(value)
        except ZeroDivisionError:
            return total + np.nan, scale
        for factors, size in value.terms:
            term: Any = int(size.p) / int(size.q) if size.height_bits() < 900 else np.nan
            for atom, power in factors:
                term = term * (self._atom(atom) if power == 1 else self._atom(atom) ** power)
            total, scale = total + term, scale + abs(term)
        return np.where(np.isfinite(scale), total, np.nan), scale

    @np.errstate(all="ignore")
    def meets(self, sign: Sign, *, negated: bool = False) -> Any:
        """Return where a sign holds, or where it fails. Where it is undefined it does neither."""
        value, scale = self.of(sign.value)
        is_zero = abs(value) <= (_TOLERANCE if "=" in sign.op else _ROUNDING) * scale
        holds = is_zero if sign.op == "==" else ~is_zero if sign.op == "!=" else value > 0
        holds = (
            holds | is_zero if sign.op == ">=" else holds & ~is_zero if sign.op == ">" else holds
        )
        return (holds ^ negated) & ~np.isnan(value)
