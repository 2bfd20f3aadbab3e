"""One thing that a paper says, and what follows from a list of such things."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import groupby
from typing import Any

from bandit_theory.document import plain
from bandit_theory.document.prose import CHANCE, Mood
from bandit_theory.document.results import Passage
from bandit_theory.document.structure import Sentence
from bandit_theory.formula.glossary import Glossary
from bandit_theory.formula.latex.source import Display
from bandit_theory.formula.latex.vocabulary import SIGNS
from bandit_theory.formula.parse.grammar import GREEK

SETS = {"random": "random", "vector": "vectors", "function": "functions", "constant": "constant"}
SETS |= {"matrix": "matrices"}
SIGN = "|".join(
    re.escape(x) + r"(?![a-zA-Z])" * (x[0] == "\\") for x in sorted(SIGNS, reverse=True)
)
_LETTER = rf"({'|'.join(GREEK)}).*|.(cal|bf|hat|bar|tilde|frak)+"
_SPELLED = {"==": "=", "<=": r"\le", ">=": r"\ge", "!=": r"\ne"}


@dataclass(eq=False)
class Said:
    """One thing that the paper says: a relation, or the kind of a name."""

    passage: Passage
    sentence: Sentence
    mood: Mood
    text: str = ""
    """In plain text, if it was read."""
    names: frozenset[str] = frozenset()
    subjects: frozenset[str] = frozenset()
    """The names that it defines or gives a range."""
    formula: Display | None = None
    is_relation: bool = False
    """Whether it gets a verdict."""
    skipped: str = ""
    doubt: str = ""
    is_qualified: bool = False
    notes: tuple[str, ...] = ()

    # Of a hypothesis.
    is_new: bool = False
    is_bare: bool = False
    """Whether it only mentions its names, perhaps with their kind."""
    is_range: bool = False
    is_trailing: bool = False
    is_answer: bool = False
    """Whether it comes from a comment or a note."""
    defines: bool = False
    is_instance: bool = False
    """Whether it defines, for one example, a name that the paper also uses in general."""
    kind: str = ""
    """The set of the glossary that it puts its subjects in."""
    factors: frozenset[str] = frozenset()
    """Stems after which a bracket is a factor, unless they are called functions."""
    labels: frozenset[str] = frozenset()
    """Stems with a superscript that is no power, as ``p^t``."""
    general: frozenset[str] = frozenset()
    conditions: tuple[str, ...] = ()
    lasts: str = ""
    """``sentence``, ``paragraph``, or else to the end of its block."""

    # Of a claim.
    own: list["Said"] = field(default_factory=list)
    """The conditions in its own display."""
    reasons: list["Said"] = field(default_factory=list)
    """What its display remarks, as in "since x > 0"."""
    under: list["Said"] = field(default_factory=list)
    perhaps: list["Said"] = field(default_factory=list)
    cases: list["Said"] = field(default_factory=list)
    """The conditions of the sentence before, under which it may still be meant."""
    chain: object = None
    parts: tuple["Said", ...] = ()
    """The links of a chain, if this joins its two ends."""

    @property
    def is_inline(self) -> bool:
        return not self.formula or self.formula.is_inline

    @property
    def is_read(self) -> bool:
        return bool(self.text) and not self.skipped

    @property
    def is_case(self) -> bool:
        """Whether it is supposed for a part of an argument, which may be at some outcomes only."""
        is_supposed = self.mood in (Mood.IF, Mood.SUPPOSE) and self.sentence.block.within("proof")
        return not self.defines and bool(is_supposed or CHANCE.search(self.sentence.words))

    @property
    def is_choice(self) -> bool:
        """Whether it gives a single letter a value, as "take η = 1/T" does."""
        is_letter = not self.general and all(name.isalpha() for name in self.subjects)
        return self.defines and is_letter and (self.mood is not Mood.DEFINE or self.is_example)

    @property
    def is_example(self) -> bool:
        return self.defines and bool(self.text) and not plain.free_names(plain.sides(self.text)[2])

    @property
    def is_notation(self) -> bool:
        """Whether it holds in later sections too. A single letter is soon used again."""
        is_particular = self.general or any(map(_is_particular, self.subjects))
        is_defined = self.defines and self.mood is not Mood.WHERE
        is_defined &= not (self.is_example or self.is_instance)
        is_set = self.kind == "entries" and self.mood in (Mood.WHERE, Mood.LET)
        return self.kind in ("labelled", "vectors", "matrices") or bool(
            (is_defined and is_particular) or (is_set and all(map(_is_particular, self.subjects)))
        )

    def restrict(self, conditions: Sequence["Said"]) -> None:
        """Make a hypothesis hold under the conditions that its sentence gives it."""
        bearing = [
            x for x in conditions if x.mood is Mood.IF or (x.subjects or x.names) & self.names
        ]
        # In "it is clear for x = 0, so assume x > 0", the first case is over.
        bearing = [x for x in bearing if not (" == " in x.text and x.subjects & self.subjects)]
        if any(not each.text and not each.is_bare for each in bearing):
            self.text, self.skipped = "", self.skipped or "a condition of it was not read"
        self.conditions = tuple(each.text for each in bearing if each.text)
        chosen = {name for each in bearing if each.mood is Mood.FOR for name in each.subjects}
        # "For t >= 1, let x = 2t" defines x for one t.
        shown = plain.free_names(plain.sides(self.text)[0]) if self.defines else chosen
        self.general |= chosen & shown - self.subjects


def _is_particular(name: str) -> bool:
    return "_" in name or (len(name) > 3 and not re.fullmatch(_LETTER, name))


def glossary_of(known: Iterable[Said], names: frozenset[str]) -> Glossary:
    """Return what the hypotheses in force say of some names."""
    stems = set(map(plain.stem, names))
    sets: dict[str, set[str]] = {each: set() for each in (*SETS.values(), "labelled", "numbers")}
    own, labels = set(), set()
    for said in known:
        sets["numbers"] |= {x for x in said.factors if plain.stem(x) in stems}
        labels |= {x for x in said.labels if x.partition("^")[0] in stems}
        for name in said.subjects:
            stem = plain.stem(name)
            if said.kind == "labelled":
                sets["labelled"] |= stems & {stem + each for each in ("hat", "bar", "tilde")}
            if stem not in stems:
                continue
            if said.is_new and said.kind == "numbers" and stem == name:
                for each in sets.values():
                    each.discard(stem)
            # That N is a number says nothing of N_a(t).
            is_shared = ({stem, f"{stem}_"} - {name}) & names
            if said.kind in sets and not (said.kind == "numbers" and is_shared):
                sets[said.kind].add(stem)
            is_own = said.defines or (said.is_new and said.is_bare and stem == "pi")
            if is_own and stem == name and not said.is_answer:
                own.add(stem)
    sets["numbers"] -= sets["functions"] | sets["vectors"]
    sets["random"] -= sets["functions"] | sets["constant"]
    kinds: dict[str, Any] = {kind: frozenset(each) for kind, each in sets.items()}
    return Glossary(tolerant=True, own=frozenset(own), labels=frozenset(labels), **kinds)


def from_text(text: str, beside: Said, mood: Mood) -> Said:
    """Return a hypothesis or a remark that is at hand in plain text alone."""
    first = next(
        (x for x in plain.parts(text, r" (==|<=|>=|!=|<|>|in|for) ") if plain.free_names(x)), ""
    )
    heads = (re.match(r"[^\W\d_]+(_\{?\w+\}?|_)?", each) for each in plain.parts(first, ","))
    is_short = bool(re.fullmatch(r"[\w{}(), ]*", first)) and " " not in first.replace(", ", "")
    subjects = {
        min(plain.free_names(x[0]), key=lambda name: "_" not in name, default="")
        for x in heads
        if x
    }
    return Said(
        replace(beside.passage, text=text),
        beside.sentence,
        mood,
        text,
        plain.free_names(text),
        frozenset(subjects - {""} if is_short else ()),
        beside.formula,
        is_new=mood is Mood.FOR and is_short,
        is_range=is_short,
    )


def whole_chains(said: Sequence[Said]) -> Iterator[Said]:
    """Yield the relation between the two ends of each chain of claims."""
    for _, group in groupby((x for x in said if x.is_relation), lambda each: each.chain):
        parts = tuple(group)
        signs = {plain.sides(each.text)[1] for each in parts} - {"=="}
        claims = tuple(each for each in parts if each.mood.is_claim)
        if len(parts) < 2 or not claims or len({x[:1] for x in signs}) > 1 or signs & {"", "!="}:
            continue
        sign = min(signs, key=len, default="==")
        text = f"{plain.sides(parts[0].text)[0]} {sign} {plain.sides(parts[-1].text)[2]}"
        ends = (plain.parts(parts[k].passage.text, SIGN)[k] for k in (0, -1))
        passage = replace(parts[0].passage, text=f" {_SPELLED.get(sign, sign)} ".join(ends))
        under = [*claims[-1].under]
        names = plain.free_names(text)
        yield replace(
            claims[-1], text=text, names=names, passage=passage, parts=claims, under=under
        )
