"""The tokens of a LaTeX source, the macros that it defines, and what a call of one stands for."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from bandit_theory.runtime.errors import InputError

_TOKEN = re.compile(
    r"\\begin\{(verbatim|Verbatim|lstlisting|minted|comment|filecontents)\*?\}"
    r".*?(?:\\end\{\1\*?\}|\Z)|\\verb\*?([^a-zA-Z\s]).*?(?:\2|\n)|\\url\{[^}\n]*\}"
    r"|(?P<kept>%[^\n]*|\\(?:begin|end)\s*\{[a-zA-Z*]+\}|\\[a-zA-Z]+|\\.|#[1-9]|[<>=]=|\s+|.)",
    re.DOTALL,
)
DEFINERS = re.compile(
    r"\\((re)?new(command|environment)|providecommand|[gex]?def|let|(New|Renew|Provide|Declare)"
    r"DocumentCommand|Declare(MathOperator|PairedDelimiter|RobustCommand))"
)
_PROGRAMMING = re.compile(
    r"\\?@|\\(if(x|num|dim|case|cat|defined|csname)?|csname|expandafter|futurelet)"
)
_STRUCTURE = re.compile(
    r"\\((sub)*section|chapter|paragraph|label|item|(eq|auto|[cC])?ref|left|right|frac|input"
    r"|include|uses|lean|proves|begin|end|\\|(begin|end)\{(\w*proof\w*|theorem|lemma|proposition"
    r"|corollary|definition|assumption|document|equation|align|itemize|enumerate)\*?\})"
)
"""Commands that a style may print in its own way, and that still mean the same."""
_OPERATOR = re.compile(
    r"(?:\\(?:mathop|operatorname|ensuremath)|[{}* ])*\\mathbb[{ ]([EP])(?:[} ]|\\(?:no)?limits)*"
)
"""An expectation or a probability, in whatever sets its spacing."""
_MOST_EXPANDED = 20_000
_NO_VALUE = r"\NoValue"


class Unreadable(InputError):
    """A part of a display is no formula that can be checked."""


@dataclass(frozen=True, slots=True)
class Token:
    text: str
    line: int
    file: str = ""


@dataclass(frozen=True)
class Macro:
    parameters: tuple[str, ...]
    """Each is "" if plain, "*" for a star, "[" and its default, or the token that ends it."""
    body: tuple[Token, ...]


def tokenize(source: str, file: str = "") -> list[Token]:
    """Return the tokens of a source. White space is a space, or a new line for a paragraph."""
    tokens, line = [], 1
    for match in _TOKEN.finditer(source):
        text = match["kept"]
        if text and text.isspace():
            tokens.append(Token("\n" if text.count("\n") > 1 else " ", line, file))
        elif text:
            is_spaced = text.startswith((r"\begin", r"\end"))
            tokens.append(Token("".join(text.split()) if is_spaced else text, line, file))
        line += match.group().count("\n")
    return tokens


class Stream:
    """Tokens that are read from the front."""

    def __init__(self, tokens: Sequence[Token]) -> None:
        self._rest = list(reversed(tokens))

    def __iter__(self) -> Iterator[Token]:
        while self._rest:
            yield self._rest.pop()

    @property
    def left(self) -> int:
        return len(self._rest)

    def drop_to(self, left: int) -> None:
        del self._rest[left:]

    def peek(self, ahead: int = 0) -> str:
        """Return the text of a coming token, past white space, or an empty text at the end."""
        while self._rest and self._rest[-1].text.isspace():
            self._rest.pop()
        return self._rest[-1 - ahead].text if len(self._rest) > ahead else ""

    def touches(self, text: str) -> bool:
        """Return whether a token comes next, with no white space before it."""
        return bool(self._rest) and self._rest[-1].text == text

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
        while self.peek().startswith("%"):
            self.take()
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
            if len(contents) > 5 * _MOST_EXPANDED:
                break
        self.push(contents)
        raise Unreadable(f"a {closer} is missing")


def spelled(tokens: Sequence[Token]) -> str:
    return "".join(each.text for each in tokens)


def written(tokens: Sequence[Token]) -> str:
    r"""Return LaTeX that has these tokens, which needs a space in ``\le x``."""
    pieces = [""]
    for token in tokens:
        is_command = pieces[-1][:1] == "\\" and pieces[-1][1:].isalpha()
        pieces += [" "] * (is_command and token.text[0].isalpha()) + [token.text]
    return " ".join("".join(pieces).split())


def define(command: Token, stream: Stream, macros: dict[str, Macro]) -> None:
    """Read the definition that one of the ``DEFINERS`` starts.

    A macro that needs TeX's programming is left undefined, so a formula with it is not misread.
    """
    kind = command.text
    stream.accept("*")
    name = spelled(stream.argument()).strip()
    parameters = _parameters(kind, stream)
    if kind == r"\let":
        stream.accept("=")
        meaning = stream.take()
        if meaning.text in macros:
            macros[name] = macros[meaning.text]
            return
        # The command keeps today's meaning, whatever it is later defined to be.
        body = [] if meaning.text == r"\relax" else [Token(f"#{meaning.text}", 0)]
    else:
        body = [each for each in stream.argument() if each.text[0] != "%"]
    bodies = {name: body}
    if not parameters and (letter := _OPERATOR.fullmatch(spelled(body))):
        bodies[name] = tokenize(rf"\mathbb{{{letter[1]}}}")
    elif kind == r"\DeclareMathOperator":
        bodies[name] = tokenize(rf"\operatorname{{{written(body)}}}")
    elif kind == r"\DeclarePairedDelimiter":
        parameters, bodies[name] = ["*", "[", ""], [*body, Token("#3", 0), *stream.argument()]
    elif kind.endswith("environment"):
        bodies = {rf"\begin{{{name}}}": body, rf"\end{{{name}}}": stream.argument()}
    for key, tokens in bodies.items():
        is_known = key in macros and "provide" in kind.lower()
        # A macro that only looks for a star means what it did.
        if is_known or "@" in parameters or _STRUCTURE.fullmatch(key) or "@ifstar" in spelled(body):
            continue
        if (kind == r"\let" and not body) or any(_PROGRAMMING.fullmatch(x.text) for x in tokens):
            macros.pop(key, None)
        elif key.startswith("\\"):
            macros[key] = Macro(() if key.startswith(r"\end{") else (*parameters,), (*tokens,))


def _parameters(kind: str, stream: Stream) -> list[str]:
    if kind.endswith("DocumentCommand"):
        letters = re.findall(r"O\{([^{}]*)\}|([a-zA-Z])", spelled(stream.argument()))
        plain = {"m": "", "s": "*", "o": f"[{_NO_VALUE}"}
        return [plain.get(letter, "@") if letter else f"[{default}" for default, letter in letters]
    if kind.endswith("def"):
        parameters: list[str] = []
        while stream.peek() != "{":
            text = stream.take().text
            if text.startswith("#"):
                parameters.append("")
            elif not text.startswith("%"):
                # Only one token may end a parameter. The mark "@" leaves the macro undefined.
                parameters[-1:] = [text if parameters[-1:] == [""] and text not in "*[" else "@"]
        return parameters
    declared = None if kind == r"\let" else stream.optional()
    count = int(digit) if re.fullmatch("[1-9]", digit := spelled(declared or []).strip()) else 0
    default = stream.optional() if count else None
    return [""] * count if default is None else [f"[{written(default)}", *[""] * (count - 1)]


def _argument(parameter: str, call: Token, stream: Stream) -> list[Token]:
    if parameter == "*":
        return [Token("*" if stream.accept("*") else _NO_VALUE, call.line, call.file)]
    if not parameter.startswith("["):
        return stream.until(parameter) if parameter else stream.argument()
    given = stream.optional()
    default = (Token(each.text, call.line, call.file) for each in tokenize(parameter[1:]))
    return list(default) if given is None else given


def _chosen(test: str, stream: Stream) -> list[Token] | None:
    """Return the branch that a test for an absent or empty argument takes."""
    if test == r"\mathchoice":
        displayed, *_ = (stream.argument() for _ in range(4))
        return displayed
    if test in (r"\IfNoValueTF", r"\IfValueTF", r"\IfBooleanTF"):
        holds = (spelled(stream.argument()) == _NO_VALUE) == (test == r"\IfNoValueTF")
    elif test in (r"\ifstrempty", r"\ifblank"):
        holds = not spelled(stream.argument()).strip()
    elif test == r"\ifthenelse" and stream.peek(1) in (r"\equal", r"\isempty"):
        asked = Stream(stream.argument()[1:])
        holds = spelled(asked.argument()) == spelled(asked.argument() if asked.peek() else [])
    else:
        return None
    first, second = stream.argument(), stream.argument()
    return first if holds else second


FAULT = "\\fault "
"""A token that starts so stands where a macro could not be expanded, and says why."""


def expansion(stream: Stream, macros: dict[str, Macro]) -> Iterator[Token]:
    """Yield tokens with every macro replaced by its body, at the place of its call.

    The caller may read from the stream, and change the macros, between two tokens.
    """
    floor, allowed, before = stream.left, 0, ""
    for token in stream:
        text, left = token.text, stream.left
        try:
            if text[0] != "\\" or (body := _called(token, stream, macros)) is None:
                before = text if text != " " else before
                yield token if text[:2] != "#\\" else Token(text[1:], token.line, token.file)
                continue
        except Unreadable as fault:
            yield Token(f"{FAULT}{text} lacks an argument: {fault}", token.line, token.file)
            continue
        if left < floor:
            allowed = _MOST_EXPANDED
        # All that lies above the floor came from the macro that the source itself calls.
        allowed += 20 * max(min(floor, left) - stream.left, 0) - len(body) - 1
        floor = min(floor, stream.left)
        if allowed < 0:
            stream.drop_to(floor)
            reason = f"{FAULT}the macro {text} expands without end"
            macros[text] = Macro((), (Token(reason, 0),))
            body, allowed = [Token(reason, token.line, token.file)], 0
        elif before in ("^", "_") and len(body) > 1 and body[0].text[0] == "\\":
            # TeX reads a macro such as \mathrm{x} in a script as one unit.
            body = [Token("{", token.line, token.file), *body, Token("}", token.line, token.file)]
        stream.push(body)


def _called(call: Token, stream: Stream, macros: dict[str, Macro]) -> list[Token] | None:
    if (macro := macros.get(call.text)) is None:
        return _chosen(call.text, stream)
    if macro.parameters and macro.parameters[0] != "*":
        stream.accept("*")
    given = {f"#{k}": _argument(x, call, stream) for k, x in enumerate(macro.parameters, start=1)}
    if sum(len(given.get(each.text, "x")) for each in macro.body) > 20 * _MOST_EXPANDED:
        raise Unreadable("it expands without end")
    return [
        token
        for each in macro.body
        for token in given.get(each.text, [Token(each.text, call.line, call.file)])
    ]


def fault_in(tokens: Sequence[Token]) -> str:
    return next((x.text.removeprefix(FAULT) for x in tokens if x.text.startswith(FAULT)), "")


def expanded(tokens: list[Token], macros: dict[str, Macro]) -> list[Token]:
    """Return tokens with every macro replaced by its body, as TeX would."""
    result = list(expansion(Stream(tokens), dict(macros)))
    if fault := fault_in(result):
        raise Unreadable(fault)
    return result


@dataclass(frozen=True)
class Comment:
    """The text after a ``%``, with the macros in force there."""

    text: str
    line: int
    macros: dict[str, Macro]
    file: str = ""


@dataclass(frozen=True)
class Display:
    """Mathematics, with its macros expanded."""

    line: int
    tokens: list[Token]
    comments: tuple[Comment, ...] = ()
    fault: str = ""
    """Why it cannot be read at all."""
    is_file: bool = False
    """Whether it stands for a file that was not read, and so uses up no directive."""
    file: str = ""
    is_inline: bool = False
