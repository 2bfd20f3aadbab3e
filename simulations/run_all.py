"""Rerun every experiment of the bundled papers, except the recurrent policy's."""

from script import main

from bandit_theory.papers.committing import experiments as committing
from bandit_theory.papers.gradband import experiments as gradband

if __name__ == "__main__":
    main(*gradband.COMPILED, *committing.STUDIES)
