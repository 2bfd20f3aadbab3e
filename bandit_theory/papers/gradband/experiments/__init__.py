"""The experiments of Appendices D and E."""

from bandit_theory.papers.gradband.experiments import (
    figure_4,
    figure_5,
    gradients,
    recurrent,
    table_1,
)
from bandit_theory.report.exhibits import Experiment

COMPILED = (table_1.study, gradients.study, figure_4.study, figure_5.study)
"""Those that need no PyTorch."""
STUDIES = (*COMPILED, recurrent.study)


def experiments() -> list[Experiment]:
    """Return what the stored results show."""
    return [study.show_stored() for study in STUDIES]
