"""A theorem's proof as lines that a person can follow, and what it rests on."""

from collections.abc import Iterator
from dataclasses import replace

from bandit_theory.claims.findings import ProofLine
from bandit_theory.kernel import inference
from bandit_theory.kernel.theorems import Theorem
from bandit_theory.kernel.unknowns import as_problem
from bandit_theory.logic.propositions import Exists
from bandit_theory.logic.variables import ordered
from bandit_theory.prove.arithmetic_lines import cited_lemmas, proof_lines


def premises_used(theorem: Theorem) -> tuple[str, ...]:
    """Return the names of the premises that a proof applies."""
    rules = (each.by for each in theorem.steps())
    names = (each.hypothesis.name for each in rules if isinstance(each, inference.Instantiate))
    return tuple(filter(None, dict.fromkeys(names)))


def lemmas_used(theorem: Theorem) -> tuple[str, ...]:
    """Return the library's lemmas that a proof uses, each with its source."""
    return cited_lemmas(*(each for step in theorem.steps() for each in step.replayed))


def derivation(theorem: Theorem) -> tuple[ProofLine, ...]:
    """Return a proof from the claim down. Side conditions of the rules of logic are left out."""
    return tuple(_lines(theorem))


def _lines(theorem: Theorem) -> Iterator[ProofLine]:
    goal, rule = theorem.sequent.goal, theorem.by
    if theorem.replayed:
        for name, node in as_problem(theorem.sequent)[1].items():
            yield ProofLine(0, f"{name} stands for {node}")
        yield from proof_lines(theorem.replayed[:-1], theorem.replayed[-1])
    elif isinstance(rule, inference.Assumed):
        yield ProofLine(0, "that is what was to be shown")
    elif isinstance(rule, inference.Either):
        for case, relation in zip(
            theorem.premises[-2:], (rule.relation, rule.relation.negated()), strict=True
        ):
            yield from _under(ProofLine(0, "case", str(relation)), case)
    elif isinstance(rule, inference.AllParts) and len(theorem.premises) > 1:
        for number, part in enumerate(theorem.premises, start=1):
            yield from _under(ProofLine(0, f"part {number}"), part)
    elif isinstance(rule, inference.Exhibit) and isinstance(goal, Exists):
        *conditions, last = theorem.premises
        if rule.value is not None:
            yield ProofLine(0, "take", f"{ordered(goal.variables)[0]} = {rule.value}")
        for each in conditions:
            if not isinstance(each.by, inference.Assumed):
                yield from _under(ProofLine(0, "it qualifies, since"), each)
        yield from _lines(last)
    else:
        yield from _gain(theorem)
        yield from _lines(theorem.premises[-1])


def _under(heading: ProofLine, theorem: Theorem) -> Iterator[ProofLine]:
    yield heading
    yield from (replace(each, depth=each.depth + 1) for each in _lines(theorem))


def _gain(theorem: Theorem) -> Iterator[ProofLine]:
    """Yield the line for a rule that applies a premise, at one place or at each index."""
    rule = theorem.by
    if isinstance(rule, inference.Obtain):
        chosen = rule.hypothesis
        name = "the arms" if chosen.moves_arms else str(ordered(chosen.variables)[0])
        yield ProofLine(0, f"choose {name} as that premise does")
    span = ""
    if isinstance(rule, inference.Assert):
        each = rule.proposition
        rule = next(
            (x.by for x in theorem.premises[0].steps() if isinstance(x.by, inference.Instantiate)),
            rule,
        )
        span = f", for {each.index} = {each.first}..{each.last}"  # type: ignore[union-attr]
    if isinstance(rule, inference.Instantiate) and rule.hypothesis.name:
        values = ", ".join(f"{name} = {value}" for name, value in rule.values)
        yield ProofLine(0, f"use {rule.hypothesis.name}{f' with {values}' if values else ''}{span}")
