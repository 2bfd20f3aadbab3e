import numpy as np
import pytest

from bandit_theory.evaluate.simulate import program
from bandit_theory.evaluate.simulate.batches import draw_batch
from bandit_theory.evaluate.simulate.compiled import CompiledBatch
from bandit_theory.model.instances import BERNOULLI, BetaPrior, Instance
from bandit_theory.model.spelling import parse_policy


def is_screened(text, horizon=100):
    return program.plan(parse_policy(text), 2, BERNOULLI, horizon, None, False).screened


@pytest.mark.parametrize(
    "text",
    [
        "ucb1",
        "index(mean, ties=first)",
        "index(mean + c/pulls, c=1e-9)",
        "index(mean + c*t + sqrt(1/pulls), c=1e4)",
        "index(c + mean + c*total, c=-1/3)",
        "index(c*mean, c=1e-60)",
        "index((total + 1)/(pulls + 2) + 1/pulls, each_arm_once=no)",
    ],
)
def test_screening_in_float32_changes_no_run(text, monkeypatch):
    def totals(environment):
        batch = CompiledBatch(parse_policy(text), 3000, draw_batch(environment, 500, 0, 0))
        batch.advance(1234)
        batch.advance(3000)
        return batch.pulls, batch.totals

    environments = BetaPrior(2), Instance([0.5, 0.5]), Instance([1, 0])
    assert is_screened(text)
    screened = [totals(each) for each in environments]
    monkeypatch.setattr(program, "LARGEST_COUNT", 0)
    assert not is_screened(text)
    np.testing.assert_array_equal(screened, [totals(each) for each in environments])


def test_float64_takes_over_where_terms_can_cancel_or_counts_outgrow_float32():
    assert not is_screened("index(mean - 1/pulls)")
    assert not is_screened("index(total^6)")
    assert not is_screened("ucb1", 2**24 + 1)
