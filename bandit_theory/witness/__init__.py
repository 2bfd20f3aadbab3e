"""Certifies counterexamples and gaps. It is trusted, and searches for nothing."""
