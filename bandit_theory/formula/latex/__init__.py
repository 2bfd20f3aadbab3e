"""Reads the displays of a LaTeX file, and respells them as plain-text formulas. TeX never runs."""

NO_RELATION = "it has no relation"
