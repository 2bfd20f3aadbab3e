"""The searches for a counterexample. They are not trusted: ``witness`` checks what they find."""
