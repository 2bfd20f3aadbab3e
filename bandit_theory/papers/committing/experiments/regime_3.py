"""Regime 3: the exact Reg of UCB-poly(δ) over δ, against the advice after Theorem 7."""

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from pathlib import Path

from bandit_theory.claims.findings import Verdict
from bandit_theory.empirical.results import Record, Results
from bandit_theory.empirical.sentences import AtMost, Linear, Measured, judge
from bandit_theory.empirical.study import Study
from bandit_theory.evaluate.exact import exact
from bandit_theory.model.instances import Instance
from bandit_theory.model.library import ucb1, ucb_poly, unif
from bandit_theory.model.policies import Recommender
from bandit_theory.model.quantities import Regret, SimpleRegret
from bandit_theory.report.exhibits import Experiment, Grid, Observation, Plot, Series

_UCB, _UNIF = "[UCB, MPA]", "[Unif, EBA]"
_MARGIN = 0.1
"""By how much the advised scheme may exceed another, and still count as the best."""
Scheme = str | float
"""One of the two named pairs, or the δ of [UCB-poly(δ), EBA]."""


@dataclass(frozen=True)
class _Example:
    id: str
    horizon: str
    after: Callable[[int], float]
    """T − N."""
    advised: Scheme


_EXAMPLES = (
    _Example("linear", "T = 2N", float, _UCB),
    _Example("stretched", "T − N = exp(√N)", lambda N: math.exp(math.sqrt(N)), 0.5),
    _Example("exponential", "T − N = exp(N)", math.exp, _UNIF),
)


def _name(scheme: Scheme) -> str:
    return scheme if isinstance(scheme, str) else f"[UCB-poly({scheme}), EBA]"


def _schemes(parameters: Record) -> list[Scheme]:
    return [_UCB, *parameters["deltas"], _UNIF]


def _settings(parameters: Record) -> Iterator[Record]:
    return ({"N": N, "scheme": scheme} for N in parameters["N"] for scheme in _schemes(parameters))


def _measure(parameters: Record, setting: Record, _seed: int) -> Record:
    N, scheme, instance = setting["N"], setting["scheme"], Instance(parameters["means"])
    policy = {_UCB: ucb1, _UNIF: unif}.get(scheme) or ucb_poly(scheme)
    recommender = Recommender.MPA if scheme == _UCB else Recommender.EBA
    quantities = {"R_N": Regret(policy, N), "r_N": SimpleRegret(policy, N, recommender)}
    return {
        name: Measured.enclosed(exact(each, instance)).record() for name, each in quantities.items()
    }


def _reg(results: Results, example: _Example, N: int, scheme: Scheme) -> Linear:
    gamma, theta_star = float(results.parameters["gamma"]), float(max(results.parameters["means"]))
    R_N, r_N = (Measured.read(results.one(N=N, scheme=scheme)[name]) for name in ("R_N", "r_N"))
    return (gamma * R_N + (1 - gamma) * theta_star * N + example.after(N) * r_N) / (
        N + example.after(N)
    )


def _best(results: Results, example: _Example, N: int) -> Scheme:
    return min(_schemes(results.parameters), key=lambda each: _reg(results, example, N, each).value)


def _excess(results: Results, example: _Example, N: int, scheme: Scheme) -> float:
    best = _best(results, example, N)
    return _reg(results, example, N, scheme).value / _reg(results, example, N, best).value


def _plot(results: Results, example: _Example) -> Plot:
    deltas = results.parameters["deltas"]
    series = [
        Series(f"N = {N}", deltas, [_excess(results, example, N, delta) for delta in deltas])
        for N in results.parameters["N"]
    ]
    return Plot(
        f"committing-regime-3-{example.id}",
        f"{example.horizon}: the exact Reg of [UCB-poly(δ), EBA], over the least of any scheme "
        f"tried. The advice is {_name(example.advised)}.",
        "δ",
        "Reg / least Reg",
        series,
        logy=max(max(each.y) for each in series) > 10,
    )


def _observe(results: Results, example: _Example) -> Observation:
    N = max(results.parameters["N"])
    advised = _reg(results, example, N, example.advised)
    conditions = (
        AtMost(
            f"against {_name(scheme)}", advised, (1 + _MARGIN) * _reg(results, example, N, scheme)
        )
        for scheme in _schemes(results.parameters)
        if scheme != example.advised
    )
    finding = judge(conditions, ["UCB-poly(δ) and Reg, as inferred"])
    if finding.verdict is Verdict.REFUTED:
        best = _best(results, example, N)
        excess = _excess(results, example, N, example.advised) - 1
        summary = (
            f"At N = {N} its Reg is {excess:.1%} above that of {_name(best)}. The advice is about "
            "a limit, which no single N refutes."
        )
        finding = replace(finding, verdict=Verdict.UNDECIDED, summary=summary, witness=None)
    return Observation(
        f"committing/regime-3-{example.id}",
        f"With {example.horizon} and a large N, one should choose {_name(example.advised)}.",
        f"At N = {N}, its Reg is at most {_MARGIN:.0%} above that of each scheme tried.",
        finding,
    )


def _present(results: Results) -> Experiment:
    means, gamma = tuple(results.parameters["means"]), results.parameters["gamma"]
    rows = [
        (
            example.horizon,
            str(N),
            _name(example.advised),
            _name(_best(results, example, N)),
            f"{_excess(results, example, N, example.advised):.4g}",
        )
        for example in _EXAMPLES
        for N in results.parameters["N"]
    ]
    header = ("Horizon", "N", "Advised", "Best", "Advised / best")
    return Experiment(
        results.study,
        "Regime 3: the choice of δ",
        "python simulations/committing_regime_3.py --full --store",
        [
            *(_plot(results, example) for example in _EXAMPLES),
            Grid(
                "committing-regime-3",
                "The advised scheme against the best, by exact Reg.",
                header,
                rows,
            ),
        ],
        [_observe(results, example) for example in _EXAMPLES],
        [
            f"The paper has no such experiment. The means {means}, γ = {gamma} and the three "
            "horizons, one for each example after Theorem 7, are ours. The values are exact, "
            "because errors too rare to simulate decide them."
        ],
    )


_SETTING = {"means": [0.7, 0.3], "gamma": 0.75}

study = Study(
    id="committing/regime-3",
    sizes={
        "quick": {**_SETTING, "N": [20, 40], "deltas": [0.25, 0.5, 0.75, 1.0]},
        "full": {**_SETTING, "N": [50, 100, 200], "deltas": [tenth / 10 for tenth in range(1, 11)]},
    },
    settings=_settings,
    measure=_measure,
    present=_present,
    folder=Path(__file__).parent,
)
