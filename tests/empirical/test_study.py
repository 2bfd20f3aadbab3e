import json
import random
from dataclasses import replace

import pytest

from bandit_theory.empirical.results import read_results
from bandit_theory.empirical.study import Study, run_study
from bandit_theory.runtime.errors import InputError


@pytest.fixture
def study(tmp_path):
    return Study(
        id="my/draws",
        sizes={"quick": {"cells": 2}, "full": {"cells": 5, "pair": (1, 2)}},
        settings=lambda parameters: [{"cell": i} for i in range(parameters["cells"])],
        measure=lambda parameters, setting, seed: {"draws": (random.Random(seed).random(),)},
        present=lambda results: results.size,
        folder=tmp_path,
    )


def numbers(results):
    return [(cell.setting, cell.result) for cell in results.cells]


def interrupt(study, path):
    def stop(done, total):
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        run_study(study, "full", path, progress=stop)


def test_an_interrupted_run_resumes_with_the_same_numbers(study, tmp_path):
    run_study(study, "quick", study.stored)
    interrupt(study, study.stored)
    assert study.show_stored() == "quick"

    measured = []

    def measure(parameters, setting, seed):
        measured.append(setting["cell"])
        return study.measure(parameters, setting, seed)

    resumed = run_study(replace(study, measure=measure), "full", study.stored)
    assert measured == [3, 4]
    assert [each.name for each in tmp_path.iterdir()] == ["draws.json"]
    assert resumed == read_results(study.stored)
    assert numbers(resumed) == numbers(run_study(study, "full", tmp_path / "unbroken.json"))


def test_the_numbers_depend_on_the_seed_and_the_cell_but_not_on_the_workers(study):
    one, two = (run_study(study, "full", study.stored, jobs=jobs) for jobs in (1, 2))
    other = run_study(study, "full", study.stored, seed=1)
    assert numbers(one) == numbers(two)
    assert len({cell.result["draws"][0] for cell in one.cells + other.cells}) == 10


def test_a_run_is_not_resumed_under_another_seed(study):
    interrupt(study, study.stored)
    with pytest.raises(InputError, match="another size, seed or parameters"):
        run_study(study, "full", study.stored, seed=1)


def test_the_file_is_plain_json_with_its_version_parameters_and_seed(study):
    run_study(study, "quick", study.stored, seed=7)
    fields = json.loads(study.stored.read_text())
    assert (fields["format"], fields["seed"], fields["parameters"]) == (1, 7, {"cells": 2})


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_reads_the_same(study, encoding):
    results = run_study(study, "quick", study.stored)
    study.stored.write_text(study.stored.read_text(), encoding, newline="\r\n")
    assert read_results(study.stored) == results


@pytest.mark.parametrize(
    ("text", "message"),
    [('{"format": 2}', "has format 2"), ('{"format": 1', "holds no"), ("[]", "holds no")],
)
def test_a_foreign_file_is_refused(study, text, message):
    study.stored.write_text(text)
    with pytest.raises(InputError, match=message):
        read_results(study.stored)
