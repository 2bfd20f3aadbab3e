"""The speed of exact evaluation and of the sampler for elimination policies.

    python benchmarks/exact.py

Each line has the CPU time, and its ratio to the work that the engine predicted, at 10 ns a unit.
The exit status is 1 if a value misses its reference.
"""

import sys
import time

import numpy as np
from sympy import Rational, sqrt

from bandit_theory.evaluate.committing import sample_commitments, sampling_work
from bandit_theory.evaluate.exact import exact, exact_work
from bandit_theory.evaluate.point.enclose import bounds
from bandit_theory.model import library
from bandit_theory.model.instances import BetaPrior, Gaussian, Instance, Shuffled
from bandit_theory.model.quantities import CommitRegret, Regret, RewardGradient

TWO, TWENTY, GAMMA = Instance([0.6, 0.4]), Instance([0.5] + [0.48] * 19), Rational(3, 4)
VALUES = [
    (Regret(library.softelim(1), 50), TWO, 3.20230939288122),
    (Regret(library.softelim(1), 200), TWO, 7.2086092931),
    (Regret(library.softelim(sqrt(8)), 200), TWO, 15.488382891),
    (RewardGradient(library.softelim(1), 200), TWO, -6.9859350375),
    (Regret(library.ucb1, 200), TWO, 9.9817365398),
    (Regret(library.thompson, 200), TWO, 5.4567732521),
    (Regret(library.bayes_optimal, 200), Shuffled(TWO), 2.4805416392),
    (Regret(library.bayes_optimal, 200), BetaPrior(2), 2.23925232021782),
    (CommitRegret(library.sec1(), 10**9, GAMMA), Instance([0.5, 0]), 6.59549388927339e-7),
    (CommitRegret(library.sc_ucb, 1000, GAMMA), Instance([0.7, 0.3]), 0.07855352913417),
    (CommitRegret(library.unif_eba, 10**7, GAMMA), TWENTY, 0.0112224383456),
    (CommitRegret(library.sec1(), 10**7, GAMMA), TWENTY, 0.0106939786),
]
SPREAD = Instance([0.75, *(Rational(73 * k, 9900) for k in range(1, 100))])
SAMPLES = [
    ("gaussian", library.etc(10.5), Instance([0.6, 0.4], Gaussian()), 200, 10**6),
    ("spread means", library.sec2, SPREAD, 10**8, 300),
    ("99 equal means", library.sec2, Instance([0.5] + [0.48] * 99), 10**8, 100),
    ("spread means", library.sc_ucb, SPREAD, 10**8, 3000),
]


def timed(function, *arguments):
    start = time.process_time()
    return function(*arguments), time.process_time() - start


def main():
    agree = True
    for quantity, environment, reference in VALUES:
        value, seconds = timed(exact, quantity, environment)
        low, high = bounds(value)
        # The shortest reference has 9 digits.
        agree &= abs((low + high) / 2 / reference - 1) < 1e-9
        print(
            f"{quantity!s:44} K={environment.arms:<3} {(low + high) / 2:<20.13g} "
            f"±{abs((high - low) / (high + low)):.0e} relative  {seconds:6.2f} s  "
            f"{seconds / (1e-8 * exact_work(quantity, environment)):.1f} × predicted"
        )
    for label, policy, instance, horizon, runs in SAMPLES:
        means = np.tile(np.array(instance.means, dtype=float), (runs, 1))
        rest = (instance.rewards, horizon, np.random.default_rng(0))
        sample_commitments(policy, means[:1], *rest)
        each = timed(sample_commitments, policy, means, *rest)[1] / runs
        predicted = 1e-8 * sampling_work(policy, means[0], instance.rewards, horizon)
        print(
            f"{policy!s:12} K={instance.arms:<3} T={horizon:.0e} {label:15} "
            f"{1e3 * each:8.4f} ms a run  {each / predicted:.1f} × predicted"
        )
    return 0 if agree else 1


if __name__ == "__main__":
    sys.exit(main())
