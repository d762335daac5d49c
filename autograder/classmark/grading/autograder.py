"""What a class is graded against. An autograder is quick to make, and can be sent to a worker."""

from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

from classmark.assignment.deadline import Deadline
from classmark.results import Outline, Result
from classmark.sandbox.client import Sandbox, Setup


class Scorer(Protocol):
    """Holds the secrets: the hidden checks, and any reference and seed."""

    def grade(self, files: dict[str, bytes], sandbox: Sandbox) -> Result:
        """Raises Refused for work that cannot be graded."""

    def close(self) -> None: ...


class Autograder(Protocol):
    @property
    def outline(self) -> Outline: ...

    @property
    def deadline(self) -> Deadline: ...

    @property
    def folder(self) -> Path | None:
        """What the deadline's files are relative to."""

    def digest(self) -> str:
        """Changes when a result could."""

    def bundle(self) -> bytes:
        """An autograder.zip, for a worker that cannot see our files."""

    def setup(self, confined: bool, secrets: Sequence[str]) -> Setup: ...

    def scorer(self) -> Scorer: ...
