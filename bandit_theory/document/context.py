"""Walks through a paper, and finds the hypotheses in force at each relation.

A hypothesis that leaks proves false lines. So each ends as early as it may have been meant to, and
from then on only a counterexample has to meet it.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field, replace
from itertools import pairwise

from bandit_theory.document import plain, prose
from bandit_theory.document.braces import Braces
from bandit_theory.document.formulas import entry_facts, said_in, stated
from bandit_theory.document.habits import habits, spellings
from bandit_theory.document.notes import Note
from bandit_theory.document.prose import Mention, Mood
from bandit_theory.document.results import Passage
from bandit_theory.document.said import Said
from bandit_theory.document.structure import Block, Outline, Sentence
from bandit_theory.formula.latex.source import Comment, written
from bandit_theory.runtime.errors import InputError

_CONDITIONS = (Mood.FOR, Mood.IF)
_SUPPOSITIONS = (Mood.SUPPOSE, Mood.IF, Mood.SOLVE)
_MOST_HELD = 60
"""How many of a block's latest hypotheses are looked at."""
_LATEST = 12
"""How far back the display may be that a leading sign carries on."""
_COMMENT = re.compile(r"(?i)(given|assume|integers?)\s*:\s*(.+)|(reset|skip)")


@dataclass
class Context:
    """All that a paper says, in order, with each claim under its hypotheses."""

    outline: Outline
    notes: Sequence[Note] = ()
    said: list[Said] = field(default_factory=list)
    warnings: list[Passage] = field(default_factory=list)
    _held: dict[Block, list[Said]] = field(default_factory=lambda: defaultdict(list))
    _ended: dict[Block, list[Said]] = field(default_factory=lambda: defaultdict(list))
    _shared: dict[Block, list[Said]] = field(default_factory=dict)
    """For a statement, the hypotheses of all its claims, which its proof may use."""
    _notation: dict[tuple[str, str], Said] = field(default_factory=dict)
    """The latest definition and kind of each name, which outlive their section."""
    _ranges: dict[str, Said] = field(default_factory=dict)
    _spelt: str = ""
    _steps: dict[frozenset[str], Said] = field(default_factory=dict)
    """The first step of an algorithm that sets each name."""
    _habits: dict[str, Said] = field(default_factory=dict)
    _braces: dict[Block, Braces] = field(default_factory=lambda: defaultdict(Braces))
    _has_own_log: bool = False
    _seen: set[str] = field(default_factory=set)
    _noted: list[tuple[Note, list[Said]]] = field(default_factory=list)

    def read(self) -> "Context":
        last, spelt = None, spellings(self.outline.sentences)
        self._habits = {file: habits(x, self.outline.sentences[0]) for file, x in spelt.items()}
        self._spelt = " ; ".join(spelt.values())
        for sentence in self.outline.sentences:
            if not self._noted:
                given = (each for each in self.notes if each.kind == "given")
                self._noted = [(each, _noted(each, sentence)) for each in given]
            self._end_suppositions(sentence, last)
            self._sentence(sentence)
            last = sentence
        files = {each.passage.file for each in self.said}
        self.warnings += [
            Passage(f"the paper has no label or file {note.detail!r}", note.file, note.line)
            for note, _ in self._noted
            if note.detail not in ("", *self.outline.labels, *files)
        ]
        return self

    def _end_suppositions(self, sentence: Sentence, last: Sentence | None) -> None:
        if last is None:
            return
        turns = bool(prose.TURNS.search(sentence.words) or prose.ABSURD.search(last.words))
        goes_on = re.match(r"(?i)then\b|in (this|that) case", sentence.words) or any(
            each.lead for each in sentence.block.path
        )
        is_new = sentence.paragraph != last.paragraph and not goes_on
        for block in last.block.path:
            self._end(
                block,
                lambda x: (
                    (x.lasts == "sentence" and not goes_on)
                    or (x.lasts == "paragraph" and is_new)
                    or (turns and x.mood in _SUPPOSITIONS and x.sentence.block.within("proof"))
                    or (turns and x.lasts in ("sentence", "paragraph"))
                ),
            )

    def _end(self, block: Block, test: Callable[[Said], object]) -> None:
        held = self._held[block]
        if ended := [each for each in held[-_MOST_HELD:] if test(each)]:
            self._ended[block] += ended
            held[-_MOST_HELD:] = [each for each in held[-_MOST_HELD:] if each not in ended]

    def _in_force(self, block: Block) -> list[Said]:
        """Return the hypotheses of a block and of those around it, the outermost first."""
        found: list[Said] = []
        for each in reversed(block.path):
            if each.kind in ("statement", "proof") and not (each.parent or each).within("proof"):
                # A value that the text tries out is not the one that a lemma is about.
                found = [x for x in found if not x.is_choice]
            if each.proves and each.proves not in block.path:
                held = self._held[each.proves]
                # A name that the statement defines once keeps its meaning in the proof.
                defined = Counter(x.subjects for x in held if x.defines)
                shared = self._shared.get(each.proves, held)
                once = [x for x in held if x.defines and defined[x.subjects] == 1]
                found += dict.fromkeys([*shared, *(x for x in once if x.mood is not Mood.WHERE)])
            found += self._held[each][-_MOST_HELD:]
        return found

    def _sentence(self, sentence: Sentence) -> None:
        block = sentence.block
        is_skipped = self._obey_comments(sentence)
        self._has_own_log |= _redefines_log(sentence)
        if not sentence.formulas:
            return
        listed = block.within("list")
        mood = prose.last_mood(listed.lead if listed else None)
        if block.within("assumption", "algorithm"):
            mood = Mood.SUPPOSE
        standing = [self._habits[sentence.formulas[0].file], *self._in_force(block)]
        found: list[Said] = []
        for mention in prose.mentions(sentence, mood):
            known = [*self._notation.values(), *_unhidden([*standing, *found])]
            found += self._said_in(mention, sentence, known, [*self.said[-_LATEST:], *found])
        for position, claim in enumerate(found):
            if claim.mood.is_claim:
                own = [*_applying(found, position), *claim.own, *self._answers(claim)]
                self._place(claim, standing, own)
                if self._has_own_log and re.search(r"\blog\b(?!_)", claim.text):
                    claim.skipped = "the text gives log another meaning than the natural logarithm"
                if is_skipped and claim.formula and not claim.formula.is_inline:
                    claim.skipped = "a '% skip' comment asks for that"
        for position, each in enumerate(found):
            if not each.mood.is_claim and each.lasts != "mention":
                self._hold(each, found, position)
        self.said += found

    def _said_in(
        self, mention: Mention, sentence: Sentence, known: list[Said], earlier: list[Said]
    ) -> list[Said]:
        """Return what a formula states, and the definitions under its braces."""
        formula, block = mention.formula, sentence.block
        braces = self._braces[block.within("proof", "section", "paper") or block]
        rows = [x for x in earlier if x.is_relation and not x.is_inline]
        above = rows[-1] if rows and rows[-1].sentence.block is block else None
        expanded = replace(mention, formula=braces.expanded(formula))
        found = said_in(expanded, sentence, known, self._seen, above)
        found += [x for each in found for x in entry_facts(each, known, self._spelt)]
        for each in braces.definitions(formula, self._seen):
            defined = Mention(each, Mood.DEFINE, is_trailing=True)
            found += [
                replace(x, is_relation=False) for x in said_in(defined, sentence, known, set())
            ]
        for said in found:
            said.formula = formula
            self._seen |= said.names
        return found

    def _answers(self, claim: Said) -> list[Said]:
        """Return what the notes, and the comments in its display, say for a claim."""
        comments = claim.formula.comments if claim.formula else ()
        inside = [x for each in comments for x in self._commented(each, claim.sentence)]
        blocks = claim.sentence.block.path
        blocks += [each.proves for each in blocks if each.proves]
        return inside + [
            each
            for note, said in self._noted
            if note.detail in ("", claim.passage.file)
            or self.outline.labels.get(note.detail) in blocks
            for each in said
        ]

    def _commented(self, comment: Comment, sentence: Sentence) -> list[Said]:
        directive = _COMMENT.fullmatch(comment.text)
        if not directive or not directive[2]:
            return []
        text = directive[2].rstrip(".") + " integer" * directive[1].lower().startswith("int")
        try:
            return stated(text, comment.file, comment.line, sentence, comment.macros)
        except InputError as error:
            warning = Passage(f"this comment is not used: {error}", comment.file, comment.line)
            self.warnings += [warning] * (warning not in self.warnings)
            return []

    def _obey_comments(self, sentence: Sentence) -> bool:
        """Hold what the comments state, and return whether one asks to skip the next display."""
        for comment in sentence.comments:
            self._obey(comment, sentence)
        inside = (x for each in sentence.formulas for x in each.comments)
        return any(each.text.lower() == "skip" for each in (*sentence.comments, *inside))

    def _obey(self, comment: Comment, sentence: Sentence) -> None:
        word, blocks = comment.text.lower(), sentence.block.path
        for block in blocks if word == "reset" else ():
            self._end(block, lambda each: each.is_answer)
        home = blocks[-1 if word.startswith("assume") else 0]
        for said in self._commented(comment, sentence):
            earlier = (x for x in self._held[home] if x.is_answer and x.sentence is not sentence)
            self._end(home, [x for x in earlier if x.subjects & said.subjects].__contains__)
            self._held[home].append(said)

    def _place(self, claim: Said, standing: list[Said], own: list[Said]) -> None:
        block, parts = claim.sentence.block, claim.sentence.parts
        after = next((str(y) for x, y in pairwise(parts) if x is claim.formula), "")
        if word := prose.EQUIVALENCE.search(after):
            claim.doubt, claim.is_qualified = f"the words '{word[0]}' follow it", True
        rivals = [x for x in standing if any(_is_rival(x, each) for each in own)]
        local = [each for each in dict.fromkeys([*standing, *own]) if each not in rivals]
        near = {*local}
        earlier = (x for x in self._notation.values() if x not in near and _reaches(x, claim))
        everything = [*earlier, *local]
        claim.under = _unhidden(everything)
        blocks = [*block.path, *(each.proves for each in block.path if each.proves)]
        ended = [x for each in blocks for x in self._ended[each][-10:]]
        # A value that an earlier paragraph tried would leave no counterexample.
        paragraph = claim.sentence.paragraph
        ended = [x for x in ended if " == " not in x.text or x.sentence.paragraph == paragraph]
        ended += [x for each in block.path if each.proves for x in self._held[each.proves]]
        elsewhere = [self._ranges[name] for name in sorted(claim.names) if name in self._ranges]
        held = {*claim.under}
        if block.within("proof") and not prose.SUMS_UP.search(claim.sentence.words):
            last = self.said[-1].sentence if self.said else claim.sentence
            cases = (x for x in self._ended[block][-10:] if x.sentence is last and x.text)
            is_near = last.paragraph == paragraph and last.words.startswith("If")
            claim.cases = [x for x in cases if is_near and x.mood is Mood.IF and not x.is_trailing]
        claim.perhaps = [x for x in (*elsewhere, *ended, *local, *claim.reasons) if x not in held]
        if (statement := block.within("statement")) and not block.within("proof"):
            shared = self._shared.get(statement, claim.under)
            texts = {each.text for each in claim.under}
            self._shared[statement] = [
                each
                for each in shared
                if each.text in texts and statement in each.sentence.block.path
            ]

    def _hold(self, said: Said, found: list[Said], position: int) -> None:
        """Keep a hypothesis for as long as it lasts."""
        block, words = said.sentence.block, said.sentence.words
        if said.is_range:
            self._ranges.update(dict.fromkeys(said.subjects, said))
        if said.mood not in _CONDITIONS:
            # In "let a_i > 0 for all i", the condition belongs to the hypothesis.
            conditions = [x for x in _applying(found, position) if x.mood in _CONDITIONS]
            said.restrict([*conditions, *said.own])
            # A definition by cases in words, or one of two, is not one for all values.
            following = [x for x in found[position + 1 :] if x.text][:1]
            is_twice = any(x.defines and x.subjects == said.subjects for x in following)
            if is_twice or (prose.RESTRICTS.search(words) and not said.conditions):
                said.general = frozenset()
        elif said.is_trailing or not said.text or _only_restricts(found, position):
            self._ended[block].append(said)
            return
        is_inside = block.within("statement", "proof")
        while block.parent and block.kind in ("item", "list"):
            listed = block.within("list")
            if is_inside and not (listed and prose.last_mood(listed.lead) is Mood.SUPPOSE):
                break
            block = block.parent
        has_rival = any(_is_rival(each, said) for each in self._held[block][-_MOST_HELD:])
        self._end(block, lambda each: _is_rival(each, said))
        is_wide = prose.THROUGHOUT.search(words) or block.kind == "assumption"
        if said.mood in _CONDITIONS and not is_wide:
            is_case = said.mood is Mood.IF or has_rival or not said.is_range
            said.lasts = "sentence" if is_case else "" if is_inside else "paragraph"
        elif not (is_inside or is_wide) and (said.mood in _SUPPOSITIONS or said.is_example):
            said.lasts = "paragraph"
        if said.mood is Mood.SUPPOSE and words.startswith("If"):
            said.lasts = "sentence"
        if is_wide and not is_inside and said.mood not in _CONDITIONS:
            is_local = re.search(r"(?i)(sub)?section", words) and block.kind == "section"
            block = block if is_local else _chapter(block)
        if block.kind == "definition" and said.defines and block.parent:
            self._held[block.parent].append(said)
        self._held[block].append(said)
        is_step = not said.kind and re.search(r"=|\\(gets|leftarrow|coloneqq)", said.passage.text)
        if is_step and said.mood not in _CONDITIONS and (algorithm := block.within("algorithm")):
            self._hold_step(said, algorithm)
        if not block.within("statement", "proof", "aside", "algorithm", "figure"):
            for name in said.subjects if said.is_notation or said.is_instance else ():
                self._notation.pop((name, said.kind), None)
                self._notation |= {(name, said.kind): said} if said.is_notation else {}

    def _hold_step(self, said: Said, algorithm: Block) -> None:
        """Keep a step that sets a name for each round, if no other step sets it too."""
        outer = next(x for x in algorithm.path[::-1] if x.kind == "algorithm").parent or algorithm
        first = self._steps.setdefault(said.subjects, said)
        is_own = first.sentence.block.within("algorithm") is algorithm
        if first is not said and first.text != said.text:
            self._notation = {k: x for k, x in self._notation.items() if x is not first}
            self._end(outer, lambda each: each is first)
        is_sure = not said.sentence.block.within("case") and (first is said or not is_own)
        if (
            is_sure
            and said.defines
            and all(re.search(r"\b[tn]\b", x) for x in plain.sides(said.text)[::2])
        ):
            self._held[outer].append(said)
            self._notation |= {(name, ""): said for name in said.subjects if first is said}


def _redefines_log(sentence: Sentence) -> bool:
    formulas = [written(each.tokens[1:]).strip() for each in sentence.formulas]
    if prose.OTHER_BASE.search(sentence.words):
        return "log" in " ".join([sentence.words, *formulas])
    is_named = bool(formulas) and re.fullmatch(r"\\log ?\(?\w\)?", formulas[0])
    return bool(is_named and re.search(r"(?i)\b(write|define) +\$ +(for|as|to)\b", sentence.words))


def _chapter(block: Block) -> Block:
    return next(each for each in block.path if each.kind == "paper" or each.level == 2)


def _reaches(notation: Said, claim: Said) -> bool:
    """In another chapter, a letter keeps its definition only if it is written in the same way."""
    is_near = _chapter(notation.sentence.block) is _chapter(claim.sentence.block)
    is_same = plain.sides(notation.text)[0] in claim.text
    return (
        is_near or notation.is_bare or (is_same and not notation.sentence.block.within("algorithm"))
    )


def _noted(note: Note, sentence: Sentence) -> list[Said]:
    try:
        return stated(note.text, note.file, note.line, sentence, {})
    except InputError as error:
        raise InputError(f"{note.file}:{note.line}: the fact cannot be read: {error}") from None


def _applying(found: list[Said], position: int) -> list[Said]:
    """Return what a sentence assumes at one of its formulas."""
    leading: list[Said] = []
    for place, each in enumerate(found[:position]):
        if each.mood.is_claim or (each.is_trailing and each.mood in _CONDITIONS):
            continue
        if each.mood in _CONDITIONS and place and found[place - 1].mood.is_claim:
            # In "if a then b, and if c then d", the second condition replaces the first.
            leading = [x for x in leading if x.mood is not each.mood]
        leading.append(each)
    trailing, is_past = list[Said](), False
    for each in found[position + 1 :]:
        is_own = each.is_trailing or not found[position].mood.is_claim
        if each.mood.is_claim:
            is_past |= bool(trailing) or each.mood is Mood.REASON
        elif not is_own:
            is_past = True
        elif each.mood not in _CONDITIONS or not is_past:
            trailing.append(each)
    return leading + trailing


def _only_restricts(found: list[Said], position: int) -> bool:
    """Return whether a condition serves a definition or a supposition, and no claim."""
    moods = {each.mood for each in found[position + 1 :]}
    is_served = bool(moods & {Mood.SUPPOSE, Mood.DEFINE, Mood.LET})
    return is_served and not any(each.mood.is_claim for each in found)


def _is_rival(earlier: Said, later: Said) -> bool:
    """Return whether two hypotheses may be two cases of one argument."""
    kinds = (*_SUPPOSITIONS, Mood.FOR)
    if earlier.sentence is later.sentence or earlier.is_answer or later.is_answer:
        return False
    if earlier.mood not in kinds or later.mood not in kinds or earlier.text == later.text:
        return False
    is_stated = earlier.sentence.block.within("statement", "assumption")
    if is_stated and is_stated not in later.sentence.block.path:
        return False
    return bool((earlier.subjects or earlier.names) & (later.subjects or later.names))


def _unhidden(hypotheses: Iterable[Said]) -> list[Said]:
    """Return the hypotheses but for those on a name that has since been chosen anew."""
    chosen: dict[str, Sentence] = {}
    kept = []
    for each in reversed([*hypotheses]):
        about = each.subjects or each.names
        if each.is_answer or all(chosen.get(x, each.sentence) is each.sentence for x in about):
            kept.append(each)
            if each.is_new:
                chosen.update(dict.fromkeys(each.subjects, each.sentence))
    return kept[::-1]
