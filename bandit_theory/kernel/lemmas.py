"""The library of standard lemmas.

An elementary lemma is proved by this prover in the tests, from the rules alone. Any other is
taken from its source, and a proof that uses it says so.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import MappingProxyType

import sympy

from bandit_theory.formula.parse import parse_chain
from bandit_theory.logic.sequents import Problem

_BOOK = "Lattimore and Szepesvári, Bandit Algorithms (2020)"
_DLMF = "NIST Digital Library of Mathematical Functions"
_BLM = "Boucheron, Lugosi and Massart, Concentration Inequalities (2013)"
_ROBBINS = "Robbins, A remark on Stirling's formula, American Mathematical Monthly 62 (1955)"
_ALGORITHMS = "Cormen, Leiserson, Rivest and Stein, Introduction to Algorithms"
_CONCRETE = "Graham, Knuth and Patashnik, Concrete Mathematics (1994)"


@dataclass(frozen=True)
class Lemma:
    """A standard fact, in the language of ``check``."""

    name: str
    claim: str
    given: str
    """Hypotheses, with semicolons between them."""
    about: str
    """The part of the claim that a goal must hold an instance of, for the lemma to be applied."""
    source: str
    integers: str = ""
    elementary: bool = True

    def problem(self) -> Problem:
        """Return the lemma as something to prove.

        >>> print(LEMMAS["log-upper"].problem().goal)
        log(x) <= x - 1
        """
        (goal,) = parse_chain(self.claim)
        given = tuple(link for each in self.given.split(";") if each for link in parse_chain(each))
        return Problem(goal, given, frozenset(map(sympy.Symbol, self.integers.split())))


_KL = "0 <= p <= 1; 0 < q < 1"
_STIRLING = "sqrt(2*pi*n)*(n/e)**n"
_HARMONIC = "Sum(1/t, (t, 1, n))"


def _cited(name: str, claim: str, given: str, about: str, source: str, integers: str = "") -> Lemma:
    return Lemma(name, claim, given, about, source, integers, elementary=False)


def _binomial(name: str, weight: str, value: str) -> Lemma:
    total = f"Sum(binomial(n, t)*exp(s*t)*{weight}, (t, 0, n))"
    source = f"the binomial theorem, differentiated or integrated; {_CONCRETE}"
    return _cited(name, f"{total} == {value}", "n >= 0", total, source, "n")


def _zeta(power: int, value: str) -> Lemma:
    total = f"Sum(1/t**{power}, (t, 1, oo))"
    return _cited(f"zeta-{power}", f"{total} == {value}", "", total, f"Euler; {_DLMF}, 25.6")


_ALL = (
    Lemma("log-upper", "log(x) <= x - 1", "x > 0", "log(x)", f"{_DLMF}, 4.5"),
    Lemma("log-lower", "log(x) >= 1 - 1/x", "x > 0", "log(x)", f"{_DLMF}, 4.5"),
    Lemma("log-root", "log(x) <= 2*sqrt(x) - 2", "x > 0", "log(x)", f"{_DLMF}, 4.5"),
    Lemma(
        "log-pade",
        "log(x) >= 2*(x - 1)/(x + 1)",
        "x >= 1",
        "log(x)",
        "Topsøe, Some bounds for the logarithmic function (2007)",
    ),
    Lemma("exp-lower", "exp(x) >= 1 + x", "", "exp(x)", f"{_DLMF}, 4.5"),
    Lemma("exp-quadratic", "exp(x) <= 1 + x + x**2", "x <= 1", "exp(x)", f"{_BOOK}, chapter 11"),
    Lemma("exp-negative", "exp(x) <= 1 + x + x**2/2", "x <= 0", "exp(x)", f"{_BOOK}, chapter 11"),
    Lemma("kl-chi-squared", "kl(p, q) <= (p - q)**2/(q*(1 - q))", _KL, "kl(p, q)", _BOOK),
    Lemma("pinsker", "kl(p, q) >= 2*(p - q)**2", _KL, "kl(p, q)", f"{_BOOK}, chapter 14"),
    Lemma(
        "pinsker-local",
        "kl(p, q) >= (p - q)**2/(2*max(p, q))",
        _KL,
        "kl(p, q)",
        "Garivier, Ménard and Stoltz, Explore first, exploit next (2019)",
    ),
    Lemma(
        "bretagnolle-huber",
        "p + 1 - q >= exp(-kl(p, q))/2",
        _KL,
        "kl(p, q)",
        f"{_BOOK}, chapter 14",
    ),
    Lemma(
        "hoeffding",
        "log(1 - p + p*exp(s)) <= p*s + s**2/8",
        "0 <= p <= 1",
        "log(1 - p + p*exp(s))",
        _BLM,
    ),
    Lemma(
        "mills-upper",
        "1 - Phi(x) <= exp(-x**2/2)/(x*sqrt(2*pi))",
        "x > 0",
        "Phi(x)",
        f"{_DLMF}, 7.8",
    ),
    Lemma(
        "mills-lower",
        "1 - Phi(x) >= x/(1 + x**2)*exp(-x**2/2)/sqrt(2*pi)",
        "x >= 0",
        "Phi(x)",
        f"{_DLMF}, 7.8",
    ),
    Lemma("gaussian-tail", "1 - Phi(x) <= exp(-x**2/2)/2", "x >= 0", "Phi(x)", _BLM),
    Lemma("harmonic-upper", f"{_HARMONIC} <= 1 + log(n)", "n >= 1", _HARMONIC, _CONCRETE, "n"),
    Lemma("harmonic-lower", f"{_HARMONIC} >= log(n + 1)", "n >= 0", _HARMONIC, _CONCRETE, "n"),
    _cited(
        "harmonic-euler-upper",
        f"{_HARMONIC} < log(n) + EulerGamma + 1/(2*n) - 1/(12*n**2) + 1/(120*n**4)",
        "n >= 1",
        _HARMONIC,
        _CONCRETE,
        "n",
    ),
    _cited(
        "harmonic-euler-lower",
        f"{_HARMONIC} > log(n) + EulerGamma + 1/(2*n) - 1/(12*n**2)",
        "n >= 1",
        _HARMONIC,
        _CONCRETE,
        "n",
    ),
    Lemma(
        "stirling-lower",
        f"factorial(n) > {_STIRLING}*exp(1/(12*n + 1))",
        "n >= 1",
        "factorial(n)",
        _ROBBINS,
        "n",
    ),
    Lemma(
        "stirling-upper",
        f"factorial(n) < {_STIRLING}*exp(1/(12*n))",
        "n >= 1",
        "factorial(n)",
        _ROBBINS,
        "n",
    ),
    _cited(
        "binomial-entropy",
        "binomial(n, k) <= n**n/(k**k*(n - k)**(n - k))",
        "1 <= k <= n - 1",
        "binomial(n, k)",
        "Cover and Thomas, Elements of Information Theory (2006), chapter 11",
        "n k",
    ),
    _cited(
        "binomial-entropy-lower",
        "binomial(n, k) >= n**n/((n + 1)*k**k*(n - k)**(n - k))",
        "1 <= k <= n - 1",
        "binomial(n, k)",
        "Cover and Thomas, Elements of Information Theory (2006), chapter 11",
        "n k",
    ),
    _cited(
        "binomial-half",
        "binomial(n, k) <= 2**n",
        "0 <= k <= n",
        "binomial(n, k)",
        f"the binomial theorem; {_CONCRETE}",
        "n k",
    ),
    _cited(
        "binomial-upper",
        "binomial(n, k) <= n**k/factorial(k)",
        "1 <= k <= n",
        "binomial(n, k)",
        _ALGORITHMS,
        "n k",
    ),
    _cited(
        "binomial-lower",
        "binomial(n, k) >= (n/k)**k",
        "1 <= k <= n",
        "binomial(n, k)",
        _ALGORITHMS,
        "n k",
    ),
    _binomial("binomial-theorem", "1", "(1 + exp(s))**n"),
    _binomial("binomial-mean", "t", "n*exp(s)*(1 + exp(s))**(n - 1)"),
    _binomial("binomial-square", "t**2", "n*exp(s)*(1 + n*exp(s))*(1 + exp(s))**(n - 2)"),
    _binomial("binomial-inverse", "1/(t + 1)", "((1 + exp(s))**(n + 1) - 1)/((n + 1)*exp(s))"),
    _cited(
        "exponential-series",
        "Sum(exp(s*t)/factorial(t), (t, 0, oo)) == exp(exp(s))",
        "",
        "Sum(exp(s*t)/factorial(t), (t, 0, oo))",
        f"{_DLMF}, 4.2",
    ),
    _cited(
        "poisson-mean",
        "Sum(t*exp(s*t)/factorial(t), (t, 0, oo)) == exp(s + exp(s))",
        "",
        "Sum(t*exp(s*t)/factorial(t), (t, 0, oo))",
        f"the exponential series, differentiated; {_DLMF}, 4.2",
    ),
    _zeta(2, "pi**2/6"),
    _zeta(4, "pi**4/90"),
    _zeta(6, "pi**6/945"),
)

LEMMAS: Mapping[str, Lemma] = MappingProxyType({each.name: each for each in _ALL})
