"""What LaTeX's commands mean to a formula."""

from collections.abc import Mapping

from bandit_theory.formula.parse.grammar import GREEK


def _table(rows: Mapping[str, str]) -> dict[str, str]:
    return {command: meaning for meaning, commands in rows.items() for command in commands.split()}


def _commands(names: str) -> frozenset[str]:
    return frozenset(f"\\{name}" for name in names.split())


DISPLAYS = "equation|align|flalign|alignat|gather|multline|eqnarray|displaymath|dmath"
"""The environments that make a display, as a regular expression."""

RELATIONS = _table(
    {
        "<=": r"\le \leq \leqslant \leqq ≤ <=",
        ">=": r"\ge \geq \geqslant \geqq ≥ >=",
        "<": r"< \lt",
        ">": r"> \gt",
        "==": "= ==",
        "!=": r"\ne \neq ≠",
        ":=": r"\coloneqq \triangleq \defeq",
    }
)
LOOSE_RELATIONS = _commands(
    "approx sim simeq asymp lesssim gtrsim ll gg propto doteq to rightarrow"
)
SIGNS = frozenset({*RELATIONS, *LOOSE_RELATIONS, r"\in"})
IMPLIES = _commands("Rightarrow implies Longrightarrow")
EQUIVALENT = _commands("Leftrightarrow iff Longleftrightarrow Leftarrow impliedby")
CONDITIONS = (
    "for( all| any| every| each)?|if|when(ever)?|where|with|as long as|provided( that)?|assuming"
    "|given"
)
"""The words that open a hypothesis, as a regular expression."""

SYNONYMS = _table(
    {
        "-": "− –",
        "*": r"\cdot \times \ast · ×",
        "/": r"\div \slash",
        r"\{": r"\lbrace",
        r"\}": r"\rbrace",
        "[": r"\lbrack",
        "]": r"\rbrack",
        "|": r"\vert",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\ell": "ℓ",
        r"\infty": "∞",
        r"\in": "∈",
        r"\to": r"\rightarrow",
        r"\quad": r"\qquad",
        r"\dots": r"\ldots \cdots",
    }
)

SIZES = _commands("left right middle") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
INVISIBLE = _commands(
    ", ; : ! displaystyle textstyle scriptstyle nonumber notag limits nolimits qedhere "
    "allowbreak thinspace enspace square qed ensuremath boxed mathop mathord mathrel mathbin"
) | {"~", "&", "\\ ", "\\\n", "\u200b", "\ufeff"}
WITH_IGNORED_ARGUMENT = _commands("hspace vspace phantom hphantom vphantom color")
REMARKS = _commands("tag intertext shortintertext")
TEXTS = _commands("text textrm mbox textit textnormal textup mathrm operatorname mathit mathsf")

BRACKETS = {
    "(": (")", "(", ")"),
    "[": ("]", "[", "]"),
    r"\{": (r"\}", "[", "]"),
    r"\lceil": (r"\rceil", "ceil(", ")"),
    r"\lfloor": (r"\rfloor", "floor(", ")"),
    r"\lvert": (r"\rvert", "abs(", ")"),
    "|": ("|", "abs(", ")"),
}
"""For each opening bracket: the closing one, and how plain text spells the two."""
CLOSERS = frozenset(closer for closer, _, _ in BRACKETS.values()) - {"|"}

LETTERS = _commands(" ".join(GREEK))
ACCENTS = _table({"hat": r"\hat \widehat", "bar": r"\bar \overline", "tilde": r"\tilde \widetilde"})
FUNCTIONS = frozenset(
    {"log", "ln", "exp", "max", "min", "kl", "KL", "erf", "erfc", "sgn", "sign", "arctan"}
    | {"sin", "cos", "tan", "sinh", "cosh", "tanh"}
)

NO_FORMULAS = _table(
    {
        "an expectation or a probability": r"\mathbb \Pr \E \P",
        "an order of growth": r"\mathcal",
        "a list with dots": r"\dots",
        "a gradient or a partial derivative": r"\nabla \partial",
        "an optimum over a set": r"\arg \argmax \argmin \sup \inf",
        "an upper or a lower limit": r"\limsup \liminf",
        "a norm or a divergence": r"\| \Vert \lVert",
        "a definition by cases": r"\begin{cases}",
    }
)


def depth_change(text: str) -> int:
    """Return 1 for a token that opens a bracket, a group or an environment, and -1 for its end."""
    opens = (text in ("{", *BRACKETS) and text != "|") or text.startswith(r"\begin")
    return opens - (text in CLOSERS or text == "}" or text.startswith(r"\end"))
