"""The Yogi optimizer (Zaheer et al., 2018), which PyTorch lacks."""

from collections.abc import Iterable
from typing import Any

import torch

_FIRST, _SECOND, _EPSILON = 0.9, 0.999, 1e-3


class Yogi(torch.optim.Optimizer):
    """Adam, but the second moment moves by a step that does not depend on its own size."""

    def __init__(self, parameters: Iterable[torch.Tensor], lr: float) -> None:
        super().__init__(parameters, {"lr": lr})

    @torch.no_grad()
    def step(self, closure: Any = None) -> Any:
        for group in self.param_groups:
            for weight in group["params"]:
                state, square = self.state[weight], weight.grad.square()
                if not state:
                    state.update(first=torch.zeros_like(weight), second=square.clone())
                first, second = state["first"], state["second"]
                first.lerp_(weight.grad, 1 - _FIRST)
                second.addcmul_((square - second).sign(), square, value=1 - _SECOND)
                weight.addcdiv_(first, second.sqrt() + _EPSILON, value=-group["lr"])
