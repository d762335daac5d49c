"""A notebook as a list of cells."""

import base64
import binascii
from collections.abc import Iterator
from typing import Any, Literal, NamedTuple

from classmark.results import Image

CellKind = Literal["code", "markdown", "raw"]


class Cell(NamedTuple):
    kind: CellKind
    source: str
    id: str = ""
    tags: tuple[str, ...] = ()
    bundles: tuple[dict[str, Any], ...] = ()  # stored outputs and attachments, by media type
    line: int | None = None  # where the cell starts, in a script
    otter: object = None  # its `metadata.otter`
    metadata: dict[str, Any] | None = None
    attachments: dict[str, Any] | None = None  # by name

    def images(self) -> Iterator[Image]:
        for bundle in self.bundles:
            for media_type in ("image/png", "image/jpeg"):
                try:
                    if data := base64.b64decode(as_text(bundle.get(media_type))):
                        yield Image(media_type, data)
                except (binascii.Error, ValueError):
                    continue


class Notebook(NamedTuple):
    cells: list[Cell]
    metadata: dict[str, Any]

    def setting(self, *keys: str) -> object:
        return dig(self.metadata, *keys)


def dig(value: Any, *keys: str) -> Any:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value


def as_list(value: object) -> list[Any]:
    return value if isinstance(value, list) else []


def as_text(value: object) -> str:
    if isinstance(value, str):
        return value
    return "".join(line for line in as_list(value) if isinstance(line, str))
