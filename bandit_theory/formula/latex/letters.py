"""Respells a letter with its subscripts, superscripts and primes as a plain-text name."""

import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field

from bandit_theory.formula.glossary import NO_GLOSSARY, Glossary
from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.cleaning import TEXT
from bandit_theory.formula.latex.source import Stream, Token, Unreadable, spelled
from bandit_theory.formula.latex.symbols import NAMED, name_of
from bandit_theory.formula.latex.terms import scripts

_MARKED = re.compile(r"\\?[a-zA-Z]+(_.+|\^\{?(\*|\\star|c)\}?)")
"""A letter with a subscript or a star."""
_ORDERS = ("O", "o", "Otilde", "Theta", "Omega")


@dataclass
class Letters(ABC):
    """The part of the respeller that reads names."""

    glossary: Glossary = NO_GLOSSARY
    lowered: frozenset[str] = frozenset()
    """Letters that serve as subscripts, and so may be labels as superscripts too."""
    doubts: list[str] = field(default_factory=list)
    """Parts with two readings. Each became one unknown number, which covers both."""

    @abstractmethod
    def sequence(self, tokens: list[Token]) -> str:
        """Return the plain text of some prepared tokens."""

    def word(self, first: Token, stream: Stream) -> str:
        """Return a function whose backslash was left out. Other letters are single variables."""
        letters = first.text
        while len(letters) < 12 and re.fullmatch(
            "[a-zA-Z]{2}", letters[-1] + stream.peek(len(letters) - 1)
        ):
            letters += stream.peek(len(letters) - 1)
        if first.text.startswith("\\"):
            return ""
        known = words.FUNCTIONS | {"Var", "Cov", "Pr"}
        for function in sorted(known, key=lambda each: (-len(each), each)):
            is_short = len(function) == 2 and function != "ln"
            if letters.startswith(function) and (not is_short or stream.peek(1) in ("(", "[")):
                for _ in function[1:]:
                    stream.take()
                return "\\" + function.replace("Pr", "P")
        if self.glossary.tolerant and re.fullmatch(words.WORD, letters):
            # One unknown covers the product of its letters too.
            for _ in letters[1:]:
                stream.take()
            self.doubts.append(f"{letters} may be one name or a product of letters")
            return NAMED + letters
        if re.match("[A-Za-z][a-z]{3}|[A-Z][a-z][a-z]", letters) or f"\\{letters}" in words.LETTERS:
            raise Unreadable(f"two readings: {letters} may be one name or a product of letters")
        return ""

    def name(self, token: Token, stream: Stream) -> str:
        """Return a name, with any power of it."""
        text, stem = token.text, name_of(token.text)
        is_word = text.startswith(TEXT) and stem.islower() and not self.glossary.tolerant
        if text.startswith(TEXT) and (is_word or not stem):
            raise Unreadable(f"it has the words '{text.removeprefix(TEXT)[:40]}'")
        if not stem:
            raise unsupported(words.NO_FORMULAS.get(text, f"{text}, which is not known"))
        found = scripts(stream)
        below, above = spelled(found.get("_", [])), spelled(found.get("^", []))
        # The ith largest is no member of the family.
        name = stem + "sorted" * bool(re.fullmatch(r"\(.*\)", below))
        name += f"_{{{self._subscript(found['_'])}}}" if below else ""
        power = ""
        if above in ("*", r"\star"):
            name += "_star"
        elif self._is_label(stem, bool(below), above, stream):
            name += f"_{{^{self._label(found['^'])}}}"
        elif above:
            power = self.raised(found["^"])
        is_usual = stem not in self.glossary.own
        if (
            is_usual
            and stem in _ORDERS
            and name != stem
            and stream.peek() == "("
            and stem[0] in "oO"
        ):
            raise unsupported(f"a subscript on {stem}; add the hypothesis 'constants depend on …'")
        if is_usual and name in ("Phi", "Gamma") and "'" in found:
            raise Unreadable(f"it has a prime on {name}; write the derivative out")
        if name == "E" and is_usual and stream.peek() not in words.BRACKETS:
            # In plain text, E is Euler's number.
            name = "Evar"
        return name + "'" * len(found.get("'", [])) + power

    def raised(self, tokens: list[Token]) -> str:
        """Return a superscript as a power, a positive part, a transpose or a complement."""
        marks = {"+": "⁺", r"\top": "ᵀ", r"\intercal": "ᵀ", r"\complement": " ^{c}"}
        return marks.get(spelled(tokens)) or f" ^{{{self.sequence(tokens)}}}"

    def _is_label(self, stem: str, subscripted: bool, script: str, stream: Stream) -> bool:
        said = script.lstrip("\\") in self.glossary.labels and stem != "e"
        if self.glossary.tolerant and re.fullmatch(r"[-\d./]+|-?\\frac.*", script):
            # Only beside μ^1 is μ^2 no square.
            is_first = f"{stem}^1" in self.glossary.labels
            said = stem in self.glossary.labelled and script == "-1" and stream.peek() == "("
            said |= is_first and script.isdigit()
        else:
            said |= stem in self.glossary.labelled and script not in (r"\top", r"\intercal")
            said |= self._is_habit(stem, script)
        if script and said:
            return True
        index = script in self.lowered & {"i", "j"} and (stem[0].isupper() or subscripted)
        is_letter = bool(name_of(script)) and script not in ("T", "c", "C")
        is_letter |= bool(_MARKED.fullmatch(script))
        index |= self.glossary.tolerant and subscripted and is_letter
        # As in N^j(t), where a power would leave a needless bracket.
        called = re.match(r"\(\w([-+]1)?[,)]", "".join(map(stream.peek, range(5))))
        index |= bool(self.glossary.tolerant and called and script.isalpha() and stem != "e")
        is_function = stem in self.glossary.functions or re.fullmatch("[fghF]|[pP][hs]i", stem)
        index |= bool(is_function and script == "-1" and stream.peek() == "(")
        worded = script.startswith(TEXT) or (script in ("+", "0", "1") and self.glossary.tolerant)
        marked = re.fullmatch(r"\(\\?\w+([-+]1)?\)|\\infty|\\dagger|\\pi|-", script) and stem != "e"
        if index or worded or marked:
            label = re.sub(r"[^\w+-]", "", script.removeprefix(TEXT))
            self.doubts.append(f"the superscript in {stem}^{label} may be a power or a label")
        return bool(index or worded or marked)

    def _is_habit(self, stem: str, script: str) -> bool:
        """Beside p_i^t, p^t and p^{T+1} have labels. The T of a vector may be a transpose."""
        stems = (stem, re.sub("(hat|bar|tilde)$", "", stem))
        known = {x[-1] for x in self.glossary.labels if x[:-2] in stems and "^" in x} - {"1"}
        if _MARKED.fullmatch(script):
            return bool(known)
        is_letter = re.fullmatch(r"[a-zA-Z]([-+]\d)?", script) and script[0].lower() in known
        return bool(is_letter) and not (script == "T" and stem in self.glossary.vectors)

    def _label(self, tokens: list[Token]) -> str:
        inside = tokens[1:-1] if (tokens[0].text, tokens[-1].text) == ("(", ")") else tokens
        return self._subscript(inside).replace(",", ",^")

    def _subscript(self, tokens: list[Token]) -> str:
        text = spelled(tokens).replace(NAMED, TEXT)
        if word := re.fullmatch(r"(?:\\text |\\)?([a-zA-Z]{3,})|(?:\\text |\\)(\w+)", text):
            return word[1] or word[2]
        if re.fullmatch("[a-z]{2}", text):
            return ",".join(text)
        if sign := {"*": "star", "+": "plus", "-": "minus"}.get(text):
            return sign
        named = [
            Token(NAMED + x.text.removeprefix(TEXT).lstrip("\\"), 0)
            if (x.text in (r"\max", r"\min", r"\star") or x.text.startswith(TEXT))
            and not (x.text == r"\star" and spelled(tokens[:k]).endswith(("^", "^{")))
            else x
            for k, x in enumerate(tokens)
        ]
        if "⟦" in (plain := self.sequence(named)):
            raise Unreadable("a subscript is not read")
        return _flat(plain)


def unsupported(what: str) -> Unreadable:
    return Unreadable(f"unsupported: {what}")


def _flat(text: str) -> str:
    """Return a formula as it can stand in a name, with no spaces, and braces only in subscripts."""
    letters, closers = [], []
    for place, letter in enumerate(text):
        if letter in "{[⦃":
            closers.append("}" if text[place - 1 : place + 1] == "_{" else ")")
            letter = "{" if closers[-1] == "}" else "("
        letters.append(closers.pop() if letter in "}]⦄" and closers else letter)
    return re.sub(r"(?<=[\w)}]) (?=\w)", "*", "".join(letters)).replace(" ", "")
