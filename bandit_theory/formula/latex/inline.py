"""LaTeX that stands outside any display: a claim on the command line, or a hypothesis."""

import re

from bandit_theory.formula.latex.chains import split
from bandit_theory.formula.latex.cleaning import cleaned
from bandit_theory.formula.latex.links import condition_text
from bandit_theory.formula.latex.respell import NAME, Respeller
from bandit_theory.formula.latex.tokens import Macro, Token, Unreadable, expanded, tokenize
from bandit_theory.formula.latex.vocabulary import EQUIVALENT, IMPLIES


def inline_text(source: str, macros: dict[str, Macro]) -> str:
    """Return relations in plain text, with any conditions after the word ``for``."""
    source = re.sub(r"\s(given|for all|for|where|if)\s(?![^{]*\})", r" \\text{for} ", source)
    source = re.sub(r"\sand\s(?![^{]*\})", ", ", source)
    source = re.sub(
        r"(\\text\{)?\s(is an |an )?integers?\b(?(1)\s*\})", r" \\in \\mathbb{Z}", source
    )
    tokens = list(cleaned(expanded(tokenize(source), macros)))
    if any(each.text in {*IMPLIES, *EQUIVALENT, r"\text or"} for each in tokens):
        raise Unreadable("it has 'or' or an implication; state each hypothesis by itself")
    respeller, parts = Respeller(), []
    for chain in split([Token(r"\text where", 0), *tokens]):
        word = " for " if chain.opening != r"\text where" and " for " not in parts else ", "
        parts += [word, condition_text(chain.tokens, respeller)]
    if respeller.doubts:
        raise Unreadable(f"two readings: {respeller.doubts[0]}")
    return NAME.sub(r"\1", "".join(parts[1:]))
