"""Helpers for writing proofs."""
