"""Answers the question on one relation. This is what a worker runs.

``proved`` and ``conditional`` come from the steps of ``reasoning`` and the kernel's proof of what
those leave, and ``refuted`` and ``suspect`` from a counterexample.
"""

import re
from contextlib import suppress
from dataclasses import replace

import sympy

from bandit_theory.claims.findings import Effort
from bandit_theory.document.domains import name_of, unknowns
from bandit_theory.document.literal import Literal, composites
from bandit_theory.document.questions import Answer, Fact, Question
from bandit_theory.document.reasoning.normaliser import NotNormal, left_open
from bandit_theory.document.reasoning.outlines import shown
from bandit_theory.document.reasoning.prover import Prover
from bandit_theory.document.reasoning.reading import Line
from bandit_theory.document.results import PROOFS
from bandit_theory.document.slips import remainder
from bandit_theory.document.suspicion import misplaced, repair, suspicion
from bandit_theory.formula.glossary import is_unread
from bandit_theory.formula.printing import as_text
from bandit_theory.formula.relations import Relation
from bandit_theory.runtime.errors import InputError

_FINITE = "its sums, integrals, optima and expectations may have been taken to be finite"


def answer(question: Question, effort: str = "quick") -> Answer:
    """Return the verdict on a relation.

    >>> from bandit_theory.formula.glossary import Glossary
    >>> found = answer(Question("x/x == 1", Glossary(tolerant=True)))
    >>> found.verdict, found.conditions
    ('conditional', ('x > 0',))
    """
    found = _answer(question, effort)
    for text in question.converse if found.verdict in PROOFS else ():
        others = (x for x in question.hypotheses if x.text not in question.converse)
        hypotheses = (*others, Fact(question.claim))
        back = _answer(replace(question, claim=text, hypotheses=hypotheses, premises=()), effort)
        if back.verdict not in PROOFS:
            summary = f"It follows from {text}, but the converse was not shown."
            return Answer("undecided", summary, found.read_as)
        used = (*found.used, *(x for x in back.used if x in question.hypotheses))
        conditions = tuple(dict.fromkeys([*found.conditions, *back.conditions]))
        whole = Answer.holding(tuple(dict.fromkeys(used)), conditions, (*found.proof, *back.proof))
        found = replace(whole, read_as=found.read_as, notes=found.notes)
    return found


def _answer(question: Question, effort: str) -> Answer:
    prover = None
    try:
        literal = Literal(question, Effort(effort))
        with suppress(NotNormal):
            prover = Prover(Line(question), Effort(effort))
    except InputError as error:
        # The column would be that of our respelling, which the user never sees.
        return Answer("skipped", re.sub(r"^in .*, column \d+: ", "", str(error)))
    if question.is_definition:
        found = prover and misplaced(prover.line.relation)
        return found or Answer("given", "It is a definition.")
    if prover and (found := prover.proof(prover.line.relation) or misplaced(prover.line.relation)):
        return _as_read(found, prover.line.text, prover.line.relation, prover.line.notes)
    line = prover.line.relation if prover else literal.goal
    if all(side in unknowns(side) and is_unread(name_of(side)) for side in (line.lhs, line.rhs)):
        return Answer("skipped", "neither side was understood")
    if not question.is_closed and prover and (found := suspicion(prover)):
        return _as_read(found, prover.line.text, line, prover.line.notes)
    # The claim's reader would guess the range of a sum that has none.
    is_ranged = not (prover and left_open(sympy.Tuple(line.lhs, line.rhs)))
    if found := (is_ranged and literal.proof()) or _fault(literal, prover):
        return _as_read(found, as_text(literal.goal), literal.goal, literal.bare.notes)
    notes = prover.line.notes if prover else literal.bare.notes
    return _as_read(_open(line, question), shown(line), line, notes)


def _as_read(found: Answer, text: str, line: Relation, notes: tuple[str, ...]) -> Answer:
    is_assumed = found.proof and composites(sympy.Tuple(line.lhs, line.rhs))
    return replace(found, read_as=text, notes=(*notes, *[_FINITE] * bool(is_assumed)))


def _fault(literal: Literal, prover: Prover | None) -> Answer | None:
    """Return a counterexample if all was read. Otherwise it takes a repair to make a suspect."""
    if not (found := literal.fault()):
        return suspicion(prover) if prover and literal.question.is_closed else None
    mended = (prover and repair(prover)) or literal.repair()
    if found.verdict == "refuted":
        return replace(found, repair=mended)
    return replace(found, verdict="suspect", repair=mended) if mended else None


def _open(line: Relation, question: Question) -> Answer:
    rest = remainder(line)
    parts = (x for x in unknowns(sympy.Tuple(line.lhs, line.rhs)) if is_unread(name_of(x)))
    unread = [x for x in dict.fromkeys(map(shown, parts)) if " in " not in x and " usual " not in x]
    summary = [
        "It was not shown from what was read.",
        f"It comes down to {shown(rest)}." if rest != line else "",
        f"Not understood: {'; '.join(unread)}." if unread else "",
        question.hedge and f"No slip was sought, since {question.hedge}.",
    ]
    return Answer("undecided", " ".join(filter(None, summary)))
