"""z3's backstop counts CPU time, so that the machine's load decides nothing."""

import time

import pytest
import z3

from bandit_theory.kernel.arithmetic import smt


class Waiting:
    """A solver that gets no CPU time for a while, as on a busy machine."""

    answer = z3.unsat

    def check(self):
        time.sleep(0.6)
        return self.answer

    def interrupt(self):
        self.answer = z3.unknown


@pytest.fixture(autouse=True)
def short_backstop(monkeypatch):
    monkeypatch.setattr(smt, "BACKSTOP_CPU_SECONDS", 0.3)


def test_waiting_for_the_processor_does_not_count():
    assert smt._check(Waiting()) == z3.unsat


def test_a_long_computation_is_stopped():
    pigeons = [z3.Int(f"p{k}") for k in range(14)]
    solver = z3.SimpleSolver()
    solver.add(z3.Distinct(pigeons), *(z3.And(each >= 0, each < 13) for each in pigeons))
    assert smt._check(solver) == z3.unknown
