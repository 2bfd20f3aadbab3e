import random_statements
import sympy
from random_statements import evaluate, examine, main, statements, tally
from statement_templates import TEMPLATES, n

from bandit_theory.claims.hypotheses import as_hypotheses
from bandit_theory.claims.translation import sequent_of
from bandit_theory.formula.relations import Relation
from bandit_theory.vocabulary import Bandit, Expectation, K, Pulls, policies

QUICK = {template: weight for template, weight in TEMPLATES.items() if weight >= 35}


def test_some_statements_are_proved_and_some_false_and_none_both():
    # A statement about round robin may need a lemma that takes seconds to prove.
    drawn = (each for _, each in statements(30, 1, QUICK) if "unif" not in str(each.goal))
    counts = tally(map(examine, drawn))
    assert counts["Both"] == 0
    assert min(counts["Proved"], counts["False"]) >= 3


def test_every_template_gives_statements_with_cases():
    for template in TEMPLATES:
        for _, sequent in statements(2, 0, {template: 1}):
            assert next(random_statements.cases(sequent))


def test_a_statement_is_false_only_in_a_case_that_meets_its_hypotheses():
    pulled = Relation(Expectation(policies.ucb1, n, Pulls(2)), ">=", sympy.S.One)
    _, failure = evaluate(sequent_of(pulled, as_hypotheses([Bandit()])))
    assert failure.point[n] < failure.point[K]
    assert evaluate(sequent_of(pulled, as_hypotheses([Bandit(), n >= K]))) == (16, None)


def test_a_prover_that_proves_everything_is_caught(monkeypatch, capsys):
    monkeypatch.setattr(random_statements, "is_proved", lambda *_: True)
    monkeypatch.setattr(random_statements, "prove_shared_lemmas", lambda: None)
    assert main(["--count", "10", "--only", "counts"]) == 1
    assert "PROVED AND FALSE counts: " in capsys.readouterr().out
