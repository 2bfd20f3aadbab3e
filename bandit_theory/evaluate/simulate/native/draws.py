"""Random numbers inside a routine, from one generator per lane."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

from llvmlite import ir

from bandit_theory.evaluate.simulate.native import lanes
from bandit_theory.evaluate.simulate.native.code import Cell, Code

STATE_WORDS = 4


@dataclass(frozen=True)
class Stream:
    """xoshiro128+ (Blackman and Vigna, 2021), whose period is 2**128 - 1.

    Draws are returned as float64. ``working`` is the type in which they are computed.
    """

    code: Code
    words: Sequence[Cell]
    working: ir.VectorType

    def bits(self) -> lanes.Lanes:
        a, b, c, d = (word.get() for word in self.words)
        output = a + d
        c, d = c ^ a, d ^ b
        state = (a ^ d, b ^ c, c ^ (b << 9), (d << 11) | (d >> 21))
        for word, value in zip(self.words, state, strict=True):
            word.set(value)
        return output

    def uniform(self) -> lanes.Lanes:
        """Return a number in (0, 1): the middle of one of 2**31 equal steps, or of 2**52."""
        offset = self.code.full(2**-32)
        if self.working == lanes.F64:
            offset = lanes.multiply_add((self.bits() >> 11).astype(lanes.F64), 2**-52, 2**-53)
        return lanes.multiply_add((self.bits() >> 1).astype(lanes.F64), 2**-31, offset)

    def is_at_most(self, step: lanes.Lanes) -> lanes.Lanes:
        """Return ``uniform() < chance`` with no float, given ``last_step(chance)``."""
        return (self.bits() >> 1) <= step

    def normal(self) -> lanes.Lanes:
        """Return a standard normal draw."""
        return self._normals()[0].astype(lanes.F64)

    def beta(self, a: lanes.Lanes, b: lanes.Lanes) -> lanes.Lanes:
        """Return a Beta(a, b) draw. With one shape 0 it is constant; with bad shapes, NaN."""
        shapes = [each.astype(self.working) for each in (a, b)]
        least = lanes.minimum(*shapes)
        usual = (least >= 1) & (shapes[0] + shapes[1] < 1e30)
        sizes, factor = [self.code.variable(each) for each in shapes], self.code.variable(1)
        with self.code.rarely(~usual):
            valid = (least >= 0) & (shapes[0] + shapes[1] > 0) & (shapes[0] + shapes[1] < 1e30)
            # Gamma(s) is Gamma(s + 1) * U**(1/s). In logs, two tiny factors cannot make 0/0.
            logs = [
                lanes.where(s < 1, (lanes.log_of_positive(self._unit()) - 1e-20) / s, 0)
                for s in shapes
            ]
            factor.set(lanes.exp(lanes.where(valid, logs[1] - logs[0], math.nan).astype(lanes.F64)))
            for size, shape in zip(sizes, shapes, strict=True):
                size.set(lanes.where(valid, lanes.where(shape < 1, shape + 1, shape), 1))
        first, second = (draw.astype(lanes.F64) for draw in self._gammas([s.get() for s in sizes]))
        return first / lanes.multiply_add(second, factor.get(), first)

    def _unit(self) -> lanes.Lanes:
        """Return a uniform draw from (0, 1] in the working type, which is finest near 0."""
        if self.working == lanes.F64:
            return self.uniform()
        return lanes.multiply_add((self.bits() >> 1).astype(lanes.F32), 2**-31, 2**-32)

    def _normals(self) -> tuple[lanes.Lanes, lanes.Lanes]:
        """Return two independent standard normal draws, by Box and Muller's method."""
        radius = lanes.sqrt(-2 * lanes.log_of_positive(self._unit()))
        turn = lanes.multiply_add(self._unit(), 2, -1)
        # The size of the turn gives an angle in half of the circle, and its sign picks the half.
        sine, cosine = lanes.sine_and_cosine(abs(turn) - 0.5)
        radius = radius.intrinsic("copysign", turn)
        return radius * sine, radius * cosine

    def _gammas(self, shapes: Sequence[lanes.Lanes]) -> list[lanes.Lanes]:
        """Return gamma draws for two shapes of at least 1 (Marsaglia and Tsang, 2000).

        With y normal of variance 1/(9·size), the draw size·(1 + y)³ is accepted with probability
        exp(3·size·(log(1 + y) − y + y²/2 − y³/3)). The bracket is the integral of −s³/(1 + s) from
        0 to y, so it is at least −y⁴/(4·min(1, 1 + y)), which mostly decides without it.
        One lane's rejection makes all lanes wait, so shape 1, with the most rejections, takes the
        exponential draw that the test would have used.
        """
        code = self.code
        sizes = [shape - 1 / 3 for shape in shapes]
        least = code.full(1, self.working) - 1 / 3
        steps = [(1 / 3) / lanes.sqrt(size) for size in sizes]
        draws = [code.variable(code.full(0, self.working)) for _ in shapes]
        with code.repeat() as again_if:
            trials = []
            for size, step, normal, draw in zip(sizes, steps, self._normals(), draws, strict=True):
                root, budget = (
                    lanes.multiply_add(step, normal, 1),
                    -lanes.log_of_positive(self._unit()),
                )
                y = root - 1
                margin = budget * lanes.minimum(root, 1) - (0.75 * size) * ((y * y) * (y * y))
                kept = lanes.where(size.equals(least), budget, draw.get())
                fresh = lanes.where(kept > 0, kept, (size * root) * (root * root))
                draw.set(fresh)
                trials.append((size, y, budget, lanes.where(kept > 0, 1, margin), fresh))
            with code.rarely(lanes.minimum(trials[0][3], trials[1][3]) <= 0):
                for (size, y, budget, margin, fresh), draw in zip(trials, draws, strict=True):
                    bracket = lanes.multiply_add(
                        y * y, 0.5 - y * (1 / 3), lanes.log_of_positive(1 + y) - y
                    )
                    accepted = (y > -1) & (-budget < 3 * size * bracket)
                    draw.set(lanes.where((margin > 0) | accepted, fresh, 0))
                again_if(lanes.minimum(draws[0].get(), draws[1].get()) <= 0)
        return [draw.get() for draw in draws]


def last_step(chance: lanes.Lanes) -> lanes.Lanes:
    """Return the last of the 2**31 steps whose middle is below a chance, or -1."""
    return (-lanes.floor(0.5 - chance * 2**31) - 1).astype(lanes.U32)
