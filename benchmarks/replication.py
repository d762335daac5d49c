"""Run both papers' experiments on the reference solutions, and write docs/replication.md."""

import argparse
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path

import pandas as pd
from threadpoolctl import threadpool_limits

from classmark.errors import UserError
from replication_parts import experiments, sections

REPEATS, SPLITS = 100, 1000


def measured(name: str, run: Callable[[], pd.DataFrame], keep: Path | None) -> pd.DataFrame:
    path = keep / f"{name}.csv" if keep else None
    if path and path.is_file():
        return pd.read_csv(path)
    print(f"Running {name}", file=sys.stderr)
    results = run()
    if path:
        path.parent.mkdir(parents=True, exist_ok=True)
        results.to_csv(path, index=False)
    return results


def page(keep: Path | None) -> str:
    experiments.load("banknote_project", "banknote")  # if it is missing, say so at once
    results = {
        name: measured(name, partial(experiments.run_bench, name, REPEATS), keep)
        for name in experiments.BENCH
    }
    comparisons = {name: sections.compare(name, folds) for name, folds in results.items()}
    template = Path(sections.__file__).with_name("page.md").read_text(encoding="utf-8")
    return template.format(
        repeats=REPEATS,
        splits=SPLITS,
        epochs=experiments.EPOCHS,
        spreads=sections.SPREADS,
        summary=sections.summary(comparisons.values()),
        manova=sections.manova(results),
        tukey=sections.tukey(results),
        iris=sections.iris(measured("iris", partial(experiments.run_iris, SPLITS), keep)),
        bands=sections.bands(),
        **{name: sections.paper_table(cells) for name, cells in comparisons.items()},
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    default = experiments.COURSE.root / "docs" / "replication.md"
    parser.add_argument("--out", type=Path, default=default, help="where to write the page")
    parser.add_argument(
        "--keep",
        type=Path,
        metavar="DIR",
        help="save each experiment's results here, or reuse them",
    )
    options = parser.parse_args()
    try:
        with threadpool_limits(1):
            options.out.write_text(page(options.keep), encoding="utf-8")
    except UserError as error:
        sys.exit(str(error))
    print(options.out)


if __name__ == "__main__":
    main()
