"""The recurrent policy's network, the score-function estimate of its gradient, and Yogi."""

from collections.abc import Callable, Iterable
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional

from bandit_theory.learning.recurrent.checkpoints import LEAK

_FIRST, _SECOND, _EPSILON = 0.9, 0.999, 1e-3
"""Yogi's decay rates for the two moments, and the floor of its divisor."""


class Network(nn.Module):
    """Embeddings of the last arm and reward, an LSTM, a LeakyReLU and a linear layer.

    There are only 2K + 1 inputs: an arm with its reward, as ``2·arm + reward``, and the zero
    input of the first round. So their share of the gates is a table, made once for a batch.
    """

    def __init__(self, arms: int, width: int) -> None:
        super().__init__()
        self.arms, self.width = arms, width
        self.arm = nn.Embedding(arms, width)
        self.reward = nn.Embedding(2, width)
        self.cell = nn.LSTMCell(2 * width, width)
        self.head = nn.Linear(width, arms)

    def forward(
        self, pays: Tensor, choose: Callable[[int, Tensor], Tensor], temperature: float
    ) -> tuple[Tensor, Tensor]:
        """Play a batch of runs. Return the arms and their log-probabilities, as (round, run).

        ``pays`` holds the rewards, as (round, arm, run). ``choose`` is given the round and the
        chances (arm, run), and returns the arms.
        """
        weights, (rounds, _, runs) = self._gate_weights(), pays.shape
        inputs = torch.eye(2 * self.arms + 1, dtype=weights.dtype)
        hidden = memory = weights.new_zeros(self.width, runs)
        seen = torch.full((runs,), 2 * self.arms)
        head, offset = self.head.weight / temperature, self.head.bias[:, None] / temperature
        arms, logs = [], []
        # With the runs along the last axis, each gate is one contiguous block.
        for now in range(rounds):
            gates = (weights @ torch.cat([hidden, inputs.index_select(1, seen)])).sigmoid_()
            enter, keep, new, leave = gates.split(self.width)
            memory = torch.addcmul(keep * memory - enter, enter, new, value=2)
            hidden = torch.addcmul(-leave, leave, (2 * memory).sigmoid_(), value=2)
            logits = torch.addmm(offset, head, functional.leaky_relu(hidden, LEAK))
            logs.append(logits.log_softmax(0))
            arms.append(choose(now, logs[-1].detach().exp()))
            seen = 2 * arms[-1] + pays[now].gather(0, arms[-1][None])[0]
        pulled = torch.stack(arms)
        return pulled, torch.stack(logs).gather(1, pulled[:, None])[:, 0]

    def _gate_weights(self) -> Tensor:
        """Return the matrix from the hidden state and the one-hot input to the gates."""
        arms, rewards = self.arm.weight.repeat_interleave(2, 0), self.reward.weight
        inputs = functional.pad(torch.cat([arms, rewards.repeat(self.arms, 1)], 1), (0, 0, 0, 1))
        table = functional.linear(
            inputs, self.cell.weight_ih, self.cell.bias_ih + self.cell.bias_hh
        )
        # tanh(x) is 2·sigmoid(2x) − 1, and PyTorch's sigmoid is several times the faster.
        scale = table.new_tensor([1, 1, 2, 1]).repeat_interleave(self.width)
        return torch.cat([self.cell.weight_hh, table.T], 1) * scale[:, None]


def advantages(means: Tensor, arms: Tensor, baseline: str) -> Tensor:
    """Return each pull's reward to go, less the baseline, as (round, run).

    A reward is replaced by its arm's mean, which keeps the expectation and lowers the variance.
    For ``self``, the two halves of the batch play the same rewards, and each is the other's
    baseline.
    """
    gains = means.gather(0, arms)
    if baseline == "opt":
        gains = gains - means.amax(0)
    elif baseline == "self":
        gains = gains - gains.roll(gains.shape[1] // 2, dims=1)
    return gains.flip(0).cumsum(0).flip(0)


class Yogi(torch.optim.Optimizer):
    """Adam, but the second moment moves by a step that does not depend on its own size.

    It is due to Zaheer et al. (2018), and PyTorch lacks it.
    """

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
