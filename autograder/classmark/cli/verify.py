"""`classmark verify`: show that the checks are fair and sharp."""

import argparse
import sys
from collections.abc import Iterator

from classmark.assignment.checks import Checks
from classmark.cli.choosing import assignments
from classmark.verify.callers import verify_callers
from classmark.verify.fairness import verify_fairness
from classmark.verify.findings import Finding
from classmark.verify.mistakes import verify_mistakes
from classmark.verify.sharpness import verify_sharpness
from classmark.verify.shortcuts import verify_hard_coding, verify_template
from classmark.verify.workers import opened


def run(args: argparse.Namespace) -> int:
    terminal = sys.stdout  # what the solutions print is dropped
    failed = []
    for assignment in assignments(args.names):
        if not assignment.automatic:
            print(f"{assignment.name} has only written questions, so it has no checks to verify.")
            continue
        print(assignment.name, flush=True)
        with opened(assignment) as checks:
            for finding in _findings(checks, args.seeds, args.jobs):
                print(finding, file=terminal, flush=True)
                if finding.fails and assignment.name not in failed:
                    failed.append(assignment.name)
    if failed:
        print(f"Not verified: {', '.join(failed)}.")
    return int(bool(failed))


def _findings(checks: Checks, seeds: int, jobs: int | None) -> Iterator[Finding]:
    yield verify_fairness(checks, seeds, jobs)
    yield verify_template(checks)
    yield verify_hard_coding(checks)
    yield verify_mistakes(checks)
    yield verify_sharpness(checks, jobs)
    yield verify_callers(checks, jobs)
