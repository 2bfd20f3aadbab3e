"""Applies a paper's general facts at the terms of a goal."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import islice

from bandit_theory.document.questions import Fact
from bandit_theory.document.reasoning import terms
from bandit_theory.document.reasoning.goals import Goal, Law, Sign
from bandit_theory.document.reasoning.terms import Atom, Poly

_MOST_INSTANCES = 5
_ANY = Atom(terms.NAME, "any index").poly
_COUNTER = re.compile("([i-nKNT]|[aAI](?=_))(?![a-z])")
Values = dict[Atom, Poly]


@dataclass(frozen=True)
class Instance:
    """What holds at a goal, once some other goals are shown."""

    holds: Sign
    needs: tuple[Goal, ...] = ()
    reason: str = ""
    source: Fact | None = None
    cost: int = 0
    """A proof does without the costliest first."""
    condition: str = ""
    """The usual domain that it is, if the paper does not state it."""
    assumes: tuple[Goal, ...] = ()
    """What the notation takes for granted. If it is not shown, it is named as a condition."""


def usable(law: Law, place: Goal) -> bool:
    """Return whether a law holds at a place. A case says nothing of an expectation's outcomes."""
    if law.source is None:
        return bool(law.rests_on) or law.holds in place.given
    return law.source.is_sure or not (place.is_in_mean and law.holds.value.is_random)


def instance(law: Law, values: Values, place: Goal) -> Instance | None:
    """Return a law at some values. Any other variable keeps its name, or gets its definition."""
    values = dict(values)
    for value, op in law.conditions:
        for name in (x for x in value.atoms if op == "==" and x in law.variables - values.keys()):
            if value.coefficient(name) == terms.ONE and name not in (name.poly - value).below:
                values[name] = terms.substituted(name.poly - value, values)
    for name, value in values.items():
        if value != name.poly and (
            (name in law.averaged and value.is_random)
            or (name in law.subscripts and not counts(value))
        ):
            return None
    holds, *conditions = _at(law, tuple(values.items()))
    # What holds wherever a condition on outcomes does need not hold of an expectation.
    has_mean = any(x.sort == terms.MEAN for x in holds.value.below)
    there = place.in_mean() if has_mean else place
    needs = (*(there.asking(*each) for each in conditions), *filter(None, [law.rests_on]))
    # A name is written only where it is defined.
    assumes = tuple(x for x in needs if law.defines and _is_membership(x.claim))
    needs = tuple(x for x in needs if x not in assumes)
    return Instance(holds, needs, "", law.source, 1 + 2 * law.is_premise, assumes=assumes)


def _is_membership(sign: Sign) -> bool:
    return sign.op == "==" and any(" in " in x.head for x in sign.value.atoms)


def counts(value: Poly) -> bool:
    """Return whether a value is an integer, by its form and its letters."""
    return value.is_integer and all(
        x.sort == terms.FUNCTION or "integer" in x.kinds or _COUNTER.match(x.head)
        for x in value.atoms
    )


@lru_cache(maxsize=1 << 10)
def _at(law: Law, values: tuple[tuple[Atom, Poly], ...]) -> list[Sign]:
    return [each.at(dict(values)) for each in (law.holds, *law.conditions)]


def values_for(pattern: Atom, target: Atom, variables: frozenset[Atom], found: Values) -> Values:
    """Guess the values that turn a pattern into a target. Any values are sound."""
    found = dict(found)
    if (pattern.head, len(pattern.args)) != (target.head, len(target.args)):
        return found
    for own, other in zip(pattern.args, target.args, strict=True):
        unknown = sorted(own.below & variables - found.keys())
        size = own.coefficient(unknown[0]).number if len(unknown) == 1 else None
        if size and unknown[0] not in (rest := own - unknown[0].poly * terms.number(size)).below:
            if not (_is_open(other) or _is_open(rest)):
                found[unknown[0]] = (other - terms.substituted(rest, found)) * terms.number(
                    1 / size
                )
        elif unknown and len(own.atoms) == len(other.atoms):
            for mine, theirs in zip(own.atoms, other.atoms, strict=True):
                if mine in unknown and not _is_open(theirs.poly):
                    found.setdefault(mine, theirs.poly)
                found = values_for(mine, theirs, variables, found)
    return found


def _is_open(value: Poly) -> bool:
    """Return whether a value has the variable of a binder that is outside it."""
    return any(
        (x.is_symbol and x.head[0] == "#")
        or (x.sort != terms.BINDER and any(map(_is_open, x.args)))
        or (x.sort == terms.BINDER and any(map(_is_open, [*x.args[:2], *terms.opened(x, _ANY)])))
        for x in value.atoms
    )


def instances(place: Goal, laws: Sequence[Law], atoms: Iterable[Atom]) -> Iterator[Instance]:
    """Yield the instances that speak of some atoms."""
    targets = tuple(atoms)
    for law in (x for x in laws if usable(x, place)):
        for values in _fitting(law, targets):
            try:
                new = instance(law, values, place)
            except ZeroDivisionError:
                continue
            if new and any(x.is_opaque and x in targets for x in new.holds.value.visible):
                yield new


def _fitting(law: Law, targets: tuple[Atom, ...]) -> list[Values]:
    patterns = [x for x in law.holds.value.visible if x.args and x.below & law.variables]
    guesses = [*islice(_guesses(patterns, targets, law.variables, {}), _MOST_INSTANCES)]
    # The text most often applies a lemma under the lemma's own names.
    return [*guesses, {}]


def _guesses(
    patterns: list[Atom], targets: tuple[Atom, ...], variables: frozenset[Atom], found: Values
) -> Iterator[Values]:
    for place, pattern in enumerate(patterns):
        for target in (x for x in targets if x.head == pattern.head):
            if (values := values_for(pattern, target, variables, found)) != found:
                left = [x for x in patterns[place + 1 :] if x.below & variables - values.keys()]
                yield from [*islice(_guesses(left, targets, variables, values), 3)] or [values]
