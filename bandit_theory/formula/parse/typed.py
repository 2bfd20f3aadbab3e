"""Respells what people type, such as ``∑_{t=1}^n``, ``‖x‖_2`` and ``μ̂``, for the grammar."""

import re
import unicodedata

_ACCENTS = {"\u0302": "hat", "\u0304": "bar", "\u0305": "bar", "\u0303": "tilde"}
_BRACED = r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}"
_SCRIPT = rf"(?:{_BRACED}|\([^()]*\)|[^\W_]+|[∞*])"
_BINDERS = {"∑": "Sum", "Σ": "Sum", "∏": "Product", "⋃": "Union", "⋂": "Intersection"}
_BINDER = re.compile(
    rf"(?:[∑∏⋃⋂]|(?<![^\W\d])(?:Σ|sum|prod|(?:arg)?(?:max|min)|sup|inf))(?<!_...)"
    rf"_({_BRACED}|[^\W_](?![^\W_]))(?:\^({_SCRIPT}))?"
    r"(?=\s*[\w(\[{|‖⟨√∑∏⌈⌊])(?!\s*(?:for|given|and|in|integer)\b)"
)
_ENDS_A_TERM = re.compile(r"[-+−,;<>=≤≥≠≲≳]|!=|\s(?:for|and)\s")
_LISTED = re.compile(
    r"(?<!\w)([^\W\d_]+)_\{?(\w)\}?\s*,\s*(?:\1_\{?\d\}?\s*,\s*)?(?:\.\.\.|[…⋯])\s*,\s*"
    r"\1_(?:\{([^{}]+)\}|(\w+))"
)
_RANGED = re.compile(r"([^,]*_\{?(\w)\b[^,]*), *(\2 in [{⦃][^{⦃]*[…⋯].*)")
_REWRITES = (
    (r"\^\*(?!\*)|\^\{\*\}", "_star "),
    (r"_star (?![^\W_])", "_star"),
    (r",?\s+(?:a\.s\.?|almost surely\.?)\s*$|(?<!\.)\.\s*$", ""),
    (r"=\s*(\w+)\s*,(\s*\d+\s*,)?\s*(?:\.\.\.|…)\s*,\s*([\w+-]+)", r"in {\1,\2 …, \3}"),
    (r"^\s*((?:for (?:all|each|every) |∀)[^,:]+)[,:](?=.*[<>=≤≥])(?![^<>=≤≥]*,)(.*)", r"\2 \1"),
    ("∅", "emptyset"),
    (r"\b((?:kl|KL)\s*\([^|‖∥]*)(?:\|\||[‖∥])", r"\1,"),
    (r"\|\|([^|]+)\|\||∥([^∥]+)∥", r"‖\1\2‖"),
    (rf"‖([^‖]+)‖(\^{_SCRIPT}|²)_({_SCRIPT})", r"‖\1‖_\3\2"),
    (r"‖([^‖]+)‖(?:_\*|_star|_\{\*\})", r" norm(\1, dual)"),
    (rf"‖([^‖]+)‖_({_SCRIPT})", r" norm(\1, \2)"),
    (r"‖([^‖]+)‖", r" norm(\1)"),
    (r"⟨([^⟨⟩]+)⟩", r" inner(\1)"),
    (r"\blog(?:\^\+|\^\{\+\}|_\+|⁺)", "logplus "),
    (r"(?<=[)\]⦄])\s*[_^](?:\+(?![\w(])|\{\s*\+\s*\})|(?<=\w)\^\+(?![\w(])", "⁺"),
    (r"\^⊤|\^\{⊤\}", "ᵀ"),
    (r"\b([NZR])(?:_\+|⁺|₊)", r"\1_plus"),
)
_LETTERS = str.maketrans({"∆": "Δ", "𝟙": "1", "𝟏": "1", "𝔼": "E", "ℙ": "P"})
_NAMED = re.compile("⟦[^⟦⟧]*⟧")


def respelled(text: str) -> str:
    """Return a text in the spellings that the grammar knows.

    >>> respelled("∑_{t=1}^n 1/t <= ‖x‖_1 + μ̂.")
    'Sum(1/t, t=1..(n)) <=  norm(x, 1) +  muhat'
    """
    unread = iter(_NAMED.findall(text))
    text = _NAMED.sub("⟦⟧", text).translate(_LETTERS)
    text = re.sub("[^\0-\x7f]", _decomposed, text)
    text = re.sub(rf"(\w)([{''.join(_ACCENTS)}])", _accented, text)
    for pattern, replacement in _REWRITES:
        text = re.sub(pattern, replacement, text)
    if (ranged := _RANGED.match(text)) and ranged[1].count("(") == ranged[1].count(")"):
        text = f"{ranged[1]} for {ranged[3]}"
    if re.search(r"\b(E|P|Var|Cov)[(\[]", text):
        text = re.sub(r"\b[a-zX-Z][X-Z]{1,2}\b", lambda run: " ".join(run.group()), text)
    for found in reversed(list(_BINDER.finditer(text))):
        text = _with_binder(text, found)
    if listed := _LISTED.search(text):
        text = _with_list(text, listed)
    return re.sub("⟦⟧", lambda _: next(unread), text)


def greek(letter: str) -> str:
    """Return the name of a Greek letter."""
    word = unicodedata.name(letter, letter).split()[-1].replace("LAMDA", "LAMBDA")
    return word.title() if letter.isupper() else word.lower()


def _decomposed(found: re.Match[str]) -> str:
    parts = unicodedata.normalize("NFD", found.group())
    return parts if parts[-1] in _ACCENTS else found.group()


def _accented(found: re.Match[str]) -> str:
    letter = unicodedata.normalize("NFKC", found[1])
    return f" {letter if letter.isascii() else greek(letter)}{_ACCENTS[found[2]]}"


def _with_binder(text: str, found: re.Match[str]) -> str:
    """Write ``sum_{t=1}^n f`` as a call, unless a later term uses its index."""
    name = found.group().partition("_")[0]
    below = found[1].removeprefix("{").removesuffix("}")
    rest, depth, end = text[found.end() :].lstrip(), 0, 0
    while end < len(rest):
        depth += (rest[end] in "([{⌈⌊") - (rest[end] in ")]}⌉⌋")
        inside = depth > 0 or rest.count("|", 0, end) % 2 or rest[end - 1 : end] in ("^", "*")
        if depth < 0 or (not inside and _ENDS_A_TERM.match(rest, end)):
            break
        end += 1
    index = "".join(re.findall(r"[^\W\d_]+", below)[:1])
    later = re.split(r"[<>=≤≥≠,]|\b(?:Sum|Product|max|min|sup|inf)\(", rest[end:])[0]
    if depth == 0 and re.search(rf"(?<![^\W\d_]){index}(?![^\W\d_]|_star)", later):
        return text
    if found[2]:
        below = re.sub("$|(?=[,:])", lambda _: f"..({found[2]})", below, count=1)
    call = f"{_BINDERS.get(name, name)}({rest[:end].strip()}, {below}) "
    return text[: found.start()] + call + rest[end:]


def _with_list(text: str, found: re.Match[str]) -> str:
    """Write ``x_1, ..., x_n`` with an index, in a maximum or at the start of a hypothesis."""
    index = next((each for each in "ijkml" if not re.search(rf"(?<![a-z]){each}\b", text)), "")
    member, span = f"{found[1]}_{index}", f"{index} = {found[2]}..{found[3] or found[4]}"
    before, after = text[: found.start()], text[found.end() :]
    if index and re.search(r"(max|min)\s*[(\[{⦃]\s*$", before) and re.match(r"\s*[)\]}⦄]", after):
        return f"{before}{member}, {span}{after}"
    return f"{member}{after} for {span}" if index and not before.strip() else text
