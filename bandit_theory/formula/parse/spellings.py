"""The ways in which people spell signs and names."""

import re
import unicodedata

SUPERSCRIPTS = "⁰¹²³⁴⁵⁶⁷⁸⁹⁻"
LOG_WITH_BASE = re.compile(r"log(?:_?([0-9]+)|_([a-zA-Z])|_\{(.+)\})")
ALSO_VARIABLES = frozenset({"Gamma", "Phi", "sign", "diff", "limit", "sum", "prod"})
"""Names of functions that are plain variables where no bracket follows."""

_GREEK_NAMES = (
    "alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi "
    "pi rho varrho sigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda Xi Pi Sigma "
    "Phi Psi Omega ell"
)
GREEK = tuple(_GREEK_NAMES.split())
"""The names that stand for one letter."""

WORDS = {"and": "AND", "in": "IN", "for": "FOR", "forall": "FOR"}

_SPELLINGS = {
    ("RELATION", "<="): "<= =< ≤ ⩽ ≦",
    ("RELATION", ">="): ">= ≥ ⩾ ≧",
    ("RELATION", "=="): "== =",
    ("RELATION", "!="): "!= ≠",
    ("RELATION", "<"): "<",
    ("RELATION", ">"): ">",
    ("PLUS", "+"): "+",
    ("MINUS", "-"): "- − – ‐ ‑",
    ("TIMES", "*"): "* · × ⋅ ∗ ∙",
    ("OVER", "/"): "/ ÷ ⁄ ∕",
    ("POWER", "^"): "^ **",
    ("BANG", "!"): "!",
    ("DOTS", ".."): ".. ... …",
    ("COMMA", ","): ", ;",
    ("AND", "and"): "& && ∧",
    ("IN", "in"): "∈",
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


def plain_name(name: str) -> str:
    """Return the one spelling of a name.

    >>> plain_name("Δᵢ"), plain_name("x_{1}"), plain_name("T_{i, t - 1}")
    ('Delta_i', 'x_1', 'T_{i,t-1}')
    """
    name = unicodedata.normalize("NFKC", _SUBSCRIPTS.sub(r"_\g<0>", name)).replace("−", "-")
    name = _GREEK.sub(lambda letter: _greek(letter.group()), "".join(name.split()))
    return re.sub(r"_\{([^\W_]+)\}", r"_\1", name)


def _greek(letter: str) -> str:
    word = unicodedata.name(letter, letter).split()[-1].replace("LAMDA", "LAMBDA")
    return word.title() if letter.isupper() else word.lower()
