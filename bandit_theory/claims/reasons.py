"""The reasons that a step may give, and what each asks of the run."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from enum import StrEnum
from typing import NamedTuple

import sympy

from bandit_theory.formula.conditions import atoms, readings
from bandit_theory.formula.functions import Indicator
from bandit_theory.formula.relations import Relation, equal
from bandit_theory.model.events import Mean, Pulls
from bandit_theory.model.quantities import Expectation
from bandit_theory.runtime.errors import unknown_name


class Reason(StrEnum):
    HOEFFDING = "Hoeffding's inequality"
    MAXIMAL = "the maximal inequality"
    UNION = "a union bound"
    INDEPENDENCE = "independence"
    TOWER = "the tower rule"
    JENSEN = "Jensen's inequality"


_FILLERS = {"a", "the", "and", "by", "s", "inequality", "bound", "rule", "property"}


def as_reasons(by: str | Sequence[str]) -> tuple[Reason, ...]:
    """Return the reasons that some words name.

    >>> [each.name for each in as_reasons("a union bound and Hoeffding's inequality")]
    ['UNION', 'HOEFFDING']
    """
    text = by if isinstance(by, str) else " ".join(by)
    words = "".join(each if each.isalpha() else " " for each in text.lower()).split()
    known = {each.name.lower(): each for each in Reason}
    for word in words:
        if word not in known and word not in _FILLERS:
            raise unknown_name("reason", word, known)
    return tuple(dict.fromkeys(known[each] for each in words if each in known))


class SideCondition(NamedTuple):
    """What a reason needs of a line, and what to say if that is false."""

    needs: Relation
    fault: str


def side_conditions(line: Relation, reasons: Sequence[Reason]) -> Iterator[SideCondition]:
    """Yield what the reasons for a line need. The line's own numbers may be right without it."""
    small, large = next(
        ((x.lhs, x.rhs) for x in readings(line) if x.op[0] in "<="), (line.lhs, line.rhs)
    )
    chances = [x for x in atoms([equal(small, 0)], Expectation) if isinstance(x.value, Indicator)]
    for each in (x for x in chances if x.free_symbols <= line.free_symbols):
        if Reason.HOEFFDING in reasons:
            yield from _of_hoeffding(each, bool({Reason.UNION, Reason.MAXIMAL} & {*reasons}))
        event = each.value.args[0]
        if Reason.INDEPENDENCE in reasons and isinstance(event, sympy.And) and len(event.args) == 2:
            one, other = (replace(each, value=Indicator(x)) for x in event.args)
            fault = "Independence does not hold between {} and {}.".format(*event.args)
            yield SideCondition(equal(each, one * other), fault)
    cover = sympy.Add.make_args(large)
    if (
        [*reasons] == [Reason.UNION]
        and chances == [small]
        and all(_is_beside(x, small) for x in cover)
    ):
        missed = sympy.And(small.value.args[0], *(~each.value.args[0] for each in cover))
        fault = "A union bound needs the events on the right to cover the one on the left."
        yield SideCondition(Relation(replace(small, value=Indicator(missed)), "<=", 0), fault)


def _is_beside(term: sympy.Expr, chance: Expectation) -> bool:
    """Whether a term is the probability of another event at the same moment."""
    is_chance = isinstance(term, Expectation) and isinstance(term.value, Indicator)
    return is_chance and replace(term, value=chance.value) == chance


def _of_hoeffding(chance: Expectation, covers_counts: bool) -> Iterator[SideCondition]:
    if chance.given is not None and chance.value.has(Mean):
        fault = f"Hoeffding's inequality does not hold given {chance.given}."
        yield SideCondition(equal(chance, replace(chance, given=None)), fault)
    for event in sorted(chance.value.atoms(sympy.Rel), key=str) if not covers_counts else ():
        averages = sorted(event.atoms(Mean), key=str)
        for count in (Pulls(*each.args) for each in averages):
            is_set = any(
                x.has(count) and isinstance(x, sympy.Eq) for x in chance.value.atoms(sympy.Rel)
            )
            if (event.has(count) or len(averages) > 1) and not is_set:
                square, mean = (replace(chance, value=x) for x in (count**2, count))
                fault = (
                    f"{Reason.HOEFFDING} needs a fixed number of samples, and {count} is random."
                )
                yield SideCondition(Relation(square, "<=", mean**2), fault)
