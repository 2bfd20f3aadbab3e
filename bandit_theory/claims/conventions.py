"""What a written claim leaves to convention: its integers, its constants, its unsaid hypotheses."""

import re
from collections.abc import Iterator, Sequence

import sympy

from bandit_theory.claims.index_ranges import quantified, summed
from bandit_theory.formula.conditions import (
    Condition,
    atoms,
    bound_symbols,
    free_symbols,
    index_ranges,
)
from bandit_theory.formula.families import Family, Member
from bandit_theory.formula.parse.grammar import Ambiguous, plain_name
from bandit_theory.formula.parse.names import Names, mentions, split
from bandit_theory.formula.parse.nodes import CONSTANTS
from bandit_theory.formula.printing import as_text
from bandit_theory.formula.relations import Each, Relation
from bandit_theory.logic.propositions import put

_COUNTER = re.compile(r"[abdh-nrstAH-NT]|ell|tau|arm")
"""The stems of names that usually count something."""
_INDEX = re.compile(r"\b[ijknst]\b")
_JUMPS = (sympy.sin, sympy.cos, sympy.tan, sympy.floor, sympy.ceiling)


def require_constants(conditions: Sequence[Condition], names: Names) -> None:
    """Refuse a constant's name that a hypothesis uses as a variable."""
    for name in sorted(set(map(str, free_symbols(conditions))) & names.subjects & set(CONSTANTS)):
        raise Ambiguous(
            f"two readings: {name} may be {float(CONSTANTS[name]):.3f}… or a variable, since a "
            "hypothesis is about it; rename the variable, or delete the hypothesis"
        )


def integers(
    conditions: Sequence[Condition], declared: set[sympy.Symbol], *, from_text: bool
) -> tuple[set[sympy.Symbol], list[str]]:
    """Return the integer variables, and notes on those that the user may not expect."""
    free = free_symbols(conditions)
    ends = _terms([end for _, *both in index_ranges(conditions) for end in both]) & free
    found = declared | ends
    # "N is an integer" is about N_1 and N_2 if there is no N.
    found |= {x for x in free if sympy.Symbol(split(x.name)[0]) in declared - free}
    ranged, indices = summed(conditions), set()
    for member in atoms(conditions, Member):
        indices |= _terms([member.index]) & free
        unusual = [x for x in member.free_symbols & free - found if not _counts(x)]
        if from_text and unusual and member.family not in ranged:
            raise Ambiguous(
                f"two readings: {member} may be a family's member, or a function's value or a "
                f"product; declare {min(unusual, key=str)} an integer, or write *(…)"
            )
    notes = [
        f"{each} is taken to be an integer, because it is an index or the end of a range"
        for each in sorted((ends | indices) - declared, key=str)
        if not _counts(each)
    ]
    notes += [
        f"a proof does not use that the members of {each.name} are integers"
        for each in _integer_families(conditions, declared)
    ]
    return found | indices, notes


def _counts(symbol: sympy.Symbol) -> bool:
    return bool(_COUNTER.fullmatch(split(symbol.name)[0].rstrip("'0123456789")))


def _terms(places: list[sympy.Expr]) -> set[sympy.Expr]:
    terms = (term.as_coeff_Mul() for each in places for term in sympy.Add.make_args(each))
    return {x for factor, x in terms if factor.is_Integer}


def _integer_families(conditions: Sequence[Condition], declared: set[sympy.Symbol]) -> list[Family]:
    stems = {split(each.name)[0] for each in declared - free_symbols(conditions)}
    families = dict.fromkeys(each.family for each in atoms(conditions, Member))
    return [each for each in families if split(each.name)[0] in stems]


def lacks_range(hypothesis: Condition) -> bool:
    """Return whether a hypothesis is about a member whose index is free."""
    indices = {x for each in atoms([hypothesis], Member) for x in each.free_symbols}
    return bool(indices & hypothesis.free_symbols)


def possible_hypotheses(
    goals: Sequence[Relation],
    given: Sequence[Condition],
    aside: Sequence[Condition],
    declared: set[sympy.Symbol],
) -> list[Condition]:
    """Return what the author may also assume, or raise ``Ambiguous`` if it cannot be stated."""
    conditions = [*goals, *given]
    for readings in _unstatable(goals, given, aside, declared):
        raise Ambiguous(f"two readings: {readings}")
    index = sympy.Symbol("i")
    whole = [
        (Relation(family[index], "==", sympy.floor(family[index])), index)
        for family in _integer_families(conditions, declared)
    ]
    ranged = [(each, None) for each in given]
    found = quantified([*ranged, *whole], list(goals), widely=False) if whole else []
    # Even with no sum over its family, 0 < a_i <= c says that c is positive.
    unranged = [each for each in aside if lacks_range(each)]
    found += _at_other_subscripts(goals, [*given, *aside])
    return found + (unranged if free_symbols(unranged) & free_symbols(conditions) else [])


def _unstatable(
    goals: Sequence[Relation],
    given: Sequence[Condition],
    aside: Sequence[Condition],
    declared: set[sympy.Symbol],
) -> Iterator[str]:
    assumed = free_symbols([*given, *aside])
    for limit in atoms(goals, sympy.Limit):
        term, variable, target, side = limit.args
        alternates = any(each.base.is_negative for each in term.atoms(sympy.Pow))
        if variable in declared and (term.has(*_JUMPS) or alternates):
            yield f"the limit may be over integer or real {variable}; only reals can be checked"
        if variable in assumed and target.is_finite and str(side) == "+-":
            yield f"the hypotheses on {variable} may make its limit one-sided; add left or right"
    bounded = [x for x in given if isinstance(x, Each) or not atoms([x], Member)]
    for each in sorted(free_symbols(goals) - free_symbols(bounded), key=str):
        if re.fullmatch("[aijk]_star", each.name) and index_ranges(goals):
            yield f"{each} may be any number or one of the arms; add '{each} in 1..K'"


def _at_other_subscripts(goals: Sequence[Relation], given: list[Condition]) -> Iterator[Condition]:
    """With no sum in sight, ``Delta_i > 0`` may still be meant of ``Delta_1`` and ``Delta_j``."""
    claimed = free_symbols(goals)
    # What is assumed of x_t says nothing more of an x_{t+1} that has its own hypothesis.
    unassumed = [split(each.name) for each in sorted(claimed - free_symbols(given), key=str)]
    for hypothesis in given:
        named = {x: split(x.name) for x in hypothesis.free_symbols}
        indices = {x for _, each in named.values() for x in _INDEX.findall(" ".join(each))}
        if len(indices) != 1:
            continue
        index = indices.pop()
        varying = {x: named[x] for x in named if mentions(" ".join(named[x][1]), [index])}
        stems = {stem for stem, _ in varying.values()}
        places = [x[0] for stem, x in unassumed if stem in stems and len(x) == 1 and x[0] != index]
        for place in dict.fromkeys(x for x in places if len(x) == 1 or not x.isalpha()):
            if sympy.Symbol(index) in named or any(x != [index] for _, x in varying.values()):
                raise Ambiguous(
                    f"two readings: '{hypothesis}' may hold for one {index} or for each; "
                    f"add 'for {index} = 1..K', or state it for each member that the claim names"
                )
            moved = {x: plain_name(f"{stem}_{{{place}}}") for x, (stem, _) in varying.items()}
            yield put(hypothesis, {x: sympy.Symbol(name) for x, name in moved.items()})


def left_out(goals: Sequence[Relation], aside: Sequence[Condition]) -> list[str]:
    """Return a note on each standing hypothesis whose variable the claim binds."""
    return [
        f"{as_text(each)} is not used, because the claim gives {variable} its own range"
        for each in aside
        if not lacks_range(each)
        for variable in sorted(each.free_symbols & bound_symbols(goals), key=str)
    ]
