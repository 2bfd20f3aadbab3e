"""Finds the names and the sides in a formula's text, without parsing it.

A name here is a stem with a mark for its subscript: ``x``, ``x_0``, and ``x_`` for ``x_t``.
"""

import re
from functools import lru_cache

from bandit_theory.formula.latex.vocabulary import WORD
from bandit_theory.formula.parse.grammar import GREEK
from bandit_theory.formula.parse.nodes import CLAIM_NAMES

_NAME = re.compile(r"(?<![^\W\d_])([^\W\d_]+)(_\{?(?:\d+|[a-z]{3,})\b\}?|_)?")
_KEYWORDS = (
    "FirstArm True oo for all in with and or not integer integers star e subset "
    "convex concave increasing decreasing positive definite left right entry"
)
# A paper may have its own Γ, Φ or KL.
_WORDS = {x for x in CLAIM_NAMES if x not in GREEK and x != "KL" and x[1:]} | {*_KEYWORDS.split()}
_SUFFIXES = {
    "hat": "hat|widehat",
    "bar": "bar|overline",
    "tilde": "tilde|widetilde",
    "cal": "mathcal|cal|mathscr",
    "bf": "mathbf|boldsymbol|bm|bf",
}
_LETTER = rf"\\(?:{'|'.join(GREEK)})(?![a-zA-Z])|(?:{WORD})(?![a-zA-Z])|[a-zA-Z]"
_BOUND = re.compile(r", \((\w+), |, (?:\w+ <=? (?=\w+ <=? ))?(\w+) (?:==|in|:|!=|[<>]=?) ")
_SIGN = re.compile(r" (==|<=|>=|!=|<|>|in) ")
_SHAPE = re.compile(r"([^\W\d_]+)((?:_(?:\{\}|\w+)|\^(?:\{\}|[^\W\d]+|\*)|')*)(\(\))?")
_OPENERS, _CLOSERS = "([{⟦", ")]}⟧"


@lru_cache(maxsize=1 << 12)
def spelling(latex: str) -> str:
    r"""Return LaTeX with each name as one word, and with no command.

    >>> spelling(r"\hat{\mu}_t \le 2 \text{Reg} ab")
    'muhat_t 2 Reg a b'
    """

    def word(found: re.Match[str]) -> str:
        return f" {found[1] or found[2] or found[0].removeprefix(chr(92)) * bool(found[3])}"

    text = re.sub(
        r"\\(label|\w*ref|begin|end|textcolor|mathbb|mathds)\s*(\{[^{}]*\}|\w)", " ", latex
    )
    text = re.sub(r"\\star|\\ast", "*", text)
    named = r"\\(?:text\w*|math(?:rm|sf|it)|operatorname|mbox)\s*\{\s*([a-zA-Z]+)\s*\}"
    marks = "|".join(_SUFFIXES.values())
    text = re.sub(rf"{named}|\\({marks})\b|({_LETTER})|\\[a-zA-Z]+|\\.", word, text)
    for _ in range(2):
        text = re.sub(r"(?<![_^])\{\s*([a-zA-Z]+)\s*\}", r" \1", text)
        for suffix, commands in _SUFFIXES.items():
            text = re.sub(rf"\b(?:{commands}) +(?!(?:{marks})\b)([a-zA-Z]+)", rf"\1{suffix}", text)
    text = re.sub(r"\^\s*(\*|\{\s*\*\s*\})", "_star", text)
    return re.sub(r" ?([_^]) ?| (?=[(')])", r"\1", " ".join(text.split()))


@lru_cache(maxsize=1 << 14)
def free_names(text: str) -> frozenset[str]:
    """Return the names in plain text that no sum or integral runs over.

    >>> sorted(free_names("Sum(a_{i} log(T_{0}), (i, 1, K))"))
    ['K', 'T_0', 'a_']
    """
    text = re.sub("⟦([^⟧]*)⟧", lambda unread: f" {spelling(unread[1])} ", text)
    text = re.sub(r"\bin [RZN](_plus)?\b|\b[EPOo] ?(?=[(\[{⦃])", " ", text)
    found = {stem + re.sub("[{}]", "", script) for stem, script in _NAME.findall(text)}
    return frozenset(found - _WORDS - {*(a or b for a, b in _BOUND.findall(text))})


def stem(name: str) -> str:
    return name.partition("_")[0]


def outside_brackets(text: str) -> str:
    """Return a text of the same length, with a NUL for all that is inside brackets."""
    depth, kept = 0, []
    for letter in re.sub("(?<=⟦)[^⟧]*", lambda unread: "\0" * len(unread[0]), text):
        depth -= letter in _CLOSERS
        kept.append("\0" if depth > 0 else letter)
        depth += letter in _OPENERS
    return "".join(kept)


@lru_cache(maxsize=1 << 12)
def sides(text: str) -> tuple[str, str, str]:
    """Return what is before the first relation of plain text, its sign, and the rest."""
    sign = _SIGN.search(outside_brackets(text))
    return (text[: sign.start()], sign[1], text[sign.end() :]) if sign else (text, "", "")


def parts(text: str, separator: str) -> list[str]:
    """Return the pieces of a text between the matches of a pattern outside brackets."""
    cuts = [each.span() for each in re.finditer(separator, outside_brackets(text))]
    starts, ends = [0, *(end for _, end in cuts)], [*(start for start, _ in cuts), len(text)]
    return [text[start:end].strip() for start, end in zip(starts, ends, strict=True)]


@lru_cache(maxsize=1 << 12)
def name_of(latex: str) -> str:
    r"""Return the name that some LaTeX is, with its scripts and arguments, or else nothing.

    >>> name_of(r"\hat\mu_{a}(t)"), name_of("x^2"), name_of("a b"), name_of(r"\log(x)")
    ('muhat_', '', '', '')
    """
    text = spelling(latex).strip(" ,.;")
    shape = _SHAPE.fullmatch(outside_brackets(text).replace("\0", ""))
    commands = re.findall(r"\\([a-zA-Z]+)", outside_brackets(latex))
    harmless = rf"{'|'.join([*GREEK, *_SUFFIXES.values()])}|text\w*|math(rm|sf|it)|operatorname"
    if not shape or not all(re.fullmatch(rf"{harmless}|left|right|star|ast", x) for x in commands):
        return ""
    if re.search(r"\^\{\s*-?\d|^e\^", text) or not (first := _NAME.match(text)):
        return ""
    # A letter above a name is an index, as one below it is.
    name = first[1] + re.sub("[{}]", "", first[2] or "_" * ("^" in shape[2]))
    return "" if name in _WORDS or (name in ("E", "P", "O", "o") and shape[3]) else name
