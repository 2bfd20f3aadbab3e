"""Describes what a program can rely on in the copy of bandit-theory that Python finds.

``surface.json`` is this description of release 0.1.0 (commit cac86b6), and is never made again
from later code. With a checkout of that commit on ``PYTHONPATH``, this script prints it.
"""

import contextlib
import dataclasses
import enum
import inspect
import io
import json
from importlib import import_module
from pathlib import Path

import sympy
import typer

import bandit_theory
from bandit_theory import cli, vocabulary

FILES = Path(__file__).parent / "files"
MODULES = ["", ".vocabulary", ".testing", ".workbench", ".papers.gradband", ".papers.committing"]
PROBLEM = ["--means=0.6,0.4", "--horizon=5", "--json"]
COMMANDS = {
    "check": ["check", "--file", str(FILES / "steps.jsonl"), "--json", "--jobs=1"],
    "regret": ["regret", "ucb1", *PROBLEM],
    "regret --profile": ["regret", "etc(h=1)", *PROBLEM, "--runs=100", "--profile", "--jobs=1"],
    "tune": ["tune", "softelim", *PROBLEM, "--iterations=2", "--batch=10", "--runs=100"],
}
SPELLINGS = (
    "bayes_optimal etc(h=2) exp3(w=0.5) gittins sc_ucb sec1 sec1(fallback=best) sec2 softelim(w=2) "
    "thompson ucb1 ucb_poly(delta=0.5) ucbv unif unif_eba index(mean+c/pulls,c=2) softmax(mean)"
)


def is_ours(thing):
    return str(getattr(thing, "__module__", "")).startswith("bandit_theory")


def parameters(function):
    """Return words such as ``:name=default``, whose first character is the parameter's kind.

    That is ``/`` for positional only, a space for either, ``:`` for keyword only, and ``*`` and
    ``%`` for the remaining positional and keyword arguments.
    """
    words = []
    for each in inspect.signature(function).parameters.values():
        default = each.default.value if isinstance(each.default, enum.Enum) else each.default
        default = "<function>" if inspect.isfunction(default) else repr(default)
        word = "/ *:%"[each.kind] + each.name
        words.append(word if each.default is each.empty else f"{word}={default}")
    return words


def members(name, kind):
    """Yield the fields, properties, enum members and methods that the package gives a class."""
    inherited = {each for base in kind.__mro__ if not is_ours(base) for each in dir(base)}
    fields = dataclasses.fields(kind) if dataclasses.is_dataclass(kind) else ()
    for each in sorted({*dir(kind), *(field.name for field in fields)} - inherited):
        value = getattr(kind, each, None)
        if isinstance(value, enum.Enum) and issubclass(kind, enum.Enum):
            yield f"{name}.{each} = {value.value}", None
        elif not each.startswith("_") and each != "nargs":
            is_method = inspect.isfunction(value) or inspect.ismethod(value)
            yield f"{name}.{each}", parameters(value) if is_method else None


def entries(name, thing):
    if isinstance(thing, type):
        # sympy and enum make the constructors of their own subclasses.
        made = issubclass(thing, sympy.Basic | enum.Enum | Exception) and not is_ours(thing.__new__)
        yield name, None if made else parameters(thing)
        yield from members(name, thing)
    else:
        yield name, parameters(thing) if inspect.isroutine(thing) else None


def names():
    """Return each public name, with its parameters if it can be called."""
    found = {}
    for path in MODULES:
        module = import_module(f"bandit_theory{path}")
        for name in module.__all__:
            found.update(entries(f"{path}.{name}".lstrip("."), getattr(module, name)))
    for path, module in (("state", vocabulary.state), ("policies", vocabulary.policies)):
        for name, thing in vars(module).items():
            defined = getattr(thing, "__module__", None) == module.__name__
            word = isinstance(thing, sympy.Symbol) if path == "state" else is_ours(type(thing))
            if not name.startswith("_") and (defined or word):
                found.update(entries(f"vocabulary.{path}.{name}", thing))
    for text in SPELLINGS.split():
        found[f"vocabulary.policy({text})"] = vocabulary.policy(text) and None
    return found


def results(run):
    """Return the members of the objects that public functions return and no module exports."""
    result = run["my/known"]
    estimate = bandit_theory.regret("ucb1", means=[1, 0], horizon=3, runs=10, profile=True, jobs=1)
    returned = {
        "verify()[id]": result,
        "verify()[id].statement": result.statement,
        "verify()[id].statement.witness": result.statement.witness,
        "verify()[id].statement.proof[0]": run["my/true"].statement.proof[0],
        "regret().profile": estimate.profile,
        "regret().profile.pulls[0]": estimate.profile.pulls[0],
        "load_checkpoint()": bandit_theory.load_checkpoint(FILES / "checkpoint.npz"),
    }
    return {key: value for name, x in returned.items() for key, value in members(name, type(x))}


def flags():
    """Return each command's arguments and flags, as if they were a function's parameters."""
    group = typer.main.get_command(cli.app())
    found = {}
    for name, command in {"bandit-theory": group, **group.commands}.items():
        found[name] = []
        for each in command.params:
            several = "..." * (each.multiple or each.nargs < 0)
            default = "" if each.required else f"={each.default!r}"
            if each.param_type_name == "argument":
                found[name].append(f"/argument{several}{default}")
                continue
            value = "" if each.is_flag else " VALUE"
            spellings = (*each.opts, *each.secondary_opts)
            found[name] += [f":{flag}{value}{several}{default}" for flag in spellings]
    return found


def ids():
    """Return the ids of the bundled claims, each with those of its steps."""
    papers = (import_module(f"bandit_theory{path}").paper for path in MODULES[-2:])
    claims = (claim for paper in papers for claim in paper.all_claims())
    return {claim.id: [step.id for step in claim.proof] for claim in claims}


def fields(value, path=""):
    """Yield the path to each value of a JSON document, and again with its type unless null."""
    yield path
    if isinstance(value, dict):
        for key, each in value.items():
            yield from fields(each, f"{path}.{key}")
    elif isinstance(value, list):
        for each in value:
            yield from fields(each, f"{path}[]")
    elif value is not None:
        yield f"{path}: " + {str: "text", bool: "boolean"}.get(type(value), "number")


def leaves(paths):
    """Return the paths that no longer one implies."""
    paths = set(paths)
    longer = (".", "[", ":")
    return sorted(x for x in paths if not any(y.startswith(x + c) for y in paths for c in longer))


class Failing(io.StringIO):
    def __init__(self, error):
        super().__init__()
        self.error = error

    def write(self, text):
        raise self.error


def execute(arguments, output):
    with contextlib.redirect_stdout(output), contextlib.redirect_stderr(io.StringIO()):
        return cli.run(arguments)


def describe():
    run = bandit_theory.verify(FILES / "claims.py", effort="quick", jobs=1)
    printed, statuses = {"verify": json.dumps(run.to_json())}, {}
    for name, arguments in COMMANDS.items():
        statuses[name] = execute(arguments, output := io.StringIO())
        printed[name] = output.getvalue()
    for step in map(json.loads, printed["check"].splitlines()):
        statuses[f"check, step {step['id']}"] = step["verdict"]
    for each in run.claims:
        statuses[f"verify {each.claim.id}"] = bandit_theory.Verification((each,)).exit_status
    for verdict in ("proved", "refuted", "ill-posed", "invalid", "undecided", "skipped", "error"):
        statuses[f"check, {verdict}"] = bandit_theory.Checked(verdict, "").exit_status
    for line in ("list gradband", "show gradband/theorem-1b", "show no", "verify no", "new --no"):
        statuses[line] = execute(line.split(), io.StringIO())
    hurried = ["verify", f"{FILES / 'claims.py'}::my/false", "--timeout=1e-6", "--jobs=1"]
    statuses["verify, undecided"] = execute(hurried, io.StringIO())
    for error in (RuntimeError, KeyboardInterrupt):
        statuses[error.__name__] = execute(["--version"], Failing(error))
    return {
        "names": names() | results(run),
        "flags": flags(),
        "ids": ids(),
        "statuses": statuses,
        "json": {
            name: sorted({x for line in text.splitlines() for x in fields(json.loads(line))})
            for name, text in printed.items()
        },
    }


if __name__ == "__main__":
    surface = describe()
    surface["json"] = {name: leaves(paths) for name, paths in surface["json"].items()}
    parts = (
        ",\n".join(f"  {json.dumps(key)}: {json.dumps(value)}" for key, value in part.items())
        for part in surface.values()
    )
    body = ",\n".join(
        f' "{name}": {{\n{part}\n }}' for name, part in zip(surface, parts, strict=True)
    )
    print(f"{{\n{body}\n}}")
