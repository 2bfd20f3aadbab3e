"""The commands and their options. Each imports what is heavy only when it runs."""

import json
import re
import shlex
import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any, Literal, NoReturn

import typer
from typer import Argument, Option

from bandit_theory.cli.progress import progress_bar
from bandit_theory.runtime.errors import InputError

if TYPE_CHECKING:
    from bandit_theory.report.results import Verification


def _complete_target(incomplete: str) -> list[str]:
    """Return the bundled papers, ids and steps that begin with what has been typed."""
    from bandit_theory import catalog

    paper = incomplete.partition("/")[0]
    if paper not in catalog.bundled_names():
        return [name for name in catalog.bundled_names() if name.startswith(incomplete)]
    claims = [entry.claim for entry in catalog.select([paper])]
    names = [claim.id for claim in claims]
    if ":" in incomplete:
        names = [f"{claim.id}:{step.id}" for claim in claims for step in claim.proof]
    return [name for name in names if name.startswith(incomplete)]


def _passed_on(context: typer.Context, *own: str, **changed: Any) -> dict[str, Any]:
    """Return the options that a command's function takes by the same name, with some changed."""
    kept = context.params.keys() - {"as_json", "plot", *own}
    return {name: context.params[name] for name in kept} | changed


def _require_figure(path: Path | None) -> None:
    """Refuse a ``--plot`` that cannot be written, before the work and not after it."""
    if path is not None:
        from bandit_theory.report.figures import figure_format
        from bandit_theory.runtime.files import require_writable

        figure_format(path)
        require_writable(path)


Targets = Annotated[
    list[str] | None,
    Argument(
        metavar="[ID | ID:STEP | PAPER | PATH | PATH::ID]...",
        help="The claims. By default, those of the bundled papers. A Python file runs as code.",
        autocompletion=_complete_target,
        show_default=False,
    ),
]
Target = Annotated[
    str,
    Argument(metavar="ID", help="A claim, ID:STEP, or PATH::ID.", autocompletion=_complete_target),
]
Effort = Annotated[
    Literal["quick", "standard", "deep"], Option(help="How much work each check may do.")
]
Seed = Annotated[int, Option(help="The same seed gives the same result.")]
Jobs = Annotated[int | None, Option(help="Worker processes. By default, one per core.")]
Scheduler = Annotated[
    str | None, Option(metavar="ADDRESS", help="Work on the Dask cluster of this scheduler.")
]
Timeout = Annotated[
    float | None, Option(help="Seconds for each statement or step, before it is undecided.")
]
StoredWitnesses = Annotated[
    bool, Option(help="Try each erratum's stored witness, or leave it to the search.")
]
Means = Annotated[str | None, Option(help="The arms' means, such as 0.6,0.4.")]
Shuffle = Annotated[bool, Option("--shuffle", help="Put the arms in random order.")]
Prior = Annotated[str | None, Option(help="uniform or 'beta(a,b)', with --arms.")]
Arms = Annotated[int | None, Option(help="The number of arms under a prior.")]
Rewards = Annotated[str, Option(help="bernoulli, gaussian or 'beta(v=4)'.")]
Horizon = Annotated[str, Option(metavar="N", help="The number of pulls, such as 200 or 1e9.")]
Json = Annotated[bool, Option("--json", help="Print JSON.")]


def list_claims(targets: Targets = None, as_json: Json = False) -> None:
    """List claims by id, without checking them."""
    from bandit_theory.api import browse
    from bandit_theory.report.document import Table
    from bandit_theory.report.results import FORMAT
    from bandit_theory.report.text import to_text

    claims = browse.list_claims(*targets or ())
    if as_json:
        entries = [
            {"id": each.id, "title": each.title, "steps": [step.id for step in each.proof]}
            for each in claims
        ]
        print(json.dumps({"format": FORMAT, "claims": entries}, indent=2))
        return
    rows = [
        [[each.id], [str(len(each.proof) or "")], [str(len(each.errata) or "")], [each.title]]
        for each in claims
    ]
    print(to_text([Table(["Id", "Steps", "Errata", "Title"], rows)]))


def show(target: Target) -> None:
    """Show a claim's statement, steps and errata, without checking it."""
    from bandit_theory.api import browse

    print(browse.show(target))


def verify(
    context: typer.Context,
    targets: Targets = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    stored_witnesses: StoredWitnesses = True,
    require: Annotated[
        Literal["proved"] | None,
        Option(help="Fail unless each statement, or its repair, is proved with no open premise."),
    ] = None,
    plot: Annotated[
        Path | None,
        Option(help="Draw the first refuted bound, or else the first: .png, .svg or .pdf."),
    ] = None,
    verbose: Annotated[
        bool, Option("--verbose", "-v", help="Print all the evidence, and each derivation.")
    ] = False,
    as_json: Json = False,
) -> None:
    """Check claims, and each step of their proofs.

    The exit status is 1 for a fault that no erratum records, an erratum that does not reproduce,
    or a required proof that is missing; 2 for bad input; 3 if something is undecided; and 4 if a
    checker crashed.
    """
    with progress_bar("Checking") as progress:
        from bandit_theory.api.verify import verify
        from bandit_theory.report.summary import describe_run
        from bandit_theory.report.tightness import plot_run

        _require_figure(plot)
        options = _passed_on(context, "targets", "verbose", curves=plot is not None)
        run = verify(*targets or (), progress=progress, **options)
    print(json.dumps(run.to_json(), indent=2) if as_json else describe_run(run, verbose=verbose))
    if plot and not run.crashes:
        print(f"Wrote {plot}. {plot_run(run, plot)}", file=sys.stderr)
    _finish(run)


def _finish(run: "Verification") -> NoReturn:
    """Print each crash to standard error, and exit with the run's status."""
    shown = set()
    for crash in run.crashes:
        if crash.traceback not in shown:
            shown.add(crash.traceback)
            print(crash.traceback, end="", file=sys.stderr)
        print(f"error: {crash.where}: {crash.message}", file=sys.stderr)
    raise typer.Exit(run.exit_status)


def report(
    context: typer.Context,
    targets: Targets = None,
    out: Annotated[
        list[Path] | None,
        Option(
            help="The file to write, .md or .html. It may be given twice.", show_default="REPORT.md"
        ),
    ] = None,
    effort: Effort = "standard",
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    timeout: Timeout = None,
    stored_witnesses: StoredWitnesses = True,
    snapshot: Annotated[
        Path | None, Option(help="Also write the verdicts here, for pytest to compare with.")
    ] = None,
) -> None:
    """Check claims, and write a referee's report. The exit status is that of verify."""
    out = out or [Path("REPORT.md")]
    with progress_bar("Checking") as progress:
        from bandit_theory.api.report import write_report
        from bandit_theory.report.snapshot import write_snapshot
        from bandit_theory.report.summary import headline
        from bandit_theory.report.text import to_text
        from bandit_theory.runtime.files import require_writable

        if snapshot:
            require_writable(snapshot)
        options = _passed_on(context, "targets", "snapshot", out=out)
        run = write_report(*targets or (), progress=progress, **options)
    if snapshot:
        write_snapshot(run, snapshot)
    print(f"{to_text([headline(run)])}\nWrote {' and '.join(map(str, out))}.")
    _finish(run)


def check(
    context: typer.Context,
    claim: Annotated[
        str | None, Argument(help="Such as 'log(1+x) <= x', or a chain.", show_default=False)
    ] = None,
    given: Annotated[list[str] | None, Option(help="A hypothesis, such as '0 < x < 1'.")] = None,
    integer: Annotated[list[str] | None, Option(help="A variable that is an integer.")] = None,
    hint: Annotated[
        list[str] | None, Option(help="'split x < 1', 'let u = exp(x)', 'have …' or 'use LEMMA'.")
    ] = None,
    file: Annotated[
        str | None,
        Option(metavar="STEPS", help="Plain text, .jsonl or .tex; - for standard input."),
    ] = None,
    watch: Annotated[bool, Option("--watch", help="Check the file again at each save.")] = False,
    proof: Annotated[
        Literal["text", "latex", "none"] | None,
        Option(help="How to show a proof. By default as text, and for a file not at all."),
    ] = None,
    repair: Annotated[
        bool | None,
        Option(help="Look for a true claim near a refuted one. By default, for one claim in text."),
    ] = None,
    timeout: Annotated[float, Option(metavar="S", help="Seconds for each claim.")] = 60,
    effort: Effort = "standard",
    seed: Seed = 0,
    jobs: Jobs = None,
    as_json: Json = False,
) -> None:
    """Prove or refute an inequality, or each step of a file."""
    from bandit_theory.api.check import one_step
    from bandit_theory.api.check.running import Options
    from bandit_theory.cli.check import Checker
    from bandit_theory.runtime.workers import Pool

    if claim == "-h":
        print(context.get_help())
        return
    if claim is not None and claim.startswith("--") and not set(claim[2:]) & set("<>≤≥≠ "):
        raise InputError(f"no such option: {claim}; see 'check --help'")
    if (claim is None) == (file is None):
        raise InputError("give either a claim, such as 'log(1+x) <= x', or --file STEPS")
    if watch and file in (None, "-"):
        raise InputError("--watch needs a file to watch; add --file STEPS")
    options = Options(effort, seed, timeout)
    shared = one_step(claim or "", given, tuple(integer or ()), tuple(hint or ()))
    proof = proof or ("none" if file else "text")
    repair = file is None and not as_json if repair is None else repair
    with Pool(jobs) as pool:
        checker = Checker(pool, options, as_json, proof, repair)
        status = checker.one(shared) if file is None else checker.many(file, shared, watch)
    raise typer.Exit(status)


def regret(
    context: typer.Context,
    policy: Annotated[str, Argument(help="Such as ucb1, 'softelim(w=1)' or 'index(FORMULA)'.")],
    horizon: Horizon,
    means: Means = None,
    shuffle: Shuffle = False,
    prior: Prior = None,
    arms: Arms = None,
    rewards: Rewards = "bernoulli",
    support: Annotated[str | None, Option(help="Finite rewards, such as 0,0.5,1.")] = None,
    probabilities: Annotated[
        list[str] | None, Option(help="The chances of these rewards. Repeat it for each arm.")
    ] = None,
    recommend: Annotated[str | None, Option(help="edp, eba or mpa: the simple regret.")] = None,
    gamma: Annotated[str | None, Option(metavar="G", help="A committing policy's Reg.")] = None,
    commit_after: Annotated[
        str | None, Option(metavar="N", help="Commit to the recommended arm after N pulls.")
    ] = None,
    event: Annotated[
        list[str] | None, Option(help="The probability of, say, 'pulls(2) > 20'. Repeat for 'and'.")
    ] = None,
    at: Annotated[str | None, Option(metavar="T", help="The round of the event.")] = None,
    gradient: Annotated[
        str | None, Option(metavar="NAME", help="The reward's derivative in this parameter.")
    ] = None,
    against: Annotated[
        str | None, Option(metavar="POLICY", help="Subtract its value, on common random numbers.")
    ] = None,
    profile: Annotated[
        bool, Option("--profile", help="Add the pulls, the stopping time and, in JSON, the curve.")
    ] = False,
    plot: Annotated[Path | None, Option(help="Draw the regret curve: PNG, SVG or PDF.")] = None,
    exact: Annotated[bool, Option("--exact", help="Evaluate exactly, or refuse.")] = False,
    runs: Annotated[str | None, Option(metavar="R", help="Simulate this many runs.")] = None,
    tolerance: Annotated[
        float | None, Option(help="Simulate until the 95% interval is at most this wide.")
    ] = None,
    seed: Seed = 0,
    jobs: Jobs = None,
    scheduler: Scheduler = None,
    as_json: Json = False,
) -> None:
    """Compute a policy's expected regret, exactly where that fits."""
    from bandit_theory.api.regret import regret

    _require_figure(plot)
    options = _passed_on(context, probabilities=probabilities or (), event=event or ())
    options["profile"] = profile or plot is not None
    with progress_bar("simulating") as update:
        result = regret(progress=update, **options)
    print(json.dumps(result.to_json()) if as_json else result)
    if plot:
        result.plot(plot)


def tune(
    context: typer.Context,
    policy: Annotated[
        str, Argument(help="softelim, exp3, 'etc(h=1)', 'softmax(FORMULA, name=start, …)' or rnn.")
    ],
    horizon: Horizon,
    means: Means = None,
    shuffle: Shuffle = False,
    prior: Prior = None,
    arms: Arms = None,
    rewards: Rewards = "bernoulli",
    iterations: Annotated[
        str | None, Option(metavar="L", help="Gradient steps: 100, or 500 for rnn.")
    ] = None,
    batch: Annotated[
        str | None, Option(metavar="M", help="Runs for each step: 1000, or 500 for rnn.")
    ] = None,
    baseline: Annotated[str, Option(help="none, opt or self.")] = "self",
    step: Annotated[
        float | None, Option(help="The step size: from the first gradients, or 0.001 for rnn.")
    ] = None,
    score: Annotated[
        str | None, Option(help="full (default), or printed: Exp3's totals held fixed, a bias.")
    ] = None,
    only: Annotated[
        list[str] | None, Option(metavar="NAME", help="Tune this parameter alone. Repeatable.")
    ] = None,
    within: Annotated[
        list[str] | None,
        Option(metavar="NAME=LOW:HIGH", help="Confine a parameter. An end may be left out."),
    ] = None,
    curriculum: Annotated[
        str | None,
        Option(metavar="N:L,…", help="rnn: earlier horizons and their steps (20:1000), or none."),
    ] = None,
    optimizer: Annotated[str | None, Option(help="rnn: adam (default) or yogi.")] = None,
    width: Annotated[int | None, Option(help="rnn: the size of the LSTM (50).")] = None,
    checkpoint: Annotated[
        Path | None, Option(help="rnn: save to this .npz file, and go on from it if it exists.")
    ] = None,
    runs: Annotated[str | None, Option(metavar="R", help="Fresh runs to test the result.")] = None,
    plot: Annotated[Path | None, Option(help="Draw the learning curve: PNG, SVG or PDF.")] = None,
    seed: Seed = 0,
    as_json: Json = False,
) -> None:
    """Tune a policy's parameters by GradBand, or train the recurrent policy."""
    from bandit_theory.api.tune import tune

    _require_figure(plot)
    ranges = dict(map(_range, within or ()))
    stages = None if curriculum is None else _stages(curriculum)
    options = _passed_on(context, only=only or (), within=ranges, curriculum=stages)
    with progress_bar("tuning") as update:
        result = tune(progress=update, **options)
    print(json.dumps(result.to_json()) if as_json else result)
    if plot:
        result.plot(plot)


def _range(text: str) -> tuple[str, tuple[str | None, str | None]]:
    if not (match := re.fullmatch(r"([^=:]+)=([^=:]*):([^=:]*)", text)):
        raise InputError(f"--within {text!r} is not a range; write one such as c=0.1:10 or c=0:")
    name, low, high = map(str.strip, match.groups())
    return name, (low or None, high or None)


def _stages(text: str) -> list[tuple[str, str]]:
    stages = [] if text == "none" else [stage.partition(":") for stage in text.split(",")]
    if not all(horizon.strip() and count.strip() for horizon, _, count in stages):
        raise InputError(f"--curriculum {text!r} lists no stages; write 20:1000,60:300 or none")
    return [(horizon, count) for horizon, _, count in stages]


def new(
    name: Annotated[str, Argument(metavar="NAME", help="The new folder, and the paper's id.")],
) -> None:
    """Write a small working paper, with its pytest file, to start your own from."""
    from bandit_theory.api.new import new_paper

    folder = new_paper(name)
    commands = ("bandit-theory verify", "bandit-theory report", "pytest")
    print(f"Wrote {folder / 'paper.py'} and its tests. Edit it, and check it with any of:")
    print(*(f"  {command} {shlex.quote(str(folder))}" for command in commands), sep="\n")
