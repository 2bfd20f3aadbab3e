"""Tells which of a line's names are random, vectors or integers, and what its indices run over."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import sympy

from bandit_theory.claims.randomness import name_of, randomness
from bandit_theory.document import plain
from bandit_theory.document.questions import Question
from bandit_theory.document.reasoning.normaliser import (
    Normaliser,
    left_open,
    stem_of,
)
from bandit_theory.document.reasoning.outlines import shown
from bandit_theory.formula import facts
from bandit_theory.formula.families import Call, Member
from bandit_theory.formula.glossary import Glossary, is_unread
from bandit_theory.formula.optima import Optimum
from bandit_theory.formula.parse.statements import Clauses
from bandit_theory.formula.parse.vectors import ANY, DUAL
from bandit_theory.formula.spaces import Average, Inner, Norm, RandomVariable
from bandit_theory.formula.substitute import variables

_COUNTER = re.compile("[i-nst]'*|[KMNT]")
_OBSERVED = re.compile("[grxyz]_·|.*hat.*")
_DRAWN = re.compile(r"⟦law \\?([a-zA-Z]+)(?:_\w)? ?\\sim ?[A-Z]⟧")


def normaliser_for(
    question: Question,
    glossary: Glossary,
    own: list[facts.Fact],
    said: Mapping[str, Clauses | None],
) -> tuple[Normaliser, tuple[str, ...]]:
    """Return what puts a line and its facts in normal form, and the conventions that it uses."""
    notes: tuple[str, ...] = ()
    given = [x for each in said.values() if each for x in each.facts]
    everything = sympy.Tuple(*(each.parts for each in (*own, *given)))
    if everything.has(Average):
        # The number of arms is constant, though its letter may be that of a count.
        over_arms = (x.limits[-1] for x in everything.atoms(sympy.Sum))
        arms = {str(last) for index, _, last in over_arms if index.name == "a"} & {"N", "A"}
        glossary = replace(glossary, constant=glossary.constant | arms - glossary.random)
        found = randomness(own, given, (), glossary, widely=False)
        # In an expectation over x ~ q, x is random whatever it is elsewhere.
        laws = re.findall(r"⟦law (.*?)(?:\\sim|⟧)", " ".join([question.claim, *said]))
        drawn = {plain.stem(x) for each in laws for x in plain.free_names(f"⟦{_bare(each)}⟧")}
        constant = frozenset(x for x in found.constant if stem_of(x) not in drawn)
        constant = _without_observed(constant, given, glossary.constant)
        constant |= _determined(constant, given, glossary.random)
        constant -= _averaged(own[0].parts, constant, given, glossary.constant)
        constant |= {x.family for x in everything.atoms(Call) if _is_fixed_set(x, own[0].parts)}
        names = {"random": (found.random | found.constant) - constant, "constant": constant}
        listed = {k: sorted({stem_of(x) for x in v if not is_unread(x)}) for k, v in names.items()}
        kinds = "; ".join(f"{kind}: {', '.join(x)}" for kind, x in listed.items() if x)
        notes += (kinds,) * own[0].parts.has(Average)
    else:
        constant = frozenset(map(name_of, everything.atoms(sympy.Symbol, Member, Call)))
    spaces = everything.atoms(Inner, Norm)
    held = (x for each in spaces for x in each.args[: 1 + isinstance(each, Inner)])
    lone = (x.as_coeff_Mul()[1] for each in held for x in sympy.Add.make_args(each))
    vectors = {str(name_of(x)) for x in lone if name_of(x)}
    vectors |= {x + end for x in glossary.vectors for end in ("", "_·")}
    counted = [x for each in everything.atoms(Member) for x in each.indices]
    counted += [x for each in everything.atoms(sympy.Sum) for x in each.limits[-1][1:]]
    integers = {x for x in variables(sympy.Tuple(*counted)) if _COUNTER.fullmatch(x.name)}
    for fact in (x for x in question.hypotheses if not x.conditions):
        integers |= (said[fact.text] or Clauses()).integers
    events = frozenset(name_of(each.named) for each in everything.atoms(RandomVariable))
    # A number's inverse is written as a fraction.
    has_inverse = re.search(r"\b[A-Z]\w*(_\{[^{}]*\})? \^\{- 1\}", question.claim)
    capitals = {*re.findall(r"\b[A-JL-MO-SU-Z](?:bf)?", question.claim)}
    matrices = glossary.matrices | (capitals if has_inverse else set())
    has_dual = everything.has(DUAL) or question.has_dual
    notes += ("an unmarked norm is Euclidean",) * (own[0].parts.has(ANY) and not has_dual)
    ranges = _arms(everything)
    notes += tuple(
        f"{x} runs from {first} to {last} where its range is left out"
        for x, (first, last) in ranges.items()
        if x in left_open(own[0].parts)
    )
    return Normaliser(
        constant, frozenset(vectors), frozenset(integers), matrices, events, has_dual, ranges
    ), notes


def _bare(latex: str) -> str:
    """Return LaTeX without its subscripts."""
    return re.sub(r"_(\{[^{}]*\}|\w)", "", latex)


def _arms(everything: sympy.Basic) -> dict[str, Any]:
    """Return the range of each letter for an arm, if its only one is like 1, ..., K."""
    limits = {y for x in everything.atoms(sympy.Sum, Optimum) for y in x.limits}
    found = {}
    for letter in sorted(left_open(everything) & {*"aijk"}):
        ends = [x[1:] for x in limits if x[0].name == letter and not x[2].is_infinite]
        if len(ends) == 1 and ends[0][0] == 1 and str(ends[0][1]) in ("K", "N", "A", "k", "n"):
            found[letter] = ends[0]
    return found


def _without_observed(
    constant: frozenset[Any], given: list[facts.Fact], declared: frozenset[str]
) -> frozenset[Any]:
    """Return the constants but for what a round observes, and what is defined from such things."""
    definitions = [x.holds for x in given if x.holds.op == "==" and name_of(x.holds.lhs)]
    sources = {name_of(x.lhs): _outside(x.rhs) - {None} for x in definitions}
    defining = set().union(*sources.values())
    random = {x for x in constant if _OBSERVED.fullmatch(str(x))}
    random |= {x for x in defining if is_unread(x) or re.fullmatch("[A-Z]_.*·.*", str(x))}
    # A plain letter that is no constant may be a sum's own index.
    random |= {x for x in defining - constant if x in sources or not isinstance(x, sympy.Symbol)}
    for _ in sources:
        random |= {name for name, used in sources.items() if used & random}
    return frozenset(x for x in constant if x not in random or stem_of(x) in declared)


def _averaged(
    claim: sympy.Basic, constant: frozenset[Any], given: list[facts.Fact], declared: frozenset[str]
) -> set[Any]:
    """Return the families that must be random, since an expectation is of something random."""
    values = {name_of(x.holds.lhs): x.holds.rhs for x in given if x.holds.op == "=="}
    found = set()
    for each in claim.atoms(Average):
        parts = [each.value, *(values.get(name_of(x), x) for x in each.value.atoms(Member, Call))]
        families = {name_of(x) for x in sympy.Tuple(*parts).atoms(Member, Call)}
        leaves = families | variables(sympy.Tuple(*parts)) & variables(claim)
        if leaves - values.keys() <= constant:
            found |= {x for x in families if stem_of(x) not in declared}
    return found


def _determined(
    constant: frozenset[Any], given: list[facts.Fact], random: frozenset[str]
) -> set[Any]:
    """Return the names that are defined from constants, and from means under a fixed law."""
    equations = [x.holds for x in given if x.holds.op == "==" and name_of(x.holds.lhs)]
    found: set[Any] = set()

    def is_fixed(node: sympy.Basic, own: set[Any], drawn: str = "") -> bool:
        if isinstance(node, Average):
            law = _DRAWN.fullmatch(shown(node.given)) if isinstance(node.given, Call) else None
            return law is not None and is_fixed(node.value, own, law[1])
        own = own | {*getattr(node, "variables", ())}
        name = name_of(node)
        is_known = not name or node in own or name in constant | found or stem_of(name) == drawn
        parts = node.args[1:] if isinstance(node, Member | Call) else node.args
        return is_known and all(is_fixed(each, own, drawn) for each in parts)

    for each in equations * 3:
        name, own = name_of(each.lhs), {x for x in each.lhs.args[1:] if x.is_Symbol}
        is_derived = each.rhs.has(Average) or bool(_outside(each.rhs) & found)
        is_general = (
            len(own) == len(each.lhs.args[1:]) and str(name).removesuffix("_·") not in random
        )
        found |= {name} if is_derived and is_general and is_fixed(each.rhs, own) else set()
    return found


def _is_fixed_set(member: Call, claim: sympy.Basic) -> bool:
    """Return whether a sum's range is a plainly named set that stands outside expectations."""
    name = member.family.name
    is_plain = re.fullmatch("⟦□ in [A-Z](cal)?⟧", name) and member.family in _outside(claim)
    return bool(is_plain) or " is a usual " in name


def _outside(node: sympy.Basic) -> set[Any]:
    return set() if isinstance(node, Average) else {name_of(node)}.union(*map(_outside, node.args))
