"""equivalent.toml: the wrong code that no check could catch, each with the reason why."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct, field

from classmark.assignment.assignment import Assignment
from classmark.assignment.config import convert, error_at, read_text, read_toml
from classmark.verify.mutants import Mutant

_Names = Annotated[tuple[str, ...], Meta(min_length=1)]


class _MutantEntry(Struct, frozen=True, forbid_unknown_fields=True):
    owner: str = field(name="in")
    was: str
    becomes: str | _Names
    reason: str
    occurrence: Annotated[int, Meta(ge=1)] = 1
    inside: tuple[str, ...] = ()  # the callers; with none, the entry is about its own question


class _MistakeEntry(Struct, frozen=True, forbid_unknown_fields=True):
    names: _Names
    inside: _Names
    reason: str
    same_as: str = ""


class _File(Struct, frozen=True, forbid_unknown_fields=True):
    format: Literal[1, 2] = 1
    mutant: list[dict[str, Any]] = []
    mistake: list[dict[str, Any]] = []


class MutantKey(NamedTuple):
    owner: str
    was: str
    becomes: str
    occurrence: int


class MistakeKey(NamedTuple):
    name: str
    same_as: str = ""  # the mistake that it cannot be told from; empty for the right answer


class Equivalents(NamedTuple):
    """The line of each entry."""

    mutants: dict[MutantKey, int | None]
    planted: dict[tuple[MutantKey | MistakeKey, str], int | None]  # by bug and caller
    covers_callers: bool  # a file of format 1 was written with no planted bugs in mind


def equivalents_path(assignment: Assignment) -> Path:
    return (assignment.folder if assignment.notebook else assignment.solutions) / "equivalent.toml"


def key_of(mutant: Mutant) -> MutantKey:
    return _key(mutant.owner, mutant.was, mutant.becomes, mutant.occurrence)


def _key(owner: str, was: str, becomes: str, occurrence: int) -> MutantKey:
    """Holds no line number, and ignores spaces and the kind of quotation mark."""
    was, becomes = ("".join(text.replace('"', "'").split()) for text in (was, becomes))
    return MutantKey(owner, was, becomes, occurrence)


def read_equivalents(assignment: Assignment) -> Equivalents:
    path = equivalents_path(assignment)
    file = convert(read_toml(path), _File, path) if path.is_file() else _File()
    # classmark 0.1 had no one-notebook form, so there are no old ones to spare.
    found = Equivalents({}, {}, file.format > 1 or bool(assignment.notebook))
    for line, table in _with_lines(path, "mutant", file.mutant):
        mutant = convert(table, _MutantEntry, path)
        for becomes in [mutant.becomes] if isinstance(mutant.becomes, str) else mutant.becomes:
            key = _key(mutant.owner, mutant.was, becomes, mutant.occurrence)
            if mutant.inside:
                found.planted.update({(key, caller): line for caller in mutant.inside})
            else:
                found.mutants[key] = line
    for line, table in _with_lines(path, "mistake", file.mistake):
        entry = convert(table, _MistakeEntry, path)
        for name in entry.names:
            for caller in entry.inside:
                found.planted[MistakeKey(name, entry.same_as), caller] = line
    return found


def _with_lines(
    path: Path, kind: str, tables: list[dict[str, Any]]
) -> list[tuple[int | None, dict[str, Any]]]:
    """Refuses an entry that gives no reason."""
    numbered = enumerate(read_text(path).split("\n"), 1) if tables else enumerate([])
    starts = (number for number, text in numbered if re.match(rf"\s*\[\[\s*{kind}", text))
    found = [(next(starts, None), table) for table in tables]
    for line, table in found:
        if not str(table.get("reason", "")).strip():
            raise error_at(path, line, f"give the reason why no input can tell this {kind} apart.")
    return found


def mutant_entry(mutants: Sequence[Mutant], caller: str = "") -> str:
    """An entry to paste, which lacks only its reason. The mutants are changes to the same text."""
    first, *others = mutants
    becomes = [mutant.becomes for mutant in mutants] if others else first.becomes
    fields: dict[str, object] = {"in": first.owner, "was": first.was, "becomes": becomes}
    if first.occurrence > 1:
        fields["occurrence"] = first.occurrence
    if caller:
        fields["inside"] = [caller]
    return _entry("mutant", fields)


def mistake_entry(names: Sequence[str], caller: str, same_as: str) -> str:
    fields: dict[str, object] = {"names": names, "inside": [caller]}
    if same_as:
        fields["same_as"] = same_as
    return _entry("mistake", fields)


def _entry(kind: str, fields: dict[str, object]) -> str:
    lines = [f"[[{kind}]]"]
    for key, value in (fields | {"reason": ""}).items():
        is_long_list = key == "becomes" and isinstance(value, list)
        text = json.dumps(value, ensure_ascii=False, indent=4 if is_long_list else None)
        lines.append(f"{key} = {text}")
    return "\n".join(lines)
