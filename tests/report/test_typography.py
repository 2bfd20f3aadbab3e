"""What is typeset means what was checked: read back by a plain reader, it has the same value."""

import cmath
import random
import re

import sympy

from bandit_theory.report.latex import latex

x, y = sympy.symbols("x y")
POINT = {"x": 0.7, "y": 1.3}
FUNCTIONS = {r"\log": cmath.log, r"\exp": cmath.exp, r"\sqrt": cmath.sqrt}


def read(source):
    tokens = re.findall(r"\\[a-z]+|\d+|\S", re.sub(r"\\left|\\right|\\cdot", " ", source + ")"))

    def total():
        value = 0 if tokens[0] == "-" else product()
        while (sign := tokens.pop(0)) in "+-":
            value += product() if sign == "+" else -product()
        return value

    def product():
        value = 1
        while tokens[0] not in "+-)}":
            base = atom()
            value *= base ** (tokens.pop(0) and atom()) if tokens[0] == "^" else base
        return value

    def atom():
        token = tokens.pop(0)
        if token == r"\frac":
            return atom() / atom()
        if token in FUNCTIONS:
            return FUNCTIONS[token](atom())
        return total() if token in "({" else {**POINT, "e": cmath.e}.get(token) or int(token)

    return total()


def formula(rng, depth, evaluate):
    if depth == 0:
        return rng.choice([x, y, x, y, *map(sympy.Rational, ["2", "-1", "-3", "1/2", "-2/3"])])
    a, b = (formula(rng, rng.randrange(depth), evaluate) for _ in range(2))
    positive = sympy.Add(x, sympy.Pow(a, 2, evaluate=evaluate), evaluate=evaluate)
    kind, *arguments = rng.choice(
        [
            (sympy.Add, a, b),
            (sympy.Mul, a, b),
            (sympy.Mul, a, b, 1 / y),
            (sympy.Pow, positive, rng.choice([-1, -2, sympy.S.Half, -sympy.S.Half, y])),
            (sympy.Pow, a, 3),
            (sympy.log, positive),
            (sympy.exp, -1 / positive),
        ]
    )
    return kind(*arguments, evaluate=evaluate)


def test_random_formulas_keep_their_value():
    rng = random.Random(0)
    for trial in range(200):
        drawn = formula(rng, 4, evaluate=bool(trial % 2))
        expected = complex(drawn.evalf(subs={x: POINT["x"], y: POINT["y"]}))
        assert cmath.isclose(read(latex(drawn)), expected, rel_tol=1e-7, abs_tol=1e-9), latex(drawn)
