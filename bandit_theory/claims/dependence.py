"""Says how a sequent reads its quantifiers: what each constant and each o(1) may depend on."""

from collections.abc import Iterator

from bandit_theory.formula.relations import Relation
from bandit_theory.logic.propositions import Exists, ForAll, Proposition, free, inner
from bandit_theory.logic.sequents import AnySequent
from bandit_theory.logic.variables import INSTANCE, Function, Variable, World, ordered


def dependence(sequent: AnySequent) -> list[str]:
    """Return a sentence for each constant and each o(1), and for each variable that one limits.

    >>> import sympy
    >>> from bandit_theory.claims.statements import ThereIs
    >>> from bandit_theory.claims.translation import sequent_of
    >>> c, n, x = sympy.symbols("c n x")
    >>> dependence(sequent_of(ThereIs(x <= n, name=c), [Relation(n, ">=", c)]))
    ['c may depend on x.', 'n >= c limits n, and is no condition on c.']
    """
    return list(dict.fromkeys(_sentences(sequent.goal, sequent.variables, frozenset())))


def _sentences(
    proposition: Proposition, known: frozenset[Variable], constants: frozenset[Variable]
) -> Iterator[str]:
    if isinstance(proposition, Exists) and not proposition.moves_arms:
        (name,) = proposition.variables
        names = known - constants - {name}
        if World.INSTANCE in names:
            names = names - INSTANCE | {World.INSTANCE}
        listed = ", ".join(map(str, ordered(names)))
        if isinstance(name, Function):
            fixed = f", with {listed} fixed" if listed else ""
            yield f"The o(1) vanishes as {name.parameters[0]} grows{fixed}."
        else:
            yield (
                f"{name} may depend on {listed}." if listed else f"{name} is a universal constant."
            )
        constants |= {name}
    if isinstance(proposition, ForAll):
        for each in proposition.given:
            if isinstance(each, Relation) and each.lhs in proposition.variables:
                for name in ordered(free(each) & constants):
                    yield f"{each} limits {each.lhs}, and is no condition on {name}."
    for each in inner(proposition):
        yield from _sentences(each, known | getattr(proposition, "variables", set()), constants)
