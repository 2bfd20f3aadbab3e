"""GradBand paper, Appendix E: the recurrent policy on problems 2c and 3b. Needs PyTorch."""

from script import main

from bandit_theory.papers.gradband.experiments import recurrent

if __name__ == "__main__":
    main(recurrent.study)
