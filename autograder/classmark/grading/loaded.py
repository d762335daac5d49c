"""One notebook, loaded and confined, for `pytest --notebook`."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path

from classmark.assignment.assignment import Assignment
from classmark.assignment.template import Template
from classmark.grading.autograder import NativeAutograder
from classmark.grading.judge import Loader
from classmark.grading.session import Arrangement
from classmark.kit.subject import Exchange
from classmark.lms.reading import read_path
from classmark.sandbox.client import Sandbox


@contextmanager
def load_file(assignment: Assignment, path: Path, *, unconfined: bool) -> Iterator[Exchange]:
    setup = NativeAutograder(assignment).setup(not unconfined, [str(path.resolve())])
    with (
        closing(Sandbox(setup)) as sandbox,
        Loader(Template(assignment)).load(read_path(path), sandbox) as (_, session),
    ):

        def exchange(request: bytes) -> bytes:
            session.arrange(Arrangement(""))
            return session.exchange(request)

        yield exchange
