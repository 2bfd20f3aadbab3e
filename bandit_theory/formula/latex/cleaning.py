"""Strips a display of its layout and its remarks, and finds what a remark may assume."""

import re
from collections.abc import Iterator
from itertools import accumulate, groupby

from bandit_theory.formula.latex import vocabulary as words
from bandit_theory.formula.latex.source import Stream, Token, Unreadable, spelled

_LAYOUT = re.compile(
    rf"\\(begin|end)\{{({words.DISPLAYS}|aligned|alignedat|split|gathered|multlined)\*?\}}|\$|\\\["
)
TEXT, LABEL = "\\text ", "\\label "
"""A token that starts so holds the command's argument."""
CELL, ROW = r"\cell", r"\row"
"""These part the cases of a definition."""
_OPENS = re.compile(
    r"\\text (\(|by\b|since\b|as\b(?! long)|from\b|using\b|because\b)", re.IGNORECASE
)
_STACKS = re.compile(r"\\(mathrel|ensurestackMath|stackrel|stackon|overset)")
_NUMBER = re.compile(r"\((\d+(\.\d+)?[a-z]?|[a-zA-Z]\d*|[ivx]+|\\text .*|\*+)\)[.,]?")
_ASSUMES = re.compile(
    rf"(?i)\b({words.CONDITIONS}|since|because|as|unless|only|suppose|let|assum\w*|large|small"
    r"|(non-?)?(positive|negative|zero)|integers?|even|odd|probability|w\.?h\.?p|a\.s|eventually"
    r"|at (least|most))\b|[<>=≤≥≠∈]"
)
_QUALIFIES = re.compile(
    r"(?i)^\W*(on|under)\b|\b(w\.?h\.?p|w\.p|with (\w+ )?prob\w*|on (the )?event|enough"
    r"|sufficiently|eventually|for some|unless|in expectation)\b"
)
_EXPLAINS = re.compile(
    r"\b([A-Z][a-z]{2}|(apply|us|add|tak|plugg|substitut|rearrang|expand|summ)ing\b|def|rule"
    r"|inequalit|bound\b|linear|convex|concav|triangle|tower|telescop)|ref\{"
)
_MERELY_LEADS = re.compile(
    rf"(?i)\b({words.CONDITIONS}|since|because|as|only|suppose|let|assume)\b"
)


def cleaned(tokens: list[Token], remarks: list[list[Token]]) -> Iterator[Token]:
    """Yield the tokens of the formulas in one spelling, and add annotations to ``remarks``."""
    for sign, first, second in zip(tokens, tokens[1:], tokens[2:], strict=False):
        if sign.text == "^" and (digits := first.text + second.text).isdigit():
            raise Unreadable(f"two readings: ^{digits} may raise one digit or all; add braces")
    stream, one_formula, marks, cases = Stream(tokens), False, 0, 0
    for token in stream:
        text = words.SYNONYMS.get(token.text, token.text)
        cases += (text == r"\begin{cases}") - (text == r"\end{cases}")
        if cases > 0 and text in ("&", r"\\"):
            _skip_spacing(stream)
            text = CELL if text == "&" else ROW
        marks = 0 if text == r"\\" else marks + (text == "&")
        if text == "&" and marks % 2 == 0:
            # Every second mark of a row starts a new column.
            text = r"\quad"
        if text.isspace() or text in words.INVISIBLE:
            continue
        if _LAYOUT.fullmatch(text):
            one_formula |= "multline" in text
            if text.startswith(r"\begin") and re.search("aligne?d?at", text):
                stream.argument()
        elif text in words.SIZES:
            stream.accept(".")
            if angle := {"<": r"\langle", ">": r"\rangle"}.get(stream.peek()):
                yield Token(angle, stream.take().line)
        elif text in words.WRAPPERS:
            if "color" in text:
                stream.argument()
            stream.push(stream.argument())
        elif text == r"\substack":
            rows = [Token(",", x.line) if x.text == r"\\" else x for x in stream.argument()]
            stream.push(rows)
        elif text in (r"\cup", r"\cap") and stream.peek() == "_":
            yield Token(rf"\big{text[1:]}", token.line)
        elif text in words.WITH_IGNORED_ARGUMENT:
            stream.accept("*")
            stream.argument()
        elif text == r"\\":
            _skip_spacing(stream)
            if not one_formula:
                yield token
        elif text == r"\label":
            yield Token(LABEL + spelled(stream.argument()), token.line)
        elif text in words.TEXTS:
            stream.accept("*")
            inside = stream.argument()
            if text == r"\operatorname" and any(x.text in words.DECORATIONS for x in inside):
                stream.push(inside)
            else:
                yield from _words(token, inside, remarks)
        elif text in words.REMARKS:
            stream.accept("*")
            remarks.append(list(_words(token, stream.argument(), remarks)))
            yield from [Token(r"\\", token.line)] * (text != r"\tag")
        elif text == "{" and _STACKS.fullmatch(stream.peek()):
            # Braces around a sign only set its spacing.
            stream.push(stream.until("}"))
        elif text == r"\hyperref":
            stream.optional()
        elif text in (r"\overset", r"\underset", r"\stackrel", r"\stackon"):
            stream.optional()
            annotation, base = stream.argument(), stream.argument()
            annotation, base = (base, annotation) if text == r"\stackon" else (annotation, base)
            if text == r"\underset" and re.search("max|min|sup|inf|lim|sum|E", spelled(base)):
                stream.push(
                    [*base, *(Token(x, token.line) for x in "_{"), *annotation, Token("}", 0)]
                )
                continue
            remarks.append(list(cleaned(annotation, remarks)))
            stream.push(_annotated(token, spelled(annotation), base))
        elif text in (r"\underbrace", r"\overbrace"):
            inside = stream.argument()
            if stream.accept("_") or stream.accept("^"):
                label = stream.argument()
                if spelled(label) in words.TEXTS:
                    label += [Token("{", token.line), *stream.argument(), Token("}", token.line)]
                said = list(cleaned(label, remarks))
                about = said and said[0].text in words.SIGNS
                remarks.append([*cleaned(inside, []), *said] if about else said)
            # As with braces, the reader may or may not see a group.
            stream.push([Token("{", token.line), *inside, Token("}", token.line)])
        elif text == stream.peek() == stream.peek(1) == ".":
            yield Token(r"\dots", [stream.take(), stream.take()][0].line)
        elif text == ":" and stream.accept("="):
            yield Token(r"\coloneqq", token.line)
        elif text == "=" and stream.accept(":"):
            yield Token(r"\eqqcolon", token.line)
        else:
            yield Token(text, token.line)


def _annotated(command: Token, annotation: str, sign: list[Token]) -> list[Token]:
    """Return what a sign stands for that has something written over or under it."""
    if re.search(r"def|\\Delta|\\triangle|^(\.|\\cdot)$", annotation.strip()):
        return [Token(r"\coloneqq", command.line)]
    # Equal in distribution.
    loose = spelled(sign).strip() == "=" and annotation.strip() == "d"
    if spelled(sign).strip() in words.RELATIONS and not loose:
        return sign
    return [Token(r"\annotated", command.line)]


def _skip_spacing(stream: Stream) -> None:
    if stream.peek() == "[":
        opener = stream.take()
        inside = stream.until("]")
        if not re.fullmatch(r"\s*-?[0-9.]+\s*(pt|em|ex|mm|cm)\s*", spelled(inside)):
            stream.push([opener, *inside, Token("]", opener.line)])


def _words(command: Token, inside: list[Token], remarks: list[list[Token]]) -> Iterator[Token]:
    """Yield a text as one token, and any mathematics within it as its own."""
    if re.fullmatch(rf"\s*\(({words.CONDITIONS})\b.*\)\s*", spelled(inside), re.DOTALL):
        kept = [k for k, each in enumerate(inside) if not each.text.isspace()]
        inside = inside[kept[0] + 1 : kept[-1]]
    runs: list[list[Token]] = [[]]
    for token in inside:
        if token.text in ("$", r"\(", r"\)"):
            runs.append([])
        else:
            runs[-1].append(token)
    for position, run in enumerate(runs):
        shown = [x for x in run if not x.text.endswith("style")]
        if (
            shown[2:]
            and shown[0].text in words.TEXTS
            and (shown[1].text, shown[-1].text) == ("{", "}")
        ):
            shown = shown[2:-1] if "{" not in spelled(shown[2:]) else shown
        text = " ".join(re.sub(r"\\[ ,;:]|~", " ", spelled(shown)).split())
        if position % 2:
            yield from cleaned(run, remarks)
        elif (
            name := re.sub(r"[\\! ]", "", text)
        ) in words.FUNCTIONS or f"\\{name}" in words.BINDERS:
            yield Token(f"\\{name}", command.line)
        elif (command.text, text) == (r"\mathsf", "T"):
            yield Token(r"\top", command.line)
        elif text and not re.fullmatch(r"\(?(a\.s\.?|almost surely)\)?[.,]?", text):
            text = text.lower() if re.fullmatch(words.CONDITIONS, text.lower()) else text
            text = re.sub("^and (for )?(?=(all|any|every|each)$)", "for ", text)
            # The bracket of "($x$ is fixed)" opens a remark.
            is_aside = (position, text) == (0, "(") and re.search(
                r"[a-z]{2}[^$]*\)\W*$", spelled(runs[-1])
            )
            yield Token(text if len(text) == 1 and not is_aside else TEXT + text, command.line)


def without_remarks(row: list[Token], remarks: list[list[Token]]) -> list[Token]:
    """Return a row with no remark or equation number. Those are added to ``remarks``."""
    kept, depth, end = [], 0, 0
    for start, token in enumerate(row):
        if start < end:
            continue
        numbered = token.text == r"\quad" and _NUMBER.fullmatch(spelled(row[start + 1 :]))
        # "As n tends to infinity" is part of the claim.
        tends = token.text == r"\text as" and any(x.text == r"\to" for x in row[start:])
        if depth <= 0 and (numbered or _OPENS.match(token.text)) and not tends:
            end = len(row) if numbered else start + _length(row[start:])
            remarks.append(row[start:end])
        else:
            kept.append(Token(r"\text where", token.line) if tends else token)
            depth += words.depth_change(token.text)
    return kept


def without_asides(row: list[Token], remarks: list[list[Token]], is_first: bool) -> list[Token]:
    """Return a row of a paper with no label before its sign, and no words in a later column."""
    texts = [each.text for each in row]
    while texts[:1] == [r"\quad"]:
        row, texts = row[1:], texts[1:]
    depths = [*accumulate(map(words.depth_change, texts))]
    end = depths.index(0) + 1 if texts[:1] == ["("] and 0 in depths else 0
    after = next((x for x in texts[end:] if x != r"\quad"), "")
    label = [x for x, depth in zip(texts[1:end], depths, strict=False) if depth == 1]
    is_label = any(x in words.RELATIONS or x.endswith("ref") or x.count(" ") > 1 for x in label)
    is_label |= bool(re.fullmatch(r"\((\\text )?[A-Z][a-z]{3}[a-zA-Z'-]*\)", spelled(row[:end])))
    if after in words.SIGNS and is_label and not is_first:
        remarks.append(row[1 : end - 1])
        return without_asides(row[end:], remarks, is_first)
    for place, text in enumerate(texts[1:], start=1):
        said = text.removeprefix(TEXT)
        is_column = texts[place - 1] == r"\quad" and not depths[place] and said != text
        is_name = words.SIGNS.intersection(texts[place:]) and not _QUALIFIES.search(said)
        leads_on = re.match(rf"(?i)(({words.CONDITIONS}),?$|(and|or|so|hence|thus|then)\b)", said)
        is_after = words.SIGNS.intersection(texts[: place - 1]) and texts[place - 2] not in "+-="
        is_remark = (" " in said or _EXPLAINS.search(said)) and not (is_name or leads_on)
        if is_column and is_after and is_remark:
            remarks.append(row[place - 1 :])
            return row[: place - 1]
    return row


def qualifier(remark: list[Token]) -> str:
    """Return the words of a remark, if they may confine a line to an event or to some values."""
    prose = " ".join(x.text.removeprefix(TEXT) for x in remark if x.text.startswith(TEXT))
    is_column = spelled(remark[:2]).startswith(rf"\quad{TEXT}") and prose[0] != "("
    is_unknown = is_column and not _EXPLAINS.search(prose)
    return prose[:40] if is_unknown or _QUALIFIES.search(prose) else ""


def _length(tokens: list[Token]) -> int:
    """Return how far a remark goes: to its closing bracket, or else to the next column."""
    bracketed, depth = tokens[0].text.startswith(TEXT + "("), 0
    for count, token in enumerate(tokens, start=1):
        depth += token.text.count("(") - token.text.count(")")
        # A single word, as in "since", leads on to the next column.
        column = token.text == r"\quad" and (count > 2 or tokens[0].text.count(" ") > 1)
        if depth <= 0 and (bracketed or column):
            return count
    return len(tokens)


def assumptions(remark: list[Token]) -> Iterator[list[Token]]:
    """Yield the relations in a remark, and any words in it that may state a condition."""
    runs = [list(run) for _, run in groupby(remark, lambda each: each.text.startswith(TEXT))]
    relations = [run for run in runs if any(each.text in words.SIGNS for each in run)]
    prose = " ".join(x.text.removeprefix(TEXT) for x in remark if x.text.startswith(TEXT))
    if _ASSUMES.search(_MERELY_LEADS.sub("", prose) if relations else prose):
        yield [Token(TEXT + prose, 0)]
    for run in relations:
        kept = [each for each in run if each.text != r"\quad"]
        kept = kept[:-1] if kept[-1].text in (",", ".") else kept
        # The bracket that closes the remark may stand in its formula.
        yield kept[:-1] if sum(words.depth_change(each.text) for each in kept) < 0 else kept
