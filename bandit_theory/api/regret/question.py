"""Answers a question about a policy exactly or by simulation, within budgets of work."""

import math
from collections.abc import Callable
from dataclasses import asdict, dataclass, replace
from typing import Any

from bandit_theory.api.inputs import Number, read_count
from bandit_theory.api.regret.result import RegretResult
from bandit_theory.evaluate.exact import exact as exact_value
from bandit_theory.evaluate.exact import exact_curve, exact_states, exact_work
from bandit_theory.evaluate.point.enclose import Unresolved, Value, as_arb, bounds
from bandit_theory.evaluate.simulate import (
    Estimate,
    Profile,
    simulate,
    simulate_profile,
    simulation_work,
)
from bandit_theory.model.instances import Environment
from bandit_theory.model.quantities import Quantity, Regret
from bandit_theory.runtime.errors import InputError

# Budgets of work, of which 1e8 is about a second.
_EXACT_BY_DEFAULT = 5e8
_EXACT_ON_REQUEST = 2e10
_SAMPLING_BY_DEFAULT = 2e8
_SAMPLING_UNLESS_INSISTED = 1e12
_FEWEST_RUNS, _MOST_RUNS = 16, 10**6


@dataclass(frozen=True)
class Question:
    """One quantity, or two of which the second is subtracted."""

    name: str
    quantities: tuple[Quantity, ...]
    environment: Environment

    def exactly(self, insisted: bool) -> RegretResult | None:
        """Return the exact value, or None if it does not fit and simulation may stand in."""
        is_only_way = insisted or math.isinf(self._total(simulation_work))
        if self._total(exact_work) > (_EXACT_ON_REQUEST if is_only_way else _EXACT_BY_DEFAULT):
            if is_only_way:
                raise self._refusal()
            return None
        try:
            first, *second = (exact_value(each, self.environment) for each in self.quantities)
        except Unresolved:
            if is_only_way:
                raise
            return None
        found = _enclosed(as_arb(first) - as_arb(*second) if second else first)
        return RegretResult(self.name, self._policies, method="exact", **asdict(found))

    def sampled(
        self, runs: Number | None, tolerance: float | None, how: dict[str, Any]
    ) -> RegretResult:
        """Return the simulated value."""
        progress, work = how["progress"], self._total(simulation_work)

        def is_narrow(so_far: Estimate) -> bool:
            assert tolerance
            # The width falls no faster than that of a normal interval, nor than 1/runs.
            ratio = (so_far.upper - so_far.lower) / tolerance
            spread = min(4 * so_far.stderr / tolerance, 1e100)
            needed = so_far.runs * max(spread**2, ratio if ratio < math.inf else 0)
            if needed * work > _SAMPLING_UNLESS_INSISTED:
                raise InputError(
                    f"a tolerance of {tolerance:g} needs over {needed:.0e} runs, which would take "
                    "hours; give a larger one, or --runs"
                )
            if progress and ratio < 1e100:
                progress(so_far.runs, so_far.runs * max(ratio, 1) ** 2)
            return ratio <= 1

        if tolerance:
            how = {**how, "runs": 2**62, "until": is_narrow, "progress": None}
        else:
            how = {**how, "runs": self.runs() if runs is None else read_count(runs, "runs")}
        first, minus, *_ = *self.quantities, None
        found = simulate(first, self.environment, minus=minus, **how)
        return RegretResult(self.name, self._policies, method="monte-carlo", **asdict(found))

    def profile(self, exact: bool, runs: int, how: dict[str, Any]) -> Profile:
        """Return the course of the first policy's runs: exact if asked for and within reach."""
        policy, horizon = self.quantities[0].policy, int(self.quantities[0].horizon)
        curve = exact_curve(policy, self.environment, horizon) if exact else None
        if curve and curve.pulls:
            regret, pulls = (tuple(map(_enclosed, each)) for each in (curve.regret, curve.pulls))
            return Profile(curve.rounds, regret, pulls, None)
        runs = runs or replace(self, quantities=(Regret(policy, horizon),)).runs()
        return simulate_profile(policy, self.environment, horizon, runs=runs, **how)

    def runs(self) -> int:
        """Return the runs that about two seconds allow."""
        work = self._total(simulation_work)
        if _SAMPLING_UNLESS_INSISTED < _FEWEST_RUNS * work < math.inf:
            raise InputError(
                f"a simulation of {self._policies} at this size would take hours; "
                "give a shorter horizon, or insist with --runs"
            )
        runs = max(_FEWEST_RUNS, min(_MOST_RUNS, int(_SAMPLING_BY_DEFAULT / work)))
        return round(runs, 2 - len(str(runs)))

    @property
    def _policies(self) -> str:
        return " against ".join(str(each.policy) for each in self.quantities)

    def _total(self, measure: Callable[[Quantity, Environment], float | None]) -> float:
        amounts = (measure(each, self.environment) for each in self.quantities)
        return sum(math.inf if amount is None else amount for amount in amounts)

    def _refusal(self) -> InputError:
        states, rewards = self._total(exact_states), self.environment.rewards
        cause = f"it would take about {states:.1e} states"
        if math.isinf(states):
            cause = f"no exact method covers it with {rewards} rewards on this bandit"
        way_out = "simulate it with --runs or --tolerance"
        if math.isinf(self._total(simulation_work)):
            way_out = "it cannot be simulated either, so ask about a smaller or simpler case"
        return InputError(f"no exact {self.name} for {self._policies}: {cause}; {way_out}")


def _enclosed(value: Value) -> Estimate:
    low, high = bounds(value)
    return Estimate((low + high) / 2, low, high, stderr=0.0, runs=0)
