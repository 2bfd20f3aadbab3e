"""Reads a LaTeX source: its tokens, simple macros and displays, and the comments around them."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import pairwise

from bandit_theory.formula.latex.vocabulary import DISPLAYS, RELATIONS
from bandit_theory.runtime.errors import InputError

_TOKEN = re.compile(
    r"\\begin\{(verbatim|lstlisting|minted|comment)\}.*?(?:\\end\{\1\}|\Z)"
    r"|\\iffalse\b.*?(?:\\fi\b|\\else\b|\Z)|\\verb([^a-zA-Z\s]).*?(?:\2|\n)"
    r"|(?P<kept>%[^\n]*|\\(?:begin|end)\s*\{[a-zA-Z*]+\}|\\[a-zA-Z]+|\\.|#[1-9]|[<>=]=|\s+|.)",
    re.DOTALL,
)
_DELIMITED = r"\DeclarePairedDelimiter"
_DEFINERS = re.compile(
    r"\\((re)?new(command|environment)|providecommand|def|Declare(MathOperator|PairedDelimiter))"
)
_MOST_EXPANDED = 20_000
_ENVIRONMENT = re.compile(rf"\\begin\{{((?:{DISPLAYS})\*?)\}}")
_OTHER_MATHEMATICS = re.compile(
    r"\\begin\{(?!subequations|math\})\w*(eqn|equation|eq\b|align|math|gather|multl|cases|array).*",
    re.IGNORECASE,
)
_INCLUDES = re.compile(r"\\(input|include|subfile|(sub)?(import|inputfrom|includefrom))")
_INLINE = {r"\(": True, r"\begin{math}": True, r"\)": False, r"\end{math}": False, "\n": False}
_LONGEST_DISPLAY = 10_000


class Unreadable(InputError):
    """A part of a display is no formula that can be checked."""


@dataclass(frozen=True)
class Token:
    text: str
    line: int


@dataclass(frozen=True)
class Macro:
    arguments: int
    body: tuple[Token, ...]
    default: tuple[Token, ...] | None = None


def tokenize(source: str) -> list[Token]:
    """Return the tokens of a source. White space is a space, or a new line for a paragraph."""
    tokens, line = [], 1
    for match in _TOKEN.finditer(source):
        if text := match["kept"]:
            if text.isspace():
                text = "\n" if text.count("\n") > 1 else " "
            elif text.startswith((r"\begin", r"\end")):
                text = "".join(text.split())
            tokens.append(Token(text, line))
        line += match.group().count("\n")
    return tokens


class Stream:
    """Tokens that are read from the front."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._rest = list(reversed(tokens))

    def __iter__(self) -> Iterator[Token]:
        while self._rest:
            yield self._rest.pop()

    def peek(self, ahead: int = 0) -> str:
        """Return the text of a coming token, past white space, or an empty text at the end."""
        while self._rest and self._rest[-1].text.isspace():
            self._rest.pop()
        return self._rest[-1 - ahead].text if len(self._rest) > ahead else ""

    def take(self) -> Token:
        if not self.peek():
            raise Unreadable("the formula ends too soon")
        return self._rest.pop()

    def accept(self, text: str) -> bool:
        return self.peek() == text and bool(self.take())

    def push(self, tokens: list[Token]) -> None:
        self._rest += reversed(tokens)

    def argument(self) -> list[Token]:
        """Return the next token, or the contents of the next braces."""
        return self.until("}") if self.accept("{") else [self.take()]

    def optional(self) -> list[Token] | None:
        return self.until("]") if self.accept("[") else None

    def until(self, closer: str) -> list[Token]:
        contents: list[Token] = []
        depth = 0
        for token in self:
            if token.text == closer and depth == 0:
                return contents
            depth += (token.text == "{") - (token.text == "}")
            contents.append(token)
        self.push(contents)
        raise Unreadable(f"a {closer} is missing")


def spelled(tokens: list[Token]) -> str:
    return "".join(each.text for each in tokens)


def define(command: Token, stream: Stream, macros: dict[str, Macro]) -> None:
    """Read the definition that a command starts, if it starts one."""
    if not _DEFINERS.fullmatch(command.text):
        return
    stream.accept("*")
    name, count, default = spelled(stream.argument()).strip(), 0, None
    if command.text == r"\def":
        while stream.peek().startswith("#"):
            count = int(stream.take().text[1:] or 0)
    elif (declared := stream.optional()) is not None:
        count = int(digit) if re.fullmatch("[1-9]", digit := spelled(declared).strip()) else 0
        default = stream.optional()
    body = stream.argument()
    if command.text == r"\DeclareMathOperator":
        body = tokenize(rf"\operatorname{{{spelled(body)}}}")
    elif command.text == _DELIMITED:
        count, body = 1, [*body, Token("#1", 0), *stream.argument()]
    elif command.text.endswith("environment"):
        macros[rf"\end{{{name}}}"] = Macro(0, tuple(stream.argument()))
        name = rf"\begin{{{name}}}"
    if command.text != r"\providecommand" or name not in macros:
        macros[name] = Macro(count, tuple(body), None if default is None else tuple(default))


def _expansion(call: Token, stream: Stream, macro: Macro) -> list[Token]:
    """Return what a macro stands for, at the line of its call."""
    arguments: list[list[Token]] = []
    if macro.default is not None:
        given = stream.optional()
        arguments.append(list(macro.default) if given is None else given)
    if macro.arguments:
        stream.accept("*")
    arguments += [stream.argument() for _ in range(macro.arguments - len(arguments))]
    parameters = {f"#{number}": each for number, each in enumerate(arguments, start=1)}
    return [
        x for each in macro.body for x in parameters.get(each.text, [Token(each.text, call.line)])
    ]


def expanded(tokens: list[Token], macros: dict[str, Macro]) -> list[Token]:
    """Return tokens with every macro replaced by its body, as TeX would."""
    stream, result, work = Stream(tokens), [], 0
    for token in stream:
        if token.text not in macros:
            result.append(token)
            continue
        body = _expansion(token, stream, macros[token.text])
        if (work := work + len(body) + 1) > _MOST_EXPANDED:
            raise Unreadable(f"the macro {token.text} expands without end")
        in_script = result and result[-1].text in ("^", "_") and not macros[token.text].arguments
        if in_script and spelled(body[:1]).startswith("\\"):
            # TeX reads a macro such as \mathrm{x} in a script as one unit.
            body = [Token("{", token.line), *body, Token("}", token.line)]
        stream.push(body)
    return result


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
