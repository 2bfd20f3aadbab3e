"""The relations of a display, or of LaTeX that stands outside any, in plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise, takewhile

from bandit_theory.formula.glossary import NO_GLOSSARY, Glossary
from bandit_theory.formula.latex import NO_RELATION
from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.chains import (
    INFERENCE,
    UNCLEAR_ROW,
    UNMATCHED,
    Chain,
    depths,
    joined_rows,
    sides_of,
    split,
    with_conditions,
)
from bandit_theory.formula.latex.cleaning import LABEL, TEXT, assumptions, cleaned, qualifier
from bandit_theory.formula.latex.respell import Respeller
from bandit_theory.formula.latex.source import (
    Display,
    Macro,
    Token,
    Unreadable,
    expanded,
    spelled,
    tokenize,
    written,
)
from bandit_theory.formula.latex.terms import cut
from bandit_theory.formula.parse.grammar import PROPERTIES

EQUIVALENCE = "it is checked to be equivalent to the relation before it"
_NAME = r"(?<![\w{])[^\W\d](?:[\w']|\{[^{}]*\})*+"
_PROSE = re.compile(
    rf"(?<=\s)((?:(?:is|are|an?)\s+)*(?:{PROPERTIES}))(?![\w(])(?![^{{]*\}})"
    r"|(-(?:Lipschitz|measurable))(?![^{]*\})"
)


@dataclass(frozen=True)
class Link:
    """One relation of a display in plain text, or the reason why it was skipped."""

    line: int
    text: str = ""
    given: tuple[str, ...] = ()
    label: str = ""
    notes: tuple[str, ...] = ()
    perhaps: tuple[str, ...] = ()
    """What a remark or another row states, and may be meant as a hypothesis."""
    skipped: str = ""
    doubt: str = ""
    """A part with two readings. A proof covers both, and a counterexample may fit only one."""
    is_qualified: bool = False
    """Whether the doubt is about what it claims, and not only about how a term is read."""
    numbers: frozenset[str] = frozenset()
    """Names that the file uses as numbers, so that a bracket after one is a factor."""
    sides: tuple[str, ...] = ()
    """The LaTeX of its two sides."""
    defines: bool = False
    """Whether its sign is ``:=``."""
    sign: str = ""


def _display_links(display: Display, glossary: Glossary) -> list[Link]:
    remarks: list[list[Token]] = []
    try:
        if display.fault:
            raise Unreadable(display.fault)
        tokens = list(cleaned(display.tokens, remarks))
    except Unreadable as fault:
        return [Link(display.line, skipped=str(fault))]
    labels = [each for each in tokens if each.text.startswith(LABEL)]
    tokens = [each for each in tokens if not each.text.startswith(LABEL)]
    lowered = frozenset(re.findall(r"_\{?([a-z])(?![a-z]+\})", spelled(tokens)))
    tolerant = glossary.tolerant
    chains = list(with_conditions(list(split(joined_rows(tokens, remarks, tolerant))), tolerant))
    if tolerant and (said := next(filter(None, map(qualifier, remarks)), "")):
        chains = [replace(each, doubt=f"the words '{said}' may qualify it") for each in chains]
    remarked = [each for remark in remarks for each in assumptions(remark)]
    found = [
        link for chain in chains for link in _links(chain, remarked, Respeller(glossary, lowered))
    ]
    names = {each.line: each.text.removeprefix(LABEL) for each in labels}
    whole = names.popitem()[1] if len(labels) == 1 and len(found) == 1 else ""
    labelled = [replace(each, label=whole or names.get(each.line, "")) for each in found]
    return labelled or [Link(display.line, skipped="the display is empty")]


def condition_text(tokens: list[Token], glossary: Glossary = NO_GLOSSARY) -> str:
    """Return a relation, a chain or a description such as "f is convex" in plain text."""
    return _condition_text(tokens, Respeller(glossary))


def _condition_text(tokens: list[Token], respeller: Respeller) -> str:
    sides, signs = sides_of(tokens)
    texts = [each.text for each in signs]
    if texts == [r"\succ"] and spelled(sides[1]) == "0":
        return f"{respeller.formula(sides[0])} positive definite"
    if not signs and len(pair := [k for k, x in enumerate(tokens) if x.text == r"\perp"]) == 1:
        return (
            ", ".join(map(respeller.formula, (tokens[: pair[0]], tokens[pair[0] + 1 :])))
            + " independent"
        )
    if any(re.match(r"[0-9.]+\\(wedge|vee)", spelled(each)) for each in sides[1:-1]):
        raise Unreadable(r"two readings: \wedge may be 'and' or a minimum; add brackets")
    if texts == ["="] and r",\dots" in spelled(sides[1]) and cut(sides[1], ",")[1]:
        return f"{respeller.formula(sides[0])} in ⦃{respeller.formula(sides[1])}⦄"
    text = respeller.formula(sides[0])
    for sign, side in zip(texts, sides[1:], strict=True):
        positive = re.fullmatch(r"\\mathbb\{?([RNZ])\}?[_^]\{?(\+|>0|\*|\\geq?0)\}?", spelled(side))
        if positive and (positive[1], positive[2]) != ("R", "*"):
            sets = {"R+": "[0, oo)", "R>0": "(0, oo)", "R0": "[0, oo)", "N0": "N", "Z0": "N"}
            right = sets.get(positive[1] + re.sub(r"\\geq?", "", positive[2]), "N_plus")
        else:
            right = respeller.formula(side)
        text = _related(text, "->" if sign == r"\to" else _sign(sign), right)
    return text


def _sign(text: str) -> str:
    if text in words.LOOSE_RELATIONS:
        raise Unreadable(f"unsupported: the relation {text}")
    return words.PLAIN_SIGNS[text].replace(":=", "==")


def _related(left: str, sign: str, right: str) -> str:
    return f"{right} subset {left}" if sign == "superset" else f"{left} {sign} {right}"


def _is_phrase(token: Token) -> bool:
    return token.text.startswith(TEXT) and token.text.count(" ") > 1


def _only_names(condition: Chain) -> bool:
    """Return whether a condition is a bare "for all x, y", which asks nothing."""
    texts = [each.text for each in condition.tokens]
    names = all(re.fullmatch("[a-zA-Z]", x) or x in words.LETTERS for x in texts[::2])
    return "for" in condition.opening and names and set(texts[1::2]) <= {","}


def _possible(relations: list[list[Token]], respeller: Respeller) -> tuple[tuple[str, ...], str]:
    """Return possible hypotheses in plain text, or else the doubt that they leave."""
    texts = []
    for each in relations:
        try:
            texts.append(_condition_text(each, respeller))
        except Unreadable:
            said = spelled(each).replace(TEXT, "")[:60]
            return (), f"'{said}' may be a condition of it or a remark"
    return tuple(texts), ""


def _latex(tokens: list[Token]) -> str:
    """Return LaTeX for tokens that have been cleaned."""
    texts = [x.text.removeprefix(UNMATCHED) for x in tokens if x is not UNCLEAR_ROW]
    for place, text in enumerate(texts):
        if text.startswith(TEXT):
            texts[place] = rf"\text{{{text.removeprefix(TEXT)}}}"
        elif text == "*" and not "".join(texts[max(place - 2, 0) : place]).endswith(
            ("^", "^{", "_")
        ):
            texts[place] = r"\cdot"
    return written([Token(each, 0) for each in texts])


def _links(chain: Chain, remarked: list[list[Token]], respeller: Respeller) -> Iterator[Link]:
    """Yield a link for each sign of a chain, read or not."""
    sides, signs = sides_of(chain.tokens)
    found = [*_read_links(chain, remarked, respeller)]
    if not signs or (len(found) < len(signs) and not respeller.glossary.tolerant):
        yield from found
        return
    for place, (sign, sources) in enumerate(zip(signs, pairwise(sides), strict=True)):
        link = found[place % len(found)]
        defines = words.RELATIONS.get(sign.text) == ":="
        latex = tuple(map(_latex, sources))
        yield replace(link, line=sign.line, sides=latex, sign=sign.text, defines=defines)


def _read_links(chain: Chain, remarked: list[list[Token]], respeller: Respeller) -> Iterator[Link]:
    def attempt(tokens: list[Token]) -> Link:
        respeller.doubts = []
        try:
            if UNCLEAR_ROW in tokens:
                raise Unreadable("two readings: a row may carry on the one above, or stand alone")
            if any(each.text.startswith(UNMATCHED) for each in tokens):
                raise Unreadable("its brackets do not match")
            text = respeller.formula(tokens)
        except Unreadable as fault:
            return Link(line, skipped=str(fault))
        return Link(line, text, doubt="".join(respeller.doubts[:1]))

    line, tolerant = chain.tokens[0].line, respeller.glossary.tolerant
    laws = [x for x in chain.conditions if tolerant and r"\sim" in (y.text for y in x.tokens)]
    try:
        outer = (x for x, depth in depths(chain.tokens) if not (depth and tolerant))
        if any(x.text in words.EQUIVALENT or x.text == r"\text or" for x in outer):
            raise Unreadable("it joins two relations by 'or', or by 'if and only if'")
        given = tuple(
            _condition_text(each.tokens, respeller)
            for each in chain.conditions
            if not (_only_names(each) or each in laws)
        )
    except Unreadable as fault:
        yield Link(line, skipped=str(fault))
        return
    doubts = [*respeller.doubts, *(f"it may need the law in {written(x.tokens)}" for x in laws)][:1]
    unworded = any(x.opening in (",", r"\quad") for x in chain.conditions)
    notes = ("a range after a comma or a space is read as a hypothesis",) * unworded
    notes += (EQUIVALENCE,) * chain.is_equivalent
    perhaps, unread = _possible([*chain.perhaps, *remarked], respeller)
    sides, signs = sides_of(chain.tokens)
    phrases = (
        k for k, (x, depth) in enumerate(depths(sides[-1])) if k and not depth and _is_phrase(x)
    )
    if tolerant and (end := next(phrases, 0)):
        doubts.append(f"the words '{sides[-1][end].text.removeprefix(TEXT)}' may qualify it")
        sides[-1] = sides[-1][:end]
    read = [attempt(each) for each in sides]
    if not signs:
        yield replace(read[0], skipped=read[0].skipped or NO_RELATION)
    for sign, (left, right) in zip(signs, pairwise(read), strict=True):
        is_order = re.match(r"(O|o|Otilde|Omega|Theta) \(", right.text)
        states = sign.text == r"\in" and not (is_order or tolerant)
        unchecked = states or sign.text in words.LOOSE_RELATIONS
        if reason := left.skipped or right.skipped or f"it uses {sign.text}" * unchecked:
            yield Link(sign.line, skipped=reason)
            continue
        defines = words.RELATIONS.get(sign.text) == ":="
        yield Link(
            sign.line,
            _related(left.text, _sign(sign.text), right.text),
            given,
            notes=notes,
            perhaps=perhaps,
            skipped=chain.qualifier or "it is a definition" * defines,
            doubt="".join(doubts) or chain.doubt or unread or left.doubt or right.doubt,
            is_qualified=bool(doubts or chain.doubt or unread),
        )


def _followed(found: Iterable[Link], pattern: str) -> set[str]:
    """Return the names in some links that a pattern follows."""
    texts = " ; ".join(text for each in found for text in (each.text, *each.given))
    return set(re.findall(f"{_NAME}{pattern}", re.sub("⟦[^⟧]*⟧", "0", texts)))


def links(displays: Sequence[Display], glossary: Glossary = NO_GLOSSARY) -> Iterator[list[Link]]:
    """Yield the links of each display.

    A name is a number if it stands as one in the same display, or if it does so somewhere in the
    file and is nowhere called as a function.
    """
    read = [_display_links(each, glossary) for each in displays]
    everywhere, bare = [link for each in read for link in each], r"(?! ?[(\[⦃])"
    anywhere = _followed(everywhere, bare) - _followed(everywhere, rf"(?= \({_NAME}(?: ,|\)))")
    for found in read:
        numbers = frozenset(_followed(found, "") & anywhere | _followed(found, bare))
        yield [replace(each, numbers=numbers) for each in found]


def inline_text(source: str, macros: dict[str, Macro], glossary: Glossary = NO_GLOSSARY) -> str:
    """Return relations in plain text, with any conditions after the word ``for``."""
    source = re.sub(
        r"(?:\s|^)(given|for all|for|where|if|as)\s(?![^{]*\})", r" \\text{for} ", source
    )
    source = re.sub(r"\\text\{\s*as\s*\}(?=.*\\(to|rightarrow)\b)", r"\\text{for}", source)
    source = re.sub(
        r"\s(and|or|on|is)\s(?![^{]*\})", r" \\text{\1} ", _PROSE.sub(r"\\text{\1\2}", source)
    )
    source = re.sub(r"^(\s*\\forall[^:]*):", r"\1,", source)
    remarks: list[list[Token]] = []
    tokens = list(cleaned(expanded(tokenize(source), macros), remarks))
    if any(each for remark in remarks for each in assumptions(remark)):
        raise Unreadable("two readings: an annotation may be a hypothesis or a remark; delete it")
    if spelled(tokens[-1:]) == ",":
        raise Unreadable("it ends in a comma; write all of it on one line")
    if any(
        each.text in {*words.IMPLIES, *words.EQUIVALENT, r"\text or"}
        or INFERENCE.fullmatch(each.text)
        for each, depth in depths(tokens)
        if depth == 0
    ):
        raise Unreadable("it has 'or' or an implication; state each hypothesis by itself")
    chains = list(split([Token(r"\text where", 0), *tokens]))
    if len(chains) == 1 and chains[0].opening != r"\text where":
        # In "for all x, f(x) > 0" the comma lists no names.
        parts, _ = cut(chains[0].tokens, ",")
        names = [*takewhile(lambda each: len(each) == 1, parts[:-1])]
        rest = Chain(chains[0].tokens[2 * len(names) :])
        chains = [Chain(chains[0].tokens[: 2 * len(names) - 1], "for"), rest] if names else chains
    if chains[1:] and chains[0].opening != r"\text where":
        chains = [replace(chains[-1], opening=r"\text where"), *chains[:-1]]
    respeller, texts = Respeller(glossary), []
    for chain in chains:
        word = " for " if chain.opening != r"\text where" and " for " not in texts else ", "
        is_guard = chain.opening == r"\text with" and " for " in texts and not chain.continued
        texts += [" with " if is_guard else word, _condition_text(chain.tokens, respeller)]
    if respeller.doubts and not glossary.tolerant:
        raise Unreadable(f"two readings: {respeller.doubts[0]}")
    return "".join(texts[1:])
