"""The search for proofs. It is not trusted: only the checker's replay yields a verdict."""

from bandit_theory.prove.verdicts import prove

__all__ = ["prove"]
