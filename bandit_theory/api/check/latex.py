"""The steps of a LaTeX file: a link of a display each, under the hypotheses in its comments."""

import re
from dataclasses import replace

from bandit_theory.api.check.directives import DIRECTIVE, KEYWORDS, Context
from bandit_theory.api.check.results import WrittenStep
from bandit_theory.formula.latex.displays import Comment, contents
from bandit_theory.formula.latex.links import links
from bandit_theory.runtime.errors import InputError

LARGEST_LATEX = 2_000_000
_MATHEMATICAL = re.compile(
    r"[<>=≤≥≠∈]|\\(?:[lg]eq*(slant)?|[lg]t|in|neq?)\b|\bin ([\[(]|[RZN]\b|\w+\.\.)|\bintegers?\b"
    r"|^\S+ (is )?((non-?)?(positive|negative|zero)|even|odd)\b"
)


def latex_steps(text: str, name: str) -> list[WrittenStep]:
    """Return a step for each link of each display."""
    if len(text) > LARGEST_LATEX:
        raise InputError(f"{name} has over {LARGEST_LATEX:,} characters of LaTeX; split it")
    context, displays, settings = Context(), [], []
    for each in contents(text):
        if isinstance(each, Comment):
            _obey_comment(each, context, name)
            continue
        if each.is_file and not context.skip:
            displays.append((each, context.arms))
            settings.append(WrittenStep("", from_latex=True))
            continue
        # A comment inside a display adds to the others, for that display alone.
        own = replace(context, used=False)
        context.hints, context.used, context.skip = [], True, False
        for comment in each.comments:
            _obey_comment(comment, own, name)
        if not own.skip:
            displays.append((each, own.arms))
            settings.append(own.step(WrittenStep("", from_latex=True)))
    return [
        replace(
            setting,
            claim=link.text,
            given=link.given,
            id=link.label or f"{name}:{link.line}",
            place=f"{name}:{link.line}",
            numbers=link.numbers,
            notes=link.notes,
            perhaps=link.perhaps,
            doubt=link.doubt,
            skipped=link.skipped,
        )
        for setting, found in zip(settings, links(displays), strict=True)
        for link in found
    ]


def _obey_comment(comment: Comment, context: Context, name: str) -> None:
    directive = DIRECTIVE.fullmatch(comment.text)
    if not directive:
        return
    word, colon, text = directive[1].lower(), directive[2], directive[3]
    # Without a colon, a comment that merely starts with "given" or "skip" is prose.
    names = word.startswith("integer") and re.fullmatch(r"\S{1,7}(,\s*\S{1,7})*", text)
    alone = word in ("reset", "skip") and not text
    stated = word not in ("reset", "skip") and bool(_MATHEMATICAL.search(text))
    if word not in KEYWORDS:
        # A comment that starts with "let" is often prose, with its formulas in dollars.
        colon, stated = "", stated and not re.search(r"\$|(?<!\\)\b[a-z]{4,} [a-z]{2}", text)
    if colon or names or alone or stated:
        context.obey(word, text.rstrip("."), f"{name}:{comment.line}", comment.macros)
