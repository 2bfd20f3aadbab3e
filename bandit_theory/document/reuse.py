"""Tells whether a line or a hypothesis holds at a later line, under what, and at which indices."""

import re
from collections.abc import Iterator

from bandit_theory.document import prose
from bandit_theory.document.plain import free_names, sides
from bandit_theory.document.prose import Mood
from bandit_theory.document.questions import Fact
from bandit_theory.document.said import Said
from bandit_theory.document.structure import Sentence

_INDICES = frozenset("ahijkst")
_INDEX = re.compile(r"_\{([^{}]*)\}|\w \((\w)\)")
_UNDER = re.compile(r"(?i)\bunder +\$|^ *on (the )?((event|complement)\b|\$)")
_ONE = re.compile(r"\b(in|at|for) (the )?(round|time|step|arm) +\$")


def bearing_on(hypotheses: list[Said], names: frozenset[str]) -> Iterator[Said]:
    """Yield the hypotheses on some names, and then those on the names that these bring in."""
    left = hypotheses[::-1]
    for _ in range(3):
        # What is said of Δ_1 bears on a sum of Δ_i.
        names |= {
            y for x in left for y in x.subjects if y.rstrip("0123456789") in names and "_" in y
        }
        found = [
            x for x in left if (x.subjects or x.names) & names or (x.is_range and x.names <= names)
        ]
        left = [each for each in left if each not in found]
        names = names.union(*(each.names - each.general for each in found))
        yield from found


def is_doubtful(premise: Said, claim: Said) -> bool:
    """Return whether a line may not be asserted, or not at the outcomes that a claim is about."""
    words, own = premise.sentence.words, claim.sentence.words
    listed = premise.sentence.block.within("list")
    lead = listed.lead.words if listed and listed.lead else ""
    if any(x.is_qualified for x in premise.parts or [premise]):
        # The first side of an equivalence is what the second is checked from.
        return premise.sentence is not claim.sentence or not prose.EQUIVALENCE.search(words)
    is_withheld = (
        prose.WITHHOLDS.search(f"{words} {lead}") and premise.sentence is not claim.sentence
    )
    # Each of the two may be under another law, or on another event.
    are_apart = all(map(_UNDER.search, (words, own))) and words != own
    return bool(is_withheld or are_apart or prose.DENIAL.search(f"{words} {lead}"))


def is_at_hand(lemma: Said, sentence: Sentence) -> bool:
    """Return whether a lemma may be used with no reference. Another may be about another policy."""
    statement, block = lemma.sentence.block.within("statement"), sentence.block
    stated = None if block.within("proof") else block.within("statement")
    if statement in block.path or (stated and not stated.name.startswith("cor")):
        return False
    own = (x for x in lemma.under if x.is_new and x.sentence.block.within("statement") is statement)
    is_general = lemma.names <= {name for x in own if _is_understood(x) for name in x.subjects}
    return is_general or lemma.sentence.block.within("section") is block.within("section")


def as_premise(premise: Said, claim: Said, named: set[str], *, is_cited: bool) -> Fact | None:
    """Return a line as a fact at a later one, under those of its hypotheses that have ended."""
    held = {each.text for each in claim.under}
    ended = [
        each
        for each in bearing_on(premise.under, premise.names)
        if each not in claim.under and (not each.text or each.text not in held or each.is_new)
    ]
    # A supposition may matter though it shares no name, as in a proof by cases.
    ended += [
        each
        for each in premise.under
        if each not in (*ended, *claim.under)
        if each.mood in (Mood.IF, Mood.SUPPOSE)
        or each in premise.own
        or (_is_stated_bound(each) and each.text not in held)
    ]
    ended += [x for x in premise.cases if x not in (*ended, *claim.under, *claim.cases)]
    if any(x.general or (not x.text and not x.is_bare and not is_cited) for x in ended):
        return None
    chosen = [x for x in ended if x.is_new]
    singled = named | {name for x in chosen if _singles_out(x) for name in x.subjects}
    # What exists, or is described in words, keeps its name.
    described = (x for x in chosen if _singles_out(x) or (x.is_bare and not _is_understood(x)))
    kept = {name for x in described if not x.defines for name in x.subjects} | named
    kept -= _INDICES
    variables = frozenset(y for x in chosen for y in x.subjects) - kept - (singled & _INDICES)
    # What is still assumed of a variable restricts it too.
    ended += [
        x for x in premise.under if x not in ended and x.subjects & variables and not x.defines
    ]
    conditions = tuple(dict.fromkeys(x.text for x in ended if x.text))
    indices, guards = set(), []
    arbitrary = {y for x in premise.under if x.mood is Mood.FOR and x.is_new for y in x.subjects}
    loose = _indices(premise.text) | {x for x in arbitrary & premise.names if x.isalpha()}
    for name in loose - claim.names - variables - kept - singled:
        # It holds at any index that meets what was assumed of this one.
        about = [
            x
            for x in premise.under
            if name in x.subjects or (name in x.names - x.general and not x.is_bare)
            if not x.defines or x.subjects & premise.names
        ]
        if not any(name in each.subjects for each in about):
            about = [x for x in about if x.is_case or name not in _indices(sides(x.text)[0])]
        is_singled = _singles_out(premise)
        if not is_singled and all(map(_is_understood, about)):
            indices.add(name)
            guards += [x.text for x in about if x.text and x.text not in conditions]
    names = premise.names
    is_sure = not any(x.is_case for x in (premise, *premise.under) if x.names & names)
    # What is supposed of a round may hold at some outcomes only.
    supposed = (x for x in premise.under if x.mood is Mood.SUPPOSE and x.lasts)
    is_sure &= not any(" in " in x.text and "t" in _indices(x.text) for x in supposed)
    guarded = tuple(dict.fromkeys(guards))
    return Fact(premise.text, conditions, variables, frozenset(indices), guarded, is_sure)


def _is_stated_bound(said: Said) -> bool:
    """Return whether a hypothesis is an inequality in a lemma, which all its claims may need."""
    is_stated = said.sentence.block.within("statement") and not said.sentence.block.within("proof")
    return bool(is_stated) and sides(said.text)[1][:1] in ("<", ">")


def as_hypothesis(said: Said, claim: Said) -> Fact:
    """Return a hypothesis as a fact. "Δ_i > 0" is about each i, unless one i is spoken of."""
    chosen = claim.names.union(*(each.subjects for each in claim.under))
    is_single = said.is_case or _singles_out(said)
    is_single |= bool(_ONE.search(said.sentence.words))
    indices = frozenset() if is_single else _indices(said.text) - chosen - said.general
    return Fact(said.text, said.conditions, said.general, indices, (), not said.is_case)


def _indices(text: str) -> frozenset[str]:
    written = " ".join(a or b for a, b in _INDEX.findall(text))
    return _INDICES & {*re.findall(r"\w+", written)} & free_names(text)


def _singles_out(said: Said) -> bool:
    return bool(prose.SINGLES_OUT.search(said.sentence.words))


def _is_understood(said: Said) -> bool:
    """Return whether a hypothesis says no more than was read, as "let t be the last round" does."""
    is_general = said.mood is Mood.FOR or prose.is_plain(said.sentence, said.formula)
    is_general &= not _singles_out(said)
    return is_general if said.is_bare else bool(said.text) and not (said.conditions or said.general)
