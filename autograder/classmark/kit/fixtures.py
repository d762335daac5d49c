"""The pytest fixtures that checks use."""

import hashlib
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np
import pytest

from .conversation import Conversation, Subject, Terms
from .expect import Expect

MARK = (
    "question(name, points=1, seconds=None): the question that a check grades, its share of the "
    "points, and the processor time within which each call must return"
)
PUBLIC_SEED = "public"


class Data:
    """The assignment's data files."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self._tables: dict[str, np.ndarray] = {}

    def path(self, name: str) -> Path:
        return self.folder / name

    def frame(self, name: str, **options: Any) -> Any:
        """A CSV file as a data frame. The options are those of `pandas.read_csv`."""
        import pandas as pd

        return pd.read_csv(self.path(name), **options)

    def table(self, name: str) -> tuple[np.ndarray, np.ndarray]:
        """(X, y) from a CSV file with a header, whose last column holds integer labels."""
        if name not in self._tables:
            self._tables[name] = np.loadtxt(self.path(name), delimiter=",", skiprows=1)
        table = self._tables[name]
        return table[:, :-1].copy(), table[:, -1].astype(int)


@dataclass
class Trial:
    """What one run of one check works with."""

    student: Conversation
    reference: Conversation | None
    seed: str
    data: Data
    figures: dict[str, tuple[float, float]] = field(default_factory=dict)  # printed, tolerance
    terms_of: Callable[[Any], Terms] = lambda check: Terms(frozenset(), frozenset())
    measured: dict[str, float] = field(default_factory=dict)

    @property
    def conversations(self) -> list[Conversation]:
        return [self.student, self.reference] if self.reference else [self.student]

    def begin(self, terms: Terms | None, own_names: Mapping[str, object]) -> None:
        writers: dict[int, object] = {}
        for conversation in self.conversations:
            conversation.begin(terms, writers)
            conversation.own_names = own_names


TRIAL = pytest.StashKey[Trial]()


def is_hidden(item: pytest.Item) -> bool:
    return not item.path.name.startswith("test_public")


def seed_of(item: pytest.Item) -> int:
    """Each check has a stream of its own, so that editing one leaves the others' inputs alone."""
    text = f"{item.stash[TRIAL].seed} {item.name}"
    return int.from_bytes(hashlib.sha256(text.encode()).digest(), "big")


@pytest.fixture
def student(request: pytest.FixtureRequest) -> Subject:
    return Subject(request.node.stash[TRIAL].student)


@pytest.fixture
def reference(request: pytest.FixtureRequest) -> Subject:
    conversation = request.node.stash[TRIAL].reference
    if conversation is None:
        raise RuntimeError("Students have no reference, so only hidden checks can use it.")
    return Subject(conversation)


@pytest.fixture
def expect(request: pytest.FixtureRequest) -> Expect:
    return Expect(request.node.stash[TRIAL].student)


@pytest.fixture
def lend(request: pytest.FixtureRequest) -> Callable[[object], Any]:
    """`model = lend(SVC())` moves an object to the student's side, for their code to change."""
    conversation = request.node.stash[TRIAL].student

    def move(value: object) -> Any:
        handle = conversation.ask("get", value, None)
        conversation.parcels.pop(id(value), None)
        return handle

    return move


@pytest.fixture
def rng(request: pytest.FixtureRequest) -> np.random.Generator:
    return np.random.default_rng(seed_of(request.node))


@pytest.fixture
def data(request: pytest.FixtureRequest) -> Data:
    trial: Trial = request.node.stash[TRIAL]
    return trial.data


@pytest.fixture
def figure(request: pytest.FixtureRequest, expect: Expect) -> Callable[[str, float], None]:
    """`figure(name, value)` fails unless the value is near the one that figures.toml quotes."""
    trial: Trial = request.node.stash[TRIAL]

    def compare(name: str, value: float) -> None:
        if name not in trial.figures:
            raise NameError(f"figures.toml has no table [{name}]")
        printed, tolerance = trial.figures[name]
        trial.measured[name] = float(value)
        expect.that(
            abs(value - printed) <= tolerance,
            f"{name} is {value:.4f}, but the paper has {printed} (give or take {tolerance})",
        )

    return compare
