"""SEC1 in the notation of Section 5: its constants, and the events of its run."""

import sympy
from sympy import Abs, Eq, Piecewise, Sum, ceiling, exp, floor, log

from bandit_theory.claims.hypotheses import Integers
from bandit_theory.formula.functions import Indicator
from bandit_theory.model import state
from bandit_theory.model.events import ExitPhase, Mean, StoppingPhase
from bandit_theory.model.library import sec1, unif
from bandit_theory.model.notation import K
from bandit_theory.model.policies import EliminationPolicy
from bandit_theory.model.quantities import Expectation, Probability
from bandit_theory.papers.committing.notation import R_N, Delta, T, i, n, r_N, theta_star

j = sympy.Symbol("j")
alpha, eps_1, eps_2 = 1 / Delta**2, 1 / Delta, Delta / 2
switch = alpha * log(T)
"""The round α ln T, at which the threshold changes. It need not be a whole number."""
q = exp(-(Delta**2) / 2)

early = [Integers(n), n >= 1, n <= switch]
late = [Integers(n), n > switch, n <= T]
early_rounds = (n, 1, floor(switch))
late_rounds = (n, floor(switch) + 1, T)
from_switch = (j, ceiling(switch), n)

run = sec1("random")
"""What happens before the commitment is the same under either fallback."""


def P(event: sympy.Basic) -> Expectation:
    """Return the probability of an event in SEC1's run."""
    return Probability(run, T, event)


def P_k(arm: sympy.Expr, rounds: sympy.Expr) -> Expectation:
    """Return the probability that an arm's own rewards keep it in through so many rounds."""
    return P(ExitPhase(arm) > rounds)


def P_r(rounds: sympy.Expr) -> Expectation:
    """Return the probability that the best arm's rewards reject it within so many rounds."""
    return P(ExitPhase(1) <= rounds)


def S(arm: sympy.Expr, pulls: sympy.Expr) -> sympy.Expr:
    """Return the sum of an arm's first rewards, inside ``P_iid`` of as many pulls."""
    return pulls * Mean(arm)


def P_iid(pulls: sympy.Expr, event: sympy.Basic) -> Expectation:
    """Return the probability of an event after so many pulls of every arm."""
    return Probability(unif, K * pulls, event)


def band(name: str, width: sympy.Expr) -> EliminationPolicy:
    """Return a walk whose ``ExitPhase`` is the first j with |S_j − j·θ*| above the width."""
    return EliminationPolicy(
        name=name,
        target=state.phase,
        deviation=Abs(state.total - state.phase * theta_star),
        threshold=width.xreplace({T: state.horizon, j: state.phase}),
    )


fixed_band = band("fixed_band", eps_1 * log(T))
band_h = band("band_h", Piecewise((eps_1 * log(T), j <= switch), (eps_2 * j, True)))

N_s = StoppingPhase()
others_kept = Sum(Indicator(ExitPhase(i) > n), (i, 2, K))
all_others_rejected = Eq(others_kept, 0)
mean_N, mean_R, mean_r = (Expectation(run, T, value) for value in (N_s, R_N, r_N))
