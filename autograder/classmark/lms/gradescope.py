"""Gradescope's export: a folder for each submission, and a YAML file that says whose it is."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from classmark.errors import Refused, UserError
from classmark.lms.attempt import Attempt
from classmark.lms.listing import FileOrFolder
from classmark.lms.reading import read_part
from classmark.notebooks.zips import Allowance

METADATA = "submission_metadata.yml"
_MAX_METADATA_BYTES = 1_000_000_000  # it holds every autograder result of every attempt
_DEPTH = 4  # submission, its field, a submitter, the submitter's field


def is_export(folder: FileOrFolder) -> bool:
    names = [item.name for item in folder.children]
    return METADATA in names and any(re.fullmatch(r"submission_\d+", name) for name in names)


def read_gradescope(folder: FileOrFolder) -> tuple[list[Attempt], list[FileOrFolder]]:
    if not is_export(folder):
        return [], folder.children
    items = {item.name: item for item in folder.children}
    attempts = []
    for key, fields in _read_metadata(items.pop(METADATA)).items():
        submitters = _listed(fields.get(":submitters")) if isinstance(fields, dict) else []
        people = [person for person in submitters if isinstance(person, dict)]
        if not people or key not in items:
            continue
        item = items.pop(key)
        for person in people:
            sid, email, name = (
                str(person.get(field) or "") for field in (":sid", ":email", ":name")
            )
            attempts.append(
                Attempt(
                    sid or email or name or key,
                    item.label,
                    item.parts,
                    "gradescope",
                    name=name,
                    aliases=(email,) if sid and email else (),
                    owner=email or name,
                    submitted=_moment(fields.get(":created_at")),
                    earlier=len(_listed(fields.get(":history"))),
                )
            )
    return attempts, list(items.values())


def _listed(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def _moment(value: object) -> datetime | None:
    if isinstance(value, dict):  # how Ruby on Rails writes a time with a zone
        value = value.get("utc")
    try:
        moment = datetime.fromisoformat(re.sub(r" (?=Z$|[+-][\d:]+$)", "", str(value)))
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)  # as YAML has it


def _read_metadata(item: FileOrFolder) -> dict[str, Any]:
    """The upper levels of the file, with every value as text, so that the id 007 stays 007."""
    import yaml

    anchors: dict[str, object] = {}

    def skip(events: Iterator[yaml.Event]) -> None:
        depth = 1
        while depth:
            event = next(events)
            depth += isinstance(event, yaml.CollectionStartEvent)
            depth -= isinstance(event, yaml.CollectionEndEvent)

    def build(event: yaml.Event, events: Iterator[yaml.Event], depth: int) -> object:
        value: object = None
        if isinstance(event, yaml.AliasEvent):
            return anchors.get(event.anchor or "")
        if isinstance(event, yaml.ScalarEvent):
            value = "" if not event.style and event.value in ("~", "null") else event.value
        elif depth == _DEPTH:
            skip(events)
        else:
            values = []
            while not isinstance(inner := next(events), yaml.CollectionEndEvent):
                values.append(build(inner, events, depth + 1))
            value = values
            if isinstance(event, yaml.MappingStartEvent):
                value = dict(zip(map(str, values[::2]), values[1::2], strict=True))
        if isinstance(event, yaml.NodeEvent) and event.anchor:
            anchors[event.anchor] = value
        return value

    try:
        content = read_part(item.entries[0], Allowance(size=_MAX_METADATA_BYTES))
        events = yaml.parse(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        root = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        metadata = root and build(root, events, 0)
    except (Refused, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"Cannot read {item.label} ({cause}). Export it again.") from None
    if not isinstance(metadata, dict):
        raise UserError(f"{item.label} lists no submissions. Export it again.")
    return metadata
