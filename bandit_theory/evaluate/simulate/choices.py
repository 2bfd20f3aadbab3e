"""The code that turns each arm's key, an index or a logit, into a pull."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from bandit_theory.evaluate.simulate.arms import Arms, TwoArms
from bandit_theory.evaluate.simulate.native.draws import Stream
from bandit_theory.evaluate.simulate.native.elementary import exp_of_negative
from bandit_theory.evaluate.simulate.native.lanes import (
    F32,
    F64,
    U32,
    U64,
    Lanes,
    isnan,
    maximum,
    minimum,
    multiply_add,
    where,
)
from bandit_theory.evaluate.translate import TIE

WEIGHT, LEVEL = "weight", "level"
"""Columns for the work of one choice: each arm's weight, and the sum of the weights up to it."""


@dataclass(frozen=True)
class Choice:
    """A round's arm. An arm's weight over ``weight_sum`` is its chance, before any mixing."""

    arm: Lanes
    weight_sum: Lanes


@dataclass(frozen=True)
class Chooser:
    """Emits one choice."""

    arms: Arms
    key: Callable[[Any], Lanes]
    stream: Stream
    keeps_weights: bool
    fail_if: Callable[[Lanes], None]
    """Ends the routine if the keys give no choice in some lane."""

    def draw_from_softmax(self, uniform_share: Lanes | None) -> Choice:
        if isinstance(self.arms, TwoArms):
            # The larger logit has weight 1, so one exponential is enough.
            lead = self.key(1) - self.key(0)
            lesser = self._exp(-abs(lead))
            weights = where(lead > 0, lesser, 1), where(lead > 0, 1, lesser)
            total = self._accumulate(lambda arm: weights[arm])
        else:
            top, _ = self._store_keys()
            total = self._accumulate(lambda arm: self._exp(self.arms.cell(WEIGHT, arm).get() - top))
        self.fail_if(isnan(total))
        target = self.stream.uniform() * total
        if uniform_share is None:
            return Choice(self._count(lambda level: level <= target), total)
        # In units of the weights, the uniform part gives each arm the same extra amount.
        extra, rest = (
            uniform_share * total / self.arms.code.real(self.arms.count),
            1 - uniform_share,
        )
        left = self.arms.code.variable(target)

        def is_passed(level: Lanes) -> Lanes:
            left.set(left.get() - extra)
            return level * rest <= left.get()

        self.fail_if(~(uniform_share * rest >= 0))
        return Choice(self._count(is_passed), total)

    def take_largest(self, coin: Callable[[], Lanes] | None) -> Choice:
        """Ties go to the first arm, or are broken at random if there is a coin."""
        code = self.arms.code
        if isinstance(self.arms, TwoArms) and not self.keeps_weights:
            return self._duel(coin() if coin else code.full(1, U32))
        top, key_sum = self._store_keys()
        # The sum is NaN if a key is, but also if keys are infinite with both signs.
        with code.rarely(isnan(key_sum)):
            for arm in self.arms.each():
                self.fail_if(isnan(self.arms.cell(WEIGHT, arm).get()))
        level, seen = minimum(top * (1 - TIE), top * (1 + TIE)), code.variable(0)

        def is_eligible(arm: Any) -> Lanes:
            weight = where(self.arms.cell(WEIGHT, arm).get() >= level, 1 - seen.get(), 0)
            if not coin:
                seen.set(seen.get() + weight)
            return weight

        ties = self._accumulate(is_eligible)
        target = self.stream.uniform() * ties if coin else code.full(0)
        return Choice(self._count(lambda level: level <= target), ties)

    def screen(
        self, keys: list[Lanes], alike: Lanes, tolerance: Lanes, coin: Callable[[], Lanes] | None
    ) -> Choice:
        """Choose between two arms by rough keys, and by the true ones where those are close.

        ``alike`` marks the lanes whose arms are in the same state, and so are tied for certain.
        """
        code = self.arms.code
        sign = coin() if coin else code.full(1, U32)
        lead = code.variable(keys[1] - keys[0])
        is_clear = abs(lead.get()) > tolerance * abs(keys[0] + keys[1])
        with code.rarely(~(is_clear | (alike & lead.get().equals(0)))):
            lead.set(where(self._duel(sign).arm.equals(1), tolerance.like(1), -1))
        margin = tolerance.like(2.0**-126).intrinsic("copysign", sign.view(F32))
        return Choice((lead.get() > margin).astype(U32), code.full(1))

    def _duel(self, sign: Lanes) -> Choice:
        """Take the second arm if it leads by more than a margin of rounding, of the given sign."""
        code, first, second = self.arms.code, self.key(0), self.key(1)
        lead = code.variable(second - first)
        margin = code.variable(multiply_add(abs(first), TIE, 1e-300))
        with code.rarely(~(abs(lead.get()) < math.inf)):
            lead.set(where(first.equals(second), 0, lead.get()))
            self.fail_if(isnan(lead.get()))
            margin.set(where(margin.get() < math.inf, margin.get(), 1))
        arm = (lead.get() > margin.get().intrinsic("copysign", sign.astype(F64))).astype(U32)
        return Choice(arm, code.full(1))

    def _store_keys(self) -> tuple[Lanes, Lanes]:
        """Put the keys in the column of weights, and return the largest and their sum."""
        top, total = self.arms.code.variable(-math.inf), self.arms.code.variable(-0.0)
        for arm in self.arms.each():
            key = self.key(arm)
            self.arms.cell(WEIGHT, arm).set(key)
            top.set(maximum(top.get(), key))
            total.set(total.get() + key)
        return top.get(), total.get()

    def _accumulate(self, weigh: Callable[[Any], Lanes]) -> Lanes:
        # Unlike 0, adding -0 changes no float, so the first addition can compile to nothing.
        total = self.arms.code.variable(-0.0)
        for arm in self.arms.each():
            weight = weigh(arm)
            total.set(total.get() + weight)
            self.arms.cell(LEVEL, arm).set(total.get())
            if self.keeps_weights:
                self.arms.cell(WEIGHT, arm).set(weight)
        return total.get()

    def _count(self, is_passed: Callable[[Lanes], Lanes]) -> Lanes:
        """Return the first arm whose level is not passed. It exists even where all is NaN."""
        code = self.arms.code
        kind = U32 if isinstance(self.arms, TwoArms) else U64
        passed = code.variable(code.full(0, kind))
        for arm in self.arms.each(skip_last=True):
            passed.set(passed.get() + is_passed(self.arms.cell(LEVEL, arm).get()).astype(kind))
        return passed.get().astype(U32)

    def _exp(self, x: Lanes) -> Lanes:
        return exp_of_negative(x.astype(self.stream.working)).astype(F64)
