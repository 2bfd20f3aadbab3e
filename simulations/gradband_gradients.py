"""GradBand paper: the gradient estimate's mean and variance under each baseline."""

from script import main

from bandit_theory.papers.gradband.experiments import gradients

if __name__ == "__main__":
    main(gradients.study)
