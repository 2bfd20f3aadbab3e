"""The relations of a display, or of LaTeX that stands outside any, in plain text."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from bandit_theory.formula.latex import NO_RELATION
from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.chains import (
    INFERENCE,
    UNCLEAR_ROW,
    Chain,
    joined_rows,
    sides_of,
    split,
    with_conditions,
)
from bandit_theory.formula.latex.cleaning import LABEL, TEXT, assumptions, cleaned
from bandit_theory.formula.latex.respell import NAME, Respeller
from bandit_theory.formula.latex.source import (
    Display,
    Macro,
    Token,
    Unreadable,
    expanded,
    spelled,
    tokenize,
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
    numbers: frozenset[str] = frozenset()
    """Names that the file uses as numbers, so that a bracket after one is a factor."""


def _display_links(display: Display, arms: str, functions: frozenset[str]) -> list[Link]:
    """Return the links of a display. Their variables are still marked."""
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
    chains = list(with_conditions(list(split(joined_rows(tokens, remarks)))))
    remarked = [each for remark in remarks for each in assumptions(remark)]
    found = [
        link
        for chain in chains
        for link in _links(chain, remarked, Respeller(lowered, arms, functions))
    ]
    names = {each.line: each.text.removeprefix(LABEL) for each in labels}
    whole = names.popitem()[1] if len(labels) == 1 and len(found) == 1 else ""
    labelled = [replace(each, label=whole or names.get(each.line, "")) for each in found]
    return labelled or [Link(display.line, skipped="the display is empty")]


def _condition_text(tokens: list[Token], respeller: Respeller) -> str:
    """Return a hypothesis in plain text."""
    sides, signs = sides_of(tokens)
    if [each.text for each in signs] != [r"\in"]:
        if any(each.text in words.LOOSE_RELATIONS for each in signs):
            raise Unreadable("a condition is no equation or inequality")
        return respeller.formula(tokens).replace(":=", "==")
    subject, within = respeller.formula(sides[0]), sides[1]
    if numbers := re.fullmatch(r"\\mathbb\{?([RZN])\}?", spelled(within)):
        return f"{subject} in {numbers[1]}"
    if re.fullmatch(r"\\mathbb\{?[NZ]\}?[_^]\{?(\+|>0)\}?", spelled(within)):
        return f"{subject} in Z, {subject} >= 1"
    commas = [k for k, each in enumerate(within) if each.text == ","]
    if re.fullmatch(r"\\\{[^,]+,(\d+,)?\\dots,[^,]+\\\}", spelled(within)) and (
        len(commas) == 2 or spelled(within[1:4]) in ("0,1", "1,2", "2,3")
    ):
        ends = (within[1 : commas[0]], within[commas[-1] + 1 : -1])
        return f"{subject} in {' .. '.join(map(respeller.formula, ends))}"
    if len(within) < 3 or within[0].text not in "([" or within[-1].text not in ")]":
        raise Unreadable("a condition has a set that is no interval")
    return f"{subject} in {within[0].text}{respeller.formula(within[1:-1])}{within[-1].text}"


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


def _links(chain: Chain, remarked: list[list[Token]], respeller: Respeller) -> Iterator[Link]:
    def attempt(tokens: list[Token]) -> Link:
        respeller.doubts = []
        try:
            if UNCLEAR_ROW in tokens:
                raise Unreadable("two readings: a row may carry on the one above, or stand alone")
            text = respeller.formula(tokens)
        except Unreadable as fault:
            return Link(line, skipped=str(fault))
        return Link(line, text, doubt="".join(respeller.doubts[:1]))

    line = chain.tokens[0].line
    try:
        if any(x.text in words.EQUIVALENT or x.text == r"\text or" for x in chain.tokens):
            raise Unreadable("it joins two relations by 'or', or by 'if and only if'")
        given = tuple(
            _condition_text(each.tokens, respeller)
            for each in chain.conditions
            if not _only_names(each)
        )
    except Unreadable as fault:
        yield Link(line, skipped=str(fault))
        return
    doubts = respeller.doubts[:1]
    unworded = any(x.opening in (",", r"\quad") for x in chain.conditions)
    notes = ("a range after a comma or a space is read as a hypothesis",) * unworded
    perhaps, unread = _possible([*chain.perhaps, *remarked], respeller)
    sides, signs = sides_of(chain.tokens)
    read = [attempt(each) for each in sides]
    if not signs:
        yield replace(read[0], skipped=read[0].skipped or NO_RELATION)
    for sign, (left, right) in zip(signs, pairwise(read), strict=True):
        relation = words.RELATIONS.get(sign.text)
        if reason := left.skipped or right.skipped or (not relation and f"it uses {sign.text}"):
            yield Link(sign.line, skipped=reason)
            continue
        yield Link(
            sign.line,
            f"{left.text} {'==' if relation == ':=' else relation} {right.text}",
            given,
            notes=notes,
            perhaps=tuple(NAME.sub(r"\1", each) for each in perhaps),
            skipped=chain.qualifier or "it is a definition" * (relation == ":="),
            doubt=left.doubt or right.doubt or "".join(doubts) or chain.doubt or unread,
        )


def _numbers(found: Iterable[Link]) -> set[str]:
    texts = " ; ".join(text for each in found for text in (each.text, *each.given))
    return set(re.findall(f"{NAME.pattern}(?! [(\\[])", texts))


def links(displays: Sequence[tuple[Display, str]]) -> Iterator[list[Link]]:
    """Yield the links of each display, which comes with the name for the number of arms.

    A name is a number if it stands as one in the same display, or if it does so somewhere in the
    file and is nowhere called as a function.
    """
    read = [_display_links(*each, frozenset()) for each in displays]
    anywhere = _numbers(link for each in read for link in each)
    functions = frozenset(name.partition("_{(")[0] for name in anywhere if "_{(" in name)
    if functions:
        read = [_display_links(*each, functions - anywhere) for each in displays]
    anywhere -= functions
    for found in read:
        used = set(NAME.findall(" ".join(each.text for each in found)))
        numbers = frozenset(used & anywhere | _numbers(found))
        yield [
            replace(
                each,
                text=NAME.sub(r"\1", each.text),
                given=tuple(NAME.sub(r"\1", text) for text in each.given),
                numbers=numbers,
            )
            for each in found
        ]


def inline_text(source: str, macros: dict[str, Macro], arms: str = "K") -> str:
    """Return relations in plain text, with any conditions after the word ``for``."""
    source = re.sub(r"\s(given|for all|for|where|if)\s(?![^{]*\})", r" \\text{for} ", source)
    source = re.sub(r"\sand\s(?![^{]*\})", ", ", source)
    source = re.sub(
        r"(\\text\{)?\s(is an |an )?integers?\b(?(1)\s*\})", r" \\in \\mathbb{Z}", source
    )
    remarks: list[list[Token]] = []
    tokens = list(cleaned(expanded(tokenize(source), macros), remarks))
    if any(each for remark in remarks for each in assumptions(remark)):
        raise Unreadable("two readings: an annotation may be a hypothesis or a remark; delete it")
    if spelled(tokens[-1:]) == ",":
        raise Unreadable("it ends in a comma; write all of it on one line")
    if any(
        each.text in {*words.IMPLIES, *words.EQUIVALENT, r"\text or"}
        or INFERENCE.fullmatch(each.text)
        for each in tokens
    ):
        raise Unreadable("it has 'or' or an implication; state each hypothesis by itself")
    respeller, parts = Respeller(arms=arms), []
    for chain in split([Token(r"\text where", 0), *tokens]):
        word = " for " if chain.opening != r"\text where" and " for " not in parts else ", "
        parts += [word, _condition_text(chain.tokens, respeller)]
    if respeller.doubts:
        raise Unreadable(f"two readings: {respeller.doubts[0]}")
    return NAME.sub(r"\1", "".join(parts[1:]))
