"""The worked examples run, through the public API alone."""

import ast
from pathlib import Path

import nbformat
import pytest
from nbclient import NotebookClient

import bandit_theory

EXAMPLES = Path(__file__).parents[1] / "examples"
PUBLIC = {f"bandit_theory{name}" for name in ("", ".vocabulary", ".workbench", ".testing")}


def test_the_proof_of_ucb1s_bound_holds_step_by_step():
    result = bandit_theory.verify(EXAMPLES / "ucb1.py", jobs=1)["ucb1/theorem-1"]
    assert result.statement.verdict == "proved"
    assert [each.verdict for each in result.steps.values()] == ["proved"] * 14


def test_the_tutorial_runs_and_typesets_its_answers(tmp_path, monkeypatch):
    monkeypatch.setenv("IPYTHONDIR", str(tmp_path))
    notebook = nbformat.read(EXAMPLES / "tutorial.ipynb", as_version=4)
    NotebookClient(notebook, timeout=600, resources={"metadata": {"path": tmp_path}}).execute()
    outputs = [each for cell in notebook.cells for each in cell.get("outputs", [])]
    typeset = [each["data"].get("text/latex", "") for each in outputs if "data" in each]
    assert sum("proved" in each for each in typeset) >= 4
    assert not any("NOT CHECKED" in each for each in typeset)


@pytest.mark.parametrize("path", sorted(EXAMPLES.glob("*.py")), ids=lambda path: path.name)
def test_an_example_imports_only_the_public_api(path):
    imports = ast.walk(ast.parse(path.read_text("utf-8")))
    modules = {each.module for each in imports if isinstance(each, ast.ImportFrom)}
    assert {each for each in modules if each.startswith("bandit_theory")} <= PUBLIC
