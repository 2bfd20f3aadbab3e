"""From a claim to its verdict, by the prover and the engine."""
