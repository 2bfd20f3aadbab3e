"""The value of a quantity: exact, or simulated with a confidence interval."""
