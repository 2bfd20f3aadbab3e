"""Finds the displays of a LaTeX source, and the comments around them."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise

from bandit_theory.formula.latex.tokens import (
    Macro,
    Stream,
    Token,
    Unreadable,
    define,
    expanded,
    spelled,
    tokenize,
)
from bandit_theory.formula.latex.vocabulary import DISPLAYS

_ENVIRONMENT = re.compile(rf"\\begin\{{((?:{DISPLAYS})\*?)\}}")
_LONGEST_DISPLAY = 10_000


@dataclass(frozen=True)
class Comment:
    """The text after a ``%``, with the file's macros."""

    text: str
    line: int
    macros: dict[str, Macro]


@dataclass(frozen=True)
class Display:
    """Displayed mathematics, with its macros expanded."""

    line: int
    tokens: list[Token]
    comments: tuple[Comment, ...] = ()
    fault: str = ""
    """Why it cannot be read at all."""


def contents(source: str) -> Iterator[Comment | Display]:
    """Yield the displays, and the comments between them, in order."""
    macros: dict[str, Macro] = {}
    tokens = tokenize(source)
    stream, inline = Stream(tokens), False
    doubled = {id(a) for a, b in pairwise(tokens) if a.text == b.text == "$"}
    for token in stream:
        if token.text.startswith("%"):
            yield _comment(token, macros)
        elif token.text == "$" and (inline or id(token) not in doubled):
            inline = not inline
        elif token.text == "\n":
            inline = False
        elif token.text == r"\end{document}":
            return
        elif closer := _closer(token):
            yield _display(token, closer, stream, macros)
        else:
            try:
                define(token, stream, macros)
            except Unreadable:
                # A display that needs this macro will name it as unknown.
                continue


def _comment(token: Token, macros: dict[str, Macro]) -> Comment:
    return Comment(token.text.lstrip("%").strip(), token.line, macros)


def _closer(token: Token) -> str:
    if environment := _ENVIRONMENT.fullmatch(token.text):
        return rf"\end{{{environment[1]}}}"
    return {"$": "$", r"\[": r"\]"}.get(token.text, "")


def _display(opener: Token, closer: str, stream: Stream, macros: dict[str, Macro]) -> Display:
    if closer == "$":
        stream.take()
    body, comments, depth = [], [], 0
    for token in stream:
        if token.text == closer and (closer != "$" or depth <= 0):
            break
        if token.text == "\n" and closer == "$":
            return Display(opener.line, [], fault="the display is not closed")
        depth += (token.text == "{") - (token.text == "}")
        if token.text.startswith("%"):
            comments.append(_comment(token, macros))
        else:
            body.append(token)
    else:
        return Display(opener.line, [], fault=f"{spelled([opener])} is not closed")
    if closer == "$":
        stream.accept("$")
    if len(body) > _LONGEST_DISPLAY:
        return Display(opener.line, [], fault=f"it has over {_LONGEST_DISPLAY:,} characters")
    try:
        return Display(opener.line, expanded([opener, *body], macros), tuple(comments))
    except Unreadable as fault:
        return Display(opener.line, [], tuple(comments), str(fault))
