"""figures.toml: published figures that hidden checks compare with, and how near is near enough."""

import math
from pathlib import Path

from msgspec import Struct

from classmark.assignment.assignment import Assignment
from classmark.assignment.config import convert, read_toml


class Figure(Struct, frozen=True, forbid_unknown_fields=True):
    paper: str
    table: str
    cell: str
    printed: float
    # `classmark tolerances` derives the rest.
    mean: float = math.nan
    spread: float = math.nan
    tolerance: float = math.nan


def read_figures(assignment: Assignment) -> dict[str, Figure]:
    return figures_in(assignment.folder)


def figures_in(folder: Path) -> dict[str, Figure]:
    path = folder / "figures.toml"
    tables = read_toml(path) if path.is_file() else {}
    return {name: convert(table, Figure, path, name) for name, table in tables.items()}
