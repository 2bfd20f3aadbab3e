"""Proves a line, and names what must be assumed for its terms to be defined."""

import re
from dataclasses import replace

import sympy

from bandit_theory.claims.findings import Effort
from bandit_theory.document import plain
from bandit_theory.document.domains import chances_in
from bandit_theory.document.questions import Answer
from bandit_theory.document.reasoning.goals import Goal, Sign, definedness
from bandit_theory.document.reasoning.known import Known
from bandit_theory.document.reasoning.normaliser import NotNormal
from bandit_theory.document.reasoning.reading import Line
from bandit_theory.document.reasoning.search import Proof, Search
from bandit_theory.formula.relations import Relation

_SIDE_DEPTH, _SIDE_WORK, _MOST_NEEDS, _SHORT = 2, 12, 40, 12


class Prover:
    """The searches on one line, with the usual domains and without them."""

    def __init__(self, line: Line, effort: Effort) -> None:
        self.line, self.effort = line, effort
        goal, needs = line.goal(line.relation)
        stated = (*(x.claim for x in (goal, *needs)), *(x.holds for x in line.laws))
        named = frozenset(plain.stem(x.head) for each in stated for x in each.value.below)
        # "x >= 0 if x >= 0" says nothing.
        named -= {plain.stem(x.head) for x in filter(None, [goal.claim.value.atom])}
        chances = chances_in(sympy.Tuple(line.relation.lhs, line.relation.rhs))
        known = Known(line.laws, line.convex, line.question.dimensions)
        self.search = Search(known, chances, line.question.reals, named)
        # A usual domain says more to the reader than a long formula that happens to imply it.
        self._short = [x for x in line.laws if x.holds.value.size < _SHORT]
        self._plain = Search(replace(known, laws=self._short), chances, line.question.reals, named)

    def _proved(self, goal: Goal, *depth: int) -> Proof | None:
        found = self._plain.proved(goal, self.effort, *depth) if depth else None
        found = found or self.search.proved(goal, self.effort, *depth)
        if found and found.plan.conditions:
            laws = [x for x in self.line.laws if x in self._short or x.source in found.plan.sources]
            strict = Search(
                replace(self.search.known, laws=laws), work=_SIDE_WORK * (1 if depth else 4)
            )
            return strict.proved(goal, self.effort, *depth) or found
        return found

    def _is_placed(self, need: Sign) -> bool:
        """Return whether a need puts something in a set, though the text says where it lies."""
        member, sign, _ = plain.sides(str(need))
        stated = (x.text.replace(" not in ", " in ") for x in self.line.question.hypotheses)
        subjects = {re.sub("[{} ]", "", x) for x, y, _ in map(plain.sides, stated) if y == "in"}
        return sign == "in" and re.sub("[{} ]", "", member) in subjects

    def proof(self, relation: Relation) -> Answer | None:
        """Return a proof of the line, or of a correction of it."""
        try:
            goal, needs = self.line.goal(relation)
        except NotNormal:
            return None
        if not (main := self._proved(goal)):
            return None
        proofs, assumed, seen = [main], [], set()
        waiting = [*needs, *_needs(main)]
        while waiting:
            if (need := waiting.pop(0)) in seen:
                continue
            seen.add(need)
            self.search.work = self._plain.work = _SIDE_WORK
            found = self._proved(need, _SIDE_DEPTH) if len(seen) < _MOST_NEEDS else None
            # To unfold a definition only to name its own conditions would help nobody.
            if found and not (found.plan.path and _needs(found)):
                proofs.append(found)
                waiting += _needs(found)
            elif self.search.is_possible(need) and not self._is_placed(need.claim):
                assumed.append(need.claim)
            else:
                return None
        usual = dict.fromkeys(x for each in proofs for x in each.plan.conditions)
        stronger = {x: x.replace(" >= 1", " >= 2").replace(" >= 0", " > 0") for x in usual}
        kept = (x for x in usual if stronger[x] not in usual.keys() - {x})
        signs = dict.fromkeys(assumed)
        named = (
            x
            for x in signs
            if x.op != "!=" or not {x._replace(op=">"), Sign(-x.value, ">")} & {*signs}
        )
        # A series may be split into parts that diverge.
        totals = sympy.Tuple(relation.lhs, relation.rhs).atoms(sympy.Sum, sympy.Integral)
        ranges = [each.limits[-1][1:] for each in totals]
        is_endless = any(first != -sympy.oo and last == sympy.oo for first, last in ranges)
        converges = ["its infinite sums and integrals converge"] * is_endless
        used = dict.fromkeys(x for each in proofs for x in each.plan.sources)
        return Answer.holding(
            tuple(used), (*kept, *dict.fromkeys(map(str, named)), *converges), main.lines
        )


def _needs(proof: Proof) -> list[Goal]:
    """Return that the terms are defined which the kernel was told are."""
    assumed = [x for each in proof.plan for step in each.path for x in step.assumes]
    for leaf in (each.leaf for each in proof.plan):
        # What the paper states of particular values is defined at them.
        general = (x.holds for x in leaf.used if not x.source or x.source.every_variable)
        signs = (x for each in (leaf.goal.claim, *general) for x in definedness(each.value))
        assumed += [
            *(x for each in leaf.used for x in each.assumes),
            *map(leaf.goal.showing, signs),
        ]
    return assumed
