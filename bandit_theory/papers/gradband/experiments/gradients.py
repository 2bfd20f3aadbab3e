"""GradBand's gradient estimates on problem 2c: their means, and each baseline's variance."""

import math
from collections.abc import Iterator

from bandit_theory.empirical.results import Record, Results
from bandit_theory.empirical.sentences import Measured
from bandit_theory.empirical.study import Study, derive_seed
from bandit_theory.evaluate.exact import exact
from bandit_theory.evaluate.simulate import run_gradients
from bandit_theory.evaluate.simulate.intervals import Moments, estimate
from bandit_theory.learning.gradband import BASELINES, score_formulas
from bandit_theory.model.library import exp3, softelim
from bandit_theory.model.quantities import RewardGradient
from bandit_theory.papers.gradband.experiments import problems
from bandit_theory.papers.gradband.experiments.problems import PROBLEMS
from bandit_theory.report.exhibits import Experiment, Grid, Plot, Series

POLICIES = {"SoftElim": softelim, "Exp3": exp3}
_PRIOR = PROBLEMS["2c"].prior
_CHUNK = 200_000
"""The runs held in memory at once. Each chunk has its own seed, so this shapes the numbers."""


def _settings(parameters: Record) -> Iterator[Record]:
    for policy, score, w, n, runs in parameters["means"]:
        yield {"part": "mean", "policy": policy, "score": score, "w": w, "n": n, "runs": runs}
    for policy in POLICIES:
        for w in parameters["w"]:
            at = {"policy": policy, "score": "full", "w": w, "n": 200, "runs": parameters["runs"]}
            yield {"part": "variance", **at}


def _measure(parameters: Record, setting: Record, seed: int) -> Record:
    policy, n = POLICIES[setting["policy"]](setting["w"]), setting["n"]
    scores = score_formulas(policy, ["w"], setting["score"])
    totals = dict.fromkeys(BASELINES, Moments())
    for start in range(0, setting["runs"], _CHUNK):
        runs, stream = min(_CHUNK, setting["runs"] - start), derive_seed(seed, start)
        found = run_gradients(
            policy, _PRIOR, n, runs=runs, seed=stream, baselines=BASELINES, scores=scores
        )
        for baseline in BASELINES:
            totals[baseline] += Moments.of(found.gradients[baseline][0])
    anywhere = -math.inf, math.inf
    result = {
        baseline: Measured.simulated(estimate(moments, *anywhere, 0.05), *anywhere).record()
        for baseline, moments in totals.items()
    }
    if setting["part"] == "mean":
        result["exact"] = Measured.enclosed(exact(RewardGradient(policy, n), _PRIOR)).record()
    return result


def _variance(record: Record) -> float:
    return float(record["stderr"] ** 2 * record["runs"])


def _rows(results: Results) -> Iterator[tuple[str, ...]]:
    for policy, score, w, n, _ in results.parameters["means"]:
        cell = results.one(part="mean", policy=policy, score=score)
        true = Measured.read(cell["exact"]).value
        for baseline in BASELINES:
            found = Measured.read(cell[baseline])
            yield (
                f"{policy}, {score} score, w = {w}, n = {n}",
                baseline,
                f"{true:.6g}",
                str(found),
                f"{(found.value - true) / found.stderr:+.1f}",
                f"{_variance(cell[baseline]):.3g}",
            )


def _plot(results: Results, policy: str) -> Plot:
    cells, runs = results.where(part="variance", policy=policy), results.parameters["runs"]
    return Plot(
        f"variance-{policy.lower()}",
        f"{policy} on problem 2c: the variance of one run's gradient, from {runs:,} runs a point. "
        "These are sample variances, with no band.",
        "w",
        "variance of one run's gradient",
        [
            Series(name, results.parameters["w"], [_variance(cell[name]) for cell in cells])
            for name in BASELINES
        ],
        logy=True,
    )


def _present(results: Results) -> Experiment:
    table = Grid(
        "gradients",
        "The reward's derivative in w, exact and estimated. The distance is in standard errors: "
        "an unbiased estimate stays within about 3. Exp3's printed score (Lemma 3) is biased.",
        ("Case", "Baseline", "Exact", "Estimate", "Distance", "Variance of a run"),
        list(_rows(results)),
    )
    return Experiment(
        results.study,
        "GradBand's gradient under each baseline",
        "python simulations/gradband_gradients.py --full --store",
        [table, *(_plot(results, policy) for policy in POLICIES)],
        reconstructed=[
            problems.RECALLED_2C,
            "The baselines' names are recalled: none is 0, opt is the best arm's reward to go, "
            "and self is that of an independent run on the same rewards.",
        ],
    )


study = Study(
    id="gradband/gradients",
    sizes={
        "quick": {
            "means": [
                ["SoftElim", "full", 1, 20, 100_000],
                ["Exp3", "full", 0.25, 6, 400_000],
                ["Exp3", "printed", 0.25, 6, 400_000],
            ],
            "w": [0.2, 0.6, 1],
            "runs": 2000,
        },
        "full": {
            "means": [
                ["SoftElim", "full", 1, 200, 4_000_000],
                ["Exp3", "full", 0.25, 8, 30_000_000],
                ["Exp3", "printed", 0.25, 8, 30_000_000],
            ],
            "w": [0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1],
            "runs": 100_000,
        },
    },
    settings=_settings,
    measure=_measure,
    present=_present,
    folder=problems.FOLDER,
)
