"""Builds a claim's repair from the steps that change."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from bandit_theory.claims.claim import Claim, Erratum, Step


def mend(
    printed: Claim, *, errata: Sequence[Erratum], steps: Sequence[Step], **changes: Any
) -> Claim:
    """Return a claim with its errata, and a repair that differs from it in these steps.

    The repair's proof holds the new steps, and each step that is said to follow from one of
    them, since that has to be derived again. It borrows the rest from the printed proof.

    Parameters
    ----------
    printed
        The claim as printed.
    errata
        Its faults.
    steps
        Each takes the place of the printed step with its id.
    **changes
        Other fields in which the repair differs, such as ``title`` or ``given``.

    Examples
    --------
    >>> from sympy.abc import x
    >>> steps = [Step("square", x**2 > 0), Step("end", x**2 > -1, uses=["square"], follows=True)]
    >>> printed = Claim("notes/square", title="A square", states=x**2 > -1, proof=steps)
    >>> zero = Erratum(kind="typo", step="square", printed=">", repair="≥", survives=True)
    >>> repaired = mend(printed, errata=[zero], steps=[Step("square", x**2 >= 0)]).repaired
    >>> repaired.id, [str(step.states) for step in repaired.proof]
    ('notes/square-repaired', ['x**2 >= 0', 'x**2 > -1'])
    """
    new = {printed.find(step.id).id: step for step in steps}
    proof: dict[str, Step] = {}
    for old in printed.proof:
        if old.id in new or (old.follows and any(used in proof for used in old.uses)):
            step = new.get(old.id, old)
            kept = {each.id for each in printed.proof} - proof.keys()
            uses = [f"{printed.id}:{used}" if used in kept else used for used in step.uses]
            outside = tuple(each for each in step.borrowed if each.id not in proof)
            proof[old.id] = replace(step, uses=uses, borrowed=outside)
    changes = {"title": f"{printed.title}, with the proof mended", "sweep": None, **changes}
    repaired = replace(printed, id=f"{printed.id}-repaired", proof=[*proof.values()], **changes)
    return replace(printed, errata=errata, repaired=repaired)
