import subprocess
import sys

TESTS = """\
import pytest, sympy
from bandit_theory.claims.claim import Claim, Erratum
from bandit_theory.testing import assert_claim, claims

x = sympy.Symbol("x")
erratum = Erratum(kind="false", printed="Too much.", repair="", survives=False)
known = Claim("my/known", title="", states=x**2 >= x, errata=[erratum])
false = Claim("my/false", title="", states=x**2 >= x)

@pytest.mark.parametrize("claim", claims(known, false))
def test_claim(claim, record_property):
    assert_claim(claim, record=record_property)

def test_snapshot():
    assert_claim(known, expected={"statement": "consistent"})
"""


def test_each_claim_is_a_test_and_the_summary_lists_the_errata_under_xdist(tmp_path):
    (tmp_path / "test_paper.py").write_text(TESTS)
    (tmp_path / "conftest.py").write_text(
        "from bandit_theory.testing import pytest_terminal_summary"
    )
    command = [sys.executable, "-m", "pytest", "-n", "1", "-rA", "--tb=short"]
    printed = subprocess.run(command, cwd=tmp_path, capture_output=True, encoding="utf-8").stdout
    assert "PASSED test_paper.py::test_claim[my/known]" in printed
    assert "FAILED test_paper.py::test_claim[my/false]" in printed
    assert "the statement is refuted, and in the snapshot consistent" in printed
    assert "my/known, the statement: refuted (false). Too much." in printed
