"""The words for what happens in a policy's run.

Events are sympy conditions over these, such as ``Eq(Arm(), i) & (Pulls(i) <= m)``. Arms go by
the labels of ``notation``: arm 1 is the best. The state is the one before the round's pull.
"""

import sympy


class Observable(sympy.Function):
    """A random number that the run determines."""

    is_number = False
    reads_run = True
    """Tells ``as_formula`` that a long float beside it is not exact."""


class _OfRun(Observable):
    nargs = 0


class _OfArm(Observable):
    nargs = 1


class Round(_OfRun):
    """t, the number of the round: one more than the pulls so far."""


class Arm(_OfRun):
    """I_t, the arm that the round pulls."""


class Chance(_OfArm):
    """The probability that the round pulls an arm, given the history."""


class Pulls(_OfArm):
    """The pulls of an arm so far. For a committing policy: before it commits."""


class Mean(_OfArm):
    """An arm's empirical mean so far."""


class TopMean(_OfRun):
    """The largest empirical mean so far."""


class RewardToGo(_OfArm):
    """In a baseline: the sum of an arm's rewards from this round on, pulled or not."""


class Committed(_OfRun):
    """J, the arm that a committing policy commits to."""


class StoppingTime(_OfRun):
    """N, the pulls that a committing policy makes before it commits."""


class StoppingPhase(_OfRun):
    """The phase after which an elimination policy commits."""


class ExitPhase(_OfArm):
    """The first phase after which an arm would leave, were the run never to stop.

    It is defined where the rule reads that arm's rewards alone, and is infinite for an arm
    that stays for ever. The horizon does not limit it.
    """
