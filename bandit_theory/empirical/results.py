"""The results of an experiment, and the JSON file that stores them."""

import json
import os
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeAlias

from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.files import write_atomically

FORMAT = 1
Record: TypeAlias = Mapping[str, Any]
"""Anything that JSON holds, by name."""


@dataclass(frozen=True)
class Cell:
    """One independent piece of an experiment: what was set, and what was found."""

    setting: Record
    result: Record
    seconds: float = 0.0
    """The processor time that it took."""


@dataclass(frozen=True)
class Results:
    """An experiment's cells, with all that is needed to make them again.

    Examples
    --------
    >>> cells = Cell({"n": 1}, {"y": 2}), Cell({"n": 2}, {"y": 4})
    >>> Results("paper/figure-1", "quick", 0, {}, cells).one(n=2)
    {'y': 4}
    """

    study: str
    size: str
    seed: int
    parameters: Record
    cells: tuple[Cell, ...]

    def where(self, **setting: Any) -> list[Record]:
        """Return the results of the cells whose settings include these."""
        return [cell.result for cell in self.cells if setting.items() <= cell.setting.items()]

    def one(self, **setting: Any) -> Record:
        """Return the result of the one cell whose setting includes these."""
        found = self.where(**setting)
        if len(found) != 1:
            raise InputError(
                f"the results of {self.study} have {len(found)} cells with {setting}, not 1; "
                "run the experiment again"
            )
        return found[0]


def write_results(results: Results, path: str | os.PathLike[str]) -> None:
    """Write results atomically, one cell to a line so that a change shows in a diff."""
    head = {"format": FORMAT, **vars(results)}
    del head["cells"]
    fields = "".join(f" {json.dumps(key)}: {_dumps(value)},\n" for key, value in head.items())
    cells = ",\n".join(f"  {_dumps(vars(cell))}" for cell in results.cells)
    write_atomically(path, f'{{\n{fields} "cells": [\n{cells}\n ]\n}}\n')


def read_results(path: str | os.PathLike[str]) -> Results:
    """Return the results that a file stores."""
    try:
        fields = json.loads(Path(path).read_bytes())
        version = fields.pop("format")
        if version == FORMAT:
            cells = tuple(Cell(**cell) for cell in fields.pop("cells"))
            return Results(**fields, cells=cells)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; run the experiment") from error
    except (ValueError, KeyError, TypeError, AttributeError) as error:
        raise InputError(
            f"{path} holds no experiment's results ({error}); delete it and run the experiment"
        ) from error
    raise InputError(
        f"{path} has format {version!r}, and this version reads format {FORMAT}; "
        "upgrade bandit-theory, or delete the file and run the experiment"
    )


def _dumps(value: Any) -> str:
    # NaN and Infinity are not JSON, and other readers would refuse the file.
    return json.dumps(value, allow_nan=False)
