"""Run synthetic messy notebooks in a real kernel and by classmark, and list where they disagree.

    python benchmarks/messy [--count 500] [--seed N] [--keep DIR] [--only NAME ...] [--reduce]

Needs Linux or macOS, and `pip install -e ".[dev]"`. It exits with 1 if there is a disagreement.
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

from answers import AnswerBook
from claims import CLAIMS, Finding
from generator import generate
from reduction import reduce
from releases import NAMES, build
from trial import try_out

# Only parcels has variables, a choice, a class and a plot, so it gets three turns.
TURNS = ("parcels", "parcels", *NAMES)


def main() -> int:
    parser = argparse.ArgumentParser("benchmarks/messy", description=__doc__.partition("\n")[0])
    add = parser.add_argument
    add("--count", type=int, default=500, help="how many notebooks")
    add("--seed", type=int, default=0)
    add("--keep", type=Path, metavar="DIR", help="for notebooks, grades and the kernel's verdicts")
    add("--only", nargs="+", metavar="NAME", help="assignments or notebooks: knn, lda_0014")
    add(
        "--reduce", action="store_true", help="cut each notebook that disagrees to the fewest cells"
    )
    add("-j", "--jobs", type=int, default=1, help="classmark's processes")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        findings = run(options, (options.keep or Path(scratch)).resolve())
    if not findings:
        parser.error("No notebook was chosen.")
    made = Counter(finding.claim for found in findings.values() for finding in found)
    broken = Counter(f.claim for found in findings.values() for f in found if not f.holds)
    print("\n| What ... | Cases | Disagreements |\n|---|--:|--:|")
    for claim in CLAIMS:
        print(f"| {claim} | {made[claim]} | {broken[claim]} |")
    affected = sum(not all(finding.holds for finding in found) for found in findings.values())
    print(f"\n{affected} of {len(findings)} synthetic notebooks disagree.")
    return 1 if affected else 0


def run(options: argparse.Namespace, folder: Path) -> dict[str, list[Finding]]:
    findings: dict[str, list[Finding]] = {}
    cache = folder / "verdicts"
    for name in NAMES:
        numbers = [
            number
            for number in range(options.count)
            if TURNS[number % len(TURNS)] == name
            and (not options.only or {name, f"{name}_{number:04}"} & {*options.only})
        ]
        if not numbers:
            continue
        release = build(name, folder / "dist")
        book = AnswerBook(release)
        works = [generate(release, book, options.seed, number) for number in numbers]
        findings |= try_out(works, folder / name, cache, options.jobs)
        for work in works:
            broken = [finding for finding in findings[work.name] if not finding.holds]
            if broken:
                print(f"{work.name} ({', '.join(work.messes)})")
            for finding in broken:
                print(f"  {finding.question} {finding.claim}. Got {finding.detail}", flush=True)
            if broken and options.reduce:
                path = folder / f"{work.name}_reduced.ipynb"
                path.write_text(reduce(work, broken[0], folder / "reducing", cache).notebook())
                print(f"  Reduced to {path}", flush=True)
    return findings


if __name__ == "__main__":
    sys.exit(main())
