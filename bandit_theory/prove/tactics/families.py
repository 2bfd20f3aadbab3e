"""Tactics for sums over the members of a family."""

import itertools
from collections.abc import Iterator

from bandit_theory.kernel.arithmetic.calculus import bind, body_at, derivative, fresh, replace
from bandit_theory.kernel.arithmetic.knowledge import in_range, knowledge, within
from bandit_theory.kernel.arithmetic.ranges import affine
from bandit_theory.kernel.arithmetic.simplify import simplify
from bandit_theory.kernel.arithmetic.subgoals import Fact, Subgoal, between
from bandit_theory.kernel.arithmetic.terms import INFINITY, ONE, ZERO, Term, add, subterms, var
from bandit_theory.kernel.rules.algebra import Algebra, AtIndex, Cases, Let, Simplify
from bandit_theory.kernel.rules.base import Rule
from bandit_theory.kernel.rules.sums import OneTerm, Reindex, SplitRange, Termwise
from bandit_theory.prove.tactics.plans import Move, Plan, chain, move
from bandit_theory.prove.tactics.samples import holds_on, samples, unknowns
from bandit_theory.prove.tactics.shapes import atoms, family_names, linear


def _members(subgoal: Subgoal) -> list[Term]:
    return [each for each in subterms(*subgoal.terms) if each.op == "member"]


def members(subgoal: Subgoal) -> Iterator[Move]:
    """Use the hypotheses on a family at each index that the goal mentions."""
    known, rules = knowledge(subgoal), []
    for index in dict.fromkeys(each.args[0] for each in atoms(subgoal.goal.term, "member")):
        for place, family in enumerate(subgoal.families):
            fact = family.at(index)
            present = {each.data for each in _members(subgoal) if each.args[0] == index}
            if fact in subgoal.facts:
                continue
            if known.shows(Fact(simplify(fact.term, known, False), fact.op)):
                continue
            if family_names(fact.term) & present and in_range(subgoal, index, family.over):
                rules.append(AtIndex(place, index))
    if rules:
        yield move(*rules, cost=0, final=True)


def align(subgoal: Subgoal) -> Iterator[Move]:
    """Cut sums to a common range, where they have the same terms or nearly the same ends."""
    known = knowledge(subgoal)
    mine = atoms(subgoal.goal.term, "sum", "product")
    totals = list(dict.fromkeys(mine + [s for f in subgoal.facts for s in atoms(f.term, "sum")]))
    index = var(fresh("k", subgoal.names))
    for a, b in itertools.permutations(totals, 2):
        if a.op != b.op or not (a in mine or b in mine) or a.args[1:] == b.args[1:]:
            continue
        (_, first, last), (_, start, stop) = a.args, b.args
        shift = start - first
        movable = shift != ZERO and a.op == "sum" and a.size > b.size
        if movable and body_at(a, index - shift) == body_at(b, index):
            yield move(Reindex(a, index.data, shift), cost=0, final=True)
        same = a.args[0] == b.args[0]
        for middle, gap in ((start - 1, start - first), (stop, last - stop)):
            near = gap.op == "num" and 0 < gap.data <= 3 and (a in mine and b in mine)
            if middle == INFINITY or gap == ZERO or not (same or near):
                continue
            if all(map(known.shows, between(middle, first - 1, last))):
                yield move(SplitRange(a, middle), cost=0, final=same and gap.op == "num")
                return


def align_as_written(subgoal: Subgoal) -> Iterator[Move]:
    """Align two sums before they are simplified, after which their terms may no longer match."""
    totals = atoms(subgoal.goal.term, "sum")
    if len(totals) == 2 and not any(map(family_names, totals)):
        is_partial = totals[0].args[0] == totals[1].args[0] and INFINITY in (
            x.args[2] for x in totals
        )
        yield from (each for each in align(subgoal) if each.final or is_partial)


def _combination(subgoal: Subgoal, totals: list[Term], index: Term) -> tuple[Term, Term] | None:
    """Return one term of the goal's sums taken together, and what stands outside them."""
    rest, terms = subgoal.goal.term, []
    for total in totals:
        pair = linear(rest, total)
        if pair is None or set(atoms(pair[0], total.op)) & set(totals):
            return None
        terms.append(pair[0] * body_at(total, index))
        rest = pair[1]
    return add(terms), rest


def termwise(subgoal: Subgoal) -> Iterator[Move]:
    """Prove a goal that is linear in sums over one range, term by term."""
    goal, known = subgoal.goal, knowledge(subgoal)
    groups: dict[tuple[str, Term, Term], list[Term]] = {}
    for each in atoms(goal.term, "sum", "integral"):
        groups.setdefault((each.op, each.args[1], each.args[2]), []).append(each)
    index = var(fresh("i", subgoal.names))
    for (op, first, last), totals in groups.items() if goal.op != "!=" else ():
        found = _combination(subgoal, totals, index)
        if found is None:
            continue
        term, rest = found
        sign = "==" if goal.op == "==" else ">="
        if last == INFINITY or op == "integral":
            yield from _paired(subgoal, totals, index)
            continue
        count = last - first + 1
        outside = Fact(rest, goal.op)
        shares = [ZERO] if len(groups) > 1 or holds_on(outside, samples(subgoal)) else []
        if rest != ZERO and not rest.height:
            shares.append(rest / count)
        for share in shares:
            settled = share != ZERO or rest == ZERO
            strict = goal.op == ">" and settled
            rule = Termwise(index.data, term + share, ZERO, first, last, ">" if strict else sign)
            closing = [Algebra(0)] if settled else _as_variables(subgoal, totals)
            plan = chain(rule, Simplify(False), *closing)
            if share != ZERO and not known.shows(Fact(count, ">")):
                plan = Plan(Cases(Fact(count, ">")), (plan, None))
            yield Move(plan, cost=int(not family_names(term) and rest != ZERO))
    if len(groups) > 1 and goal.op != "==":
        yield from _paired(subgoal, atoms(goal.term, "sum"), index)


def _paired(subgoal: Subgoal, totals: list[Term], index: Term) -> Iterator[Move]:
    """Compare two series or integrals, which linearity does not take apart."""
    if len(totals) == 2 and totals[0].args[1:] == totals[1].args[1:]:
        (_, first, last), sign = totals[0].args, "==" if subgoal.goal.op == "==" else ">="
        for a, b in (totals, totals[::-1]):
            larger, smaller = body_at(a, index), body_at(b, index)
            yield move(Termwise(index.data, larger, smaller, first, last, sign, a.op), Algebra(1))


def _as_variables(subgoal: Subgoal, terms: list[Term]) -> list[Rule]:
    """Return rules that make each term a variable."""
    rules: list[Rule] = []
    taken = set(subgoal.names)
    for term in sorted(terms, key=lambda each: -each.size):
        stem = "s"
        if term.op == "member":
            index = term.args[0]
            stem = term.data if index.args else f"{term.data}_{index.data}"
        name = fresh(stem, taken)
        taken.add(name)
        rules.append(Let(name, term, remember=False))
    return rules


def bounded(subgoal: Subgoal) -> Iterator[Move]:
    """Note what the range of its terms says of each sum, and then treat it as a variable."""
    known = knowledge(subgoal)
    totals = atoms(subgoal.goal.term, "sum", "integral")
    hidden, given = not totals, [s for f in subgoal.facts for s in atoms(f.term, "sum")]
    if hidden and not any(map(family_names, given)):
        return
    totals = list(dict.fromkeys(totals + given))
    index = var(fresh("i", subgoal.names))
    rules: list[Rule] = []
    for total in totals[:8]:
        op, (_, first, last), term = total.op, total.args, body_at(total, index)
        inner = knowledge(
            within(subgoal, index.data, first, last)
            if op == "sum"
            else subgoal.given(*between(index, first, last, ">"))
        )
        finite = last != INFINITY and first != -INFINITY
        filled = op == "sum" and all(map(known.shows, between(first, first, last)))
        facts = inner.ranges.bounds(term) if finite else []
        facts += [fact for fact in (Fact(term, ">"), Fact(term)) if inner.shows(fact)][:1]
        facts += [
            f.at(index)
            for f in subgoal.families
            if finite
            and family_names(f.over) <= family_names(total)
            and f.at(index) in inner.context.facts
            and f.op != "!="
        ]
        for fact in dict.fromkeys(facts):
            weak = ">=" if fact.op == ">" and not filled else fact.op
            slope, core, shift = affine(fact.term)
            larger, smaller = (fact.term, ZERO) if op == "sum" else (core, -ONE * shift / slope)
            if op != "sum" and not slope > 0:
                larger, smaller = smaller, larger
            rules.append(Termwise(index.data, larger, smaller, first, last, weak, op))
        if op == "sum" and inner.shows(Fact(term)):
            indices = [x.args[0] for x in _members(subgoal) if x.data in family_names(total)]
            inside = (at for at in dict.fromkeys(indices) if in_range(subgoal, at, total))
            rules += [OneTerm(total, index.data, at) for at in inside]
    cost = int(hidden or not all(family_names(each) for each in totals))
    yield move(*rules, Simplify(False), *_as_variables(subgoal, totals), cost=cost)


def rename(subgoal: Subgoal) -> Iterator[Move]:
    """Treat the members of a family as variables, once no sum is left in the goal."""
    if not subgoal.goal.term.height:
        found = [u for term in subgoal.terms for u in unknowns(term) if u.op in ("member", "call")]
        present = [each for each in subterms(*subgoal.terms) if each in found]
        if present:
            yield move(*_as_variables(subgoal, present), cost=0, final=True)


def tangents(subgoal: Subgoal) -> Iterator[Move]:
    """Bound a sum of a function of the members by its tangent at their mean, as Jensen does."""
    index, x = var(fresh("i", subgoal.names)), var("#member")
    totals = [each for term in subgoal.terms for each in atoms(term, "sum")]
    for total in atoms(subgoal.goal.term, "sum"):
        _, first, last = total.args
        term = body_at(total, index)
        inside = [each for each in atoms(term, "member") if index.data in each.free]
        if len(inside) != 1 or term == inside[0] or last == INFINITY:
            continue
        plain = bind("sum", index.data, inside[0], first, last)
        curve, count = replace(term, {inside[0]: x}), last - first + 1
        if index.data in curve.free:
            continue
        means = [plain / count] if plain in totals else []
        pairs = filter(None, (linear(fact.term, plain) for fact in subgoal.facts))
        means += [-rest / slope / count for slope, rest in pairs if not rest.height]
        for mean in means[::-1]:
            tangent = replace(curve + derivative(curve, "#member") * (inside[0] - x), {x: mean})
            bend = replace(derivative(derivative(curve, "#member"), "#member"), {x: inside[0]})
            inner = knowledge(within(subgoal, index.data, first, last))
            convex = inner.shows(Fact(bend))
            larger, smaller = (term, tangent) if convex else (tangent, term)
            rule = Termwise(index.data, larger, smaller, first, last)
            naming = _as_variables(subgoal, [total, plain])
            yield move(rule, Simplify(False), *naming, cost=int(mean.height > 0))
