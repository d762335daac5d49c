"""`classmark import`"""

import os
from argparse import Namespace
from pathlib import Path

from classmark.assignment.assignment import Course
from classmark.jobs.importing import import_notebook
from classmark.terminal import printable_line


def run(args: Namespace) -> int:
    course = Course.find(Path())
    conversion = import_notebook(course, Path(args.file), args.name)
    notebook = os.path.relpath(course.root / "assignments" / args.name / f"{args.name}.ipynb")
    questions, by_hand = conversion.questions.values(), conversion.by_hand
    converted = sum(len(question.checks) for question in questions)
    print(f"Made {notebook} from {conversion.original.tool}'s notebook. It builds.")
    print(f"  Tests converted: {converted} of {len(conversion.tests)}")
    print(f"  Checked questions: {len(questions)} (points: {sum(q.points for q in questions):g})")
    print(f"  Marked by hand: {len(by_hand)} (points: {sum(by_hand.values()):g})")
    if conversion.remarks:
        print(printable_line(f"To look at, by the cells of {Path(args.file).name}:"))
    for remark in sorted(conversion.remarks, key=lambda remark: remark.cell):
        print(printable_line(f"  {f'cell {remark.cell}: ' if remark.cell else ''}{remark.text}"))
    print(f"Next: read it, then classmark build {args.name} and classmark verify {args.name}")
    return 0
