from bandit_theory import catalog
from bandit_theory.claims.findings import ClaimResult
from bandit_theory.report.results import CheckedClaim, Verification
from bandit_theory.report.summary import describe_run


def test_a_steps_erratum_is_never_put_down_to_the_statement(run):
    bound = run.claims[0]
    assert "Erratum in step eq-2" in describe_run(Verification((bound,)))

    step = catalog.Entry(bound.paper, bound.claim, "eq-2").subject
    alone = CheckedClaim(ClaimResult(step, bound.result.steps["eq-2"]), bound.paper)
    printed = describe_run(Verification((alone,)))
    assert "x for 0." in printed
    assert "statement" not in printed
