"""Tells from the words around a formula whether it is claimed, assumed or defined."""

import re
from dataclasses import dataclass, replace
from enum import StrEnum

from bandit_theory.document.structure import Sentence
from bandit_theory.formula.latex.source import Display, written


class Mood(StrEnum):
    """What a sentence does with a formula."""

    PLAIN = "plain"
    """No word says. It is a claim, unless it names something new."""
    CLAIM = "claim"
    REASON = "reason"
    """A claim that supports another, as after "since"."""
    GOAL = "goal"
    """A claim that is yet to be shown, and so is no premise."""
    LET = "let"
    DEFINE = "define"
    WHERE = "where"
    SUPPOSE = "suppose"
    IF = "if"
    FOR = "for"
    SOLVE = "solve"

    @property
    def is_claim(self) -> bool:
        return self in (Mood.PLAIN, Mood.CLAIM, Mood.REASON, Mood.GOAL)


_CUES = {
    Mood.GOAL: r"(want|need|wish|have|remains?|suffices?|sufficient|enough|like|going|aim|goal is)"
    r" to (show|prove|check|verify|establish)( that)?|to (show|prove|verify|see)( that)?"
    r"|we (will |shall |now |first |next |can )*(show|prove|claim)( that)?|equivalent( to)?"
    r"|if and only if|iff|only if|whether|and prove that",
    Mood.SOLVE: r"(to|equal to) zero|solves?|roots? of|subject to",
    Mood.CLAIM: r"then|thus|hence|therefore|so|consequently|we (\w+ )?(have|get|obtain|see|find"
    r"|know|conclude|deduce|derive|arrive|bound|achieve)|follows|impl(y|ies)|gives|giving|yields|leads"
    r"|shows|holds?|ensures|means|becomes|(note|notice|observe|recall|remark) that|obtain|one has"
    r"|can (be )?(re)?(write|written)|rewrit\w+|satisfies|guarantees|bounded (as|by)",
    Mood.REASON: r"since|because|using|used?|uses|the fact that|due to|thanks to|inequality"
    r"|follows from|identity|formula",
    Mood.DEFINE: r"(?<!by )(?<!by the )defin(e|es|ed|ing)(?! (above|in|earlier))"
    r"|denot(e|es|ed|ing)|write|given by|call"
    r"|introduc(e|ing)|notation",
    Mood.LET: r"let(ting)?(?! us)|fix(ed|ing)?|(?<!the )(?<!a )set(ting)?(?![,.:]| of)"
    r"|put(ting)?(?! (it|th|all))"
    r"|(take|taking)(?! the (log|exp|sum|der|lim|sq|sup|inf|max|min))|choos(e|ing)|pick(ing)?"
    r"|consider|choice|replace",
    Mood.WHERE: r"where|with(?! (high |a )?(prob|respect))|here",
    Mood.SUPPOSE: r"suppos(e|ed|ing)|assum(e|ed|es|ing)"
    r"|(?<!which )(?<!this )(?<!that )(?<!such )(?<!our )(?<!from )(?<!of )case|requir(e|es|ing)",
    Mood.IF: r"if|when(ever)?|provided|(as|so) long as|as soon as"
    r"|given that|^ *given|unless|on the event",
    Mood.FOR: r"for(?! (example|instance|which|the|its|their|our|this))|each|every|any",
}
_CUE = re.compile(
    r"(?i)\b(?:(?P<such>such that|so that|s\.t|satisfy(ing)?|obeys?|for which)|"
    + "|".join(f"(?P<{mood}>{words})" for mood, words in _CUES.items())
    + r")\b"
)
_JOINS = re.compile(r"(?i)\s*(,|;|,? ?and( that| also)?|,? ?or|i\.e\.,?)?\s*")
_OPENS_CLAUSE = re.compile(r"(?i)([,;:]|\b(and|but|while|that|so|hence|thus|then))\s*$")
_NOUN = re.compile(
    r"(?i)\b(the|an?) (\w+[ -]){0,2}(function|sequence|potential|estimat(e|or)|rate|parameter"
    r"|weight|constant|quantit(y|ie)|vector|variable|threshold|bonus|gap|map(ping)?)s? *$"
)
_ASIDE = re.compile(
    r"(?i),? *\b((for|by|towards?) (a |the sake of |way of )?contradiction|(to|on) the contrary),?"
)
_EXISTS = re.compile(r"(?i)\b(exists?|there (is|are))\b")
DENIAL = re.compile(
    r"(?i)\b(not|never|cannot|would|(is|are|be) (false|wrong)|contradict\w*|approximate\w*|roughly"
    r"|up to|ignoring|exists?|either|or|unless|hope|one of|in expectation|on average|instead"
    r"|(halv|doubl|replac|reset)\w*)\b"
)
"""Words under which a line need not be claimed at all."""
HEDGE = re.compile(
    rf"{DENIAL.pattern}|\b(enough|sufficiently|large|small|eventually|w\.?h\.?p|w\.p|probability"
    r"|a\.s|surely|some|generality|w\.?l\.?o\.?g|event|(assum|suppos)(e|ed|es|ing))\b"
)
"""Words under which a line need not hold as it stands."""
CHANCE = re.compile(
    r"(?i)\b(probability|events?|w\.?h\.?p|w\.p|conditioned|conditionally|clean|good)\b"
    r"|\b(on|under) +\$|\b(suppose|assume)\b[^,;]*\b(holds?|occurs)\b"
)
"""Words under which a line may hold at some outcomes only."""
EXPLAINS = re.compile(
    r"(?i)(\b(since|because)|^ *as)\b[^$,]*,|^[^$]*\b(is|are)\b[^$]*, (so|hence)\b"
)
"""A reason that is given in words alone."""
SUPPOSES = re.compile(r"(?i)^ *(suppose|assume|if|under)\b[^$]*$")
"""A hypothesis in words alone."""
LAW = re.compile(
    r"(?i)(?<!sub-)\b(Bernoulli|Gaussian|normal|uniform|binary|Rademacher|symmetric|cent(e?red)|zero.mean)\b"
)
SIGNED = re.compile(
    r"(?i)(?!-).*(gaussian|\b(normal|Rademacher|signs|martingale|noise|zero.mean)\b)"
)
"""Words for something that may be negative."""
EQUIVALENCE = re.compile(r"(?i)\b(iff|only if|equivalent|means that|amounts to)\b")
WITHHOLDS = re.compile(
    r"(?i)\b(iff|only if|(is|are) equivalent|^ *no|until|once|(in|for|at) which|whether)\b"
    r"(?<!this is equivalent)(?<!which is equivalent)"
)
"""Words under which a relation is spoken of, and not asserted."""
_NOUNS = r"(arm|action|expert|round|time|step|stage|phase|epoch|index|indice|coordinate)s?\b"
_ANY = (
    r"(?!(the|each|every|any|all|an?|fixed|given|time|current|same|generic|arbitrary)\b"
    r"|sub-?optimal (arm|action)s? +\$)"
)
RESTRICTS = re.compile(
    rf"(?i)\b(for|in|at|on|during|each|every|any|all) ((the|an?) )?{_ANY}[\w-]+ {_NOUNS}"
    rf"|\b(for|at) the {_NOUNS} \w+(ed|en)\b|\$ +(even|odd|on +\$)"
    r"|\b(except|otherwise|elsewhere|afterwards|eventually|enough|sufficiently)\b"
    r"|^ *(after|during)\b"
)
"""Words that confine a formula to some arms or rounds, as "for each active arm" does."""
SINGLES_OUT = re.compile(
    rf"{RESTRICTS.pattern}|\b{_NOUNS} +(\$ +)?(that|which|where|when|whose)\b"
    r"|\b(there (is|are)|exists?|some|at least one)\b|\$ +(be|is|denote) +the\b"
)
"""Those, and words that may pick one index."""
DESCRIBES = re.compile(r"(?i)\b(where|here|let)\b[^.;]*\$ +(is|be|denotes?) +(the|an?)\b|\bi\.e\.")
"""Words that say what a name is, before its formula does."""
RULE = re.compile(r"(?i)\b(updat\w+|recursi\w+|iterat(es?|ion)|descent|plays|predicts|computes)\b")
"""Words under which an equation is a step of an algorithm."""
EXAMPLE = re.compile(
    r"(?i)\b(examples?|for instance|e\.g|special case)\b|^in the [\w -]+ (problem|case),"
)
OTHER_BASE = re.compile(r"(?i)\bbase[- ](2|two|10|ten|\$)")
THROUGHOUT = re.compile(
    r"(?i)\b(throughout|from now on|henceforth|in (what follows|the (following|sequel))"
    r"|(in|of) th(is|e) (paper|section|chapter|note|work|lecture))\b"
)
TURNS = re.compile(
    r"(?i)^ *(if|when|in the) [^$,]*(,|\bwe\b|\bthen\b)"
    r"|\b(otherwise|conversely|other hand|remaining"
    r"|(both|all|any|either|other|second) cases?"
    r"|in general|general case|(now|next),? (suppose|assume|consider))\b"
)
"""Words that end a supposition."""
SUMS_UP = re.compile(rf"{TURNS.pattern}|^ *(if|when|for)\b|\b(combin|together|overall|finally)")
"""Words with which a sentence leaves the case of the one before."""
ABSURD = re.compile(r"(?i)(?<!for )(?<!by )(?<!of )(?<!for a )\b(contradict\w*|impossible|absurd)")
"""Words that end it after their sentence."""
LOOKS_BACK = re.compile(
    r"(?i)\b((first|second|third|fourth|last|final|previous|above) (\w+ )?(\w*equalit|step|line)"
    r"|this (holds|follows|is because)|we (have )?used|here\b|follows from|is due to|holds since)"
)

_KINDS = {
    "> 0": r"(?<!non-)(strictly )?positive(?! (semi|defin))",
    ">= 0": r"non-?negative|natural(?= numbers?)",
    "< 0": r"(?<!non-)negative",
    "!= 0": r"non-?zero",
    "integer": r"integers?|natural numbers?",
    "in R": r"reals?(?![- ]valued)",
    "random": r"random variables?|events?",
    "matrix": r"matri(x|ces)",
    "vector": r"vectors?",
    "function": r"functions?",
    "convex": r"(?<!ly )(?<!-)convex(?! (set|comb|hull|sub|body|dom))",
    "concave": r"(?<!ly )(?<!-)concave",
    "increasing": r"(?<!non-)increasing|non-?decreasing",
    "decreasing": r"(?<!non-)decreasing|non-?increasing",
    "positive definite": r"positive[- ]definite",
    "constant": r"constants?",
    "suboptimal": r"sub-?optimal (arm|action)s?",
}
_FILLER = (
    r"an?|the|two|three|some|any|all|every|each|fixed|arbitrary|given|numbers?|parameters?|finite"
    r"|strictly|bounded|and|symmetric|be|is|are|both"
)
_PHRASE = rf"(?:\b(?:{'|'.join(_KINDS.values())}|{_FILLER})\b[ ,]*)+"
_BEFORE = re.compile(rf"(?i){_PHRASE}$")
_AFTER = re.compile(rf"(?i)\s*(?=(?:be|is|are|an?)\b){_PHRASE}")
_OBSERVED = re.compile(
    r"(?i)\s*(be|is|denotes?)\b[^,.;]*\b(that|which|when|until|random|stopping|stochastic|observed"
    r"|(sub-?)?gaussian|pulls|past|adaptive|depends?|empirical|chosen|pulled|played|drawn|sampled|dependent)\b"
)
"""A description under which a name may well be random."""
_LOGIC = re.compile(
    rf"(?i){_CUE.pattern[4:]}|\b({'|'.join(_KINDS.values())}|{_FILLER}|that|we|it|also|now|as)\b|\W"
)


@dataclass(frozen=True)
class Mention:
    """A formula in its sentence."""

    formula: Display
    mood: Mood
    kinds: tuple[str, ...] = ()
    """What the words next to it say of its names, such as "integer" or "> 0"."""
    is_trailing: bool = False
    """Whether it is a condition of the claims before it, and not of those after."""
    is_new: bool = False
    """Whether its names are chosen here, so that what was said of them before no longer holds."""
    is_general: bool = False
    """Whether it follows "all", "any" or "each"."""
    is_introduced: bool = False
    """Whether it follows its noun, as in "the function $f(x) = x^2$"."""
    is_asserted: bool = False
    """Whether a word such as "hence" or "we have" stands before it in its sentence."""


def is_plain(sentence: Sentence, formula: Display | None) -> bool:
    """Return whether every word next to a formula is one that is understood."""
    places = (k for k, each in enumerate(sentence.parts) if each is formula)
    beside = (sentence.parts[k + step] for k in places for step in (-1, 1))
    return not any(_LOGIC.sub("", str(each)) for each in beside)


def is_any(sentence: Sentence, formula: Display | None) -> bool:
    """Return whether the words next to a name let it be any arm, round or number."""
    for place in (k for k, each in enumerate(sentence.parts) if each is formula):
        before, after = str(sentence.parts[place - 1]), str(sentence.parts[place + 1])
        quantifier = re.search(r"(?i).*\b(all|any|each|every|an?|the|for|since|because)\b", before)
        words = before[quantifier.end() :] if quantifier else ""
        if _LOGIC.sub("", re.sub(rf"(?i)(?<!optimal )\b{_NOUNS}", "", words)) or re.match(
            r"\s*(is|with|satisf\w+|has|that|which)\b", after
        ):
            return False
    return True


def last_mood(sentence: Sentence | None) -> Mood:
    """Return the mood in which a sentence leads into a list."""
    cues = [*_CUE.finditer(sentence.words)] if sentence else []
    is_open = bool(cues) and sentence is not None and not sentence.words.endswith(".")
    return (
        Mood.SUPPOSE if is_open and cues[-1].lastgroup in ("such", "suppose", "if") else Mood.PLAIN
    )


def mentions(sentence: Sentence, mood: Mood = Mood.PLAIN) -> list[Mention]:
    r"""Return each formula of a sentence, with what the sentence does with it.

    >>> from bandit_theory.document.source import contents
    >>> from bandit_theory.document.structure import outline
    >>> (said,) = outline(contents("For real $x$, $x < c$ if $c > x^2 + 1$.")).sentences
    >>> [(str(each.mood), each.kinds, each.is_trailing) for each in mentions(said)]
    [('for', ('in R',), False), ('claim', (), False), ('if', (), True)]
    """
    texts = [_ASIDE.sub(" ", each) for each in sentence.parts if isinstance(each, str)]
    formulas, found = sentence.formulas, list[Mention]()
    is_trailing = is_new = False
    for place, formula in enumerate(formulas):
        before = texts[place]
        said = " ".join(texts[: place + 1])
        cue = None
        for cue in _CUE.finditer(before):
            earlier, mood = mood, _after_cue(mood, cue, said)
            opens = _OPENS_CLAUSE.search(before[: cue.start()])
            if cue.lastgroup != "such" and mood is not earlier:
                is_trailing = any(x.mood.is_claim for x in found) and (
                    mood is Mood.WHERE or not opens or (is_trailing and not earlier.is_claim)
                )
                is_new = mood in (Mood.LET, Mood.FOR, Mood.DEFINE)
            is_new &= cue.lastgroup != "such"
        rest = before[cue.end() :] if cue else before
        goes_on = re.match(r"\s*(if|when|for|holds|since|because|where)\b", texts[place + 1])
        is_last = place == len(formulas) - 1 or bool(goes_on)
        if not mood.is_claim and _ends_clause(mood, rest, formula, bool(cue), is_last, is_trailing):
            may_name = mood is Mood.DEFINE or re.search(r"\b(is|as|are|by)\W*$", rest)
            mood = Mood.PLAIN if may_name else Mood.CLAIM
        if re.search(r"(?i)\bas\s*$", before) and r"\to" in (x.text for x in formula.tokens):
            mood, is_new, is_trailing = Mood.FOR, True, any(x.mood.is_claim for x in found)
        if _EXISTS.search(before) and not (cue and cue.lastgroup == "such"):
            mood, is_new, is_trailing = Mood.LET, True, False
        if re.search(r"\bfor some\s*$", before):
            # What is said to exist keeps its name and its range.
            mood, is_new = Mood.LET, True
        kinds = _kinds(before, texts[place + 1])
        is_supposed = bool(re.search(r"(?i)\bif,? for (all|every|each)\b(?!.*\bthen\b)", said))
        if is_supposed and found and re.search(r"\bthen\b", " ".join(texts[place + 1 :])):
            mood, is_new = Mood.SUPPOSE, False
        is_general = bool(re.search(r"\b(all|any|each|every)\b", before[-30:]))
        is_named = formula.is_inline and bool(_NOUN.search(before))
        is_asserted = any(x.lastgroup in ("claim", "reason") for x in _CUE.finditer(said))
        found.append(
            Mention(formula, mood, kinds, is_trailing, is_new, is_general, is_named, is_asserted)
        )
    return _with_shared_kinds(found, texts)


def _after_cue(mood: Mood, cue: re.Match[str], said: str) -> Mood:
    if cue.lastgroup == "such":
        if _EXISTS.search(said) or mood.is_claim:
            return Mood.GOAL if mood is Mood.GOAL else Mood.CLAIM
        return mood if mood in (Mood.FOR, Mood.IF, Mood.SOLVE) else Mood.SUPPOSE
    new = Mood(cue.lastgroup or "")
    # In "suppose that f satisfies" and "if we have", the verb is part of the condition.
    is_verb = new is Mood.CLAIM and not re.fullmatch(r"(?i)then|thus|hence|therefore|so", cue[0])
    is_inside = is_verb and mood in (Mood.SUPPOSE, Mood.IF, Mood.GOAL) and _has_no_formula(cue)
    # No comma ends "assume that a rule that predicts $p$ guarantees".
    is_inside |= is_verb and mood is Mood.SUPPOSE and not re.search(r"[,;:]|\bwe\b", said)
    if is_inside or (
        new is Mood.REASON and mood in (Mood.SUPPOSE, Mood.IF) and _has_no_formula(cue)
    ):
        return mood
    if new in (Mood.CLAIM, Mood.REASON) and re.search(rf"(?i)\b({_CUES[Mood.GOAL]})\b", said):
        return Mood.GOAL
    return Mood.SOLVE if mood is Mood.SOLVE and new is Mood.LET else new


def _has_no_formula(cue: re.Match[str]) -> bool:
    """Return whether a verb follows the condition's word, or its subject, with no pause."""
    before = cue.string[: cue.start()]
    is_subject_before = not before.strip() and cue[0].lower() in ("satisfies", "holds")
    # "If this does not occur we have" has said its condition already.
    is_short = not cue[0].startswith("we") or len(before.split()) < 6
    return is_subject_before or (bool(_CUE.search(before)) and "," not in before and is_short)


def _ends_clause(
    mood: Mood, words: str, formula: Display, is_cued: bool, is_last: bool, is_trailing: bool
) -> bool:
    """Return whether a condition or a definition has ended before a formula."""
    if _JOINS.fullmatch(words):
        if is_cued or re.search("and|or", words):
            return False
        needs_claim = mood in (Mood.FOR, Mood.IF) and not is_trailing
        return not formula.is_inline or (needs_claim and (is_last or not is_range(formula)))
    if re.search(r"[,;:]\s*(?!and\b|which we\b)\S", words) and not _BEFORE.fullmatch(
        re.split(r"[,;:]\s*", words)[-1]
    ):
        return True
    if mood is Mood.IF and not (is_cued or formula.is_inline) and re.search(r"[,:]\s*$", words):
        return True
    # "For each arm the gap is $...$" has no comma.
    is_long = len(words.split()) > 5 or re.search(r"\b(is|are|has)\b", words)
    return mood in (Mood.FOR, Mood.WHERE) and bool(not formula.is_inline or is_long)


def is_range(formula: Display) -> bool:
    """Return whether a formula is as short as a list of names or the range of one."""
    text = re.sub(r"\\[a-zA-Z]+", "x", written(formula.tokens[1:]))
    return r"\in" in (x.text for x in formula.tokens) or len(re.sub(r"[ {}]", "", text)) <= 7


def _kinds(before: str, after: str) -> tuple[str, ...]:
    # In "let $f$ be convex and $g = 1$", the word is about f alone.
    own = before[earlier.end() :] if (earlier := _AFTER.match(before)) else before
    phrases = (_BEFORE.search(own[-80:]), _AFTER.match(after))
    said = " ".join(each[0] for each in phrases if each)
    said += " real" * bool(re.match(r"\s*(be|is)\b[^.;]*, [^.;]* negative\b", after))
    said += " random variable" * bool(_OBSERVED.match(after))
    # What is said of "a real number y_j" is not said of a set in front of it.
    return tuple(kind for kind, words in _KINDS.items() if re.search(rf"(?i)\b({words})\b", said))


def _with_shared_kinds(found: list[Mention], texts: list[str]) -> list[Mention]:
    """In "real $p$ and $q$" and "$p$ and $q$ be real", the word is about both."""
    for first, step in ((1, 1), (len(found) - 2, -1)):
        for place in range(first, len(found) if step > 0 else -1, step):
            joint, other = texts[max(place, place - step)], found[place - step]
            is_bare = not any(
                re.search(r"[<>=]|\\(in|[lg]eq?)\b", written(each.formula.tokens))
                for each in (found[place], other)
            )
            # The list ends with the name after its "and".
            has_ended = step > 0 and place > 1 and texts[place - 1].strip().endswith("and")
            is_bare &= not has_ended
            if joint.strip() in (",", "and", ", and") and is_bare and not found[place].kinds:
                found[place] = replace(found[place], kinds=other.kinds)
    return found
