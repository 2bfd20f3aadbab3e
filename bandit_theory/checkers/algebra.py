"""Checks by the prover: relations between formulas, and steps that follow from others."""

from collections.abc import Sequence
from dataclasses import replace

from bandit_theory.checkers.budget import Settings
from bandit_theory.checkers.premises import Inapplicable, Premise, as_conditions
from bandit_theory.checkers.problems import general_problem, instance_problem
from bandit_theory.checkers.scope import Scope, atoms
from bandit_theory.checkers.unknowns import TooManyIndices, with_unknowns
from bandit_theory.claims.findings import Finding, ProofLine, Verdict
from bandit_theory.claims.hints import Hint
from bandit_theory.model.instances import Gaussian
from bandit_theory.prover.decide import decide
from bandit_theory.prover.refute import refute
from bandit_theory.prover.search import prove
from bandit_theory.symbolic.families import Member
from bandit_theory.symbolic.relations import Relation

_CHEAP_WORK = 40_000


def check_formula(
    goal: Relation, scope: Scope, hints: Sequence[Hint], settings: Settings
) -> Finding:
    """Return the prover's finding on a relation that holds no quantity."""
    scope = scope.concerning([goal])
    general = general_problem(goal, scope, hints)
    names_an_arm = any(map(scope.is_instance_value, atoms([goal, *scope.conditions], Member)))
    if scope.bandit is None or not (names_an_arm or scope.bandit.distinct):
        # With no arm named, any K, best mean and least gap that fit the facts are an instance.
        return decide(general, effort=settings.effort, seed=settings.seed)
    special = instance_problem(goal, scope)
    fault = refute(special, work=_CHEAP_WORK, seed=settings.seed)
    if fault.verdict.is_fault and fault.witness:
        return fault
    proof = prove(general, settings.effort)
    if proof.verdict is Verdict.PROVED or (
        proof.verdict is Verdict.ILL_POSED and not proof.witness
    ):
        return proof
    fault = refute(special, work=settings.budget.refuting, seed=settings.seed + 1)
    return (
        fault
        if fault.verdict.is_fault and fault.witness
        else Finding(Verdict.UNDECIDED, proof.summary)
    )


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
