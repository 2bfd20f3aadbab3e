"""The value of a quantity by simulation, with a confidence interval."""

from bandit_theory.engine.simulate.estimates import simulate
from bandit_theory.engine.simulate.intervals import Estimate
from bandit_theory.engine.simulate.work import simulation_work

__all__ = ["Estimate", "simulate", "simulation_work"]
