"""The rules of proof. Each turns a sequent into the sequents that would establish it."""
