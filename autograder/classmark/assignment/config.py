"""assignment.toml and course.toml, with errors that name the line and the fix."""

import difflib
import re
import tomllib
from pathlib import Path
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct

from classmark.assignment.deadline import Deadline
from classmark.assignment.origins import in_notebook_terms, is_generated, origin_of
from classmark.errors import UserError
from classmark.results import Kind, RubricItem

T = TypeVar("T", bound=Struct)
FORMAT = 1
Seconds = Annotated[float, Meta(gt=0, le=3600)]
_WRITTEN_AS = {
    "array": 'a list in brackets, such as ["one", "two"]',
    "bool": "true or false, without quotes",
    "float": "a number, without quotes",
    "int": "a whole number, without quotes",
    "str": "text in double quotes",
}


class Limits(Struct, frozen=True, forbid_unknown_fields=True):
    call_seconds: Seconds = 2  # CPU time for a call, or a statement that no answer depends on
    statement_seconds: Seconds = 20  # CPU time for a statement that an answer depends on
    submission_seconds: Annotated[float, Meta(gt=0, le=86_400)] | None = None
    memory_mb: Annotated[int, Meta(ge=64)] = 400

    @property
    def budget(self) -> float:
        """Gradescope allows 600 s at half a processor, which leaves room for 240 s of work."""
        usual = max(240, 24 * self.call_seconds, 12 * self.statement_seconds)
        return self.submission_seconds or usual


class Question(Struct, frozen=True, forbid_unknown_fields=True):
    points: Annotated[float, Meta(gt=0, le=1e6)]
    kind: Kind = "function"
    extra_credit: bool = False
    banned: tuple[str, ...] | None = None  # in place of the assignment's list
    choices: tuple[str, ...] = ()
    rubric: tuple[RubricItem, ...] = ()
    answer: str = ""  # the model answer to a written question


class Download(Struct, frozen=True, forbid_unknown_fields=True):
    """A data file that is fetched, not stored: one member of a zip."""

    url: str
    sha256: str
    member: str
    member_sha256: str
    header: str = ""  # a first line to add


class Config(Struct, frozen=True, forbid_unknown_fields=True):
    title: str
    questions: dict[str, Question]
    data: tuple[str, ...] = ()
    files: tuple[str, ...] = ()
    packages: tuple[str, ...] = ()
    banned: tuple[str, ...] = ()
    downloads: dict[str, Download] = {}
    limits: Limits = Limits()
    deadline: Deadline = msgspec.field(default_factory=Deadline)


class CourseConfig(Struct, frozen=True, forbid_unknown_fields=True):
    format: int
    seed: Annotated[str, Meta(min_length=1)]


def error_at(path: Path, line: int | None, problem: str) -> UserError:
    """An error in a file that the instructor wrote."""
    problem = in_notebook_terms(problem) if is_generated(path) else problem
    return UserError(f"{origin_of(path, line)}: {problem}")


def suggestion(word: str, choices: list[str]) -> str:
    close = difflib.get_close_matches(word, choices, 1)
    return f"Did you mean {close[0]}?" if close else f"Choose from: {', '.join(choices)}."


def read_text(path: Path) -> str:
    try:
        return path.read_text(encoding="utf-8-sig")
    except FileNotFoundError:
        raise error_at(path, None, "this file is missing.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise error_at(path, line, "this is not UTF-8 text. Save the file as UTF-8.") from None


def line_of(path: Path, *words: str) -> int | None:
    """The line of the last of `words`, each looked for after the one before."""
    text, position = re.sub(r"(?m)^\s*?#.*", lambda m: "\n" * m[0].count("\n"), read_text(path)), 0
    if len(words) > 1 and f"[{words[0]}.{words[1]}]" in text:
        words = (f"{words[0]}.{words[1]}", *words[2:])
    for word in words:
        if match := re.compile(rf"(?<![\w-]){re.escape(word)}(?![\w-])").search(text, position):
            position = match.end()
    return text.count("\n", 0, position) + 1 if position else None


def read_toml(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(read_text(path))
    except tomllib.TOMLDecodeError as error:
        lines = read_text(path).rstrip().split("\n")
        found = re.search(r"line (\d+)", str(error))
        line = min(int(found[1]), len(lines)) if found else len(lines)
        fix = 'Put text in "straight double quotes", and write each key once, as `key = value`.'
        if "\0" in lines[line - 1]:  # UTF-16
            fix = "Save the file as UTF-8."
        elif "\xa0" in lines[line - 1]:
            fix = "This line has a no-break space, as pasted text can. Type its spaces again."
        raise error_at(path, line, f"this is not valid TOML: {error}. {fix}") from None


def load(path: Path, model: type[T]) -> T:
    table = read_toml(path)
    # msgspec names no dictionary key in its errors, so these tables are tried one by one.
    for key, part in (("questions", Question), ("downloads", Download)):
        if model is Config and isinstance(table.get(key), dict):
            for name, value in table[key].items():
                convert(value, part, path, key, name)
    return convert(table, model, path)


def convert(table: object, model: type[T], path: Path, *within: str) -> T:
    try:
        return msgspec.convert(table, model)
    except msgspec.ValidationError as error:
        problem, _, at = str(error).partition(" - at ")
        keys = re.findall(r"\.(\w+)", at)
    where = ".".join([*within, *keys])
    if unknown := re.search(r"unknown field `(.*)`", problem):
        tables: dict[str, Any] = {"limits": Limits, "deadline": Deadline, "rubric": RubricItem}
        known = list((tables.get(keys[-1], model) if keys else model).__struct_encode_fields__)
        keys.append(unknown[1])
        problem = f"unknown key {unknown[1]}. {suggestion(unknown[1], known)}"
        if where and unknown[1] in Config.__struct_fields__ and path.name == "assignment.toml":
            problem = f"{unknown[1]} is for the whole assignment. Move it above the first [table]."
    elif missing := re.search(r"missing required field `(.*)`", problem):
        problem = f"{missing[1]} is missing. Add a line `{missing[1]} = ...`."
    elif keys == ["kind"]:
        problem += ". Choose from: function, class, variable, choice, written."
    elif expected := re.match(r"Expected `(\w+).*, got", problem):
        problem += f". Write {_WRITTEN_AS.get(expected[1], 'a table')}."
    raise error_at(path, line_of(path, *within, *keys), f"{where}: {problem}" if where else problem)
