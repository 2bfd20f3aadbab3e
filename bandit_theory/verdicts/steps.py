"""Checks the steps of a proof or of a written argument."""

from collections.abc import Sequence
from dataclasses import replace

from bandit_theory.claims.claim import Argument, Step, Values
from bandit_theory.claims.findings import Evidence, Finding, ProofLine, Verdict
from bandit_theory.claims.hypotheses import Hypothesis
from bandit_theory.runtime.errors import InputError
from bandit_theory.verdicts.budget import STEP_SHARE, Settings
from bandit_theory.verdicts.derivations import check_follows
from bandit_theory.verdicts.quantifiers import check
from bandit_theory.verdicts.relations import Task
from bandit_theory.verdicts.scope import Scope


def check_one_step(
    step: Step,
    proof: Sequence[Step],
    given: Sequence[Hypothesis],
    settings: Settings,
    witnesses: Sequence[Values] = (),
) -> Finding:
    """Return the finding on a step, under the hypotheses in force where it stands."""
    settings = replace(settings, share=STEP_SHARE)
    task = Task(Scope.of([*given, *step.given]), settings, step.hints, [*witnesses, *step.cases])
    if not step.follows:
        return check(step.states, task)
    known = {each.id: replace(each, given=[*given, *each.given]) for each in proof}
    known |= {each.id: each for each in step.borrowed}
    if missing := [name for name in step.uses if name not in known]:
        raise InputError(
            f"the step {step.id} follows from {missing[0]!r}, which is only an id; "
            "put the claim itself, or claim.step(id), in its uses"
        )
    return check_follows(step.states, [known[name] for name in step.uses], task)


def check_argument(argument: Argument, settings: Settings) -> Finding:
    """Return what an argument shows, if its algebra is proved and its other steps survive."""
    lines = [ProofLine(0, argument.text)]
    rests_on = [*argument.cites]
    for step in argument.steps:
        finding = check_one_step(step, argument.steps, argument.given, settings)
        tested = {Evidence.EXACT, Evidence.SIMULATED} & set(finding.evidence) and not step.follows
        allowed = [Verdict.PROVED, Verdict.CITED] + [Verdict.CONSISTENT] * bool(tested)
        if finding.verdict not in allowed:
            summary = f"The argument's step {step.id} is {finding.verdict}. {finding.summary}"
            return Finding(Verdict.UNDECIDED, summary)
        reason = f"{step.id} ({finding.verdict}). {step.note}".strip()
        lines.append(ProofLine(1, reason, str(step.states)))
        rests_on += [each for each in finding.rests_on if not each.startswith("step ")]
    return Finding(
        Verdict(argument.shows),
        "By a written argument. The prover checked its algebra, and its other steps were tested.",
        (Evidence.ARGUMENT,),
        proof=tuple(lines),
        rests_on=tuple(dict.fromkeys(rests_on)),
    )
