"""Tactics: each proposes rules of the kernel for a subgoal."""
