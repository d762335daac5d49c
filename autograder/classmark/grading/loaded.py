"""One notebook, loaded and confined, for `pytest --notebook`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from classmark.course.assignment import Assignment
from classmark.grading.judge import Loader
from classmark.grading.scheme import AssignmentScheme
from classmark.grading.session import Arrangement
from classmark.kit.subject import Exchange
from classmark.release.template import Template
from classmark.sandbox.client import Sandbox
from classmark.submissions.reading import read_path


@contextmanager
def load_file(assignment: Assignment, path: Path, *, unconfined: bool) -> Iterator[Exchange]:
    setup = AssignmentScheme(assignment).setup(not unconfined, [str(path.resolve())])
    with (
        closing(Sandbox(setup)) as sandbox,
        Loader(Template(assignment)).load(read_path(path), sandbox) as (_, session),
    ):

        def exchange(request: bytes) -> bytes:
            session.arrange(Arrangement(""))
            return session.exchange(request)

        yield exchange
