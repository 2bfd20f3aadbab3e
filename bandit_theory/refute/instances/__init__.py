"""Searches bandit instances and the values of variables, with Hypothesis."""
