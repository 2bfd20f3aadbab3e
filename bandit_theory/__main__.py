"""``python -m bandit_theory`` runs the command line."""

from bandit_theory.cli import main

if __name__ == "__main__":
    main()
