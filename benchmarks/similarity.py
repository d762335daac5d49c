"""Measure similarity's recall and false alarms on synthetic classes with planted copies.

python benchmarks/similarity.py [--sizes 30 300 2000] [--students 6000] [--seed 1]
"""

import argparse
import random
import time
from collections import Counter
from functools import partial

from classmark.reports.fingerprints import Fingerprinter
from classmark.reports.similarity import pack, similar_pairs
from knn_solutions import TEMPLATE, independent, padded, partly, renamed

DISGUISES = {
    "Verbatim": lambda cells, rng: cells,
    "Renamed, reordered, recommented": renamed,
    "The same, with idle statements": padded,
    "The same, 5 of 6 functions copied": partial(partly, copied=5),
    "The same, 3 of 6 functions copied": partial(partly, copied=3),
}


def measure(size: int, rng: random.Random) -> Counter:
    """Search one class, in which about one student in ten copied from a different classmate."""
    kinds = list(DISGUISES) * max(size // 50, 1)
    work = [independent(rng) for _ in range(size - len(kinds))]
    planted = {(source, len(work) + source): kind for source, kind in enumerate(kinds)}
    work += [DISGUISES[kind](work[source], rng) for source, kind in enumerate(kinds)]

    started = time.process_time()
    prints = Fingerprinter(TEMPLATE)
    leads = similar_pairs([pack(prints.fingerprints(cells)) for cells in work])
    tally = Counter(seconds=time.process_time() - started, students=size, classes=1)
    tally.update(("planted", kind) for kind in kinds)
    tally.update(planted.get((lead.first, lead.second), "false") for lead in leads)
    return tally


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--sizes", type=int, nargs="+", default=[30, 300, 2000])
    parser.add_argument("--students", type=int, default=6000, help="in all, for each size")
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    rng = random.Random(options.seed)
    tallies = [
        sum((measure(size, rng) for _ in range(max(options.students // size, 1))), Counter())
        for size in options.sizes
    ]

    def line(title: str, cells: list) -> None:
        print("|", " | ".join([title, *map(str, cells)]), "|")

    line("Class size", options.sizes)
    line("---", ["---:"] * len(tallies))
    line("Classes", [tally["classes"] for tally in tallies])
    for kind in DISGUISES:
        counts = [(tally[kind], tally["planted", kind]) for tally in tallies]
        line(kind, [f"{found / planted:.0%} of {planted}" for found, planted in counts])
    line("False alarms per class", [f"{t['false'] / t['classes']:.2f}" for t in tallies])
    costs = [tally["seconds"] / tally["students"] for tally in tallies]
    line("Time per student, relative", [f"{cost / costs[0]:.1f}" for cost in costs])


if __name__ == "__main__":
    main()
