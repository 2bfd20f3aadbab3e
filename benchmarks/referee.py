"""Times ``referee`` on a paper and on a save under ``--watch``, and the reading of longer ones.

    python benchmarks/referee.py PAPER [LONGER]... [--jobs N]

Each relation is checked by itself with a bounded number of facts, so only the reading could grow
faster than the paper.
"""

import argparse
import shutil
import tempfile
import time
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import psutil

from bandit_theory.api.check.running import Options
from bandit_theory.api.referee import Referee
from bandit_theory.document.files import open_paper
from bandit_theory.document.review import Paper
from bandit_theory.runtime.workers import Pool


def timed(work):
    start = time.perf_counter()
    return work(), time.perf_counter() - start


def reading(root):
    """Return the relations, CPU seconds and megabytes of reading a paper, in a new process."""
    start = time.process_time()
    paper = Paper(open_paper(root))
    return len(paper.relations), time.process_time() - start, psutil.Process().memory_info().rss


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("paper", type=Path, help="a root .tex file")
    parser.add_argument("longer", type=Path, nargs="*")
    parser.add_argument("--jobs", type=int)
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(options.paper.parent, folder, dirs_exist_ok=True)
        root = Path(folder, options.paper.name)
        with Pool(options.jobs) as pool:
            checks = Referee(pool, Options("quick", 0, 5), root)
            review, first = timed(checks.run)
            # Each save turns round the sign of a displayed inequality that was proved.
            shown = [x for x in review if x.display and x.proof and r"\ge" in x.claim]
            saves = []
            for each in shown[:: len(shown) // 5 or 1]:
                lines = (path := Path(folder, each.file)).read_text().splitlines(keepends=True)
                lines[each.line - 1] = lines[each.line - 1].replace(r"\ge", r"\le", 1)
                path.write_text("".join(lines))
                saves.append(timed(checks.run)[1])
    print(f"{review.tally}\nFirst run: {first:.1f} s.")
    print(f"After a save: {', '.join(f'{x:.1f}' for x in sorted(saves))} s.")
    print("\n| Relations | Reading, CPU s | MB |\n|---|---|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh:
        for count, seconds, size in fresh.map(reading, [options.paper, *options.longer]):
            print(f"| {count} | {seconds:.1f} | {size / 1e6:.0f} |")


if __name__ == "__main__":
    main()
