"""The hypotheses in force at a statement, sorted by kind."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from typing import Any

import sympy

from bandit_theory.claims.hypotheses import Bandit, Hypothesis, Integers, as_hypotheses
from bandit_theory.claims.implicit_ranges import labels_in, rounds_in
from bandit_theory.formula.conditions import (
    Condition,
    atoms,
    bound_symbols,
    free_symbols,
    readings,
    replace_in,
)
from bandit_theory.formula.families import Member
from bandit_theory.formula.relations import Operator, Relation
from bandit_theory.model.instances import Gaussian
from bandit_theory.model.notation import K, best_mean, gaps, means, min_gap
from bandit_theory.model.quantities import Quantity
from bandit_theory.runtime.errors import InputError

_INSTANCE_SYMBOLS = frozenset({K, best_mean, min_gap})
_INSTANCE_FAMILIES = frozenset({means, gaps})
_ARM_RANGE: tuple[tuple[Operator, sympy.Expr], ...] = ((">=", 1), ("<=", K))


def is_rounded(value: sympy.Expr) -> bool:
    """Whether a formula is an integer by its form."""
    return isinstance(value, sympy.ceiling | sympy.floor | sympy.Integer)


@dataclass(frozen=True)
class Scope:
    """Hypotheses, as the searches and the prover need them."""

    bandit: Bandit | None
    integers: frozenset[sympy.Symbol]
    conditions: tuple[Condition, ...]

    @classmethod
    def of(cls, given: Iterable[Hypothesis]) -> "Scope":
        """Sort hypotheses. Of several kinds of bandit the last, a step's own, is in force."""
        hypotheses = as_hypotheses(given)
        bandits = [each for each in hypotheses if isinstance(each, Bandit)]
        integers = {s for each in hypotheses if isinstance(each, Integers) for s in each.symbols}
        return cls(
            bandits[-1] if bandits else None,
            frozenset(integers | {K} if bandits else integers),
            tuple(each for each in hypotheses if isinstance(each, Condition)),
        )

    def assuming(self, *conditions: Condition) -> "Scope":
        return replace(self, conditions=tuple(dict.fromkeys((*self.conditions, *conditions))))

    def replace(self, values: Mapping[Any, Any]) -> "Scope":
        conditions = tuple(replace_in(each, values) for each in self.conditions)
        return replace(self, conditions=conditions)

    @property
    def is_bounded(self) -> bool:
        """Whether every reward lies in [0, 1]."""
        return not (self.bandit and any(isinstance(r, Gaussian) for r in self.bandit.rewards))

    @property
    def is_shuffled(self) -> bool:
        return self.bandit is not None and self.bandit.shuffled

    def variables(self, relation: Relation) -> set[sympy.Symbol]:
        """Return the free symbols of a relation and of the hypotheses."""
        return free_symbols([relation, *self.conditions])

    def over(self, index: sympy.Symbol, first: sympy.Expr, last: sympy.Expr) -> "Scope":
        """Return the scope in which an index is any integer of a range."""
        ends = [Relation(index, ">=", first)]
        ends += [] if last is sympy.oo else [Relation(index, "<=", last)]
        return replace(self, integers=self.integers | {index}).assuming(*ends)

    def instance_members(self, relation: Relation) -> list[Member]:
        """Return the arms' means and gaps that a relation or the hypotheses name."""
        return list(filter(self.is_instance_value, atoms([relation, *self.conditions], Member)))

    def is_instance_value(self, name: sympy.Expr) -> bool:
        """Whether the instance, rather than a draw of its own, gives this its value."""
        if isinstance(name, Member):
            return self.bandit is not None and name.family in _INSTANCE_FAMILIES
        return self.bandit is not None and name in _INSTANCE_SYMBOLS

    def counting_rounds(
        self, relation: Relation, among: frozenset[sympy.Symbol] | None = None
    ) -> "Scope":
        """Return the scope in which each horizon and round of the relation is a count."""
        free = relation.free_symbols if among is None else among
        symbols = sorted(rounds_in(relation) & free, key=str)
        scope = replace(self, integers=self.integers | set(symbols))
        return scope.assuming(*(Relation(each, ">=", 1) for each in symbols))

    def labelling_arms(self, relation: Relation) -> "Scope":
        """Return the scope in which each variable that labels an arm is an integer from 1 to K."""
        if self.bandit is None:
            return self
        labels = set().union(*map(labels_in, (relation, *self.conditions))) - _INSTANCE_SYMBOLS
        ends = [
            Relation(label, op, end)
            for label in sorted(labels, key=str)
            for op, end in _ARM_RANGE
            if label not in self.integers or not self._has_end(label, op)
        ]
        return replace(self, integers=self.integers | labels).assuming(*ends)

    def _has_end(self, name: sympy.Symbol, op: Operator) -> bool:
        stated = (each for condition in self.conditions for each in readings(condition))
        return any(each.lhs == name and each.op[0] in (op[0], "=") for each in stated)

    def definitions(self) -> Iterator[tuple[Relation, sympy.Symbol, sympy.Expr]]:
        """Yield each hypothesis that defines a variable, with the variable and its value."""
        for condition in self.conditions:
            if isinstance(condition, Relation) and condition.op == "==":
                for name, value in ((each.lhs, each.rhs) for each in readings(condition)):
                    if (
                        name.is_Symbol
                        and name not in value.free_symbols
                        and not self.is_instance_value(name)
                    ):
                        yield condition, name, value

    def writing_out(
        self, relation: Relation, wanted: Callable[[sympy.Symbol, sympy.Expr], bool]
    ) -> tuple["Scope", Relation]:
        """Put in the values of the wanted variables that hypotheses define."""
        for condition, name, value in self.definitions():
            whole = name not in self.integers or is_rounded(value)
            captured = any(
                name in each.free_symbols and bound_symbols([each]) & (value.free_symbols | {name})
                for each in (relation, *self.conditions)
            )
            if wanted(name, value) and whole and not captured:
                rest = tuple(each for each in self.conditions if each != condition)
                if value.free_symbols and not value.is_polynomial():
                    # y = sqrt(x) also says that the root has a value, and so does this.
                    rest += (Relation(value, "<", value + 1),)
                scope = replace(self, conditions=rest).replace({name: value})
                return scope.writing_out(relation.replace({name: value}), wanted)
        return self, relation

    def concerning(self, relations: Iterable[Condition]) -> "Scope":
        """Drop the hypotheses that no chain of shared variables links to the relations."""
        linked = set().union(*(self._names(each) for each in relations))
        kept: set[Condition] = set()
        while new := [
            each
            for each in self.conditions
            if each not in kept and (self._names(each) & linked or not self._names(each))
        ]:
            kept.update(new)
            linked.update(*map(self._names, new))
        bandit = self.bandit if K in linked else None
        return Scope(bandit, self.integers, tuple(c for c in self.conditions if c in kept))

    def _names(self, condition: Condition) -> set[Any]:
        """Return a condition's variables and families, with K for all that the instance sets."""
        names = [*condition.free_symbols, *atoms([condition], Member)]
        on_instance = any(map(self.is_instance_value, names)) or atoms([condition], Quantity)
        own = {each.family if isinstance(each, Member) else each for each in names}
        return own | {K} if on_instance else own

    def require_bandit(self) -> Bandit:
        if self.bandit is None:
            raise InputError(
                "a claim about a policy or the arms' order needs a kind of instance; "
                "add bernoulli_bandit, bounded_bandit or a Bandit(...) to its hypotheses"
            )
        return self.bandit
