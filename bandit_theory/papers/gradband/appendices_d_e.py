"""What Appendices D and E say of their own settings. Their findings are in ``experiments``."""

from sympy import Symbol, exp, symbols

from bandit_theory.claims.claim import Claim, Erratum, Step
from bandit_theory.claims.hypotheses import Integers
from bandit_theory.claims.mending import mend
from bandit_theory.symbolic.relations import Relation, equal

alpha = Symbol("alpha")
iteration, L, y_1, y_2, tau = symbols("i L y_1 y_2 tau")
temperature = 1 / (1 - exp(-5 * iteration / L))

prior = mend(
    Claim(
        "gradband/appendix-d2-prior",
        title="Beta(1, 9) is one of the priors Beta(α, 11 − α) of Figure 5c",
        given=[equal(alpha, 1)],
        states=equal(11 - alpha, 9),
    ),
    errata=[
        Erratum(
            kind="typo",
            printed="The example trains on Beta(1, 9) and Beta(9, 1). The parameters of each "
            "prior in the experiment add up to 11.",
            repair="Read Beta(1, 10) and Beta(10, 1), or take Beta(α, 10 − α) for α from 1 to 9.",
            survives=False,
            witness={alpha: 1},
        )
    ],
    title="Beta(1, 10) is one of the priors of Figure 5c",
    states=equal(11 - alpha, 10),
    steps=[],
)

# Categorical normalises its argument, so these are the chances of the likelier of two arms.
untempered = exp(y_1) / (exp(y_1) + exp(y_2))
probabilities_divided = (untempered / tau) / (untempered / tau + (1 - untempered) / tau)
logits_divided = exp(y_1 / tau) / (exp(y_1 / tau) + exp(y_2 / tau))

annealing = mend(
    Claim(
        "gradband/listing-2",
        title="The temperature makes the recurrent policy explore more",
        given=[y_1 > y_2, tau > 1],
        states=Relation(probabilities_divided, "<", untempered),
        proof=[
            Step(
                "temperature",
                temperature > 1,
                given=[Integers(iteration, L), L >= 1, iteration >= 0, iteration <= L],
            )
        ],
        note="y is the network's output for two arms, and τ the temperature. Listing 1 shows "
        "no softmax; we assume one, since its output is used as probabilities. It also "
        "calls rew_emb, which it defines as reward_emb.",
    ),
    errata=[
        Erratum(
            kind="false",
            printed="Listing 2 divides by the temperature, and passes the result to Categorical "
            "as probabilities. They are normalised again, so the temperature cancels.",
            repair="Pass the network's output over the temperature as logits.",
            survives=False,
            witness={y_1: 1, y_2: 0, tau: 2},
        ),
        Erratum(
            kind="missing hypothesis",
            step="temperature",
            printed="The temperature divides by zero if the iterations are counted from 0, as "
            "they are in Python. The text does not say where the count starts.",
            repair="Count the iterations from 1.",
            survives=True,
            witness={iteration: 0, L: 1},
        ),
    ],
    title="A temperature that divides the logits makes the policy explore more",
    states=logits_divided < untempered,
    steps=[
        Step(
            "temperature",
            temperature > 1,
            given=[Integers(iteration, L), L >= 1, iteration >= 1, iteration <= L],
        )
    ],
)
