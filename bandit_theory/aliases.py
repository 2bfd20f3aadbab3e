"""Import paths that a released manual shows, and that have since moved."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from importlib.util import module_from_spec
from types import ModuleType
from typing import Any

MOVED = {
    "engine.exact.exact": "evaluate.exact",
    "engine.exact.exact_curve": "evaluate.exact",
    "engine.exact.exact_work": "evaluate.exact",
    "prover.reading.problems": "claims.reading",
    "prover.search.prove": "verdicts.decide",
    "symbolic.rounding.replaced": "evaluate.point.rounding",
}
"""The old path of each name, and the module that now holds it. Both are within the package."""


def install() -> None:
    """Make the old paths importable. A name's new module is loaded when the name is first used."""
    for path in MOVED:
        module, _, name = f"bandit_theory.{path}".rpartition(".")
        _stand_in(module).__all__.append(name)


def _stand_in(path: str) -> ModuleType:
    """Return the module at an old path, after making it and its parents if they are missing."""

    def find(name: str) -> Any:
        home = MOVED.get(f"{path}.{name}".removeprefix("bandit_theory."))
        if home is None:
            raise AttributeError(f"module {path!r} has no attribute {name!r}")
        return getattr(import_module(f"bandit_theory.{home}"), name)

    if path not in sys.modules:
        module = sys.modules[path] = module_from_spec(ModuleSpec(path, None, is_package=True))
        vars(module).update(__all__=[], __getattr__=find)
        parent, _, child = path.rpartition(".")
        setattr(_stand_in(parent), child, module)
    return sys.modules[path]
