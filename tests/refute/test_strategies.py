import math
from fractions import Fraction

import pytest
import sympy
from hypothesis import HealthCheck, find, given, settings

from bandit_theory.claims.hypotheses import Integers, as_hypotheses, bernoulli_bandit
from bandit_theory.claims.translation import sequent_of
from bandit_theory.formula.relations import equal
from bandit_theory.logic.propositions import FALSE
from bandit_theory.model.instances import Bandit, BetaPrior, Shuffled
from bandit_theory.model.notation import K, arm, best_mean, gap, min_gap
from bandit_theory.refute.instances.drawing import cases
from bandit_theory.refute.instances.strategies import horizons, instances, priors

n, m, h = sympy.symbols("n m h")
QUICK = settings(
    max_examples=60,
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
SEARCH = settings(QUICK, max_examples=1000)


@pytest.mark.parametrize(
    "edge",
    [
        lambda x: 0 < sorted(x.gaps)[1] < Fraction(1, 10**5),
        lambda x: 0 in x.means and 1 in x.means,
        lambda x: x.arms > 2 and len(set(x.means)) == 2,
        lambda x: x.gaps[-1] == 0,
    ],
    ids=["tiny gap", "means of 0 and 1", "tied worse arms", "best arm last"],
)
def test_instances_reach_the_edge(edge):
    assert edge(find(instances(), edge, settings=SEARCH))


@QUICK
@given(instances(Bandit(distinct=True), K >= 3, best_mean < 1, min_gap >= 0.05))
def test_instances_meet_their_hypotheses(instance):
    first, second, *_ = sorted(instance.means, reverse=True)
    assert len(set(instance.means)) == instance.arms >= 3
    assert first < 1
    assert first - second >= Fraction(1, 20)


def test_horizons_reach_both_ends():
    assert find(horizons(5), lambda value: True, settings=SEARCH) == 5
    assert find(horizons(5), lambda value: value > 10**16, settings=SEARCH) <= 10**18


@pytest.mark.parametrize("kind", [Shuffled, BetaPrior])
def test_priors_come_in_both_kinds(kind):
    assert find(priors(K >= 3), lambda prior: isinstance(prior, kind), settings=SEARCH).arms == 3


HYPOTHESES = [
    bernoulli_bandit,
    Integers(n, arm),
    n >= K + 4 * K * sympy.log(n) / min_gap**2,
    n >= 2 * K,
    arm >= 2,
    arm <= K,
    h >= 1,
    h < n / 2,
    equal(m, sympy.ceiling(sympy.log(n) / gap**2)),
]


@QUICK
@given(cases(sequent_of(FALSE, as_hypotheses(HYPOTHESES)), []))
def test_cases_meet_implicit_bounds_and_definitions(case):
    at, arms = case.point, case.instance.arms
    assert at[n] >= arms + 4 * arms * math.log(at[n]) / at[min_gap] ** 2
    assert 1 <= at[h] < at[n] / 2
    own_gap = case.instance.gaps[case.instance.labels[int(at[arm]) - 1]]
    assert at[m] == pytest.approx(math.ceil(math.log(at[n]) / own_gap**2), rel=1e-12)
