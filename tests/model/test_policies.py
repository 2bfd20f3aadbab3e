import pickle
from dataclasses import dataclass

import pytest
from sympy import Rational, Symbol, ceiling, cos, exp, floor, log, oo, sin, sqrt, zoo

from bandit_theory.evaluate.point.enclose import Unresolved
from bandit_theory.model import library
from bandit_theory.model.policies import CommitAfter, CustomPolicy, EliminationPolicy, OutsideDomain
from bandit_theory.model.quantities import CommitRegret, Regret
from bandit_theory.runtime.errors import InputError
from bandit_theory.runtime.messages import dumps

n = Symbol("n")


@pytest.mark.parametrize("w", [1, 1 - exp(-1000), exp(-1000), log(6) / (log(2) + log(3))])
def test_a_parameter_at_or_just_inside_an_end_is_taken(w):
    assert library.exp3(w).values == {Symbol("w"): w}


@pytest.mark.parametrize("w", [0, 1 + exp(-1000), log(6) - log(2) - log(3), oo, zoo, sqrt(-1)])
def test_a_parameter_just_outside_its_domain_or_with_no_value_is_refused(w):
    with pytest.raises(OutsideDomain, match=r"outside its domain \(0, 1\]"):
        library.exp3(w)


def test_a_parameter_that_may_be_at_an_end_is_not_called_outside():
    with pytest.raises(Unresolved, match="cannot tell") as caught:
        library.exp3(sin(1) ** 2 + cos(1) ** 2)
    assert isinstance(caught.value, InputError) and not isinstance(caught.value, OutsideDomain)


def test_reg_needs_gamma_in_the_unit_interval():
    with pytest.raises(OutsideDomain, match="gamma=2"):
        CommitRegret(library.sec2, 10, n).bind({n: 2})


@pytest.mark.parametrize("value", [2**29, 2**31 - 1, 2**31 + 1, 2**400 + 1])
def test_binding_rounds_a_logarithm_as_the_bits_of_the_integer_say(value):
    def quantity(up, down):
        return Regret(CommitAfter(library.etc(up), "eba", down), up + down)

    bound = quantity(ceiling(log(n, 2)), floor(log(n, 2))).bind({n: Rational(value)})
    assert bound == quantity((value - 1).bit_length(), value.bit_length() - 1)


def test_plain_numbers_serve_as_a_policys_formulas():
    policy = EliminationPolicy(name="p", target=5, last_phase=1, threshold=0.1)
    assert policy.target.is_Integer and policy.threshold == Rational(1, 10)


def test_the_regrets_of_two_policies_that_print_alike_do_not_cancel():
    def always(arm):
        @dataclass
        class Always(CustomPolicy):
            def start(self, arms, horizon):
                return None

            def choose(self, state):
                return arm

            def update(self, state, arm, reward):
                return None

        return Always()

    first, second = always(0), always(1)
    assert repr(first) == repr(second)
    assert Regret(first, 5) - Regret(second, 5) != 0
    assert Regret(first, 5) - Regret(first, 5) == 0


def test_a_quantity_equals_its_pickled_copy():
    for policy in (library.ucbv, library.softelim(n), library.sec1(), library.sc_ucb):
        assert pickle.loads(dumps(Regret(policy, n))) == Regret(policy, n)
