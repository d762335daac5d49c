"""`classmark tolerances`: derive the tolerances in figures.toml."""

import argparse

from classmark.assignment.figures import read_figures
from classmark.cli.choosing import assignments
from classmark.errors import UserError
from classmark.verify.tolerances import GRADINGS, measure, write_bands
from classmark.verify.workers import opened


def run(args: argparse.Namespace) -> int:
    if args.seeds < 2:
        raise UserError("--seeds must be 2 or more, or there is no spread to measure.")
    for assignment in assignments(args.names):
        if not (figures := read_figures(assignment)):
            print(f"{assignment.name} has no figures.")
            continue
        print(f"{assignment.name}, over {args.seeds:,} seeds", flush=True)
        with opened(assignment) as checks:
            bands = measure(checks, args.seeds, args.jobs)
        write_bands(assignment, bands)
        for name, figure in figures.items():
            if (band := bands.get(name)) is None:
                print(f"  {name}: no check uses it, so it is left as it was")
                continue
            print(
                f"  {name}: printed {figure.printed:g}, measured {band.mean:.4g}\n"
                f"    tolerance {band.tolerance:g} = gap {band.gap:.2g} + {band.multiple:g} x "
                f"spread {band.spread:.3g}; the farthest value was {band.farthest:.3g} away"
            )
    if args.seeds < GRADINGS:
        print(f"So few seeds cannot show what happens once in {GRADINGS:,} gradings. Use more.")
    return 0
