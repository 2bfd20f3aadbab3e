"""Runs of an elimination policy, sampled without a loop over pulls."""

from bandit_theory.evaluate.committing.sampler import (
    LONGEST_HORIZON,
    Commitments,
    sample_commitments,
)
from bandit_theory.evaluate.committing.work import sampling_batch, sampling_work

__all__ = [
    "LONGEST_HORIZON",
    "Commitments",
    "sample_commitments",
    "sampling_batch",
    "sampling_work",
]
