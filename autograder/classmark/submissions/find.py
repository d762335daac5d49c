"""From the paths on the command line to one submission for each student."""

from collections.abc import Sequence
from pathlib import Path

from classmark.course.deadline import Deadline
from classmark.submissions.submission import Part, Submission
from classmark.submissions.zips import is_litter


def find_submissions(
    paths: Sequence[Path],
    *,
    deadline: Deadline,
    roster: Path | None = None,
    ignore: Sequence[Path] = (),
) -> list[Submission]:
    files = [file for path in paths for file in (path.iterdir() if path.is_dir() else [path])]
    return [
        Submission(file.stem, str(file), (Part(file.name, str(file.resolve())),))
        for file in sorted(files)
        if file.is_file() and not is_litter(file.name)
    ]
