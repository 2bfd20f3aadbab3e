"""Judges "for some ordering" and "for some instance" in one case."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from fractions import Fraction
from itertools import permutations

from bandit_theory.claims.findings import Evidence
from bandit_theory.evaluate.point.enclose import bounds, enclose, show
from bandit_theory.formula.conditions import atoms, readings
from bandit_theory.formula.relations import Relation
from bandit_theory.model.instances import Instance
from bandit_theory.model.notation import K
from bandit_theory.model.policies import BayesOptimal, CommitAfter, Policy
from bandit_theory.model.quantities import Quantity
from bandit_theory.witness.cases import Case
from bandit_theory.witness.outcomes import Outcome, Status, Trial, judge, trivial_truth
from bandit_theory.witness.valuation import TooCostly, Valuation

_MOST_ORDERED_ARMS = 4
_MOST_ARMS = 20
_HARD_GAPS = tuple(map(Fraction, ("1/2", "1/4", "1/10", "1/30", "1/100")))


def judge_some_ordering(relation: Relation, case: Case, trial: Trial) -> Outcome:
    """Return the outcome of an order in which the relation holds, or that it fails in all."""
    assert case.instance is not None
    if needs_prior(relation):
        # Told the order, this policy would never err. Under the shuffle it can be taken to be
        # symmetric, and then each order has the average value.
        return judge(relation, case, replace(trial, shuffled=True))
    if case.instance.arms > _MOST_ORDERED_ARMS:
        return Outcome(case, Status.TOO_COSTLY)
    orders = sorted(set(permutations(case.instance.means)))
    rewards = case.instance.rewards
    reordered = (replace(case, instance=Instance(order, rewards)) for order in orders)
    return _most_favourable(relation, reordered, trial)


def judge_some_instance(relation: Relation, case: Case, trial: Trial) -> Outcome:
    """Return the outcome of a hard instance, or a failure that no instance could avoid."""
    valuation = Valuation(None, trial.allowance)
    try:
        truth = trivial_truth(relation, case, valuation)
    except TooCostly:
        return Outcome(case, Status.TOO_COSTLY)
    if truth is False:
        lhs, rhs = (_at_best(each, case, valuation) for each in readings(relation))
        remark = "It fails whatever the policy and the instance, by the quantity's trivial range."
        return Outcome(case, Status.FAILS, Evidence.SYMBOLIC, lhs, rhs, remark=remark)
    arms = int(case.point[K])
    if truth or arms > _MOST_ARMS:
        return Outcome(case, Status.VACUOUS if truth else Status.TOO_COSTLY)
    others = tuple(pair for pair in case.values if pair[0] != K)
    candidates = (Case(others, instance) for instance in _hard_instances(arms))
    best = _most_favourable(relation, candidates, replace(trial, shuffled=needs_prior(relation)))
    if best.is_fault:
        return replace(best, status=Status.UNRESOLVED, remark="no instance tried meets the bound")
    return best


def _at_best(relation: Relation, case: Case, valuation: Valuation) -> str:
    """Show the left side, or the end of its trivial range that comes nearest to the right."""
    value = enclose(relation.lhs, case.point, atom=valuation.trivial)
    if not relation.lhs.atoms(Quantity) or relation.op in ("==", "!="):
        return show(value)
    low, high = (round(end, 7) + 0.0 for end in bounds(value))
    return f"at most {high:.7g}" if relation.op in (">", ">=") else f"at least {low:.7g}"


def needs_prior(relation: Relation) -> bool:
    """Whether the relation speaks of the Bayes-optimal policy, which must not know the order."""
    return any(_is_bayesian(each.policy) for each in atoms([relation], Quantity))


def _is_bayesian(policy: Policy) -> bool:
    if isinstance(policy, CommitAfter):
        return _is_bayesian(policy.explore)
    return isinstance(policy, BayesOptimal)


def _hard_instances(arms: int) -> Iterator[Instance]:
    """Yield the usual instances of lower bounds: one arm a little above the rest."""
    for gap in _HARD_GAPS:
        rest = [Fraction(1, 2)] * (arms - 1)
        yield Instance([*rest, Fraction(1, 2) + gap])
        yield Instance([Fraction(1, 2) + gap, *rest])
    yield Instance([0] * (arms - 1) + [1])


def _most_favourable(relation: Relation, cases: Iterable[Case], trial: Trial) -> Outcome:
    """Stop at the first case that holds. Report a fault only if every case has one."""
    outcomes: list[Outcome] = []
    for case in cases:
        outcomes.append(judge(relation, case, trial))
        if outcomes[-1].status in (Status.HOLDS, Status.VACUOUS, Status.TOO_COSTLY):
            best = outcomes[-1]
            break
    else:
        best = min(outcomes, key=lambda each: (each.is_fault, each.pressure))
    return replace(best, work=sum(each.work for each in outcomes))
