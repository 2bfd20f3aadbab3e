"""From what a user writes, as text or in sympy, to what the prover is asked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from typing import Any

import sympy

from bandit_theory.claims.index_ranges import Stated, members, quantified
from bandit_theory.formula.conditions import free_symbols
from bandit_theory.formula.families import Family
from bandit_theory.formula.parse.formulas import Builder
from bandit_theory.formula.parse.grammar import LONGEST_TEXT, read
from bandit_theory.formula.parse.names import Names, survey
from bandit_theory.formula.parse.nodes import CONSTANTS, NAMES
from bandit_theory.formula.parse.spellings import plain_name
from bandit_theory.formula.parse.statements import clauses
from bandit_theory.formula.relations import Each, Relation, as_relation
from bandit_theory.formula.substitute import on_sides, substitute
from bandit_theory.logic.hints import Have, Hint, Split, Substitute, Use
from bandit_theory.logic.sequents import Problem
from bandit_theory.runtime.errors import InputError

MOST_HYPOTHESES = 200
_INLINE = re.compile(r",?\s+(?:given|if|when|whenever|where|assuming|for(?:\s+all|\s+any)?)\s")
_ASSUMED = {
    "zero": "==",
    "positive": ">",
    "nonnegative": ">=",
    "negative": "<",
    "nonpositive": "<=",
}
_UNSTATED = ("prime", "composite", "even", "odd", "irrational", "noninteger", "imaginary")
"""What sympy may assume of a symbol, and a counterexample here would not respect."""


def problems(
    claim: Any,
    given: Any = (),
    integers: Any = (),
    hints: Any = (),
    *,
    standing: Sequence[str] = (),
    numbers: Iterable[str] = (),
) -> tuple[Problem, ...]:
    """Return a problem for each link of a claim.

    Parameters
    ----------
    claim
        Text, which may end in ``given ...``, or one or more relations.
    given
        Hypotheses, as text or as relations.
    integers
        Names or symbols. The limits of a sum and the indices of a family are integers anyway.
    hints
        Hints, or text: ``split x < 1``, ``let u = exp(x)``, ``have x <= 1`` or ``use pinsker``.
    standing
        Hypotheses of a whole file. Those that do not bear on the claim are left out.
    numbers
        Names that are known to be numbers, so that ``c(x + 1)`` is a product.

    Examples
    --------
    >>> (problem,) = problems("Sum(Δ_i, (i, 1, K)) <= K", ["Δ_i <= 1"])
    >>> [str(each) for each in problem.given], problem.integers
    (['Delta[i] <= 1 for i = 1..K'], frozenset({K}))
    """
    stated, assumed = listed(claim), listed(given)
    if isinstance(claim, str) and len(claim) <= LONGEST_TEXT:
        goal, *inline = _INLINE.split(claim, maxsplit=1)
        # A bare "for all x, y" asks nothing.
        asked = [each for each in inline if not re.fullmatch(r"\s*\w+(\s*,\s*\w+)*\s*", each)]
        stated, assumed = [goal], [*asked, *assumed]
    if not stated:
        raise InputError("there is no claim; write one such as 'log(1+x) <= x'")
    goals, hypotheses, whole, names = _read(stated, assumed, integers, standing, numbers)
    advice = tuple(_hint(each, names) for each in listed(hints))
    return tuple(Problem(goal, hypotheses, whole, advice) for goal in goals)


def hypotheses(
    given: Any, integers: Any = ()
) -> tuple[tuple[Relation | Each, ...], frozenset[sympy.Symbol]]:
    """Return hypotheses that come with no claim, and the variables that they make integers.

    >>> found, whole = hypotheses("n in 1..K")
    >>> [str(each) for each in found], whole
    (['n >= 1', 'n <= K'], frozenset({n}))
    """
    return _read([], listed(given), integers)[1:3]


def listed(value: Any) -> list[Any]:
    """Return one thing or several as a list. A string is one thing."""
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(value) if several else [] if value is None else [value]


def _read(
    stated: list[Any],
    assumed: list[Any],
    integers: Any,
    standing: Sequence[str] = (),
    numbers: Iterable[str] = (),
) -> tuple[list[Relation], tuple[Relation | Each, ...], frozenset[sympy.Symbol], Names]:
    if len(stated) + len(assumed) + len(standing) > MOST_HYPOTHESES:
        raise InputError(f"there are over {MOST_HYPOTHESES} hypotheses; keep those that matter")
    whole = set(_symbols(integers))
    texts = [each for each in (*stated, *assumed, *standing) if isinstance(each, str)]
    sources = {text: read(text, "statement", NAMES) for text in texts}
    names = survey(sources.values(), [*map(str, whole), *map(plain_name, numbers)])
    goals: list[Relation] = []
    facts: list[Stated] = []
    for position, each in enumerate((*stated, *assumed)):
        if isinstance(each, str):
            found = clauses(Builder(sources[each], names), claim=position < len(stated))
            relations, every = found.relations, found.every
            whole |= found.integers
        else:
            relations, every = [each if isinstance(each, Each) else as_relation(each)], None
        relations = [_without_assumptions(one, facts, whole) for one in relations]
        if position >= len(stated):
            facts += [(one, every) for one in relations]
        elif relations and all(isinstance(one, Relation) for one in relations):
            goals += map(as_relation, relations)
        else:
            raise InputError(f"the claim {str(each)[:80]!r} is not a relation, such as a <= b")
    spare = [clauses(Builder(sources[each], names)) for each in standing]
    whole.update(*(each.integers for each in spare))
    offered = [(x, each.every) for each in spare for x in each.relations]
    facts += _bearing(offered, goals, [x for x, _ in facts])
    given = tuple(dict.fromkeys(quantified(facts, goals)))
    for each in (*goals, *given):
        whole |= _indices(each)
    if goals:
        whole &= free_symbols([*goals, *given])
    return goals, given, frozenset(whole), names


def _subjects(hypothesis: Relation | Each) -> set[object]:
    relation = hypothesis.holds if isinstance(hypothesis, Each) else hypothesis
    return {*(each.family for each in members(relation)), *hypothesis.free_symbols}


def _bearing(
    facts: list[Stated], goals: Sequence[Relation], given: Sequence[Relation | Each]
) -> list[Stated]:
    """Return the facts that are tied to a step by a chain of shared variables."""
    reached = {subject for each in (*goals, *given) for subject in _subjects(each)}
    fixed = free_symbols(goals)
    kept: list[Stated] = []

    def bears(hypothesis: Relation | Each) -> bool:
        subjects = _subjects(hypothesis)
        if isinstance(hypothesis, Each):
            # One on members says nothing of the ends of its range.
            subjects &= _subjects(hypothesis.holds) if members(hypothesis.holds) else subjects
        elif any(x.free_symbols & subjects - fixed for x in members(hypothesis)):
            # It has no range until its family is added up.
            subjects = {x for x in subjects if isinstance(x, Family)}
        return bool(reached & subjects)

    while more := [each for each in facts if each not in kept and bears(each[0])]:
        kept += more
        reached.update(*(_subjects(each) for each, _ in more))
    return [each for each in facts if each in kept]


def _symbols(integers: Any) -> Iterator[sympy.Symbol]:
    for each in listed(integers):
        for name in str(each).replace(",", " ").split():
            if not re.fullmatch(r"[^\W\d][\w{}']*", name) or name in CONSTANTS:
                raise InputError(f"{name[:40]!r} is not a variable; name integers as in 'n'")
            yield sympy.Symbol(plain_name(name))


def _without_assumptions(
    hypothesis: Relation | Each, facts: list[Any], whole: set[sympy.Symbol]
) -> Relation | Each:
    """Turn what sympy knows of a symbol into hypotheses, which the prover can see."""
    plain = {each: sympy.Symbol(each.name) for each in hypothesis.free_symbols}
    plain = {each: bare for each, bare in plain.items() if each != bare and not each.is_Dummy}
    for symbol, bare in sorted(plain.items(), key=str):
        unstated = [name for name in _UNSTATED if getattr(symbol, f"is_{name}")]
        if unstated and not symbol.is_zero:
            raise InputError(
                f"{symbol} is assumed {unstated[0]}, which the prover cannot use; "
                "take a plain symbol and give hypotheses, such as m == 2*k for an integer k"
            )
        signs = [op for name, op in _ASSUMED.items() if getattr(symbol, f"is_{name}")]
        signs = signs or ["!="] * (symbol.is_zero is False)
        facts += [(Relation(bare, op, 0), None) for op in signs[:1]]  # type: ignore[arg-type]
        whole |= {bare} if symbol.is_integer else set()
    if isinstance(hypothesis, Relation):
        return on_sides(hypothesis, lambda side: substitute(side, plain))
    first, last = (substitute(each, plain) for each in (hypothesis.first, hypothesis.last))
    holds = on_sides(hypothesis.holds, lambda side: substitute(side, plain))
    return replace(hypothesis, first=first, last=last, holds=holds)


def _indices(hypothesis: Relation | Each) -> set[sympy.Symbol]:
    """Return the variables that stand where only an integer makes sense."""
    relation = hypothesis.holds if isinstance(hypothesis, Each) else hypothesis
    places = [hypothesis.first, hypothesis.last] if isinstance(hypothesis, Each) else []
    places += [each.index for each in members(relation)]
    for total in sympy.Tuple(relation.lhs, relation.rhs).atoms(sympy.Sum, sympy.Product):
        places += [end for limits in total.limits for end in limits[1:]]
    terms = (term.as_coeff_Mul() for each in places for term in sympy.Add.make_args(each))
    return {x for factor, x in terms if factor.is_Integer and x in hypothesis.free_symbols}


def _hint(hint: Any, names: Names) -> Hint:
    if isinstance(hint, Hint):
        return hint
    word, _, text = str(hint).strip().partition(" ")
    if word == "use" and text:
        return Use(text.strip())
    if word in ("split", "have", "let") and text:
        source = read(text, "formula", NAMES)
        first, *more = Builder(source, names).links(source.tree.children[0])
        if not more and word != "let":
            return Split(first) if word == "split" else Have(first)
        if not more and first.op == "==" and first.lhs.is_Symbol:
            return Substitute(first.lhs, first.rhs)
    raise InputError(
        f"{str(hint)[:80]!r} is not a hint; "
        "write 'split x < 1', 'let u = exp(x)', 'have x <= 1' or 'use LEMMA'"
    )
