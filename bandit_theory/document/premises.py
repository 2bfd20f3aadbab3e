"""Chooses the hypotheses and the other lines that bear on a claim, and puts the question."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import groupby, islice, pairwise

from bandit_theory.document import prose
from bandit_theory.document.context import Context
from bandit_theory.document.plain import free_names, name_of, sides, spelling, stem
from bandit_theory.document.prose import Mood
from bandit_theory.document.questions import Fact, Question
from bandit_theory.document.reuse import (
    as_hypothesis,
    as_premise,
    bearing_on,
    is_at_hand,
    is_doubtful,
)
from bandit_theory.document.said import Said, glossary_of, whole_chains
from bandit_theory.document.structure import Block, Sentence, arguments_of
from bandit_theory.formula.latex.links import EQUIVALENCE
from bandit_theory.formula.latex.source import Display, written

_MOST_PREMISES, _MOST_LINKS, _MOST_HYPOTHESES, _LATEST = 10, 3, 16, 30
_CITED, _NEAR, _FAR = 1.0, 0.3, 0.0
_LEAST_SCORE = 0.5
_MOST_SENTENCES = 15
_NORMS = re.compile(r"(?i)\b(dual|arbitrary|general|any|some) norms?\b|\b(with|its) dual\b")
_LOOSE = re.compile(
    rf"{prose.DENIAL.pattern}|\b(enough|sufficiently|large|small|eventually|generality)\b"
)
_LABEL = re.compile(r"\\label")


class Premises:
    """For each claim, the lines that it may use. No claim comes to rest on itself."""

    def __init__(self, context: Context) -> None:
        self._outline = context.outline
        self._places = {each: k for k, each in enumerate(context.outline.sentences)}
        self._said: dict[Sentence, list[Said]] = defaultdict(list)
        self._claims: dict[Block, list[Said]] = defaultdict(list)
        self._proofs: dict[Block, list[Said]] = defaultdict(list)
        self._lemmas: dict[str, list[Said]] = defaultdict(list)
        """The claims of earlier statements, by each of their names."""
        self._cited: dict[Block, list[str]] = defaultdict(list)
        self._citing: dict[Block | None, set[Block]] = defaultdict(set)
        self._references: dict[Said, dict[str, float]] = {}
        self._labelled: dict[str, list[Said]] = defaultdict(list)
        self._users: dict[Said, list[Said]] = defaultdict(list)
        self._offers: dict[Said, dict[Said, float]] = {}
        self.chosen: dict[Said, dict[Fact, Said]] = {}
        for sentence, said in groupby(context.said, lambda each: each.sentence):
            self._said[sentence] += said
        self._signed: dict[Block | None, set[str]] = defaultdict(set)
        """The sequences that a section says are of either sign."""
        self._chancy: set[Sentence] = set()
        """From a mention of an event to the end of its statement, proof or paragraph."""
        self._normed = {
            x.block.within("section") for x in self._outline.sentences if _NORMS.search(x.words)
        }
        parts: set[object] = set()
        for sentence in context.outline.sentences:
            part = sentence.block.within("statement", "proof") or sentence.paragraph
            parts |= {part} if prose.CHANCE.search(sentence.words) else set()
            self._chancy |= {sentence} if part in parts else set()
            self._signed[sentence.block.within("section")].update(_signed_sequences(sentence))
            self._offer(sentence)
        for claim, offers in self._offers.items():
            for label, bonus in self._references[claim].items():
                offers |= {x: max(bonus, offers.get(x, _FAR)) for x in self._cited_by(claim, label)}
            self._choose(claim, offers)

    def _cited_by(self, claim: Said, label: str) -> Iterator[Said]:
        """Yield the claims with a label. Only a lemma may come later, as in an appendix."""
        block = self._outline.labels.get(label)
        stated = self._claims[block] if block and block.kind == "statement" else []
        for each in self._labelled.get(label, stated):
            statement = each.sentence.block.within("statement")
            is_lemma = statement and statement not in claim.sentence.block.path
            if is_lemma or self._places[each.sentence] < self._places[claim.sentence]:
                yield each

    def _named(self, premise: Said) -> set[str]:
        """Return the names that a line's sentence, or a supposition before it, describes."""
        place = self._places[premise.sentence]
        before = self._outline.sentences[max(place - 1, 0)]
        supposed = (
            re.match(r"Suppose|Assume", before.words) and before.block is premise.sentence.block
        )
        said = (*self._said[premise.sentence], *(self._said[before] if supposed else ()))
        return {
            name
            for x in said
            if x.is_bare and x.is_inline and len(x.names) == 1
            if x.sentence is not premise.sentence or not prose.is_any(x.sentence, x.formula)
            for name in x.names
        }

    def _next(self, sentence: Sentence) -> list[Sentence]:
        """Return the sentences after one that explain it, as "The last step uses" does."""
        start = self._places[sentence] + 1
        after = self._outline.sentences[start : start + 2]
        return [x for x in after if x.block is sentence.block and prose.LOOKS_BACK.search(x.words)]

    def _offer(self, sentence: Sentence) -> None:
        path = sentence.block.path
        home = next(x for x in path if x.kind not in ("item", "list") or x.within("proof"))
        around = [sentence, *self._next(sentence)]
        for formula, group in groupby(self._said[sentence], lambda each: each.formula):
            said = list(group)
            usable = [x for x in (*said, *whole_chains(said)) if x.mood.is_claim and x.is_read]
            if not (formula and usable):
                continue
            near = [x for block in path for x in self._claims[block][-_LATEST:]]
            names = sorted(frozenset().union(*(each.names for each in usable)))
            lemmas = (x for name in names for x in self._lemmas[name][-_LATEST // 3 :])
            offers = dict.fromkeys((x for x in lemmas if is_at_hand(x, sentence)), _FAR)
            offers |= dict.fromkeys(near, _NEAR)
            proof = sentence.block.within("proof")
            cited = dict.fromkeys(self._cited[proof][-_LATEST:] if proof else (), _NEAR)
            cited |= {x: _CITED for each in around for x in each.references}
            for other in (x for each in around for x in self._said[each]):
                explains = other.mood is Mood.REASON or prose.LOOKS_BACK.search(
                    other.sentence.words
                )
                if explains and other.is_inline and other.mood.is_claim and other.is_read:
                    offers |= {other: _CITED} if not formula.is_inline else {}
            for claim in (each for each in usable if not each.parts):
                beside = {x: _NEAR for x in usable[: usable.index(claim)] if x.chain != claim.chain}
                self._references[claim] = cited
                self._offers[claim] = offers | beside | dict.fromkeys(claim.reasons, _CITED)
            self._keep([each for each in usable if each.mood is not Mood.GOAL], home)
            for label in arguments_of(formula.tokens, _LABEL):
                self._labelled[label] += usable
        if proof := sentence.block.within("proof"):
            self._cited[proof] += sentence.references
            for label in sentence.references:
                self._citing[self._outline.labels.get(label)].add(proof)

    def _keep(self, claims: list[Said], home: Block) -> None:
        self._claims[home] += claims
        if home.kind == "statement":
            for each in claims:
                for name in each.names:
                    self._lemmas[name].append(each)
        elif proved := next((x.proves for x in home.path if x.proves), None):
            self._proofs[proved] += claims if home.kind in ("proof", "section") else []

    def _choose(self, claim: Said, offers: dict[Said, float]) -> None:
        block = claim.sentence.block
        statement = None if block.within("proof") else block.within("statement")
        proof = self._proofs[statement][-_LATEST:] if statement else []
        proved = [each.proves for each in block.path if each.proves]
        barred = self._resting_on(claim)
        unproved = {x.text for each in proved for x in self._claims[each]}
        # A lemma whose proof cites this one, if only in words, would close a circle.
        citing = {
            x.proves for each in proved for x in self._citing[each] if x.proves is not each
        } - {None}
        usable = {}
        for other, bonus in (offers | dict.fromkeys(proof, _NEAR)).items():
            # A line that is merely said twice is not thereby proved.
            repeats = (
                other.text == claim.text and other not in proof and (statement or bonus < _CITED)
            )
            if (
                repeats
                or is_doubtful(other, claim)
                or other.sentence.block.within("statement") in citing
                or other.text in unproved
                or barred.intersection(other.parts or [other])
            ):
                continue
            usable[other] = bonus
        chosen: dict[Fact, Said] = {}
        inner = {x for each in usable for x in each.parts}
        for most in (_MOST_PREMISES, _MOST_PREMISES + _MOST_LINKS):
            # The second round is for the lines that lead on from the likeliest ones.
            texts = [claim, *islice(chosen.values(), _MOST_LINKS)]
            scores = {x: max(_likeness(x, y, claim, inner) for y in texts) for x in usable}
            for other in sorted(usable, key=lambda x: scores[x] + usable[x])[::-1]:
                if (
                    len(chosen) >= most
                    or not scores[other]
                    or scores[other] + usable[other] < _LEAST_SCORE
                ):
                    continue
                fact = as_premise(
                    other, claim, self._named(other), is_cited=usable.pop(other) == _CITED
                )
                if fact and other.sentence in self._chancy:
                    fact = replace(fact, is_sure=False)
                if fact and chosen.setdefault(fact, other) is other:
                    for each in other.parts or [other]:
                        self._users[each].append(claim)
        self.chosen[claim] = chosen

    def _resting_on(self, claim: Said) -> set[Said]:
        found, waiting = {claim}, [claim]
        while waiting:
            new = {*self._users[waiting.pop()]} - found
            found |= new
            waiting += new
        return found

    def question(self, claim: Said, wrong: Collection[Said]) -> tuple[Question, dict[Fact, Said]]:
        """Return the question on a claim, with no wrong line as a premise, and its sources."""
        premises = {
            fact: said
            for fact, said in self.chosen[claim].items()
            if not any(each in wrong for each in said.parts or [said])
        }
        names = claim.names.union(*(free_names(x.text) - x.variables for x in premises))
        bearing = list(
            dict.fromkeys([*bearing_on(claim.under, claim.names), *bearing_on(claim.under, names)])
        )
        useful = bearing[:_MOST_HYPOTHESES]
        hypotheses = {as_hypothesis(x, claim): x for x in useful if x.text}
        near = claim.names.union(*(x.names for x in bearing_on(claim.under, claim.names)))
        # A range that the text states anew replaces one from elsewhere.
        ranged = {name for x in hypotheses.values() if x.is_new for name in x.subjects}
        perhaps = [x for x in bearing_on(claim.perhaps, near) if x.text and not x.subjects & ranged]
        question = Question(
            claim.text,
            glossary_of(
                [*claim.under, claim], names.union(*(x.names for x in (*bearing, *perhaps)))
            ),
            tuple(hypotheses),
            tuple(premises),
            tuple(dict.fromkeys(x.text for x in perhaps if not x.conditions))[:_MOST_HYPOTHESES],
            claim.doubt or _doubt(claim, bearing, useful, prose.HEDGE),
            self._is_closed(claim, near, bearing),
            frozenset(stem(name) for x in bearing if x.is_new for name in x.subjects),
            _hedge(claim, bearing, useful) or self._unread_beside(claim),
            claim.sentence.block.within("section") in self._normed,
            tuple(x.text for x in claim.own) * (EQUIVALENCE in claim.notes),
            frozenset(stem(y) for x in bearing if _is_signed(x) for y in x.subjects)
            | self._signed[claim.sentence.block.within("section")] & {*map(stem, claim.names)},
        )
        return question, hypotheses | premises

    def _unread_beside(self, claim: Said) -> str:
        """Return a doubt if a claim's sentence gives a name of it a value that was not read."""
        for each in (x for x in self._said[claim.sentence] if x.is_inline and x is not claim):
            name, sign, _ = each.passage.text.partition("=")
            if sign and name_of(name) in claim.names and ("⟦" in each.text or not each.text):
                return f"{each.passage} was not read"
        return ""

    def _is_closed(self, claim: Said, names: frozenset[str], bearing: list[Said]) -> bool:
        """Return whether each name is introduced nearby, and all that is said of it was read."""
        introduced = {name: x.sentence for x in bearing if x.is_new for name in x.subjects}
        if not names <= introduced.keys() or any(x.is_answer for x in bearing if x.is_new):
            return False
        here = self._places[claim.sentence]
        start = min((self._places[introduced[name]] for name in names), default=here)
        if not 0 <= here - start <= _MOST_SENTENCES:
            return False
        for sentence in self._outline.sentences[start : here + 2]:
            said = [x for x in self._said[sentence] if x.names & names]
            if not all(prose.is_plain(sentence, x.formula) for x in said if x.is_inline):
                return False
            if prose.HEDGE.search(re.sub(r"(?i)(suppose|assume) that \$", "", sentence.words)):
                return False
            if any(not x.mood.is_claim and x not in bearing and not x.is_bare for x in said):
                return False
        return True


def _hedge(claim: Said, bearing: list[Said], used: list[Said]) -> str:
    """Return why a slip cannot be told. Few words can qualify an identity."""
    if claim.is_qualified:
        return claim.doubt
    if prose.EXPLAINS.search(claim.sentence.words):
        return "its reason is given in words"
    drawn = (x for x in bearing if x.is_bare and x.is_new and x.subjects & claim.names)
    laws = (prose.LAW.search(x.sentence.words) for x in drawn)
    if re.search("Expectation|Probability", claim.text) and (law := next(filter(None, laws), None)):
        return f"the word '{law[0]}' may bear on it"
    if sides(claim.text)[1] != "==":
        return _doubt(claim, bearing, used, _LOOSE)
    denial = prose.DENIAL.search(claim.sentence.words)
    return f"the word '{denial[0]}' may qualify it" if denial else ""


def _doubt(claim: Said, bearing: list[Said], used: list[Said], words: re.Pattern[str]) -> str:
    if hedge := words.search(claim.sentence.words):
        return f"the word '{hedge[0]}' may qualify it"
    own = (x for x in bearing if (x.subjects or x.names) & claim.names)
    unread = next((x for x in own if not x.is_bare and not (x.text and x in used)), None)
    return f"{unread.passage} was not used" if unread else ""


def _likeness(premise: Said, line: Said, claim: Said, inner: Collection[Said]) -> float:
    """Return how much of a premise a line mentions, and more if it has a whole side of it."""
    is_general = any(x.mood is Mood.FOR and x not in claim.under for x in premise.under)
    if not (shared := len(premise.names & line.names)):
        return 0.01 * (is_general or premise.mood is Mood.REASON)
    left, _, right = sides(premise.text)
    whole = sum(len(each) > 2 and each in line.text for each in (left, right))
    score = (shared / len(premise.names | line.names) + shared / len(premise.names) + whole) / 2
    # The ends of a chain are of more use than the steps between them.
    return score - 0.4 * (premise in inner and not whole)


def _is_signed(said: Said) -> bool:
    """Return whether the words that follow a name, or its law, show that it may be negative."""
    after = (str(y) for x, y in pairwise(said.sentence.parts) if x is said.formula)
    is_normal = re.search(r"\\sim ?\{?(\\math\w+ ?\{?)?N\b", said.passage.text)
    return said.is_bare and bool(is_normal or prose.SIGNED.match(next(after, "")))


def _signed_sequences(sentence: Sentence) -> Iterator[str]:
    for formula, after in pairwise(sentence.parts):
        if isinstance(formula, Display) and formula.is_inline and prose.SIGNED.match(str(after)):
            names = free_names(spelling(written(formula.tokens[1:])))
            yield from (stem(x) for x in names if "_" in x)
