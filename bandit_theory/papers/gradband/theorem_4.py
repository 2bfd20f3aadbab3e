"""Theorem 4 (Appendices C.2 and C.3): the regret of SoftElim."""

from dataclasses import replace

from sympy import E as e
from sympy import Rational, exp, log

from bandit_theory.claims.claim import Claim, Erratum, Step
from bandit_theory.claims.hypotheses import bounded_bandit
from bandit_theory.claims.repairs import mend
from bandit_theory.formula.relations import equal
from bandit_theory.model.notation import SumOverGaps, gap
from bandit_theory.model.quantities import Regret
from bandit_theory.papers.gradband import theorem_4_term_2, theorem_4_term_3
from bandit_theory.papers.gradband.formulas import softelim_bound
from bandit_theory.papers.gradband.notation import i, n, softelim_definition, standing
from bandit_theory.papers.gradband.softelim import (
    any_m,
    fixed_arm,
    gamma,
    m,
    papers_gamma,
    papers_m,
    policy,
    pulled,
    sum_E,
    sum_P,
    term_1,
    term_2,
    term_3,
)
from bandit_theory.papers.gradband.theorem_4_term_2 import moment, on_pulling_1

bound = Regret(policy, n) <= softelim_bound(n)

printed = Claim(
    "gradband/theorem-4",
    title="Regret of SoftElim",
    given=[bounded_bandit, standing],
    states=bound,
    proof=[
        Step("regret", equal(Regret(policy, n), SumOverGaps(gap * (sum_P(pulled) + 1)))),
        Step(
            "three-terms",
            equal(sum_P(pulled), term_1 + term_2 + term_3),
            given=[fixed_arm, any_m],
        ),
        Step(
            "eq-11",
            term_1 <= m - 1,
            given=[fixed_arm, any_m],
            note="Here m is not yet chosen, and the reason given does not use its value.",
        ),
        Step(
            "eq-11-papers-m",
            term_1 <= m - 1,
            given=[fixed_arm, papers_m],
            cases=[{"means": (0.9, 0.1), n: 1000, i: 2, m: 173, "runs": 400}],
            note="With the value of m chosen later, arm i is hardly ever pulled m times.",
        ),
        *theorem_4_term_3.steps,
        *theorem_4_term_2.steps,
        Step("ceiling", m <= 16 * log(n) / gap**2 + 1, given=[fixed_arm, papers_m]),
        Step(
            "pulls",
            sum_P(pulled) + 1 <= (2 * e + 1) * (16 * log(n) / gap**2 + 1) + 5,
            given=[fixed_arm, papers_m, papers_gamma],
            uses=["three-terms", "eq-11", "eq-14", "eq-16", "ceiling"],
            follows=True,
            note="Not displayed: the last sentence of the proof, for one arm.",
        ),
        Step("total", bound, uses=["regret", "pulls"], follows=True),
    ],
    # The bound says nothing until n is in the thousands, even at the widest gap.
    cases=[
        {"means": (0.9, 0.1), n: 10_000, "runs": 400},
        {"means": (0.6, 0.4), n: 30_000, "runs": 400},
        {"means": (0.9, 0.2, 0.1), n: 10_000, "runs": 400},
    ],
    sweep=(n, {n: [100, 300, 1000, 3000, 10_000, 30_000, 100_000], "means": (0.6, 0.4)}),
    definitions=[softelim_definition],
)

errata = [
    Erratum(
        kind="gap",
        step="eq-11",
        printed="(11) counts m − 1 pulls. After its first pull, arm i can be pulled with "
        "T_i = 1, …, m, which makes m. The witness has m = 1. At the paper's own m we found no "
        "counterexample, but the reason given yields only m.",
        repair="Bound term 1 by m. The extra pull is paid for in (16), where the series is at "
        "most e^(1/4) + 1, well below e. The theorem keeps its constants.",
        survives=True,
        witness={"means": (0.6, 0.4), n: 3, i: 2, m: 1},
    ),
    *(
        Erratum(
            kind="typo",
            step=step,
            printed=f"In the tail bound for arm {arm}, n·exp(−Δ_i²·m/8) is said to equal 1/n. "
            "It is smaller, because m is rounded up.",
            repair="Write ≤ for =.",
            survives=True,
            witness={"means": (1, 0), n: 2, i: 2, m: 12},
        )
        for step, arm in [("hoeffding-1.3", "1"), ("hoeffding-i.3", "i")]
    ),
]

series_total = exp(Rational(1, 4)) + 1
"""What the paper's bound on the series adds up to, before it is raised to e."""

theorem_4 = mend(
    printed,
    errata=errata,
    steps=[
        Step("eq-11", term_1 <= m, given=[fixed_arm, any_m]),
        Step("hoeffding-1.3", theorem_4_term_3.tail <= 1 / n, given=[fixed_arm, papers_m]),
        Step("hoeffding-i.3", theorem_4_term_3.tail <= 1 / n, given=[fixed_arm, papers_m]),
        replace(
            printed.find("moment"),
            states=moment <= 2 * series_total,
            note="The series is left at e^(1/4) + 1.",
        ),
        replace(
            printed.find("all-pulls"),
            states=sum_E(on_pulling_1) <= 2 * series_total * m,
        ),
        replace(
            printed.find("eq-16"),
            states=term_2 <= 2 * e * m + n ** (1 - 8 * gamma),
            note="One less than printed. Since m ≥ 12, the slack in the series covers it.",
        ),
    ],
)
