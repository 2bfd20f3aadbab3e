"""The rules of proof. Each turns a subgoal into the subgoals that would establish it."""
