from dataclasses import replace

import pytest

from bandit_theory.report.figures import draw
from bandit_theory.report.tightness import tightness_plot


def test_an_upper_bound_is_vacuous_above_the_trivial_value(run):
    plot = tightness_plot(run["toy/bound"])
    value, bound = plot.series
    assert value.y == pytest.approx([0.8, 27, 150])
    assert bound.y == [92, 276, 460]
    assert (plot.shaded.edge, plot.shaded.above) == ([2, 200, 20_000], True)
    assert (plot.logx, plot.logy) == (True, True)


def test_a_bound_that_turns_negative_stays_in_the_picture(run):
    result = run["toy/bound"]
    curve = tuple(replace(each, bound=each.bound - 100, trivial=0) for each in result.curve)
    plot = tightness_plot(replace(result, curve=curve))
    assert "−" in draw(plot).decode()
    assert not plot.shaded.above
