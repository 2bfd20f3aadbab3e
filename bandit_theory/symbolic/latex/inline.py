"""LaTeX that stands outside any display: a claim on the command line, or a hypothesis."""

import re

from bandit_theory.symbolic.latex.chains import (
    split,
)
from bandit_theory.symbolic.latex.cleaning import cleaned
from bandit_theory.symbolic.latex.links import condition_text
from bandit_theory.symbolic.latex.respell import NAME, Respeller
from bandit_theory.symbolic.latex.tokens import Macro, Token, Unreadable, expanded, tokenize


def inline_text(source: str, macros: dict[str, Macro]) -> str:
    """Return relations in plain text, with any conditions after the word ``given``."""
    source = re.sub(r"\s(given|for all|for|where|if)\s(?![^{]*\})", r" \\text{for} ", source)
    source = re.sub(r"\sand\s(?![^{]*\})", ", ", source)
    tokens = list(cleaned(expanded(tokenize(source), macros)))
    respeller, parts = Respeller(), []
    for chain in split([Token(r"\text where", 0), *tokens]):
        word = " given " if chain.opening != r"\text where" and " given " not in parts else ", "
        parts += [word, condition_text(chain.tokens, respeller)]
    if respeller.doubts:
        raise Unreadable(f"two readings: {respeller.doubts[0]}")
    return NAME.sub(r"\1", "".join(parts[1:]))
