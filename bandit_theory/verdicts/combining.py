"""One finding from several."""

from collections.abc import Sequence
from dataclasses import replace

from bandit_theory.claims.findings import Finding, ProofLine, Tightness, Verdict, weakest


def conjunction(parts: Sequence[tuple[str, Finding]]) -> Finding:
    """Return the finding on "all of these hold", from each part's label and finding."""
    verdict = weakest(finding.verdict for _, finding in parts)
    if verdict not in (Verdict.PROVED, Verdict.CONSISTENT):
        label, finding = next(part for part in parts if part[1].verdict is verdict)
        return replace(finding, summary=f"{label}: {finding.summary}")
    findings = [finding for _, finding in parts]
    proof = [
        line
        for label, finding in parts
        if finding.proof
        for line in (ProofLine(0, label), *(replace(x, depth=x.depth + 1) for x in finding.proof))
    ]
    return Finding(
        verdict,
        " ".join(f"{label}: {finding.summary}" for label, finding in parts),
        tuple(dict.fromkeys(kind for each in findings for kind in each.evidence)),
        tightness=_tightest(findings),
        proof=tuple(proof),
        rests_on=tuple(dict.fromkeys(item for each in findings for item in each.rests_on)),
    )


def labelled(finding: Finding, name: str, value: str) -> Finding:
    """Return a finding whose witness and tightest case name the example that they belong to."""
    witness, tightness = finding.witness, finding.tightness
    return replace(
        finding,
        witness=witness and replace(witness, values={name: value, **witness.values}),
        tightness=tightness and replace(tightness, at={name: value, **tightness.at}),
    )


def _tightest(findings: Sequence[Finding]) -> Tightness | None:
    rated = [each.tightness for each in findings if each.tightness]
    return max(rated, key=lambda each: each.ratio, default=None)
