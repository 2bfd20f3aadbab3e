"""The runs behind Figures 1 to 6: four committing policies on random instances."""

import math
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bandit_theory.empirical.results import Record, Results
from bandit_theory.empirical.sentences import Measured
from bandit_theory.evaluate.committing import sample_commitments
from bandit_theory.model.instances import BERNOULLI
from bandit_theory.model.library import sc_ucb, sec1, sec2, unif_eba

UNIF_EBA, SEC1, SEC2, SC_UCB = "Unif-EBA", "SEC1", "SEC2", "SC-UCB"
POLICIES = {UNIF_EBA: unif_eba, SEC1: sec1(), SEC2: sec2, SC_UCB: sc_ucb}
SEC_DIFFERENCE = "SEC2 - SEC1"


@dataclass(frozen=True)
class Figure:
    K: int
    gamma: float
    Delta: float

    def __str__(self) -> str:
        return f"K = {self.K}, γ = {self.gamma}, Δ = {self.Delta}"


FIGURES = {
    1: Figure(20, 0.75, 0.02),
    2: Figure(20, 0.75, 0.01),
    3: Figure(20, 0.75, 0.005),
    4: Figure(20, 0.9, 0.02),
    5: Figure(50, 0.9, 0.02),
    6: Figure(100, 0.9, 0.02),
}


def draw_means(
    K: int, Delta: float, runs: int, generator: np.random.Generator
) -> NDArray[np.float64]:
    """Return one instance for each run, with its arms in a random order."""
    theta_star = generator.uniform(0.5, 1, (runs, 1))
    second = theta_star - Delta
    means = np.hstack([theta_star, second, second * generator.random((runs, K - 2))])
    return generator.permuted(means, axis=1)


def settings(parameters: Record) -> Iterator[Record]:
    """Yield the cells. Figures that differ in γ alone share their runs."""
    for K, Delta in dict.fromkeys((each.K, each.Delta) for each in FIGURES.values()):
        for T in parameters["horizons"]:
            yield {"K": K, "Delta": Delta, "T": T}


def measure(parameters: Record, setting: Record, seed: int) -> Record:
    """Return each policy's Reg at each γ. SEC1 and SEC2 meet the same instances."""
    K, Delta, T = setting["K"], setting["Delta"], setting["T"]
    generator, few = np.random.default_rng(seed), parameters["sec_runs"]
    means = draw_means(K, Delta, max(parameters["other_arms"] // K, few), generator)
    gammas = [each.gamma for each in FIGURES.values() if (each.K, each.Delta) == (K, Delta)]
    samples: dict[str, dict[str, NDArray[np.float64]]] = {str(gamma): {} for gamma in gammas}
    for name, policy in POLICIES.items():
        met = means[:few] if name in (SEC1, SEC2) else means
        runs = sample_commitments(policy, met, BERNOULLI, T, generator)
        theta_star, N = met.max(axis=1), runs.pulls.sum(axis=1)
        gaps = theta_star[:, None] - met
        R_N, r_N = (gaps * runs.pulls).sum(axis=1), gaps[np.arange(len(met)), runs.committed]
        for gamma in gammas:
            samples[str(gamma)][name] = (
                gamma * R_N + (1 - gamma) * theta_star * N + (T - N) * r_N
            ) / T
    return {
        gamma: {
            **{name: _summary(values, 0) for name, values in found.items()},
            SEC_DIFFERENCE: _summary(found[SEC2] - found[SEC1], -1),
        }
        for gamma, found in samples.items()
    }


def _summary(values: NDArray[np.float64], low: float) -> Record:
    stderr = float(values.std(ddof=1)) / math.sqrt(len(values))
    return Measured(
        float(f"{values.mean():.7g}"), float(f"{stderr:.4g}"), len(values), low, 1
    ).record()


@dataclass(frozen=True)
class Readings:
    """The results, by figure, policy and horizon.

    One run's Reg may be as large as 1, while its mean falls below 1e-4. An interval that allows
    for so rare a run is then far wider than the mean. With ``normal``, intervals rest on the
    sample's variance instead, and are blind to what no run met.
    """

    results: Results
    normal: bool

    @property
    def horizons(self) -> list[int]:
        return list(self.results.parameters["horizons"])

    def reg(self, number: int, policy: str, T: int) -> Measured:
        figure = FIGURES[number]
        record = self.results.one(K=figure.K, Delta=figure.Delta, T=T)[str(figure.gamma)][policy]
        # A constant sample has no variance to go by.
        unbounded = self.normal and record["stderr"] > 0
        return Measured.read(
            {**record, "low": -math.inf, "high": math.inf} if unbounded else record
        )
