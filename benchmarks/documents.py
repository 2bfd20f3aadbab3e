"""Measures ``referee`` on public documents, unedited.

    python benchmarks/documents.py FOLDER [--set unseen] [--share 0.3] [--timeout S] [--lines FILE]

FOLDER holds a checkout of each repository below, as ``owner+name``. Those that are missing are
left out. The reader was developed on the sets ``first`` and ``second``, and not on ``unseen``. Only
displayed relations are judged, so an inline premise counts as undecided.
"""

import argparse
import json
import os
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path
from random import Random

from bandit_theory.api.check.running import Options
from bandit_theory.api.referee import Referee
from bandit_theory.document.files import open_paper
from bandit_theory.document.results import PROOFS, VERDICTS
from bandit_theory.document.review import Paper
from bandit_theory.runtime.workers import Pool

_APPENDICES = (
    "coin-betting expert-reduction kt-potential kt-reductions logloss-to-wealth reductions"
)
DEVELOPED_ON = [
    *(
        ("percyliang+cs229t", "e5c8976", f"cs229t_fall_2018/tex/{day}_final.tex", "")
        for day in ("11_14", "11_26", "11_28", "12_05")
    ),
    (
        "DavidPal+coin-betting-and-online-learning",
        "a40c80b",
        "NIPS-2016-camera-ready/main.tex",
        " ".join(f"appendix-{each}" for each in _APPENDICES.split()),
    ),
    (
        "Naereen+phd-thesis",
        "0fa93ca",
        "PhD_thesis__Lilian_Besson.tex",
        "chapter2 NonStatB_appendix",
    ),
    (
        "xuedong+phd-thesis",
        "314fe64",
        "Thesis.tex",
        "AppendixC/appendices/app_lemmas app_nc_sample_complexity_proof app_hct",
    ),
    ("RemyDegenne+lean-bandits", "492240d", "blueprint/src/print.tex", "concentration etc ucb"),
    ("adzcai+rlbook", "3dee37c", "main.tex", "bandits"),
]
"""Each is a repository, its commit, the root file, and the files that count if not all do."""
MENDED_ON = [
    ("DavidPal+partially-linear-bandits", "5329624", "main.tex", ""),
    ("DavidPal+pacing", "d14b3ea", "finite-case/finite-case.tex", ""),
    ("tengyuma+cs229m_notes", "7e5b50a", "tex/master.tex", "10-01-online 10-02-online"),
    ("eleurent+phd-thesis", "c1464cd", "PhD_thesis__Edouard_Leurent.tex", "appendix6"),
    ("olethrosdc+ml-society-science", "24e7994", "notes/experiment-design.tex", ""),
    ("ab-sin-the+MachineLearningTheory", "e87bd81", "main.tex", "multi_armed_bandit"),
    ("ab-sin-the+MachineLearningTheory", "e87bd81", "main.tex", "online_convex_optimization"),
    ("jdanene+online_machine_learning", "bd3283d", "online_learning.tex", ""),
    ("jash-maester+CS6700_RL_LecutreNotes", "334de1f", "main.tex", ""),
    ("muesal+muti_armed_bandit", "a8addaf", "mab.tex", ""),
]
UNSEEN = [
    ("iurteaga+bandits", "0bc59d0", "doc/nonparametric_mixture_bandits/main.tex", ""),
    ("Subhojyoti+nips2017", "86516f9", "nips_2017.tex", ""),
    ("finnhacks42+causality", "c6c027c", "causal-bandit/arXiv/causal-bandits.tex", ""),
    ("dtolpin+uct", "3a38554", "paper/rmcts/paper.tex", ""),
    ("buiksat+Curvature-Calibrated-Exploration", "aa0e5f2", "paper/main.tex", ""),
    (
        "YaweiZhao+on-linear-speedup-decentralized-online-optimization",
        "4f19344",
        "arxiv/main.tex",
        "",
    ),
    ("timradtke+threshold-thesis", "18a55ed", "Thesis/Draft.tex", ""),
    ("chengsoonong+eheye", "4004d4c", "writing/QuantUCB_construction/QuantUCB.tex", ""),
    ("ee227c+ee227c.github.io", "4da4bac", "notes/main.tex", "lecture10"),
    ("zsc2003+ShanghaiTech-SI252", "57bdc42", "homework/hw4/tex/hw4.tex", "p1"),
]
SETS = {"first": DEVELOPED_ON, "second": MENDED_ON, "unseen": UNSEEN}
SLIPS = [
    ("appendix-kt-potential.tex", 63),
    ("appendix-kt-potential.tex", 160),
    ("appendix-kt-reductions.tex", 96),
    ("11_28_final.tex", 279),
    ("11_26_final.tex", 112),
    ("app_nc_sample_complexity_proof.tex", 28),
]
"""The slips that are known, model-labelled. Only a flag on that very line counts."""


def mutant(question, random):
    """Return a question with one constant or one sign of its claim changed, if it has any."""
    masked = re.sub(
        r"⟦[^⟧]*⟧|⦃[^⦄]*⋯[^⦄]*⦄|_\{([^{}]|\{[^{}]*\})*\}|, \(\w+, [^()]*\)",
        lambda x: "#" * len(x[0]),
        question.claim,
    )
    places = list(re.finditer(r"(?<![\w.])\d+(?![\w.])|(?<= )[-+](?= )", masked))
    if not places:
        return None
    place = random.choice(places)
    new = {"+": "-", "-": "+"}.get(place[0]) or str(int(place[0]) + 1)
    return replace(
        question, claim=question.claim[: place.start()] + new + question.claim[place.end() :]
    )


def share(count, total):
    return f"{count} of {total} ({count / total:.0%})" if total else "none"


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("--set", choices=SETS, default="first")
    parser.add_argument("--mutants", type=int, default=100)
    parser.add_argument("--share", type=float, default=1, help="of the relations, drawn at random")
    parser.add_argument("--timeout", type=float, default=5)
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--lines", type=Path, help="write each displayed relation as JSON")
    options = parser.parse_args()
    lines, random = [], Random(0)
    print(f"| Document | {' | '.join(VERDICTS)} |\n{'|---' * (len(VERDICTS) + 1)}|")
    with Pool(options.jobs) as pool:
        checks = Referee(pool, Options("quick", 0, options.timeout), options.folder)
        for name, _, root, only in SETS[options.set]:
            if not (path := options.folder / name / root).exists():
                continue
            paper = Paper(open_paper(path), only=only.split())
            shown = [each for each in paper.relations if not each.is_inline]
            kept = {*Random(0).sample(shown, round(options.share * len(shown)))}
            paper.relations = [each for each in shown if each in kept]
            shown = paper.review(checks.ask).lines
            counts = Counter(each.verdict for each in shown)
            print(
                f"| {name} {path.stem} | {' | '.join(str(counts[x]) for x in VERDICTS)} |",
                flush=True,
            )
            lines += shown
            if options.lines:
                options.lines.write_text("".join(f"{json.dumps(x.to_json())}\n" for x in lines))
        proofs = [x for x, answer in checks.known.items() if answer.verdict in PROOFS]
        random.shuffle(proofs)
        mutants = [x for each in proofs if (x := mutant(each, random))][: options.mutants]
        answers = checks.ask(mutants) if mutants else {}
    counts = Counter(each.verdict for each in lines)
    shown = [each for each in lines if each.verdict in PROOFS]
    flagged = [(Path(each.file).name, each.line) for each in lines if each.needs_attention]
    found = sum(each in flagged for each in SLIPS)
    # A mutant that is still proved is true. One that is undecided counts as false, and missed.
    broken = [answers[x].verdict for x in mutants if answers[x].verdict not in PROOFS]
    rows = {
        "Displayed relations skipped": share(counts["skipped"], len(lines)),
        "Proved or conditional": share(len(shown), len(lines)),
        "Of those, resting on an undecided line": share(
            sum(bool(x.open_premises) for x in shown), len(shown)
        ),
        "Refuted, and suspect": f"{counts['refuted']} and {counts['suspect']}",
        "Known slips flagged": share(found, len(SLIPS) * (options.set == "first")),
        "Broken proved lines flagged": share(sum(x in VERDICTS[:2] for x in broken), len(broken)),
        "CPU seconds": f"{sum(os.times()[:4]):.0f}",
    }
    print(
        "\n| Measure | Result |\n|---|---|", *(f"| {k} | {v} |" for k, v in rows.items()), sep="\n"
    )
    print("\nTo be read, since only a reader can tell whether each is a real slip:")
    print(*(each.text() for each in lines if each.needs_attention), sep="\n")


if __name__ == "__main__":
    main()
