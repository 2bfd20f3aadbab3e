"""The experiments of Committing Bandits: their runs, and the verdicts on the stored results."""

from dataclasses import replace

import numpy as np
import pytest

from bandit_theory.empirical.results import Cell, read_results
from bandit_theory.evaluate.exact import exact
from bandit_theory.model.instances import Instance
from bandit_theory.model.library import unif_eba
from bandit_theory.model.quantities import CommitRegret
from bandit_theory.papers.committing.experiments import regime_3, section_9


def verdicts(experiment):
    return {
        each.id.removeprefix(f"{experiment.id}-"): str(each.finding.verdict)
        for each in experiment.observations
    }


def test_instances_have_the_least_gap_of_their_figure():
    ranked = np.sort(section_9.draw_means(20, 0.02, 500, np.random.default_rng(0)))
    assert ranked[:, -1] - ranked[:, -2] == pytest.approx(0.02)
    assert ranked.min() >= 0 and 0.5 <= ranked[:, -1].min() < 0.51 and 0.99 < ranked.max() <= 1


def test_the_stored_reg_of_unif_eba_agrees_with_exact_values():
    # Its cost is linear in the means but for a wrong choice, so the prior's mean instance serves.
    stored = section_9.Readings(read_results(section_9.study.stored), normal=True).reg(
        1, section_9.UNIF_EBA, 10**7
    )
    value = exact(CommitRegret(unif_eba, 10**7, 0.75), Instance([0.75, 0.73, *[0.365] * 18]))
    assert abs(stored.value - float(value)) < 4 * stored.stderr


def test_a_cell_can_be_made_again():
    results = read_results(regime_3.study.stored)
    setting = {"N": 50, "scheme": 0.5}
    for name, record in regime_3.study.measure(results.parameters, setting, 0).items():
        assert record["value"] == pytest.approx(results.one(**setting)[name]["value"], rel=1e-10)
    setting = {"K": 20, "Delta": 0.02, "T": 10**6}
    fresh = section_9.study.measure(section_9.study.sizes["quick"], setting, 0)["0.9"]
    for name, stored in read_results(section_9.study.stored).one(**setting)["0.9"].items():
        assert abs(fresh[name]["value"] - stored["value"]) < 5 * fresh[name]["stderr"], name


def test_the_verdicts_on_the_stored_results():
    exceptions = {
        key: value
        for key, value in verdicts(section_9.study.show_stored()).items()
        if value != "consistent"
    }
    assert exceptions == {"sc-ucb-unif-eba": "refuted", "gap-sec": "undecided"}
    assert verdicts(regime_3.study.show_stored()) == {
        "linear": "undecided",
        "stretched": "undecided",
        "exponential": "consistent",
    }


def test_swapping_two_policies_turns_the_verdicts():
    results = read_results(section_9.study.stored)
    swap = {section_9.UNIF_EBA: section_9.SEC1, section_9.SEC1: section_9.UNIF_EBA}
    cells = tuple(
        Cell(
            cell.setting,
            {
                gamma: {swap.get(name, name): x for name, x in found.items()}
                for gamma, found in cell.result.items()
            },
        )
        for cell in results.cells
    )
    found = verdicts(section_9.study.present(replace(results, cells=cells)))
    assert found["adaptive"] == found["deadline"] == "refuted"
