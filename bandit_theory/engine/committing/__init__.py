"""Runs of an elimination policy, sampled without a loop over pulls."""

from bandit_theory.engine.committing.sampler import Commitments, sample_commitments, sampling_work

__all__ = ["Commitments", "sample_commitments", "sampling_work"]
