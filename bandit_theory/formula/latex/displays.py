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
from bandit_theory.formula.latex.vocabulary import DISPLAYS, RELATIONS

_ENVIRONMENT = re.compile(rf"\\begin\{{((?:{DISPLAYS})\*?)\}}")
_OTHER_MATHEMATICS = re.compile(
    r"\\begin\{(?!subequations|math\})\w*(eqn|equation|eq\b|align|math|gather|multl|cases|array).*",
    re.IGNORECASE,
)
_INCLUDES = re.compile(r"\\(input|include|subfile|(sub)?(import|inputfrom|includefrom))")
_INLINE = {r"\(": True, r"\begin{math}": True, r"\)": False, r"\end{math}": False, "\n": False}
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
    is_file: bool = False
    """Whether it stands for another file, and so uses up no directive."""


def contents(source: str) -> Iterator[Comment | Display]:
    """Yield the displays, and the comments between them, in order.

    Mathematics that is not read comes as a display with a fault, so that it is never passed over.
    """
    macros: dict[str, Macro] = {}
    tokens = tokenize(source)
    stream, inline = Stream(tokens), False
    doubled = {id(a) for a, b in pairwise(tokens) if a.text == b.text == "$"}
    preamble = any(each.text == r"\begin{document}" for each in tokens)
    reported = False
    for token in stream:
        preamble &= token.text != r"\begin{document}"
        reported &= token.text != "\n" and not token.text.startswith(r"\end")
        if token.text.startswith("%"):
            yield _comment(token, macros)
        elif token.text == "$" and (inline or id(token) not in doubled):
            inline = not inline
        elif token.text in _INLINE:
            inline = _INLINE[token.text]
        elif token.text == r"\end{document}":
            return
        elif closer := _closer(token):
            reported = False
            yield _display(token, closer, stream, macros)
        elif _INCLUDES.fullmatch(token.text) and not preamble:
            fault = f"{token.text} files are not read; check that file by itself"
            yield Display(token.line, [], fault=fault, is_file=True)
        elif not (inline or preamble) and (fault := _unread(token.text, macros, reported)):
            reported = True
            yield Display(token.line, [], fault=fault)
        else:
            try:
                if token.text == r"\ensuremath":
                    stream.argument()
                define(token, stream, macros)
            except Unreadable:
                # A display that needs this macro will name it as unknown.
                continue


def _unread(text: str, macros: dict[str, Macro], reported: bool) -> str:
    """Return why a token of the prose shows that there is a display which is not read."""
    if len(text) == 1 and text.isascii():
        return ""
    reached, waiting = {text}, [text]
    while waiting:
        if macro := macros.get(waiting.pop()):
            waiting += {each.text for each in macro.body} - reached
            reached.update(waiting)
            if "$$" in spelled(list(macro.body)):
                reached.add(r"\[")
    if any(x == r"\[" or _ENVIRONMENT.fullmatch(x) or _OTHER_MATHEMATICS.match(x) for x in reached):
        return f"a display that {text} opens is not read; use equation or align"
    # But for <, > and =, TeX takes these signs only in mathematics.
    if text in RELATIONS and not reported:
        return f"{text} stands in no display that is read; use equation or align"
    return ""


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
        return Display(opener.line, [opener, *expanded(body, macros)], tuple(comments))
    except Unreadable as fault:
        return Display(opener.line, [], tuple(comments), str(fault))
