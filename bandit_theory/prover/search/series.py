"""Tactics for sums of formulas: closed forms, and comparison with something that telescopes."""

from collections.abc import Iterator
from contextlib import suppress
from fractions import Fraction

from flint import ctx

from bandit_theory.prover.kernel.balls import ball
from bandit_theory.prover.kernel.calculus import bind, body_at, derivative, fresh, replace
from bandit_theory.prover.kernel.knowledge import knowledge, within
from bandit_theory.prover.kernel.limits import limit
from bandit_theory.prover.kernel.rules.base import Rule
from bandit_theory.prover.kernel.rules.logic import Algebra, Cases, Cut, Let, Replace
from bandit_theory.prover.kernel.rules.sums import SplitRange, Telescope
from bandit_theory.prover.kernel.sequents import Fact, Sequent
from bandit_theory.prover.kernel.terms import INFINITY, ONE, ZERO, Rejected, Term, var
from bandit_theory.prover.search.plans import Move, Plan, chain, move
from bandit_theory.prover.search.primitives import antiderivative, antidifference
from bandit_theory.prover.search.samples import is_plausible, samples, signs, unknowns
from bandit_theory.prover.search.shapes import atoms, linear, roots, tidy


def formula_sums(sequent: Sequent) -> list[Term]:
    """Return the goal's sums whose terms are formulas, with no family in them."""
    found = atoms(sequent.goal.term, "sum")
    return [s for s in found if all(each.op == "var" for each in unknowns(s.args[0]))]


def _nonempty(sequent: Sequent, total: Term, plan: Plan, terms: int = 0) -> Plan:
    """Return the plan, within the case in which a sum has at least so many terms."""
    _, first, last = total.args
    enough = Fact(last + 1 - first - terms)
    if last == INFINITY or knowledge(sequent).shows(enough):
        return plan
    return Plan(Cases(enough), (plan, None))


def _total(sequent: Sequent, primitive: Term, t: Term, first: Term, last: Term) -> Term:
    """Return what the differences of a primitive add up to."""
    if last != INFINITY:
        return replace(primitive, {t: last + 1}) - replace(primitive, {t: first})
    stop = bind("limit", t.data, primitive)
    stop = limit(stop, knowledge(sequent)) if stop.op == "limit" else stop
    if stop in (INFINITY, -INFINITY):
        raise Rejected("the comparison diverges")
    return stop - replace(primitive, {t: first})


def _stop(primitive: Term, t: Term, last: Term, sequent: Sequent) -> list[Rule]:
    """Return the rules that evaluate the limit which a telescoping series leaves in a fact."""
    stop = bind("limit", t.data, primitive)
    if last != INFINITY or stop.op != "limit":
        return []
    return [Replace(stop, limit(stop, knowledge(sequent)))]


def closed_forms(sequent: Sequent) -> Iterator[Move]:
    t = var(fresh("t", sequent.names))
    for total in formula_sums(sequent):
        _, first, last = total.args
        primitive = antidifference(body_at(total, t), t)
        if primitive is not None:
            value = _total(sequent, primitive, t, first, last)
            rules = [Telescope(total, t.data, primitive, 0), *_stop(primitive, t, last, sequent)]
            yield Move(_nonempty(sequent, total, chain(*rules, Replace(total, value))), cost=0)
            return


def _direction(sequent: Sequent, total: Term) -> int:
    """Return 1 if the goal needs a bound above the sum, and -1 if one below."""
    x = var("#sum")
    slope = replace(derivative(replace(sequent.goal.term, {total: x}), "#sum"), {x: total})
    seen = signs(slope, samples(sequent)) - {0}
    return -min(seen) if len(seen) == 1 else 0


def _guesses(sequent: Sequent, total: Term, t: Term, sign: int) -> Iterator[Term]:
    """Yield sequences whose differences may bound the terms."""
    _, first, last = total.args
    term = body_at(total, t)
    pair = linear(sequent.goal.term, total)
    bound = tidy(-pair[1] / pair[0]) if pair else None
    for name in sorted(first.free & (bound.free if bound else frozenset()) - total.args[0].free):
        for root in roots(first - t, var(name)) if bound else ():
            yield -replace(bound or ZERO, {var(name): root})
    primitive = antiderivative(term, t, knowledge(within(sequent, t.data, first, last)))
    if primitive is not None:
        yield from (replace(primitive, {t: t - shift}) for shift in (1, 0, Fraction(1, 2)))
        # Euler and Maclaurin's corrections fall on either side of the sum in turn.
        corrected, slope = primitive - term / 2, derivative(term, t.data)
        yield corrected
        for weight in (12, -720, 30240, -1209600) if not total.free else (12,):
            corrected += slope / weight
            slope = derivative(derivative(slope, t.data), t.data)
            yield corrected
        if bound and total.free and last == INFINITY:
            # A sum over a geometric grid is bounded by a multiple of its integral.
            with suppress(Rejected):
                whole = _total(sequent, replace(primitive, {t: -t}), t, ZERO, last) * -1 + _total(
                    sequent, primitive, t, ZERO, last
                )
                yield from (
                    replace(primitive, {t: t - s}) * tidy(bound / whole)
                    for s in (1, Fraction(1, 2))
                )
    if sign < 0:
        yield ZERO
    elif last == INFINITY:
        yield from (-term * weight for weight in (2 * ONE, 10 * ONE, t, 4 * t, 40 * t))


def comparisons(sequent: Sequent) -> Iterator[Move]:
    """Bound a sum by its first terms and a telescoping rest."""
    goal = sequent.goal
    if goal.op not in (">=", ">"):
        return
    t = var(fresh("t", sequent.names))
    for total in formula_sums(sequent)[-1:]:
        _, first, last = total.args
        sign = _direction(sequent, total)
        if not sign:
            return
        whole = bind("sum", t.data, body_at(total, t), first, INFINITY)
        if last != INFINITY and sign > 0 and not goal.replace({total: whole}).term.free & last.free:
            yield move(Cut(Fact(whole - total)), Let(fresh("s", sequent.names), total, False))
        guesses = list(dict.fromkeys(_guesses(sequent, total, t, sign)))
        offered = 0
        for kept in (0, 1, 2) if total.free else (0, 1, 2, 4, 12, 50, 300, 2000):
            for primitive in guesses:
                with suppress(Rejected):
                    plan = _compared(sequent, total, t, primitive, sign, kept)
                    if plan and offered < 5:
                        offered += 1
                        yield Move(_nonempty(sequent, total, plan, kept), cost=1 + (offered > 2))


def _compared(
    sequent: Sequent, total: Term, t: Term, primitive: Term, sign: int, kept: int
) -> Plan | None:
    _, first, last = total.args
    term = body_at(total, t)
    head = bind("sum", t.data, term, first, first + kept - 1) if kept else ZERO
    tail = bind("sum", t.data, term, first + kept, last)
    bound = _total(sequent, primitive, t, first + kept, last)
    enough = sequent if last == INFINITY else sequent.given(Fact(last + 1 - first - kept))
    left = enough.asking(sequent.goal.replace({total: head + bound}))
    if not left.goal.term.free:
        with ctx.workprec(192):
            if not ball(left.goal.term, {}).upper() >= 0:
                return None
    elif not is_plausible(left):
        return None
    step = (replace(primitive, {t: t + 1}) - primitive - term) * sign
    if not is_plausible(within(enough, t.data, first + kept, last).asking(Fact(step))):
        return None
    rules: list[Rule] = [SplitRange(total, first + kept - 1)] if kept else []
    rules += [Telescope(tail, t.data, primitive, sign), *_stop(primitive, t, last, sequent)]
    if linear(sequent.goal.term, total):
        return chain(*rules, Cut(left.goal), Algebra(0))
    return chain(*rules, Let(fresh("s", sequent.names), tail, False))
