"""The rules of the design that the layers of import-linter cannot express."""

import ast
import re
from graphlib import TopologicalSorter
from pathlib import Path

ROOT = Path(__file__).parents[1]
PACKAGE = ROOT / "bandit_theory"
TREES = {
    ".".join(path.relative_to(ROOT).with_suffix("").parts).removesuffix(".__init__"): ast.parse(
        path.read_text("utf-8")
    )
    for path in PACKAGE.rglob("*.py")
}


def imported(tree):
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom):
            for name in node.names:
                module = f"{node.module}.{name.name}"
                yield module if module in TREES else node.module


def test_no_imports_run_in_a_circle_even_inside_functions():
    graph = {name: set(imported(tree)) & TREES.keys() - {name} for name, tree in TREES.items()}
    assert len(list(TopologicalSorter(graph).static_order())) == len(TREES)


def test_one_module_says_proved_refuted_or_ill_posed():
    def gives_verdict(call):
        words = (*call.args, *(each.value for each in call.keywords if each.arg == "verdict"))
        return any(re.match(r"Verdict\.(PROVED|REFUTED|ILL_POSED)", ast.unparse(x)) for x in words)

    givers = {
        name
        for name, tree in TREES.items()
        if any(isinstance(node, ast.Call) and gives_verdict(node) for node in ast.walk(tree))
    }
    # An experiment's sentence is no claim. Its verdict is a statistical test of stored numbers.
    assert givers == {"bandit_theory.verdicts.verdict", "bandit_theory.empirical.sentences"}
