"""GradBand paper, Figure 5: tuned SoftElim over batch sizes, horizons and wrong priors."""

from script import main

from bandit_theory.papers.gradband.experiments import figure_5

if __name__ == "__main__":
    main(figure_5.study)
