"""The summary of errata, at the end of a run."""

from bandit_theory.testing import pytest_terminal_summary  # noqa: F401
