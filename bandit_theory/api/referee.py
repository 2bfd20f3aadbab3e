"""Checks a whole paper, as its author wrote it."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from time import sleep
from typing import Any

from bandit_theory.api.check.running import Options
from bandit_theory.document.files import open_paper
from bandit_theory.document.notes import read_notes
from bandit_theory.document.questions import Answer, Question
from bandit_theory.document.results import Line, Review
from bandit_theory.document.review import Paper
from bandit_theory.runtime.files import require_writable, write_atomically
from bandit_theory.runtime.workers import Failure, ModuleInWorker, Pool

__all__ = ["Line", "Review", "referee"]

_JUDGING = ModuleInWorker("bandit_theory.document.judging")
_POLL_SECONDS = 0.2
Progress = Callable[[float, float], None]


def referee(
    paper: str | Path,
    *,
    out: str | Path | None = None,
    notes: str | Path | None = None,
    only: str | Path | Iterable[str | Path] = (),
    jobs: int | None = None,
    effort: str = "quick",
    timeout: float | None = 5,
) -> Review:
    r"""Give a verdict on each relation of a paper, under the hypotheses that its text states.

    Parameters
    ----------
    paper
        A root ``.tex`` file, a folder, a ``.zip`` or a ``.tar.gz``. TeX is never run.
    out
        Where to write the paper with its verdicts, as one HTML page.
    notes
        A TOML file of unstated facts and dismissed suspects.
    only
        The files to check. The others are still read, for their definitions and lemmas.
    jobs, effort, timeout
        The number of workers; ``quick``, ``standard`` or ``deep``; and seconds for each relation.

    Returns
    -------
    Review
        Its ``lines`` have the fields of ``--json``. It is false if one is refuted or suspect.

    Raises
    ------
    InputError
        The paper or the notes cannot be read.

    Examples
    --------
    >>> import tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     _ = Path(folder, "note.tex").write_text(r"Let $x > 1$. Then \[ x < x^2. \]")
    ...     print(referee(folder, jobs=1))
    2 relations: 1 proved, 1 given
    """
    names = [only] if isinstance(only, str | Path) else only
    with Pool(jobs) as pool:
        return Referee(
            pool, Options(effort, 0, timeout), paper, out, notes, [*map(str, names)]
        ).run()


def _unseen(done: float, total: float) -> None:
    """Show no progress."""


def _answer(judging: Any, effort: str, question: Question) -> Any:
    return judging.answer(question, effort)


@dataclass
class Referee:
    """The checks of one paper. A question that was answered before a save is not asked again."""

    pool: Pool
    options: Options
    paper: str | Path
    out: str | Path | None = None
    notes: str | Path | None = None
    only: Sequence[str] = ()
    folder: str = ""
    """What an editor needs before a file's name to find it."""
    known: dict[Question, Answer] = field(default_factory=dict)
    _earlier: dict[Question, Question] = field(default_factory=dict)
    _watched: dict[Path, object] = field(default_factory=dict)

    def run(self, progress: Progress = _unseen) -> Review:
        if self.out is not None:
            require_writable(self.out)
        named = {Path(each) for each in (self.paper, self.notes) if each is not None}
        self._watched = {each: _stamp(each) for each in (*self._watched, *named)}
        files = open_paper(self.paper)
        root = files.folder / files.base
        self.folder = "" if files.members is not None or root == Path() else f"{root}/"
        try:
            paper = Paper(files, read_notes(self.notes) if self.notes else (), self.only)
        finally:
            self._watched = {each: _stamp(each) for each in files.opened} | self._watched
        self._earlier = {replace(x, premises=()): x for x in self.known}
        review = paper.review(partial(self.ask, progress=progress), {x.claim for x in self.known})
        if self.out is not None:
            from bandit_theory.document.page import to_page

            write_atomically(self.out, to_page(paper, review))
        return review

    def ask(
        self, questions: Sequence[Question], progress: Progress = _unseen
    ) -> dict[Question, Answer]:
        self.known |= {x: y for x in questions if x not in self.known and (y := self._kept(x))}
        new = [each for each in dict.fromkeys(questions) if each not in self.known]
        work = partial(_answer, _JUDGING, str(self.options.effort))
        answers = self.pool.as_completed(work, new, timeout=self.options.timeout)
        for count, (position, answer) in enumerate(answers, start=1):
            if isinstance(answer, Failure):
                is_late = answer.kind == "timeout"
                advice = "a longer --timeout may settle it" if is_late else "the checker crashed"
                answer = Answer("undecided", f"{answer.message}; {advice}", is_crash=not is_late)
            self.known[new[position]] = answer
            progress(count, len(new))
        return self.known

    def _kept(self, question: Question) -> Answer | None:
        """Return a proof from before a save that still stands, or undecided if nothing is new."""
        if not (earlier := self._earlier.get(replace(question, premises=()))):
            return None
        answer, facts = self.known[earlier], {*question.hypotheses, *question.premises}
        if answer.verdict == "undecided":
            return answer if {*question.premises} <= {*earlier.premises} else None
        return answer if answer.proof and {*answer.used} <= facts else None

    def saves(self) -> Iterator[None]:
        """Yield each time that a file of the paper has changed and come to rest."""
        before = self._watched
        while True:
            sleep(_POLL_SECONDS)
            now = {each: _stamp(each) for each in self._watched}
            if now == before != self._watched:
                yield
            before = now


def _stamp(path: Path) -> object:
    try:
        status = path.stat()
    except OSError:
        return None
    # A folder changes whenever TeX or the page is written into it.
    return path.is_dir() or (status.st_mtime_ns, status.st_size, status.st_ino)
