r"""Finds the terms that a paper names under a brace, and puts them where their names stand later.

After ``\underbrace{a + b}_{(i)}``, the line ``(i) \le 2`` says that a + b is at most 2.
"""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace

from bandit_theory.document import plain
from bandit_theory.document.said import SIGN
from bandit_theory.formula.latex.source import Display, Stream, Token, Unreadable, tokenize, written
from bandit_theory.formula.latex.vocabulary import SIGNS, TEXTS

_DEFINING = re.compile(r"(?::=|=:|\\(?:coloneqq|eqqcolon|triangleq)\b) *")
_TAG = re.compile(r"\((\w{1,4}|\\[a-z]+|\*+)\)|\\[a-z]+suit|[a-zA-Z][\w-]*( [\w()-]+)+|[IV]{2,}")
_AROUND = {*SIGNS, "", "+", "-", "&", "\\\\", "[", "]", ",", ".", r"\right", r"\cdot", r"\,"}
_LONGEST_TAG, _LONGEST_TERM = 40, 2000


@dataclass
class Braces:
    """The tags in force. A tag is no name of a formula, but such as (a) or "the first term"."""

    terms: dict[str, list[Token]] = field(default_factory=dict)

    def definitions(self, formula: Display, seen: set[str]) -> list[Display]:
        """Take up the tags of a formula, and return a definition of each new name under a brace."""
        found = []
        for term, label in _braced(formula.tokens):
            said = _DEFINING.sub("", written(label), count=1)
            if any(x.text in SIGNS for x in _outside(term)) or re.search(SIGN, said):
                continue
            name = plain.name_of(said)
            if _TAG.fullmatch(tag := _tag(tokenize(said))):
                self.terms[tag] = self._with_terms(term)
                if len(self.terms[tag]) > _LONGEST_TERM:
                    del self.terms[tag]
            elif name and (name not in seen or said != written(label)):
                head = [replace(term[0], text=x.text) for x in tokenize(rf"${said}\coloneqq")]
                found.append(Display(term[0].line, head + term, file=formula.file, is_inline=True))
        return found

    def expanded(self, formula: Display) -> Display:
        is_relation = self.terms and any(each.text in SIGNS for each in formula.tokens)
        return replace(formula, tokens=self._with_terms(formula.tokens)) if is_relation else formula

    def _with_terms(self, tokens: list[Token]) -> list[Token]:
        found: list[Token] = []
        place, before = 0, ""
        while place < len(tokens):
            token = tokens[place]
            is_free = before in _AROUND or before.startswith((r"\begin", r"\[", "$"))
            if self.terms and is_free and (end := self._end(tokens, place)):
                term = (each.text for each in self.terms[_tag(tokens[place:end])])
                found += [replace(token, text=each) for each in ("(", *term, ")")]
                place, before = end, ")"
                continue
            found.append(token)
            place, before = place + 1, before if token.text.isspace() else token.text
        return found

    def _end(self, tokens: list[Token], start: int) -> int:
        """Return where a tag ends that starts at a place, and is a whole term."""
        if tokens[start].text != "(" and tokens[start].text[0] != "\\":
            return 0
        for end in range(start + 1, min(start + _LONGEST_TAG, len(tokens)) + 1):
            if _tag(tokens[start:end]) in self.terms:
                after = next((x.text for x in tokens[end:] if not x.text.isspace()), "")
                if after in _AROUND or after.startswith(r"\end"):
                    return end
        return 0


def _tag(tokens: list[Token]) -> str:
    """Return what some tokens print, in any font. Spaces count only in a text."""
    texts = [each.text for each in tokens]
    if texts.count("{") != texts.count("}"):
        return ""
    text = written([x for x in tokens if x.text not in TEXTS | {"{", "}"}])
    return text if TEXTS.intersection(texts) else text.replace(" ", "")


def _outside(tokens: list[Token]) -> list[Token]:
    shape = plain.outside_brackets("".join(x.text[-1] for x in tokens))
    return [token for token, letter in zip(tokens, shape, strict=True) if letter != "\0"]


def _braced(tokens: list[Token]) -> list[tuple[list[Token], list[Token]]]:
    found = []
    for place in (k for k, x in enumerate(tokens) if x.text in (r"\underbrace", r"\overbrace")):
        stream = Stream(tokens[place + 1 :])
        with suppress(Unreadable):
            if (term := stream.argument()) and (stream.accept("_") or stream.accept("^")):
                if stream.peek() in TEXTS:
                    font, opener, closer = stream.take(), Token("{", 0), Token("}", 0)
                    found.append((term, [font, opener, *stream.argument(), closer]))
                else:
                    found.append((term, stream.argument()))
    return found
