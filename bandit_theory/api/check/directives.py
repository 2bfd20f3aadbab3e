"""The lines and comments that state hypotheses, and a plain-text file of steps."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from bandit_theory.api.check.results import WrittenStep
from bandit_theory.formula.keywords import INLINE
from bandit_theory.runtime.errors import InputError

KEYWORDS = ("given", "assume", "integer", "integers", "hint", "arms", "reset", "skip")
_LETS = ("let", "suppose", "assuming")
_UNCLEAR = "givens|hypothes[ie]s|assumptions?|assumes"
DIRECTIVE = re.compile(
    rf"({'|'.join(KEYWORDS + _LETS)}|(?:{_UNCLEAR})(?=\s*:))"
    r"(?:\s*(:)\s*|\s+|$)(.*)",
    re.I,
)
_RELATION = re.compile(r"[<>=≤≥≠⩽⩾]|!=|\\(?:[lg]eq?|neq?)\b")
_MARKER = re.compile(r"(?:[*•·]|[0-9]+[.)]|[a-z]\)|\((?:[0-9]+|[ivx]{2,4}|i)\))\s+(?![*/^<>=≤≥≠])")
_MAY_BE_MARKER = re.compile(rf"[-–]\s|\([a-zA-Z]\)\s+[^\s*/^<>=≤≥≠]|{_MARKER.pattern}[-+−]\s")
_LABEL = re.compile(r"([\w.()/-]{1,60})\s*:(?!=)\s*(.+)")
_LONGEST_LATEX = 20_000


@dataclass(frozen=True)
class _Line:
    text: str
    place: str
    fault: str = ""
    subject: str = ""
    """The variable that a ``let`` introduces."""


@dataclass
class Context:
    """The directives in force."""

    assumed: list[_Line] = field(default_factory=list)
    given: list[_Line] = field(default_factory=list)
    hints: list[_Line] = field(default_factory=list)
    arms: str = "K"
    used: bool = False
    """Whether a step has used the current block of ``given`` lines."""
    skip: bool = False

    def obey(self, word: str, text: str, place: str, macros: Any = None) -> None:
        word = word.lower()
        if word.startswith("integer"):
            names = (f"{each} integer" for each in re.sub(r",|\band\b|\$", " ", text).split())
            word, text = "assume", ", ".join(names).replace("\\", "")
        try:
            line = _Line(plain(text, macros, self.arms), place)
        except InputError as error:
            line = _Line(text, place, f"the hypothesis at {place} cannot be read: {error}")
        if re.fullmatch(_UNCLEAR, word):
            readings = f"'{word}:' at {place} may be a label or state a hypothesis"
            word, line = "assume", replace(line, fault=f"two readings: {readings}; write 'assume'")
        if word in _LETS:
            word, line = "assume", self._introduced(line)
        if word == "given":
            self.given, self.used = [*([] if self.used else self.given), line], False
        elif word == "assume":
            self.assumed = [*self.assumed, line]
        elif word == "hint":
            self.hints = [*self.hints, line]
        elif word == "arms":
            self.arms = line.text
        elif word == "skip":
            self.skip = True
        else:
            self.assumed, self.given = [], []

    def _introduced(self, line: _Line) -> _Line:
        subject = "".join(re.findall(r"[^\W\d]\w*", line.text)[:1])
        if any(each.subject == subject for each in self.assumed):
            readings = f"{line.place} may replace what was said of {subject}, or add to it"
            return replace(line, fault=f"two readings: {readings}; write 'given' or 'assume'")
        return replace(line, subject=subject)

    def step(self, step: WrittenStep) -> WrittenStep:
        """Return a step under these directives. Hints serve one step only."""
        hints, self.hints, self.used = self.hints, [], True
        lines = (*self.assumed, *self.given)
        return replace(
            step,
            standing=tuple(each.text for each in lines),
            origins=tuple(each.place for each in lines),
            hints=tuple(each.text for each in hints),
            fault=next((each.fault for each in (*lines, *hints) if each.fault), ""),
        )


def text_steps(text: str, name: str) -> list[WrittenStep]:
    """Return a step for each line, but for those that carry on the line above."""
    steps: list[WrittenStep] = []
    context, after_step = Context(), False
    for number, raw in enumerate(text.split("\n"), start=1):
        line, place = raw.partition("#")[0].replace("\u200b", "").strip(), f"{name}:{number}"
        if not line:
            continue
        doubtful = _MAY_BE_MARKER.match(line)
        if not doubtful and (marker := _MARKER.match(line)) and _RELATION.search(line):
            line = line[marker.end() :]
        directive = DIRECTIVE.fullmatch(line.removeprefix("- "))
        word = directive[1].lower() if directive else ""
        if directive and word not in ("arms", "skip") and not (word == "reset" and directive[3]):
            context.obey(word, directive[3], place)
            after_step = False
        elif after_step and (claim := _carried_on(steps[-1].claim, line)):
            steps[-1] = replace(steps[-1], claim=claim)
        elif steps and _RELATION.match(line):
            # The hypotheses have changed, so the chain goes on as a step of its own.
            last = _RELATION.split(INLINE.split(steps[-1].claim)[0])[-1].lstrip("=")
            steps.append(context.step(WrittenStep(f"{last} {line}", id=place, place=place)))
            after_step = True
        else:
            labelled = _LABEL.fullmatch(line)
            label, claim = labelled.groups() if labelled else (place, line)
            step = context.step(WrittenStep(claim, id=label, place=place))
            if doubtful:
                readings = f"{line.split()[0]!r} may mark an item or be part of the formula"
                step = replace(step, fault=f"two readings: {readings}; delete it, or the space")
            steps.append(step)
            after_step = True
    return [respelled(each) for each in steps]


def _carried_on(claim: str, line: str) -> str:
    """Return a claim with the next line, if that is a further link, more terms or a condition."""
    if re.match(r"where\s", line):
        return f"{claim}, {line[5:]}" if INLINE.search(claim) else f"{claim} {line}"
    if _RELATION.match(line) or (line[0] in "+-−*/" and not _RELATION.search(line)):
        end = inline.start() if (inline := INLINE.search(claim)) else len(claim)
        return f"{claim[:end]} {line}{claim[end:]}"
    return ""


def plain(text: str, macros: Any = None, arms: str = "K") -> str:
    """Return a claim or a hypothesis in plain text, if it was written in LaTeX."""
    if not re.search(r"\\[a-zA-Z]|\$.+\$", text) or len(text) > _LONGEST_LATEX:
        return re.sub(r"\^\*|\^\{\*\}", "_star", re.sub(r"(?<=\^\*)(?=[^\W_])", " ", text))
    from bandit_theory.formula.latex.inline import inline_text

    try:
        return inline_text(text, macros or {}, arms)
    except InputError as fault:
        raise InputError(f"cannot read the LaTeX {text[:80]!r}: {fault}") from None


def respelled(step: WrittenStep) -> WrittenStep:
    """Return a step of a file in plain text, or with the fault of its LaTeX."""
    try:
        claim, *given = map(plain, (step.claim, *step.given))
        return replace(step, claim=claim, given=tuple(given))
    except InputError as error:
        return replace(step, claim="", fault=str(error))
