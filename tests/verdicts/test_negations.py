"""An argument refutes an o(1) only if its steps contradict every remainder that vanishes."""

import pytest
from sympy import Max, log, sqrt, symbols

from bandit_theory.verdicts.claims import check_statement
from bandit_theory.vocabulary import (
    Argument,
    Assumption,
    Asymptotic,
    Claim,
    Erratum,
    Relation,
    Step,
    ThereIs,
    little_o,
)

n, c = symbols("n c")


def argued(states, step, given=()):
    argument = Argument(
        shows="refuted", text="", steps=[Step("last", step, given=[n >= 9])], cites=()
    )
    erratum = Erratum(kind="false", printed="", repair="", survives=False, witness=argument)
    claim = Claim("o", title="", states=states, given=[n >= 2, *given], errata=[erratum])
    return check_statement(claim, effort="quick").verdict


def in_the_end(relation):
    return Asymptotic(relation, variable=n)


def test_a_wrong_leading_constant_is_refuted():
    assert argued(in_the_end(n + 9 >= (2 + little_o) * n), n + 9 <= 2 * n) == "refuted"


def test_a_constant_that_divides_is_not_zero():
    states = ThereIs(in_the_end(n >= (Max(1 / c, 2) + little_o) * n), name=c)
    assert argued(states, n <= 2 * n) == "refuted"


@pytest.mark.parametrize(
    ("states", "step"),
    [
        (in_the_end(n - sqrt(n) >= (1 + little_o) * n), n - sqrt(n) < n),
        (in_the_end(n - 10**600 * n / log(n) >= (1 + little_o) * n), n - 10**600 * n / log(n) < n),
        (ThereIs(in_the_end(n >= (2 + 1 / c + little_o) * n), name=c), n < 2 * n),
        (in_the_end(Relation(little_o, ">=", 1 / log(log(n + 9)))), 1 / log(log(n + 9)) > 0),
    ],
    ids=["a lower order", "a slow remainder", "a negative constant", "a very slow remainder"],
)
def test_a_true_statement_is_not_refuted(states, step):
    assert argued(states, step) != "refuted"


def test_words_block_the_refutation():
    states = in_the_end(n + 9 >= (2 + little_o) * n)
    assert argued(states, n + 9 <= 2 * n, [Assumption("n is special")]) != "refuted"
