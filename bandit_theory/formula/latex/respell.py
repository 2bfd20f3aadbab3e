"""Respells one side of a relation in the plain-text syntax, whose grammar then judges it."""

import re
from dataclasses import dataclass, field

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.cleaning import TEXT
from bandit_theory.formula.latex.scopes import (
    EMPTY,
    TERM,
    approach,
    index_range,
    require_factors,
    require_scope,
    require_seen,
)
from bandit_theory.formula.latex.source import Stream, Token, Unreadable, spelled

NAME = re.compile("\x01([^\x02]*)\x02")
"""Variables are marked, so that the caller can tell a factor before a bracket from a function."""
_ENDS_A_TERM = {"", "+", "-", ",", *words.CLOSERS, *words.RELATIONS}
_DIGITS = frozenset("0123456789.")
_DEEPEST = 40


@dataclass
class Respeller:
    """Respells the sides of one display."""

    labels: frozenset[str] = frozenset()
    """Letters that serve as subscripts, and so may be labels as superscripts too."""
    arms: str = "K"
    functions: frozenset[str] = frozenset()
    """Names that the file calls as functions, and never uses as numbers."""
    indices: list[str] = field(default_factory=list)
    """Those of the sums that are open."""
    doubts: list[str] = field(default_factory=list)
    """Parts with two readings. Each became one unknown number, which covers both."""
    depth: int = 0

    def formula(self, tokens: list[Token]) -> str:
        """Return the plain text of some tokens, with its variables marked as ``NAME`` says."""
        text = self._sequence(Stream(tokens), "")
        if not text:
            raise Unreadable("a formula is missing")
        return text

    def plain(self, tokens: list[Token]) -> str:
        """Return the plain text of some tokens, unmarked."""
        return NAME.sub(r"\1", self.formula(tokens))

    def _sequence(self, stream: Stream, closer: str) -> str:
        if self.depth > _DEEPEST:
            raise Unreadable(f"it is nested over {_DEEPEST} deep")
        self.depth += 1
        try:
            parts = self._factors(stream, closer)
            while (sign := stream.peek()) != closer:
                if not sign or sign in words.CLOSERS:
                    raise Unreadable("its brackets do not match")
                parts.append(words.RELATIONS.get(stream.take().text, sign))
                parts += self._factors(stream, closer, negated=sign == "-")
            return " ".join(filter(None, parts))
        finally:
            self.depth -= 1

    def _factors(self, stream: Stream, closer: str, *, negated: bool = False) -> list[str]:
        """Return the factors of the next term, with the signs between them."""
        parts: list[str] = []
        while stream.peek() not in _ENDS_A_TERM or (
            parts[-1:] in (["*"], ["/"]) and stream.peek() == "-"
        ):
            if stream.peek() == closer == "|" and parts and parts[-1] not in "*/":
                break
            if stream.peek() in ("*", "/", "-", "!"):
                parts.append(stream.take().text)
            elif stream.peek() == "^":
                stream.take()
                parts.append(f"^{{{self.formula(stream.argument())}}}")
            else:
                braced = stream.peek() == "{"
                parts.append(self._factor(stream, closer))
                if braced and parts[-1].startswith("{"):
                    alone = len(parts) == 1 and not negated and stream.peek() in _ENDS_A_TERM
                    later = (
                        parts[-2:-1] not in ([], ["*"], ["/"]) and parts[-2] not in words.FUNCTIONS
                    )
                    inside = NAME.sub("x", parts[-1][1:-1])
                    require_seen(inside, stream.peek(), alone=alone, after_a_factor=later)
        return parts

    def _factor(self, stream: Stream, closer: str) -> str:
        token = stream.take()
        text = token.text
        if text in _DIGITS:
            return _number(text, stream)
        if text == "{":
            inside = stream.until("}")
            if len(inside) == 1 and stream.peek() == "_":
                return self._name(inside[0], stream)
            return f"{{{self.formula(inside)}}}" if inside else ""
        if text in words.BRACKETS:
            ending, opening, closing = words.BRACKETS[text]
            inside_text = self._sequence(stream, ending)
            stream.take()
            return opening + inside_text + closing
        if text in (r"\sum", r"\prod", r"\lim", r"\int"):
            return self._binder(text, stream, closer)
        if text in (r"\frac", r"\binom"):
            return self._fraction(text, stream, closer)
        if text == r"\sqrt":
            degree, inside_text = stream.optional(), self.formula(stream.argument())
            return (
                f"pow({inside_text}, 1/({self.formula(degree)}))"
                if degree
                else f"sqrt({inside_text})"
            )
        if text == r"\infty":
            return "oo"
        if text in (r"\mathbb", r"\mathbf", r"\mathbbm", r"\mathds"):
            if spelled(stream.argument()) in ("1", "I") and stream.peek() in words.BRACKETS:
                return f"Indicator({self._factor(stream, closer)[1:-1]})"
            raise Unreadable(f"it has {words.NO_FORMULAS.get(text, 'a bold symbol')}")
        function = text[1:] if text[1:] in words.FUNCTIONS else self._word(token, stream)
        if function and stream.accept("_"):
            if function != "log":
                raise Unreadable("it has an optimum over a set")
            return f"log_{{{self.plain(stream.argument())}}}"
        return function or self._name(token, stream)

    def _word(self, first: Token, stream: Stream) -> str:
        """Return a function whose backslash was left out. Other letters are single variables."""
        letters = first.text
        while len(letters) < 9 and re.fullmatch(
            "[a-zA-Z]{2}", letters[-1] + stream.peek(len(letters) - 1)
        ):
            letters += stream.peek(len(letters) - 1)
        if first.text.startswith("\\"):
            return ""
        for function in sorted(words.FUNCTIONS, key=lambda each: (-len(each), each)):
            if letters.startswith(function) and (function.lower() != "kl" or stream.peek(1) == "("):
                for _ in function[1:]:
                    stream.take()
                return function
        if re.match("[A-Za-z][a-z]{3}|[A-Z][a-z][a-z]", letters) or f"\\{letters}" in words.LETTERS:
            raise Unreadable(f"two readings: {letters} may be one name or a product of letters")
        return ""

    def _fraction(self, command: str, stream: Stream, closer: str) -> str:
        top, bottom = stream.argument(), stream.argument()
        differential = top and bottom and top[0].text == bottom[0].text in ("d", r"\partial")
        if (
            command == r"\frac"
            and differential
            and len(bottom) > 1
            and bottom[1].text not in "+-^_"
        ):
            order = re.fullmatch(r"(?:d|\\partial)(?:\^\{?([1-8])\}?)?", spelled(top))
            if not order:
                raise Unreadable("it has the derivative of an unknown function")
            variable, _, degree = self.plain(bottom[1:]).partition(" ^")
            if (degree.strip("{}") or "1") != (order[1] or "1"):
                raise Unreadable("two readings: a fraction in d, or a derivative of unclear order")
            body = " ".join(self._factors(stream, closer))
            require_scope("the derivative", variable, stream)
            return f"Derivative({body}, {variable}, {order[1] or 1})"
        first, second = self.formula(top), self.formula(bottom)
        return (
            f"binomial({first}, {second})" if command == r"\binom" else f"{{({first})/({second})}}"
        )

    def _name(self, token: Token, stream: Stream) -> str:
        stem, text = "", token.text
        if text in words.ACCENTS:
            first, *rest = stream.argument() or [token]
            if rest and rest[0].text != "_":
                raise Unreadable("it has an accent over a formula")
            stream.push(rest)
            stem, text = words.ACCENTS[text], first.text
        if text.startswith(TEXT):
            text = text.removeprefix(TEXT)
            if not text.isalpha() or text.islower():
                raise Unreadable(f"it has the words '{text[:40]}'")
        elif text not in words.LETTERS and not (len(text) == 1 and text.isalpha()):
            raise Unreadable(f"it has {words.NO_FORMULAS.get(text, f'{text}, which is not known')}")
        name, subscript, suffix, primes, power = text.lstrip("\\") + stem, "", "", "", ""
        while stream.peek() in ("_", "^", "'"):
            sign = stream.take().text
            script = [] if sign == "'" else stream.argument()
            if (sign == "_" and subscript) or (sign == "^" and power):
                raise Unreadable(f"{name} has a double subscript or superscript")
            if sign == "_":
                subscript = f"_{{{self._subscript(script)}}}"
            elif sign == "'" or spelled(script) == r"\prime":
                primes += "'"
            elif spelled(script) in ("*", r"\star"):
                suffix = "_star"
            elif self._may_be_label(name, bool(subscript), spelled(script)):
                label = re.sub(r"[^\w+-]", "", spelled(script))
                self.doubts.append(f"the superscript in {name}^{label} may be a power or a label")
                suffix = f"_{{^{label}}}"
            else:
                power = f" ^{{{self.formula(script)}}}"
        bare = name + subscript + suffix
        if bare == "E" or (bare == "P" and stream.peek() in ("[", "(", r"\{")):
            raise Unreadable("it has an expectation or a probability")
        if bare in ("O", "o", "Omega", "Theta", "Otilde") and stream.peek() == "(":
            raise Unreadable("it has an order of growth")
        if bare in ("Phi", "Gamma"):
            if primes:
                raise Unreadable(f"it has a prime on {bare}; write the derivative out")
            return bare + power
        if not power and bare not in ("e", "pi") and (arguments := self._arguments(stream, bare)):
            self.doubts.append(f"{name}(…) may be an unknown function or a product")
            return f"\x01{bare}_{{({arguments})}}{primes}\x02"
        return f"\x01{bare}{primes}\x02{power}"

    def _may_be_label(self, name: str, subscripted: bool, script: str) -> bool:
        index = script in self.labels & {"i", "j"} and (name[0].isupper() or subscripted)
        return index or bool(re.fullmatch(r"\(\w\)|\\infty|\\top|[-+]", script))

    def _arguments(self, stream: Stream, name: str) -> str:
        """Take a bracket that holds a lone name or a list, as no factor does."""
        inside: list[tuple[str, int]] = []
        depth = 0
        while stream.peek() == "(" and (text := stream.peek(len(inside) + 1)) and len(inside) < 40:
            if depth == 0 and text == ")":
                break
            depth += (text in "({") - (text in ")}")
            inside.append((text, depth))
        else:
            return ""
        lone = re.fullmatch(
            r"(\\[a-zA-Z]+|[a-zA-Z])(_\w|_\{.*\}|\^\*)*", "".join(x for x, _ in inside)
        )
        if not inside or (
            not lone and name not in self.functions and not {(",", 0), (";", 0)} & set(inside)
        ):
            return ""
        tokens = [stream.take() for _ in range(len(inside) + 2)][1:-1]
        listed = [Token(",", 0) if each.text == ";" else each for each in tokens]
        return _flat(self.plain(listed)).replace(",", ";")

    def _subscript(self, tokens: list[Token]) -> str:
        text = spelled(tokens)
        if word := re.fullmatch(r"(?:\\text |\\)?([a-zA-Z]{3,})|\\text (\w+)", text):
            return word[1] or word[2]
        if re.fullmatch("[a-z]{2}", text):
            return ",".join(text)
        named = [
            Token(TEXT + each.text[1:].title(), 0) if each.text in (r"\max", r"\min") else each
            for each in tokens
        ]
        return _flat(self.plain(named).replace("Max", "max").replace("Min", "min"))

    def _binder(self, command: str, stream: Stream, closer: str) -> str:
        scripts: dict[str, list[Token]] = {}
        while stream.peek() in ("_", "^"):
            sign = stream.take().text
            scripts[sign] = stream.argument()
        below, above = scripts.get("_", []), scripts.get("^")
        if command == r"\int":
            return self._integral(below, above, stream)
        outer = self.indices
        self.depth += 5
        try:
            if self.depth > _DEEPEST:
                raise Unreadable("its sums are nested too deeply")
            if command == r"\lim":
                index, template = approach(below, self.plain)
            else:
                index, template = index_range(below, above, self.plain, self.arms, outer)
                self.indices = [*outer, index]
            factors = self._factors(stream, closer)
        finally:
            self.depth, self.indices = self.depth - 5, outer
        if not (body := " ".join(filter(None, factors))):
            raise Unreadable(f"{command} has no term")
        require_scope(command, index, stream)
        if command == r"\prod":
            require_factors(index, factors)
        kind = {r"\sum": "Sum", r"\prod": "Product", r"\lim": "Limit"}[command]
        return kind + template.replace(EMPTY, str(int(kind == "Product"))).replace(TERM, body)

    def _integral(self, below: list[Token], above: list[Token] | None, stream: Stream) -> str:
        if not below or not above:
            raise Unreadable("it has an integral without both limits")
        body: list[Token] = []
        while stream.peek() != "d" or not (
            stream.peek(1).isalpha() or stream.peek(1) in words.LETTERS
        ):
            if stream.peek() in ("", r"\int"):
                raise Unreadable("it has an integral that is repeated, or lacks its dx")
            body.append(stream.take())
        stream.take()
        variable = self.plain([stream.take()])
        if stream.peek() == "d" or not (body or stream.peek() in _ENDS_A_TERM):
            raise Unreadable(f"two readings: the integrand may go on after d{variable}")
        if spelled(below[1:2]) == "=" and self.plain(below[:1]) != variable:
            raise Unreadable(
                f"two readings: the integral may be over {variable} or {below[0].text}"
            )
        low = self.formula(below[2:] if spelled(below[1:2]) == "=" else below)
        integrand = self.formula(body) if body else "1"
        return f"Integral({integrand}, ({variable}, {low}, {self.formula(above)}))"


def _number(digits: str, stream: Stream) -> str:
    """Return the number that starts with a digit, with any ``{,}`` between thousands dropped."""
    while stream.peek() in _DIGITS or [*map(stream.peek, range(3))] == ["{", ",", "}"]:
        if stream.peek() == "{" and not re.fullmatch(
            r"\d{3}(\D.*)?", "".join(map(stream.peek, range(3, 7)))
        ):
            raise Unreadable("two readings: a comma in a number may be a decimal point")
        digits += stream.argument()[0].text.strip(",")
    following = "".join(map(stream.peek, range(16)))
    if re.match(r"\\frac(\d|\{\d+\}){2}", following):
        raise Unreadable(f"two readings: {digits} and a fraction may be a sum or a product")
    if re.match(r"e[-+]?\d", following):
        raise Unreadable(f"two readings: the e after {digits} may be 2.718… or a power of ten")
    return digits


def _flat(text: str) -> str:
    """Return a formula as it can stand in a name, with no braces and no spaces."""
    text = re.sub(r"_\{(\w+)\}", r"_\1", text).translate(str.maketrans("{}[]", "()()"))
    return re.sub(r"(?<=[\w)]) (?=\w)", "*", text).replace(" ", "")
