"""An experiment as independent cells, and the runner that can be interrupted and resumed."""

import hashlib
import json
import os
import time
from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any, Generic, TypeVar

from bandit_theory.empirical.results import Cell, Record, Results, read_results, write_results
from bandit_theory.runtime.errors import InputError, unknown_name
from bandit_theory.runtime.workers import Pool, count_jobs, unwrap

Shown = TypeVar("Shown")


@dataclass(frozen=True, kw_only=True)
class Study(Generic[Shown]):
    """The definition of an experiment."""

    id: str
    """``paper/name``."""
    sizes: Mapping[str, Record]
    """The parameters of each size: ``quick`` and ``full``."""
    settings: Callable[[Record], Iterable[Record]]
    """From the parameters, the setting of each cell."""
    measure: Callable[[Record, Record, int], Record]
    """From the parameters, a setting and a seed, the cell's result. Nothing else may affect it."""
    present: Callable[[Results], Shown]
    """From the results, the figures, the tables and the verdicts."""
    folder: Path
    """Where the full results ship."""

    @property
    def stored(self) -> Path:
        return self.folder / f"{self.id.rpartition('/')[2]}.json"

    def show_stored(self) -> Shown:
        """Present the results that ship with the package."""
        return self.present(read_results(self.stored))


def derive_seed(*labels: Any) -> int:
    """Return a seed that depends on these JSON values alone, on every platform.

    >>> derive_seed(0, "test") == derive_seed(0, "test") != derive_seed(0, "train")
    True
    """
    return int.from_bytes(hashlib.sha256(_key(labels).encode()).digest()[:8]) >> 1


def run_study(
    study: Study[Any],
    size: str,
    path: str | os.PathLike[str],
    *,
    seed: int = 0,
    jobs: int | None = 1,
    progress: Callable[[float, float], None] | None = None,
) -> Results:
    """Run an experiment, and write its results to ``path``.

    Until the last cell is done, the finished ones are kept beside it, in ``NAME.partial``. A run
    with the same parameters and seed goes on from there. Each cell's seed comes from its setting,
    so neither an interruption nor ``jobs`` changes a number.
    """
    if size not in study.sizes:
        raise unknown_name("size", size, study.sizes)
    parameters = _plain(study.sizes[size])
    settings = {_key(each): _plain(each) for each in study.settings(parameters)}
    empty, draft = Results(study.id, size, seed, parameters, ()), Path(f"{path}.partial")
    done = {key: cell for key, cell in _resume(draft, empty).items() if key in settings}

    def save(target: str | os.PathLike[str]) -> Results:
        results = replace(empty, cells=tuple(done[key] for key in settings if key in done))
        write_results(results, target)
        return results

    # A place that cannot be written should show before the work, not after it.
    save(draft)
    left = [setting for key, setting in settings.items() if key not in done]
    work = partial(_run_cell, study.measure, study.id, parameters, seed)
    with Pool(jobs) as pool:
        cells = (
            map(work, left)
            if count_jobs(jobs) == 1
            else (unwrap(cell) for _, cell in pool.as_completed(work, left, retries=1))
        )
        for cell in cells:
            done[_key(cell.setting)] = cell
            save(draft)
            if progress:
                progress(len(done), len(settings))
    results = save(path)
    with suppress(OSError):
        draft.unlink()
    return results


def _resume(draft: Path, wanted: Results) -> dict[str, Cell]:
    if not draft.exists():
        return {}
    found = read_results(draft)
    if found.cells and replace(found, cells=()) != wanted:
        raise InputError(
            f"{draft} holds an interrupted run with another size, seed or parameters; "
            "finish that run, or delete the file"
        )
    return {_key(cell.setting): cell for cell in found.cells}


def _run_cell(
    measure: Callable[[Record, Record, int], Record],
    study: str,
    parameters: Record,
    seed: int,
    setting: Record,
) -> Cell:
    start = time.process_time()
    result = measure(parameters, setting, derive_seed(study, seed, setting))
    return Cell(setting, _plain(result), round(time.process_time() - start, 2))


def _key(value: Any) -> str:
    return json.dumps(value, sort_keys=True)


def _plain(record: Record) -> Record:
    """Return a record as it will be read back, so that a fresh cell equals a resumed one."""
    plain: Record = json.loads(json.dumps(record, allow_nan=False))
    return plain
