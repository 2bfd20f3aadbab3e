"""A proof of Theorem 4 for the SEC1 that falls back on the best empirical mean.

It keeps the printed bounds (6), (7) and (9), and borrows every step that needs no change.
"""

from sympy import Eq, Sum, Symbol, exp, floor

from bandit_theory.claims.claim import Step
from bandit_theory.formula.relations import equal
from bandit_theory.logic.hints import Substitute
from bandit_theory.model.events import Committed, Mean
from bandit_theory.model.library import sec1
from bandit_theory.model.notation import SumOverGaps, gap
from bandit_theory.model.quantities import CommitRegret, Expectation, Probability
from bandit_theory.papers.committing.formulas import sec1_bound
from bandit_theory.papers.committing.notation import Delta, T, gamma, gap_sum, i, n, r_N, suboptimal
from bandit_theory.papers.committing.sec1 import (
    P_iid,
    P_r,
    eps_2,
    late,
    late_rounds,
    mean_N,
    mean_R,
    q,
    switch,
)
from bandit_theory.papers.committing.theorem_4_choice import (
    before_commitment,
    both,
    bound_9,
    combined,
    per_arm,
)
from bandit_theory.papers.committing.theorem_4_stopping import (
    bound_6,
    bound_7,
    excursions,
    first_exits,
    hoeffding,
    in_powers,
    late_case,
    root_T,
    series,
    short_run,
    simplified,
    summed,
    survival,
    tail_bounds,
    tail_sum,
)


def printed(*names: str) -> list[str]:
    """Return the ids by which steps of the printed proof are borrowed."""
    return [f"committing/theorem-4:{name}" for name in names]


Reg = CommitRegret(sec1("best"), T, gamma)
mean_r = Expectation(sec1("best"), T, r_N)
chosen = Probability(sec1("best"), T, Eq(Committed(), i))
ahead = P_iid(n, Mean(i) >= Mean(1))
geometric = 2 / T**2 + series * (1 - exp(-2 * eps_2**2 * (n - switch + 1)))
late_sum = root_T / (1 - q) * (bound_6 + root_T)

steps = [
    Step("eq-6.2", first_exits <= excursions, given=late, cases=[late_case]),
    Step("eq-6.4", hoeffding <= geometric, given=late),
    Step("eq-6.5", geometric <= in_powers, given=late),
    Step(
        "eq-6",
        P_r(n) <= bound_6,
        given=late,
        uses=["eq-6.2", "eq-6.4", "eq-6.5", *printed("eq-6.1", "eq-6.3", "eq-6.6")],
        follows=True,
    ),
    Step("eq-7.1", equal(mean_N, 1 + tail_sum), cases=[short_run]),
    Step("eq-7.3", tail_bounds <= summed),
    Step("eq-7.5", 1 + simplified <= bound_7, note="The slack in this link pays for round 1."),
    Step(
        "eq-7",
        mean_N <= bound_7,
        uses=["eq-7.1", "eq-7.3", "eq-7.5", *printed("eq-7.2", "eq-7.4")],
        follows=True,
    ),
    Step("round", mean_R <= gap_sum * mean_N, note="A round pulls each arm at most once."),
    Step("eq-8", mean_R <= gap_sum * bound_7, uses=["eq-7", "round"], follows=True),
    Step("simple.1", equal(mean_r, SumOverGaps(gap * chosen))),
    Step(
        "ways-to-err",
        chosen <= P_r(switch) + Sum(both + ahead, late_rounds),
        given=suboptimal,
        cases=[{**short_run, i: 2}],
        note="The best arm leaves early, or before arm i, or with arm i and with no more reward.",
    ),
    Step("early", P_r(switch) <= 2 / T**2, uses=printed("eq-5")),
    Step("ahead", ahead <= exp(-n * Delta**2), given=[suboptimal, late], note="By Hoeffding."),
    Step(
        "late-term",
        both + ahead <= survival * (bound_6 + root_T),
        given=[suboptimal, late],
        uses=["eq-6", "ahead", *printed("kept")],
        follows=True,
    ),
    Step("series", Sum(survival * (bound_6 + root_T), late_rounds) <= late_sum),
    Step(
        "late",
        Sum(both + ahead, late_rounds) <= Sum(survival * (bound_6 + root_T), late_rounds),
        given=suboptimal,
        uses=["late-term"],
        hints=[Substitute(Symbol("B"), bound_6 + root_T), Substitute(Symbol("m"), floor(switch))],
        follows=True,
    ),
    Step("collected", 2 / T**2 + late_sum <= per_arm),
    Step(
        "chosen",
        chosen <= per_arm,
        given=suboptimal,
        uses=["ways-to-err", "early", "late", "series", "collected"],
        follows=True,
    ),
    Step("eq-9", mean_r <= bound_9, uses=["simple.1", "chosen"], follows=True),
    Step("split", Reg <= before_commitment + mean_r),
    Step("total.1", Reg <= combined, uses=["eq-7", "eq-8", "eq-9", "split"], follows=True),
    Step(
        "total",
        Reg <= sec1_bound(T, gamma),
        uses=["total.1", *printed("total.2", "total.3")],
        follows=True,
    ),
]
