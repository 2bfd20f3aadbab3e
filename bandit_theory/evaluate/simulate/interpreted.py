"""Runs of a policy written in Python, played one pull at a time."""

import numpy as np

from bandit_theory.evaluate.custom_choice import checked_choice
from bandit_theory.evaluate.simulate.batches import Batch, Draw, Floats, Trace
from bandit_theory.model.policies import CustomPolicy


class InterpretedBatch(Batch):
    """The state of each run, as the policy's own methods return it."""

    def __init__(self, policy: CustomPolicy, horizon: int, draw: Draw) -> None:
        super().__init__(draw)
        arms, runs = draw.means.shape
        self._policy = policy
        self._states = [policy.start(arms, horizon)] * runs
        self._pulls, self._totals = np.zeros((2, arms, runs))
        self._luck, self._dice = draw.generator("rewards"), draw.generator("policy")

    @property
    def pulls(self) -> Floats:
        return self._pulls

    @property
    def totals(self) -> Floats:
        return self._totals

    def advance(self, stop: int) -> None:
        for _ in self.stretches(stop):
            pass

    def record(self, stop: int) -> Trace:
        start, (arms, runs) = self.now, self._pulls.shape
        pulled, everyone = np.zeros((stop - start, runs), np.int64), np.arange(runs)
        rewards, scores = np.zeros((2, stop - start, runs))
        pulls, totals, chances = np.zeros((3, arms, stop - start, runs))
        for step in range(stop - start):
            self.draw.pause()
            pulls[:, step], totals[:, step] = self._pulls, self._totals
            chances[:, step] = self._chances()
            levels = chances[:, step].cumsum(axis=0)
            pulled[step] = (levels[:-1] <= self._dice.random(runs) * levels[-1]).sum(axis=0)
            place = pulled[step], everyone
            rewards[step] = self.draw.pull(pulled[step], self._luck)
            self._pulls[place] += 1
            self._totals[place] += rewards[step]
            outcomes = pulled[step].tolist(), rewards[step].tolist()
            self._states = list(map(self._policy.update, self._states, *outcomes))
        self.now = stop
        return Trace(start, pulled, rewards, scores, pulls, totals, chances)

    def _chances(self) -> Floats:
        chances = np.zeros(self._pulls.shape)
        arms = len(chances)
        for run, state in enumerate(self._states):
            choice = checked_choice(self._policy, state, arms)
            if isinstance(choice, int):
                chances[choice, run] = 1
            else:
                chances[:, run] = choice
        return chances
