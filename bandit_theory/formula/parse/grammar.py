"""The grammar of plain-text formulas, its limits and its syntax errors. Nothing here runs text."""

import re
import unicodedata
from collections.abc import Collection
from dataclasses import dataclass
from functools import cache
from typing import Any

import lark
from lark.lexer import Lexer

from bandit_theory.formula.parse.bars import conditioning_bar
from bandit_theory.formula.parse.typed import greek, respelled
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.parsers import lalr_parser

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
LOG_WITH_BASE = re.compile(r"log(?:_?([0-9]+)|_([a-zA-Z])|_\{(.+)\})")
ALSO_VARIABLES = frozenset({"Gamma", "Phi", "sign", "diff", "limit", "sum", "prod"})
"""Names of functions that are plain variables where no bracket follows."""
AVERAGES = frozenset({"E", "Expectation", "P", "Pr", "Prob", "Probability", "Var", "Cov"})
OPERATORS = AVERAGES | {
    *("O", "Otilde", "o", "Omega", "Theta", "norm", "inner", "sup", "inf", "limsup", "liminf"),
    *("Union", "Intersection", "argmax", "argmin"),
}
"""Names that are operators only in a text where a bracket always follows them."""

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi "
    "pi rho varrho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma "
    "Upsilon Phi Psi Omega ell varpi varsigma varkappa"
)
GREEK = tuple(_GREEK_NAMES.split())
"""The names that stand for one letter."""

WORDS = {
    **{word: (word.upper(), word) for word in ("and", "or", "not", "for")},
    **{word: ("RELATION", word) for word in ("in", "subset")},
    "forall": ("FOR", "for"),
    "with": ("COLON", ":"),
}

_SPELLINGS = {
    ("RELATION", "<="): "<= =< ≤ ⩽ ≦",
    ("RELATION", ">="): ">= ≥ ⩾ ≧",
    ("RELATION", "=="): "== =",
    ("RELATION", "!="): "!= ≠",
    ("RELATION", "<"): "<",
    ("RELATION", ">"): ">",
    ("RELATION", "in"): "∈",
    ("RELATION", "not in"): "∉",
    ("RELATION", "subset"): "⊆ ⊂",
    ("RELATION", "≲"): "≲ <~",
    ("RELATION", "≳"): "≳ >~",
    ("RELATION", "≍"): "≍",
    ("RELATION", "->"): "-> →",
    ("JOIN", "∧"): "∧",
    ("JOIN", "∨"): "∨",
    ("JOIN", "∩"): "∩",
    ("JOIN", "∪"): "∪",
    ("JOIN", "∖"): "∖",
    ("NOT", "not"): "¬",
    ("COLON", ":"): ":",
    ("GIVEN", "|"): "∣",
    ("MARK", "⁺"): "⁺",
    ("MARK", "ᵀ"): "ᵀ",
    ("ELLIPSIS", "…"): "⋯",
    ("LSQB", "⦃"): "⦃",
    ("RSQB", "⦄"): "⦄",
    ("PLUS", "+"): "+",
    ("MINUS", "-"): "- − – ‐ ‑",
    ("TIMES", "*"): "* · × ⋅ ∗ ∙",
    ("OVER", "/"): "/ ÷ ⁄ ∕",
    ("POWER", "^"): "^ **",
    ("BANG", "!"): "!",
    ("DOTS", ".."): ".. ... …",
    ("COMMA", ","): ", ;",
    ("AND", "and"): "& &&",
    ("FOR", "for"): "∀",
    ("FUNCTION", "sqrt"): "√",
    ("NAME", "oo"): "∞",
    ("LPAR", "("): "(",
    ("RPAR", ")"): ")",
    ("LSQB", "["): "[",
    ("RSQB", "]"): "]",
    ("LBRACE", "{"): "{",
    ("RBRACE", "}"): "}",
    ("OPEN_CEIL", "⌈"): "⌈",
    ("CLOSE_CEIL", "⌉"): "⌉",
    ("OPEN_FLOOR", "⌊"): "⌊",
    ("CLOSE_FLOOR", "⌋"): "⌋",
    ("NUMBER", "1/2"): "½",
    ("NUMBER", "1/3"): "⅓",
    ("NUMBER", "2/3"): "⅔",
    ("NUMBER", "1/4"): "¼",
    ("NUMBER", "3/4"): "¾",
}
SIGNS = {sign: token for token, signs in _SPELLINGS.items() for sign in signs.split()}

_SUBSCRIPTS = re.compile("[₀-₉ₐ-ₜᵢⱼᵣ]+")
_GREEK = re.compile("[Α-ω]")
LONGEST_TEXT = 10_000
DEEPEST_NESTING = 50

_GRAMMAR = r"""
formula: item
statement: clause ((COMMA | AND | OR) clause)* [quantifier]
?clause: plain | side PROPERTY+ [ON side] -> described | PROPERTY NAME -> declared
quantifier: FOR plain ((COMMA | AND | FOR | COLON) plain)*
?item: both (OR both)*
?both: negated (AND negated)*
?negated: plain | NOT negated
?plain: side | chain
chain: side (RELATION (side | span))+
span: sum DOTS sum
?side: sum (JOIN sum)*
?sum: product ((PLUS | MINUS) product)*
?product: signed ((TIMES | OVER) signed)*
?signed: run | (PLUS | MINUS) signed
?run: factor+
?factor: power | FUNCTION [POWER degree] factor -> applied
degree: NUMBER | LPAR sum RPAR | LBRACE sum RBRACE
?power: postfix | postfix POWER exponent
?exponent: factor | (PLUS | MINUS) exponent -> signed
?postfix: atom | postfix BANG -> factorial | postfix SUPERSCRIPT -> superscript
        | postfix MARK -> marked
?atom: NUMBER -> number
     | NAME -> name
     | SIDE -> direction
     | UNREAD -> unread
     | ELLIPSIS -> ellipsis
     | FAMILY LSQB items RSQB -> member
     | UNKNOWN LPAR items RPAR -> value
     | CALL (LPAR [items] RPAR | LSQB items RSQB | LBRACE items RBRACE) -> call
     | (LPAR items RPAR | LSQB items RSQB | LBRACE items RBRACE) -> group
     | (LPAR items RSQB | LSQB items RPAR) -> interval
     | OPEN_BAR side CLOSE_BAR -> enclosed
     | OPEN_CEIL side CLOSE_CEIL -> enclosed
     | OPEN_FLOOR side CLOSE_FLOOR -> enclosed
items: item ((COMMA | COLON | GIVEN) item)*
%declare NUMBER NAME FAMILY CALL FUNCTION SIDE RELATION PLUS MINUS TIMES OVER POWER BANG DOTS
%declare SUPERSCRIPT LPAR RPAR LSQB RSQB LBRACE RBRACE OPEN_BAR CLOSE_BAR OPEN_CEIL CLOSE_CEIL
%declare OPEN_FLOOR CLOSE_FLOOR COMMA AND OR NOT FOR COLON GIVEN JOIN MARK PROPERTY ON UNREAD
%declare UNKNOWN ELLIPSIS
"""

_LETTER = rf"[^\W\d_{SUPERSCRIPTS}½¼¾⅓⅔ᵀ]"
# A Greek letter is a name by itself, so that 2πn and nΔ are products.
_LATIN = rf"(?![Α-ωµϵϕϑ]){_LETTER}"
_HEAD = rf"(?:{_LATIN})(?:{_LATIN}|[0-9])*|{_LETTER}[0-9₀-₉ₐ-ₜᵢⱼᵣ]*"
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\}){1,60}\}"
_NAME = rf"(?:{_HEAD})(?:_(?:(?:{_LETTER}|[0-9])+|{_BRACED}))*'*"
_TOKEN = re.compile(
    r"\s*(?:(?P<NUMBER>(?:[0-9]+(?:_[0-9]{3})*(?:\.(?!\.)[0-9]*)?|\.[0-9]+)(?:[eE][-+−]?[0-9]+)?)"
    rf"|(?P<SUPERSCRIPT>[{SUPERSCRIPTS}]+)|(?P<UNREAD>⟦[^⟦⟧]*⟧)"
    r"|(?P<FOR>for\s+(?:all|each|every|any)\b)|(?P<COLON>such\s+that\b)"
    r"|(?P<PROPERTY>(?:(?:is|be)\s+)?(?:an\s+)?integers?\b)|(?P<RELATION>not\s+in\b)"
    rf"|(?P<NAME>{_NAME})"
    r"""|(?P<SIDE>'[-+]'|"[-+]")"""
    r"|(?P<SIGN>\*\*|<=|>=|==|!=|=<|=>|->|[<>]~|\.\.\.?|&&|\S))"
)
PROPERTIES = (
    r"(?:strictly )?(?:(?:non-?)?(?:in|de)creasing|convex|concave)|bounded|integers?"
    r"|positive[- ]definite|(?:non-?)?negative|positive|(?:mutually )?independent|i\.?i\.?d\b\.?"
    r"|random(?: variables?)?|constants?|deterministic|vectors?|events?"
)
"""What a hypothesis may say of a name in words, as a regular expression."""
_PROPERTY = re.compile(
    rf"\s*(?P<joined>,|and\b)?\s*(?:(?:is|are|be)\s+)?(?:an?\s+)?(?P<PROPERTY>(?:{PROPERTIES})"
    rf"(?![\w(])|(?:{_NAME}|[0-9.]+)\s*-\s*(?:Lipschitz|measurable)\b)|\s*(?P<ON>o[nf])\b"
)
OPENERS = {"LPAR", "LSQB", "LBRACE", "OPEN_BAR", "OPEN_CEIL", "OPEN_FLOOR"}
CLOSERS = {"RPAR", "RSQB", "RBRACE", "CLOSE_BAR", "CLOSE_CEIL", "CLOSE_FLOOR"}
_ENDS_A_VALUE = CLOSERS | {"NUMBER", "NAME", "BANG", "SUPERSCRIPT", "MARK", "UNREAD"}
_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\u2060\ufeff\u00ad"), " ")


def plain_name(name: str) -> str:
    """Return the one spelling of a name.

    >>> plain_name("Δᵢ"), plain_name("x_{1}"), plain_name("T_{i, t - 1}")
    ('Delta_i', 'x_1', 'T_{i,t-1}')
    """
    name = unicodedata.normalize("NFKC", _SUBSCRIPTS.sub(r"_\g<0>", name)).replace("−", "-")
    name = _GREEK.sub(lambda letter: greek(letter.group()), "".join(name.split()))
    return re.sub(r"_\{([^\W_]+)\}", r"_\1", name)


class Ambiguous(InputError):
    """A formula has two readings."""


class Unsupported(InputError):
    """A formula uses something that is outside the language."""


@dataclass(frozen=True)
class Source:
    """A text with its syntax tree."""

    text: str
    tree: Any

    def error(self, node: Any, cause: str, kind: type[InputError] = InputError) -> InputError:
        while isinstance(node, lark.Tree):
            node = next(each for each in node.children if each is not None)
        return syntax_error(self.text, node.start_pos, cause, kind)


def syntax_error(
    text: str, position: int, cause: str, kind: type[InputError] = InputError
) -> InputError:
    """Return the error for a place in a text, with as much of the text as fits a line."""
    start = max(0, position - 40)
    shown = text[start : position + 40]
    shown = "…" * (start > 0) + shown + "…" * (position + 40 < len(text))
    return kind(f"in {shown!r}, column {position + 1}: {cause}")


class _Tokens(Lexer):
    def __init__(self, configuration: Any) -> None:
        pass

    def lex(self, lexer_state: Any, parser_state: Any = None) -> Any:
        # ``read`` hands lark its tokens in place of a text.
        return iter(lexer_state)


@cache
def _parser() -> lark.Lark:
    return lalr_parser(_GRAMMAR, _Tokens, ["formula", "statement"])


def read(
    text: object, start: str, functions: Collection[str], calls: Collection[int] = ()
) -> Source:
    """Return the syntax tree of a text, in which the given names are functions.

    ``calls`` has the positions of the names that are unknown functions.
    """
    text, scanned = scan(text, functions)
    tokens = [x.update("UNKNOWN") if x.start_pos in calls else x for x in scanned]
    try:
        tree = _parser().parse(tokens, start=start)
    except lark.UnexpectedToken as error:
        if error.token.type == "$END":
            unclosed = "a bracket is not closed" if error.expected & CLOSERS else "more is needed"
            raise syntax_error(text, len(text), f"the formula ends, but {unclosed}") from None
        raise syntax_error(text, error.token.start_pos, f"unexpected '{error.token}'") from None
    level, depth = [tree], 0
    while level := [each for node in level for each in node.children if type(each) is lark.Tree]:
        depth += 1
    if depth > 2 * DEEPEST_NESTING:
        raise syntax_error(text, 0, f"operations are nested over {2 * DEEPEST_NESTING} deep")
    return Source(text, tree)


def scan(text: object, functions: Collection[str]) -> tuple[str, list[lark.Token]]:
    """Return a text in the grammar's spellings, and its tokens."""
    if not isinstance(text, str):
        raise InputError(f"a formula must be text, not {type(text).__name__}")
    if len(text) > LONGEST_TEXT:
        raise InputError(
            f"the formula {text[:20]!r}… has {len(text):,} characters; "
            f"the limit is {LONGEST_TEXT:,}"
        )
    text = respelled(text.translate(_INVISIBLE))
    if not (tokens := _tokens(text)):
        raise InputError("the formula is empty; write one such as 'log(1+x) <= x'")
    _mark_names(tokens, functions)
    _mark_bars(text, tokens)
    return text, tokens


def _tokens(text: str) -> list[lark.Token]:
    tokens: list[lark.Token] = []
    position = 0
    while match := _TOKEN.match(text, position):
        previous = tokens[-1].type if tokens else ""
        if previous in ("NAME", "RPAR", "PROPERTY") and (said := _PROPERTY.match(text, position)):
            match = said if previous == "PROPERTY" or not (said["joined"] or said["ON"]) else match
        kind = match.lastgroup or ""
        value, start, position = match[kind], match.start(kind), match.end()
        if kind == "NAME":
            kind, value = WORDS.get(value, (kind, plain_name(value)))
        elif kind == "SIGN" and value != "|":
            if value not in SIGNS:
                name = unicodedata.name(value[0], "control character").lower()
                raise syntax_error(text, start, f"{value!r} ({name}) has no meaning here")
            kind, value = SIGNS[value]
        if kind == "DOTS" and previous not in _ENDS_A_VALUE | {"SIGN"}:
            kind = "ELLIPSIS"
        tokens.append(lark.Token(kind, value, start, end_pos=position))
    return tokens


def _mark_names(tokens: list[lark.Token], functions: Collection[str]) -> None:
    pairs = list(zip(tokens, [*tokens[1:], None], strict=True))
    opening = ("LPAR", "LSQB", "LBRACE")
    bare = {str(x) for x, after in pairs if after is None or after.type not in opening}
    for token, after in pairs:
        if token.type != "NAME":
            continue
        name, bracket, stem = str(token), after.type if after else "", token.partition("_")[0]
        if stem != name and stem in functions and stem in AVERAGES:
            # E_t[X] is a conditional expectation, and P_t(x) may be any function.
            name = stem if len(stem) > 3 or (stem, bracket) == ("E", "LSQB") else name
        if name in OPERATORS:
            takes = bracket == "LPAR" or (name in AVERAGES and bracket in opening)
            token.type = "CALL" if takes and name in functions and name not in bare else "NAME"
        elif name in functions or LOG_WITH_BASE.fullmatch(name):
            unbracketed = "NAME" if name in ALSO_VARIABLES else "FUNCTION"
            takes = bracket == "LPAR" or (name in ("max", "min") and bracket in opening)
            token.type = "CALL" if takes else unbracketed
        if token.type == "NAME" and after and after == "[" and after.start_pos == token.end_pos:
            token.type = "FAMILY"
    for place in reversed(range(1, len(tokens))):
        if (token := tokens[place]).type == "SUPERSCRIPT" and tokens[place - 1].type == "FUNCTION":
            number = token.update("NUMBER", unicodedata.normalize("NFKC", token))
            tokens[place : place + 1] = [token.update("POWER", "^"), number]


def _mark_bars(text: str, tokens: list[lark.Token]) -> None:
    """Tell the bars of |x| from that of a condition, and ∧ between relations from a minimum."""
    levels: list[list[lark.Token]] = [[]]
    done = []
    for token in tokens:
        if token.type in CLOSERS and len(levels) > 1:
            done.append(levels.pop())
        levels[-1].append(token)
        if token.type in OPENERS:
            levels.append([])
            if len(levels) > DEEPEST_NESTING + 1:
                cause = f"brackets are nested over {DEEPEST_NESTING} deep"
                raise syntax_error(text, token.start_pos or 0, cause)
    for level in (*done, *levels):
        shape = ["|" if x.type == "SIGN" else "ov"[x.type in _ENDS_A_VALUE] for x in level]
        given = conditioning_bar(shape) if level is not levels[0] else None
        depth, previous = 0, ""
        for place, token in enumerate(level):
            if token.type == "SIGN":
                closes = depth > 0 and previous in _ENDS_A_VALUE
                token.type = "GIVEN" if place == given else "CLOSE_BAR" if closes else "OPEN_BAR"
                depth += (token.type == "OPEN_BAR") - (token.type == "CLOSE_BAR")
            elif token.type == "JOIN" and _relates(level[place::-1]) and _relates(level[place:]):
                token.type = {"∧": "AND", "∩": "AND", "∨": "OR", "∪": "OR"}.get(token, "JOIN")
            previous = token.type


def _relates(tokens: list[lark.Token]) -> bool:
    ends = ("RELATION", "COMMA", "AND", "OR", "FOR", "COLON", "GIVEN")
    return next((each.type for each in tokens if each.type in ends), "") == "RELATION"
