"""The hypotheses in force at a statement, sorted by kind."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any

import sympy

from bandit_theory.claims.hypotheses import Bandit, Hypothesis, Integers, as_hypotheses
from bandit_theory.model.events import Observable
from bandit_theory.model.notation import K, best_mean, gaps, means, min_gap
from bandit_theory.model.quantities import Expectation, Quantity, SumOverRounds
from bandit_theory.runtime.errors import InputError
from bandit_theory.symbolic.families import Member
from bandit_theory.symbolic.relations import Each, Operator, Relation

INSTANCE_SYMBOLS = frozenset({K, best_mean, min_gap})
INSTANCE_FAMILIES = frozenset({means, gaps})
_ARM_RANGE: tuple[tuple[Operator, sympy.Expr], ...] = ((">=", 1), ("<=", K))

Condition = Relation | Each


def atoms(conditions: Iterable[Condition], kind: type) -> list[Any]:
    """Return the subexpressions of a kind, in a fixed order."""
    found: set[sympy.Basic] = set()
    for condition in conditions:
        relation = condition.holds if isinstance(condition, Each) else condition
        found |= relation.lhs.atoms(kind) | relation.rhs.atoms(kind)
    return sorted(found, key=str)


def bound_symbols(conditions: Iterable[Condition]) -> set[sympy.Symbol]:
    """Return the symbols that a sum, a limit, an integral or a derivative runs over."""
    conditions = list(conditions)
    bound = {each.args[1] for each in atoms(conditions, sympy.Limit)}
    bound |= {each.index for each in conditions if isinstance(each, Each)}
    for kind in (sympy.Sum, sympy.Product, sympy.Integral, sympy.Derivative):
        bound.update(*(each.variables for each in atoms(conditions, kind)))
    return bound


def index_ranges(conditions: Sequence[Condition]) -> list[tuple[sympy.Expr, ...]]:
    """Return each (index, first, last) that a sum, a product or a hypothesis runs over."""
    totals = atoms(conditions, sympy.Sum) + atoms(conditions, sympy.Product)
    spans = [tuple(limit) for total in totals for limit in total.limits]
    spans += [(c.index, c.first, c.last) for c in conditions if isinstance(c, Each)]
    return list(dict.fromkeys(spans))


def is_rounded(value: sympy.Expr) -> bool:
    """Whether a formula is an integer by its form."""
    return isinstance(value, sympy.ceiling | sympy.floor | sympy.Integer)


def replace_in(condition: Condition, values: Mapping[Any, Any]) -> Condition:
    """Return a hypothesis with subexpressions replaced."""
    if isinstance(condition, Relation):
        return condition.replace(values)
    ends = condition.first.xreplace(values), condition.last.xreplace(values)
    inner = {old: new for old, new in values.items() if old != condition.index}
    return Each(condition.index, *ends, condition.holds.replace(inner))


def readings(relation: Relation) -> Iterator[Relation]:
    """Yield the relation, and the same with its sides exchanged."""
    yield relation
    mirror = relation.op.translate(str.maketrans("<>", "><"))
    yield Relation(relation.rhs, mirror, relation.lhs)  # type: ignore[arg-type]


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

    def is_instance_value(self, name: sympy.Expr) -> bool:
        """Whether the instance, rather than a draw of its own, gives this its value."""
        if isinstance(name, Member):
            return self.bandit is not None and name.family in INSTANCE_FAMILIES
        return self.bandit is not None and name in INSTANCE_SYMBOLS

    def counting_rounds(
        self, relation: Relation, among: frozenset[sympy.Symbol] | None = None
    ) -> "Scope":
        """Return the scope in which each horizon and round of the relation is a count."""
        counts: list[sympy.Expr] = []
        for quantity in atoms([relation], Quantity):
            counts.append(quantity.horizon)
            if isinstance(quantity, Expectation):
                counts.append(quantity.at)
        free = relation.free_symbols if among is None else among
        symbols = [each for each in counts if each in free]
        scope = replace(self, integers=self.integers | set(symbols))
        return scope.assuming(*(Relation(each, ">=", 1) for each in symbols))

    def labelling_arms(self, relation: Relation) -> "Scope":
        """Return the scope in which each variable that labels an arm is an integer from 1 to K."""
        labels = [each.index for each in atoms([relation], Member) if self.is_instance_value(each)]
        for quantity in atoms([relation], Quantity):
            if isinstance(quantity, Expectation | SumOverRounds):
                labels += [arm for word in quantity.value.atoms(Observable) for arm in word.args]
        undeclared = sorted(set(labels) & relation.free_symbols - self.integers, key=str)
        ends = [Relation(each, op, end) for each in undeclared for op, end in _ARM_RANGE]
        return replace(self, integers=self.integers.union(undeclared)).assuming(*ends)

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
                "a claim about a policy needs a kind of instance; "
                "add bernoulli_bandit, bounded_bandit or a Bandit(...) to its hypotheses"
            )
        return self.bandit
