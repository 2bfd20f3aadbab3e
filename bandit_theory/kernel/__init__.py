"""The trusted part of the prover: terms, rules, and the checker that replays a certificate.

Nothing here searches. One convention runs through all of it: a subgoal claims its goal at each
point where its facts hold *and the goal is defined*. So a rewrite may enlarge a term's domain
and must never shrink it, and a rule that brings in a term must ask for its definedness.
"""
