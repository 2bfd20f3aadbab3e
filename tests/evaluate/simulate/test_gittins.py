from functools import cache

import pytest

from bandit_theory.evaluate.simulate.gittins import index_table, position


def plain_index(wins, losses, rounds):
    """Bisect for the highest price at which the arm is worth pulling."""
    low, high = 0.0, 1.0
    for _ in range(40):
        price = (low + high) / 2

        @cache
        def value(s, f, h, price=price):
            p = (s + 1) / (s + f + 2)
            return h and max(
                0, p - price + p * value(s + 1, f, h - 1) + (1 - p) * value(s, f + 1, h - 1)
            )

        low, high = (price, high) if value(wins, losses, rounds) > 0 else (low, price)
    return low


@pytest.mark.parametrize(
    "state", [(0, 0, 1), (3, 1, 1), (0, 0, 2), (0, 0, 60), (5, 9, 40), (30, 0, 30), (0, 20, 17)]
)
def test_the_table_is_just_below_the_definition(state):
    assert -1e-11 < plain_index(*state) - index_table(60)[position(*state)] < 2e-5
