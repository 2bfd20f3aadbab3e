"""What the normal form and its steps prove, against plain loops over small models."""

import os
import re
from fractions import Fraction
from math import prod
from random import Random

import pytest

from bandit_theory.claims.findings import Effort
from bandit_theory.document.questions import Fact, Question
from bandit_theory.document.reasoning.normaliser import NotNormal
from bandit_theory.document.reasoning.prover import Prover
from bandit_theory.document.reasoning.reading import Line
from bandit_theory.formula.glossary import Glossary

GLOSSARY = Glossary(
    tolerant=True,
    random=frozenset("XYA"),
    constant=frozenset("abcgmn"),
    functions=frozenset("f"),
    numbers=frozenset("abcgmnXY"),
)
OUTCOMES = range(4)
BINDERS = {"Sum": sum, "max": max, "min": min, "Product": prod}
RANGES = ["1 .. n", "1 .. n", "2 .. n", "1 .. n - 1"]
DEFINITIONS = {
    "g_": Fact("g_{i} == a_{i} - a_{i+1}", variables=frozenset("i")),
    "m": Fact("m == argmax(a_{i}, i == 1 .. n)"),
    "c": Fact("c == Sum(a_{i}, i == 1 .. n)"),
}


def proof(claim, *facts, glossary=GLOSSARY):
    stated = tuple(Fact(x) if isinstance(x, str) else x for x in facts)
    prover = Prover(Line(Question(claim, glossary, stated)), Effort.QUICK)
    return prover.proof(prover.line.relation)


def drawn(random, depth, indices=()):
    """Return a formula as a tree."""
    if not depth:
        index = random.choice([*indices, *indices, "1", "A", "n", "m"])
        leaves = [("a", index), ("X", index), ("b",), ("Y",), ("2",), ("is", index), ("g", index)]
        return random.choice(leaves)
    kind = random.choice(["+", "-", "*", "*", "Sum", "Sum", "E", "E", "max", "given", "abs", "f"])
    kind = random.choice([kind] * 9 + ["Product", "root", "above"])
    if kind in BINDERS:
        index = "ijk"[len(indices)]
        return kind, drawn(random, depth - 1, (*indices, index)), index, random.choice(RANGES)
    parts = (drawn(random, random.randrange(depth) if k else depth - 1, indices) for k in (0, 1))
    return (kind, *parts) if kind in "+-*" else (kind, next(parts))


def put(tree, index, place):
    kind, *parts = tree
    return kind, *(
        put(x, index, place) if type(x) is tuple else place if x == index else x for x in parts
    )


def edited(random, tree):
    """Return a formula after a step that an author might take, rightly or not."""
    kind, *parts = tree
    inner = [
        k for k, x in enumerate(parts) if isinstance(x, tuple) and isinstance(x[-1], tuple | str)
    ]
    if not inner:
        return tree
    place = random.choice(inner)
    (own, *its) = child = parts[place]

    def around(new):
        return (kind, *parts[:place], new, *parts[place + 1 :])

    options = [around(edited(random, child)), around(("abs", child))]
    if its and isinstance(its[0], tuple):
        options += [(own, around(its[0]), *its[1:])] * 3
    if own in "+-*":
        options += [(own, around(its[0]), around(its[1])), (own, its[0], around(its[1]))] * 2
    if kind in BINDERS:
        one = put(child, parts[1], random.choice("1nmA"))
        other = (kind, child, parts[1], random.choice(RANGES))
        options += [other, ("min", *parts), one, ("*", ("n",), one), ("+", other, one)]
        options += [("c",), ("-", ("a", "1"), ("a", "n"))]
    return random.choice(options + [child] * (kind in ("E", "given")))


def text(tree):
    kind, *parts = tree
    if kind in "+-*":
        return f"({text(parts[0])} {kind} {text(parts[1])})"
    if kind in BINDERS:
        return f"{kind}({text(parts[0])}, {parts[1]} == {parts[2]})"
    if kind in ("a", "X", "g", "is"):
        return f"Indicator(A == {parts[0]})" if kind == "is" else f"{kind}_{{{parts[0]}}}"
    forms = {"E": "E[{}]", "given": "E[{} | Y]", "abs": "abs({})", "f": "f({})"}
    forms |= {"root": "sqrt(abs({}))", "above": "Indicator({} > b)"}
    return forms[kind].format(text(parts[0])) if parts else kind


def model(random, least):
    def number():
        return Fraction(random.randint(least, 9), random.randint(1, 3))

    n = random.randint(2, 3)
    found = {x: random.randint(1, n) for x in "ijk"} | {"n": n, "b": number(), "1": 1}
    found["a"] = {i: number() for i in range(1, n + 2)}
    found["m"] = max(range(1, n + 1), key=found["a"].get)
    found["c"] = sum(found["a"][i] for i in range(1, n + 1))
    found["X"] = [{i: number() for i in range(1, n + 1)} for _ in OUTCOMES]
    found["A"] = [random.randint(1, n) for _ in OUTCOMES]
    found["Y"] = [number(), number()] * 2
    found["weights"] = [Fraction(random.randint(1, 5)) for _ in OUTCOMES]
    return found


def value(tree, m, outcome):
    kind, *parts = tree
    if kind in "+-*":
        x, y = (value(each, m, outcome) for each in parts)
        return x + y if kind == "+" else x - y if kind == "-" else x * y
    if kind in BINDERS:
        places = range(int(parts[2][0]), m["n"] + (parts[2][-1] == "n"))
        return BINDERS[kind](value(parts[0], m | {parts[1]: i}, outcome) for i in places)
    if kind in ("E", "given"):
        alike = [w for w in OUTCOMES if kind == "E" or m["Y"][w] == m["Y"][outcome]]
        total = sum(m["weights"][w] * value(parts[0], m, w) for w in alike)
        return total / sum(m["weights"][w] for w in alike)
    if kind in ("a", "X", "g", "is"):
        index = m["A"][outcome] if parts[0] == "A" else m[parts[0]]
        if kind == "is":
            return int(index == m["A"][outcome])
        if kind == "g":
            return m["a"][index] - m["a"][index + 1]
        return (m["a"] if kind == "a" else m["X"][outcome])[index]
    if parts:
        x = value(parts[0], m, outcome)
        values = {"abs": abs(x), "root": abs(x) ** 0.5, "above": int(x > m["b"])}
        return values.get(kind, 1 + (round(x * x - 7 * x, 6)) % 5)
    return (m | {"2": 2, "Y": m["Y"][outcome]})[kind]


def test_a_random_step_is_proved_only_if_it_holds_in_every_model():
    proved = false = 0
    for seed in range(int(os.environ.get("RANDOM_STEPS", 100))):
        random = Random(seed)
        left = drawn(random, random.randint(2, 3))
        right, op = edited(random, left), random.choice(["==", "<=", ">="])
        claim = f"{text(left)} {op} {text(right)}"
        stated = (x for name, x in DEFINITIONS.items() if re.search(rf"\b{name}(\b|{{)", claim))
        found = left != right and proof(claim, *stated)
        # The usual domains make each name positive, and A is an arm.
        least = 1 if found and found.conditions else -9
        models = [model(random, least) for _ in range(25)]
        if found and "g_" in " ".join(found.conditions):
            continue
        gaps = [value(left, m, w) - value(right, m, w) for m in models for w in OUTCOMES]
        holds = (op == ">=" or max(gaps) <= 1e-6) and (op == "<=" or min(gaps) >= -1e-6)
        assert holds or not found, (seed, text(left), op, text(right), found.conditions)
        proved, false = proved + bool(found), false + (not holds)
    assert min(proved, false) >= 15


EACH_T = Fact("x_{t} <= y_{t}", indices=frozenset("t"))
POSITIVE = Fact("w_{t} > 0", indices=frozenset("t"))
CASE = Fact("X <= b", is_sure=False)


@pytest.mark.parametrize(
    ("claim", "facts"),
    [
        ("Sum(x_{t}, t == 1 .. T) <= Sum(y_{s}, s == 1 .. T)", [EACH_T]),
        ("Sum(x_{t}, t in Scal) <= Sum(y_{t}, t in Scal)", [EACH_T]),
        ("max(x_{t}, t in Scal) <= max(y_{t}, t in Scal)", [EACH_T]),
        ("Sum(x_{t}, t == 0 .. T - 1) == Sum(x_{t-1}, t == 1 .. T)", ["T >= 1"]),
        ("Sum(x_{t}, t == 1 .. T) == x_{T} + Sum(x_{t}, t == 1 .. T - 1)", ["T >= 1"]),
        ("Sum(x_{t} + c, t == 1 .. T) == T c + Sum(x_{t}, t == 1 .. T)", ["T >= 1"]),
        ("argmin(f(x) + c, x in Xcal) == argmax(-f(y), y in Xcal)", []),
        ("E[X] <= b", ["X <= b"]),
        ("E[Y X] == E[Y E[X | Y]]", []),
        ("P(X > 1 or Y > 1) <= P(X > 1) + P(Y > 1)", []),
        ("E[X]^2 <= E[X^2]", []),
        ("inner(u, v) <= norm(u, 1) norm(v, oo)", []),
        ("norm(u - v)^2 == norm(u)^2 - 2 inner(u, v) + norm(v)^2", []),
        ("norm(u - w, V) <= norm(u - v, V) + norm(v - w, V)", []),
        ("Sum(x_{t} y_{t}, t in Scal)^2 <= Sum(x_{t}^2, t in Scal) Sum(y_{t}^2, t in Scal)", []),
        ("Sum(x_{t} - x_{t+1}, t == 1 .. T) == x_{1} - x_{T+1}", ["T >= 1"]),
        ("P(Union((X_{i} > 1), i in Scal)) <= Sum(P(X_{i} > 1), i in Scal)", []),
        ("max(E[X_{i}], i == 1 .. n) <= E[max(X_{i}, i == 1 .. n)]", []),
        ("E[X] == E[X | G] P(G) + E[X | not G] P(not G)", ["P(G) > 0", "P(not G) > 0"]),
        ("Sum(x_{k}, k == 1 .. n + 1) <= c + x_{n+1}", ["Sum(x_{k}, k == 1 .. n) <= c", "n >= 0"]),
        ("exp(E[X]) <= E[exp(X)]", []),
        ("Product(exp(x_{t}), t == 1 .. T) == exp(Sum(x_{t}, t == 1 .. T))", []),
        ("f_{s} (u) - f_{s} (v) <= inner(gradf_{s} (u) , u - v)", ["f convex"]),
        ("1/sqrt(1 + 1/(a + b)) >= 1/sqrt(2)", ["a + b == c", "c >= 1"]),
        ("x_{1} <= x_{m}", ["m == argmax(x_{i}, i == 1 .. n)", "n >= 1"]),
        ("argmin(c f(x), x in Xcal) == argmin(f(x), x in Xcal)", ["c > 0"]),
        ("Sum(x_{t}^2, t == 3 .. T) <= Sum(x_{t}^2, t == 1 .. T + 1)", []),
        ("Product(w_{t+1} / w_{t}, t == 1 .. T) == w_{T+1} / w_{1}", ["T >= 1", POSITIVE]),
        ("Sum(sqrt(w_{t}), t == 1 .. T) <= sqrt(T Sum(w_{t}, t == 1 .. T))", ["T >= 1", POSITIVE]),
        ("f(Sum(x_{t}, t == 1 .. T) / T) T <= Sum(f(x_{t}), t == 1 .. T)", ["T >= 1", "f convex"]),
        ("abs(Sum(x_{t}, t in Scal)) <= Sum(abs(x_{t}), t in Scal)", []),
        ("Integral(sqrt(c / s), (s, 1, b)) == 2 sqrt(c b) - 2 sqrt(c)", ["b > 1", "c > 0"]),
        ("P(max(X_{i}, i == 1 .. n) > c) <= Sum(P(X_{i} > c), i == 1 .. n)", []),
        ("inner(u, v) == Sum(u_{i} v_{i}, i == 1 .. n)", []),
        ("2 inner(u - v, v - w) == norm(u - w)^2 - norm(u - v)^2 - norm(v - w)^2", []),
        ("norm(Sum(u_{i}, i == 1 .. n))^2 <= n Sum(norm(u_{i})^2, i == 1 .. n)", ["n >= 1"]),
        ("E[(X - E[X | Y])^2 | Y] <= E[X^2 | Y]", []),
        ("f(x + 1) == (1 + x)^2", [Fact("f(z) == z^2", variables=frozenset("z"))]),
    ],
)
def test_a_usual_step_is_proved(claim, facts):
    assert proof(claim, *facts).verdict == "proved"


@pytest.mark.parametrize(
    ("claim", "facts"),
    [
        # What is known at one index is not known at each.
        ("Sum(x_{t}, t == 1 .. T) <= Sum(y_{t}, t == 1 .. T)", ["x_{t} <= y_{t}"]),
        ("Sum(t, t == 1 .. T) <= 5 T", ["t <= 5"]),
        ("x_{0} <= y_{0}", [Fact("x_{t} <= y_{t}", ("t >= 1",), frozenset("t"))]),
        ("Sum(x_{t}, t in Scal) == Sum(x_{t}, t in Rcal)", []),
        ("Sum(1, i) == Sum(1, t)", []),
        ("Sum(⟦t mod 2⟧, t == 1 .. T) == T ⟦t mod 2⟧", []),
        ("f(1/2) >= 1", [Fact("f(m) >= 1", ("m in Z",), frozenset("m"))]),
        ("Sum(x_{t} - x_{t+1}, t == 1 .. T) == x_{1} - x_{T}", ["T >= 1"]),
        ("E[max(X_{i}, i == 1 .. n)] <= max(E[X_{i}], i == 1 .. n)", []),
        ("E[exp(X)] <= exp(E[X])", []),
        ("f (u) - f (v) <= inner(gradf (v) , u - v)", ["f convex"]),
        ("x_{1} <= x_{m}", ["m == argmax(x_{i}, i == 2 .. n)"]),
        ("argmin(c f(x), x in Xcal) == argmin(f(x), x in Xcal)", ["c < 0"]),
        ("Sum(x_{t}^2, t == 1 .. T) <= Sum(x_{t}^2, t == 2 .. T + 1)", []),
        ("Sum(1/log(t), t == 1 .. T) >= Sum(1/log(t), t == 2 .. T)", []),
        ("Sum(sqrt(w_{t}), t == 1 .. T) <= sqrt(Sum(w_{t}, t == 1 .. T))", [POSITIVE]),
        ("f(Sum(x_{t}, t == 1 .. T) / T) T <= Sum(f(x_{t}), t == 1 .. T)", ["f concave"]),
        ("Integral(1/s^2, (s, -1, 1)) == -2", []),
        ("E[Sum(1, t == 1 .. A)] == A", []),
        ("norm(Sum(u_{i}, i == 1 .. n))^2 <= Sum(norm(u_{i})^2, i == 1 .. n)", []),
        ("P(max(X_{i}, i == 1 .. n) < c) <= Sum(P(X_{i} > c), i == 1 .. n)", []),
        ("inner(u, v) == Sum(u_{i} v_{i}, i == 2 .. n)", []),
        # A case, or an event, says nothing of the other outcomes.
        ("E[X] <= b", [CASE]),
        ("Indicator(X <= b) E[X] <= Indicator(X <= b) b", []),
        ("E[X_{A}] == 0", [Fact("E[X_{i}] == 0", indices=frozenset("i"))]),
        ("E[Sum(X_{i}, i == 1 .. A)] == Sum(E[X_{i}], i == 1 .. A)", []),
        ("E[a_{A} X] == a_{A} E[X]", []),
        ("E[f(a) ∣ ⟦law a\\sim q⟧] == f(a)", []),
        ("E[E[X ∣ ⟦law Q⟧]] == E[X]", []),
        # A matrix is no number, and not every two norms are dual.
        ("inner(V u, v) == inner(u, V v)", []),
        ("inner(u, v) <= norm(u, oo) norm(v, oo)", []),
        ("inner(u, v) <= norm(u, V) norm(v, V)", []),
        ("Integral(x^2, (x, b, c)) >= 0", []),
        ("x^100 <= y^100", ["x <= y", "y <= 0"]),
        # No usual domain overrides what is stated, and none is given to a bound variable.
        ("abs(x) == x", ["x == -y", "y > 0"]),
        ("abs(x) == x", ["x >= -1"]),
        ("f(x) >= 0", ["f(x) == x - 1"]),
        # Equations that clash with other hypotheses prove nothing.
        ("x <= 0", ["x == 0", "x > 0"]),
        ("x <= 0", ["x == 0", "x == 1"]),
        ("Integral(x, (x, -3, 0)) >= 0", []),
        ("log(-1 - x^2) == log(-1 - x^2)", []),
        # P[N] may be an expectation.
        ("P[N] <= 1", []),
    ],
)
def test_a_near_miss_is_not_proved(claim, facts):
    assert proof(claim, *facts) is None


def test_a_line_about_each_round_is_added_up_and_telescopes():
    each = Fact("x_{t} <= w_{t} - w_{t+1} + y_{t}", indices=frozenset("t"))
    for end, is_true in (("T+1", True), ("T", False)):
        claim = f"Sum(x_{{t}}, t == 1 .. T) <= w_{{1}} - w_{{{end}}} + Sum(y_{{t}}, t == 1 .. T)"
        prover = Prover(Line(Question(claim, GLOSSARY, (), (each,))), Effort.QUICK)
        assert bool(prover.proof(prover.line.relation)) == is_true


def test_a_sum_is_at_least_one_term_if_that_is_among_its_terms():
    found = proof("log(Sum(exp(-x_{i}), i == 1 .. K)) >= -x_{j}")
    assert {*found.conditions} == {"j is an integer >= 1", "K is an integer >= 1", "K >= j"}
    assert proof("Sum(exp(x_{i}), i == 2 .. K) >= exp(x_{j})") is None


def test_the_pulls_add_up_to_the_horizon_if_each_is_of_an_arm():
    found = proof("Sum(Sum(Indicator(A_{t} == i), t == 1 .. T), i in Scal) == T", "T >= 1")
    assert found.conditions == ("A_t in Scal",)


def test_an_integral_from_infinity_has_no_normal_form():
    with pytest.raises(NotNormal):
        proof("Integral(exp(-x), (x, oo, 0)) >= 0")


def test_a_series_is_split_only_on_condition_that_its_parts_converge():
    claim = "Sum(1/t - 1/(t + 1), R) == Sum(1/t, R) - Sum(1/(t + 1), R)".replace(
        "R", "t == 1 .. oo"
    )
    assert proof(claim).conditions == ("its infinite sums and integrals converge",)


def test_a_term_that_may_be_undefined_is_a_named_condition():
    claim = "log(x - y) + 1/z == 1/z + log(x - y)"
    assert {*proof(claim).conditions} == {"z > 0", "x > y"}
    assert proof(claim, "x > y", "z < 0").verdict == "proved"
