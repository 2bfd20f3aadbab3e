"""Runs the examples in the README and the manual, each page from the top in an empty folder.

- ``python`` is executed, and ``pycon`` is a doctest. A page has one namespace.
- ``sh`` runs each line. ``console`` runs each ``$ command``, and compares what it prints with the
  lines below, where ``...`` matches anything. A status other than 0 is written ``# exits N``.
- A fence with ``title="name"`` is written to that file.
- ``<!-- not run: reason -->`` above a block skips it, though its options are still checked.
"""

import doctest
import os
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest
import typer
from markdown_it import MarkdownIt

from bandit_theory import cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
FLAGS = doctest.ELLIPSIS | doctest.NORMALIZE_WHITESPACE
every_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(language, text):
    """Yield the words of each command, its exit status, and its output if that is shown."""
    text = text.replace("\\\n", " ")
    if language == "sh":
        entries = [(line, None) for line in text.splitlines()]
    else:
        entries = [each.partition("\n")[::2] for each in re.split(r"(?m)^\$ ", text)[1:]]
    for line, shown in entries:
        status = re.search(r"# exits (\d+)", line)
        if words := shlex.split(line, comments=True):
            yield words, int(status[1]) if status else 0, shown


def execute(words, capfd):
    capfd.readouterr()
    match words:
        case ["bandit-theory", *arguments]:
            status = cli.run(arguments)
        case ["python", *arguments]:
            status = subprocess.call([sys.executable, *arguments])
        case ["pytest", *_]:
            status = subprocess.call([sys.executable, "-m", *words])
        case ["cd", folder]:
            status = os.chdir(folder) or 0
        case _:
            pytest.fail(f"{words[0]} cannot run here; put <!-- not run: reason --> above its block")
    return status, capfd.readouterr()


def check_spelling(words):
    if Path(words[0]).name == "bandit-theory" and not words[1].startswith("-"):
        command = typer.main.get_command(cli.app()).commands[words[1]]
        known = {name for each in command.params for name in (*each.opts, *each.secondary_opts)}
        assert {word.partition("=")[0] for word in words if word.startswith("--")} <= {
            *known,
            "--help",
        }


@every_page
def test_the_examples_do_what_the_page_says(page, tmp_path, monkeypatch, capfd):
    monkeypatch.chdir(tmp_path)
    monkeypatch.syspath_prepend(tmp_path)
    for folder in ("examples", "simulations", "benchmarks"):
        if f"{folder}/" in page.read_text("utf-8"):
            (tmp_path / folder).symlink_to(ROOT / folder, target_is_directory=True)
    names, skipped = {"__name__": "__main__"}, False
    for token in MarkdownIt().parse(page.read_text("utf-8")):
        if token.type == "fence":
            run_block(token, f"{page.name}:{token.map[0] + 1}", skipped, names, capfd)
        skipped = token.content.startswith("<!-- not run: ")


def run_block(token, place, skipped, names, capfd):
    language, text = token.info.partition(" ")[0], token.content
    if title := re.search(r'title="(.+)"', token.info):
        Path(title[1]).parent.mkdir(parents=True, exist_ok=True)
        Path(title[1]).write_text(text, "utf-8")
    elif language == "python":
        code = compile(text, place, "exec")
        if not skipped:
            exec(code, names)
    elif language == "pycon" and not skipped:
        test, complaints = doctest.DocTestParser().get_doctest(text, names, place, place, 0), []
        doctest.DocTestRunner(verbose=False, optionflags=FLAGS).run(
            test, out=complaints.append, clear_globs=False
        )
        assert not complaints, "".join(complaints)
        names.update(test.globs)
    elif language in ("sh", "console"):
        for words, expected, shown in commands(language, text):
            check_spelling(words)
            if not skipped:
                status, printed = execute(words, capfd)
                said = f"{place}: {shlex.join(words)}\n{printed.out}{printed.err}"
                assert status == expected, said
                outputs = (printed.out, printed.out + printed.err)
                matches = (doctest.OutputChecker().check_output(shown, o, FLAGS) for o in outputs)
                assert not shown or any(matches), said


@every_page
def test_links_lead_to_files_that_exist(page):
    prose = re.sub(r"(?s)```.*?```|`.*?`", "", page.read_text("utf-8"))
    links = re.findall(r"\]\((?!https?:|#)([^)#]+)", prose)
    assert [link for link in links if not (page.parent / link).exists()] == []
