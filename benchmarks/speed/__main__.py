"""Time classmark beside otter-grader and nbgrader, on two cores, and print a Markdown table.

    python benchmarks/speed [SECTION ...] [--students 300] [--sample 4] [--sizes 500 2000 5000]

Needs Linux, `pip install -e ".[bench]"`, and a machine that is doing nothing else.
"""

import argparse
import sys
import tempfile
import time
import traceback
from pathlib import Path

import sections
from classes import Classes

import machine

METHOD = """\
- All classes are synthetic, and every submission is distinct. classmark's time is the whole
  command with default settings, into an empty folder.
- The peers grade a sample, in two processes on the same two cores, and their time for the class
  is worked out from it. nbgrader's start-up is counted once for each process.
- The peers run the same checks, translated into their own formats and run after the last cell,
  with no pytest and no sandbox. A row is printed only if their scores equal ours on every sampled
  question, apart from those that we graded with a stand-in.
- A quarter of a class writes loops, which cost the peers most. So does one in a sample of four,
  and none in a sample of two.
- The floor is the time spent inside the students' own functions when each check runs once.
- Memory is the peak of resident memory summed over the process tree. Shared pages count once for
  each process, so it is an upper bound."""


def main() -> int:
    parser = argparse.ArgumentParser("benchmarks/speed", description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("sections", nargs="*", metavar="SECTION", help=f"default: {' '.join(sections.ALL)}")
    add("--students", type=int, default=300, help="in the KNN class")
    add("--sample", type=int, default=4, help="of them, graded by each peer")
    add("--assignments", nargs="+", metavar="NAME", help="for `others` (default: all but knn)")
    add("--other-students", type=int, default=100, help="in each other class")
    add("--other-sample", type=int, default=2, help="of them, graded by otter")
    add("--sizes", type=int, nargs="+", default=[500, 2000, 5000], help="for `scale`")
    add("--seed", type=int, default=1)
    options = parser.parse_args()
    if unknown := set(options.sections) - set(sections.ALL):
        parser.error(f"no section is called {min(unknown)}")
    if min(options.sample, options.other_sample) < machine.CORES:
        parser.error(f"a sample must keep {machine.CORES} processes busy")

    machine.prepare()
    print(machine.describe(), METHOD, sep="\n\n", end="\n\n")
    print("| Measure | classmark | Beside | Result | Target |\n|---|---|---|---|---|", flush=True)
    failed = False
    with tempfile.TemporaryDirectory(prefix="classmark-speed-") as folder:
        classes = Classes(Path(folder), options.seed)
        for name in options.sections or sections.ALL:
            started = time.monotonic()
            for part in sections.parts(name, options, classes):
                try:
                    for row in part:
                        print(f"| {' | '.join(row)} |", flush=True)
                except Exception:  # the other parts are still worth having
                    traceback.print_exc()
                    failed = True
            print(f"({name} took {time.monotonic() - started:.0f} s)", file=sys.stderr)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
