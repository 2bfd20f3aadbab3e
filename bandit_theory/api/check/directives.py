"""The lines and comments that state hypotheses, and a plain-text file of steps."""

import re
from dataclasses import dataclass, field, replace
from typing import Any

from bandit_theory.api.check.results import WrittenStep
from bandit_theory.runtime.errors import InputError

DIRECTIVE = re.compile(
    r"(given|assume|integers?|hint|arms|reset|skip)(?:\s*(:)\s*|\s+|$)(.*)", re.I
)
_CARRIES_ON = re.compile(r"[<>=≤≥≠]|!=")
_LABEL = re.compile(r"([\w.()/-]{1,60})\s*:(?!=)\s*(.+)")
_LONGEST_LATEX = 20_000


@dataclass(frozen=True)
class _Line:
    text: str
    place: str
    fault: str = ""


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
            line = _Line(plain(text, macros), place)
        except InputError as error:
            line = _Line(text, place, f"the hypothesis at {place} cannot be read: {error}")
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
    """Return a step for each line. One that starts with a relation carries on a chain."""
    steps: list[WrittenStep] = []
    context = Context()
    for number, raw in enumerate(text.split("\n"), start=1):
        line, place = raw.partition("#")[0].replace("\u200b", "").strip(), f"{name}:{number}"
        if not line:
            continue
        if (directive := DIRECTIVE.fullmatch(line)) and directive[1] not in ("arms", "skip"):
            context.obey(directive[1], directive[3], place)
        elif steps and _CARRIES_ON.match(line):
            steps[-1] = replace(steps[-1], claim=f"{steps[-1].claim} {line}")
        else:
            labelled = _LABEL.fullmatch(line)
            label, claim = labelled.groups() if labelled else (place, line)
            steps.append(context.step(WrittenStep(claim, id=label, place=place)))
    return [_respelled(each) for each in steps]


def plain(text: str, macros: Any = None) -> str:
    """Return a claim or a hypothesis in plain text, if it was written in LaTeX."""
    if not re.search(r"\\[a-zA-Z]|\$.+\$|\^\*", text) or len(text) > _LONGEST_LATEX:
        return text
    from bandit_theory.formula.latex.inline import inline_text

    try:
        return inline_text(text, macros or {})
    except InputError as fault:
        raise InputError(f"cannot read the LaTeX {text[:80]!r}: {fault}") from None


def _respelled(step: WrittenStep) -> WrittenStep:
    try:
        return replace(step, claim=plain(step.claim))
    except InputError as error:
        return replace(step, claim="", fault=str(error))
