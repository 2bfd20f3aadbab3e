"""Weighs a written argument. It proves or refutes only as an ordinary proof would."""

from contextlib import suppress
from dataclasses import replace

from bandit_theory.claims.claim import Argument
from bandit_theory.claims.findings import Evidence, Finding, ProofLine, Verdict
from bandit_theory.claims.statements import Statement
from bandit_theory.claims.translation import sequent_of
from bandit_theory.logic.propositions import FALSE, Inadmissible, negation
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.model.instances import Bandit
from bandit_theory.prove.satisfiability import GLANCE
from bandit_theory.refute.instances.budget import Settings
from bandit_theory.refute.points import refute
from bandit_theory.verdicts.examine import special_cases
from bandit_theory.verdicts.proofs import Proof, derived
from bandit_theory.verdicts.steps import check_line
from bandit_theory.verdicts.verdict import finding_on
from bandit_theory.witness.counterexamples import (
    ByNegation,
    Counterexample,
    InSpecialCase,
    special_case,
)
from bandit_theory.witness.points import NotCertified


def with_argument(
    own: Finding, statement: Statement, sequent: AnySequent, argument: Argument, settings: Settings
) -> Finding:
    """Return the finding on a statement with an argument. A certificate overrules the argument."""
    if own.verdict is Verdict.PROVED or own.is_fault:
        return own
    proof = Proof(argument.steps, argument.given, settings.effort)
    lines, rests_on = [ProofLine(0, argument.text)], [*argument.cites]
    for name, line in proof.lines.items():
        finding = check_line(line, settings)
        tested = {Evidence.EXACT, Evidence.SIMULATED} & {
            *finding.evidence
        } and not line.step.follows
        if finding.verdict not in [Verdict.PROVED, Verdict.CITED] + [Verdict.CONSISTENT] * bool(
            tested
        ):
            # A refutation that is on record and does not check out must not read as support.
            verdict = Verdict.UNDECIDED if argument.shows == "refuted" else own.verdict
            fault = f"The argument's step {name} is {finding.verdict}. {finding.summary}"
            return replace(own, verdict=verdict, summary=f"{own.summary} {fault}", argues=None)
        reason = f"{name} ({finding.verdict}). {line.step.note}".strip()
        lines.append(ProofLine(1, reason, str(line.step.states)))
        rests_on += [each for each in finding.rests_on if not each.startswith("step ")]
    is_for = argument.shows == "proved"
    status = proof.reach(statement, sequent) if is_for else None
    if status and status.theorem:
        return replace(finding_on(sequent, status.theorem), tightness=own.tightness)
    if not is_for and (found := _refutation(sequent, proof, argument)):
        return finding_on(sequent, found)
    ending = "They reach the claim, but not all are proved."
    if not status:
        ending = "That they add up to the conclusion is for you to read."
    argued = Finding(
        Verdict.ARGUED,
        f"A written argument says that it is {'true' if is_for else 'false'}. The prover checked "
        f"the algebra among its steps, and the others were tested. {ending}",
        (Evidence.ARGUMENT,),
        tightness=own.tightness,
        proof=tuple(lines),
        rests_on=tuple(dict.fromkeys(rests_on)),
        open_premises=status.open_premises if status else (),
        argues=Verdict(argument.shows),
    )
    return finding_on(sequent, argued)


def _refutation(sequent: AnySequent, proof: Proof, argument: Argument) -> Counterexample | None:
    """Prove the negation from the argument's steps, where the claim's hypotheses and its hold."""
    for label, choice in special_cases(sequent):
        with suppress(NotCertified, Inadmissible):
            if found := _refutation(special_case(sequent, choice), proof, argument):
                return InSpecialCase(sequent, choice, found, label)
    theorems = [each for each in proof.lines.values() if each.status.theorem]
    for given in dict.fromkeys(
        [argument.given, *((*argument.given, *x.step.given) for x in theorems)]
    ):
        own = sequent_of(FALSE, given).closed()
        has_kind = any(isinstance(each, Bandit) for each in own.given)
        kept = tuple(x for x in sequent.given if not (has_kind and isinstance(x, Bandit)))
        there = replace(sequent, given=kept).assuming(*own.given)
        with suppress(NotCertified, Inadmissible):
            opposite = there.asking(negation(sequent.goal))
            example = refute(there.asking(FALSE), work=GLANCE)
            if example and (status := derived(opposite, theorems, proof.effort)) and status.theorem:
                return ByNegation(sequent, status.theorem, example)
    return None
