from dataclasses import replace

import pytest
import sympy
from mutant_checks import Fate, fates
from mutants import mutants

from bandit_theory.catalog import select
from bandit_theory.claims.claim import Claim
from bandit_theory.claims.findings import Effort
from bandit_theory.claims.statements import ForAny
from bandit_theory.formula.relations import Relation
from bandit_theory.refute.instances.budget import Settings

n, t, x = sympy.symbols("n t x")
SETTINGS = Settings(Effort.QUICK, 0)


def test_each_kind_of_slip_is_made():
    line = Relation(sympy.Sum(1 / t, (t, 1, n)), "<=", 1 + sympy.log(n))
    made = {(each.kind, str(each.states), len(each.given)) for each in mutants(line, [])}
    assert made >= {
        ("flip a sign", "Sum(1/t, (t, 1, n)) <= 1 - log(n)", 0),
        ("drop a term", "Sum(1/t, (t, 1, n)) <= log(n)", 0),
        ("halve a constant", "Sum(1/t, (t, 1, n)) <= log(n) + 1/2", 0),
        ("shift an index", "Sum(1/t, (t, 2, n)) <= log(n) + 1", 0),
    }


def test_a_statement_with_a_list_of_examples_has_mutants():
    states = ForAny(x + 1 >= 0, name=x, what="any function", examples=[n**2])
    assert "drop a term" in {each.kind for each in mutants(states, [])}


def test_a_mutant_that_is_true_is_not_counted_as_missed():
    claim = Claim("test/claim", title="", states=x**2 <= x, given=[x >= 0, x <= 1])
    found = {(str(m.states), len(m.given)): fate for m, fate in fates(claim, None, 9, SETTINGS)}
    assert found["-x**2 <= x", 2] is Fate.TRUE
    assert found["x**2 <= x/2", 2] is Fate.REFUTED
    assert found["x**2 <= x", 1] is Fate.REFUTED


@pytest.mark.parametrize("target", ["gradband/lemma-3", "gradband/theorem-1a"])
def test_a_sample_of_a_bundled_identitys_mutants_is_caught(target):
    claim = replace(select([target])[0].claim, proof=(), errata=(), repaired=None)
    slips = [f for m, f in fates(claim, None, 1, SETTINGS) if m.kind != "drop a hypothesis"]
    assert len(slips) >= 3
    assert set(slips) == {Fate.REFUTED}
