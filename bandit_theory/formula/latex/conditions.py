"""Tells the claims of a display from the conditions that go with them."""

import re
from collections.abc import Iterator
from itertools import pairwise

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.chains import INFERENCE, Chain, depths, sides_of
from bandit_theory.formula.latex.cleaning import TEXT
from bandit_theory.formula.latex.tokens import Token, spelled

_NAME = r"\\?[a-zA-Z]+(_\w|_\{.*\})?"
_NAMES = re.compile(rf"{_NAME}(,{_NAME})*")
_OPENINGS = ("Let", "Suppose", "Assume", "Fix")
_UNCLEAR = "two readings: a formula after a condition may be a further condition or a new claim"


def with_conditions(chains: list[Chain]) -> Iterator[Chain]:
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
