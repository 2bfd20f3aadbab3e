"""The figure of a bound against the true value."""

import math
import os

from bandit_theory.claims.findings import ClaimResult
from bandit_theory.claims.statements import relations_of
from bandit_theory.formula.conditions import atoms
from bandit_theory.model.quantities import CommitRegret, Quantity, Regret, Reward, SimpleRegret
from bandit_theory.report.exhibits import Plot, Region, Series
from bandit_theory.report.figures import save_figure
from bandit_theory.report.results import Verification
from bandit_theory.runtime.errors import InputError

_LABELS = {Regret: "regret", Reward: "reward", SimpleRegret: "simple regret", CommitRegret: "Reg"}
_NARROW = 0.25
"""An interval gets a point at its middle when it is no wider than this share of its value."""
_WIDE = 30
"""An axis is logarithmic when its largest value is this many times its least."""


def tightness_plot(result: ClaimResult) -> Plot | None:
    """Return the claim's curve as a plot, shaded where a bound would say nothing."""
    claim, points = result.claim, result.curve
    if not points or claim.sweep is None:
        return None
    variable, values = claim.sweep
    x, bound = [each.x for each in points], [each.bound for each in points]
    value = [(each.lower + each.upper) / 2 for each in points]
    band = [each.lower for each in points], [each.upper for each in points]
    edge = [each.trivial for each in points]
    from_above = sum(edge) > sum(value)
    logy = _is_wide([abs(each) for each in (*value, *bound)])
    shaded = None
    if all(math.isfinite(each) and (each > 0 or not logy or min(bound) < 0) for each in edge):
        shaded = Region("vacuous", x, edge, from_above)
    fixed = ", ".join(
        f"{k} = {_shown(v)}" for k, v in values.items() if k not in (variable, "runs")
    )
    caption = f"The true value and the bound as {variable} grows" + (
        f", at {fixed}." if fixed else "."
    )
    if shaded:
        caption += " A bound in the shaded region holds for every policy."
    if any(each.upper - each.lower > 1e-6 * abs(each.upper) for each in points):
        caption += " The band is a 95% confidence interval, and stands alone where it is wide."
    # The middle of a wide interval is no estimate, as the interval may be cut off at one end.
    known = [
        middle if each.upper - each.lower <= _NARROW * abs(middle) else math.nan
        for middle, each in zip(value, points, strict=True)
    ]
    series = [Series("true value", x, known, *band), Series("bound", x, bound, dashed=True)]
    named = atoms(relations_of(claim.states)[:1], Quantity)
    label = _LABELS.get(type(named[0]), "value") if len(named) == 1 else "value"
    return Plot(claim.id, caption, str(variable), label, series, _is_wide(x), logy, shaded)


def plot_run(run: Verification, path: str | os.PathLike[str]) -> str:
    """Draw the first refuted bound of a run, or else its first bound, and return the caption."""
    for result in sorted(run, key=lambda each: not each.statement.is_fault):
        if plot := tightness_plot(result):
            save_figure(plot, path)
            return f"{result.claim.id}: {plot.caption}"
    raise InputError(
        f"there is no curve to draw in {path}; give a claim a sweep, or a variable for its horizon"
    )


def _is_wide(values: list[float]) -> bool:
    return min(values) > 0 and max(values) >= _WIDE * min(values)


def _shown(value: object) -> str:
    if not isinstance(value, list | tuple):
        return str(value)
    shown = [str(each) for each in value]
    return f"({', '.join(shown if len(shown) <= 6 else [*shown[:3], '…', shown[-1]])})"
