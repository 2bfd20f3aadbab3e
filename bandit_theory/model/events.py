"""The words for what happens in a policy's run.

Events are sympy conditions over these, such as ``Eq(Arm(), i) & (Pulls(i) <= m)``. Arms go by
the labels of ``notation``: arm 1 is the best. The state is the one before the round's pull.
"""

import sympy


class Observable(sympy.Function):
    """A random number that the run determines."""

    is_number = False


class Round(Observable):
    """t, the number of the round: one more than the pulls so far."""

    nargs = 0


class Arm(Observable):
    """I_t, the arm that the round pulls."""

    nargs = 0


class Chance(Observable):
    """The probability that the round pulls an arm, given the history."""

    nargs = 1


class Pulls(Observable):
    """The pulls of an arm so far. For a committing policy: before it commits."""

    nargs = 1


class Mean(Observable):
    """An arm's empirical mean so far."""

    nargs = 1


class TopMean(Observable):
    """The largest empirical mean so far."""

    nargs = 0


class RewardToGo(Observable):
    """In a baseline: the sum of an arm's rewards from this round on, pulled or not."""

    nargs = 1


class Committed(Observable):
    """J, the arm that a committing policy commits to."""

    nargs = 0


class StoppingTime(Observable):
    """N, the pulls that a committing policy makes before it commits."""

    nargs = 0


class StoppingPhase(Observable):
    """The phase after which an elimination policy commits."""

    nargs = 0


class ExitPhase(Observable):
    """The first phase after which an arm would leave, were the run never to stop.

    It is defined where the rule reads that arm's rewards alone, and is infinite for an arm
    that stays.
    """

    nargs = 1
