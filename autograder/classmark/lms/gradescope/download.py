"""Gradescope's export: a folder for each submission, and a YAML file that says whose it is."""

import re
from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Any

from classmark.errors import Refused, UserError
from classmark.lms.attempt import Attempt
from classmark.lms.listing import FileOrFolder
from classmark.lms.naming import Recognised
from classmark.lms.reading import read_part
from classmark.notebooks.cells import as_list
from classmark.notebooks.zips import Allowance

_METADATA = "submission_metadata.yml"
_MAX_METADATA_BYTES = 1_000_000_000  # it holds every autograder result of every attempt
_DEPTH = 4  # submission, its field, a submitter, the submitter's field
# Ruby writes "..." after a text that ends in empty lines, which to YAML ends the whole document.
_DOCUMENT_MARK = re.compile(rb"^(?:\.\.\.|---)[ \t]*\r?(?:\n|\Z)", re.MULTILINE)
_FOLDER = re.compile(r"submission_([0-9]{1,18})")


def read(items: list[FileOrFolder], _stated: bool) -> Recognised:
    metadata = next((i for i in items if i.name == _METADATA and not i.is_folder), None)
    folders = {item: found for item in items if (found := _FOLDER.fullmatch(item.name))}
    if metadata is None or not folders:
        return Recognised([], items)
    submissions = _read_metadata(metadata)
    attempts: list[Attempt] = []
    for item, found in folders.items():
        attempts += _attempts(item, int(found[1]), submissions.get(item.name))
    return Recognised(attempts, [i for i in items if i not in folders and i is not metadata])


def _attempts(item: FileOrFolder, number: int, fields: Any) -> Iterator[Attempt]:
    """One for each member of the group."""
    submitters = as_list(fields.get(":submitters")) if isinstance(fields, dict) else []
    people = [person for person in submitters if isinstance(person, dict)]
    if not people:
        warning = f"{_METADATA} does not say whose {item.label} is."
        yield Attempt(item.name, item.label, item.parts, "gradescope", warnings=(warning,))
    for person in people:
        sid, email, name = (
            str(person.get(key) or "").strip() for key in (":sid", ":email", ":name")
        )
        yield Attempt(
            sid or email or name or item.name,
            item.label,
            item.parts,
            "gradescope",
            name=name,
            aliases=(email,) if sid and email else (),
            # Students type their own sid, and a name is no id at all. An address is one account's.
            owner=(email or name).casefold() if sid else "" if email else item.name,
            team=item.name,
            submitted=_moment(fields.get(":created_at")),
            order=number,
            earlier=len(as_list(fields.get(":history"))),
        )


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
        content = _DOCUMENT_MARK.sub(b"", content)
        events = yaml.parse(content, getattr(yaml, "CBaseLoader", yaml.BaseLoader))
        root = next((event for event in events if isinstance(event, yaml.NodeEvent)), None)
        metadata = root and build(root, events, 0)
    except (Refused, yaml.YAMLError) as error:
        cause = " ".join(str(error).split())
        raise UserError(f"Cannot read {item.label} ({cause}). Export it again.") from None
    if not isinstance(metadata, dict):
        raise UserError(f"{item.label} lists no submissions. Export it again.")
    return metadata
