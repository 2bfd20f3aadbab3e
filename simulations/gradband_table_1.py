"""GradBand paper, Table 1: the Bayes regret of Gittins, TS, UCB1 and UCB-V."""

from script import main

from bandit_theory.papers.gradband.experiments import table_1

if __name__ == "__main__":
    main(table_1.study)
