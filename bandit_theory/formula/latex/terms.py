"""How far a term, a sum and a pair of braces reach. What print leaves unclear is refused."""

import re
from collections.abc import Collection

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.source import Stream, Token, Unreadable, spelled
from bandit_theory.formula.latex.symbols import name_of


def cut(tokens: list[Token], signs: Collection[str]) -> tuple[list[list[Token]], list[str]]:
    """Return the parts between some signs that stand outside brackets, and those signs."""
    parts: list[list[Token]] = [[]]
    found, depth = [], 0
    for token in tokens:
        if depth == 0 and token.text in signs:
            parts.append([])
            found.append(token.text)
        else:
            parts[-1].append(token)
            depth += words.depth_change(token.text)
    return parts, found


def is_differential(stream: Stream, ahead: int = 0) -> bool:
    return stream.peek(ahead) == "d" and bool(name_of(stream.peek(ahead + 1)))


def next_term(stream: Stream) -> list[Token]:
    """Take the tokens up to the next sign outside brackets. An integral goes on to its dx."""
    term: list[Token] = []
    depth = integrals = 0
    while text := stream.peek():
        before = term[-1].text if term else ""
        is_script = before in ("^", "_") or (before in ("*", "/") and text == "-")
        is_script |= text in "+-" and bool(
            re.fullmatch(r"\de\d", spelled(term[-2:]) + stream.peek(1))
        )
        if depth == 0 and text in words.SEPARATORS and not is_script:
            later = (k for k in range(200) if is_differential(stream, k))
            if not (integrals > 0 and text in "+-" and any(later)):
                break
        integrals += (depth == 0) * ((text == r"\int") - is_differential(stream))
        depth += words.depth_change(text)
        term.append(stream.take())
    return term


def bracketed(opener: str, stream: Stream) -> tuple[list[Token], str]:
    """Take the contents of a bracket that has been opened, and return its closing sign too."""
    inside: list[Token] = []
    depth = 0
    while stream.peek() and (depth := depth + words.depth_change(stream.peek())) >= 0:
        inside.append(stream.take())
    closer = stream.take().text if stream.peek() else ""
    is_interval = {opener, closer} <= {*"()[]"} and len(cut(inside, ",")[0]) == 2
    if not closer or not (is_interval or closer == words.BRACKETS.get(opener, closer)):
        raise Unreadable("its brackets do not match")
    return inside, closer


def script(stream: Stream) -> list[Token]:
    r"""Take a subscript or a superscript. In ``x^\frac12`` it is the whole fraction."""
    count = {r"\frac": 2, r"\sqrt": 1}.get(stream.peek(), 0)
    found = stream.argument()
    for _ in range(count):
        found += [Token("{", 0), *stream.argument(), Token("}", 0)]
    return found


def scripts(stream: Stream) -> dict[str, list[Token]]:
    """Take the subscript, the superscript and the primes of a symbol."""
    found: dict[str, list[Token]] = {}
    while stream.peek() in ("_", "^", "'"):
        sign = stream.take()
        tokens = [sign] if sign.text == "'" else script(stream)
        if all(each.text in ("'", r"\prime") for each in tokens):
            found["'"] = found.get("'", []) + tokens
        elif found.setdefault(sign.text, tokens) is not tokens:
            raise Unreadable("it has a double subscript or superscript")
    return found


def with_commas(tokens: list[Token]) -> list[Token]:
    r"""Return the range of a sum, with ``i = 1 \dots n`` as ``i = 1, \dots, n``."""
    found: list[Token] = []
    for place, token in enumerate(tokens):
        pair = [each.text for each in tokens[place : place + 2]]
        is_bare = len(pair) == 2 and r"\dots" in pair
        is_bare &= all(x == r"\dots" or x.isalnum() for x in pair)
        found += [token, *[Token(",", token.line)] * is_bare]
    return found


def shared(clauses: list[str], signs: list[str]) -> list[str]:
    """Return ``x, y in K`` as two ranges. In ``mu_0, mu_1, t < n``, the bound may be t's alone."""
    found = [*clauses]
    for place in reversed(range(min(len(found) - 1, len(signs)))):
        name, (other, sign, rest) = found[place], (*found[place + 1].split(" ", 2), "", "")[:3]
        is_alike = len(name) == len(other) or name[:2] == other[:2] or sign in ("in", "==")
        is_name = re.fullmatch(r"[^\W\d_]+(_\{\w+\})?'*", name) and signs[place] == ","
        if is_name and is_alike and sign in ("in", "==", "<", "<=", ">", ">="):
            found[place] = f"{name} {sign} {rest}"
    return found


def is_projection(stream: Stream) -> bool:
    r"""Return whether a product's sign has a set below it, as in ``\prod_K(x)``, and no index."""
    stream.push(tokens := list(stream))
    found = scripts(ahead := Stream(tokens))
    name = name_of(spelled(found.get("_", [])))
    is_set = name[:1].isupper() and len(found) == 1 and ahead.peek() == "("
    return is_set and not uses(name, list(ahead))


def uses(index: str, term: list[Token]) -> bool:
    """Return whether a term uses an index, and does not first bind it anew."""
    stream = Stream(term)
    while stream.peek():
        text = stream.take().text
        if text in words.BINDERS and index in (
            name_of(x.text) for x in scripts(stream).get("_", [])
        ):
            return False
        if text == r"\{" and name_of(stream.peek()) == index and stream.peek(1) in (":", r"\in"):
            bracketed(text, stream)
        is_other = re.match(r"_|\^\{?(\*|\\star)", "".join(map(stream.peek, range(3))))
        if name_of(text) == index and not is_other:
            return True
    return False


def own_factors(command: str, index: str, stream: Stream) -> list[Token]:
    r"""Take the factors of a sum or an optimum. In ``\sum_i a_i \sum_j b_j`` there is one."""
    tokens, depth = list(stream), 0
    for place, token in enumerate(tokens):
        before = tokens[place - 1].text if place else ""
        ends = token.text in words.BINDERS or (token.text == "*" and command != r"\sum")
        start = place - (before in ("*", "/"))
        ends &= depth == 0 and before not in ("^", "_") and before[1:] not in words.FUNCTIONS
        if ends and uses(index, tokens[:start]) and not uses(index, tokens[start:]):
            stream.push(tokens[start:])
            return tokens[:start]
        depth += words.depth_change(token.text)
    return tokens


def later_terms(index: str, rest: Stream) -> list[Token]:
    """Take the terms after a sum, up to the last that uses its index."""
    taken: list[Token] = []
    length = 0
    while rest.peek() in ("+", "-"):
        taken += [rest.take(), *(term := next_term(rest))]
        if not uses(index, term) and any(name_of(each.text) == index for each in term):
            # The term binds the index anew, and any later one that uses it belongs to that sum.
            break
        length = len(taken) if uses(index, term) else length
    rest.push(taken[length:])
    return taken[:length]


def require_factors(index: str, factors: list[str]) -> None:
    """Refuse a product whose last factors are set apart, and do not use its index."""
    for place, factor in enumerate(factors[1:], start=1):
        binds = factor.startswith(("Sum(", "Product("))
        used = index in re.findall(r"[^\W\d_]+(?:_\d)?", " ".join(factors[place:]))
        if (binds and f", {index} " in factor) or ((binds or factor in ("*", "/")) and not used):
            raise Unreadable(
                r"two readings: the last factors may be inside \prod or outside; add brackets"
            )


def require_seen(inside: str, following: str, *, alone: bool, after_a_factor: bool) -> None:
    """Refuse braces that group what print, which does not show them, leaves apart."""
    count = 1
    while count:
        inside, count = re.subn(
            r"\([^(){}]*\)|\{[^(){}]*\}|\[[^][]*\]|⦃[^⦃⦄]*⦄|⟦[^⟧]*⟧", "x", inside
        )
    terms = re.search(r"[\w!] [-+] ", inside) or (after_a_factor and inside[0] in "+-")
    raised = following in ("^", "!") and " " in inside.replace(" ^x", "")
    if raised or (terms and not alone):
        raise Unreadable("two readings: braces are not printed, so they may group or not; use ( )")


def number(digits: str, stream: Stream) -> str:
    """Return the number that starts with a digit, with any ``{,}`` between thousands dropped."""
    while stream.peek() in words.DIGITS or [*map(stream.peek, range(3))] == ["{", ",", "}"]:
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
