"""From what a user writes, as text or in sympy, to what the prover is asked."""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from bandit_theory.claims import conventions
from bandit_theory.claims.index_ranges import Stated, members, quantified, require_symmetry
from bandit_theory.formula.conditions import Condition, free_symbols
from bandit_theory.formula.families import Family
from bandit_theory.formula.keywords import INLINE
from bandit_theory.formula.parse.formulas import Builder
from bandit_theory.formula.parse.grammar import GREEK, LONGEST_TEXT, Ambiguous, plain_name, read
from bandit_theory.formula.parse.names import Names, survey
from bandit_theory.formula.parse.nodes import CONSTANTS, NAMES
from bandit_theory.formula.parse.statements import clauses
from bandit_theory.formula.relations import Each, Relation, as_relation
from bandit_theory.formula.substitute import on_sides, substitute
from bandit_theory.logic.hints import Have, Hint, Split, Substitute, Use
from bandit_theory.logic.propositions import put
from bandit_theory.logic.sequents import Problem
from bandit_theory.runtime.errors import InputError

MOST_HYPOTHESES = 200
_ASSUMED = {
    "zero": "==",
    "positive": ">",
    "nonnegative": ">=",
    "negative": "<",
    "nonpositive": "<=",
}
_UNSTATED = ("prime", "composite", "even", "odd", "irrational", "noninteger", "imaginary")
"""What sympy may assume of a symbol, and a counterexample here would not respect."""


@dataclass(frozen=True)
class Reading:
    """What a claim was taken to mean."""

    problems: tuple[Problem, ...]
    notes: tuple[str, ...]
    """The conventions that were applied."""
    aside: tuple[Condition, ...]
    """Standing hypotheses on other variables. They matter only if they clash."""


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
    return read_claim(claim, given, integers, hints, standing=standing, numbers=numbers).problems


def read_claim(
    claim: Any,
    given: Any = (),
    integers: Any = (),
    hints: Any = (),
    *,
    standing: Sequence[str] = (),
    numbers: Iterable[str] = (),
    widely: bool = False,
) -> Reading:
    """Return the problems of a claim, as ``problems`` does, and how they were read.

    By default a claim gets only the hypotheses that its author surely means, so a proof holds
    under every reading. Read ``widely`` it gets all that the author may mean, so a counterexample
    does. ``Ambiguous`` is raised if those cannot be stated.
    """
    stated, assumed = listed(claim), listed(given)
    if isinstance(claim, str) and len(claim) <= LONGEST_TEXT:
        goal, *inline = INLINE.split(claim, maxsplit=1)
        stated, assumed = [goal], [*(x for each in inline for x in _asked(each, goal)), *assumed]
    if not stated:
        raise InputError("there is no claim; write one such as 'log(1+x) <= x'")
    return _read(stated, assumed, integers, hints, standing, numbers, widely=widely)


def _asked(clause: str, goal: str) -> list[str]:
    """Return the hypothesis in a claim's last clause. A bare "for all x, y" has none."""
    written = {*map(plain_name, re.findall(r"[^\W\d_]+|\w+", goal)), *re.findall(r"\w+", goal)}
    words = [plain_name(each) for each in clause.split(",")]
    if words in (["integers"], ["integer"]):
        variables = free_symbols(each.goal for each in problems(goal))
        if len(variables) != 1:
            raise Ambiguous(
                f"two readings: 'for integers' may mean some variables of {goal[:80]!r} or all; "
                "name them, as in 'for integers n, m'"
            )
        return [f"{variables.pop()} integer"]
    bare = all(x in {*written, *GREEK, "reals"} or re.fullmatch("[a-z]", x) for x in words)
    return [] if bare else [clause]


def hypotheses(
    given: Any, integers: Any = ()
) -> tuple[tuple[Relation | Each, ...], frozenset[sympy.Symbol]]:
    """Return hypotheses that come with no claim, and the variables that they make integers.

    >>> found, whole = hypotheses("n in 1..K")
    >>> [str(each) for each in found], whole
    (['n >= 1', 'n <= K'], frozenset({n}))
    """
    (problem,) = _read([], listed(given), integers).problems
    return problem.given, problem.integers


def listed(value: Any) -> list[Any]:
    """Return one thing or several as a list. A string is one thing."""
    several = isinstance(value, Iterable) and not isinstance(value, str | bytes)
    return list(value) if several else [] if value is None else [value]


def _read(
    stated: list[Any],
    assumed: list[Any],
    integers: Any,
    hints: Any = (),
    standing: Sequence[str] = (),
    numbers: Iterable[str] = (),
    *,
    widely: bool = False,
) -> Reading:
    if len(stated) + len(assumed) + len(standing) > MOST_HYPOTHESES:
        raise InputError(f"there are over {MOST_HYPOTHESES} hypotheses; keep those that matter")
    whole = set(_symbols(integers))
    texts = [each for each in (*stated, *assumed, *standing) if isinstance(each, str)]
    sources = {text: read(text, "statement", NAMES) for text in texts}
    premises = [sources[each] for each in (*assumed, *standing) if isinstance(each, str)]
    names = survey([*sources.values()], [*map(str, whole), *map(plain_name, numbers)], premises)
    goals: list[Relation] = []
    facts: list[Stated] = []
    builders = []
    for position, each in enumerate((*stated, *assumed)):
        if isinstance(each, str):
            builders.append(Builder(sources[each], names))
            found = clauses(builders[-1], claim=position < len(stated))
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
    spare = [(builder := Builder(sources[each], names), clauses(builder)) for each in standing]
    whole.update(*(each.integers for _, each in spare))
    offered = [(x, each.every) for _, each in spare for x in each.relations]
    facts += _bearing(offered, goals, [x for x, _ in facts])
    builders += [x for x, each in spare if any((y, each.every) in facts for y in each.relations)]
    aside = [each for each, every in offered if (each, every) not in facts]
    arms = list(dict.fromkeys(each for builder in builders for each in builder.arms))
    given = quantified(facts, goals, widely=widely)
    if widely:
        given += [Relation(each[0], ">=", 1) for each in arms if not each[0].is_number]
        given += conventions.possible_hypotheses(goals, given, aside, whole)
    goals, given = _with_best_arm_first(goals, given, arms)
    conditions = [*goals, *given]
    conventions.require_constants(conditions, names)
    whole, notes = conventions.integers(conditions, whole, from_text=bool(builders))
    notes += conventions.left_out(goals, aside)
    if goals:
        whole &= free_symbols(conditions)
    advice = tuple(_hint(each, names) for each in listed(hints))
    return Reading(
        tuple(
            Problem(goal, tuple(dict.fromkeys(given)), frozenset(whole), advice)
            for goal in goals or [Relation(0, "<=", 1)]
        ),
        tuple(dict.fromkeys([*(x for each in builders for x in each.notes), *notes])),
        tuple(each for each in aside if not conventions.lacks_range(each)),
    )


def _with_best_arm_first(
    goals: list[Relation], given: list[Condition], arms: list[tuple[sympy.Expr, ...]]
) -> tuple[list[Any], list[Any]]:
    """Put 1 for the arm that a sum leaves out, since that sum was built to start at 2."""
    left_out = [each for each in arms if len(each) == 2]
    if not left_out:
        return goals, given
    if len(left_out) > 1:
        raise Ambiguous("two readings: the sums may leave out the same arm, or different ones")
    count, best = left_out[0]
    bounds = [Relation(best, ">=", 1), Relation(best, "<=", count)]
    require_symmetry([each for each in (*goals, *given) if each not in bounds], count, best)
    values = {best: sympy.S.One}
    return [put(x, values) for x in goals], [put(x, values) for x in given]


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
