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
        ":=": r"\coloneqq \triangleq \defeq \doteq \eqqcolon",
        "≲": r"\lesssim ≲",
        "≳": r"\gtrsim ≳",
        "≍": r"\asymp",
    }
)
SET_RELATIONS = _table(
    {
        "in": r"\in",
        "not in": r"\notin",
        "subset": r"\subseteq \subset",
        "superset": r"\supseteq \supset",
    }
)
LOOSE_RELATIONS = _commands("approx sim simeq ll gg propto to succ succeq prec preceq equiv")
SIGNS = frozenset({*RELATIONS, *LOOSE_RELATIONS, *SET_RELATIONS})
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
        r"\|": r"\Vert \parallel ‖",
        r"\sum": "∑",
        r"\prod": "∏",
        r"\Delta": "∆ Δ",
        r"\P": r"\Pr ℙ",
        r"\E": "𝔼",
        r"\setminus": r"\backslash",
        r"\neg": r"\lnot",
        "i": r"\imath",
        "j": r"\jmath",
        r"\coloneqq": r"\coloneq ≔ ≜",
        ":": r"\colon \vcentcolon",
        r"\begin{cases}": r"\begin{dcases}",
        r"\end{cases}": r"\end{dcases}",
        r"\frac": r"\dfrac \tfrac \cfrac \nicefrac \sfrac",
        r"\binom": r"\dbinom \tbinom",
        r"\ell": "ℓ",
        r"\operatorname": r"\operatornamewithlimits",
        r"\infty": "∞",
        r"\in": "∈",
        r"\to": r"\rightarrow \longrightarrow →",
        "'": r"\prime",
        r"\uparrow": r"\nearrow",
        r"\downarrow": r"\searrow",
        r"\quad": r"\qquad",
        r"\dots": r"\ldots \cdots \dotsc \dotsb \hdots … ⋯",
    }
)

SIZES = _commands("left right middle") | {
    f"\\{size}{side}" for size in ("big", "Big", "bigg", "Bigg") for side in ("", "l", "r", "m")
}
INVISIBLE = _commands(
    ", ; : ! displaystyle textstyle scriptstyle scriptscriptstyle nonumber notag limits "
    "nolimits qedhere "
    "allowbreak thinspace enspace square qed ensuremath mathop mathord mathrel mathbin "
    "mathopen mathclose mathinner small footnotesize scriptsize normalsize hfill relax nobreak "
    "allowdisplaybreaks xspace ensurestackMath displaybreak"
) | {"~", "&", "\\ ", "\\\n", "\u200b", "\ufeff"}
WITH_IGNORED_ARGUMENT = _commands(
    "hspace vspace phantom hphantom vphantom color refstepcounter stepcounter"
)
WRAPPERS = _commands("boxed textcolor colorbox mathclap smash lefteqn")
"""Commands that print their last argument as if they were not there."""
REMARKS = _commands("tag intertext shortintertext")
TEXTS = _commands(
    "text textrm mbox textit textnormal textup mathrm operatorname mathit mathsf "
    "textsc texttt textsf textbf mathtt hbox textmd textsl emph"
)

BRACKETS = {
    "(": ")",
    "[": "]",
    r"\{": r"\}",
    r"\lceil": r"\rceil",
    r"\lfloor": r"\rfloor",
    r"\lvert": r"\rvert",
    r"\lVert": r"\rVert",
    r"\langle": r"\rangle",
}
CLOSERS = frozenset(BRACKETS.values())
DIGITS = frozenset("0123456789.")
SUCH_THAT = frozenset({":", r"\mid", r"\text s.t.", r"\text such that", r"\quad"})
PLAIN_SIGNS = {
    **RELATIONS,
    **SET_RELATIONS,
    **_table({"∩": r"\cap", "∪": r"\cup", "∖": r"\setminus", "∧": r"\wedge", "∨": r"\vee"}),
    **_table({",": ", ;", "∣": r"\mid", "and": r"\land", "or": r"\lor", "+": "+", "-": "-"}),
    r"\text and": "and",
    r"\text or": "or",
    r"\text s.t.": ":",
    ":": ":",
}
"""The signs between terms, as plain text spells them."""
SEPARATORS = frozenset(PLAIN_SIGNS)
PLAIN_ATOMS = _table({"emptyset": r"\emptyset \varnothing"}) | {
    r"\infty": "oo",
    r"\dots": "⋯",
    r"\neg": "not",
    r"\text not": "not",
}
INFIXES = LOOSE_RELATIONS | _commands(
    "pm mp circ otimes oplus odot mod bmod pmod star bullet perp mapsto leftarrow annotated quad "
    "Rightarrow implies iff Leftrightarrow Longrightarrow"
)
SHOWN = _table({"|": r"\lvert \rvert \mid", "‖": r"\lVert \rVert", r"\mathbb{E}": r"\E"})
SHOWN |= {r"\P": r"\mathbb{P}", r"\1": r"\mathbb{1}"}
"""How the name of an unread subterm shows some prepared tokens."""
BINDERS = {
    **{f"\\{name}": name for name in ("max", "min", "sup", "inf", "argmax", "argmin")},
    r"\sum": "Sum",
    r"\prod": "Product",
    r"\int": "Integral",
    r"\lim": "Limit",
    r"\limsup": "limsup",
    r"\liminf": "liminf",
    r"\bigcup": "Union",
    r"\bigcap": "Intersection",
}

WORD = "(?:[A-Z][a-z]{2,})+|[a-z]{4,}|[UL]CB"
"""Letters in mathematics that spell a name, as a regular expression."""
LETTERS = _commands(" ".join(GREEK))
DECORATIONS = _table(
    {
        "hat": r"\hat \widehat",
        "bar": r"\bar \overline",
        "tilde": r"\tilde \widetilde",
        "low": r"\underline",
        "dot": r"\dot",
        "check": r"\check",
        "cal": r"\mathcal \mathscr \cal",
        "frak": r"\mathfrak",
        "bf": r"\mathbf \boldsymbol \bm \pmb \vec \bf",
        "bb": r"\mathbb \mathbbm \mathds \Bbb",
    }
)
"""The accents and the fonts, and what each adds to a name."""
FUNCTIONS = frozenset(
    {"log", "ln", "exp", "max", "min", "kl", "KL", "erf", "erfc", "sgn", "sign", "arctan"}
    | {"sin", "cos", "tan", "sinh", "cosh", "tanh"}
)

NO_FORMULAS = _table(
    {
        "a gradient or a partial derivative": r"\nabla \partial",
        "a determinant": r"\det",
        "a matrix": r"\begin{pmatrix} \begin{bmatrix} \begin{matrix} \begin{array}",
        "a choice of sign": r"\pm \mp",
        "an accent or a font on a formula": " ".join(DECORATIONS),
    }
)


def depth_change(text: str) -> int:
    """Return 1 for a token that opens a bracket, a group or an environment, and -1 for its end."""
    opens = text == "{" or text in BRACKETS or text.startswith(r"\begin")
    return opens - (text in CLOSERS or text == "}" or text.startswith(r"\end"))
