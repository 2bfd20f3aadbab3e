"""Reads a paper's source in TeX's order, through its includes and macros. TeX never runs."""

import posixpath
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import TypeAlias

from bandit_theory.document.files import LARGEST_TEXT, Files, Outside
from bandit_theory.formula.latex.source import (
    DEFINERS,
    FAULT,
    Comment,
    Display,
    Macro,
    Stream,
    Token,
    Unreadable,
    define,
    expansion,
    fault_in,
    spelled,
    tokenize,
    written,
)
from bandit_theory.formula.latex.vocabulary import DISPLAYS, RELATIONS
from bandit_theory.runtime.errors import InputError

Piece: TypeAlias = Token | Comment | Display
"""A token of the prose, a comment or a formula."""

_INCLUDES = re.compile(r"\\(input|include|subfile|(sub)?(import|inputfrom|includefrom))")
_ENTRIES = re.compile(r"\\new(glossaryentry|acronym|abbreviation)")
_PACKAGES = {r"\usepackage": ".sty", r"\RequirePackage": ".sty", r"\documentclass": ".cls"}
_TEX_TESTS = re.compile(r"\\if(x|num|dim|case|cat|odd|defined|csname|[mhv]mode|pdf|xetex|luatex)?")
_DISPLAY = re.compile(rf"\\begin\{{(?:{DISPLAYS}|IEEEeqnarray|empheq)\*?\}}")
_OTHER_MATHEMATICS = re.compile(r"(?i)\\begin\{(?!subequations)\w*(eqn|equation|align|gather).*")
_SIGNS = {each for each in RELATIONS if each[0] not in "<>="}
"""The relations that TeX takes only in mathematics."""
_INLINE = {"$": "$", r"\(": r"\)", r"\begin{math}": r"\end{math}"}
_UNREAD_FILE, _MACROS = "\\unread ", r"\macros"
_LONGEST_DISPLAY = 10_000
_DEEPEST = 30
_FAILURE = 5000
"""What it costs, in tokens, to look in vain for the end of a macro."""
_MOST_ADDED = 300_000
"""Tokens that macros and repeated includes may add, beyond as many as the files have."""


@dataclass
class _Reader:
    files: Files | None
    macros: dict[str, Macro] = field(default_factory=dict)
    flags: dict[str, bool] = field(default_factory=lambda: {r"\iffalse": False, r"\iftrue": True})
    open_files: list[str] = field(default_factory=list)
    sizes: dict[str, int] = field(default_factory=dict)
    room: int = _MOST_ADDED
    snapshots: list[dict[str, Macro]] = field(default_factory=list)
    """The macros after each change, which a token of ``_MACROS`` marks by its line."""

    def tokens(self, text: str, name: str, folder: str = "") -> Iterator[Token]:
        """Yield the tokens that TeX would typeset, and the comments."""
        self.room += -1000 - len(text) if name in self.sizes else 2 * len(text)
        self.sizes[name] = len(text)
        if sum(self.sizes.values()) > LARGEST_TEXT:
            raise InputError(f"the paper is too large: it has over {LARGEST_TEXT:,} characters")
        self.open_files.append(name)
        stream = Stream(tokenize(text, name))
        tests: list[bool] = []
        outer: list[dict[str, Macro]] = []
        for token in expansion(stream, self.macros):
            text = token.text
            self.room -= _FAILURE if text.startswith(FAULT) else 1
            if self.room < 0:
                raise InputError(
                    f"{name}:{token.line}: macros or repeated includes expand without end"
                )
            if text[0] == "%" and self.snapshots[-1:] != [self.macros]:
                self.room -= len(self.macros) // 10
                self.snapshots.append(dict(self.macros))
                yield Token(_MACROS, len(self.snapshots) - 1)
            if text[0] != "\\":
                yield token
            elif text == r"\endinput":
                break
            elif text.startswith((r"\begin{", r"\end{")):
                self._group(text, outer)
                yield token
            elif not self._is_conditional(text, stream, tests):
                yield from self._command(token, stream, folder, outer)
        self.open_files.pop()

    def _group(self, text: str, outer: list[dict[str, Macro]]) -> None:
        """Undo, at the end of an environment, what was redefined in it."""
        if text.startswith(r"\begin"):
            outer.append({})
        elif outer:
            self.macros.update(outer.pop())

    def _is_conditional(self, text: str, stream: Stream, tests: list[bool]) -> bool:
        """Obey a conditional. Both branches are read of a test that only TeX could make."""
        if text == r"\newif":
            self.flags[stream.take().text if stream.peek() else ""] = False
        elif (flag := re.fullmatch(r"\\(\w+)(true|false)", text)) and (
            rf"\if{flag[1]}" in self.flags
        ):
            self.flags[rf"\if{flag[1]}"] = flag[2] == "true"
        elif text in self.flags or _TEX_TESTS.fullmatch(text):
            if self.flags.get(text, True) or self._skip(stream) == r"\else":
                tests.append(text in self.flags)
        elif text == r"\fi" or (text == r"\else" and tests[-1:] == [True] and self._skip(stream)):
            del tests[-1:]
        else:
            return text == r"\else"
        return True

    def _skip(self, stream: Stream) -> str:
        depth = 0
        for token in stream:
            if depth == 0 and token.text in (r"\else", r"\fi"):
                return token.text
            opens = token.text in self.flags or _TEX_TESTS.fullmatch(token.text)
            depth += bool(opens) - (token.text == r"\fi")
        return r"\fi"

    def _command(
        self, token: Token, stream: Stream, folder: str, outer: list[dict[str, Macro]]
    ) -> Iterator[Token]:
        text = token.text
        try:
            if DEFINERS.fullmatch(text):
                name = stream.peek(stream.peek() == "{")
                if outer and name in self.macros and text != r"\gdef":
                    outer[-1].setdefault(name, self.macros[name])
                define(token, stream, self.macros)
            elif text == r"\newtheorem":
                stream.accept("*")
                name, _, title = spelled(stream.argument()), stream.optional(), stream.argument()
                stream.optional()
                for kind in re.findall(r"[A-Z][a-z]+", spelled(title))[-1:]:
                    for end in (r"\begin", r"\end"):
                        meaning = Token(f"#{end}{{{kind.lower()}}}", 0)
                        self.macros[f"{end}{{{name}}}"] = Macro((), (meaning,))
            elif _ENTRIES.fullmatch(text):
                stream.optional()
                key = spelled(stream.argument())
                self.macros[rf"\gls {key}"] = Macro((), (*_printed(text, stream),))
            elif re.fullmatch(r"\\([gG]ls(pl|text|name)?|acr(short|long|full))", text):
                stream.accept("*")
                name = rf"\gls {(key := spelled(stream.argument()))}"
                self.macros.setdefault(name, Macro((), (*tokenize(rf"\text{{{key}}}"),)))
                stream.push([Token(name, token.line, token.file)])
            elif text in _PACKAGES:
                stream.optional()
                for name in self._name(stream).split(","):
                    path = f"{name.strip()}{_PACKAGES[text]}"
                    # A style prints nothing, and one that is not here belongs to TeX.
                    included = () if path in self.sizes else self._included([path], token, "")
                    yield from (x for x in included if "outside" in x.text or x.text == _MACROS)
            elif _INCLUDES.fullmatch(text):
                stream.accept("*")
                if text.endswith(("import", "from")):
                    start = folder if text.startswith(r"\sub") else ""
                    folder = posixpath.join(start, self._name(stream))
                name = self._name(stream)
                places = dict.fromkeys([folder, "", posixpath.dirname(token.file)])
                ends = [""] if name.endswith(".tex") else [".tex", ""]
                names = [posixpath.join(x, name + end) for x in places for end in ends]
                yield from self._included(names, token, folder)
            else:
                yield token
        except Unreadable:
            # A formula that needs this macro will name it as unknown.
            self.room -= _FAILURE

    def _name(self, stream: Stream) -> str:
        if stream.peek() == "{":
            return spelled(list(expansion(Stream(stream.argument()), self.macros))).strip(' "')
        name = ""
        for token in stream:
            if token.text.isspace() or token.text[0] in "%\\}":
                stream.push([token])
                break
            name += token.text
        return name

    def _included(self, names: list[str], call: Token, folder: str) -> Iterator[Token]:
        cause = "there is no such file"
        for name in map(posixpath.normpath, names):
            try:
                text = self.files.read(name) if self.files else None
            except Outside as refusal:
                cause = str(refusal)
                continue
            if text is None:
                continue
            if name in self.open_files or len(self.open_files) > _DEEPEST:
                cycle = " -> ".join([*self.open_files, name])
                raise InputError(f"the files include each other in a cycle: {cycle}; break it")
            tokens = self.tokens(text, name, folder)
            yield from _body(tokens) if call.text == r"\subfile" else tokens
            return
        yield Token(f"{_UNREAD_FILE}{names[0]} was not read: {cause}", call.line, call.file)


def _printed(command: str, stream: Stream) -> list[Token]:
    """Return what an entry of a glossary prints."""
    if command != r"\newglossaryentry":
        short, _ = stream.argument(), stream.argument()
        return tokenize(rf"\text{{{written(short)}}}")
    entry = Stream([*(x for x in stream.argument() if x.text[0] != "%"), Token(",", 0)])
    fields = {}
    while entry.peek():
        key, _, value = written(entry.until(",")).partition("=")
        fields[key.strip()] = value.strip()
    shown = fields.get("text") or fields.get("name", "")
    return tokenize(re.sub(r"\$([^$]*)\$", r"\\ensuremath{\1}", shown))


def _body(tokens: Iterator[Token]) -> list[Token]:
    """Return what a document prints, with the comments and unread files of its preamble."""
    listed = list(tokens)
    texts = [each.text for each in listed]
    if r"\begin{document}" not in texts:
        return listed
    start = texts.index(r"\begin{document}")
    kept = [x for x in listed[:start] if x.text.startswith(("%", _UNREAD_FILE, _MACROS))]
    end = texts.index(r"\end{document}", start) if r"\end{document}" in texts[start:] else None
    return kept + listed[start + 1 : end]


def contents(text: str, files: Files | None = None) -> Iterator[Piece]:
    r"""Yield the prose, the comments and the formulas of a root file, in order.

    Mathematics that is not read comes as a display with a fault, so that it is never passed over.

    >>> (piece,) = contents(r"\def\be#1\ee{\[#1\]}\be x<1\ee")
    >>> spelled(piece.tokens)
    '\\[x<1'
    """
    reader = _Reader(files)
    stream = Stream(_body(reader.tokens(text, files.root if files else "")))
    macros: dict[str, Macro] = {}
    is_reported = False
    for token in stream:
        text = token.text
        if len(text) == 1 and text.isascii() and text not in "$%":
            is_reported &= text != "\n"
            yield token
        elif text == _MACROS:
            macros = reader.snapshots[token.line]
        elif text[0] == "%":
            yield _comment(token, macros)
        elif text.startswith((_UNREAD_FILE, FAULT)):
            yield Display(token.line, [], (), text.partition(" ")[2], True, token.file)
        elif _closer(token) or text == r"\ensuremath":
            is_reported = False
            yield _formula(token, stream, macros)
        elif (text in _SIGNS or _OTHER_MATHEMATICS.match(text)) and not is_reported:
            is_reported = True
            fault = f"{text} stands in no display that is read; use equation or align"
            yield Display(token.line, [], fault=fault, file=token.file)
        else:
            is_reported &= not text.startswith(r"\end")
            yield token


def _comment(token: Token, macros: dict[str, Macro]) -> Comment:
    return Comment(token.text.lstrip("%").strip(), token.line, macros, token.file)


def _closer(token: Token) -> str:
    if _DISPLAY.fullmatch(token.text):
        return token.text.replace("begin", "end", 1)
    return {r"\[": r"\]", **_INLINE}.get(token.text, "")


def _formula(opener: Token, stream: Stream, macros: dict[str, Macro]) -> Display:
    is_doubled = opener.text == "$" and stream.touches("$") and stream.accept("$")
    is_inline = opener.text in (*_INLINE, r"\ensuremath") and not is_doubled
    try:
        tokens = _enclosed(opener, stream)
    except Unreadable as error:
        return Display(opener.line, [], (), str(error), False, opener.file, is_inline)
    if is_doubled:
        stream.accept("$")
    comments = tuple(_comment(each, macros) for each in tokens if each.text[0] == "%")
    body = [
        x for x in tokens if x.text[0] != "%" and x.text not in (_MACROS, r"\allowdisplaybreaks")
    ]
    unread = (x.text.removeprefix(_UNREAD_FILE) for x in body if x.text.startswith(_UNREAD_FILE))
    fault = fault_in(body) or next(unread, "")
    if len(body) > _LONGEST_DISPLAY:
        fault = fault or f"it has over {_LONGEST_DISPLAY:,} characters"
    first = opener.text if not is_inline else "$"
    if re.search("IEEE|empheq", first):
        first = r"\begin{eqnarray}" if "IEEE" in first else r"\begin{align}"
    kept = [] if fault else [Token(first, opener.line, opener.file), *body]
    return Display(opener.line, kept, comments, fault, False, opener.file, is_inline)


def _enclosed(opener: Token, stream: Stream) -> list[Token]:
    """Return the tokens up to a formula's end. One that is left open swallows no other."""
    if opener.text == r"\ensuremath":
        return stream.argument()
    if re.search("IEEE|empheq", opener.text):
        stream.optional()
        stream.argument()
    closer, body, depth = _closer(opener), list[Token](), 0
    for token in stream:
        if token.text == closer and (closer != "$" or depth <= 0):
            return body
        is_open = token.text == r"\[" or (len(token.text) > 9 and _DISPLAY.fullmatch(token.text))
        if is_open or (token.text == "\n" and closer in _INLINE.values()):
            stream.push([token])
            break
        depth += (token.text == "{") - (token.text == "}")
        body.append(token)
    raise Unreadable(f"{opener.text} is not closed")
