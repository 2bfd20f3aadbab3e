"""Separates remarks from formulas, and finds what a remark may assume."""

import re
from collections.abc import Iterator
from itertools import groupby

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.cleaning import TEXT
from bandit_theory.formula.latex.tokens import Token, spelled

_OPENS = re.compile(
    r"\\text (\(|by\b|since\b|as\b(?! long)|from\b|using\b|because\b)", re.IGNORECASE
)
_NUMBER = re.compile(r"\((\d+(\.\d+)?[a-z]?|[a-zA-Z]\d*|[ivx]+|\\text .*|\*+)\)[.,]?")
_ASSUMES = re.compile(
    rf"(?i)\b({words.CONDITIONS}|since|because|as|unless|only|suppose|let|assum\w*|large|small"
    r"|(non-?)?(positive|negative|zero)|integers?|even|odd|probability|w\.?h\.?p|a\.s|eventually"
    r"|at (least|most))\b|[<>=≤≥≠∈]"
)
_MERELY_LEADS = re.compile(
    rf"(?i)\b({words.CONDITIONS}|since|because|as|only|suppose|let|assume)\b"
)


def without_remarks(row: list[Token], remarks: list[list[Token]]) -> list[Token]:
    """Return a row with no remark or equation number. Those are added to ``remarks``."""
    kept, depth, end = [], 0, 0
    for start, token in enumerate(row):
        if start < end:
            continue
        numbered = token.text == r"\quad" and _NUMBER.fullmatch(spelled(row[start + 1 :]))
        # "As n tends to infinity" is part of the claim.
        tends = token.text == r"\text as" and any(x.text == r"\to" for x in row[start:])
        if depth <= 0 and (numbered or _OPENS.match(token.text)) and not tends:
            end = len(row) if numbered else start + _length(row[start:])
            remarks.append(row[start:end])
        else:
            kept.append(token)
            depth += words.depth_change(token.text)
    return kept


def _length(tokens: list[Token]) -> int:
    """Return how far a remark goes: to its closing bracket, or else to the next column."""
    bracketed, depth = tokens[0].text.startswith(TEXT + "("), 0
    for count, token in enumerate(tokens, start=1):
        depth += token.text.count("(") - token.text.count(")")
        # A single word, as in "since", leads on to the next column.
        column = token.text == r"\quad" and (count > 2 or tokens[0].text.count(" ") > 1)
        if depth <= 0 and (bracketed or column):
            return count
    return len(tokens)


def assumptions(remark: list[Token]) -> Iterator[list[Token]]:
    """Yield the relations in a remark, and any words in it that may state a condition."""
    runs = [list(run) for _, run in groupby(remark, lambda each: each.text.startswith(TEXT))]
    relations = [run for run in runs if any(each.text in words.SIGNS for each in run)]
    prose = " ".join(x.text.removeprefix(TEXT) for x in remark if x.text.startswith(TEXT))
    if _ASSUMES.search(_MERELY_LEADS.sub("", prose) if relations else prose):
        yield [Token(TEXT + prose, 0)]
    for run in relations:
        kept = [each for each in run if each.text != r"\quad"]
        kept = kept[:-1] if kept[-1].text in (",", ".") else kept
        # The bracket that closes the remark may stand in its formula.
        yield kept[:-1] if sum(words.depth_change(each.text) for each in kept) < 0 else kept
