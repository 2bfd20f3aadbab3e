"""Mutates every step and statement that holds, and prints the share of the mutants caught.

Usage: python benchmarks/mutations.py [ID | PAPER | PATH]... [--per-kind N] [--lines N]
"""

import argparse
import random
import sys
from collections import Counter

from mutant_checks import Fate, fates

from bandit_theory.catalog import select
from bandit_theory.claims.findings import Effort
from bandit_theory.refute.instances.budget import Settings
from bandit_theory.runtime.workers import Failure, run_each


def mutate(job):
    claim_id, targets, step, per_kind, seed = job
    claim = next(each.claim for each in select(targets) if each.claim.id == claim_id)
    line = claim.step(step)
    return [
        (mutant.kind, fate, describe(mutant, line))
        for mutant, fate in fates(claim, step, per_kind, Settings(Effort.STANDARD, seed))
    ]


def describe(mutant, line):
    if mutant.states != line.states:
        return str(mutant.states)
    return "with only: " + "; ".join(map(str, mutant.given))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("targets", nargs="*")
    parser.add_argument("--per-kind", type=int, default=1, help="mutants of each kind for a line")
    parser.add_argument("--lines", type=int, help="mutate only a random sample of the lines")
    parser.add_argument("--timeout", type=float, help="seconds for all the mutants of one line")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--jobs", type=int)
    args = parser.parse_args()
    jobs = [
        (entry.claim.id, args.targets, step, args.per_kind, args.seed)
        for entry in select(args.targets)
        for step in ([entry.step] if entry.step else [None, *(s.id for s in entry.claim.proof)])
    ]
    random.Random(args.seed).shuffle(jobs)
    total, jobs = len(jobs), jobs[: args.lines]
    counts = {}
    results = run_each(mutate, jobs, jobs=args.jobs, timeout=args.timeout)
    for number, (job, result) in enumerate(zip(jobs, results, strict=True), start=1):
        print(f"{number} of {len(jobs)} lines", end="\r", file=sys.stderr)
        name = f"{job[0]}:{job[2] or 'statement'}"
        if isinstance(result, Failure):
            print(f"error   {name}: {result.message}", flush=True)
            continue
        for kind, fate, text in result:
            for row in (kind, "all"):
                counts.setdefault(row, Counter())[fate] += 1
            shown = f": {text[:300]}" if fate is Fate.MISSED else ""
            print(f"{fate:8}{name} ({kind}){shown}", flush=True)
    print(f"\n{len(jobs)} of {total} lines")
    print(f"{'':18}", *(f"{fate:>8}" for fate in Fate), "  refuted   caught")
    for kind, count in sorted(counts.items(), key=lambda row: row[0] == "all"):
        open_ = max(1, count.total() - count[Fate.TRUE])
        refuted, caught = count[Fate.REFUTED], count[Fate.REFUTED] + count[Fate.NOTICED]
        cells = (f"{count[fate]:8}" for fate in Fate)
        print(f"{kind:18}", *cells, f"{refuted / open_:9.1%}{caught / open_:9.1%}")


if __name__ == "__main__":
    main()
