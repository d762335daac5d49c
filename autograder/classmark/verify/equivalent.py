"""equivalent.toml: the mutants that no check could catch, each with the reason why."""

import json
import re
from pathlib import Path
from typing import Annotated, Any

from msgspec import Meta, Struct, field

from classmark.assignment.assignment import Assignment
from classmark.assignment.config import convert, error_at, read_text, read_toml
from classmark.verify.mutants import Mutant

Key = tuple[str, str, str, int]


class Entry(Struct, frozen=True, forbid_unknown_fields=True):
    owner: str = field(name="in")
    was: str
    becomes: str
    reason: str
    occurrence: Annotated[int, Meta(ge=1)] = 1


class _File(Struct, frozen=True, forbid_unknown_fields=True):
    mutant: list[dict[str, Any]] = []


def equivalents_path(assignment: Assignment) -> Path:
    return assignment.solutions / "equivalent.toml"


def key_of(change: Entry | Mutant) -> Key:
    """Holds no line number, and ignores spaces and the kind of quotation mark."""
    was, becomes = ("".join(t.replace('"', "'").split()) for t in (change.was, change.becomes))
    return change.owner, was, becomes, change.occurrence


def read_equivalents(assignment: Assignment) -> dict[Key, int | None]:
    """The line of each entry."""
    path = equivalents_path(assignment)
    if not path.is_file():
        return {}
    tables = convert(read_toml(path), _File, path).mutant
    numbered = enumerate(read_text(path).split("\n"), 1)
    starts = (number for number, text in numbered if re.match(r"\s*\[\[", text))
    lines = {}
    for table in tables:
        line = next(starts, None)
        if not str(table.get("reason", "")).strip():
            raise error_at(path, line, "give the reason why no input can tell this mutant apart.")
        lines[key_of(convert(table, Entry, path))] = line
    return lines


def entry_for(mutant: Mutant) -> str:
    """An entry to paste, which lacks only its reason."""
    fields: dict[str, object] = {"in": mutant.owner, "was": mutant.was, "becomes": mutant.becomes}
    if mutant.occurrence > 1:
        fields["occurrence"] = mutant.occurrence
    fields["reason"] = ""
    lines = (f"{key} = {json.dumps(value, ensure_ascii=False)}" for key, value in fields.items())
    return "\n".join(["[[mutant]]", *lines])
