"""Searches for proofs about runs. Each method is a lemma that the kernel replays at each use."""
