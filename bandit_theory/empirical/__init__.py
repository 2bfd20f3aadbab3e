"""Long experiments: how they run, how their results are stored, and how a sentence is tested."""
