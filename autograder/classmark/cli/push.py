"""`classmark push`"""

import sys
from argparse import Namespace
from pathlib import Path

from tqdm import tqdm

from classmark.errors import UserError
from classmark.jobs.canvas import pushing
from classmark.lms.canvas.plan import PushPlan
from classmark.lms.canvas.transport import take_token
from classmark.terminal import printable_line


def run(args: Namespace) -> int:
    with pushing(args.canvas, take_token(), Path(args.folder)) as (plan, poster):
        print(*plan.preview(), sep="\n", flush=True)
        if not plan.batches or not _agreed(plan, args.yes):
            return 0
        posted, failures, total = 0, [], len(plan.updates)
        try:
            for update, why in tqdm(poster.post(plan), "Posting", total, leave=False, disable=None):
                posted += not why
                failures += [f"  {update.who}: {why}"] * bool(why)
        finally:
            print(f"Posted {posted} of {total}.")
            if failures:
                print("Not posted:", *map(printable_line, failures), sep="\n")
    return 1 if failures else 0


def _agreed(plan: PushPlan, yes: bool) -> bool:
    if yes and not plan.doubt:
        return True
    if yes:
        raise UserError("Nothing was posted. If the address is right, run it without --yes.")
    if not sys.stdin.isatty():
        print("Nothing was posted. Run it in a terminal, or add --yes.")
        return False
    print("Post these to Canvas? [y/N] ", end="", flush=True)
    if sys.stdin.readline().strip().lower() in ("y", "yes"):
        return True
    print("Nothing was posted.")
    return False
