"""Prepares tokens for respelling: one token for each decorated letter, and bars that are paired."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.cleaning import TEXT
from bandit_theory.formula.latex.source import Stream, Token, Unreadable
from bandit_theory.formula.parse.bars import conditioning_bar

NAMED = "\\name "
"""A token that starts so is a name, such as ``muhat`` or ``Fcal``."""
DEEPEST = 40
_SCRIPTS = ("_", "^", "'")
_TAKES_BRACES = ("_", "^", "}", "]", r"\frac", r"\sqrt", r"\binom")
_CALLED = {f"\\{each}" for each in (*words.FUNCTIONS, "E", "P", "1")}
_OPERATORS = {
    **dict.fromkeys(["Ebb", "Ebf"], r"\E"),
    **dict.fromkeys(["Pbb", "Pbf", "Pr", "Prob"], r"\P"),
    **dict.fromkeys(["1bb", "1bf", "Ibb"], r"\1"),
    **dict.fromkeys(["Vbb", "Var", "var"], r"\Var"),
    **dict.fromkeys(["Cov", "cov"], r"\Cov"),
    **{f"{each}bb": NAMED + each for each in "RNZ"},
    "Ocal": "O",
}


def name_of(text: str) -> str:
    """Return the name that a token is, if it is one."""
    if text.startswith((NAMED, TEXT)):
        word = text.partition(" ")[2]
        return word if word.isalnum() and word[0].isalpha() else ""
    return text.lstrip("\\") if text in words.LETTERS or (len(text) == 1 and text.isalpha()) else ""


def prepared(tokens: list[Token]) -> list[Token]:
    """Return tokens with fonts and accents folded into names, and each bar opening or closing."""
    return _paired(list(_folded(tokens, 0)))


def _folded(tokens: list[Token], depth: int) -> Iterator[Token]:
    if depth > DEEPEST:
        raise Unreadable(f"it is nested over {DEEPEST} deep")
    stream, previous = Stream(tokens), ""
    for token in stream:
        text = token.text
        if text == "{":
            inside = list(_folded(stream.until("}"), depth + 1))
            if not inside and previous not in _TAKES_BRACES:
                continue
            is_name = len(inside) == 1 or (
                inside[1:] and inside[1].text in _SCRIPTS and stream.peek() == "_"
            )
            is_operator = len(inside) == 1 and inside[0].text in _CALLED
            bare = (
                (previous not in _TAKES_BRACES or (is_operator and previous in "}]"))
                and is_name
                and inside[0].text not in words.DIGITS | {","}
            )
            yield from inside if bare else [token, *inside, replace(token, text="}")]
            text = "" if bare else "}"
        elif text in words.DECORATIONS and stream.peek():
            yield from _decorated(token, list(_folded(_argument(stream), depth + 1)))
        elif text == r"\nabla" and (stem := name_of(stream.peek())):
            yield replace(stream.take(), text=f"{NAMED}grad{stem}")
        elif text == r"\arg" and stream.peek() in (r"\max", r"\min"):
            yield replace(token, text=text + stream.take().text[1:])
        else:
            yield replace(token, text=_OPERATORS.get(text.removeprefix(TEXT), text))
        previous = text


def _argument(stream: Stream) -> list[Token]:
    return (
        [stream.take(), *_braced(_argument(stream))]
        if stream.peek() in words.DECORATIONS
        else stream.argument()
    )


def _braced(tokens: list[Token]) -> list[Token]:
    return [Token("{", 0), *tokens, Token("}", 0)]


def _decorated(command: Token, inside: list[Token]) -> list[Token]:
    suffix, texts = words.DECORATIONS[command.text], [each.text for each in inside]
    if texts in ([r"\E"], [r"\P"]) and suffix in ("hat", "bar", "tilde"):
        # It is taken under another law, such as the empirical one.
        return [*inside, Token("^", 0), Token(NAMED + suffix, 0)]
    letters = all(len(each) == 1 and each.isalnum() for each in texts)
    stem, rest = ("".join(texts), []) if letters else (name_of(texts[0]), inside[1:])
    if not stem or (rest and rest[0].text not in _SCRIPTS) or (stem[0].isdigit() and stem != "1"):
        if suffix == "bar" and {r"\cup", r"\cap", r"\bigcup", r"\bigcap"} & {*texts}:
            return [Token("(", 0), *inside, *(Token(x, 0) for x in ")^c")]
        return _braced(inside) if suffix == "bf" else [command, *_braced(inside)]
    name = stem if len(stem) > 1 and letters and suffix in ("bb", "bf", "cal") else stem + suffix
    return [replace(command, text=_OPERATORS.get(name, NAMED + name)), *rest]


def _paired(tokens: list[Token]) -> list[Token]:
    levels: list[list[int]] = [[]]
    done = []
    for place, token in enumerate(tokens):
        change = words.depth_change(token.text)
        if change < 0 and len(levels) > 1:
            done.append(levels.pop())
        levels[-1].append(place)
        levels += [[]] * (change > 0)
    texts = [each.text for each in tokens]
    for level in (*done, *levels):
        _pair([each for each in level if texts[each]], texts)
    return [replace(x, text=text) for x, text in zip(tokens, texts, strict=True) if text]


def _pair(level: list[int], texts: list[str]) -> None:
    """Rename the bars that stand directly inside one bracket."""
    singles = [k for k in level if texts[k] == "|"]
    doubled = [(a, b) for a, b in pairwise(singles) if b == a + 1]
    ends_twice = doubled and doubled[0][0] == singles[0] and doubled[-1][1] == singles[-1]
    if ends_twice and 2 * len(doubled) == len(singles):
        for first, second in doubled:
            texts[first], texts[second] = r"\|", ""
        level = [each for each in level if texts[each]]
    doubles = [k for k in level if texts[k] == r"\|"]
    for count, place in enumerate(doubles):
        # A lone double bar parts the two laws of a divergence.
        texts[place] = "," if len(doubles) == 1 else (r"\lVert", r"\rVert")[count % 2]
    shape = ["|" if texts[k] == "|" else "ov"[_ends_a_value(texts[k])] for k in level]
    given, depth, closable = conditioning_bar(shape), 0, False
    for count, place in enumerate(level):
        if texts[place] == "|":
            closes = depth > 0 and closable
            texts[place] = r"\mid" if count == given else r"\rvert" if closes else r"\lvert"
            depth += words.depth_change(texts[place])
        closable = _ends_a_value(texts[place])


def _ends_a_value(text: str) -> bool:
    return text not in words.SEPARATORS | {"/", "^", "_"} and words.depth_change(text) <= 0


def source_of(tokens: list[Token]) -> str:
    """Return some prepared tokens as a text in which no two letters run together."""
    texts = [name_of(x.text) if x.text.startswith(NAMED) else x.text for x in tokens]
    texts = [words.SHOWN.get(each, each.removeprefix(TEXT)) for each in texts]
    spaced = (" " * (a[-1:].isalpha() and b[:1].isalpha()) + b for a, b in pairwise(["", *texts]))
    return "".join(spaced)
