"""A recurrent policy for Bernoulli rewards. Training needs PyTorch, and playing does not."""

from importlib.util import find_spec

from bandit_theory.runtime.errors import InputError


def require_torch() -> None:
    """Say how to install PyTorch if it is missing. Call it before importing ``training``."""
    if find_spec("torch") is None:
        raise InputError(
            "training the recurrent policy needs PyTorch; run: pip install 'bandit-theory[rnn]'"
        )
