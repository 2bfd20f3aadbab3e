"""Turns one formula of a sentence into the claims, hypotheses and definitions that it states."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import takewhile
from typing import Any

from bandit_theory.document import plain
from bandit_theory.document.entries import of_entries
from bandit_theory.document.prose import DESCRIBES, EXAMPLE, RULE, Mention, Mood, is_range
from bandit_theory.document.results import Passage
from bandit_theory.document.said import SETS, SIGN, Said, from_text, glossary_of
from bandit_theory.document.structure import Sentence
from bandit_theory.formula.glossary import Glossary
from bandit_theory.formula.latex import NO_RELATION
from bandit_theory.formula.latex.links import Link, inline_text, links
from bandit_theory.formula.latex.source import Display, Macro, Token, tokenize, written
from bandit_theory.formula.latex.vocabulary import INVISIBLE, RELATIONS, SIGNS
from bandit_theory.formula.parse.grammar import plain_name
from bandit_theory.formula.parse.grammar import read as parse
from bandit_theory.formula.parse.nodes import CLAIM_NAMES
from bandit_theory.runtime.errors import InputError

_LIST = re.compile(
    r"^(?P<head>.+?)_(?:\{(?=[01]\}))?(?P<first>[01])(?:(?<=\{.)\})?(?P<end>[^,]*?) ?,"
    r"(?: ?(?P=head)_\{?\d\}?(?P=end) ?,)? ?\\[lc]?dots ?, ?"
    r"(?P=head)_(?P<last>\{[\w-]+\}|\w)(?P=end)"
)
_SEQUENCE = re.compile(r"(?:\\left)?(?:\\\{|\()([^,=]+?)(?:\\right)?(?:\\\}|\))_")
_STACKED = r"\\(mathrel|stackrel|overset|ensurestackMath)\b"
_GETS = r"\\(leftarrow|gets)\b"
_GENERIC = ("f", "f_", "ell_", "l_", "phi", "varphi")
"""The usual names of any loss and any regulariser."""
_MATRIX = re.compile(r"\\in ?\{?\\mathbb ?\{?R\}*\^\{.*\\times|\\succ")
_PROBLEM = re.compile(
    r"(?i)subject\W*to|^[^=<>]*(maximi[sz]e|minimi[sz]e|(max|min)[^=<>]*s\. ?t\.)"
)
_OF_ENTRIES: Any = {"is_relation": False, "is_new": False, "is_range": False, "kind": "entries"}
_OF_A_NUMBER = {"integer": r"\in \mathbb{Z}", "in R": r"\in \mathbb{R}", "!= 0": r"\ne 0"}


def said_in(
    mention: Mention,
    sentence: Sentence,
    known: list[Said],
    seen: set[str],
    above: Said | None = None,
) -> list[Said]:
    """Return what a formula states.

    ``seen`` has the names of all earlier formulas, and ``above`` is the last displayed relation.
    """
    formula = _with_updates(mention.formula)
    latex = written(formula.tokens[1:]).strip(" ,.;")
    names = plain.free_names(plain.spelling(latex))
    place = Passage(latex, formula.file, formula.line)
    base = Said(place, sentence, mention.mood, "", names, formula=formula)
    base.is_trailing = mention.is_trailing
    if formula.fault:
        return [replace(base, mood=Mood.CLAIM, is_relation=True, skipped=formula.fault)]
    found = list(_kinds(mention, base)) if formula.is_inline else []
    if formula.is_inline and not any(each.text in SIGNS for each in formula.tokens):
        return found or [replace(base, mood=Mood.WHERE, is_bare=True, lasts="mention")]
    head, *values = plain.parts(latex, rf"&?:?(?:{SIGN}|{_STACKED})")
    is_equation = values and re.search(r"=|\\(coloneqq|triangleq|doteq|defeq)", latex)
    defined = {name for each in known if each.defines for name in each.subjects}
    if mention.mood in (Mood.DEFINE, Mood.LET) and is_equation:
        # What is being defined has lost its usual meaning already.
        subjects = frozenset({plain.name_of(head)})
        known = [*known, *_marks(head, base), replace(base, subjects=subjects, defines=True)]
    start = _carried_on(formula, above)
    glossary = glossary_of([*known, *found], names | plain.free_names(plain.spelling(start)))
    if formula.is_inline and not mention.mood.is_claim and not is_equation:
        return found + _condition(mention, base, glossary)
    tokens = [Token(each.text, each.line - formula.line) for each in formula.tokens]
    tokens[1:1] = [Token(each.text, 0) for each in tokenize(start)]
    read = [replace(x, line=x.line + formula.line) for x in _links((*tokens,), glossary)]
    if start:
        doubt = "its left side is taken to be the end of the display above"
        read[0] = replace(read[0], doubt=doubt, is_qualified=True, notes=(doubt,))
    stated = [x for x in read if x.skipped != NO_RELATION and (x.sides or not formula.is_inline)]
    if not any(each.text in SIGNS for each in formula.tokens):
        stated = []
    if mention.mood.is_claim and not formula.is_inline:
        stated = [x for each in stated for x in _as_bounds(each)]
    before = None
    for link in stated:
        goes_on = before and link.sides and before.sides[1:] == link.sides[:1]
        said = _relation(link, base, found[-1].chain if goes_on else object())
        _assign(said, link, mention, bool(goes_on), defined, seen)
        found += [*_marks(link.sides[0], said)] if said.defines and link.sides else []
        found.append(said)
        before = link
    if _PROBLEM.search(plain.outside_brackets(re.sub("[{}]", "", latex))):
        # A constraint is neither claimed nor assumed later.
        base = replace(base, mood=Mood.SOLVE, is_bare=True, is_relation=True, lasts="mention")
        return [replace(base, passage=x.passage) for x in found if x.is_relation]
    return found


def _with_updates(formula: Display) -> Display:
    """Return ``x_{t+1} ← …`` as a definition. With no round in it, it would change a name."""
    head, *value = plain.parts(written(formula.tokens[1:]), _GETS)
    is_timed = re.search(r"[_^](\{[^{}]*\b[tn]\b|[tn])", head) and plain.name_of(head)
    if len(value) != 1 or not is_timed or _has(value[0], head):
        return formula
    tokens = [replace(x, text=re.sub(_GETS, r"\\coloneqq", x.text)) for x in formula.tokens]
    return replace(formula, tokens=tokens)


def _carried_on(formula: Display, above: Said | None) -> str:
    """Return the side that a display which starts with a sign leaves out."""
    texts = (x.text for x in formula.tokens[1:] if x.text not in INVISIBLE and x.text.strip())
    if formula.is_inline or not above or next(texts, "") not in RELATIONS:
        return ""
    return plain.parts(above.passage.text, SIGN)[-1]


@lru_cache(maxsize=1 << 12)
def _links(tokens: tuple[Token, ...], glossary: Glossary) -> list[Link]:
    """Return a formula's links, with lines counted from its start. A save changes few formulas."""
    return next(links([Display(0, [*tokens])], glossary))


def _as_bounds(link: Link) -> list[Link]:
    """Return ``x ∈ [a, b]`` as two relations."""
    value, sign, space = plain.sides(link.text)
    is_interval = sign == "in" and re.fullmatch(r"\[\0*\]", plain.outside_brackets(space))
    texts, sources = (plain.parts(x[1:-1], ",") for x in (space, "".join(link.sides[1:])))
    if not is_interval or not len(texts) == len(sources) == 2:
        return [link]
    return [
        replace(link, text=f"{value} {op} {text}", sign=latex, sides=(link.sides[0], source))
        for op, latex, text, source in zip(
            (">=", "<="), (r"\ge", r"\le"), texts, sources, strict=True
        )
    ]


def _relation(link: Link, base: Said, chain: object) -> Said:
    if re.search(r"[\w}] \^\{- 1\} \(", link.text):
        link = replace(link, text="", skipped="two readings: an inverse function, or a quotient")
    is_read = bool(link.text) and (not link.skipped or link.defines)
    latex = f" {link.sign} ".join(link.sides) if link.sides else base.passage.text
    said = replace(
        base,
        passage=replace(base.passage, text=latex, line=link.line),
        text=link.text * is_read,
        names=plain.free_names(link.text if is_read else plain.spelling(latex)),
        is_relation=base.formula is not None and (not base.is_inline or link.sign in RELATIONS),
        skipped=link.skipped * (not is_read),
        doubt=link.doubt,
        is_qualified=link.is_qualified,
        notes=link.notes,
        chain=chain,
        factors=link.numbers,
    )
    said.own = [from_text(each, said, Mood.FOR) for each in link.given]
    said.reasons = [from_text(each, said, Mood.REASON) for each in link.perhaps]
    return said


def _assign(
    said: Said, link: Link, mention: Mention, goes_on: bool, defined: set[str], seen: set[str]
) -> None:
    """Settle whether a relation is a claim, a definition or a supposition."""
    mood, block, words = mention.mood, said.sentence.block, said.sentence.words.lower()
    left, right = (plain.name_of(each) for each in link.sides or ("", ""))
    is_equation = link.defines or link.sign == "="
    name = left if not goes_on and is_equation else ""
    if link.defines and right and (goes_on or not left):
        name = right
    is_defining = mood in (Mood.LET, Mood.DEFINE, Mood.WHERE)
    is_defining |= mood is Mood.SUPPOSE and bool(block.within("algorithm"))
    is_assumed = mood in (Mood.SUPPOSE, Mood.IF, Mood.FOR)
    if name and mood in (Mood.PLAIN, Mood.CLAIM):
        is_named = mood is Mood.PLAIN and re.search(r"\b(is \$|function \$, \$)", words)
        is_free = is_named or (mood is Mood.PLAIN and not block.within("proof"))
        is_defining = name not in (defined if is_free else seen) and "'" not in link.sides[0]
        is_defining &= not block.within("statement") or bool(is_named and "function" in words)
        is_defining |= bool(block.within("definition")) or mention.is_introduced
        is_defining |= _is_explained(name, link, mention, said.sentence)
    elif mood is Mood.DEFINE and name in defined and "defin" not in words:
        is_defining = False
    is_value = link.sign == "=" and not plain.free_names(plain.spelling(link.sides[1]))
    if mood is Mood.WHERE and is_value and not mention.is_trailing:
        # "It holds with equality at x = 0" is about one case, and defines nothing.
        said.mood, mood, is_defining = Mood.IF, Mood.IF, False
    if link.defines or (name and is_defining and not _recurs(name, link)):
        said.defines = said.is_new = bool(name)
        said.mood = Mood.DEFINE if link.defines or mood.is_claim else mood
        said.subjects = frozenset({name} - {""})
        titles = " ".join(each.title for each in block.path)
        is_loss = name in _GENERIC and not (link.defines or re.search("defin|denot", words))
        said.is_instance = name in seen and bool(is_loss or EXAMPLE.search(f"{words} {titles}"))
        head, value = link.sides if name == left else link.sides[::-1]
        indices = plain.free_names(plain.spelling(head)) - said.subjects
        if all(
            re.fullmatch(r"\s*[a-zA-Z]*\s*", x)
            for x in re.split(r"[,;:(){}_^|]", plain.spelling(head))
        ):
            said.general = indices & plain.free_names(plain.spelling(value))
    elif goes_on and not is_assumed:
        said.mood = mood if mood.is_claim else Mood.CLAIM
    elif mood.is_claim:
        said.mood = Mood.SUPPOSE if block.within("definition") else mood
    elif mood in (Mood.LET, Mood.DEFINE, Mood.WHERE) and not said.is_inline:
        is_implicit = is_equation and mood is Mood.DEFINE and "defin" in words
        said.mood = Mood.SUPPOSE if is_implicit else Mood.CLAIM
    elif mood is Mood.WHERE and not is_range(mention.formula):
        said.mood = Mood.REASON
    else:
        said.subjects = frozenset({left} - {""})
        said.is_new = mention.is_new and not goes_on


def _is_explained(name: str, link: Link, mention: Mention, sentence: Sentence) -> bool:
    """Return whether running text spells out a name that it has just introduced, or a rule."""
    if mention.is_asserted or sentence.block.within("statement", "proof") or "'" in link.sides[0]:
        return False
    before = takewhile(lambda each: each.line <= mention.formula.line, sentence.formulas)
    bare = {plain.stem(plain.name_of(written(each.tokens[1:]))) for each in before}
    is_described = plain.stem(name) in bare and DESCRIBES.search(sentence.words)
    is_rule = "_" in name and RULE.search(sentence.words)
    return bool(is_described or is_rule or re.match(r"\{?\\arg", link.sides[1]))


def _recurs(name: str, link: Link) -> bool:
    """Return whether a name stands on both sides, as in ``x = x/2 + 1``."""
    is_shared = all(name in plain.free_names(plain.spelling(x)) for x in link.sides)
    return is_shared and (name.isalpha() or _has(link.sides[1], link.sides[0]))


def _has(value: str, head: str) -> bool:
    """Return whether a formula has a name with the very same indices."""
    braced = (re.sub(r"([_^])(\w+)", r"\1{\2}", plain.spelling(x)) for x in (value, head))
    value, head = (each.replace(" ", "") for each in braced)
    return head in value


def _listed(latex: str) -> list[str]:
    """Return the names that a short formula is about: the first of its sides that lists some."""
    if sequence := _SEQUENCE.match(latex):
        return [sequence[1]] * bool(plain.name_of(sequence[1]))
    for side in plain.parts(latex, rf":|\\colon|\\subset(eq)?|{SIGN}")[:2]:
        listed = [x for x in plain.parts(side, ",") if not re.fullmatch(r"\\[lc]?dots|\.+", x)]
        if listed and all(map(plain.name_of, listed)):
            return listed
        if plain.free_names(plain.spelling(side)):
            break
    return []


def _marks(latex: str, base: Said) -> Iterator[Said]:
    """Yield what the shape of a name shows: ``f(x)`` is a function, and in ``μ^k`` k is a label."""
    shape = plain.outside_brackets(text := plain.spelling(latex)).replace("\0", "")
    kinds = ["functions"] if shape.endswith("()") else ["numbers"] * base.defines
    kinds += ["labelled"] * bool(re.search(r"\^\{?\s*\(?\s*[a-zA-Z]", text))
    for kind in kinds:
        subjects = frozenset({plain.name_of(latex)} - {""})
        mood = Mood.WHERE if base.mood.is_claim else base.mood
        yield Said(
            base.passage,
            base.sentence,
            mood,
            "",
            subjects,
            subjects,
            base.formula,
            kind=kind,
            is_bare=True,
        )


def _kinds(mention: Mention, base: Said) -> Iterator[Said]:
    """Yield what the words next to a formula, and its own shape, say of its names."""
    latex, mood = base.passage.text, mention.mood
    listed = _listed(latex)
    subjects = frozenset(map(plain.name_of, listed))
    is_bare = not re.search(SIGN, latex)
    kinds = [*mention.kinds]
    kinds += ["function"] * bool(re.search(r"(:|\\colon).*\\(to|rightarrow|mapsto)\b", latex))
    kinds += ["vector"] * bool(re.search(r"\\in ?\{?\\mathbb ?\{?R\}*\^\{?[a-zA-Z]\}?$", latex))
    kinds += ["matrix"] * bool(_MATRIX.search(latex) or "positive definite" in kinds)
    kinds += ["random"] * bool(re.search(r"\\sim\b", latex))
    base = replace(
        base, mood=Mood.WHERE if mood.is_claim else mood, subjects=subjects, is_bare=True
    )
    if len(assigned := plain.parts(latex, _GETS)) == 2:
        # An update ends what was known of a name.
        yield replace(base, subjects=frozenset({plain.name_of(assigned[0])} - {""}), is_new=True)
    if not mood.is_claim:
        yield from (mark for each in listed for mark in _marks(each, base))
    if mention.is_new and is_bare and subjects and not mood.is_claim:
        # "For $f$" chooses nothing, but "for all $x$" and "let $x$ be" do.
        yield replace(base, is_new=mood is not Mood.FOR or bool(kinds) or mention.is_general)
    for kind in kinds if subjects else ():
        if kind in SETS:
            yield replace(base, kind=SETS[kind])
        elif kind == "suboptimal":
            gaps = (f"Delta_{{{x}}} > 0" for x in subjects if not mood.is_claim)
            yield from (
                replace(base, text=x, names=plain.free_names(x), is_bare=False, is_range=True)
                for x in gaps
            )
        elif not mood.is_claim and kind.replace(" ", "").isalpha() and kind not in _OF_A_NUMBER:
            yield from (
                replace(base, text=f"{plain.stem(x)} {kind}", is_bare=False) for x in subjects
            )
        elif not mood.is_claim and not {"vector", "function"} & {*kinds}:
            several = _LIST.match(latex)
            said = f"{several[0] if several else ', '.join(listed)} {_OF_A_NUMBER.get(kind, kind)}"
            stated = replace(base, passage=replace(base.passage, text=said), is_bare=False)
            yield from (
                replace(x, is_relation=False) for x in _condition(mention, stated, Glossary(True))
            )


def _condition(mention: Mention, base: Said, glossary: Glossary) -> list[Said]:
    """Return a hypothesis such as ``a, b > 0`` or ``x ∈ [0, 1]``."""
    latex = base.passage.text
    listed = _listed(latex)
    said = replace(base, subjects=frozenset(map(plain.name_of, listed)), is_new=mention.is_new)
    said.is_relation = any(sign in RELATIONS for sign in re.findall(SIGN, latex))
    said.is_range = bool(listed)
    if re.search(r"\\in ?\{?\\mathbb ?\{?R\}*\^", latex):
        # A dimension is no number of the claims.
        said.names = said.subjects
    said.kind = (
        "numbers" if listed and re.search(r"[<>]|\\[lg]e|\\in ?[\[(].*[\])]$", latex) else ""
    )
    if mention.mood is Mood.WHERE and not (listed and is_range(mention.formula)):
        said.mood = Mood.REASON
    several = _LIST.match(latex)
    index = next(each for each in "ijkl" if each not in base.names)
    try:
        rest = latex[several.end() :] if several else latex
        member = f"{several['head']}_{index}{several['end']}" if several else ""
        said.text = inline_text(member + rest, {}, glossary)
        if several:
            said.text += f" for {index} = {several['first']}..{several['last'].strip('{}')}"
    except InputError as fault:
        said.skipped = str(fault)
        # Where it lies, or how it is drawn, does not restrict a number.
        said.is_bare = bool(re.search(r"\\(to|rightarrow|mapsto|sim)\b", latex))
    return [said]


def entry_facts(said: Said, known: list[Said], spelt: str) -> Iterator[Said]:
    """Yield what ``p ∈ Δ`` or ``x ∈ [0, 1]^d`` says of entries, if the text sets that."""
    listed, *space = plain.parts(said.passage.text, r"\\in\b")
    is_setting = said.mood is Mood.PLAIN and not said.sentence.block.within("statement", "proof")
    if len(space) != 1 or not said.text or (said.mood.is_claim and not is_setting):
        return
    for vector in plain.parts(listed, ","):
        index, relations = of_entries(vector, space[0], spelt)
        names = plain.free_names(plain.spelling(" ".join(relations)))
        with suppress(InputError):
            glossary = glossary_of(known, names)
            if text := " and ".join(inline_text(each, {}, glossary) for each in relations):
                name = plain.name_of(vector)
                entry = {x for x in plain.free_names(text) if plain.stem(x) == plain.stem(name)}
                subjects, general = frozenset({name, *entry}), frozenset({index})
                mood = Mood.WHERE if is_setting else said.mood
                fact = replace(said, mood=mood, text=text, names=plain.free_names(text) - general)
                yield replace(fact, subjects=subjects, general=general, **_OF_ENTRIES)


def stated(
    text: str, file: str, line: int, sentence: Sentence, macros: dict[str, Macro]
) -> list[Said]:
    """Return the hypothesis in a comment or a note, which is in LaTeX or in plain text."""
    is_latex = re.search(r"\\[a-zA-Z]|\$.+\$", text)
    beside = Said(Passage(text, file, line), sentence, Mood.WHERE)
    read = (
        inline_text(text, macros, Glossary(tolerant=True))
        if is_latex
        else re.sub(r"[^\x00-\x7f]", _in_ascii, text)
    )
    parse(read, "statement", CLAIM_NAMES)
    return [replace(from_text(read, beside, Mood.WHERE), passage=beside.passage, is_answer=True)]


def _in_ascii(letter: re.Match[str]) -> str:
    signs = {"≤": " <= ", "≥": " >= ", "≠": " != ", "∈": " in "}
    return signs.get(letter[0]) or plain_name(letter[0])
