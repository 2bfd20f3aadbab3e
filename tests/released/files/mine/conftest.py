"""Ends each run of pytest with the list of errata."""

from bandit_theory.testing import pytest_terminal_summary  # noqa: F401
