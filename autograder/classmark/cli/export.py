"""`classmark export`"""

import sys
from argparse import Namespace
from pathlib import Path

from classmark.files import write_whole
from classmark.gradebook.store import Gradebook
from classmark.lms.export import export_sheet


def run(args: Namespace) -> int:
    with Gradebook.open(Path(args.folder)) as book:
        export = export_sheet(book.rows(), book.outline, args.to, Path(args.template), args.column)
    if args.out:
        write_whole(Path(args.out), export.content)
    else:
        sys.stdout.buffer.write(export.content)
    print(*export.summary(), sep="\n", file=sys.stderr)
    return 0
