"""The instructor's own code, run in this process: the reference and the known mistakes."""

import contextlib
import sys
import tempfile
import traceback
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from classmark.assignment.assignment import Assignment
from classmark.assignment.config import error_at, suggestion
from classmark.assignment.origins import is_generated
from classmark.assignment.reference import read_reference
from classmark.assignment.source import Source, syntax_error_in
from classmark.errors import UserError

F = TypeVar("F", bound=Callable[..., Any])


@dataclass(frozen=True)
class Mistake:
    name: str
    question: str
    hint: str
    wrong: Callable[..., Any]


def mistake(question: str, *, hint: str) -> Callable[[F], F]:
    """Mark a wrong answer that students really give, and the hint that they should get for it.

    For a variable or a choice, the function takes no arguments and returns the wrong value.
    """

    def mark(wrong: F) -> F:
        wrong.__mistake__ = Mistake(wrong.__name__, question, hint, wrong)  # type: ignore[attr-defined]
        return wrong

    return mark


def raised_in(error: BaseException, folder: Path) -> UserError:
    """An exception from the instructor's code, as a slip at the last line of theirs it passed."""
    if isinstance(error, SyntaxError) and error.filename:
        return syntax_error_in(Path(error.filename), error)
    problem = f"{type(error).__name__}: {error}"
    if isinstance(error, FileNotFoundError):
        problem += '. List the file under `data` in assignment.toml, and open it as "data/NAME".'
    for frame in reversed(traceback.extract_tb(error.__traceback__)):
        if Path(frame.filename).parent == folder or is_generated(Path(frame.filename)):
            return error_at(Path(frame.filename), frame.lineno, problem)
    return error_at(folder, None, problem)


class Solutions:
    """Holds a temporary copy of the student's folder, so that `data/x.csv` means the same here."""

    def __init__(self, assignment: Assignment) -> None:
        self.assignment = assignment
        self._temporary = tempfile.TemporaryDirectory(prefix="classmark-")
        self.folder = Path(self._temporary.name)
        for name, content in assignment.handouts.items():
            (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
            (self.folder / name).write_bytes(content)
        self._modules: dict[str, ModuleType] = {}
        self.source = read_reference(assignment)
        self._modules["reference"] = self.run(self.source)
        self.reference = vars(self._modules["reference"])

    def close(self) -> None:
        self._temporary.cleanup()

    @contextlib.contextmanager
    def importable(self) -> Iterator[None]:
        """Let code import `reference` and the assignment's own modules, and no other's."""
        folder = self.assignment.folder
        sys.path.insert(0, str(folder))
        sys.modules.update(self._modules)
        try:
            with contextlib.chdir(self.folder):
                yield
        finally:
            sys.path.remove(str(folder))
            files = [*folder.glob("*.py"), *self.assignment.check_files]
            for name in {"reference", *(path.stem for path in files)}:
                home = Path(getattr(sys.modules.get(name), "__file__", None) or "").parent
                if home in (folder, self.assignment.solutions):
                    self._modules[name] = sys.modules.pop(name)

    def run(self, source: Source) -> ModuleType:
        module = ModuleType(source.path.stem)
        module.__file__ = str(source.path)
        with self.importable():
            # A dataclass looks its own module up by name.
            displaced = sys.modules.get(module.__name__)
            sys.modules[module.__name__] = module
            try:
                exec(compile(source.text, source.path, "exec"), vars(module))
            except Exception as error:
                raise raised_in(error, source.path.parent) from error
            finally:
                del sys.modules[module.__name__]
                if displaced:
                    sys.modules[module.__name__] = displaced
        return module

    @cached_property
    def mistakes(self) -> list[Mistake]:
        return [found for path in self.assignment.mistake_files for found in self._mistakes(path)]

    def _mistakes(self, path: Path) -> list[Mistake]:
        source = Source.read(path)
        values = vars(self.run(source)).values()
        mistakes = [m for v in values if isinstance(m := getattr(v, "__mistake__", 0), Mistake)]
        for found in mistakes:
            if found.question not in self.assignment.automatic:
                advice = suggestion(found.question, list(self.assignment.automatic))
                line = source.defining([found.name])[0].node.lineno
                raise error_at(path, line, f"there is no question {found.question}. {advice}")
            if found.question in self.assignment.variables:
                try:
                    self.with_mistake(found)
                except Exception as error:
                    fix = (
                        "For a variable or a choice, take no arguments and return the wrong value."
                    )
                    line = source.defining([found.name])[0].node.lineno
                    raise error_at(path, line, f"{type(error).__name__}: {error}. {fix}") from error
        return mistakes

    def with_mistake(self, mistake: Mistake) -> dict[str, Any]:
        """The reference's namespace with one answer wrong."""
        with self.importable():
            is_value = mistake.question in self.assignment.variables
            return self.reference | {
                mistake.question: mistake.wrong() if is_value else mistake.wrong
            }
