"""A formula's value at a point: exact rationals where it can, Arb balls elsewhere."""
