"""LaTeX for formulas, quantities, events and policies, in a paper's notation."""

import re
from collections.abc import Mapping
from string import Template
from typing import Any

import sympy
from sympy.printing.latex import LatexPrinter
from sympy.printing.precedence import PRECEDENCE

from bandit_theory.model import state
from bandit_theory.model.events import Observable
from bandit_theory.model.policies import AnyPolicy, CommitAfter, EliminationPolicy, Policy
from bandit_theory.model.quantities import (
    Expectation,
    Quantity,
    Reward,
    RewardGradient,
    ScoreGradient,
    SumOverRounds,
)
from bandit_theory.symbolic.families import Member
from bandit_theory.symbolic.functions import Indicator
from bandit_theory.symbolic.relations import Each, Relation

DEFAULTS = {
    "log": r"\log",
    "mu_star": r"\mu_*",
    "o(1)": "o(1)",
    "Regret": "R_{$horizon}($policy)",
    "Reward": r"\mathrm{Reward}_{$horizon}($policy)",
    "SimpleRegret": "r_{$horizon}($policy, $recommender)",
    "CommitRegret": r"\mathrm{Reg}_{$horizon, $gamma}($policy)",
    "Round": "$round",
    "Arm": "I_{$round}",
    "Chance": r"\pi_{$arm, $round}",
    "Pulls": "T_{$arm}($done)",
    "Mean": r"\hat\mu_{$arm}($done)",
    "TopMean": r"\hat\mu_{\max}($done)",
    "RewardToGo": "G_{$arm, $round}",
    "Committed": "J",
    "StoppingTime": "N",
    "StoppingPhase": "M",
    "ExitPhase": "M_{$arm}",
}
"""What a paper's ``notation`` may override. ``$done`` is the number of pulls so far."""

_OPERATORS = {"<=": r"\le", "<": r"\lt", ">=": r"\ge", ">": r"\gt", "==": "=", "!=": r"\ne"}
_TALL = re.compile(r"\\(frac|sum|prod|int|binom|begin|left)")
_OPERATOR_LIKE = (SumOverRounds, ScoreGradient, RewardGradient)


def latex(value: Any, notation: Mapping[str, str] | None = None, *, runs: bool = True) -> str:
    r"""Return the LaTeX of a formula, a relation or a policy.

    Parameters
    ----------
    notation
        LaTeX by name, as in ``Paper.notation``.
    runs
        Whether each expectation names its policy and horizon.

    Examples
    --------
    >>> n = sympy.Symbol("n")
    >>> print(latex(Relation(sympy.log(n), "<=", n**2), {"log": r"\ln"}))
    \ln(n) \le n^2
    """
    return tidy(_Printer({**DEFAULTS, **(notation or {})}, runs).typeset(value))


def tidy(source: str) -> str:
    """Return the same LaTeX in the form that GitHub accepts, which rations braces."""
    source = source.replace(r"\operatorname", r"\mathrm")
    source = source.replace("<", r" \lt ").replace(">", r" \gt ")
    source = re.sub(r"(?<!\\)([_^])\{([A-Za-z0-9*])\}", r"\1\2", source)
    return " ".join(source.split())


def _enclosed(inner: str, opening: str = "(", closing: str = ")") -> str:
    tall = _TALL.search(inner)
    return rf"\left{opening}{inner}\right{closing}" if tall else f"{opening}{inner}{closing}"


def _upright(name: str) -> str:
    return r"\mathrm{" + re.sub(r"[^A-Za-z0-9()=,.]", r"\\_", name) + "}"


class _Printer(LatexPrinter):
    def __init__(self, notation: Mapping[str, str], runs: bool) -> None:
        super().__init__()
        self.notation, self.runs = notation, runs
        self.clock = {"round": "t", "done": "t - 1"}

    def typeset(self, value: Any) -> str:
        if isinstance(value, Relation | sympy.Rel):
            operator = value.op if isinstance(value, Relation) else value.rel_op
            return f"{self.typeset(value.lhs)} {_OPERATORS[operator]} {self.typeset(value.rhs)}"
        if isinstance(value, Each):
            index, first, last = map(self.typeset, (value.index, value.first, value.last))
            return rf"{self.typeset(value.holds)} \quad ({index} = {first}, \dots, {last})"
        if isinstance(value, Policy):
            return self._policy(value)
        return str(self._print(value))

    def _print(self, expr: Any, **options: Any) -> Any:
        if "exp" in options:
            # This is how sympy asks for a power of a function.
            base = self._print(expr)
            fenced = isinstance(expr, sympy.Abs | sympy.floor | sympy.ceiling)
            return f"{base if fenced else _enclosed(base)}^{{{options['exp']}}}"
        # These print themselves, or would be taken for plain functions.
        if isinstance(expr, Member):
            return self._member(expr)
        if isinstance(expr, Quantity):
            return self._quantity(expr)
        if isinstance(expr, sympy.Rel):
            return self.typeset(expr)
        if isinstance(expr, Indicator):
            return r"\mathbb 1" + _enclosed(self._print(expr.args[0]), r"\lbrace ", r"\rbrace ")
        if isinstance(expr, Observable):
            arm = ", ".join(map(self._print, expr.args))
            name = type(expr).__name__
            return self._filled(name, _upright(name) + "($arm)", arm=arm, **self.clock)
        if isinstance(expr, state.ArmMax | state.ArmSum):
            head = r"\max" if isinstance(expr, state.ArmMax) else r"\sum"
            return rf"{head}_{{\mathrm{{arms}}}}{_enclosed(self._print(expr.args[0]))}"
        if isinstance(expr, sympy.Function) and type(expr).__name__ in self.notation:
            arguments = ", ".join(map(self._print, expr.args))
            return self.notation[type(expr).__name__] + _enclosed(arguments)
        return super()._print(expr, **options)

    def _filled(self, name: str, default: str = "", **values: str) -> str:
        return Template(self.notation.get(name, default)).safe_substitute(values)

    def _print_Symbol(self, symbol: sympy.Symbol, style: str = "plain") -> str:
        if symbol.name in self.notation:
            return self.notation[symbol.name]
        if not re.fullmatch(r"[\w']+", symbol.name):
            return _upright(symbol.name)
        # sympy would set a word such as "pulls" as a product of letters.
        written: str = super()._print_Symbol(symbol, style)
        return _upright(symbol.name) if re.match(r"[A-Za-z]{3}", written) else written

    def _member(self, member: Member) -> str:
        name, index = member.family.name, self._print(member.index)
        head = self.notation.get(f"{name}[]") or self._print(sympy.Symbol(name))
        if "$arm" in head:
            return Template(head).safe_substitute(arm=index)
        return f"{{{head}}}_{{{index}}}" if "_" in head else f"{head}_{{{index}}}"

    def _policy(self, policy: Policy) -> str:
        if isinstance(policy, AnyPolicy):
            return str(self._print(sympy.Symbol(policy.name)))
        if isinstance(policy, CommitAfter):
            explore, pulls = self._policy(policy.explore), self._print(policy.pulls)
            return _enclosed(f"{explore}, {_upright(policy.recommender.name)}, {pulls}", "[", "]")
        name = getattr(policy, "name", str(policy))
        values = [self._print(each.value) for each in getattr(policy, "parameters", ())]
        head = self.notation.get(name, _upright(name))
        return head + _enclosed(", ".join(values)) if values else head

    def _quantity(self, quantity: Quantity) -> str:
        horizon, policy = self._print(quantity.horizon), self._policy(quantity.policy)
        mean = f"_{{{policy}, {horizon}}}" if self.runs else ""
        if isinstance(quantity, Expectation):
            commits = isinstance(quantity.policy, EliminationPolicy | CommitAfter)
            end = sympy.Symbol("N") if commits else quantity.horizon
            at = end + 1 if quantity.at is None else quantity.at
            return self._expectation(quantity.value, quantity.given, at, mean)
        if isinstance(quantity, SumOverRounds):
            taken = {symbol.name for symbol in quantity.free_symbols}
            at = sympy.Symbol(next(name for name in ("t", "s", "tau", "t'") if name not in taken))
            term = self._expectation(quantity.value, None, at, mean)
            return rf"\sum_{{{self._print(at)}={self._print(quantity.first)}}}^{{{horizon}}} {term}"
        if isinstance(quantity, RewardGradient):
            reward = self._quantity(Reward(quantity.policy, quantity.horizon))
            return rf"\nabla_{{{self._print(sympy.Symbol(quantity.parameter))}}} {reward}"
        if isinstance(quantity, ScoreGradient):
            term = _enclosed(self._score_term(quantity), "[", "]")
            return rf"\sum_{{t=1}}^{{{horizon}}} \mathbb E_{{{policy}}}{term}"
        name = type(quantity).__name__
        return self._filled(
            name,
            _upright(name) + "_{$horizon}($policy)",
            horizon=horizon,
            policy=policy,
            gamma=self._print(getattr(quantity, "gamma", 0)),
            recommender=_upright(getattr(quantity, "recommender", "").upper()),
        )

    def _expectation(self, value: Any, given: Any, at: sympy.Expr, run: str) -> str:
        outer = self.clock
        self.clock = {"round": self._print(at), "done": self._print(at - 1)}
        is_event = isinstance(value, Indicator)
        inner = self._print(value.args[0] if is_event else value)
        if given is not None:
            inner += rf" \mid {self._print(given)}"
        self.clock = outer
        if is_event:
            return rf"\mathbb P{run}{_enclosed(inner)}"
        return rf"\mathbb E{run}{_enclosed(inner, '[', ']')}"

    def _score_term(self, gradient: ScoreGradient) -> str:
        parameter = self._print(sympy.Symbol(gradient.parameter))
        score = rf"\nabla_{{{parameter}}} \log \pi_{{I_t, t}}"
        if gradient.score is not None:
            score = _enclosed(self._print(gradient.score))
        to_go = rf"\sum_{{s=t}}^{{{self._print(gradient.horizon)}}} Y_{{I_s, s}}"
        if not isinstance(gradient.baseline, str):
            to_go = _enclosed(
                f"{to_go} - {self.parenthesize(gradient.baseline, PRECEDENCE['Add'])}"
            )
        elif gradient.baseline != "none":
            to_go = _enclosed(f"{to_go} - b_t^{{{_upright(gradient.baseline)}}}")
        return f"{score} {to_go}"

    def _print_And(self, event: sympy.And) -> str:
        parts = sorted(event.args, key=sympy.default_sort_key)
        if any(isinstance(part, sympy.Or) for part in parts):
            return str(super()._print_And(event))
        return r",\ ".join(map(self._print, parts))

    def _print_Or(self, event: sympy.Or) -> str:
        parts = sorted(event.args, key=sympy.default_sort_key)
        shown = (self._print(p) if p.is_Relational else _enclosed(self._print(p)) for p in parts)
        return r" \vee ".join(shown)

    def _print_exp(self, expr: sympy.exp) -> str:
        power = self._print(expr.args[0])
        return rf"\exp{_enclosed(power)}" if _TALL.search(power) else f"e^{{{power}}}"

    def _helper_print_standard_power(self, expr: sympy.Pow, template: str) -> str:
        base = self._print(expr.base)
        simple = expr.base.is_Symbol or isinstance(expr.base, Member | sympy.NumberSymbol)
        if "^" in base or not (simple or (expr.base.is_Integer and expr.base > 0)):
            base = _enclosed(base)
        return template % (base, self._print(expr.exp))

    def _needs_mul_brackets(self, expr: Any, first: bool = False, last: bool = False) -> Any:
        if isinstance(expr, _OPERATOR_LIKE):
            return not last
        return super()._needs_mul_brackets(expr, first, last)

    def _as_ordered_terms(self, expr: sympy.Add, order: Any = None) -> list[sympy.Expr]:
        # Papers write a - b, where sympy may write -b + a.
        terms = super()._as_ordered_terms(expr, order)
        return sorted(terms, key=lambda term: term.could_extract_minus_sign())
