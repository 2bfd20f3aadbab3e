"""The inner imports that the released manual shows still work."""

import subprocess
import sys
from importlib import import_module

import pytest

from bandit_theory.aliases import MOVED
from bandit_theory.vocabulary import Instance, Probability, Pulls, policies

SHOWN = [
    # docs/exact.md
    "engine.exact.exact",
    "engine.exact.exact_curve",
    "engine.exact.exact_work",
    "model.events.Mean",
    "model.events.Pulls",
    "model.instances.Instance",
    "model.library.ucb1",
    "model.quantities.Probability",
    # docs/prover.md
    "prover.reading.problems",
    "prover.search.prove",
    # docs/architecture.md
    "symbolic.rounding.replaced",
    # docs/experiments.md, and the study that it gives as an example
    "empirical.study.Study",
    "empirical.results.Record",
    "empirical.results.Results",
    "empirical.sentences.AtMost",
    "empirical.sentences.Measured",
    "empirical.sentences.judge",
    "empirical.sentences.within",
    "model.quantities.Regret",
    "papers.gradband.experiments.problems.PROBLEMS",
    "report.exhibits.Experiment",
    "report.exhibits.Grid",
    "report.exhibits.Observation",
]
FORMS = [
    "from {module} import {name} as found",
    "from {module} import *; found = {name}",
    "from {parent} import {child}; found = {child}.{name}",
    "import {module}; found = {module}.{name}",
    "import {module} as module; found = module.{name}",
    "import importlib; found = importlib.import_module('{module}').{name}",
]


@pytest.mark.parametrize("path", SHOWN)
def test_each_form_of_import_gives_the_object_itself(path):
    old, _, name = path.rpartition(".")
    expected = getattr(import_module(f"bandit_theory.{MOVED.get(path, old)}"), name)
    module = f"bandit_theory.{old}"
    parent, _, child = module.rpartition(".")
    for form in FORMS:
        names = {}
        exec(form.format(module=module, parent=parent, child=child, name=name), names)
        assert names["found"] is expected, form


def test_an_old_path_may_be_the_first_import_and_loads_no_library():
    program = (
        "import sys, bandit_theory.prover.search;print({'sympy', 'numpy', 'z3'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "set()\n"


def test_a_name_that_was_never_shown_is_an_import_error():
    with pytest.raises(ImportError, match="Search"):
        from bandit_theory.prover.search import Search  # noqa: F401
    with pytest.raises(ModuleNotFoundError):
        import_module("bandit_theory.engine.simulate")


def test_the_prover_is_called_as_the_manual_showed():
    from bandit_theory.prover.reading import problems
    from bandit_theory.prover.search import prove

    (problem,) = problems("log(1 + x) >= 2x/(2 + x)", ["x >= 0"])
    finding = prove(problem, library=False)
    assert finding.verdict == "proved"
    first, *others = finding.proof
    assert (first.depth, first.formula) == (0, "log(x + 1) >= 2*x/(x + 2)")
    assert r"\log" in first.latex
    assert others
    assert all(line.reason for line in others)


def test_an_exact_value_is_asked_for_as_the_manual_showed():
    from bandit_theory.engine.exact import exact, exact_work

    # UCB1 pulls each arm once before it looks at an index.
    question = Probability(policies.ucb1, 2, Pulls(2) < 1), Instance([0.6, 0.4])
    assert exact_work(*question) > 0
    assert exact(*question) == 0
