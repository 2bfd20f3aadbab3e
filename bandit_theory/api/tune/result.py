"""What ``tune`` returns, as text, as JSON and as a figure."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from bandit_theory.api.regret.result import estimate_json
from bandit_theory.evaluate.simulate import Estimate
from bandit_theory.model.policies import Policy
from bandit_theory.report.exhibits import Plot, Series
from bandit_theory.report.figures import save_figure


@dataclass(frozen=True)
class TuneResult:
    """A tuned policy, its regret, and the course of the tuning."""

    policy: Policy
    """Ready for `regret`."""
    parameters: Mapping[str, float]
    """The tuned values. The recurrent policy has none to show."""
    regret: Estimate
    """On fresh runs, with a 95% interval."""
    step: float
    curve: tuple[tuple[float, float], ...]
    """The mean regret of each iteration's batch at the final horizon, and its standard error."""
    path: tuple[tuple[float, ...], ...] = ()
    """The parameters' values at each iteration."""

    def to_json(self) -> dict[str, Any]:
        """Return the fields of ``tune --json``."""
        curve: list[dict[str, Any]] = [{"regret": r, "stderr": e} for r, e in self.curve]
        for point, values in zip(curve, self.path, strict=False):
            point["parameters"] = dict(zip(self.parameters, values, strict=True))
        return {
            "format": 1,
            "policy": str(self.policy),
            "parameters": dict(self.parameters),
            "regret": estimate_json(self.regret),
            "step": self.step,
            "curve": curve,
        }

    def __str__(self) -> str:
        found, (first, error) = self.regret, self.curve[0]
        interval = f"95% interval [{found.lower:.4g}, {found.upper:.4g}], {found.runs:,} fresh runs"
        return "\n".join(
            [
                *(f"{name} = {value:.4g}" for name, value in self.parameters.items()),
                f"regret = {found.value:.4g} ± {found.stderr:.2g} ({interval})",
                f"regret of the first batch = {first:.4g} ± {error:.2g}",
            ]
        )

    def plot(self, path: str | os.PathLike[str]) -> None:
        """Draw the learning curve into a PNG, SVG or PDF file."""
        found, last = self.regret, len(self.curve) - 1
        regrets, lower, upper = (
            [regret + errors * stderr for regret, stderr in self.curve] for errors in (0, -2, 2)
        )
        level, below, above = ([each] * 2 for each in (found.value, found.lower, found.upper))
        series = [
            Series("each batch, ± 2 standard errors", range(last + 1), regrets, lower, upper),
            Series("tuned, with its 95% interval", [0, last], level, below, above, dashed=True),
        ]
        save_figure(Plot("tune", "The learning curve", "iteration", "Bayes regret", series), path)
