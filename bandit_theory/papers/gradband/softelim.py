"""SoftElim in the notation of Appendix C: as formulas in one round, and as events of its run."""

import sympy
from sympy import Eq, Rational, Sum, ceiling, exp, log, sqrt, symbols

from bandit_theory.claims.hypotheses import Integers
from bandit_theory.formula.families import Family
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.relations import Each, equal
from bandit_theory.model import state
from bandit_theory.model.events import Arm, Mean, Pulls
from bandit_theory.model.library import softelim, unif
from bandit_theory.model.notation import K, gap, means
from bandit_theory.model.quantities import Expectation, SumOverRounds
from bandit_theory.papers.gradband.notation import i, j, mu_1, n, s, t, w

m, k, gamma, ell, muhat_max = symbols("m k gamma ell muhat_max")
muhat, T = Family("muhat"), Family("T")
policy = softelim(w=sqrt(8))

fixed_arm = (Integers(i), i >= 2, i <= K)
fixed_round = (fixed_arm, Integers(t), t >= K + 1, t <= n)
any_m = (Integers(m), m >= 1)
papers_m = (any_m, equal(m, ceiling(16 * log(n) / gap**2)))
papers_gamma = (gamma > 0, equal(gamma, Rational(1, 8)))


def logit(arm: sympy.Expr, w_value: sympy.Expr) -> sympy.Expr:
    """Return −S/w² for an arm, read off the formula that the engine runs."""
    words = {state.ArmMax(state.mean): muhat_max, state.mean: muhat[arm], state.pulls: T[arm]}
    return softelim(w).logit.xreplace({**words, w: w_value})


def p(arm: sympy.Expr) -> sympy.Expr:
    """Return the probability of pulling an arm, with γ = 1/w²."""
    return exp(logit(arm, 1 / sqrt(gamma))) / Sum(exp(logit(j, 1 / sqrt(gamma))), (j, 1, K))


# Equation (12), with k an arm that attains the maximum.
eq_12 = (
    Integers(k),
    k >= 1,
    k <= K,
    equal(muhat_max, muhat[k]),
    Each(j, 1, K, muhat[j] <= muhat_max),
)

pulled = Eq(Arm(), i)
E_1 = Mean(1) > mu_1 - gap / 4
E_i = Mean(i) < means[i] + gap / 4
often_1, often_i = Pulls(1) > m, Pulls(i) > m


def E(value: sympy.Expr) -> sympy.Expr:
    """Return an expectation in round t."""
    return Expectation(policy, n, value, at=t)


def P(event: sympy.Basic) -> sympy.Expr:
    """Return the probability of an event in round t."""
    return E(Indicator(event))


def sum_E(value: sympy.Expr) -> sympy.Expr:
    """Return the sum of an expectation over the rounds K + 1 to n."""
    return SumOverRounds(policy, n, value, first=K + 1)


def sum_P(event: sympy.Basic) -> sympy.Expr:
    """Return the sum of an event's probability over the rounds K + 1 to n."""
    return sum_E(Indicator(event))


def after_s_pulls(value: sympy.Expr) -> sympy.Expr:
    """Return an expectation over the first s rewards of each arm, whichever rounds they fall in."""
    return Expectation(unif, K * s, value)


term_1 = sum_P(pulled & ~often_i)
term_2 = sum_P(pulled & often_i & ~often_1)
term_3 = sum_P(pulled & often_i & often_1)
