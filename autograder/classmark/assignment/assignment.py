"""A course folder and the assignments in it. Cheap to open: nothing here runs their code."""

import hashlib
import keyword
import os
import re
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import msgspec

from classmark.assignment import config
from classmark.assignment.config import Config, CourseConfig, Question, error_at, line_of
from classmark.assignment.deadline import Deadline
from classmark.assignment.lesson import graded_content
from classmark.assignment.one_notebook.unfolding import OneNotebook
from classmark.errors import UserError

CONFIG = "assignment.toml"
RESERVED_NAMES = {"student", "file", "auto", "manual", "penalty", "total", "possible", "status"}
RESERVED_NAMES |= {"grader", "otter", "when_ready", *keyword.kwlist}
_IMPORTED_AS = {"np": "numpy", "pd": "pandas", "scikit-learn": "sklearn"}


def notebook_in(folder: Path) -> Path | None:
    """The notebook that is the whole assignment, if the folder holds one in that form."""
    paths = (folder / f"{folder.name}{suffix}" for suffix in (".ipynb", ".py"))
    return None if (folder / CONFIG).is_file() else next((p for p in paths if p.is_file()), None)


def is_assignment(folder: Path) -> bool:
    return (folder / CONFIG).is_file() or notebook_in(folder) is not None


@dataclass(frozen=True)
class Course:
    root: Path
    seed: str

    @classmethod
    def open(cls, root: Path) -> "Course":
        settings = config.load(root / "course.toml", CourseConfig)
        if settings.format > config.FORMAT:
            raise UserError(f"{root} was made by a newer classmark. Upgrade classmark to open it.")
        return cls(root.resolve(), settings.seed)

    @classmethod
    def find(cls, start: Path) -> "Course":
        start = start.resolve()
        for folder in (start, *start.parents):
            if (folder / "course.toml").is_file():
                return cls.open(folder)
        raise UserError(
            f"{start} is not in a course folder (no course.toml here or above). "
            "Change to one, or make one with `classmark init DIR`."
        )

    def seed_of(self, assignment: str) -> str:
        return f"{self.seed} {assignment}"

    def names(self) -> list[str]:
        return sorted(path.name for path in self.root.glob("assignments/*") if is_assignment(path))

    def assignment(self, name: str) -> "Assignment":
        name = Path(name).name  # the shell completes it as assignments/knn/
        if name not in self.names():
            raise UserError(
                f"There is no assignment {name}. {config.suggestion(name, self.names())}"
            )
        return Assignment(self, name)


class Assignment:
    def __init__(self, course: Course, name: str) -> None:
        self.course = course
        self.name = name
        self.folder = course.root / "assignments" / name
        self.notebook = OneNotebook(path) if (path := notebook_in(self.folder)) else None
        self.solutions = self.notebook.folder if self.notebook else course.root / "solutions" / name
        # The folder of the settings and the checks.
        self.checks_folder = self.notebook.folder if self.notebook else self.folder
        self.config_path = self.checks_folder / CONFIG
        self.config = config.load(self.config_path, Config)
        self.questions = self.config.questions
        self.automatic = {n: q for n, q in self.questions.items() if q.kind != "written"}
        self.variables = {n for n, q in self.questions.items() if q.kind in ("variable", "choice")}
        self.choices = {n: q.choices for n, q in self.questions.items() if q.choices}
        self.seed = course.seed_of(name)
        if not self.questions:
            raise self.error_at(
                "there are no questions. Add a table [questions.NAME].", "questions"
            )
        self._validate_banned(self.config.banned)
        for question_name, question in self.questions.items():
            self._validate(question_name, question)

    def error_at(self, problem: str, *words: str) -> UserError:
        return error_at(self.config_path, line_of(self.config_path, *words), problem)

    def _validate(self, name: str, question: Question) -> None:
        self._validate_banned(question.banned or (), "questions", name)
        spellings = {" ".join(choice.casefold().split()) for choice in question.choices} - {""}
        if not re.fullmatch(r"[A-Za-z][A-Za-z0-9_]{0,56}", name):
            problem = "name a question with at most 57 letters (A to Z), digits and underscores"
        elif name in RESERVED_NAMES:
            problem = "Python, the notebook or grades.csv already uses this name. Choose another"
        elif sum(other.lower() == name.lower() for other in self.questions) > 1:
            problem = "another question's name differs only in case, as files cannot. Rename one"
        elif len(spellings) < len(question.choices):
            problem = "choices must differ in more than case and spaces. Reword them"
        elif question.banned and question.kind not in ("function", "class"):
            problem = "only functions and classes ban libraries. Move this above the first [table]"
        elif (question.kind == "choice") != bool(question.choices):
            problem = (
                'kind = "choice" and a list of choices go together. Add the one that is missing'
            )
        elif question.kind != "written" and (question.rubric or question.answer):
            problem = 'only a written question has a rubric or an answer. Add kind = "written"'
        else:
            return
        raise self.error_at(f"{name}: {problem}.", "questions", name)

    def _validate_banned(self, entries: tuple[str, ...], *within: str) -> None:
        """An entry that names no module would ban nothing, and nobody would notice."""
        for entry in entries:
            top, dot, rest = entry.partition(".")
            if top in _IMPORTED_AS or not all(map(str.isidentifier, entry.split("."))):
                better = _IMPORTED_AS[top] + dot + rest if top in _IMPORTED_AS else "scipy.stats"
                problem = f'ban {entry} by the full name that is imported, such as "{better}".'
                raise self.error_at(problem, *within, "banned", entry)

    def banned(self, question: str) -> tuple[str, ...]:
        own = self.questions[question].banned
        return self.config.banned if own is None else own

    @cached_property
    def lesson_path(self) -> Path:
        if self.notebook:
            return self.notebook.path
        found = [p for n in ("lesson.py", "lesson.ipynb") if (p := self.folder / n).is_file()]
        if len(found) != 1:
            raise UserError(f"{self.folder} must hold one lesson: lesson.py or lesson.ipynb.")
        return found[0]

    @property
    def check_files(self) -> list[Path]:
        """Public ones first."""
        files = self.checks_folder.glob("test_*.py")
        return sorted(files, key=lambda path: (not path.name.startswith("test_public"), path))

    @property
    def public_check_files(self) -> list[Path]:
        return [path for path in self.check_files if path.name.startswith("test_public")]

    @property
    def mistake_files(self) -> list[Path]:
        if self.notebook:
            return self.notebook.mistake_files
        return list(self.solutions.glob("mistakes.py"))

    def stored(self, key: str, name: str) -> Path:
        """Where an entry of `data` or `files` is kept."""
        if Path(name).is_absolute() or ".." in Path(name).parts:
            raise self.error_at(f"{name} must be a path inside the assignment's folder.", key, name)
        folders = [self.folder / "data", self.course.root / "data"] if key == "data" else []
        for folder in folders or [self.folder]:
            if (folder / name).is_file():
                return folder / name
        if key == "data" and name in self.config.downloads:
            raise FileNotFoundError(name)
        home = (folders or [self.folder])[0]
        raise self.error_at(
            f"{name} is missing. Put it in {home}, or take it off this list.", key, name
        )

    @cached_property
    def handouts(self) -> dict[str, bytes]:
        """The data and support files that lie beside the student's notebook."""
        files = {name: self.stored("files", name).read_bytes() for name in self.config.files}
        for name in self.config.data:
            try:
                files[f"data/{name}"] = self.stored("data", name).read_bytes()
            except FileNotFoundError:
                from classmark.assignment.downloads import download

                files[f"data/{name}"] = download(self.name, self.config.downloads[name])
        return files

    @cached_property
    def sources(self) -> dict[str, bytes]:
        """Every file that grading depends on, by its path in a course folder."""
        files = {}
        for top in [self.folder] if self.notebook else [self.folder, self.solutions]:
            for folder, folders, names in os.walk(top):
                folders[:] = [n for n in folders if not n.startswith((".", "__")) and n != "data"]
                for path in (Path(folder, n) for n in names):
                    graded = path.suffix in (".py", ".toml", ".json")
                    graded |= path.suffix == ".ipynb" and not self.notebook
                    if graded and not path.name.startswith((".", "correct", "equivalent")):
                        files[path.relative_to(self.course.root).as_posix()] = path.read_bytes()
        lesson = self.lesson_path
        files[lesson.relative_to(self.course.root).as_posix()] = graded_content(lesson)
        handouts = {f"assignments/{self.name}/{n}": data for n, data in self.handouts.items()}
        return dict(sorted((files | handouts).items()))

    def digest(self) -> str:
        """Changes when a result could. The deadline only bears on the penalty."""
        settings = msgspec.structs.replace(self.config, deadline=Deadline())
        files = {name: data for name, data in self.sources.items() if not name.endswith(CONFIG)}
        return hashlib.sha256(msgspec.msgpack.encode([self.seed, settings, files])).hexdigest()
