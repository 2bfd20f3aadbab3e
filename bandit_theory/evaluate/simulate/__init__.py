"""The value of a quantity by simulation, with a confidence interval."""

from bandit_theory.evaluate.simulate.estimates import simulate
from bandit_theory.evaluate.simulate.gradients import GradientRuns, run_gradients
from bandit_theory.evaluate.simulate.intervals import Estimate
from bandit_theory.evaluate.simulate.profiles import Profile, simulate_profile
from bandit_theory.evaluate.simulate.work import simulation_work

__all__ = [
    "Estimate",
    "GradientRuns",
    "Profile",
    "run_gradients",
    "simulate",
    "simulate_profile",
    "simulation_work",
]
