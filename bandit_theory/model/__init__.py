"""Instances, priors, policies, events and the quantities that claims speak of."""
