import numpy as np

from bandit_theory.evaluate.turns import pulls_in_turn


def test_pulls_part_way_are_those_of_a_round_robin_that_drops_arms():
    final = [3, 0, 7, 3, 5]
    order = [arm for turn in range(7) for arm, count in enumerate(final) if turn < count]
    for now in range(25):
        found = pulls_in_turn(np.array(final, float)[:, None], now)[:, 0]
        assert found.tolist() == [order[:now].count(arm) for arm in range(5)]
