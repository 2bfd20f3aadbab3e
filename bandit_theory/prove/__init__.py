"""The search for proofs. It is not trusted: a proof counts once the kernel has made a theorem."""
