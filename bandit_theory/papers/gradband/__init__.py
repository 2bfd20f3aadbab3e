"""The appendix of *Differentiable Meta-Learning of Bandit Policies*, and its formulas."""

from collections.abc import Sequence
from typing import Any

from bandit_theory.papers.gradband import (
    appendix_c1,
    appendix_d2,
    lemma_3,
    listing_2,
    notation,
    theorem_1,
    theorem_2,
    theorem_4,
)
from bandit_theory.papers.gradband.formulas import etc_best_h, etc_error, etc_reward, softelim_bound
from bandit_theory.vocabulary import Paper

__all__ = ["etc_best_h", "etc_error", "etc_reward", "paper", "softelim_bound"]


def _experiments() -> Sequence[Any]:
    # Only a report needs them, and they import the simulator.
    from bandit_theory.papers.gradband.experiments import STUDIES

    return [study.show_stored() for study in STUDIES]


paper = Paper(
    "gradband",
    title="Differentiable Meta-Learning of Bandit Policies",
    citation="Boutilier, Hsu, Kveton, Mladenov, Szepesvári and Zaheer, NeurIPS 2020 (appendix).",
    assumptions=notation.ASSUMPTIONS,
    notation={**notation.LATEX, **theorem_2.LATEX},
    experiments=_experiments,
    claims=[
        theorem_1.theorem_1,
        theorem_1.theorem_1a,
        theorem_1.theorem_1b,
        theorem_2.theorem_2,
        theorem_2.theorem_2a,
        theorem_2.theorem_2b,
        lemma_3.lemma_3,
        lemma_3.lemma_3_score,
        appendix_c1.appendix_c1,
        theorem_4.theorem_4,
        appendix_d2.appendix_d2_prior,
        listing_2.listing_2,
    ],
)
