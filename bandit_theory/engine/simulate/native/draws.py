"""Random numbers inside a kernel, from one generator per lane."""

from collections.abc import Sequence
from dataclasses import dataclass

from bandit_theory.engine.simulate.native.code import Cell, Code
from bandit_theory.engine.simulate.native.elementary import exp, log_of_positive, sine_and_cosine
from bandit_theory.engine.simulate.native.lanes import (
    F64,
    MASK,
    U64,
    Lanes,
    minimum,
    multiply_add,
    sqrt,
    where,
)

STATE_WORDS = 4


@dataclass(frozen=True)
class Stream:
    """xoshiro256+ (Blackman and Vigna, 2021), whose period is 2**256 - 1."""

    code: Code
    words: Sequence[Cell]

    def bits(self) -> Lanes:
        a, b, c, d = (word.get().view(U64) for word in self.words)
        output = a + d
        c, d = c ^ a, d ^ b
        state = (a ^ d, b ^ c, c ^ (b << 17), (d << 45) | (d >> 19))
        for word, value in zip(self.words, state, strict=True):
            word.set(value.view(F64))
        return output

    def uniform(self) -> Lanes:
        """Return a multiple of 2**-52 in [0, 1)."""
        return _fraction(self.bits())

    def normals(self) -> tuple[Lanes, Lanes]:
        """Return two independent standard normal numbers, by Box and Muller's method."""
        radius = sqrt(-2 * log_of_positive(1 - self.uniform()))
        bits = self.bits()
        sine, cosine = sine_and_cosine(_fraction(bits) - 0.5)
        # The angle covers half of the circle, and a bit that it leaves unused picks the half.
        radius = (radius.view(U64) ^ ((bits >> 11) << 63)).view(F64)
        return radius * sine, radius * cosine

    def beta(self, a: Lanes, b: Lanes) -> Lanes:
        """Return a Beta(a, b) draw. With one shape 0 it is constant; with bad shapes, NaN."""
        code = self.code
        valid = (a >= 0) & (b >= 0) & (a + b > 0) & (a + b < 1e300)
        a, b = where(valid, a, 1), where(valid, b, 1)
        first, second = self._gammas([where(shape < 1, shape + 1, shape) for shape in (a, b)])
        rival = code.variable(second)
        with code.rarely((a < 1) | (b < 1)):
            # Gamma(s) is Gamma(s + 1) * U**(1/s). In logs, two tiny factors cannot make 0/0.
            logs = [
                where(shape < 1, (log_of_positive(1 - self.uniform()) - 2**-60) / shape, 0)
                for shape in (a, b)
            ]
            rival.set(second * exp(logs[1] - logs[0]))
        return where(valid, first / (first + rival.get()), float("nan"))

    def _gammas(self, shapes: Sequence[Lanes]) -> list[Lanes]:
        """Return gamma draws for two shapes of at least 1 (Marsaglia and Tsang, 2000)."""
        code = self.code
        sizes = [shape - 1 / 3 for shape in shapes]
        steps = [1 / sqrt(9 * size) for size in sizes]
        draws = [code.variable(0) for _ in shapes]
        pending = code.variable(code.full(1, MASK))
        with code.while_any(pending):
            for size, step, normal, draw in zip(sizes, steps, self.normals(), draws, strict=True):
                y = step * normal
                root = 1 + y
                missing = draw.get().equals(0)
                accepted = self._accepts(size, y, missing)
                draw.set(where(missing & accepted, size * root * root * root, draw.get()))
            pending.set(draws[0].get().equals(0) | draws[1].get().equals(0))
        return [draw.get() for draw in draws]

    def _accepts(self, size: Lanes, y: Lanes, wanted: Lanes) -> Lanes:
        """Accept with probability exp(3·size·(log(1 + y) − y + y²/2 − y³/3)), and never y <= −1."""
        uniform, root, square = self.uniform(), 1 + y, y * y
        # The bracket is the integral of -s³/(1 + s) from 0 to y, so at least -y⁴/(4 min(1, 1 + y)).
        sure = uniform * minimum(root, 1) > 0.75 * size * square * square
        accepted = self.code.variable(sure)
        with self.code.rarely(wanted & ~sure):
            bracket = multiply_add(square, 0.5 - y * (1 / 3), log_of_positive(root) - y)
            accepted.set((root > 0) & (log_of_positive(1 - uniform) < 3 * size * bracket))
        return accepted.get()


def _fraction(bits: Lanes) -> Lanes:
    return ((bits >> 12) | (1023 << 52)).view(F64) - 1
