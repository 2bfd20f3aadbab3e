"""LaTeX that stands outside any display: a claim on the command line, or a hypothesis."""

import re

from bandit_theory.formula.latex.chains import INFERENCE, split
from bandit_theory.formula.latex.cleaning import cleaned
from bandit_theory.formula.latex.links import condition_text
from bandit_theory.formula.latex.remarks import assumptions
from bandit_theory.formula.latex.respell import NAME, Respeller
from bandit_theory.formula.latex.tokens import Macro, Token, Unreadable, expanded, spelled, tokenize
from bandit_theory.formula.latex.vocabulary import EQUIVALENT, IMPLIES


def inline_text(source: str, macros: dict[str, Macro], arms: str = "K") -> str:
    """Return relations in plain text, with any conditions after the word ``for``."""
    source = re.sub(r"\s(given|for all|for|where|if)\s(?![^{]*\})", r" \\text{for} ", source)
    source = re.sub(r"\sand\s(?![^{]*\})", ", ", source)
    source = re.sub(
        r"(\\text\{)?\s(is an |an )?integers?\b(?(1)\s*\})", r" \\in \\mathbb{Z}", source
    )
    remarks: list[list[Token]] = []
    tokens = list(cleaned(expanded(tokenize(source), macros), remarks))
    if any(each for remark in remarks for each in assumptions(remark)):
        raise Unreadable("two readings: an annotation may be a hypothesis or a remark; delete it")
    if spelled(tokens[-1:]) == ",":
        raise Unreadable("it ends in a comma; write all of it on one line")
    if any(
        each.text in {*IMPLIES, *EQUIVALENT, r"\text or"} or INFERENCE.fullmatch(each.text)
        for each in tokens
    ):
        raise Unreadable("it has 'or' or an implication; state each hypothesis by itself")
    respeller, parts = Respeller(arms=arms), []
    for chain in split([Token(r"\text where", 0), *tokens]):
        word = " for " if chain.opening != r"\text where" and " for " not in parts else ", "
        parts += [word, condition_text(chain.tokens, respeller)]
    if respeller.doubts:
        raise Unreadable(f"two readings: {respeller.doubts[0]}")
    return NAME.sub(r"\1", "".join(parts[1:]))
