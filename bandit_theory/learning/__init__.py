"""GradBand and the recurrent policy."""
