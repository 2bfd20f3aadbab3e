"""Cuts a display into chains of relations."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.remarks import without_remarks
from bandit_theory.formula.latex.tokens import Token

_CONDITION = re.compile(rf"\\forall|\\text ({words.CONDITIONS})")
INFERENCE = re.compile(r"\\text (and )?(so|hence|thus|therefore|i\.e\.),?", re.IGNORECASE)
_CONJUNCTION = re.compile(rf"\\text (and|or),?|{INFERENCE.pattern}", re.IGNORECASE)
_OPERATORS = {"+", "-", "*", "/"}
UNCLEAR_ROW = Token(r"\unclear", 0)


@dataclass
class Chain:
    """Formulas joined by relations, as in ``a <= b = c``."""

    tokens: list[Token] = field(default_factory=list)
    opening: str = ""
    """What came before it: a comma or a space, the word of a condition, or an implication."""
    qualifier: str = ""
    """Why it is no plain claim, if words follow it."""
    conditions: list["Chain"] = field(default_factory=list)
    continued: bool = False
    """Whether only a comma or the like joins it to the condition whose word it bears."""
    starts_row: bool = False
    doubt: str = ""
    """A second reading, under which a counterexample might not be one."""
    perhaps: list[list[Token]] = field(default_factory=list)
    """Relations that may be meant as its hypotheses."""

    @property
    def is_condition(self) -> bool:
        return bool(_CONDITION.fullmatch(self.opening))


def depths(tokens: list[Token]) -> Iterator[tuple[Token, int]]:
    depth = 0
    for token in tokens:
        change = words.depth_change(token.text)
        yield token, depth + min(change, 0)
        depth += change


def joined_rows(tokens: list[Token], remarks: list[list[Token]]) -> list[Token]:
    """Join the rows that carry on a formula, and move equation numbers and remarks aside."""
    rows: list[tuple[list[Token], int]] = [([], 0)]
    for token, depth in depths(tokens):
        if token.text == r"\\":
            rows.append(([], depth))
        else:
            rows[-1][0].append(token)
    joined: list[Token] = []
    conditions: list[Token] = []
    previous: list[Token] = []
    for raw, depth in rows:
        if not (row := _bare(without_remarks(raw, remarks))):
            continue
        inside = depth > 0 or not joined or joined[-1].text in _OPERATORS | words.SIGNS
        carries_on = row[0].text in _OPERATORS | words.SIGNS
        states = any(each.text in words.SIGNS and level == 0 for each, level in depths(row))
        if carries_on and joined:
            # A condition in the middle of a chain goes to its end.
            cut = next((k for k, x in enumerate(previous) if _CONDITION.fullmatch(x.text)), 0)
            if cut:
                conditions += previous[cut:]
                del joined[cut - len(previous) :]
            while joined and joined[-1].text in (",", ".", r"\quad"):
                joined.pop()
            several = len(list(split(previous[: cut or None]))) > 1 and depth == 0
            if several or (row[0].text == "-" and states and not inside):
                joined.append(UNCLEAR_ROW)
        elif not inside:
            # A row with no relation may be a factor of the row above, or stand alone.
            alone = states or joined[-1].text in ",."
            joined += [*conditions, Token(r"\\", row[0].line)] if alone else [UNCLEAR_ROW]
            conditions = [] if alone else conditions
        joined += row
        previous = row
    return joined + conditions


def _bare(row: list[Token]) -> list[Token]:
    while row and row[-1].text in (r"\quad", "("):
        row = row[:-1]
    while row and row[0].text == r"\quad":
        row = row[1:]
    return row


def split(tokens: list[Token]) -> Iterator[Chain]:
    """Cut at the punctuation, conjunctions and conditions that stand outside brackets."""
    chain = Chain()
    following = [*(each.text for each in tokens[1:]), ""]
    for (token, depth), after in zip(depths(tokens), following, strict=False):
        text = token.text
        if text == r"\quad":
            before = chain.tokens[-1].text if chain.tokens else ""
            if depth > 0 or {before, after} & (_OPERATORS | words.SIGNS):
                continue
        opens = _CONDITION.fullmatch(text) or text in words.IMPLIES | words.EQUIVALENT
        stop = text in (",", ";", r"\quad", r"\\") or (text == "." and not after.isdigit())
        # In "for a, b > 0" the comma lists names.
        listing = (
            text == "," and chain.opening and not any(x.text in words.SIGNS for x in chain.tokens)
        )
        if depth > 0 or listing or not (opens or stop or _CONJUNCTION.fullmatch(text)):
            chain.tokens.append(token)
        elif chain.tokens:
            yield chain
            ends = text in (r"\\", r"\text or") or INFERENCE.fullmatch(text)
            continues = _CONDITION.fullmatch(chain.opening) and not ends
            continued = bool(continues and not opens)
            chain = Chain(opening=chain.opening if continued else text, continued=continued)
            chain.starts_row = text == r"\\"
        elif opens or text == r"\text or" or not _CONDITION.fullmatch(chain.opening):
            weak = chain.opening in ("", ",", r"\quad") or INFERENCE.fullmatch(text)
            chain.opening = text if opens or weak or text == r"\text or" else chain.opening
            chain.continued &= not opens
    if chain.tokens:
        yield chain


def sides_of(tokens: list[Token]) -> tuple[list[list[Token]], list[Token]]:
    """Return the formulas of a chain, and the signs between them."""
    sides: list[list[Token]] = [[]]
    signs = []
    for token, depth in depths(tokens):
        if depth == 0 and token.text in words.SIGNS:
            signs.append(token)
            sides.append([])
        else:
            sides[-1].append(token)
    return sides, signs
