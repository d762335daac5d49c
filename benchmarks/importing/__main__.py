"""Imports otter masters and nbgrader sources, and compares the scores with their own tools'.

    python benchmarks/importing SOURCES [NAME ...] [--damaged 8] [--keep DIR]

SOURCES has a folder for each source, with one notebook somewhere in it and the files that this
needs. It takes the `bench` extra, and whatever the notebooks import. They run unconfined.
"""

import argparse
import json
import shutil
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from damage import damages
from our_scores import our_scores
from their_tools import their_scores

from classmark.assignment.assignment import Course
from classmark.assignment.importing.reading import read_original
from classmark.errors import UserError
from classmark.jobs.importing import import_notebook


def compare(top: Path, work: Path, limit: int) -> Counter[str]:
    path = next(p for p in sorted(top.rglob("*.ipynb")) if ".ipynb_checkpoints" not in p.parts)
    shutil.rmtree(root := work / "course", ignore_errors=True)
    root.mkdir(parents=True)
    (root / "course.toml").write_text('format = 1\nseed = "only for this benchmark"\n')
    course, started = Course.open(root), time.monotonic()
    try:
        conversion = import_notebook(course, path, "imported")
    except UserError as error:
        print(f"\n{top.name}: NOT IMPORTED. {error}")
        return Counter(refused=1)
    converted = [test for question in conversion.questions.values() for test in question.checks]
    print(f"\n{top.name} ({conversion.original.tool}), in {time.monotonic() - started:.0f} s:")
    print(f"  {len(converted)} of {len(conversion.tests)} tests converted")
    for remark in conversion.remarks:
        print(f"  cell {remark.cell}: {remark.text}")
    original = read_original(path)
    chosen = damages(original, limit)
    if not (kept := work / "theirs.json").is_file():
        kept.write_text(json.dumps(their_scores(original, top, chosen, work / "theirs")))
    theirs = json.loads(kept.read_text())
    counts = Counter(imported=1)
    for name, ours, stood_in in our_scores(course.assignment("imported"), conversion, chosen):
        # A test that is not converted has its points marked by hand, so it counts on neither side.
        pairs = {test.number: (ours[test], theirs[name][str(test.number)]) for test in converted}
        other = [cell for cell, (our, their) in pairs.items() if abs(our - their) > 1e-6]
        totals = [sum(side) for side in zip(*pairs.values(), strict=True)]
        helped = {test.number for test in stood_in}
        explained = all(cell in helped and pairs[cell][0] > pairs[cell][1] for cell in other)
        kind = "same" if not other else "one bug is charged once" if explained else "other"
        cells = f" (tests in cells {', '.join(map(str, other))})" if other else ""
        print(f"  {name:16} ours {totals[0]:6.2f}  theirs {totals[1]:6.2f}  {kind}{cells}")
        counts[kind] += 1
    return counts


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("sources", type=Path)
    parser.add_argument("names", nargs="*", help="default: all its folders")
    parser.add_argument("--damaged", type=int, default=8, help="answers of each source, at most")
    parser.add_argument("--keep", type=Path, help="keep the other tools' scores there, for reuse")
    args = parser.parse_args()
    sys.stdout.reconfigure(line_buffering=True)
    tops = [args.sources / name for name in args.names] or sorted(args.sources.glob("*/"))
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.keep or Path(scratch)).resolve()
        total = sum((compare(t.resolve(), work / t.name, args.damaged) for t in tops), Counter())
    print(f"\n{', '.join(f'{kind}: {count}' for kind, count in total.items())}")


if __name__ == "__main__":
    main()
