"""Checks that a relation follows from others, whatever the values of the quantities in them."""

from collections.abc import Sequence
from dataclasses import replace

from bandit_theory.claims.findings import Finding, ProofLine, Verdict
from bandit_theory.formula.relations import Relation
from bandit_theory.logic.hints import Hint
from bandit_theory.verdicts.algebra import check_formula
from bandit_theory.verdicts.budget import Settings
from bandit_theory.verdicts.matching import untried_use
from bandit_theory.verdicts.premises import Inapplicable, Premise, as_conditions
from bandit_theory.verdicts.scope import Scope
from bandit_theory.verdicts.spares import unmet_elsewhere
from bandit_theory.verdicts.unknowns import TooManyIndices, with_unknowns


def check_derivation(
    goal: Relation,
    premises: Sequence[Premise],
    scope: Scope,
    hints: Sequence[Hint],
    settings: Settings,
) -> Finding:
    """Return whether a relation follows from premises, whatever the quantities' values."""
    scope = scope.labelling_arms(goal).counting_rounds(goal)
    for premise in premises:
        scope = scope.counting_rounds(premise.relation, among=goal.free_symbols)
    try:
        conditions = [*scope.conditions, *as_conditions(premises, goal, scope)]
        unknowns = with_unknowns(goal, conditions, scope)
    except (Inapplicable, TooManyIndices) as obstacle:
        return Finding(Verdict.UNDECIDED, f"{obstacle}.")
    named = replace(scope, conditions=unknowns.conditions)
    finding = check_formula(unknowns.goal, named, hints, settings)
    if finding.verdict.is_fault and finding.witness and unknowns.withheld:
        finding = check_formula(unknowns.goal, named.assuming(*unknowns.withheld), hints, settings)
        if not (finding.verdict.is_fault and finding.witness):
            return Finding(Verdict.UNDECIDED, "no gap was found within the trivial ranges.")
    steps = list(dict.fromkeys(each.source for each in premises))
    sources = ", ".join(steps)
    basis = f"{sources} and the trivial ranges" if sources else "the quantities' trivial ranges"
    legend = tuple(ProofLine(0, f"{name} stands for {q}") for q, name in unknowns.names.items())
    if finding.verdict is Verdict.PROVED:
        return replace(
            finding,
            summary=f"Follows from {basis if legend else sources or 'the hypotheses'}.",
            proof=legend + finding.proof,
            rests_on=(*(f"step {each}" for each in steps), *finding.rests_on),
        )
    applied = replace(scope, conditions=tuple(conditions))
    if finding.verdict.is_fault and (
        untried := untried_use(premises, goal, applied)
        or unmet_elsewhere(premises, finding.witness, unknowns.names)
    ):
        return Finding(Verdict.UNDECIDED, f"{untried}.")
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
