"""A referee for bandit theory."""
