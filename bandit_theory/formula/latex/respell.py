"""Respells one side of a relation in the plain-text syntax, whose grammar then judges it."""

import re
from dataclasses import dataclass

from bandit_theory.formula.latex import terms
from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.cleaning import CELL, ROW, TEXT
from bandit_theory.formula.latex.letters import Letters, unsupported
from bandit_theory.formula.latex.source import Stream, Token, Unreadable, spelled
from bandit_theory.formula.latex.symbols import DEEPEST, NAMED, name_of, prepared, source_of
from bandit_theory.formula.latex.terms import cut, scripts
from bandit_theory.formula.parse.grammar import PROPERTIES, read
from bandit_theory.formula.parse.nodes import CLAIM_NAMES, ENTRY
from bandit_theory.runtime.errors import InputError

_DESCRIBES = re.compile(
    rf"\\text (?:(?:is|are|an?|and|o[nf]|,|{PROPERTIES}|-?(?:Lipschitz|measurable))\s*)+"
)
_AVERAGES = {r"\E": "Expectation", r"\P": "Probability", r"\Var": "Var", r"\Cov": "Cov"}
_QUANTIFIERS = {
    **dict.fromkeys([r"\exists", r"\text for some"], "Union"),
    **dict.fromkeys([r"\forall", r"\text for all", r"\text for every"], "Intersection"),
}
_UNKNOWN = {r"\KL": "KLdiv", r"\det": "det"}
_CALLS = re.compile(r"[^\W\d]\S* [(\[].*")
_HISTORY = re.compile(r"∣ (\w+)_\{([01])\} , (?:\1_\{\d\} , )?⋯ , \1_\{([\w+-]+)\}$")
_OPENERS = ("(", "[", r"\{")
_PLAIN_BRACKETS = {r"\{": "⦃{}⦄", r"\lceil": "ceil({})", r"\lfloor": "floor({})"}
_PLAIN_BRACKETS |= {r"\lvert": "{{|{}|}}", r"\langle": "inner({})"}


class _Unbounded(Unreadable):
    """What is not read may join the terms on its two sides."""


@dataclass
class Respeller(Letters):
    """Respells the sides of a display. In tolerant mode, what it cannot read is ``⟦source⟧``."""

    depth: int = 0
    careful: bool = False
    """Whether the grammar judges each term, so that a fault costs no more than that term."""

    def formula(self, tokens: list[Token]) -> str:
        """Return the plain text of some tokens."""
        try:
            tokens = prepared(tokens)
        except Unreadable:
            if not self.glossary.tolerant:
                raise
            return _unread(tokens)
        text = self.sequence(tokens)
        if self.glossary.tolerant and not self._parses(text):
            self.careful = True
            text, self.careful = self.sequence(tokens), False
            return text if self._parses(text) else _unread(tokens)
        # At the top, a bare ∧ between two relations would be "and".
        return f"({text})" if cut(tokens, (r"\wedge", r"\vee"))[1] else text

    def _parses(self, text: str) -> bool:
        try:
            read(text, "statement", CLAIM_NAMES - self.glossary.own)
        except InputError:
            return False
        return True

    def sequence(self, tokens: list[Token]) -> str:
        if not tokens:
            raise Unreadable("a formula is missing")
        if self.depth > DEEPEST:
            raise Unreadable(f"it is nested over {DEEPEST} deep")
        self.depth += 1
        try:
            return self._whole(tokens) or self._terms(Stream(tokens))
        except Unreadable:
            if not self.glossary.tolerant:
                raise
            return _unread(tokens)
        finally:
            self.depth -= 1

    def _whole(self, tokens: list[Token]) -> str:
        r"""Return what is no row of terms: ``a \over b``, or an event with a quantifier."""
        parts, signs = cut(tokens, (r"\over", r"\choose"))
        if len(signs) == 1:
            return _fraction(signs[0] == r"\over", *map(self.sequence, parts))
        (event, *given), _ = cut(tokens, [r"\mid"])
        (before, *after), signs = cut(event, _QUANTIFIERS)
        if not signs or len(given) > 1:
            return ""
        header, body = after[0], before[:-1] if spelled(before[-1:]) == "," else before
        if not before:
            parts, marks = cut(event[1:], words.SUCH_THAT)
            if not marks and re.search(r"\D\.\D", spelled(event)):
                parts, marks = cut(event[1:], ".")
            parts = parts if marks else cut(event[1:], ",")[0]
            header, body = parts[0], event[len(parts[0]) + 2 :]
        elif after[1:]:
            raise unsupported("an event with several quantifiers at its end")
        text = f"{_QUANTIFIERS[signs[0]]}(({self.sequence(body)}), {self._header(header, None)})"
        return " ∣ ".join([text, *map(self.sequence, given)])

    def _terms(self, stream: Stream) -> str:
        parts: list[str] = []
        while stream.peek():
            term = terms.next_term(stream)
            if self.glossary.tolerant and parts[-1:] == ["in"] and spelled(term[:1]) == r"\neg":
                parts.append(_unread(term))
            elif term:
                parts.append(self._term(term, stream, negated=parts[-1:] == ["-"]))
            if stream.peek():
                parts.append(words.PLAIN_SIGNS.get(sign := stream.take().text, sign))
        return " ".join(filter(None, parts))

    def _term(self, tokens: list[Token], rest: Stream, *, negated: bool) -> str:
        try:
            text = " ".join(self._factors(Stream(tokens), rest, negated=negated))
        except Unreadable as fault:
            if isinstance(fault, _Unbounded) or not self.glossary.tolerant:
                raise
            return _unread(tokens)
        return _unread(tokens) if self.careful and not self._parses(text) else text

    def _factors(
        self, stream: Stream, rest: Stream, *, negated: bool = False, until: tuple[str, ...] = ()
    ) -> list[str]:
        """Return the factors of a term, with the signs between them. ``rest`` has later terms."""
        parts: list[str] = []
        while (text := stream.peek()) and not (parts and text in until):
            if text in ("*", "/", "-", "!"):
                parts.append(stream.take().text)
            elif text in ("^", "_") and parts:
                stream.take()
                script = terms.script(stream)
                is_entry = stream.peek() != "^" and not cut(script, words.SIGNS)[1]
                if text == "^" or spelled(script) in ("", "+"):
                    parts.append(self.raised(script).strip())
                elif self.glossary.tolerant and parts[-1][-1] in ")]" and is_entry:
                    # An entry of a vector, which the name before the bracket may return.
                    start = -1 - bool(parts[1:] and _CALLS.fullmatch(" ".join(parts[-2:])))
                    parts[start:] = [
                        f"{ENTRY} ({' '.join(parts[start:])} , {self.sequence(script)})"
                    ]
                else:
                    raise unsupported("a subscript on a bracket or on a function")
            elif part := self._tolerated(stream, rest, parts):
                if text == "{" and part.startswith("{"):
                    alone = not (parts or negated or stream.peek())
                    later = bool(parts) and parts[-1] not in ("*", "/", *words.FUNCTIONS)
                    terms.require_seen(part[1:-1], stream.peek(), alone=alone, after_a_factor=later)
                parts.append(part)
        return parts

    def _tolerated(self, stream: Stream, rest: Stream, before: list[str]) -> str:
        """Return a factor. If it is not read, it may be an operator on all that follows it."""
        if not self.glossary.tolerant:
            return self._factor(stream, rest)
        stream.push(tokens := list(stream))
        try:
            return self._factor(stream, rest)
        except Unreadable as fault:
            text, following = tokens[0].text, spelled(tokens[1:2])
            is_new = f"{text}, which is not known" in str(fault) or text.startswith(TEXT)
            if text in words.INFIXES or (is_new and before and following not in ("{", *_OPENERS)):
                raise _Unbounded(str(fault)) from None
            if before and before[-1] in ("/", *words.FUNCTIONS):
                raise
            list(stream)
            return _unread(tokens)

    def _factor(self, stream: Stream, rest: Stream) -> str:
        token = stream.take()
        text = self.word(token, stream) or token.text
        if text.startswith(NAMED):
            return self.name(Token(text, token.line), stream)
        if text == r"\nabla" and self.glossary.tolerant and stream.peek() == "_":
            # With nothing to act on, it names the gradient of one round.
            name = self.name(Token(NAMED + "nabla", 0), stream)
            is_entry = re.fullmatch(r"\([a-z]\)", "".join(map(stream.peek, range(3))))
            if name.endswith(("ᵀ", "^{T}")) or stream.peek() in ("", "*", "/") or is_entry:
                return name
            if (stem := name_of(stream.peek())) and (by := re.fullmatch(r"nabla_\{(\w+)\}", name)):
                function = self.name(Token(f"{NAMED}grad{stem}", stream.take().line), stream)
                if stream.peek() == "(" and " " not in function and "'" not in function:
                    return f"{function}_{{^{by[1]}}}"
        if text in words.DIGITS:
            digits = terms.number(text, stream)
            return self._indicator(stream) if (digits, stream.peek()) == ("1", "_") else digits
        if text == "{":
            text = self.sequence(inside) if (inside := stream.until("}")) else ""
            if re.fullmatch("⟦[^⟧]*⟧", text) and stream.peek() not in ("", "*", "/"):
                raise Unreadable("what is not read may be an operator")
            return text and f"{{{text}}}"
        if text in words.BRACKETS:
            return self._bracket(text, stream)
        if text == r"\prod" and self.glossary.tolerant and terms.is_projection(stream):
            return self.name(Token(r"\Pi", token.line), stream)
        if text in words.BINDERS and (
            stream.peek() in ("_", "^") or text[1:] not in words.FUNCTIONS
        ):
            return self._binder(text, stream, rest)
        if text in (r"\frac", r"\binom"):
            return self._fraction(text, stream, rest)
        if text == r"\sqrt":
            degree, radicand = stream.optional(), self.sequence(stream.argument())
            return (
                f"pow({radicand}, 1/({self.sequence(degree)}))" if degree else f"sqrt({radicand})"
            )
        unbracketed = text == "E" and re.fullmatch(r"[X-Z]|\\sum", stream.peek())
        if text in _AVERAGES or (unbracketed and "E" not in self.glossary.own):
            return self._average(_AVERAGES.get(text, "Expectation"), stream, rest)
        if text == r"\1":
            return self._indicator(stream)
        if text == r"\begin{cases}":
            return self._cases(terms.bracketed(text, stream)[0])
        if (
            text in _UNKNOWN
            and self.glossary.tolerant
            and (text != r"\det" or stream.peek() == "(")
        ):
            return self.name(Token(NAMED + _UNKNOWN[text], 0), stream)
        if text == r"\kl" and self.glossary.tolerant and stream.peek() in ("_", "'"):
            return self.name(Token(NAMED + "kldiv", 0), stream)
        if text[1:] in words.FUNCTIONS:
            return self._function(text[1:], stream)
        if _DESCRIBES.fullmatch(text):
            return text.removeprefix(TEXT)
        if text.startswith(TEXT) and text[len(TEXT) :].islower() and name_of(stream.peek()):
            raise Unreadable(f"it has the words '{text.removeprefix(TEXT)[:40]}'")
        return words.PLAIN_ATOMS.get(text) or self.name(token, stream)

    def _function(self, name: str, stream: Stream) -> str:
        if name in ("log", "ln") and stream.peek() in ("_", "^"):
            found = scripts(stream)
            if "+" in map(spelled, found.values()):
                return "logplus"
            name = f"log_{{{self.sequence(found['_'])}}}" if "_" in found else name
            return name + (self.raised(found["^"]) if "^" in found else "")
        if (
            name in ("log", "ln")
            and self.glossary.tolerant
            and stream.peek() + stream.peek(1) == "1/"
        ):
            # Nobody means log(1)/δ.
            below = [stream.take() for _ in range(3)][2] if name_of(stream.peek(2)) else None
            return f"{name} (1 / {self.name(below, stream)})" if below else name
        return name

    def _bracket(self, opener: str, stream: Stream) -> str:
        inside, closer = terms.bracketed(opener, stream)
        signs = cut(inside, ",;")[1]
        if self.glossary.tolerant and opener == "(" and {*signs} == {",", ";"}:
            # I(X; Y, Z) is not I(X, Y; Z).
            inside = [Token(":", x.line) if x.text == ";" else x for x in inside]
        text = self.sequence(inside)
        if opener != r"\lVert":
            return _PLAIN_BRACKETS.get(opener, f"{opener}{{}}{closer}").format(text)
        found = scripts(stream)
        kind = found.get("_")
        is_dual = kind and spelled(kind) in ("*", r"\star")
        kind_text = ", dual" if is_dual else f", {self.sequence(kind)}" if kind else ""
        return f"norm({text}{kind_text})" + (self.raised(found["^"]) if "^" in found else "")

    def _indicator(self, stream: Stream) -> str:
        if stream.accept("_"):
            event = self.sequence(stream.argument())
            if stream.peek() == "(" and not re.search("[<>=]", event):
                raise Unreadable(
                    "two readings: the bracket may be an indicator's argument, or a factor"
                )
            return f"Indicator({event})"
        if self.glossary.tolerant and stream.peek() in ("", "/", "^"):
            return self.name(Token(NAMED + "onebf", 0), stream)
        if stream.peek() not in (*_OPENERS, "{"):
            raise unsupported("a vector of ones")
        return f"Indicator({self.sequence(terms.bracketed(stream.take().text, stream)[0])})"

    def _average(self, name: str, stream: Stream, rest: Stream) -> str:
        found = scripts(stream)
        law, given = found.pop("_", []), list[Token]()
        if stream.peek() == "{" and stream.peek(1) in _OPENERS:
            stream.push(stream.argument())
        is_squared = spelled(found.get("^", [])) == "2" and len(found) == 1 and not law
        is_usual = not found and re.fullmatch(r"([stnk]([-+]1)?)?", spelled(law))
        if (opener := stream.peek()) in _OPENERS:
            held = terms.bracketed(stream.take().text, stream)[0]
            value, *after = cut(held, [r"\mid"])[0]
            if self.glossary.tolerant and after and not (is_usual or is_squared):
                held, given = value, held[len(value) :]
            inside = self.sequence(held)
            inside = (
                _HISTORY.sub(r"∣ past_{of\1,\2,\3}", inside) if self.glossary.tolerant else inside
            )
        elif not (inside := " ".join(self._factors(stream, rest, until=(*_AVERAGES, "/")))):
            raise Unreadable("an expectation or a probability has no argument")
        shape = "[{}]" if opener in ("[", r"\{") and name == "Expectation" else "({})"
        if is_squared:
            return f"{{{name}{shape.format(inside)}}} ^{{2}}"
        if is_usual:
            return name + f"_{{{spelled(law)}}}" * bool(law) + shape.format(inside)
        if not self.glossary.tolerant or spelled(found.get("^", [])).isdigit():
            raise unsupported("an expectation or a probability under a named law")
        # It obeys the rules of an expectation given an unknown σ-algebra.
        marks = "".join(f"{sign}{{{source_of(script)}}}" for sign, script in found.items())
        law_text = _unread(law)[1:-1] + marks + _unread(given)[1:-1]
        self.doubts.append(f"the law {law_text} may be known or not")
        return name + shape.format(f"{inside} ∣ ⟦law {law_text}⟧")

    def _cases(self, tokens: list[Token]) -> str:
        pieces = []
        for row in filter(None, cut(tokens, [ROW])[0]):
            kept = [
                x for x in row if not re.fullmatch(rf"\\quad|\\text ({words.CONDITIONS})", x.text)
            ]
            cells = [
                x[:-1] if spelled(x[-1:]) in (",", ".", ";") else x for x in cut(kept, [CELL])[0]
            ]
            if len(cells) != 2:
                raise Unreadable("a case needs a value and a condition")
            rest = re.match(r"(?i)\\text (otherwise|else|o\.?w)", spelled(cells[1]))
            pieces.append(
                f"({self.sequence(cells[0])}, ({'True' if rest else self.sequence(cells[1])}))"
            )
        return f"Piecewise({', '.join(pieces)})"

    def _fraction(self, command: str, stream: Stream, rest: Stream) -> str:
        top, bottom = stream.argument(), stream.argument()
        differential = top and bottom[1:] and top[0].text == bottom[0].text in ("d", r"\partial")
        if command != r"\frac" or not differential or bottom[1].text in "+-^_":
            return _fraction(command == r"\frac", self.sequence(top), self.sequence(bottom))
        order = re.fullmatch(r"(?:d|\\partial)(?:\^\{?([1-8])\}?)?", spelled(top))
        if not order:
            raise unsupported("the derivative of an unknown function")
        variable, _, degree = self.sequence(bottom[1:]).partition(" ^")
        if (degree.strip("{}") or "1") != (order[1] or "1"):
            raise Unreadable("two readings: a fraction in d, or a derivative of unclear order")
        body = self._body("the derivative", variable, stream, rest)
        return f"Derivative({body}, {variable}, {order[1] or 1})"

    def _binder(self, command: str, stream: Stream, rest: Stream) -> str:
        found = scripts(stream)
        below, above, kind = found.get("_", []), found.get("^"), words.BINDERS[command]
        if command == r"\int":
            return self._integral(below, above, stream)
        if not below:
            raise Unreadable(f"{command} needs an index")
        header = self._approach(below) if "lim" in command else self._header(below, above)
        if "⟦" in re.split(":| in " if self.glossary.tolerant else ":", header)[0]:
            raise Unreadable(f"the range of {command} is not read")
        index = "".join(re.findall(r"[^\W\d_]+", header)[:1])
        if kind in ("max", "min") and not re.search("[<>=]| in ", header):
            # max(f, x) is the larger of two numbers.
            kind = f"{kind.title()}imum"
        return f"{kind}({self._body(command, index, stream, rest)}, {header})"

    def _body(self, command: str, index: str, stream: Stream, rest: Stream) -> str:
        """Return the term of a sum. It ends at the next sign, unless later terms use its index."""
        later = terms.later_terms(index, rest)
        readings = f"the terms after {command} use {index}, and may be inside it or outside"
        if later and not self.glossary.tolerant:
            raise Unreadable(f"two readings: {readings}; add brackets")
        if later or (not stream.peek() and rest.peek() == "-"):
            self.doubts += [readings] * bool(later)
            return self.sequence([*stream, *(later or [rest.take(), *terms.next_term(rest)])])
        if self.depth > DEEPEST:
            raise Unreadable("its sums are nested too deeply")
        if words.BINDERS.get(command) in ("Sum", "max", "min", "sup", "inf"):
            stream = Stream(terms.own_factors(command, index, stream))
        self.depth += 5
        try:
            factors = self._factors(stream, rest)
        finally:
            self.depth -= 5
        if not factors:
            raise Unreadable(f"{command} has no term")
        if command == r"\prod":
            terms.require_factors(index, factors)
        return " ".join(factors)

    def _header(self, below: list[Token], above: list[Token] | None) -> str:
        r"""Return the clauses under a sum, with the top put into ``t=1``."""
        if self.glossary.tolerant:
            below = terms.with_commas(below)
        parts, signs = cut(below, {",", *words.SUCH_THAT})
        texts = [self.sequence(each) for each in parts]
        end = texts.index("⋯") + 2 if "⋯" in texts else 0
        if starts := [k for k, each in enumerate(texts[: end - 2 if end else 0]) if "==" in each]:
            start = starts[-1]
            texts[start:end] = [", ".join(texts[start:end]).replace("== ", "in ⦃", 1) + "⦄"]
            del signs[start : end - 1]
        if above is not None:
            place = next((k for k, x in enumerate(texts) if re.match(r"\S+ == ", x)), 0)
            place = place if "," in signs[:place][-1:] else 0
            texts[place] += " == 1" * (" " not in texts[place]) + f" .. ({self.sequence(above)})"
        if self.glossary.tolerant:
            texts = terms.shared(texts, signs)
        marks = [", " if each == "," else " : " for each in signs]
        return "".join(x for pair in zip(texts, [*marks, ""], strict=False) for x in pair)

    def _approach(self, below: list[Token]) -> str:
        r"""Return a limit's variable and its target, from ``n \to \infty`` or ``x \to 0^+``."""
        parts, signs = cut(below, (r"\to", r"\downarrow", r"\uparrow"))
        if len(signs) != 1:
            raise Unreadable(r"a limit needs a variable and its target, as in n \to \infty")
        side, target = {r"\downarrow": ", right", r"\uparrow": ", left"}.get(signs[0], ""), parts[1]
        if sign := re.search(r"\^\{?([-+])\}?$", spelled(target)):
            target, side = target[: -len(sign.group())], ", right" if sign[1] == "+" else ", left"
        return f"{self.sequence(parts[0])}, {self.sequence(target)}{side}"

    def _integral(self, below: list[Token], above: list[Token] | None, stream: Stream) -> str:
        if not below or not above:
            raise unsupported("an integral without both limits")
        body: list[Token] = []
        depth = 0
        while depth or not terms.is_differential(stream):
            if stream.peek() in ("", r"\int"):
                raise Unreadable("it has an integral that is repeated, or lacks its dx")
            body.append(stream.take())
            depth += words.depth_change(body[-1].text)
        stream.take()
        variable = self.sequence([stream.take()])
        if stream.peek() in ("d", "(", "_") or (stream.peek() and not body):
            raise Unreadable(f"two readings: the integrand may go on after d{variable}")
        if spelled(below[1:2]) == "=" and self.sequence(below[:1]) != variable:
            raise Unreadable(
                f"two readings: the integral may be over {variable} or {below[0].text}"
            )
        low = self.sequence(below[2:] if spelled(below[1:2]) == "=" else below)
        integrand = self.sequence(body) if body else "1"
        return f"Integral({integrand}, ({variable}, {low}, {self.sequence(above)}))"


def _fraction(is_quotient: bool, top: str, bottom: str) -> str:
    return f"{{({top})/({bottom})}}" if is_quotient else f"binomial({top}, {bottom})"


def _unread(tokens: list[Token]) -> str:
    return f"⟦{re.sub('[⟦⟧]', '', source_of(tokens))}⟧"
