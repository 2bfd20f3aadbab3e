"""Strips a display of its layout: sizes, spacing, tags and annotations."""

import re
from collections.abc import Iterator

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.tokens import Stream, Token, Unreadable, spelled

_LAYOUT = re.compile(
    rf"\\(begin|end)\{{({words.DISPLAYS}|aligned|alignedat|split|gathered|multlined)\*?\}}|\$|\\\["
)
TEXT, LABEL = "\\text ", "\\label "
"""A token that starts so holds the command's argument."""


def cleaned(tokens: list[Token], remarks: list[list[Token]]) -> Iterator[Token]:
    """Yield the tokens of the formulas in one spelling, and add annotations to ``remarks``."""
    for sign, first, second in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if sign.text == "^" and (digits := first.text + second.text).isdigit():
            raise Unreadable(f"two readings: ^{digits} may raise one digit or all; add braces")
    stream, one_formula, marks = Stream(tokens), False, 0
    for token in stream:
        text = words.SYNONYMS.get(token.text, token.text)
        marks = 0 if text == r"\\" else marks + (text == "&")
        if text == "&" and marks % 2 == 0:
            # Every second mark of a row starts a new column.
            text = r"\quad"
        if text.isspace() or text in words.INVISIBLE:
            continue
        if _LAYOUT.fullmatch(text):
            one_formula |= "multline" in text
            if text.startswith(r"\begin") and re.search("aligne?d?at", text):
                stream.argument()
        elif text in words.SIZES:
            stream.accept(".")
        elif text in words.WITH_IGNORED_ARGUMENT:
            stream.accept("*")
            stream.argument()
        elif text == r"\\":
            _skip_spacing(stream)
            if not one_formula:
                yield token
        elif text == r"\label":
            yield Token(LABEL + spelled(stream.argument()), token.line)
        elif text in words.TEXTS:
            stream.accept("*")
            yield from _words(token, stream.argument(), remarks)
        elif text in words.REMARKS:
            stream.accept("*")
            remarks.append(list(_words(token, stream.argument(), remarks)))
            yield from [Token(r"\\", token.line)] * (text != r"\tag")
        elif text in (r"\overset", r"\underset", r"\stackrel"):
            annotation = stream.argument()
            remarks.append(list(cleaned(annotation, remarks)))
            stream.push(_annotated(token, spelled(annotation), stream.argument()))
        elif text in (r"\underbrace", r"\overbrace"):
            inside = stream.argument()
            if stream.accept("_") or stream.accept("^"):
                said = list(cleaned(stream.argument(), remarks))
                about = said and said[0].text in words.SIGNS
                remarks.append([*cleaned(inside, []), *said] if about else said)
            # As with braces, the reader may or may not see a group.
            stream.push([Token("{", token.line), *inside, Token("}", token.line)])
        elif text == ":" and stream.accept("="):
            yield Token(r"\coloneqq", token.line)
        else:
            yield Token(text, token.line)


def _annotated(command: Token, annotation: str, sign: list[Token]) -> list[Token]:
    """Return what a sign stands for that has something written over or under it."""
    if re.search(r"def|\\Delta|\\triangle", annotation):
        return [Token(r"\coloneqq", command.line)]
    # Equal in distribution, or to first order.
    loose = spelled(sign).strip() == "=" and annotation.strip() in ("d", ".", r"\cdot")
    if spelled(sign).strip() in words.RELATIONS and not loose:
        return sign
    return [Token(r"\annotated", command.line)]


def _skip_spacing(stream: Stream) -> None:
    if stream.peek() == "[":
        opener = stream.take()
        inside = stream.until("]")
        if not re.fullmatch(r"\s*-?[0-9.]+\s*(pt|em|ex|mm|cm)\s*", spelled(inside)):
            stream.push([opener, *inside, Token("]", opener.line)])


def _words(command: Token, inside: list[Token], remarks: list[list[Token]]) -> Iterator[Token]:
    """Yield a text as one token, and any mathematics within it as its own."""
    if re.fullmatch(rf"\s*\(({words.CONDITIONS})\b.*\)\s*", spelled(inside), re.DOTALL):
        kept = [k for k, each in enumerate(inside) if not each.text.isspace()]
        inside = inside[kept[0] + 1 : kept[-1]]
    runs: list[list[Token]] = [[]]
    for token in inside:
        if token.text in ("$", r"\(", r"\)"):
            runs.append([])
        else:
            runs[-1].append(token)
    for position, run in enumerate(runs):
        text = " ".join(re.sub(r"\\[ ,;]|~", " ", spelled(run)).split())
        if position % 2:
            yield from cleaned(run, remarks)
        elif text in words.FUNCTIONS:
            yield Token(f"\\{text}", command.line)
        elif text:
            text = text.lower() if re.fullmatch(words.CONDITIONS, text.lower()) else text
            yield Token(text if len(text) == 1 else TEXT + text, command.line)
