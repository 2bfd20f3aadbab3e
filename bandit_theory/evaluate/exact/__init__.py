"""The value of a quantity without sampling, as an enclosure that certainly holds it."""

import numpy as np
from flint import ctx

from bandit_theory.evaluate.exact.curves import Curve, exact_curve
from bandit_theory.evaluate.exact.methods import plan
from bandit_theory.evaluate.point.enclose import Value
from bandit_theory.model.instances import Environment
from bandit_theory.model.quantities import Quantity
from bandit_theory.runtime.errors import InputError

__all__ = ["Curve", "exact", "exact_curve", "exact_states", "exact_work"]


def exact_work(quantity: Quantity, environment: Environment) -> float | None:
    """Return a quick estimate of the work of ``exact``, or None if no method applies.

    The unit is about 10 ns. The estimate does not depend on what was computed before. What would
    need more than 2 GB gets a work of at least 1e13.

    Examples
    --------
    >>> from bandit_theory.model.instances import Beta, Instance
    >>> from bandit_theory.model.library import ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> exact_work(Regret(ucb1, 10), Instance([0.6, 0.4], Beta())) is None
    True
    """
    with np.errstate(all="ignore"):
        found = plan(quantity, environment)
    return None if found is None else found.work


def exact_states(quantity: Quantity, environment: Environment) -> float | None:
    """Return about how many states ``exact`` would visit, or None if no method applies.

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.library import ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> exact_states(Regret(ucb1, 1000), Instance([0.7, 0.5, 0.2])) > 1e15
    True
    """
    with np.errstate(all="ignore"):
        found = plan(quantity, environment)
    return None if found is None else found.states


def exact(quantity: Quantity, environment: Environment) -> Value:
    """Return a fraction, or an Arb ball that certainly holds the quantity.

    The error is relative, down to values near 1e-260, and an impossible event gives exactly 0.
    Nothing limits the time, so ask ``exact_work`` first.

    Raises
    ------
    Undefined
        The quantity has no value, as when its condition never occurs.
    Unresolved
        A tie could not be decided, or a value is beyond the range of floats.
    InputError
        No exact method applies.

    Examples
    --------
    >>> from bandit_theory.model.instances import Instance
    >>> from bandit_theory.model.library import ucb1
    >>> from bandit_theory.model.quantities import Regret
    >>> exact(Regret(ucb1, 10), Instance([0.6, 0.4])).str(10, radius=False)
    '0.8350511104'
    """
    with np.errstate(all="ignore"), ctx.workprec(128):
        found = plan(quantity, environment)
        if found is None:
            raise InputError(
                f"no exact method gives {quantity} on {environment.rewards} rewards; simulate it"
            )
        return found.compute()
