"""Runs the steps of ``bandit-theory check``, and prints each result as it comes."""

import json
import sys
from dataclasses import dataclass, replace

from bandit_theory.api.check.files import read_steps
from bandit_theory.api.check.results import Checked, WrittenStep, exit_status, row, tally
from bandit_theory.api.check.running import Options, run_changed, run_step, saves, with_repairs
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.workers import Pool


@dataclass(frozen=True)
class Checker:
    """The workers of one command, with its options."""

    pool: Pool
    options: Options
    as_json: bool
    proof: str
    repair: bool

    def one(self, step: WrittenStep) -> int:
        """Check one claim, and return the exit status."""
        result = run_step(self.pool, step, self.options)
        if not self.as_json:
            # The verdict should not wait for the repairs.
            self._show(result)
        (final,) = (
            with_repairs(self.pool, [step], [result], self.options) if self.repair else [result]
        )
        if self.as_json:
            self._show(final)
        else:
            rows = [row("repair", each) for each in final.repairs]
            rows += [row("note", each) for each in final.notes[len(result.notes) :]]
            sys.stdout.writelines(f"{each}\n" for each in rows)
        return result.exit_status

    def many(self, file: str, shared: WrittenStep, watch: bool) -> int:
        """Check each step of a file under some shared hypotheses, and return the exit status."""
        known: dict[WrittenStep, Checked] = {}
        results: list[Checked] = []
        for number, _ in enumerate(saves(file) if watch else [None]):
            try:
                written = read_steps(file)
            except InputError as error:
                if not number:
                    raise
                print(f"error: {error}", file=sys.stderr)
                continue
            steps = [
                replace(
                    each,
                    standing=(*each.standing, *shared.given),
                    integers=(*each.integers, *shared.integers),
                    hints=(*each.hints, *shared.hints),
                )
                for each in written
            ]
            answers = run_changed(self.pool, steps, self.options, known)
            if self.repair:
                answers = iter(with_repairs(self.pool, steps, list(answers), self.options))
            results = []
            for result in answers:
                self._show(result)
                results.append(result)
            print(tally(results), file=sys.stderr if self.as_json else sys.stdout, flush=True)
            if not (self.repair or self.as_json) and any(x.verdict == "refuted" for x in results):
                print("--repair looks for a true claim near each refuted one", file=sys.stderr)
            if watch:
                print(f"watching {file}; Ctrl-C stops", file=sys.stderr, flush=True)
        return exit_status(results)

    def _show(self, result: Checked) -> None:
        if self.as_json:
            print(json.dumps(result.to_json()), flush=True)
            return
        text = result.text(proof=self.proof == "text")
        if result.place:
            label = "" if result.id == result.place else f" ({result.id!s:.80})"
            heading = "".join(filter(str.isprintable, f"{result.place}:{label} {result.verdict}"))
            if result.claim is None and len(lines := text.splitlines()) == 1:
                text = f"{heading}: {lines[0].partition(':')[2].strip()}"
            else:
                text = "\n  ".join([heading, *text.splitlines()])
        latex = f"\n{result.latex()}" if self.proof == "latex" and result.proof else ""
        print(text + latex, flush=True)
