"""Puts the searches to work on claims, and turns what they find into verdicts."""
