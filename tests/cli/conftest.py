import pytest

PAPER = """\
import os
import sympy
from bandit_theory.claims.claim import Claim, Erratum, Step
from bandit_theory.claims.hypotheses import bernoulli_bandit
from bandit_theory.model.policies import CustomPolicy
from bandit_theory.model.quantities import Regret

x = sympy.Symbol("x")


class Fatal(CustomPolicy):
    start = choose = update = lambda *arguments: os._exit(9)


true = Claim("my/true", title="True", states=x**2 >= 0, proof=[Step("eq-1", x**2 + 1 > 0)])
known = Claim(
    "my/known",
    title="Known to be false",
    states=x**2 >= x,
    errata=[Erratum(kind="false", printed="x is too much.", repair="Use 0.", survives=False)],
)
false = Claim("my/false", title="False", states=x**2 >= 2 * x)
fatal = Claim("my/fatal", title="Fatal", given=[bernoulli_bandit], states=Regret(Fatal(), 5) <= 1)
malformed = Claim("my/malformed", title="No bandit", states=Regret(Fatal(), 5) <= 1)
"""


@pytest.fixture
def paper(tmp_path, monkeypatch):
    """A user's file of claims, in the working folder."""
    monkeypatch.chdir(tmp_path)
    (tmp_path / "paper.py").write_text(PAPER)
    return "paper.py"
