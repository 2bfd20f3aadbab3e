import json

import numpy as np
import pytest

from bandit_theory.learning.recurrent.checkpoints import (
    Checkpoint,
    load_checkpoint,
    save_checkpoint,
    weight_shapes,
)
from bandit_theory.runtime.errors import InputError

WEIGHTS = {
    name: np.random.default_rng(0).random(shape, np.float32)
    for name, shape in weight_shapes(2, 3).items()
}


@pytest.fixture
def path(tmp_path):
    save_checkpoint(Checkpoint({"seed": 0}, [(1.0, 0.1)], WEIGHTS, {}), tmp_path / "policy.npz")
    return tmp_path / "policy.npz"


def test_a_checkpoint_reads_back(path):
    np.testing.assert_equal(load_checkpoint(path).weights, WEIGHTS)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"weights/head.bias": np.array([0.0, 0.0], dtype=object)}, "allow_pickle=False"),
        ({"weights/head.bias": np.zeros(3)}, "wrong shapes"),
        ({"weights/head.bias": np.full(2, np.nan)}, "not finite"),
        ({"about": np.array(json.dumps({"format": 2}))}, "has format 2"),
    ],
)
def test_pickled_or_malformed_arrays_are_refused(path, change, message):
    with np.load(path) as archive:
        arrays = dict(archive)
    np.savez(path, **arrays | change)
    with pytest.raises(InputError, match=message):
        load_checkpoint(path)


@pytest.mark.parametrize("kept", [0, 100, -100])
def test_a_truncated_file_is_refused(path, kept):
    path.write_bytes(path.read_bytes()[:kept])
    with pytest.raises(InputError, match="not a checkpoint"):
        load_checkpoint(path)
