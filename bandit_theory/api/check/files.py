"""Reads steps from JSON lines, plain text or LaTeX. None of them is ever run as code."""

import codecs
import json
import re
import sys
from collections.abc import Iterator
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from bandit_theory.api.check.directives import respelled, text_steps
from bandit_theory.api.check.results import WrittenStep
from bandit_theory.runtime.errors import InputError

LARGEST_FILE = 50_000_000
_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_FIELDS = ("claim", "given", "integers", "hints")
_SYNONYMS = {
    "given": r"(.*_)?(given|assum|hyp|(pre)?cond|constraint|premise|suppos|requir|provided)[a-z]*"
    r"|where|when|if|for(_?all)?|let|domains?|ranges?|bounds|such_?that|subject_?to|def(inition)?s",
    "integers": r"(is_)?(int|integer|nat|natural)s?(_?var[a-z]*)?",
}
_EATEN_BACKSLASH = re.compile(r"[\b\f]|\n(eq?|u)\b|\t(au|heta|imes|ext|frac)|\r(ho|ight)")


def read_steps(path: str | Path) -> list[WrittenStep]:
    """Return the steps of a file, or of standard input for ``-``."""
    try:
        with (
            open(sys.stdin.fileno(), "rb", closefd=False)
            if path == "-"
            else open(path, "rb") as file
        ):
            data = file.read(LARGEST_FILE + 1)
    except OSError as error:
        raise InputError(f"cannot read {path}: {error.strerror}; give the path of a file") from None
    if len(data) > LARGEST_FILE:
        raise InputError(f"{path} has over {LARGEST_FILE:,} bytes; split it")
    text, suffix = _decoded(data, str(path)), Path(path).suffix.lower()
    if suffix == ".py":
        raise InputError(f"{path} is Python; 'verify {path}' runs a file of claims")
    if suffix in (".jsonl", ".ndjson", ".json") or re.match(r'\s*\[?\s*\{\s*"', text):
        steps = list(_json_steps(text, str(path)))
    elif suffix in (".tex", ".ltx", ".md") or _looks_like_latex(text):
        from bandit_theory.api.check.latex import latex_steps

        steps = latex_steps(text, str(path))
    else:
        steps = text_steps(text, str(path))
    if not steps:
        raise InputError(f"{path} has no steps; write one a line, or LaTeX's displayed equations")
    return steps


def _looks_like_latex(text: str) -> bool:
    # LaTeX's reader would take a line "given x > 0" for prose.
    directive = re.search(r"(?im)^\s*(given|assume):? [^$\\\n]*[<>=≤≥]", text)
    return bool(re.search(r"\\begin\{|\\\[|\$\$", text) and not directive)


def _decoded(data: bytes, name: str) -> str:
    """Return the text of a file in UTF-8, UTF-16, UTF-32 or Windows-1252, with plain line ends."""
    encodings = [encoding for mark, encoding in _MARKS if data.startswith(mark)][:1]
    if not encodings and b"\0" in data[:200]:
        encodings = ["utf-16-be" if data[:200:2].count(0) > data[1:200:2].count(0) else "utf-16-le"]
    for encoding in encodings or ["utf-8", "cp1252"]:
        try:
            text = data.decode(encoding)
        except UnicodeDecodeError:
            continue
        if "\0" not in text:
            return re.sub("\r{1,2}\n|\r", "\n", text).replace("\ufeff", "").rstrip("\x1a")
    raise InputError(f"{name} is not text in a known encoding; save it as UTF-8")


def _json_steps(text: str, name: str) -> Iterator[WrittenStep]:
    lines = [(k, each.strip()) for k, each in enumerate(text.split("\n"), start=1) if each.strip()]
    if lines and (lines[0][1].startswith("[") or lines[0][1] == "{"):
        whole = _loaded(text)
        if not isinstance(whole, json.JSONDecodeError):
            for number, each in enumerate(whole if isinstance(whole, list) else [whole], start=1):
                yield _json_step(each, f"{name}[{number}]")
            return
    for number, line in lines:
        if not line.startswith(("#", "//", "```")):
            yield _json_step(_loaded(line), f"{name}:{number}")


def _loaded(text: str) -> Any:
    try:
        return json.loads(text.replace("\u00a0", " "), strict=False, object_pairs_hook=_fields)
    except json.JSONDecodeError as error:
        return error
    except (RecursionError, ValueError):
        return json.JSONDecodeError("Too deep or too long", "", 0)


def _fields(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """Return an object with its keys in one spelling. One of ours that is repeated is marked."""
    fields: dict[str, Any] = {}
    for written, value in pairs:
        key = re.sub(r"[\s-]+", "_", written.strip().lower())
        fields[key] = ... if key in fields and key in _FIELDS else value
    return fields


def _json_step(record: Any, place: str) -> WrittenStep:
    def invalid(fault: str, name: Any = place) -> WrittenStep:
        return WrittenStep("", id=name, place=place, fault=fault)

    if isinstance(record, json.JSONDecodeError):
        return invalid(f"not JSON at column {record.colno}: {record.msg}")
    if not isinstance(record, dict):
        return invalid('not a JSON object, such as {"claim": "x <= x"}')
    name = record.get("id") if isinstance(record.get("id"), str | int) else place
    for key in (each for each in _FIELDS if record.get(each) is ...):
        return invalid(f"the field {key!r} is there twice; keep one", name)
    if not isinstance(record.get("claim"), str) or not record["claim"].strip():
        return invalid("the field 'claim' is missing, or holds no text", name)
    others = [key for key in record if key not in ("id", *_FIELDS)]
    for key in others:
        meant = [ours for ours, pattern in _SYNONYMS.items() if re.fullmatch(pattern, key)]
        for ours in meant or get_close_matches(key, _FIELDS, 1, 0.8):
            return invalid(f"unknown field {key[:40]!r}; did you mean {ours!r}?", name)
    lists = []
    for key in _FIELDS[1:]:
        value = record.get(key) or []
        listed = [value] if isinstance(value, str) else value
        if not isinstance(listed, list) or not all(isinstance(each, str) for each in listed):
            return invalid(f"the field {key!r} must be a list of strings", name)
        lists.append(tuple(each for each in listed if each.strip()))
    if any(map(_EATEN_BACKSLASH.search, (record["claim"], *lists[0]))):
        return invalid("JSON took a backslash of LaTeX for an escape; double each one", name)
    notes = (f"these fields are not read: {', '.join(others)[:200]}",) * bool(others)
    given, integers, hints = lists
    return respelled(WrittenStep(record["claim"], given, integers, hints, name, place, notes=notes))
