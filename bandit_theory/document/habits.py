"""Finds how each file of a paper writes its names, which settles notation with two readings."""

import re
from collections import defaultdict
from collections.abc import Sequence

from bandit_theory.document import plain
from bandit_theory.document.prose import Mood
from bandit_theory.document.results import Passage
from bandit_theory.document.said import Said
from bandit_theory.document.structure import Sentence
from bandit_theory.formula.latex.source import written

_OWN_SCRIPTS = re.compile(r"\\(sum|prod|int|big[a-z]+|\||r?Vert|\}|(?<=\^\\)frac)|(?<=\^\{)\\frac")
"""What follows one of these is no script of the letter before."""
_SUBSCRIPT = r"_(?:\{[^{}]*\}|\w+)"


def spellings(sentences: Sequence[Sentence]) -> dict[str, str]:
    """Return all the formulas of each file, with each name as one word."""
    texts: dict[str, list[str]] = defaultdict(list)
    for formula in (x for each in sentences for x in each.formulas):
        latex = _OWN_SCRIPTS.sub("#", written(formula.tokens[1:]).strip(" ,.;"))
        texts[formula.file].append(plain.spelling(latex))
    return {file: " ; ".join(each) for file, each in texts.items()}


def habits(text: str, sentence: Sentence) -> Said:
    """Return which names a file uses as numbers, and which superscripts as labels."""
    place, labels = Passage("", "", 0), _labels(text)
    return Said(place, sentence, Mood.WHERE, is_bare=True, factors=_numbers(text), labels=labels)


def _numbers(text: str) -> frozenset[str]:
    """Return the stems that stand as numbers, and never as in f(x) or f(1)."""
    text = re.sub(r"[_^](\{[^{}]*\}|\w+)|'", "", text)
    called = re.findall(r"([a-zA-Z]+) ?\( ?\w+ ?\)", text)
    return frozenset(re.findall(r"\b([a-zA-Z]+)\b ?[-+/}]", text)) - {*called}


def _labels(text: str) -> frozenset[str]:
    """Return ``p^t`` if there is a ``p_i^t``, and ``p^1`` if there is a ``p^1`` or a ``p^0``.

    >>> sorted(_labels("p_i^t + q^{t}_{i} + mu^1 + x^2 + y^n + z_i^T"))
    ['mu^1', 'p^t', 'q^t']
    """
    script = r"\^\{? ?([a-z])(?: ?[-+] ?\d)?(?: ?\}|\b(?![({]))"
    found = [
        *re.findall(rf"([a-zA-Z]+){_SUBSCRIPT}{script}", text),
        *re.findall(r"([a-zA-Z]+)\^\{? ?([a-z])(?: ?[-+] ?\d)? ?\}?_", text),
    ]
    numbered = re.findall(rf"([a-zA-Z]+)(?:{_SUBSCRIPT})?\^(?:[01]|\{{[01]\}})", text)
    found += [(stem, "1") for stem in numbered]
    return frozenset(f"{stem}^{letter}" for stem, letter in found if stem != "e" and letter != "c")
