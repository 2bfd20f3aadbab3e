"""What the release wrote, or shipped as an example, works unedited.

Release 0.1.0 made ``files/mine``, ``files/checkpoint.npz`` and ``files/squares.json``. Never make
them again with later code. ``test_surface.py`` runs the step file and the file of claims.
"""

import hashlib
import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import bandit_theory
from bandit_theory.empirical.results import read_results
from bandit_theory.empirical.study import Study, run_study

FILES = Path(__file__).parent / "files"
ROOT = Path(__file__).parents[2]


def test_the_example_that_test_examples_runs_is_the_released_one():
    text = (ROOT / "examples" / "ucb1.py").read_text("utf-8")
    released = "2b439cb004f85063925e1718d01c7403105a5591a7237fec2b5f3d29e27868c9"
    assert hashlib.sha256(text.encode()).hexdigest() == released


def test_the_folder_that_new_wrote_passes_its_own_tests(tmp_path):
    folder = shutil.copytree(FILES / "mine", tmp_path / "mine")
    # As under pytest-xdist, the claims then share one worker.
    environment = {**os.environ, "PYTEST_XDIST_WORKER": "gw0"}
    command = [sys.executable, "-m", "pytest", "-q"]
    done = subprocess.run(command, cwd=folder, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    assert "3 passed" in done.stdout
    assert "mine/lemma-1" in done.stdout


def test_a_checkpoint_opens_and_plays_as_it_did():
    checkpoint = bandit_theory.load_checkpoint(FILES / "checkpoint.npz")
    assert [regret for regret, _ in checkpoint.curve] == pytest.approx([0.65, 0.675])
    found = bandit_theory.regret(checkpoint.policy, means=[0.6, 0.4], horizon=6, runs=1000, jobs=1)
    assert found.lower < 0.4 < found.upper


def test_training_takes_up_a_checkpoint(tmp_path):
    pytest.importorskip("torch", reason="the recurrent policy needs the rnn extra")
    path = shutil.copy(FILES / "checkpoint.npz", tmp_path)
    problem = {"means": [0.6, 0.4], "shuffle": True, "horizon": 6, "runs": 100}
    training = {"width": 2, "batch": 8, "curriculum": [], "iterations": 2}
    result = bandit_theory.tune("rnn", **problem, **training, checkpoint=path)
    assert list(result.curve) == bandit_theory.load_checkpoint(FILES / "checkpoint.npz").curve


def test_an_experiments_results_open_and_its_cells_keep_their_seeds(tmp_path):
    study = Study(
        id="my/squares",
        sizes={"quick": {"most": 2}},
        settings=lambda parameters: [{"n": n + 1} for n in range(parameters["most"])],
        measure=lambda _, setting, seed: {"square": setting["n"] ** 2, "seed": seed},
        present=lambda results: results.one(n=2)["square"],
        folder=FILES,
    )
    assert study.show_stored() == 4
    again = run_study(study, "quick", tmp_path / "again.json")
    assert again.where() == read_results(study.stored).where()
