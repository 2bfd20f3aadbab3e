"""Checks by the prover: relations between formulas, and steps that follow from others."""

from collections.abc import Sequence
from dataclasses import replace

from bandit_theory.checkers.budget import Settings
from bandit_theory.checkers.premises import Inapplicable, Premise, as_conditions
from bandit_theory.checkers.problems import equal_gaps_problem, general_problem
from bandit_theory.checkers.scope import Scope, atoms
from bandit_theory.checkers.unknowns import TooManyIndices, with_unknowns
from bandit_theory.claims.findings import Finding, ProofLine, Verdict
from bandit_theory.claims.hints import Hint
from bandit_theory.model.instances import Gaussian
from bandit_theory.prover.decide import decide
from bandit_theory.prover.search import prove
from bandit_theory.symbolic.families import Member
from bandit_theory.symbolic.relations import Relation


def check_formula(
    goal: Relation, scope: Scope, hints: Sequence[Hint], settings: Settings
) -> Finding:
    """Return the prover's finding on a relation that holds no quantity."""
    scope = scope.concerning([goal])
    general = general_problem(goal, scope, hints)
    special = equal_gaps_problem(goal, scope)
    if scope.bandit is None or not atoms([goal, *scope.conditions], Member):
        # With no arm named, any K, best mean and least gap that fit the facts are an instance.
        exactly = replace(special, hints=general.hints) if special else general
        if scope.bandit is None or not scope.bandit.distinct:
            return decide(exactly, effort=settings.effort, seed=settings.seed)
    proof = prove(general, settings.effort)
    if proof.verdict is Verdict.PROVED:
        return proof
    fault = decide(special, effort=settings.effort, seed=settings.seed) if special else None
    if fault and fault.verdict.is_fault and (fault.witness or proof.verdict is fault.verdict):
        return replace(fault, summary=f"{fault.summary} Every worse arm has the gap Delta.")
    return Finding(Verdict.UNDECIDED, proof.summary)


def check_derivation(
    goal: Relation,
    premises: Sequence[Premise],
    scope: Scope,
    hints: Sequence[Hint],
    settings: Settings,
) -> Finding:
    """Return whether a relation follows from premises, whatever the quantities' values."""
    scope = scope.counting_rounds(goal)
    for premise in premises:
        scope = scope.counting_rounds(premise.relation, among=goal.free_symbols)
    bounded = not (scope.bandit and any(isinstance(r, Gaussian) for r in scope.bandit.rewards))
    try:
        conditions = [*scope.conditions, *as_conditions(premises, goal, scope)]
        unknowns = with_unknowns(goal, conditions, bounded)
    except (Inapplicable, TooManyIndices) as obstacle:
        return Finding(Verdict.UNDECIDED, f"{obstacle}.")
    named = replace(scope, conditions=unknowns.conditions)
    finding = check_formula(unknowns.goal, named, hints, settings)
    sources = ", ".join(dict.fromkeys(each.source for each in premises))
    basis = f"{sources} and the trivial ranges" if sources else "the quantities' trivial ranges"
    legend = tuple(ProofLine(0, line) for line in unknowns.legend)
    if finding.verdict is Verdict.PROVED:
        return replace(
            finding,
            summary=f"Follows from {basis if legend else sources or 'the hypotheses'}.",
            proof=legend + finding.proof,
            rests_on=(*(f"step {each}" for each in sources.split(", ") if each), *finding.rests_on),
        )
    if finding.verdict is Verdict.REFUTED:
        summary = (
            f"Does not follow from {basis}: at the witness they hold, and this line fails. "
            "That is a gap in the derivation, and need not make the line false."
        )
        return replace(finding, summary=summary, proof=legend + finding.proof)
    if finding.verdict is Verdict.ILL_POSED and finding.witness is None and premises:
        return Finding(
            Verdict.UNDECIDED, f"The steps used contradict each other. {finding.summary}"
        )
    return finding
