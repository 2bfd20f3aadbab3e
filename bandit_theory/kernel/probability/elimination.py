"""What holds in every run of a policy that explores in phases and then commits.

An arm that never leaves has an exit phase beyond every number that a proof mentions. So the rule
for leaving is only read at a phase that is shown to be at most some fixed number.
"""

from collections.abc import Iterator

import sympy

from bandit_theory.formula.relations import Relation, equal
from bandit_theory.formula.substitute import substitute, variables
from bandit_theory.kernel.probability.facts import Fact, is_time, whole, with_parameters
from bandit_theory.kernel.rules.base import require
from bandit_theory.logic.propositions import definedness, is_integer
from bandit_theory.model import state
from bandit_theory.model.notation import K
from bandit_theory.model.policies import EliminationPolicy
from bandit_theory.model.random_variables import Random, Run, Word, is_random, sample_mean


def one_phase(run: Run) -> tuple[sympy.Expr, tuple[Relation, ...]] | None:
    """Return the pulls of each arm, for a policy that drops none and commits after one phase."""
    policy = run.policy
    if not isinstance(policy, EliminationPolicy) or policy.last_phase != policy.first_phase:
        return None
    words = with_parameters(run, {state.phase: policy.last_phase})
    if policy.deviation != 0 or policy.threshold != 0 or variables(policy.target) - {*words}:
        return None
    target = substitute(policy.target, words)
    return target, (*is_time(run, run.horizon, 1), is_integer(target), Relation(target, ">=", 1))


def by_own_rewards(run: Run) -> bool:
    """Whether each phase pulls each arm in play once, and its own rewards decide if it leaves."""
    policy = run.policy
    return (
        isinstance(policy, EliminationPolicy)
        and (policy.target, policy.first_phase, policy.last_phase) == (state.phase, 1, sympy.oo)
        and not sympy.Tuple(policy.deviation, policy.threshold).has(
            state.ArmMax, state.ArmSum, state.BetaDraw, state.GittinsIndex
        )
    )


def stays(run: Run, arm: sympy.Expr, phase: sympy.Expr) -> Relation:
    """Return the relation that keeps an arm in after a phase."""
    assert isinstance(run.policy, EliminationPolicy)
    mean, rule = sample_mean(arm, phase), (run.policy.deviation, run.policy.threshold)
    own = {state.phase: phase, state.pulls: phase, state.mean: mean, state.total: phase * mean}
    words = with_parameters(run, own)
    require(all(variables(each) <= words.keys() for each in rule), "no rule reads that formula")
    return Relation(substitute(rule[0], words), "<=", substitute(rule[1], words))


def of_phases(x: Random) -> Iterator[Fact]:
    """Yield what the phases say of the counts, the exits and the commitment."""
    if x.run is None or not isinstance(x.run.policy, EliminationPolicy):
        return
    run, n = x.run.until_commitment(), x.run.horizon
    is_count = x.word is Word.PULLS and x.arguments[1] == n
    if single := one_phase(run):
        target, needs = single
        if is_count:
            yield Fact(Relation(x, "<=", target), needs)
            fits = Relation(K * target, "<=", n), *whole(x.arguments[0], 1, K)
            yield Fact(equal(x, target), (*needs, *fits))
        if x.word is Word.STOPPING_TIME:
            yield Fact(equal(x, sympy.Min(n, K * target, evaluate=False)), needs)
        if x.word is Word.COMMITTED:
            yield Fact(Relation(x, ">=", 1), (*needs, Relation(K * target, "<", n)))
    if by_own_rewards(run):
        last, needs = Random(Word.STOPPING_PHASE, run), is_time(run, n, 1)
        if is_count:
            yield Fact(Relation(x, "<=", last), needs)
        if x.word is Word.STOPPING_TIME:
            yield Fact(Relation(x, "<=", K * last), needs)
        if x.word is Word.EXIT_PHASE:
            yield from map(Fact, whole(x, 1, x)[:2])
        if x.word is Word.STOPPING_PHASE:
            yield from (Fact(each, needs) for each in whole(x, 1, n))
        if x.word is Word.RIVAL:
            # A phase is played only while two arms are in, and one of those is not the best.
            yield from map(Fact, whole(x, 2, K))
            yield Fact(Relation(Random(Word.EXIT_PHASE, run, x), ">=", last), needs)


def of_stop(x: Random) -> Iterator[Fact]:
    """Yield that a run which stops early, with a worse arm still in, has lost the best arm."""
    if x.word is Word.EXIT_PHASE and x.run and by_own_rewards(x.run):
        run = x.run.until_commitment()
        last, stop = (Random(each, run) for each in (Word.STOPPING_PHASE, Word.STOPPING_TIME))
        needs = Relation(stop, "<", run.horizon), Relation(x, ">", last), *whole(*x.arguments, 2, K)  # type: ignore[call-arg]
        yield Fact(Relation(Random(Word.EXIT_PHASE, run, 1), "<=", last), needs)


def of_exit(x: Random, phase: sympy.Expr, most: sympy.Expr) -> Iterator[Fact]:
    """Yield that an arm meets the rule at each phase before its exit, and breaks it there."""
    if x.run and by_own_rewards(x.run) and not is_random(most):
        kept = stays(x.run, x.arguments[0], phase)
        needs = (*whole(x.arguments[0], 1, K), *whole(phase, 1, most))
        needs += (*definedness(kept.lhs, kept.rhs),)
        yield Fact(kept, (*needs, Relation(phase, "<", x)))
        yield Fact(kept.negated(), (*needs, equal(phase, x)))


def of_commitment(x: Random, i: sympy.Expr, j: sympy.Expr) -> Iterator[Fact]:
    """Yield what follows for another arm j, where the policy commits to arm i."""
    assert x.run
    run = x.run.until_commitment()
    if single := one_phase(run):
        target, needs = single
        yield Fact(Relation(sample_mean(j, target), "<=", sample_mean(i, target)), needs)
    if by_own_rewards(run):
        last = Random(Word.STOPPING_PHASE, run)
        own, other = (Random(Word.EXIT_PHASE, run, each) for each in (i, j))
        yield Fact(Relation(other, "<=", last), (Relation(i, "!=", j),))
        if getattr(x.run.policy, "fallback", None) == "best":
            yield Fact(Relation(own, ">=", last))
            # If arm i left too, then no arm was left, and it had the best mean of the last phase.
            tied = Relation(own, "<=", other), Relation(other, "<=", last)
            yield Fact(Relation(sample_mean(j, other), "<=", sample_mean(i, other)), tied)
