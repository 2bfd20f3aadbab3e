"""A finding in words: what was proved, searched or found, and how to replay it."""

import re
import shlex
from collections.abc import Mapping, Sequence

from bandit_theory.claims.findings import (
    ClaimResult,
    Effort,
    Finding,
    ProofLine,
    Verdict,
    Witness,
    weakest,
)
from bandit_theory.report.document import (
    Block,
    Bullets,
    Code,
    Command,
    Derivation,
    Fold,
    Inline,
    Math,
    Paragraph,
)
from bandit_theory.report.latex import tidy
from bandit_theory.report.results import CheckedClaim, Verification


def describe_finding(finding: Finding, *, derivation: bool = True) -> list[Block]:
    """Return a verdict with its evidence. The prover's derivation is folded."""
    kinds = f" ({evidence_kinds(finding)})" if finding.evidence else ""
    blocks: list[Block] = [
        Paragraph([*verdict_of(finding), f"{kinds}. {_sentence(finding.summary)}"])
    ]
    facts: list[list[Inline]] = []
    if finding.witness:
        facts.append(["Witness: ", *_witness(finding.witness, finding.summary)])
    if finding.tightness and not finding.is_fault:
        at: list[Inline] = [" at ", _point(finding.tightness.at)] if finding.tightness.at else []
        facts.append([f"Tightest case: {tightness(finding)}", *at, "."])
    if finding.error_probability:
        facts.append([f"Error probability: at most {finding.error_probability:.2g}."])
    if finding.open_premises:
        facts.append([f"Open premises: {', '.join(finding.open_premises)}."])
    if finding.rests_on:
        facts.append([f"Rests on: {'; '.join(each.rstrip('.') for each in finding.rests_on)}."])
    if facts:
        blocks.append(Bullets(facts))
    if finding.proof and derivation:
        lines = Derivation([(line.depth, _proof_line(line)) for line in finding.proof])
        blocks.append(Fold([f"Derivation ({counted(len(finding.proof), 'line')})"], [lines]))
    return blocks


def verdict_of(finding: Finding) -> list[Inline]:
    """Return a finding's verdict, and for an argument the way that it goes."""
    way = [" false" if finding.is_fault else " true"] if finding.argues else []
    return [finding.verdict, *way]


def proof_verdict(result: ClaimResult) -> list[Inline]:
    """Return the verdict on a claim's proof, if it has one."""
    if result.proof is Verdict.ARGUED:
        return verdict_of(weakest(result.steps.values()))
    return [result.proof] if result.proof else []


def _witness(witness: Witness, summary: str) -> list[Inline]:
    """Return a witness's values, and those of the two sides unless the summary has them."""
    words: list[Inline] = [_point(witness.values) if witness.values else "no variable is free", "."]
    if witness.lhs and witness.rhs and f"side is {witness.lhs} " not in summary:
        left, right = Code(witness.lhs), Code(witness.rhs)
        words += [" The left side is ", left, " and the right ", right, "."]
    return words


def evidence_kinds(finding: Finding) -> str:
    return ", ".join(finding.evidence)


def tightness(finding: Finding) -> str:
    """Return the tightness to 3 digits, or to as many as tell it from 1."""
    if finding.tightness is None:
        return ""
    ratio = finding.tightness.ratio
    shown = (f"{ratio:.{digits}g}" for digits in range(3, 8))
    return next((text for text in shown if text != "1"), "1")


def counted(number: int, noun: str, plural: str = "") -> str:
    """Return "1 step" or "2 steps"."""
    return f"{number} {noun if number == 1 else plural or noun + 's'}"


def tally(verdicts: Sequence[Verdict]) -> str:
    """Return "2 proved, 1 refuted"."""
    return ", ".join(f"{verdicts.count(each)} {each}" for each in Verdict if each in verdicts)


def replay(run: Verification, checked: CheckedClaim, step: str | None = None) -> list[Block]:
    """Return the command that checks a claim or a step again, if a command can reach it."""
    if checked.source is None:
        return []
    target = "::".join(filter(None, [checked.source, checked.name(step)]))
    return [Command(f"bandit-theory verify {shlex.quote(target)}{_options(run)}")]


def _options(run: Verification) -> str:
    """Return the command-line options of a run that differ from the defaults."""
    effort = f" --effort {run.effort}" if run.effort != Effort.STANDARD else ""
    seed = f" --seed {run.seed}" if run.seed else ""
    return effort + seed + ("" if run.stored_witnesses else " --no-stored-witnesses")


def _sentence(text: str) -> str:
    """Return text with a full stop, and with a capital unless it starts with a symbol."""
    text = text[0].upper() + text[1:] if re.match("[a-z]{3,} ", text) else text
    return text if text.endswith(".") else f"{text}."


def _point(values: Mapping[str, str]) -> Code:
    return Code(", ".join(f"{name} = {value}" for name, value in values.items()))


def _proof_line(line: ProofLine) -> list[Inline]:
    if not (line.formula or line.latex):
        return [line.reason]
    formula = Math(tidy(line.latex), line.formula) if line.latex else Code(line.formula)
    return [f"{line.reason.rstrip(':')}: ", formula]
