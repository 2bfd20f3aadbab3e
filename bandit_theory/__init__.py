"""A referee for bandit theory. Each name is imported when it is first used."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bandit_theory.api.browse import list_claims, show
    from bandit_theory.api.report import write_report
    from bandit_theory.api.verify import verify
    from bandit_theory.runtime.errors import InputError

_HOMES = {
    "InputError": "runtime.errors",
    "check": "api.check",
    "list_claims": "api.browse",
    "regret": "api.regret",
    "show": "api.browse",
    "verify": "api.verify",
    "write_report": "api.report",
}

__all__ = ["InputError", "list_claims", "show", "verify", "write_report"]


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted(_HOMES)
