"""Cuts a paper into sentences, and finds the section, statement, proof or case of each."""

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field

from bandit_theory.document.source import Piece
from bandit_theory.formula.latex.source import (
    Comment,
    Display,
    Stream,
    Token,
    Unreadable,
    spelled,
)

_KINDS = {
    "proof": r".*proof.*|pf|solution",
    "statement": r"theorem|thm|lem(ma)?|prop(osition)?|cor(ollary)?|claim|fact|result|property"
    r"|observation|conjecture|restatable",
    "definition": r"defn?|definition|notation",
    "assumption": r"ass(um(ption)?)?|hypothesis|condition",
    "algorithm": r"algo.*|procedure|protocol",
    "aside": r"example|remark|rem|exercise|problem|question|note|abstract|frame",
    "figure": r"(sub|wrap)?(figure|table)|tikzpicture|tabular.?|thebibliography|longtable",
    "list": r"itemize|enumerate|description|compact(item|enum)",
}
_LEVELS = {
    rf"\{name}": level
    for level, name in enumerate(
        ["part", "chapter", "section", "subsection", "subsubsection", "paragraph"], start=1
    )
}
_REFERENCE = re.compile(r"\\((eq|auto|name|[cCv])?ref|uses)")
_NOT_PROSE = re.compile(
    r"\\(cite[a-zA-Z]*|includegraphics|[hv]space|(text)?color|index|bibliography(style)?|href"
    r"|pagestyle|setcounter|setlength|pageref|lean|proves|todo)"
)
_ABBREVIATION = re.compile(
    r"(?i)(\b(resp|eqn?s?|cf|al|fig|sec|thm|lem|def|prop|vs|wrt|iid|s\.t)|\b[a-z]\.[a-z])$"
)
_CASE = re.compile(r"\W*(Case|Step|Part)\b")
_STEP = re.compile(
    r"(?i)\\(statex?|;|\\|require|ensure|return|endfor|(?P<loop>for(all|each)?)|(?P<end>endif)"
    r"|(?P<case>[elu]?(else?)?if))"
)
_BRANCH = re.compile(r"(?i)\b(if|else|otherwise|with probability)\b")
CITED = "[cited]"
"""What stands in a sentence for a reference."""


@dataclass(eq=False)
class Block:
    """The paper, a section, an environment, an item or a case."""

    kind: str
    parent: "Block | None" = None
    name: str = ""
    title: str = ""
    level: int = 0
    about: list[str] = field(default_factory=list)
    """For a proof, the labels in its title."""
    proves: "Block | None" = None
    lead: "Sentence | None" = None
    """For a list, the sentence that it carries on."""

    @property
    def path(self) -> list["Block"]:
        """The block and those around it, from the inside out."""
        return [self, *(self.parent.path if self.parent else [])]

    def within(self, *kinds: str) -> "Block | None":
        return next((each for each in self.path if each.kind in kinds), None)


@dataclass(eq=False)
class Sentence:
    """Words and formulas by turns. A display is part of the sentence that it stands in."""

    block: Block
    paragraph: int
    parts: list[str | Display] = field(default_factory=list)
    comments: list[Comment] = field(default_factory=list)
    references: list[str] = field(default_factory=list)

    @property
    def words(self) -> str:
        return "".join(each if isinstance(each, str) else "$" for each in self.parts).strip()

    @property
    def formulas(self) -> list[Display]:
        return [each for each in self.parts if isinstance(each, Display)]


@dataclass
class Outline:
    sentences: list[Sentence] = field(default_factory=list)
    labels: dict[str, Block] = field(default_factory=dict)
    unread: list[Display] = field(default_factory=list)
    """The files and macros that could not be read."""


def arguments_of(tokens: list[Token], command: re.Pattern[str]) -> Iterator[str]:
    """Yield the labels that follow a command such as ``\\ref``."""
    for place, token in enumerate(tokens):
        if len(token.text) > 3 and command.fullmatch(token.text):
            named = re.match(r"\*?\s*\{([^}]*)\}", spelled(tokens[place + 1 : place + 200]))
            yield from (each.strip() for each in named[1].split(",")) if named else ()


def _plain(tokens: list[Token]) -> str:
    text = re.sub(r"\\(label|[a-zA-Z]*ref|cite\w*)\*?\{[^}]*\}", "", spelled(tokens))
    return " ".join(re.sub(r"[{}$~]|\\(text\w+|emph)", " ", text).split())


class _Cutter:
    def __init__(self, pieces: Iterable[Piece]) -> None:
        self.outline, self.block = Outline(), Block("paper")
        self.paragraph, self.letters = 0, ""
        self.sentence = Sentence(self.block, 0)
        self.statement: Block | None = None
        self.restatable: dict[str, Block] = {}
        self.held: dict[int, Comment | Display] = {}
        # A formula travels as a token, so that it can stand in a command's argument.
        tokens: list[Token] = []
        for piece in pieces:
            if not isinstance(piece, Token):
                self.held[len(tokens)] = piece
                piece = Token("\0", len(tokens))
            tokens.append(piece)
        self.stream = Stream(tokens)

    def _read(self) -> None:
        for token in self.stream:
            text = token.text
            if text == "\0":
                self._formula(self.held[token.line])
            elif text[0] == "\\":
                with suppress(Unreadable):
                    self._command(token)
            elif text == "\n":
                self._break()
            elif text not in "{}":
                self._letter(" " if text == "~" else text)
        self._end()

    def run(self) -> Outline:
        self._read()
        for block in {each for x in self.outline.sentences for each in x.block.path}:
            named = (self.outline.labels.get(each) for each in block.about)
            found = (x for x in named if x and x.kind == "statement")
            block.proves = next(found, block.proves)
        return self.outline

    def _letter(self, text: str) -> None:
        last = self.sentence.parts[-1] if self.sentence.parts else None
        follows = text.isupper() and not self.letters.strip() and isinstance(last, Display) and last
        if follows and (not follows.is_inline or spelled(follows.tokens).rstrip().endswith(".")):
            self._end()
        is_stop = text == " " and self.letters.endswith((".", "?", "!"))
        if is_stop and not _ABBREVIATION.search(self.letters[-8:-1]):
            self._end()
        else:
            self.letters += text

    def _break(self) -> None:
        # An empty line before or after a display seldom ends the sentence.
        last = self.sentence.parts[-1] if self.sentence.parts else None
        after = isinstance(last, Display) and not last.is_inline and not self.letters.strip()
        if self.letters.rstrip().endswith(".") or not (after or self.stream.touches("\0")):
            self._end()
            self.paragraph += 1
            self.sentence.paragraph = self.paragraph

    def _formula(self, piece: Comment | Display) -> None:
        if isinstance(piece, Comment):
            self.sentence.comments.append(piece)
        elif piece.is_file:
            self.outline.unread.append(piece)
        elif not (piece.is_inline and self.block.within("figure")):
            self.sentence.parts += [self.letters, piece]
            self.sentence.references += arguments_of(piece.tokens, _REFERENCE)
            self.letters = ""
            if not piece.is_inline and re.search(
                r"(?<!left)(?<!right)\.\W*$", _plain(piece.tokens)
            ):
                self._end()

    def _end(self) -> None:
        sentence = self.sentence
        sentence.parts.append(self.letters)
        if sentence.words or sentence.comments:
            if _CASE.match(sentence.words) and self.block.within("proof"):
                self._close("case")
                self.block = sentence.block = Block("case", self.block)
            elif _BRANCH.search(sentence.words) and self.block.within("algorithm"):
                # Only \EndIf shows where a branch ends.
                is_open = self.block.kind == "case" and len(self.block.path) > 20
                self.block = sentence.block = self.block if is_open else Block("case", self.block)
            self.outline.sentences.append(sentence)
        self.sentence, self.letters = Sentence(self.block, self.paragraph), ""

    def _open(self, block: Block) -> None:
        self.paragraph += 1
        self.block, self.sentence = block, Sentence(block, self.paragraph)
        if len(block.path) > 100:
            # Environments that are never closed.
            block.parent = block.path[-1]

    def _close(self, kind: str) -> None:
        if self.block.kind == kind and self.block.parent:
            self.block = self.block.parent

    def _command(self, token: Token) -> None:
        text, stream = token.text, self.stream
        if text.startswith(r"\begin{"):
            self._begin(text[7:-1].rstrip("*").lower())
        elif text.startswith(r"\end{"):
            name = text[5:-1].rstrip("*").lower()
            if ended := next((x for x in self.block.path if x.name == name and x.parent), None):
                self._end()
                self._open(ended.parent or ended)
        elif text in _LEVELS:
            self._section(_LEVELS[text])
        elif text == r"\item":
            self._end()
            self._close("case")
            self._close("item")
            self._open(Block("item", self.block))
        elif text == r"\label":
            named = self.block.within("statement", "definition", "assumption") or self.block
            self.outline.labels[spelled(stream.argument()).strip()] = named
        elif _REFERENCE.fullmatch(text):
            stream.accept("*")
            self.sentence.references += [x.strip() for x in spelled(stream.argument()).split(",")]
            self.letters += CITED * (text != r"\uses")
        elif _NOT_PROSE.fullmatch(text):
            stream.accept("*")
            stream.optional()
            stream.optional()
            stream.argument()
            self.letters += CITED if text.startswith(r"\cite") else ""
        elif (step := _STEP.fullmatch(text)) and self.block.within("algorithm"):
            self._end()
            if step["end"]:
                self._close("case")
                self.sentence.block = self.block
            self.letters = "for " if step["loop"] else "if " if step["case"] else ""
        elif text == r"\footnote":
            self._footnote()
        elif text in self.restatable:
            self.statement = self.restatable[text]
        elif len(text) == 2:
            self._letter(text[1] if text[1] in "%&#_" else " " * (text[1] in "\\ ,;\n"))

    def _footnote(self) -> None:
        """Read a footnote apart from the sentence that it interrupts."""
        inside = Stream(self.stream.argument())
        if len(self.block.path) > 20:
            self.stream.push([*inside])
            return
        state = self.stream, self.block, self.sentence, self.letters
        self.stream, self.block, self.letters = inside, Block("aside", self.block), ""
        self.sentence = Sentence(self.block, self.paragraph)
        self._read()
        self.stream, self.block, self.sentence, self.letters = state

    def _section(self, level: int) -> None:
        self._end()
        self.stream.accept("*")
        self.stream.optional()
        title = self.stream.argument()
        title = [x for each in title for x in self._restored(each)]
        if level == _LEVELS[r"\paragraph"] and self.block.within("proof", "statement"):
            self._close("case")
            self._open(Block("case", self.block, title=_plain(title)))
            return
        outer = next(x for x in self.block.path if not x.parent or 0 < x.level < level)
        block = Block("section", outer, title=_plain(title), level=level)
        if re.search(r"(?i)\bproof", block.title):
            block.about = [*arguments_of(title, _REFERENCE)]
        self.statement = None
        self._open(block)

    def _restored(self, token: Token) -> list[Token]:
        piece = self.held.get(token.line) if token.text == "\0" else None
        return piece.tokens if isinstance(piece, Display) else [] if piece else [token]

    def _begin(self, name: str) -> None:
        kind = next((kind for kind, names in _KINDS.items() if re.fullmatch(names, name)), "")
        title = self.stream.optional() if kind or self.stream.touches("[") else None
        if not kind:
            return
        before = len(self.outline.sentences)
        self._end()
        title = [x for each in title or [] for x in self._restored(each)]
        block = Block(kind, self.block, name, "" if kind in ("list", "figure") else _plain(title))
        if kind == "list" and len(self.outline.sentences) > before:
            block.lead = self.outline.sentences[-1]
        if name == "restatable":
            self.stream.argument()
            self.restatable["\\" + spelled(self.stream.argument())] = block
        elif self.stream.touches("{") and kind != "list":
            # tcolorbox takes a title and a label, and some proofs take what they prove.
            braced = self.stream.argument()
            if any(each.text == "\0" for each in braced):
                self.stream.push(braced)
            else:
                title, block.title = braced, _plain(braced)
                if self.stream.touches("{"):
                    self.outline.labels[spelled(self.stream.argument())] = block
        if kind == "proof":
            block.about = [*arguments_of(title, _REFERENCE)]
            block.proves, self.statement = self.statement, None
        elif kind == "statement":
            self.statement = block
        self._open(block)


def outline(pieces: Iterable[Piece]) -> Outline:
    r"""Return the sentences of a paper, each in its block.

    >>> from bandit_theory.document.source import contents
    >>> text = r"\begin{lemma} Let $x>0$. Then \[ x<2x. \] \end{lemma} \begin{proof} Add."
    >>> [(each.block.kind, each.words) for each in outline(contents(text)).sentences]
    [('statement', 'Let $.'), ('statement', 'Then $'), ('proof', 'Add.')]
    """
    return _Cutter(pieces).run()
