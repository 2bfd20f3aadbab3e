"""The simulations of Section 9, and Theorem 7's advice put to an exact test."""

from bandit_theory.papers.committing.experiments.regime_3 import regime_3
from bandit_theory.papers.committing.experiments.section_9 import section_9
from bandit_theory.report.exhibits import Experiment

__all__ = ["STUDIES", "experiments", "regime_3", "section_9"]

STUDIES = (section_9, regime_3)


def experiments() -> list[Experiment]:
    """Return the experiments, from their stored results.

    Examples
    --------
    >>> [each.id for each in experiments()]
    ['committing/section-9', 'committing/regime-3']
    """
    return [study.show_stored() for study in STUDIES]
