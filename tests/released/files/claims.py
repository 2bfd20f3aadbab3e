"""A user's claims, with an outcome of each kind."""

from sympy import Symbol

from bandit_theory.papers.gradband.experiments import table_1
from bandit_theory.vocabulary import Claim, Definition, Erratum, Paper, Step

x = Symbol("x")

true = Claim(
    "my/true",
    title="True",
    states=x**2 >= 0,
    proof=[Step("eq-1", x**2 >= 0)],
    variants={"shifted": x**2 + 1 > 0},
    definitions=[Definition("x", "A real number.", "ours")],
)
known = Claim(
    "my/known",
    title="Known to be false",
    states=x**2 >= x,
    proof=[Step("eq-1", x >= 0)],
    errata=[
        Erratum(kind="false", printed="Too much.", repair="Use 0.", survives=False, step=step)
        for step in (None, "eq-1")
    ],
)
false = Claim("my/false", title="False", states=x >= 0)
paper = Paper(
    "my",
    title="Mine",
    claims=[true, known, false],
    experiments=lambda: [table_1.study.show_stored()],
)
