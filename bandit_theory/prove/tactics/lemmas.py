"""Tactics that apply the library's lemmas, by matching."""

import itertools
from collections.abc import Iterator
from functools import cache
from typing import TypeAlias

from bandit_theory.formula.parse import parse_formula
from bandit_theory.kernel.arithmetic.calculus import bind, body_at, fresh, replace
from bandit_theory.kernel.arithmetic.knowledge import knowledge, within
from bandit_theory.kernel.arithmetic.polynomials import factored
from bandit_theory.kernel.arithmetic.simplify import separated, simplify
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal
from bandit_theory.kernel.arithmetic.terms import (
    INFINITY,
    ONE,
    ZERO,
    Term,
    add,
    factors,
    log,
    subterms,
    var,
)
from bandit_theory.kernel.lemmas import LEMMAS
from bandit_theory.kernel.rules.algebra import Cases, Replace, Simplify
from bandit_theory.kernel.rules.base import Rule
from bandit_theory.kernel.rules.library import UseLemma, statement
from bandit_theory.kernel.rules.sums import Multiple, SplitRange
from bandit_theory.kernel.translate import Reader
from bandit_theory.prove.tactics.plans import Move, Plan, chain
from bandit_theory.prove.tactics.samples import is_plausible
from bandit_theory.prove.tactics.shapes import atoms, linear, roots, tidy
from bandit_theory.prove.tactics.variables import named

Values: TypeAlias = dict[str, Term]


@cache
def _pattern(name: str) -> Term:
    """Return what a lemma is about, with a question mark before each variable's name."""
    formula = parse_formula(LEMMAS[name].about)
    term = Reader(formula.free_symbols, ()).term(formula)
    return replace(term, {var(each): var(f"?{each}") for each in term.free})


def _matches(pattern: Term, term: Term, values: Values) -> Iterator[Values]:
    pattern = replace(pattern, {var(name): value for name, value in values.items()})
    unknown = [name for name in pattern.free if name.startswith("?")]
    if not unknown:
        yield from [values] * (pattern == term)
    elif pattern.op == "var":
        yield {**values, pattern.data: term}
    elif len(unknown) == 1 and pattern.op in ("add", "mul"):
        yield from ({**values, unknown[0]: r} for r in roots(pattern - term, var(unknown[0])))
    elif (pattern.op, pattern.data, len(pattern.args)) == (term.op, term.data, len(term.args)):
        free = pattern.op in ("add", "mul") and len(term.args) <= 4
        for args in itertools.permutations(term.args) if free else [term.args]:
            yield from _all_match(list(zip(pattern.args, args, strict=True)), values)


def _all_match(pairs: list[tuple[Term, Term]], values: Values) -> Iterator[Values]:
    if not pairs:
        yield values
        return
    for more in _matches(*pairs[0], values):
        yield from _all_match(pairs[1:], more)


def instances(subgoal: Subgoal, name: str) -> Iterator[tuple[Term, UseLemma]]:
    """Yield each part of the goal that a lemma is about, with the rule that applies it there."""
    pattern = _pattern(name)
    for atom in atoms(subgoal.goal.term, pattern.op):
        found = list(itertools.islice(_matches(pattern, atom, {}), 1))
        if pattern.op == "Phi":
            found.append({"?x": -atom.args[0]})
        for values in found:
            if not any(free.startswith("#") for each in values.values() for free in each.free):
                yield atom, UseLemma(name, tuple((key[1:], values[key]) for key in sorted(values)))


def _bounds(subgoal: Subgoal, ops: tuple[str, ...], cost: int) -> Iterator[Move]:
    """Yield moves that know no more of a part of the goal than what the lemmas say."""
    if subgoal.goal.op not in (">=", ">"):
        return
    present = {each.op for each in subterms(subgoal.goal.term) if each.free}
    for name, lemma in sorted(LEMMAS.items(), key=lambda pair: len(pair[1].claim)):
        head = lemma.about.partition("(")[0].replace("Sum", "sum")
        if head not in ops or head not in present or "==" in lemma.claim:
            continue
        for atom, rule in itertools.islice(instances(subgoal, name), 3):
            premises = rule.premises(subgoal)
            fact = premises.main[0].facts[-1]
            bound = linear(fact.term, atom)
            if not atom.free or not bound or bound[0].free:
                continue
            usable = subgoal.given(*(each.goal for each in premises.side))
            stronger = usable.goal.replace({atom: -bound[1] / bound[0]})
            if is_plausible(usable.asking(stronger)) and is_plausible(
                usable.asking(Fact(subgoal.goal.term - stronger.term))
            ):
                plan = chain(rule, *named(subgoal, atom))
                for need in premises.side[::-1]:
                    if need.goal.op != "integer" and not is_plausible(need):
                        plan = Plan(Cases(need.goal), (plan, None))
                yield Move(plan, cost)


def combinatorial(subgoal: Subgoal) -> Iterator[Move]:
    yield from _bounds(subgoal, ("binomial",), 1)


def divergences(subgoal: Subgoal) -> Iterator[Move]:
    """Bound a divergence that stands inside another function, where spelling it out is no help."""
    term = subgoal.goal.term
    roots_of = [each for each in atoms(term, "pow") if each.data.denominator > 1]
    if any(atoms(each, "kl") for each in roots_of):
        yield from _bounds(subgoal, ("kl",), 0)


def estimates(subgoal: Subgoal) -> Iterator[Move]:
    yield from _bounds(subgoal, ("factorial", "sum"), 2)
    if len(subgoal.goal.term.free) > 1:
        yield from _bounds(subgoal, ("kl", "Phi", "log", "exp"), 3)


def identities(subgoal: Subgoal) -> Iterator[Move]:
    """Evaluate a sum whose terms are a multiple of those of a sum in the library."""
    t = var(fresh("t", subgoal.names))
    for total in atoms(subgoal.goal.term, "sum"):
        _, first, last = total.args
        term = body_at(total, t)
        if first.op != "num" or not (last == INFINITY or atoms(term, "factorial")):
            continue
        growth = next((x for x in factors(separated(term, t.data)[1]) if x.op == "exp"), ONE)
        guess = {"?n": last, "?s": tidy(log(growth) / t)}
        for name, lemma in LEMMAS.items():
            if "==" not in lemma.claim or ("oo" in lemma.claim) != (last == INFINITY):
                continue
            pattern = _pattern(name)
            values = {key: guess[key] for key in sorted(pattern.free)}
            skipped = first.data - pattern.args[1].data
            if any(t.data in each.free for each in values.values()) or not 0 <= skipped <= 12:
                continue
            theirs = replace(pattern, {var(key): value for key, value in values.items()})
            rule = UseLemma(name, tuple((key[1:], value) for key, value in values.items()))
            yield from _as_multiple(subgoal, total, theirs, rule, t)


def _as_multiple(
    subgoal: Subgoal, total: Term, theirs: Term, rule: UseLemma, t: Term
) -> Iterator[Move]:
    _, first, last = total.args
    inner = knowledge(within(subgoal, t.data, first, last))
    ratio = factored(simplify(body_at(total, t) / body_at(theirs, t), inner))
    if t.data in ratio.free:
        return
    stated = statement(rule.name).goal.replace({var(key): value for key, value in rule.values})
    head = add(body_at(theirs, ONE * k) for k in range(int(theirs.args[1].data), int(first.data)))
    value = ratio * (theirs - stated.term - head)
    steps: list[Rule] = [rule] if head == ZERO else [rule, SplitRange(theirs, first - 1)]
    tail = bind("sum", t.data, body_at(theirs, t), first, last)
    shown = chain(*steps, Multiple(total, tail, ratio, t.data), Simplify(True))
    yield Move(Plan(Replace(total, value), (shown, None)), cost=0)
