"""Propositions and sequents: what a claim says, for the kernel and the evaluator alike."""
