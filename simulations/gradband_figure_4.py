"""GradBand paper, Figure 4: Exp3 and SoftElim as GradBand tunes them."""

from script import main

from bandit_theory.papers.gradband.experiments import figure_4

if __name__ == "__main__":
    main(figure_4.study)
