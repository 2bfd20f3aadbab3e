"""The kernel's own terms, and what it can compute about them. Nothing here imports sympy."""
