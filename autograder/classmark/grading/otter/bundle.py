"""What is in an autograder.zip that otter made, and in the files that we look for beside it."""

import hashlib
import json
import re
import tempfile
from pathlib import Path
from typing import Annotated, Any

import msgspec
from msgspec import Meta, Struct

from classmark.assignment.config import load
from classmark.assignment.deadline import Deadline
from classmark.errors import Refused, UserError
from classmark.notebooks.cells import Notebook
from classmark.notebooks.reading import read_notebook

SETTINGS = "classmark.toml"
_CONFIG = "otter_config.json"
# What lay beside the bundle is put into it under these names, so that it can travel as one file.
_HANDOUT, _SOLUTION = "classmark/handout.ipynb", "classmark/solution.ipynb"
_STEM = "classmark/stem"  # once this is there, nothing more is looked for


class Settings(Struct, frozen=True, forbid_unknown_fields=True):
    name: Annotated[str, Meta(pattern=r"^\w[\w.-]*$")] | None = None
    seconds: Annotated[float, Meta(gt=0, le=86_400)] = 300  # CPU time for a statement or a case
    memory_mb: Annotated[int, Meta(ge=64)] = 4096
    notebook: str = ""  # as it was handed out
    written: dict[str, Annotated[float, Meta(ge=0, le=1e6)]] = {}  # points; 0 leaves one out
    ignore_packages: tuple[str, ...] = ()
    deadline: Deadline = msgspec.field(default_factory=Deadline)


class OtterConfig(Struct, frozen=True):
    """The keys of otter_config.json that bear on a score or on what a student sees."""

    lang: str | None = None
    plugins: list[str | dict[str, Any]] | None = None
    grade_from_log: bool | None = None
    assignment_name: str | None = None
    seed: int | None = None
    seed_variable: str | None = None
    points_possible: float | None = None
    score_threshold: float | None = None
    show_hidden: bool | None = None

    def total(self, earned: float, possible: float) -> float:
        share = earned / possible if possible else 0.0
        if self.score_threshold is not None:
            return (self.points_possible or possible) if share >= self.score_threshold else 0.0
        return earned if self.points_possible is None else share * self.points_possible


def made_by_otter(files: dict[str, bytes]) -> bool:
    return "run_otter.py" in files or _CONFIG in files


class Bundle:
    def __init__(self, files: dict[str, bytes], path: Path) -> None:
        self.path, self.files = path, dict(files)
        self.config = self._read_config()
        self.tests = sorted(
            name for name in files if re.fullmatch(r"tests/(?!__init__\.)[^/]+\.py", name)
        )
        self._refuse_unsupported()
        complete = _STEM in files
        self.settings = self._read_settings(look_beside=not complete)
        stem = re.sub(r"[-_]?autograder(_[\dT_]+)?( \(\d+\))?$", "", path.stem)
        self.stem = self.files.setdefault(_STEM, stem.encode(errors="replace")).decode()
        if not complete:
            self._take_in_notebooks()
        self.handout, self.solution = self._notebook(_HANDOUT), self._notebook(_SOLUTION)

    @property
    def name(self) -> str:
        name = self.settings.name or self.config.assignment_name or self.stem
        if not name:  # many bundles are called autograder.zip, and must not share a gradebook
            folders = (p.name for p in self.path.parents if p.name not in ("autograder", "dist"))
            name = f"{next(folders)}-{hashlib.sha256(ascii(self.tests).encode()).hexdigest()[:4]}"
        return re.sub(r"[^\w.-]+", "_", name).strip("._-") or "otter"

    @property
    def handouts(self) -> dict[str, bytes]:
        """What otter copies into the student's folder, apart from the tests."""
        support = {n[6:]: data for n, data in self.files.items() if n.startswith("files/")}
        return {n: data for n, data in support.items() if not n.startswith("tests/")}

    @property
    def test_files(self) -> dict[str, bytes]:
        return {n: data for n, data in self.files.items() if n.startswith("tests/")}

    def _read_config(self) -> OtterConfig:
        try:
            config = msgspec.convert(json.loads(self.files.get(_CONFIG, b"{}")), OtterConfig)
        except (ValueError, msgspec.ValidationError) as error:
            raise UserError(f"The {_CONFIG} in {self.path} cannot be used: {error}.") from None
        self.files[_CONFIG] = msgspec.json.encode(config)  # without any Gradescope token
        return config

    def _refuse_unsupported(self) -> None:
        config = self.config
        has_r = any(re.fullmatch(r"tests/.*\.[rR]", name) for name in self.files)
        if (config.lang or "").lower() == "r" or (has_r and not self.tests):
            problem = "is for R, and classmark grades only Python"
        elif config.plugins:
            names = [n for p in config.plugins for n in ([p] if isinstance(p, str) else p)]
            problem = f"uses otter plugins ({', '.join(names)}), which classmark does not run"
        elif config.grade_from_log:
            problem = "sets grade_from_log, and classmark does not load the pickles in otter's logs"
        elif not self.tests:
            raise UserError(f"{self.path} has no test files in tests/.")
        else:
            return
        raise UserError(f"{self.path} {problem}. Grade it with otter.")

    def _read_settings(self, look_beside: bool) -> Settings:
        if look_beside and (beside := self.path.with_name(SETTINGS)).is_file():
            self.files[SETTINGS] = beside.read_bytes()
            return load(beside, Settings)
        content = self.files.get(SETTINGS, self.files.get(f"files/{SETTINGS}"))
        if content is None:
            return Settings()
        with tempfile.TemporaryDirectory() as folder:
            Path(folder, SETTINGS).write_bytes(content)
            try:
                return load(Path(folder, SETTINGS), Settings)
            except UserError as error:
                raise UserError(str(error).replace(folder, str(self.path))) from None

    def _take_in_notebooks(self) -> None:
        """`otter assign` leaves the solutions beside the bundle, and the handout in ../student."""
        folder, name = self.path.parent, f"{self.stem}.ipynb"
        places = {}
        if (folder.parent / "student" / name).is_file():
            places = {_HANDOUT: folder.parent / "student" / name, _SOLUTION: folder / name}
        if self.settings.notebook:
            places[_HANDOUT] = folder / self.settings.notebook
            if not places[_HANDOUT].is_file():
                raise UserError(f"{SETTINGS} names {places[_HANDOUT]}, which does not exist.")
        self.files |= {role: path.read_bytes() for role, path in places.items() if path.is_file()}

    def _notebook(self, role: str) -> Notebook | None:
        try:
            return read_notebook(role, self.files[role]) if role in self.files else None
        except Refused as refusal:
            what = f"The {Path(role).stem} notebook for {self.path}"
            raise UserError(f"{what} cannot be used: {refusal}.") from None
