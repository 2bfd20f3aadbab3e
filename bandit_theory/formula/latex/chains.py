"""Cuts a display into chains of relations, and tells the claims from their conditions."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import groupby, pairwise

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.cleaning import TEXT, without_asides, without_remarks
from bandit_theory.formula.latex.source import Token, spelled, written

_CONDITION = re.compile(rf"\\forall|\\text ({words.CONDITIONS})")
INFERENCE = re.compile(r"\\text (and )?(so|hence|thus|therefore|i\.e\.),?", re.IGNORECASE)
_CONJUNCTION = re.compile(rf"\\text (and|or),?|{INFERENCE.pattern}", re.IGNORECASE)
_IFF = words.EQUIVALENT - {r"\Leftarrow", r"\impliedby"}
_OPERATORS = {"+", "-", "*", "/"}
_LEADS_ON = _OPERATORS | words.SIGNS
UNMATCHED = "\\unmatched "
"""A token that starts so is a whole formula whose brackets do not match."""
UNCLEAR_ROW = Token(r"\unclear", 0)
_NAME = r"\\?[a-zA-Z]+(_\w|_\{.*\})?"
_NAMES = re.compile(rf"{_NAME}(,{_NAME})*")
_OPENINGS = ("Let", "Suppose", "Assume", "Fix")
_UNCLEAR = "two readings: a formula after a condition may be a further condition or a new claim"


@dataclass
class Chain:
    """Formulas joined by relations, as in ``a <= b = c``."""

    tokens: list[Token] = field(default_factory=list)
    opening: str = ""
    """What came before it: a comma or a space, the word of a condition, or an implication."""
    qualifier: str = ""
    """Why it is no plain claim, if words follow it."""
    conditions: list["Chain"] = field(default_factory=list)
    continued: bool = False
    """Whether only a comma or the like joins it to the condition whose word it bears."""
    starts_row: bool = False
    doubt: str = ""
    """A second reading, under which a counterexample might not be one."""
    perhaps: list[list[Token]] = field(default_factory=list)
    """Relations that may be meant as its hypotheses."""
    is_equivalent: bool = False
    """Whether it is said to imply its conditions too."""

    @property
    def is_condition(self) -> bool:
        return bool(_CONDITION.fullmatch(self.opening))


def depths(tokens: list[Token]) -> Iterator[tuple[Token, int]]:
    depth = 0
    for token in tokens:
        change = words.depth_change(token.text)
        yield token, depth + min(change, 0)
        depth += change


def _with_unmatched_apart(tokens: list[Token]) -> list[Token]:
    """Make one token of each row whose brackets do not match, so that it costs no other row."""
    rows = (list(row) for _, row in groupby(tokens, lambda each: each.text == r"\\"))
    if not sum(words.depth_change(x.text) for row in rows for x in without_remarks(row, [])):
        return tokens
    parts: list[list[Token]] = [[]]
    for place, (token, depth) in enumerate(depths(tokens)):
        before = [x.text for x in tokens[max(place - 2, 0) : place] if x.text != r"\quad"]
        is_first = not (parts[1:] or depth)
        if token.text in words.SIGNS and (is_first or before[-1:] == [r"\\"]):
            parts += [[token], []]
        else:
            parts[-1].append(token)
    for part in (x for x in parts if sum(words.depth_change(each.text) for each in x)):
        part[:] = [Token(UNMATCHED + written(part).removesuffix(r"\\"), part[0].line)]
    return [token for part in parts for token in part]


def joined_rows(tokens: list[Token], remarks: list[list[Token]], tolerant: bool) -> list[Token]:
    """Join the rows that carry on a formula, and move equation numbers and remarks aside."""
    rows: list[tuple[list[Token], int]] = [([], 0)]
    # Some authors end a display with a centred dot.
    has_stop = re.fullmatch(r"[^_^].*\*", spelled(tokens[-2:]))
    tokens = _with_unmatched_apart(tokens[:-1] if has_stop else tokens)
    for token, depth in depths(tokens):
        if token.text == r"\\":
            rows.append(([], depth))
        else:
            rows[-1][0].append(token)
    joined: list[Token] = []
    conditions: list[Token] = []
    previous: list[Token] = []
    for raw, depth in rows:
        row = without_remarks(raw, remarks)
        row = _bare(without_asides(row, remarks, not joined) if tolerant and not depth else row)
        inside = depth > 0 or not joined or joined[-1].text in _LEADS_ON
        is_filler = tolerant and not inside and spelled(row) in (".", ",", r"\dots", r"\vdots")
        if not row or is_filler:
            continue
        carries_on = row[0].text in _LEADS_ON
        states = any(each.text in words.SIGNS and level == 0 for each, level in depths(row))
        if carries_on and joined:
            if tolerant and not depth and (size := _aside(previous)):
                remarks.append(previous[2 - size : -1])
                previous, joined = previous[:-size], joined[:-size]
            # A condition in the middle of a chain goes to its end.
            cut = next((k for k, x in enumerate(previous) if _CONDITION.fullmatch(x.text)), 0)
            if cut:
                conditions += previous[cut:]
                del joined[cut - len(previous) :]
            while joined and joined[-1].text in (",", ".", r"\quad"):
                joined.pop()
            several = len(list(split(previous[: cut or None]))) > 1 and depth == 0
            if several or (row[0].text == "-" and states and not inside):
                joined.append(UNCLEAR_ROW)
        elif not inside:
            # A row with no relation may be a factor of the row above, or stand alone.
            alone = states or joined[-1].text in ",."
            joined += [*conditions, Token(r"\\", row[0].line)] if alone else [UNCLEAR_ROW]
            conditions = [] if alone else conditions
        joined += row
        previous = row
    return joined + conditions


def _aside(row: list[Token]) -> int:
    """Return the length of a bracket that ends a row, and has a column and a relation or words."""
    outer = [k for k, (_, depth) in enumerate(depths(row)) if not depth][-3:]
    if spelled([row[k] for k in outer]) != r"\quad()" or row[outer[0] - 1].text in _LEADS_ON:
        return 0
    inside = (x.text for x, depth in depths(row[outer[1] :]) if depth == 1)
    is_remark = any(x in words.SIGNS or (x.startswith(TEXT) and x.count(" ") > 1) for x in inside)
    return (len(row) - outer[0]) * is_remark


def _bare(row: list[Token]) -> list[Token]:
    while row and row[-1].text in (r"\quad", "("):
        row = row[:-1]
    while row and row[0].text == r"\quad":
        row = row[1:]
    return row


def split(tokens: list[Token]) -> Iterator[Chain]:
    """Cut at the punctuation, conjunctions and conditions that stand outside brackets."""
    chain = Chain()
    following = [*(each.text for each in tokens[1:]), ""]
    for place, (token, depth) in enumerate(depths(tokens)):
        text, after = token.text, following[place]
        if text == r"\quad":
            before = chain.tokens[-1].text if chain.tokens else ""
            if depth > 0 or {before, after} & _LEADS_ON:
                continue
        opens = _CONDITION.fullmatch(text) or text in words.IMPLIES | words.EQUIVALENT
        stop = text in (",", ";", r"\quad", r"\\") or (text == "." and not after.isdigit())
        # In "for a, b > 0" the comma lists names.
        listing = (
            text == "," and chain.opening and not any(x.text in words.SIGNS for x in chain.tokens)
        )
        dotted = re.match(r"(\d+,)*\\dots", "".join(following[place : place + 12]))
        listing = listing or (
            text == "," and (bool(dotted) or spelled(chain.tokens[-1:]) == r"\dots")
        )
        if depth > 0 or listing or not (opens or stop or _CONJUNCTION.fullmatch(text)):
            chain.tokens.append(token)
        elif chain.tokens:
            yield chain
            ends = text in (r"\\", r"\text or") or INFERENCE.fullmatch(text)
            continues = _CONDITION.fullmatch(chain.opening) and not ends
            continued = bool(continues and not opens)
            chain = Chain(opening=chain.opening if continued else text, continued=continued)
            chain.starts_row = text == r"\\"
        elif opens or text == r"\text or" or not _CONDITION.fullmatch(chain.opening):
            weak = chain.opening in ("", ",", r"\quad") or INFERENCE.fullmatch(text)
            chain.opening = text if opens or weak or text == r"\text or" else chain.opening
            chain.continued &= not opens
    if chain.tokens:
        yield chain


def sides_of(tokens: list[Token]) -> tuple[list[list[Token]], list[Token]]:
    """Return the formulas of a chain, and the signs between them."""
    sides: list[list[Token]] = [[]]
    signs = []
    for token, depth in depths(tokens):
        if depth == 0 and token.text in words.SIGNS:
            signs.append(token)
            sides.append([])
        else:
            sides[-1].append(token)
    return sides, signs


def with_conditions(chains: list[Chain], tolerant: bool) -> Iterator[Chain]:
    """Yield the claims. A range that follows a formula in its variable is its hypothesis."""
    _mark_commas_in_numbers(chains)
    claims: list[Chain] = []
    leading: list[Chain] = []
    concluded: list[Chain] = []
    assumed: list[Chain] = []
    for chain in chains:
        spaced = claims and chain.opening == r"\quad"
        if spaced and re.fullmatch(r"\([^()]+\)", spelled(chain.tokens)):
            chain.tokens = chain.tokens[1:-1]
            chain.opening = r"\text where" if _signs(chain) else chain.opening
        if not claims and chain.continued and not _is_bound(chain):
            # In "for all x > 1, x^2 > x" the conditions come first.
            chain.opening = r"\\"
        row = max((k for k, each in enumerate(claims) if each.opening == r"\\"), default=0)
        if chain.is_condition or (claims and _is_range(chain, claims[-1])):
            for each in claims[row:]:
                each.conditions.append(chain)
            leading += [] if claims else [chain]
            assumed.append(chain)
            continue
        if claims and (prose := _prose(chain.tokens[:1])) and chain.opening != r"\\":
            claims[-1].qualifier = f"the words '{prose}' qualify it"
            continue
        if tolerant and chain.opening in _IFF and _signs(chain):
            _mark_inference(chain, claims, concluded)
            last = (each for each in claims[row:] if _signs(each))
            chain.conditions = [x for each in last for x in (*each.conditions, each)]
            chain.is_equivalent, chain.opening = bool(claims), r"\\"
            concluded.append(chain)
        if chain.opening in words.IMPLIES or INFERENCE.fullmatch(chain.opening):
            _mark_inference(chain, claims, concluded)
        if claims and chain.opening in words.IMPLIES:
            premises, claims = claims[row:], claims[:row]
            chain.conditions = [x for each in premises for x in (*each.conditions, each)]
            # The middle of A => B => C is a claim too.
            claims += [each for each in premises if any(each is x for x in concluded)]
            concluded.append(chain)
            assumed += chain.conditions
            chain.opening = r"\\"
        elif claims and chain.opening in words.EQUIVALENT | {r"\text or"}:
            word = Token(chain.opening, chain.tokens[0].line)
            chain.tokens = [*claims.pop().tokens, word, *chain.tokens]
        elif claims and _bounds_a_variable(chain, claims[-1]):
            for each in (*claims[row:], chain):
                each.doubt = "a formula after a comma may be a hypothesis or a second claim"
        chain.conditions += leading
        claims.append(chain)
    if not claims and leading:
        claims = [leading.pop()]
        claims[0].conditions = leading
    sides = (side for x in chains if not x.is_condition for side in sides_of(x.tokens)[0])
    # A word that is a whole side, as in "regret <= n", names a quantity.
    named = [side for x in chains if _signs(x) for side in sides_of(x.tokens)[0] if len(side) == 1]
    prose = _prose([x for side in sides if side not in named for x in side])
    for each in claims:
        each.qualifier = each.qualifier or _unclear(each.conditions)
        if not each.conditions:
            # A condition in another row may be meant for the whole display.
            each.perhaps += [x.tokens for x in assumed if _signs(x)]
        if prose:
            each.doubt = each.doubt or f"the words '{prose}' may state a condition of it, or not"
        yield each


def _prose(tokens: list[Token]) -> str:
    """Return the first text outside brackets that is no subscript, and no name such as Reg."""
    texts = (
        each.text.removeprefix(TEXT)
        for k, (each, depth) in enumerate(depths(tokens))
        if depth == 0
        if each.text.startswith(TEXT)
        and not re.search(r"[_^]\{?$", spelled(tokens[max(k - 2, 0) : k]))
        and spelled(tokens[k + 1 : k + 2]) != "_"
    )
    return next((x[:40] for x in texts if not x.isalpha() or x.islower() or x in _OPENINGS), "")


def _mark_inference(conclusion: Chain, before: list[Chain], concluded: list[Chain]) -> None:
    """Each formula before "so" or an implication may be a premise, which is not claimed."""
    conclusion.perhaps += [each.tokens for each in before]
    if not before:
        conclusion.doubt = "it may follow from something outside the display, or hold by itself"
    for each in before:
        if not any(each is x for x in concluded):
            each.doubt = each.doubt or "it may be a claim, or a premise of what follows"


def _mark_commas_in_numbers(chains: list[Chain]) -> None:
    for left, right in pairwise(chains):
        digits = left.tokens[-1].text.isdigit() and right.tokens[0].text.isdigit()
        if digits and right.opening == "," and not (_signs(left) and _signs(right)):
            left.qualifier = right.qualifier = "two readings: a comma may be part of a number"


def _signs(chain: Chain) -> list[str]:
    return [words.RELATIONS.get(each.text, each.text) for each in sides_of(chain.tokens)[1]]


def _unclear(conditions: list[Chain]) -> str:
    """Return why the conditions of a claim have two readings, if they have."""
    opens_row = False
    for earlier, later in pairwise(conditions):
        opens_row = opens_row if earlier.continued else earlier.starts_row and earlier.is_condition
        # As in "A if p, B if q". What "where" adds is about the whole.
        new_word = later.is_condition and not later.continued and later.opening != r"\text where"
        if (earlier.continued and new_word) or (
            opens_row and later.continued and not _is_bound(later)
        ):
            return _UNCLEAR
        rising = [[sign[0] for sign in _signs(each)] for each in (earlier, later)] == [["<"]] * 2
        if rising and earlier.tokens[0].text.isdigit() and _bounded(earlier):
            first = sides_of(later.tokens)[0][0]
            if _NAMES.fullmatch(spelled(first)) and not new_word:
                return "two readings: 0 < x, y < 1 may bound each variable on both sides or on one"
    return ""


def _bounded(chain: Chain) -> set[str]:
    """Return the letters that stand as a whole side, perhaps in a list or between bars."""
    sides = (side for side in sides_of(chain.tokens)[0] if side)
    bare = (side[1:-1] if side[0].text == side[-1].text == "|" else side for side in sides)
    return {side[0].text for side in bare if _NAMES.fullmatch(spelled(side))}


def _is_bound(chain: Chain) -> bool:
    """Return whether a chain only lists names or bounds one, as x > 1 does but not x^2 > x."""
    texts = [each.text for each in chain.tokens]
    return not _signs(chain) or any(texts.count(each) == 1 for each in _bounded(chain))


def _bounds_a_variable(chain: Chain, claim: Chain) -> bool:
    used = {each.text for each in claim.tokens}
    return chain.opening in (",", r"\quad") and bool(_signs(chain) and _bounded(chain) & used)


def _is_range(chain: Chain, claim: Chain) -> bool:
    """Return whether a chain merely bounds a variable of the claim before it."""
    if not (_bounds_a_variable(chain, claim) and _is_bound(chain)):
        return False
    if _signs(chain) == [r"\in"]:
        return True
    short = all(len(side) <= 7 and "(" not in spelled(side) for side in sides_of(chain.tokens)[0])
    alike = all(_NAMES.fullmatch(spelled(side)) for side in sides_of(claim.tokens)[0])
    return short and not alike and "==" not in _signs(chain)
