"""What the referee says of each relation, and of a paper. None of it needs sympy."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import asdict, dataclass, field
from typing import Any

from bandit_theory.claims.findings import ProofLine
from bandit_theory.runtime.versions import versions

FORMAT = 1
VERDICTS = ("refuted", "suspect", "proved", "conditional", "undecided", "given", "skipped")
PROOFS = ("proved", "conditional")
_MOST_SUGGESTED = 5


@dataclass(frozen=True)
class Passage:
    """Something that the paper or a note says, and where."""

    text: str
    file: str
    line: int

    def __str__(self) -> str:
        return f"{self.text} ({self.file}:{self.line})"


@dataclass(frozen=True)
class Line:
    """The verdict on one relation of a paper."""

    id: str
    """It depends on the relation's text alone, so a note can name it."""
    file: str
    line: int
    display: bool
    verdict: str
    claim: str
    """As the author wrote it, with macros expanded."""
    summary: str = ""
    read_as: str = ""
    given: tuple[Passage, ...] = ()
    """The hypotheses and earlier lines that the verdict uses."""
    conditions: tuple[str, ...] = ()
    open_premises: tuple[Passage, ...] = ()
    """The lines that it rests on, directly or not, and that are not proved."""
    witness: Mapping[str, str] | None = None
    repair: str | None = None
    notes: tuple[str, ...] = ()
    proof: tuple[ProofLine, ...] = field(default=(), repr=False)

    @property
    def needs_attention(self) -> bool:
        return self.verdict in ("refuted", "suspect")

    def to_json(self) -> dict[str, Any]:
        """Return what ``referee --json`` prints."""
        fields = {name: value for name, value in asdict(self).items() if name != "proof"}
        return {"format": FORMAT, **fields, "versions": dict(versions())}

    def text(self, folder: str = "") -> str:
        """Return a message that starts ``file:line:``, for a terminal."""
        rows = [("read as", self.read_as), *(("given", str(each)) for each in self.given)]
        rows += [("assuming", ", ".join(self.conditions)), ("why", self.summary)]
        rows += [("repair", self.repair or ""), *(("note", each) for each in self.notes)]
        rows += [("id", self.id)] * (self.verdict == "suspect")
        lines = [f"{folder}{self.file}:{self.line}: {self.verdict}: {self.claim}"]
        lines += [f"  {name + ':':<10}{value}" for name, value in rows if value]
        return "\n".join(map(_printable, lines))


@dataclass(frozen=True)
class Review:
    """The verdicts on a paper, in the order of its text. It is true unless one needs attention."""

    lines: tuple[Line, ...]
    warnings: tuple[Passage, ...] = ()
    """The files that were not read, and the notes that fit nothing."""
    crashes: int = 0

    def __iter__(self) -> Iterator[Line]:
        return iter(self.lines)

    def __bool__(self) -> bool:
        return not self.attention

    def __str__(self) -> str:
        return self.text()

    @property
    def attention(self) -> list[Line]:
        """The refuted lines, and then the suspect ones."""
        return sorted((x for x in self.lines if x.needs_attention), key=lambda x: x.verdict)

    @property
    def exit_status(self) -> int:
        is_open = any(x.verdict in ("conditional", "undecided", "skipped") for x in self.lines)
        return 1 if self.attention else 4 if self.crashes else 3 if is_open else 0

    @property
    def suggestions(self) -> list[str]:
        """The unstated facts that the most conditional lines need."""
        counts = Counter(
            each for line in self.lines for each in line.conditions if not line.witness
        )
        alone = Counter(x.conditions for x in self.lines if x.verdict == "conditional")
        return [
            f"{fact} would prove {_counted(alone[(fact,)])}"
            + f", and is one of the conditions of {count - alone[(fact,)]} more"
            * (count > alone[(fact,)])
            if alone[(fact,)]
            else f"{fact} is one of the conditions of {_counted(count)}"
            for fact, count in counts.most_common(_MOST_SUGGESTED)
        ]

    @property
    def tally(self) -> str:
        counts = Counter(each.verdict for each in self.lines)
        listed = ", ".join(f"{counts[each]} {each}" for each in VERDICTS if counts[each])
        resting = sum(bool(x.open_premises) and not x.witness for x in self.lines)
        rests = f"; {resting} of the proofs rest{'s' * (resting == 1)} on an undecided line"
        return f"{_counted(len(self.lines), 'relation')}: {listed or 'none'}{rests * bool(resting)}"

    def _undecided(self, folder: str) -> Iterator[str]:
        """Say where the undecided displays are, in one line for each file."""
        places = dict.fromkeys(
            (x.file, x.line) for x in self.lines if x.display and x.verdict == "undecided"
        )
        for file in dict.fromkeys(name for name, _ in places):
            numbers = ", ".join(str(line) for name, line in places if name == file)
            yield f"undecided: {folder}{file} at {numbers}; --out or --json says why"

    def text(self, folder: str = "") -> str:
        """Return what needs attention, what is left open, the facts worth stating, and counts."""
        lines = [each.text(folder) for each in self.attention]
        lines += [_printable(f"{folder}{x.file}:{x.line}: {x.text}") for x in self.warnings]
        lines += map(_printable, self._undecided(folder))
        lines += [_printable(f"unstated: {each}") for each in self.suggestions]
        return "\n".join([*lines, self.tally])


def _counted(count: int, noun: str = "line") -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def _printable(text: str) -> str:
    """Return a text with no character that a terminal would obey."""
    return "".join(each if each.isprintable() else " " for each in text)
