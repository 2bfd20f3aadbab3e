"""How ``symbolic.enclose`` computes: exact rationals where it can, Arb balls elsewhere."""
