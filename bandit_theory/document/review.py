"""Reads a paper, has its claims judged, and gathers a verdict for each relation."""

import hashlib
import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from pathlib import Path

from bandit_theory.document.context import Context
from bandit_theory.document.files import Files
from bandit_theory.document.notes import Note
from bandit_theory.document.premises import Premises
from bandit_theory.document.prose import SUPPOSES
from bandit_theory.document.questions import Answer, Question
from bandit_theory.document.results import PROOFS, Line, Passage, Review
from bandit_theory.document.said import Said, glossary_of
from bandit_theory.document.source import contents
from bandit_theory.document.structure import outline
from bandit_theory.runtime.errors import InputError

Ask = Callable[[Sequence[Question]], Mapping[Question, Answer]]
_WRONG = ("refuted", "suspect")


class Paper:
    """A paper that has been read. ``relations`` are those of the files to be checked."""

    def __init__(self, files: Files, notes: Sequence[Note] = (), only: Sequence[str] = ()) -> None:
        self.files = files
        self.outline = outline(contents(files.read(files.root) or "", files))
        self._dismissed = {each.text: each for each in notes if each.kind == "dismiss"}
        self._context = Context(self.outline, notes).read()
        self.said, self._premises = self._context.said, Premises(self._context)
        everything = [each for each in self._context.said if each.is_relation]
        if not everything and not self.outline.unread:
            raise InputError(f"{files.root} has no equation or inequality; give the root file")
        known = sorted({each.passage.file for each in everything})
        wanted = {x for name in only for x in self._named(name, known)} if only else set(known)
        self.relations = [each for each in everything if each.passage.file in wanted]
        self._ids = {id_of(each) for each in everything}
        self._answers: dict[Said, Answer] = {}
        self._used: dict[Said, list[Said]] = {}
        self._supposed: dict[object, list[str]] = defaultdict(list)
        for each in self.outline.sentences:
            if (statement := each.block.within("statement")) and SUPPOSES.search(each.words):
                self._supposed[statement].append(each.words)

    def _named(self, name: str, known: list[str]) -> list[str]:
        """Return the file with this path, from here or from the root, or whose path ends so."""
        root, path = self.files.folder / self.files.base, posixpath.normpath(Path(name).as_posix())
        ends = (path, f"{path}.tex")
        found = [x for x in known if x in ends or (root / x).resolve() == Path(name).resolve()]
        found = found or [x for x in known if x.endswith(tuple(f"/{end}" for end in ends))]
        if len(found) != 1:
            listed = ", ".join((found or known)[:12])
            count = "several files" if found else "no file with a relation"
            raise InputError(f"--only {name} fits {count} of the paper; give one of {listed}")
        return found

    def review(self, ask: Ask, seen: Collection[str] = ()) -> Review:
        """Return the verdicts. A line that used a wrong one is judged again without it.

        The lines that were ``seen`` before a save wait until the edited ones are judged.
        """
        wrong: set[Said] = set()
        claims = [each for each in self.relations if each.mood.is_claim and each.is_read]
        waiting = [each for each in claims if each.text not in seen] or claims
        while waiting:
            asked = {each: self._premises.question(each, wrong) for each in waiting}
            answers = ask([question for question, _ in asked.values()])
            for claim, (question, sources) in asked.items():
                self._answers[claim] = answer = answers[question]
                self._used[claim] = [sources[each] for each in answer.used]
            new = {
                claim
                for claim in waiting
                if self._answers[claim].verdict in _WRONG and id_of(claim) not in self._dismissed
            } - wrong
            wrong |= new
            waiting = [
                claim
                for claim in self._answers
                if claim not in wrong
                and any(
                    new.intersection(x.parts or [x]) for x in self._premises.chosen[claim].values()
                )
            ]
            waiting += [each for each in claims if each not in self._answers]
        # A definition cannot be false, but it can have an argmin for a min.
        defined = {
            x: Question(x.text, glossary_of([x], x.names), is_definition=True)
            for x in self.relations
            if not x.mood.is_claim and x.is_read and re.search(r"[-+] \{?argm", x.text)
        }
        answers = ask([*defined.values()])
        for said in (x for x in defined if answers[defined[x]].verdict == "suspect"):
            if id_of(said) not in self._dismissed:
                self._answers[said], self._used[said] = answers[defined[said]], []
        crashes = sum(each.is_crash for each in self._answers.values())
        return Review(tuple(map(self._line, self.relations)), tuple(self._warnings()), crashes)

    def _lines_under(self, claim: Said) -> Iterator[Said]:
        for each in self._used.get(claim, ()):
            yield from (each.parts or [each]) if each.mood.is_claim else ()

    def _open_premises(self, claim: Said) -> tuple[Passage, ...]:
        """Return the lines under a claim, at any depth, that are not proved outright."""
        found, waiting = dict[Said, None](), [claim]
        while waiting:
            new = [each for each in self._lines_under(waiting.pop()) if each not in found]
            found |= dict.fromkeys(new)
            waiting += [each for each in new if self._verdict(each) in PROOFS]
        return tuple(each.passage for each in found if self._verdict(each) != "proved")

    def _verdict(self, claim: Said) -> str:
        return self._answers[claim].verdict if claim in self._answers else ""

    def _line(self, said: Said) -> Line:
        place = said.passage
        start = (id_of(said), place.file, place.line, not said.is_inline)
        if not said.mood.is_claim and said not in self._answers:
            unread = f", but it was not read: {said.skipped}" if said.skipped else ""
            role = "It is a definition" if said.defines else "The text assumes it"
            return Line(*start, "given", place.text, f"{role}{unread}.", said.text)
        if said not in self._answers:
            return Line(*start, "skipped", place.text, said.skipped)
        answer = self._answers[said]
        if answer.verdict == "suspect" and (note := self._dismissed.get(id_of(said))):
            why = f"The suspicion is dismissed at {note.file}:{note.line}. {note.detail}".strip()
            return Line(*start, "undecided", place.text, why, answer.read_as)
        return Line(
            *start,
            answer.verdict,
            place.text,
            answer.summary,
            answer.read_as,
            tuple(dict.fromkeys(each.passage for each in self._used[said])),
            answer.conditions,
            self._open_premises(said) if answer.verdict in PROOFS else (),
            answer.witness,
            answer.repair,
            (*said.notes, *answer.notes, *self._unchecked(said)),
            answer.proof,
        )

    def _unchecked(self, claim: Said) -> Iterator[str]:
        """Yield each hypothesis in words of a lemma that a line uses."""
        for used in self._lines_under(claim):
            for words in self._supposed.get(used.sentence.block.within("statement"), ()):
                yield f"{used.passage} has a hypothesis that was not checked: {words.strip()}"

    def _warnings(self) -> Iterator[Passage]:
        for name in self.files.refused:
            yield Passage(f"{name} was not read: it is outside the archive", self.files.root, 1)
        yield from dict.fromkeys(Passage(x.fault, x.file, x.line) for x in self.outline.unread)
        yield from self._context.warnings
        for note in self._dismissed.values():
            if note.text not in self._ids:
                yield Passage(f"no relation has the id {note.text!r} now", note.file, note.line)


def id_of(said: Said) -> str:
    """Return a name for a relation that no edit elsewhere, and no change of spacing, alters."""
    return hashlib.sha256("".join(said.passage.text.split()).encode()).hexdigest()[:8]
