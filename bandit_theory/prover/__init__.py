"""Decides relations between formulas. Knows nothing of bandits."""
